"""Handles: turns Python's objects into values and back, and collects those that are not used."""

from __future__ import annotations

from operator import methodcaller
from typing import Any

from throttlecheck.jit import layout
from throttlecheck.jit.kernels import cpython
from throttlecheck.jit.kernels.foreign import (
    Py_DecRef,
    PyFloat_AsDouble,
    PyFloat_FromDouble,
    PyUnicode_FromKindAndData,
)
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import (
    EMPTY,
    FIRST_LETTER,
    FIXED_VALUES,
    NOT_A_NUMBER,
    QUIET_NAN,
    UNPARSED,
    Bytes,
    Object,
    Objects,
    Record,
    Values,
    address,
    apart,
    as_number,
    as_value,
    at,
    bits,
    fields_of,
    from_bits,
    is_ordered,
    on_stack,
    run,
    seldom,
    small,
    usually,
)
from throttlecheck.values import NAN, Value

RECORD_BYTES = 8 * len(fields_of(Record))
_HANDLE_BITS = 0xFFFFFFFF
_FIRST_FREE = len(FIXED_VALUES)
_GROW = methodcaller("grow")


def handle_of(value: Value) -> int:
    return bits(value) & _HANDLE_BITS


def with_handle(handle: int) -> Value:
    return as_value(from_bits(QUIET_NAN + handle))


def record_at(handle: int) -> Record:
    record: Record = at(Record, run.records + handle * RECORD_BYTES)
    return record


def record_of(value: Value) -> Record:
    """Of a value that is not plain."""
    return record_at(handle_of(value))


def is_plain(value: Value) -> bool:
    """A number other than NaN."""
    return is_ordered(as_number(value), as_number(value))


def is_number(value: Value) -> bool:
    return is_plain(value) | (handle_of(value) == NOT_A_NUMBER)


def is_text(value: Value) -> bool:
    return not is_plain(value) and record_of(value).width != 0


def _slot(handle: int) -> Objects:
    slot: Objects = at(Objects, address(run.held.items) + 8 * handle)
    return slot


@seldom
def _fresh_handle() -> int:
    if run.used == run.capacity:
        given = on_stack(Objects, 1)
        given[0] = cpython.shared(run.heap)
        Py_DecRef(cpython.call(at(Object, address(_GROW)), given, 1))
        if run.used == run.capacity:
            return 0
    run.used += 1
    return run.used - 1


@small
def new_text(letters: int, length: int, width: int) -> Value:
    """The letters must last until the next collection. Empty text if Python has raised."""
    handle = run.free
    if usually(handle != 0):
        run.free = record_at(handle).length
    elif not (handle := _fresh_handle()):
        return ""
    record = record_at(handle)
    record.number, record.letters, record.length, record.width = (
        from_bits(UNPARSED),
        letters,
        length,
        width,
    )
    spend(RECORD_BYTES)
    return with_handle(handle)


def _letters_in(text: Object) -> tuple[int, int]:
    start = layout.ASCII_LETTERS if text.capacity & layout.ASCII_FLAG else layout.OTHER_LETTERS
    return address(text) + start, text.capacity >> layout.WIDTH_SHIFT & 7


@apart
def to_value(held: Any) -> Value:
    if type(held) is float:
        number = cpython.number_in(held)  # type: ignore[arg-type]
        return number if number == number else NAN
    if (held is True) | (held is False):
        return as_value(held is True)
    if held is None:
        return None
    return _hold(held)


def _hold(held: Object) -> Value:
    if type(held) is int:  # type: ignore[comparison-overlap]
        return PyFloat_AsDouble(held)
    letters, length, width = 0, 0, 0
    if type(held) is str:  # type: ignore[comparison-overlap]
        (letters, width), length = _letters_in(held), held.size
        if width == 1 and length < 2:
            return with_handle(FIRST_LETTER + at(Bytes, letters)[0] if length else EMPTY)
    value = new_text(letters, length, width)
    if handle_of(value) != EMPTY:
        cpython.put(_slot(handle_of(value)), held)
        spend(length * width)
    return value


@apart
def _settle(handle: int) -> None:
    """Gives a text an object, which has its letters from now on."""
    record = record_at(handle)
    if record.width and _slot(handle)[0] is None:
        made = cpython.checked(
            PyUnicode_FromKindAndData(record.width, record.letters, record.length)
        )
        if type(made) is str:  # type: ignore[comparison-overlap]
            record.letters, record.width = _letters_in(made)
        else:
            record.length = 0
        cpython.replace(_slot(handle), made)


@apart
def to_object(value: Value) -> Object:
    """A new reference."""
    if is_plain(value):
        return cpython.checked(PyFloat_FromDouble(as_number(value)))
    _settle(handle_of(value))
    return cpython.shared(_slot(handle_of(value))[0])


def mark(values: Values, count: int) -> None:
    for index in range(count):
        if not is_plain(value := values[index]) and not record_of(value).is_marked:
            record_of(value).is_marked = 1
            _settle(handle_of(value))


def sweep() -> int:
    """Returns how many handles are still in use."""
    free, kept, handle = 0, 0, run.used
    while (handle := handle - 1) >= _FIRST_FREE:
        record = record_at(handle)
        if record.is_marked:
            record.is_marked, kept = 0, kept + 1
        else:
            record.length, free = free, handle
            cpython.put(_slot(handle), at(Object, address(None)))
    run.free = free
    return kept
