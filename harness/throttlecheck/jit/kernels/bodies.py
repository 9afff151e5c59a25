"""Keeps each body's box and matrix where machine code can read them, and finds who is near."""

from __future__ import annotations

import math
from array import array
from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.kernels import in_python, memos
from throttlecheck.jit.memory import (
    Floats,
    Object,
    Struct,
    Wholes,
    address,
    apart,
    at,
    fields_of,
    run,
    usually,
)
from throttlecheck.rules import remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.geometry import NO_EXTENT, Pose, Shape
from throttlecheck.sensing.pixels import look
from throttlecheck.sensing.protocol import Bounds
from throttlecheck.values import ceil, floor, js_round

MOST_NEAR = 128
UNSURE = -1
_FAR = 1e6
"""Bounds that reach further, or that are not numbers, are left to Python."""


class Seen(Struct):
    """After it come the words by which a new look is known."""

    changes: int
    version: int
    stamp: int
    """Higher than every other body's when its look changes."""
    look: int
    """The same again when it comes back to a recent look."""
    is_ready: int
    """The renderer could look at it without making a raster."""
    left: float
    right: float
    bottom: float
    top: float

    can_sample: int
    is_upright: int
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

    pixels: int
    """A mask or colours, for the question under way."""
    opacity: float
    columns: int
    rows: int
    from_x: int
    to_x: int
    from_y: int
    to_y: int

    def box(self) -> Bounds:
        return Bounds(self.left, self.right, self.bottom, self.top)


_OWN_WORDS, _KEY_WORDS = len(fields_of(Seen)), 12


@in_python
def _make_room(body: Target) -> None:
    body.seen = array("q", [-1]) * (_OWN_WORDS + _KEY_WORDS)


def aim(seen: Seen, pose: Pose) -> None:
    u_x, v_x, u_y, v_y, seen.u_0, seen.v_0, seen.w = geometry.inverse(pose)
    seen.can_sample = math.isfinite(u_x + v_x + u_y + v_y + seen.u_0 + seen.v_0 + 1 / seen.w)
    seen.u_x, seen.u_y = _without_trace_of_turn(u_x, u_y)
    seen.v_x, seen.v_y = _without_trace_of_turn(v_x, v_y)
    seen.x, seen.y, seen.is_upright = pose.x, pose.y, look.is_upright(pose.shape)
    seen.half_width, seen.half_height = pose.shape.half_width, pose.shape.half_height


def _without_trace_of_turn(per_x: float, per_y: float) -> tuple[float, float]:
    if abs(per_y) < look.NO_TURN:
        return per_x, 0.0
    return 0.0 if abs(per_x) < look.NO_TURN else per_x, per_y


@remembered
def _number_of_look(serial: int, key: tuple[Any, ...]) -> int:
    return run.stamps


def _version(sensing: Any) -> int:
    return int(sensing.growths + sensing.tracings) if sensing.reads_pixels else 0


@apart
def _refresh(body: Target, seen: Seen) -> None:
    sensing: Any = body.runtime.sensing
    seen.changes, seen.version = body.changes, _version(sensing)
    if not sensing.reads_pixels:
        seen.left, seen.right, seen.bottom, seen.top = sensing.bounds(body)
        seen.is_ready = True
        return
    effects, style = body.effects, body.rotation_style
    pose = (
        js_round(body.x),
        js_round(body.y),
        body.direction,
        body.size,
        style == "all around",
        style == "left-right",
    )
    shape = body.shape_changes, sensing.growths, sensing.tracing_of(body)
    key = *pose, *shape, effects[0], effects[5], effects[6]
    if memos.swap(at(Wholes, address(seen) + 8 * _OWN_WORDS), *key):
        _look_again(body, seen)
        seen.look = _number_of_look(body.serial, key)


def _look_again(body: Target, seen: Seen) -> None:
    sensing: Any = body.runtime.sensing
    left, right, bottom, top = sensing.bounds_at_hand(body)
    seen.left, seen.right, seen.bottom, seen.top = (
        floor(left),
        ceil(right),
        floor(bottom),
        ceil(top),
    )
    seen.stamp = run.stamps = run.stamps + 1
    has_raster = sensing.has_raster(sensing.growths, body.sprite, body.costume, abs(body.size))
    seen.is_ready = has_raster and abs(left) + abs(right) + abs(bottom) + abs(top) < _FAR
    aim(seen, sensing.pose(body))
    if body.effects[1] or body.effects[2] or body.effects[3] or body.effects[4]:
        seen.can_sample = False


def seen_of(body: Target) -> Seen:
    if not usually(body.seen is not None):
        _make_room(body)
        if body.seen is None:
            return _spare()
    seen: Seen = at(Seen, address(at(Object, address(body.seen)).items))
    if not usually(
        (seen.changes == body.changes) & (seen.version == _version(body.runtime.sensing))
    ):
        _refresh(body, seen)
    return seen


def _spare() -> Seen:
    """For when Python has raised."""
    seen: Seen = at(Seen, address(run.pen))
    seen.is_ready = False
    return seen


def gather(
    asker: Target, region: Bounds, bodies: Object, spares_dragged: bool
) -> tuple[int, int, Bounds]:
    """Puts those whose boxes meet the region in `run.near`. Returns how many, or `UNSURE`; their
    highest stamp; and the box round them all."""
    count, newest, (left, right, bottom, top) = 0, 0, NO_EXTENT
    for index in range(bodies.size):
        if type(bodies.items[index]) is not Target:
            continue
        other: Target = bodies.items[index]
        if not other.visible or other is asker or (spares_dragged and other.is_pinned):
            continue
        seen = seen_of(other)
        if not seen.is_ready or count == MOST_NEAR - 1:
            return UNSURE, 0, region
        if geometry.overlap(region, seen.box()):
            run.near[count], count, newest = address(other), count + 1, max(newest, seen.stamp)
            left, right = min(left, seen.left), max(right, seen.right)
            bottom, top = min(bottom, seen.bottom), max(top, seen.top)
    return count, newest, Bounds(left, right, bottom, top)


@in_python
@remembered
def _corners(outline: Any, retained: Any) -> tuple[int, int]:
    """Their address and their count."""
    from throttlecheck.sensing.pixels.outline import corners

    retained.append(found := corners(outline))
    return found.ctypes.data, len(found)


@remembered
def extent(sensing: object, outline: object, shape: Shape) -> Bounds:
    start, count = _corners(outline, run.retained)
    (left, right, bottom, top), corners = NO_EXTENT, at(Floats, start)
    for index in range(count):
        u, v = corners[2 * index], corners[2 * index + 1]
        x, y = u * shape.a + v * shape.c, u * shape.b + v * shape.d
        left, right, bottom, top = min(x, left), max(x, right), min(y, bottom), max(y, top)
    return Bounds(left, right, bottom, top)
