"""Checks a question against the tape, where the engine's own answer is the editor's."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import address, as_object, at, bits, inline, is_below, noinline
from throttlecheck.jit.kernels import memos, python
from throttlecheck.jit.kernels.foreign import PyFloat_AsDouble, PyList_Size
from throttlecheck.jit.kernels.foreign import PyList_GetItem as part_of
from throttlecheck.sensing.protocol import Bounds, Point
from throttlecheck.sensing.replay import PASSES_KEPT, QUICKLY_CHECKED, WORDS_FOR_A_PASS
from throttlecheck.structs import Ints
from throttlecheck.values import Value

_KIND, _ASKER, _NOTED, _ANSWER, _BLOCK = range(5)
_FENCE, _BOUNDS, _MATH = map(QUICKLY_CHECKED.index, ("fence", "bounds", "math"))


@noinline
def _is(taped: Any, own: float) -> bool:
    """A tape may have been damaged, so nothing in it is trusted to be of any type."""
    kind = python.type_of(taped)
    return (kind is float or kind is int) and bits(PyFloat_AsDouble(taped)) == bits(own)


def _is_text(taped: Any, own: Any) -> bool:
    return taped is own or (
        python.type_of(taped) is str and python.is_same_text(taped, as_object(own))
    )


@noinline
def _has_length(taped: Any, length: int) -> bool:
    return python.type_of(taped) is list and PyList_Size(taped) == length


def _are(taped: Any, own: tuple[Value, ...]) -> bool:
    is_same = _has_length(taped, len(own))
    for index, each in enumerate(own):
        is_same = is_same and _is(part_of(taped, index), each)  # type: ignore[arg-type]
    return is_same


def _is_of_kind(entry: Any, kind: str) -> bool:
    return _has_length(entry, _BLOCK + 1) and _is_text(part_of(entry, _KIND), kind)


def _is_fence(entry: Any, serial: int, x: float, y: float, *own: float) -> bool:
    if not (_is_of_kind(entry, "fence") and _is(part_of(entry, _ASKER), serial)):
        return False
    noted, answer = part_of(entry, _NOTED), part_of(entry, _ANSWER)
    return _are(noted, (x, y)) and _are(noted if answer is as_object(None) else answer, own)


def _is_bounds(entry: Any, serial: int, *own: float) -> bool:
    if not (_is_of_kind(entry, "bounds") and _is(part_of(entry, _ASKER), serial)):
        return False
    return _has_length(part_of(entry, _NOTED), 0) and _are(part_of(entry, _ANSWER), own)


def _is_maths(entry: Any, name: Any, own: float, *numbers: float) -> bool:
    if not (_is_of_kind(entry, "math") and part_of(entry, _ASKER) is as_object(None)):
        return False
    noted = part_of(entry, _NOTED)
    is_same = _is(part_of(entry, _ANSWER), own) and _has_length(noted, 1 + len(numbers))
    for index, each in enumerate(numbers):
        is_same = is_same and _is(part_of(noted, 1 + index), each)
    return is_same and _is_text(part_of(noted, 0), name)


@inline
def _passes(relay: Any, kind: int, test: Any, *own: Any) -> bool:
    """Takes the next entry if it passes the test.

    Reading an entry is slow, but a loop's entries are the same few objects over and over. So each
    is remembered by its address, with what it has passed for, until the tape is next fed.
    """
    cursor = relay._replay.cursor
    if not is_below(cursor.next, PyList_Size(cursor.entries)):
        return False
    entry = part_of(cursor.entries, cursor.next)
    place = address(entry) >> 6 & PASSES_KEPT - 1
    kept: Ints = at(Ints, address(cursor.passed) + 8 * WORDS_FOR_A_PASS * place)
    if memos.swap(kept, entry, cursor.feeds, kind, *own) and not test(entry, *own):
        kept[0] = 0
        return False
    cursor.next += 1
    cursor.agreed[kind] += 1
    return True


def fence(relay: Any, body: Target, x: float, y: float) -> Point:
    if relay.is_checked:
        own: Point = relay._own.fence(body, x, y)
        if _passes(relay, _FENCE, _is_fence, body.serial, x, y, *own):
            return own
    in_python: Point = relay.fence(body, x, y)
    return in_python


def bounds(relay: Any, body: Target) -> Bounds:
    if relay.is_checked:
        own: Bounds = relay._own.bounds(body)
        if _passes(relay, _BOUNDS, _is_bounds, body.serial, *own):
            return own
    in_python: Bounds = relay.bounds(body)
    return in_python


def maths(taped: Any, *numbers: float) -> float:
    if taped.relay.is_checked:
        own = taped.own(*numbers)
        if _passes(taped.relay, _MATH, _is_maths, as_object(taped.name), own, *numbers):
            return float(own)
    return float(taped.__call__(*numbers))
