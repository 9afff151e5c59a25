"""How a body looks at one moment: all that is needed to draw it or to test it, later."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from throttlecheck.rules import compilable
from throttlecheck.sensing.costumes import Skin
from throttlecheck.sensing.geometry import RIGHT, TOP, Pose, Shape, new_tuple
from throttlecheck.sensing.protocol import Bounds
from throttlecheck.values import clamp

CPU_SAMPLES = 40_000
"""The renderer leaves the rest of a colour's search to the GPU."""


class Effects(NamedTuple):
    color: float = 0.0
    fisheye: float = 0.0
    whirl: float = 0.0
    pixelate: float = 0.0
    mosaic: float = 0.0
    brightness: float = 0.0
    ghost: float = 0.0

    @property
    def distorts(self) -> bool:
        return bool(self.fisheye or self.whirl or self.pixelate or self.mosaic)


class Silhouette(NamedTuple):
    """The pixels that touching reads: the largest raster of the costume drawn so far."""

    skin: Skin
    scale: float
    """0 if there is none yet."""
    effects: Effects

    @property
    def shorter_side(self) -> int:
        """In the raster's pixels."""
        return int(min(self.skin.rectangle[:2]) * (self.scale if self.skin.is_vector else 2))


class Look:
    """Compared by identity, which is quick. The costumes keeps one for each pair of parts."""

    __slots__ = ("hints", "pose", "reach", "silhouette")

    def __init__(self, silhouette: Silhouette, pose: Pose) -> None:
        self.silhouette = silhouette
        self.pose = pose
        self.reach = _reach(silhouette, pose)
        """The part of the stage outside which it touches nothing."""
        self.hints: Any = None
        """What `hints.py` has worked out for it."""

    @property
    def is_crisp(self) -> bool:
        """Whether it is sampled at the nearest pixel, rather than between four."""
        skin, _, effects = self.silhouette
        return not skin.is_vector or (is_upright(self.pose.shape) and not effects.distorts)


@compilable
def opacity(ghost: float) -> float:
    return 1 - clamp(ghost, 0, 100) / 100


@compilable
def is_upright(shape: Shape) -> bool:
    """And at its full size."""
    return shape.direction % 90 == 0 and 99 < shape.scale < 101


@compilable
def with_stray(box: Bounds, pixels: int) -> Bounds:
    """Sampling strays up to one raster pixel past the rectangle."""
    left, right, bottom, top = box
    stray = 2 * max(right - left, top - bottom) / (pixels - 1)
    return new_tuple(Bounds, (left - stray, right + stray, bottom - stray, top + stray))


def _reach(silhouette: Silhouette, pose: Pose) -> Region | None:
    # A raster that is one pixel wide or high is hit from any distance.
    if (pixels := silhouette.shorter_side) < 2:
        return STAGE if silhouette.scale else None
    return shared(STAGE, region_around(with_stray(pose.box(), pixels)))


class Scene(NamedTuple):
    """What lies under a sprite that asks about colour."""

    front_to_back: tuple[Look, ...]
    pen_version: int


class Region(NamedTuple):
    """Whole stage coordinates, with both ends included."""

    left: int
    right: int
    bottom: int
    top: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.top - self.bottom


STAGE = Region(-int(RIGHT), int(RIGHT), -int(TOP), int(TOP))
_FAR = 1e9


@compilable
def samples_in_a_row(region: Region, layers: int) -> int:
    """What one row of a search for a colour counts towards `CPU_SAMPLES`. The asker is a layer."""
    return (region.right - region.left) * (layers + 1)


def region_around(bounds: Sequence[float]) -> Region | None:
    left, right, bottom, top = bounds
    try:
        return new_tuple(
            Region, (math.floor(left), math.ceil(right), math.floor(bottom), math.ceil(top))
        )
    except OverflowError:
        return region_around([clamp(side, -_FAR, _FAR) for side in bounds])
    except ValueError:
        return None


def shared(a: Region, b: Region | None) -> Region | None:
    if b is None:
        return None
    left, right, bottom, top = a
    other_left, other_right, other_bottom, other_top = b
    if left <= other_left and other_right <= right and bottom <= other_bottom and other_top <= top:
        return b
    left, right = (
        left if left > other_left else other_left,
        right if right < other_right else other_right,
    )
    bottom, top = (
        bottom if bottom > other_bottom else other_bottom,
        top if top < other_top else other_top,
    )
    return (
        new_tuple(Region, (left, right, bottom, top)) if left <= right and bottom <= top else None
    )


def on_stage(region: Region | None) -> Region | None:
    """None unless some area of it is on the stage."""
    inside = shared(STAGE, region)
    return inside if inside and inside[0] < inside[1] and inside[2] < inside[3] else None


def spanning(regions: Sequence[Sequence[int]]) -> Region:
    if len(regions) == 1:
        return new_tuple(Region, regions[0])
    lefts, rights, bottoms, tops = zip(*regions, strict=True)
    return new_tuple(Region, (min(lefts), max(rights), min(bottoms), max(tops)))
