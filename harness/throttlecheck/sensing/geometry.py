"""Where a costume's rectangle lies on the stage, in the renderer's 32-bit arithmetic."""

import math
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from throttlecheck.rules import compilable, remembered
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH, Body, Bounds, Point
from throttlecheck.values import ceil, divide, floor, js_round

RIGHT, TOP = STAGE_WIDTH / 2, STAGE_HEIGHT / 2
_FENCE_WIDTH = 15.0
FREE_ACROSS, FREE_UP = RIGHT - _FENCE_WIDTH - 1, TOP - _FENCE_WIDTH - 1
"""Nothing that reaches inside these is fenced."""

NO_EXTENT = Bounds(math.inf, -math.inf, math.inf, -math.inf)

new_tuple = tuple.__new__
"""Makes a named tuple in a third of the time that its class takes."""


def single(*numbers: float) -> array[float]:
    """Rounded to 32 bits."""
    return array("f", numbers)


class Rectangle(NamedTuple):
    """A costume's size, and the point in it that the sprite turns about."""

    width: float
    height: float
    center_x: float
    center_y: float

    def overhang(self) -> float:
        """Per percent of size, the most that its box's near edge lies beyond the sprite's position,
        however it is turned. The last term allows for rounding."""
        width, height, center_x, center_y = self
        off_center = abs(center_x - width / 2) + abs(center_y - height / 2)
        return (off_center - min(width, height) / 2 + (off_center + width + height) * 1e-5) / 100

    def radius(self) -> float:
        """Per percent of size, the furthest that its bounds reach from the sprite's position."""
        width, height, center_x, center_y = self
        off_center = math.hypot(center_x - width / 2, center_y - height / 2)
        return (off_center + math.hypot(abs(width) + 2, abs(height) + 2) / 2) * 1.0001 / 100


class Shape(NamedTuple):
    """A rectangle scaled and turned. Its texture's unit square maps to the stage through the
    matrix with columns (a, b) and (c, d), moved by the offset and the sprite's position."""

    a: float
    b: float
    c: float
    d: float
    offset_x: float
    offset_y: float
    half_width: float
    half_height: float
    direction: float
    scale: float
    """The size in percent, without the sign that mirrors it."""


class Pose(NamedTuple):
    shape: Shape
    x: float
    """The middle of the rectangle."""
    y: float

    @compilable
    def box(self) -> Bounds:
        shape, x, y = self
        across, up = shape.half_width, shape.half_height
        return new_tuple(Bounds, (x - across, x + across, y - up, y + up))

    @compilable
    def around(self, extent: Bounds) -> Bounds:
        """Takes the outline's bounds about the middle. With `NO_EXTENT`, it is the box."""
        (left, right, bottom, top), (_, x, y) = extent, self
        if left > right:
            return self.box()
        return new_tuple(Bounds, single(left + x, right + x, bottom + y, top + y))


@compilable
@remembered
@lru_cache(maxsize=8192)
def shape_of(rectangle: Rectangle, size: float, direction: float, style: str) -> Shape:
    width, height, center_x, center_y = rectangle
    mirror = -1 if style == "left-right" and direction < 0 else 1
    if style in ("left-right", "don't rotate"):
        direction = 90.0
    angle = (270 - direction) * math.pi / 180
    cos, sin, scale_x, scale_y = single(math.cos(angle), math.sin(angle), mirror * size, size)
    shift_x, shift_y, across, up = single(
        (center_x - width / 2) * scale_x / 100,
        -((center_y - height / 2) * scale_y / 100),
        width * scale_x / 100,
        height * scale_y / 100,
    )
    a, b, c, d = single(across * cos, across * sin, up * -sin, up * cos)
    offset_x, offset_y = cos * shift_x - sin * shift_y, sin * shift_x + cos * shift_y
    across, up = abs(0.5 * a) + abs(0.5 * c), abs(0.5 * b) + abs(0.5 * d)
    return new_tuple(Shape, (a, b, c, d, offset_x, offset_y, across, up, direction, abs(scale_y)))


@compilable
def pose_of(body: Body, rectangle: Rectangle) -> Pose:
    """The renderer draws at whole positions only."""
    shape = shape_of(rectangle, body.size, body.direction, body.rotation_style)
    x, y = array("f", (shape[4] + js_round(body.x), shape[5] + js_round(body.y)))
    return new_tuple(Pose, (shape, x, y))


@compilable
def inverse(pose: Pose) -> Sequence[float]:
    """From the stage to the texture. The renderer keeps its entries in 32 bits."""
    shape, middle_x, middle_y = pose
    a, b, c, d = shape[:4]
    determinant = a * d - c * b
    per = divide(1.0, determinant)
    u_0, v_0 = middle_y * c - middle_x * d, middle_x * b - middle_y * a
    return single(per * d, per * -b, per * -c, per * a, per * u_0, per * v_0, per * determinant)


@compilable
def fence(body: Body, pose: Pose, x: float, y: float) -> Point:
    left, right, bottom, top = pose.box()
    width, height = right - left, top - bottom
    if width != width or height != height:
        # A sprite that is nowhere on one axis is fenced on neither.
        return x, y
    inset = min(_FENCE_WIDTH, floor(min(width, height) / 2))
    return (
        _fence_axis(js_round(body.x), x, left, right, RIGHT - inset),
        _fence_axis(js_round(body.y), y, bottom, top, TOP - inset),
    )


@compilable
def _fence_axis(now: float, wanted: float, low: float, high: float, limit: float) -> float:
    if high + (wanted - now) < -limit:
        return ceil(now - (limit + high))
    if low + (wanted - now) > limit:
        return floor(now + (limit - low))
    return wanted


@compilable
def overlap(a: Bounds, b: Bounds) -> bool:
    return a.left <= b.right and b.left <= a.right and a.top >= b.bottom and b.top >= a.bottom


def stage_point(screen: Point) -> Point:
    return floor(screen[0] - RIGHT), ceil(TOP - screen[1])
