"""Keeps each body's box and matrix where machine code can read them, and finds who is near."""

from __future__ import annotations

import ctypes
import math
from array import array
from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import address, at, in_python, likely, noinline
from throttlecheck.jit.kernels import memos, python
from throttlecheck.jit.memory import Bytes, run
from throttlecheck.rules import remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.geometry import NO_EXTENT, Pose, Shape
from throttlecheck.sensing.pixels import look
from throttlecheck.sensing.protocol import Bounds
from throttlecheck.structs import Floats, Ints, Struct, struct
from throttlecheck.values import ceil, floor, js_round

MOST_NEAR = 128
UNSURE = -1
_FAR = 1e6
"""Bounds that reach further, or that are not numbers, are left to Python."""


@struct
class PoseCache(Struct):
    """One body's. After it come the words by which a new look is known."""

    # It holds while these two are the body's and the sensing's.
    changes: int
    version: int
    stamp: int
    """Higher than every other body's when its look changes."""
    look: int
    """The same again when it comes back to a recent look."""
    is_ready: bool
    """The renderer could look at it without making a raster."""
    left: float
    right: float
    bottom: float
    top: float

    can_sample: bool
    is_upright: bool
    u_x: float
    v_x: float
    u_y: float
    v_y: float
    u_0: float
    v_0: float
    w: float
    x: float
    y: float
    half_width: float
    half_height: float

    # The rest is for the question under way.
    pixels: Bytes | None
    """A mask or colours."""
    opacity: float
    columns: int
    rows: int
    from_x: int
    to_x: int
    from_y: int
    to_y: int

    def box(self) -> Bounds:
        return Bounds(self.left, self.right, self.bottom, self.top)

    def inverse(self) -> tuple[float, ...]:
        return self.u_x, self.v_x, self.u_y, self.v_y, self.u_0, self.v_0, self.w


_OWN_WORDS, _KEY_WORDS = ctypes.sizeof(PoseCache) // 8, 12  # type: ignore[arg-type]


@in_python
def _make_room(body: Target) -> None:
    body.pose_cache = array("q", [-1]) * (_OWN_WORDS + _KEY_WORDS)


def aim(cache: PoseCache, pose: Pose) -> None:
    u_x, v_x, u_y, v_y, u_0, v_0, w = geometry.inverse(pose)
    cache.u_x, cache.v_x, cache.u_y, cache.v_y = u_x, v_x, u_y, v_y
    cache.u_0, cache.v_0, cache.w = u_0, v_0, w
    cache.can_sample = math.isfinite(u_x + v_x + u_y + v_y + u_0 + v_0 + 1 / w)
    cache.x, cache.y, cache.is_upright = pose.x, pose.y, look.is_upright(pose.shape)
    cache.half_width, cache.half_height = pose.shape.half_width, pose.shape.half_height


@remembered
def _number_of_look(serial: int, key: tuple[Any, ...]) -> int:
    return run.stamps


def _version(sensing: Any) -> int:
    return int(sensing.counts.growths + sensing.counts.tracings) if sensing.reads_pixels else 0


@noinline
def _refresh(body: Target, cache: PoseCache) -> None:
    sensing: Any = body.runtime.sensing
    cache.changes, cache.version = body.changes, _version(sensing)
    if not sensing.reads_pixels:
        cache.left, cache.right, cache.bottom, cache.top = sensing.bounds(body)
        cache.is_ready = True
        return
    effects, style = body.effects, body.rotation_style
    turning = body.direction, style == "all around", style == "left-right"
    pose = js_round(body.x), js_round(body.y), body.size, *turning
    shape = body.shape_changes, sensing.counts.growths, body.view.tracing
    key = *pose, *shape, effects[0], effects[5], effects[6]
    # A move often ends on the same pixel, and the answers about that look then still hold.
    if memos.swap(at(Ints, address(cache) + 8 * _OWN_WORDS), *key):
        _look_again(body, cache)
        cache.look = _number_of_look(body.serial, key)


def _look_again(body: Target, cache: PoseCache) -> None:
    sensing: Any = body.runtime.sensing
    left, right, bottom, top = sensing.bounds_at_hand(body)
    cache.left, cache.right = floor(left), ceil(right)
    cache.bottom, cache.top = floor(bottom), ceil(top)
    cache.stamp = run.stamps = run.stamps + 1
    growths = sensing.counts.growths
    has_raster = sensing.has_raster(growths, body.sprite, body.costume, abs(body.size))
    cache.is_ready = has_raster and abs(left) + abs(right) + abs(bottom) + abs(top) < _FAR
    aim(cache, sensing.pose(body))
    if body.effects[1] or body.effects[2] or body.effects[3] or body.effects[4]:
        cache.can_sample = False


def cache_of(body: Target) -> PoseCache:
    """Up to date."""
    if not likely(body.pose_cache is not None):
        _make_room(body)
    cache: PoseCache = at(PoseCache, address(body.pose_cache))
    version = _version(body.runtime.sensing)
    if not likely((cache.changes == body.changes) & (cache.version == version)):
        _refresh(body, cache)
    return cache


def gather(
    asker: Target, region: Bounds, roster: object, spares_dragged: bool
) -> tuple[int, int, Bounds]:
    """Takes a roster's addresses, and puts those whose boxes meet the region in `run.near`. Returns
    how many, or `UNSURE`; their highest stamp; and the box round them all."""
    count, newest, (left, right, bottom, top) = 0, 0, NO_EXTENT
    addresses, length = python.ints_in(roster)
    for index in range(length):
        if not (other := at(Target, addresses[index])):
            continue
        if not other.visible or other is asker or (spares_dragged and other.is_pinned):
            continue
        cache = cache_of(other)
        if not cache.is_ready or count == MOST_NEAR - 1:
            return UNSURE, 0, region
        if geometry.overlap(region, cache.box()):
            run.near[count], count, newest = address(other), count + 1, max(newest, cache.stamp)
            left, right = min(left, cache.left), max(right, cache.right)
            bottom, top = min(bottom, cache.bottom), max(top, cache.top)
    return count, newest, Bounds(left, right, bottom, top)


@in_python
@remembered
def _corners(outline: Any) -> tuple[Floats, int]:
    from throttlecheck.sensing.pixels.outline import corners

    return (found := corners(outline)), len(found)


@remembered
def extent(sensing: object, outline: object, shape: Shape) -> Bounds:
    (corners, count), (left, right, bottom, top) = _corners(outline), NO_EXTENT
    for index in range(count):
        u, v = corners[2 * index], corners[2 * index + 1]
        x, y = u * shape.a + v * shape.c, u * shape.b + v * shape.d
        left, right, bottom, top = min(x, left), max(x, right), min(y, bottom), max(y, top)
    return Bounds(left, right, bottom, top)
