"""Texts, and the casts and comparisons of values."""

from __future__ import annotations

import math
from typing import Any

from throttlecheck import values
from throttlecheck.engine.blocks import operators
from throttlecheck.jit.intrinsics import (
    as_number,
    at,
    bits,
    cold,
    in_python,
    inline,
    is_below,
    is_ordered,
    likely,
    noinline,
    quotient,
)
from throttlecheck.jit.kernels import heap
from throttlecheck.jit.kernels.foreign import memmove
from throttlecheck.jit.kernels.heap import handle_of, is_plain, record_of, with_handle
from throttlecheck.jit.kernels.pausing import pause, spend
from throttlecheck.jit.memory import (
    EMPTY,
    FIRST_UNIT,
    QUIET_NAN,
    TRUE,
    UNPARSED,
    Bytes,
    Record,
    Shorts,
    run,
)
from throttlecheck.rules import remembered
from throttlecheck.values import NAN, Value

_MOST_DIGITS = 15
"""So many, and a power of ten to divide by, are exact as doubles."""
_LEAST_GAP = 48
_ZERO, _POINT, _MINUS, _CAPITAL_A, _CAPITAL_I = b"0.-AI"
_ASCII, _CASE_BIT, _ALPHABET = 128, 32, 26
_FIRST_CASELESS, _CASELESS = 0x2E00, 0xA640 - 0x2E00
"""Chinese and Japanese, in which no letter has another case."""


def length(text: Value) -> int:
    return record_of(text).length


def _unit_at(record: Record, index: int) -> int:
    letter: int = (
        at(Bytes, record.units)[index] if record.width == 1 else at(Shorts, record.units)[index]
    )
    return letter


@in_python
@remembered
def _in_python(function: object, value: Value) -> Value:
    found: Value = function(value)  # type: ignore[operator]
    return found


def _decimal(record: Record) -> float:
    """NaN unless it is a few digits, with at most a minus sign and a point."""
    is_negative = _unit_at(record, 0) == _MINUS
    integer, scale, digits = 0, 0, 0
    for index in range(int(is_negative), record.length):
        letter = _unit_at(record, index)
        if is_below(letter - _ZERO, 10) and digits < _MOST_DIGITS:
            integer, scale, digits = integer * 10 + letter - _ZERO, scale * 10, digits + 1
        elif letter == _POINT and not scale:
            scale = 1
        else:
            return NAN
    number = integer / max(scale, 1)
    return NAN if not digits else -number if is_negative else number


@cold
def _parse(value: Value) -> float:
    """Plain words and decimals are settled here, and Python has the rules for the rest."""
    record, number = record_of(value), NAN
    if record.length:
        first = _unit_at(record, 0)
        is_word = _CAPITAL_A <= first < _ASCII and first != _CAPITAL_I
        if not is_word and not is_ordered(number := _decimal(record), 0.0):
            number = as_number(_in_python(values.comparable, value))
    record_of(value).number = number = number if number == number else NAN
    return number


def known_number(value: Value, number: float) -> float:
    """NaN unless it is known to be a number. `number` is its own bits, or a constant's cast."""
    return number if likely(is_ordered(number, number)) else record_of(value).number


@noinline
def comparable(value: Value) -> float:
    number = known_number(value, as_number(value))
    return _parse(value) if bits(number) == UNPARSED else number


@cold
def _other_number(value: Value) -> float:
    number = comparable(value)
    return number if number == number else 0.0


@inline
def to_number(value: Value) -> float:
    if likely(is_plain(value)):
        return as_number(value)
    number = record_of(value).number
    return number if likely(is_ordered(number, number)) else _other_number(value)


@inline
def without_nan(number: float) -> float:
    """The call keeps it a branch, which adds nothing to a chain of sums."""
    return number if likely(is_ordered(number, number)) else _other_number(number)


@inline
def to_boolean(value: Value) -> bool:
    if is_plain(value):
        return as_number(value) != 0
    if likely(handle_of(value) <= EMPTY):
        return handle_of(value) == TRUE
    return _in_python(values.to_boolean, value) is True


def _has_room(size: int) -> bool:
    """In the arena. If not, Python makes this text, and a collection soon empties the arena."""
    if likely(run.arena + size <= run.arena_end):
        return True
    run.allowance = -1
    pause()
    return False


@noinline
def _other_text(value: Value) -> Value:
    number = as_number(value)
    if not (abs(number) < 1e15 and values.floor(number) == number and _has_room(_MOST_DIGITS + 1)):
        return _in_python(values.to_text, value)
    rest = int(abs(number))
    if 0 <= number < 10:
        return with_handle(FIRST_UNIT + _ZERO + rest)
    # The digits are written from the last.
    start = end = run.arena = run.arena + _MOST_DIGITS + 1
    while rest:
        start, tens = start - 1, quotient(rest, 10)
        at(Bytes, start)[0], rest = _ZERO + rest - tens * 10, tens
    if number < 0:
        start -= 1
        at(Bytes, start)[0] = _MINUS
    return heap.new_text(start, end - start, 1)


@inline
def to_text(value: Value) -> Value:
    return value if heap.is_text(value) else _other_text(value)


@cold
def _have_same_units(first: Record, second: Record) -> bool:
    for index in range(first.length):
        if _unit_at(first, index) != _unit_at(second, index):
            return False
    return True


@noinline
def spells(value: Value, word: Value) -> bool:
    """`value == word`. Equal constants have the same handle."""
    if bits(value) == bits(word):
        return True
    if not heap.is_text(value) or length(value) != length(word):
        return False
    first, second = record_of(value), record_of(word)
    return at(Bytes, first.units)[0] == at(Bytes, second.units)[0] and _have_same_units(
        first, second
    )


