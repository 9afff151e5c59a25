"""Checks a question against the tape, where the engine's own answer is the editor's."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import as_object, bits, is_below, noinline
from throttlecheck.jit.kernels import python
from throttlecheck.jit.kernels.foreign import PyFloat_AsDouble, PyList_Size
from throttlecheck.jit.kernels.foreign import PyList_GetItem as part_of
from throttlecheck.sensing.protocol import Bounds, Point
from throttlecheck.sensing.replay import QUICKLY_CHECKED
from throttlecheck.values import Value

_KIND, _ASKER, _NOTED, _ANSWER, _BLOCK = range(5)
_FENCE, _BOUNDS, _MATH = map(QUICKLY_CHECKED.index, ("fence", "bounds", "math"))


@noinline
def _is(taped: Any, own: float) -> bool:
    """A tape may have been damaged, so nothing in it is trusted to be of any type."""
    kind = python.type_of(taped)
    return (kind is float or kind is int) and bits(PyFloat_AsDouble(taped)) == bits(own)


def _is_text(taped: Any, own: Any) -> bool:
    return taped is own or (python.type_of(taped) is str and taped == own)


@noinline
def _has_length(taped: Any, length: int) -> bool:
    return python.type_of(taped) is list and PyList_Size(taped) == length


def _are(taped: Any, own: tuple[Value, ...]) -> bool:
    is_same = _has_length(taped, len(own))
    for index, each in enumerate(own):
        is_same = is_same and _is(part_of(taped, index), each)  # type: ignore[arg-type]
    return is_same


def _entry(relay: Any, kind: str) -> Any:
    """The next, or null unless it is of that kind."""
    cursor = relay._replay.cursor
    if is_below(cursor.next, PyList_Size(cursor.entries)):
        entry = part_of(cursor.entries, cursor.next)
        if _has_length(entry, _BLOCK + 1) and _is_text(part_of(entry, _KIND), kind):
            return entry
    return None


def _accept(relay: Any, kind: int) -> None:
    relay._replay.cursor.next += 1
    relay._replay.cursor.agreed[kind] += 1


def fence(relay: Any, body: Target, x: float, y: float) -> Point:
    if relay.is_checked and (entry := _entry(relay, "fence")):
        own: Point = relay._own.fence(body, x, y)
        noted, answer = part_of(entry, _NOTED), part_of(entry, _ANSWER)
        answer = noted if answer is as_object(None) else answer
        if _is(part_of(entry, _ASKER), body.serial) and _are(noted, (x, y)) and _are(answer, own):
            _accept(relay, _FENCE)
            return own
    in_python: Point = relay.fence(body, x, y)
    return in_python


def bounds(relay: Any, body: Target) -> Bounds:
    if (
        relay.is_checked
        and (entry := _entry(relay, "bounds"))
        and _is(part_of(entry, _ASKER), body.serial)
        and _has_length(part_of(entry, _NOTED), 0)
    ):
        own: Bounds = relay._own.bounds(body)
        if _are(part_of(entry, _ANSWER), own):
            _accept(relay, _BOUNDS)
            return own
    in_python: Bounds = relay.bounds(body)
    return in_python


def maths(taped: Any, *numbers: float) -> float:
    relay = taped.relay
    if relay.is_checked and (entry := _entry(relay, "math")):
        noted, own = part_of(entry, _NOTED), taped.own(*numbers)
        is_same = part_of(entry, _ASKER) is as_object(None) and _is(part_of(entry, _ANSWER), own)
        is_same = is_same and _has_length(noted, 1 + len(numbers))
        for index, each in enumerate(numbers):
            is_same = is_same and _is(part_of(noted, 1 + index), each)
        if is_same and _is_text(part_of(noted, 0), taped.name):
            _accept(relay, _MATH)
            return float(own)
    return float(taped.__call__(*numbers))
