"""How a body looks at one moment: all that is needed to draw it or to test it, later."""

from __future__ import annotations

import math
from typing import NamedTuple

from throttlecheck.sensing.costumes import Skin
from throttlecheck.sensing.geometry import RIGHT, TOP, Pose
from throttlecheck.sensing.protocol import Bounds
from throttlecheck.values import clamp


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


class Look(NamedTuple):
    silhouette: Silhouette
    pose: Pose

    @property
    def is_crisp(self) -> bool:
        """Whether it is sampled at the nearest pixel, rather than between four."""
        skin, _, effects = self.silhouette
        shape = self.pose.shape
        upright = shape.direction % 90 == 0 and 99 < shape.scale < 101
        return not skin.is_vector or (upright and not effects.distorts)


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


def region_around(bounds: Bounds) -> Region | None:
    if any(side != side for side in bounds):
        return None
    left, right, bottom, top = (clamp(side, -_FAR, _FAR) for side in bounds)
    return Region(math.floor(left), math.ceil(right), math.floor(bottom), math.ceil(top))


def shared(a: Region, b: Region | None) -> Region | None:
    if b is None or a[0] > b[1] or b[0] > a[1] or a[2] > b[3] or b[2] > a[3]:
        return None
    return Region(max(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3]))


def on_stage(region: Region | None) -> Region | None:
    """None unless some area of it is on the stage."""
    inside = shared(STAGE, region)
    return inside if inside and inside.width and inside.height else None


def spanning(regions: list[Region]) -> Region:
    lefts, rights, bottoms, tops = zip(*regions, strict=True)
    return Region(min(lefts), max(rights), min(bottoms), max(tops))
