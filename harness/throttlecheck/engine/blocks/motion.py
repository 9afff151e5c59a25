"""The motion blocks."""

import math
from collections.abc import Callable
from typing import Any

from throttlecheck.engine.blocks.waits import Again, evaluate
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.rules import compilable
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH, Point
from throttlecheck.values import Value, js_round

_RIGHT, _TOP = STAGE_WIDTH / 2, STAGE_HEIGHT / 2
_LEAST_REBOUND = 0.2
ROUNDING_ERROR = 1e-9


@compilable
def _heading(target: Target) -> Point:
    radians = (90 - target.direction) * math.pi / 180
    maths = target.runtime.maths
    return maths.heading_cos(radians), maths.heading_sin(radians)


@compilable
def move(target: Target, steps: float) -> None:
    across, up = _heading(target)
    target.move_to(target.x + steps * across, target.y + steps * up)


def place_of(target: Target, name: Value) -> Point | None:
    runtime = target.runtime
    if name != "_random_":
        return runtime.position_of(name)
    x = js_round(STAGE_WIDTH * (runtime.chance.draw() - 0.5))
    return x, js_round(STAGE_HEIGHT * (runtime.chance.draw() - 0.5))


def go_to(target: Target, name: Value) -> None:
    if place := place_of(target, name):
        target.move_to(*place)


def point_towards(target: Target, name: Value) -> None:
    runtime = target.runtime
    if name == "_random_":
        target.point(js_round(runtime.chance.draw() * 360) - 180)
    elif place := runtime.position_of(name):
        radians = runtime.maths.atan2(place[1] - target.y, place[0] - target.x)
        target.point(90 - radians * 180 / math.pi)


def glide(
    thread: Thread, warp: bool, again: Again, seconds: float, end_x: float, end_y: float
) -> Steps:
    """It stops short if `again` gives None."""
    target = thread.target
    clock = target.runtime.clock
    started, x, y = clock.read(), target.x, target.y
    while seconds > 0:
        if thread.must_yield(warp):
            yield
        if again and (yield from evaluate(again())) is None:
            return
        elapsed = clock.read() - started
        if not elapsed < seconds * 1000:
            break
        share = elapsed / (seconds * 1000)
        target.move_to(x + share * (end_x - x), y + share * (end_y - y))
    target.move_to(end_x, end_y)


def glide_to(thread: Thread, warp: bool, inputs: Callable[[], Any]) -> Steps:
    """The place is looked up at every turn, though only the first look sets the course."""

    def course() -> Steps:
        seconds, name = yield from evaluate(inputs())
        end = place_of(thread.target, name)
        return end and (seconds, *end)

    if first := (yield from course()):
        yield from glide(thread, warp, course, *first)


@compilable
def bounce(target: Target) -> None:
    left, right, bottom, top = target.runtime.sensing.edge_bounds(target)
    if _RIGHT + left <= 0:
        _rebound(target, 1, is_level=False)
    elif _TOP - top <= 0:
        _rebound(target, 1, is_level=True)
    elif _RIGHT - right <= 0:
        _rebound(target, -1, is_level=False)
    elif _TOP + bottom <= 0:
        _rebound(target, -1, is_level=True)


@compilable
def _rebound(target: Target, away: int, is_level: bool) -> None:
    """From an edge that is level or upright. `away` is 1 for rightwards or downwards."""
    across, up = _heading(target)
    down = -up
    if is_level:
        down = away * max(_LEAST_REBOUND, abs(down))
    else:
        across = away * max(_LEAST_REBOUND, abs(across))
    target.point(target.runtime.maths.atan2(down, across) * 180 / math.pi + 90)
    left, right, bottom, top = target.runtime.sensing.bounds(target)
    target.move_to(target.x + _push(left, right, _RIGHT), target.y + _push(bottom, top, _TOP))


@compilable
def _push(low: float, high: float, limit: float) -> float:
    return (-limit - low if low < -limit else 0.0) + (limit - high if high > limit else 0.0)


@compilable
def reported(coordinate: float) -> float:
    """A position as its reporter gives it: whole, if only rounding error keeps it from that."""
    whole = js_round(coordinate)
    return whole if abs(coordinate - whole) < ROUNDING_ERROR else coordinate