def _lower(letter: int) -> int:
    return letter | _CASE_BIT if is_below(letter - _CAPITAL_A, _ALPHABET) else letter


def _has_simple_case(letter: int) -> bool:
    return (letter < _ASCII) | is_below(letter - _FIRST_CASELESS, _CASELESS)


@in_python
@remembered
def _compare_in_python(left: Value, right: Value) -> int:
    return values.compare(left, right)


@noinline
def order(left: Value, right: Value) -> int:
    """Has the sign of `compare`."""
    one, other = comparable(left), comparable(right)
    if is_ordered(one, other):
        return int(one > other) - int(one < other)
    is_left_empty, is_right_empty = bits(left) == bits(""), bits(right) == bits("")
    if is_left_empty | is_right_empty:
        return int(is_right_empty) - int(is_left_empty)
    left, right = to_text(left), to_text(right)
    first, second = record_of(left), record_of(right)
    for index in range(min(first.length, second.length)):
        letter, rival = _unit_at(first, index), _unit_at(second, index)
        if not likely(_has_simple_case(letter) & _has_simple_case(rival)):
            return _compare_in_python(left, right)
        if difference := _lower(letter) - _lower(rival):
            spend(index)
            return difference
    spend(first.length >> 3)
    return first.length - second.length


def _known_numbers(left: Value, right: Value, *known: Any) -> tuple[float, float]:
    """Takes each one's bits, or a constant's cast, and then whether each is surely a number."""
    one, other, is_one_plain, is_other_plain = known
    return (
        one if is_one_plain else known_number(left, one),
        other if is_other_plain else known_number(right, other),
    )


@cold
def _other_order(left: Value, right: Value) -> int:
    return order(left, right)


@inline
def is_less(left: Value, right: Value, *known: Any) -> bool:
    if likely(is_ordered(known[0], known[1])):
        return bool(known[0] < known[1])
    one, other = _known_numbers(left, right, *known)
    return one < other if likely(is_ordered(one, other)) else _other_order(left, right) < 0


@inline
def is_equal(left: Value, right: Value, *known: Any) -> bool:
    if likely(is_ordered(known[0], known[1])):
        return bool(known[0] == known[1])
    one, other = _known_numbers(left, right, *known)
    return one == other if likely(is_ordered(one, other)) else _is_same_word(left, right)


def _is_ascii_letter(value: Value) -> bool:
    return is_below(bits(value) - QUIET_NAN - FIRST_UNIT, _ASCII)


@inline
def is_word(value: Value, word: Value) -> bool:
    """Whether they compare as equal, where `word` is no number."""
    if _is_ascii_letter(value) & _is_ascii_letter(word):
        return _lower(handle_of(value) - FIRST_UNIT) == _lower(handle_of(word) - FIRST_UNIT)
    return not math.isfinite(as_number(value)) and order(value, word) == 0


@noinline
def _is_same_word(left: Value, right: Value) -> bool:
    """Either may be a number whose text has not been parsed."""
    if not is_ordered(comparable(right), 0.0):
        return is_word(left, right)
    return order(left, right) == 0 if is_ordered(comparable(left), 0.0) else is_word(right, left)


@noinline
def _other_letter(text: Value, position: Value) -> Value:
    record, number = record_of(text), to_number(position)
    if not is_below(index := int(number) - 1, record.length):
        return ""
    if (letter := _unit_at(record, index)) < 256:
        return with_handle(FIRST_UNIT + letter)
    return heap.new_text(record.units + 2 * index, 1, 2)


@inline
def letter(text: Value, position: Value) -> Value:
    record, index = record_of(text), int(as_number(position)) - 1
    if likely(is_below(index, record.length) & (record.width == 1)):
        return with_handle(FIRST_UNIT + at(Bytes, record.units)[index])
    return _other_letter(text, position)


@cold
def _widen(record: Record, to: int) -> None:
    for index in range(record.length):
        at(Shorts, to)[index] = _unit_at(record, index)


@inline
def _copy(record: Record, width: int, to: int) -> None:
    if not likely(record.width == width):
        _widen(record, to)
    elif record.length * width == 1:
        at(Bytes, to)[0] = at(Bytes, record.units)[0]
    else:
        memmove(to, record.units, record.length * width)


@noinline
def join(first: Value, second: Value) -> Value:
    """The text that last grew, at either end, has room there to grow again without a copy."""
    front, back = record_of(first), record_of(second)
    if not likely((front.length != 0) & (back.length != 0)):
        return first if front.length else second
    width, total = max(front.width, back.width), front.length + back.length
    head, tail = front.length * width, back.length * width
    # The back lies just after the gap, so only the front is written.
    if (back.units == run.gap_end) & (back.width == width) & (head <= run.gap_end - run.gap):
        start = run.gap_end = run.gap_end - head
        _copy(front, width, start)
        return heap.new_text(start, total, width)
    # If the front ends the arena, only the back is written. A short front on a long back is likely
    # to be followed by another, so that gets a gap.
    is_last = (front.units + head == run.arena) & (front.width == width)
    gap = 0 if is_last or head >= tail else tail + _LEAST_GAP
    start = front.units if is_last else run.arena + gap
    if not _has_room(start + head + tail - run.arena):
        return operators.join(first, second)  # type: ignore[arg-type]
    if gap:
        run.gap, run.gap_end = run.arena, start
    if not is_last:
        _copy(front, width, start)
    _copy(back, width, start + head)
    run.arena = start + head + tail
    return heap.new_text(start, total, width)
