"""Checks a question against the tape, where the engine's own answer is the editor's."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.kernels import cpython, heap
from throttlecheck.jit.memory import Object, address, apart, at, bits, is_below, usually
from throttlecheck.sensing.protocol import Bounds, Point
from throttlecheck.sensing.replay import QUICKLY_CHECKED
from throttlecheck.values import Value

_KIND, _ASKER, _NOTED, _ANSWER, _BLOCK = range(5)
_FENCE, _BOUNDS, _MATH = map(QUICKLY_CHECKED.index, ("fence", "bounds", "math"))


def _is(taped: Any, own: Any) -> bool:
    """A tape may have been damaged, so nothing in it is trusted to be of any type."""
    if usually(type(taped) is float):
        return bits(cpython.number_in(taped)) == bits(own)
    return type(taped) is int and bits(heap.to_value(taped)) == bits(own)


def _is_text(taped: Any, own: Any) -> bool:
    return taped is own or (
        type(taped) is str
        and cpython.is_same_text(at(Object, address(taped)), at(Object, address(own)))
    )


def _has_length(taped: Any, length: int) -> bool:
    return type(taped) is list and at(Object, address(taped)).size == length


def _are(taped: Any, own: tuple[Value, ...]) -> bool:
    if not _has_length(taped, len(own)):
        return False
    for index, each in enumerate(own):
        if not _is(taped.items[index], each):
            return False
    return True


def _entry(relay: Any, kind: str) -> Any:
    """The next, or null unless it is of that kind."""
    tape, index = at(Object, address(relay._replay._tape)), relay._replay._next
    if is_below(index, tape.size):
        entry = tape.items[index]
        if _has_length(entry, _BLOCK + 1) and _is_text(entry.items[_KIND], kind):
            return entry
    return at(Object, 0)


@apart
def _accept(relay: Any, entry: Object, kind: int) -> None:
    relay._replay._next += 1
    relay._replay.block = entry.items[_BLOCK]
    relay._asked += 1
    relay._agreed[kind] += 1


def fence(relay: Any, body: Target, x: float, y: float) -> Point:
    if relay.is_checked and address(entry := _entry(relay, "fence")):
        own: Point = relay._own.fence(body, x, y)
        parts = entry.items
        answer = parts[_NOTED] if parts[_ANSWER] is None else parts[_ANSWER]
        if _is(parts[_ASKER], body.serial) and _are(parts[_NOTED], (x, y)) and _are(answer, own):
            _accept(relay, entry, _FENCE)
            return own
    in_python: Point = relay.fence(body, x, y)
    return in_python


def bounds(relay: Any, body: Target) -> Bounds:
    if relay.is_checked and address(entry := _entry(relay, "bounds")):
        parts = entry.items
        if _is(parts[_ASKER], body.serial) and _has_length(parts[_NOTED], 0):
            own: Bounds = relay._own.bounds(body)
            if _are(parts[_ANSWER], own):
                _accept(relay, entry, _BOUNDS)
                return own
    in_python: Bounds = relay.bounds(body)
    return in_python


def maths(taped: Any, *numbers: float) -> float:
    relay = taped.relay
    if relay.is_checked and address(entry := _entry(relay, "math")):
        parts, own = entry.items, taped.own(*numbers)
        noted = parts[_NOTED]
        is_same = (
            parts[_ASKER] is None
            and _is(parts[_ANSWER], own)
            and _has_length(noted, 1 + len(numbers))
        )
        for index, each in enumerate(numbers):
            is_same = is_same and _is(noted.items[1 + index], each)
        if is_same and _is_text(noted.items[0], taped.name):
            _accept(relay, entry, _MATH)
            return float(own)
    return float(taped.__call__(*numbers))
