"""Handles: turns Python's objects into values and back, and collects those that are not used.

A new text is only a record, with its code units in the arena. Most are dead by the next collection,
which gives those that are left a `bytes` object each, and starts the arena afresh.
"""

from __future__ import annotations

import ctypes
from operator import methodcaller

from throttlecheck.jit.intrinsics import (
    address,
    as_number,
    as_object,
    as_value,
    at,
    bits,
    cold,
    from_bits,
    inline,
    is_ordered,
    likely,
    noinline,
    on_stack,
)
from throttlecheck.jit.kernels import foreign, python
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import (
    EMPTY,
    FIRST_UNIT,
    FIXED_VALUES,
    NOT_A_NUMBER,
    QUIET_NAN,
    UNPARSED,
    Record,
    Values,
    run,
)
from throttlecheck.structs import Ints
from throttlecheck.values import NAN, Value

RECORD_BYTES = ctypes.sizeof(Record)  # type: ignore[arg-type]
_HANDLE_BITS = 0xFFFFFFFF
_FIRST_FREE = len(FIXED_VALUES)
_OBJECT, _UNITS = range(2)
"""A handle's two places in `run.held`."""
_GROW, _ENCODE = methodcaller("grow"), methodcaller("encode", "utf-16-le", "surrogatepass")


def handle_of(value: Value) -> int:
    return bits(value) & _HANDLE_BITS


def with_handle(handle: int) -> Value:
    return as_value(from_bits(QUIET_NAN + handle))


def record_at(handle: int) -> Record:
    record: Record = at(Record, address(run.records) + handle * RECORD_BYTES)
    return record


def record_of(value: Value) -> Record:
    """Of a value that is not plain. A new handle can move the records, and leave this one stale."""
    return record_at(handle_of(value))


def is_plain(value: Value) -> bool:
    """A number other than NaN."""
    return is_ordered(as_number(value), as_number(value))


def is_number(value: Value) -> bool:
    return is_plain(value) | (handle_of(value) == NOT_A_NUMBER)


def is_text(value: Value) -> bool:
    return not is_plain(value) and record_of(value).width != 0


@noinline
def _hold(handle: int, place: int, made: object) -> None:
    """Takes over the new reference."""
    foreign.PyList_SetItem(run.held, 2 * handle + place, made)


@cold
def _fresh_handle() -> int:
    if run.used == run.capacity:
        mark = run.temporary_count
        python.call_with(as_object(_GROW), run.heap)
        python.release(mark)
    run.used += 1
    return run.used - 1


@inline
def new_text(units: int, length: int, width: int) -> Value:
    """The code units must last until the next collection."""
    handle = run.free
    if likely(handle != 0):
        run.free = record_at(handle).length
    else:
        handle = _fresh_handle()
    record = record_at(handle)
    record.number, record.units = from_bits(UNPARSED), units
    record.length, record.width = length, width
    spend(RECORD_BYTES)
    return with_handle(handle)


@noinline
def to_value(held: object) -> Value:
    kind = python.type_of(held)
    if kind is float or kind is int:
        number = foreign.PyFloat_AsDouble(held)
        # Another NaN could pass for a handle.
        return number if number == number else NAN
    if kind is bool:
        return as_value(held is True)
    if held is as_object(None):
        return None
    return _text_value(held) if kind is str else _new_handle(held, 0, 0, 0)


def _text_value(text: object) -> Value:
    mark = run.temporary_count
    if python.call_with(as_object(str.isascii), text) is True:
        # Its UTF-8 is then its code units, and CPython keeps that for as long as the text lives.
        units = foreign.PyUnicode_AsUTF8AndSize(text, size := on_stack(Ints, 1))
        if size[0] < 2:
            value = with_handle(FIRST_UNIT + units[0] if size[0] else EMPTY)
        else:
            value = _new_handle(text, address(units), size[0], 1)
    else:
        encoded = python.call_with(as_object(_ENCODE), text)
        start, length = address(foreign.PyBytes_AsString(encoded)), foreign.PyBytes_Size(encoded)
        value = _new_handle(text, start, length >> 1, 2)
        _hold(handle_of(value), _UNITS, python.new_reference(encoded))
    python.release(mark)
    return value


@noinline
def _new_handle(held: object, units: int, length: int, width: int) -> Value:
    value = new_text(units, length, width)
    _hold(handle_of(value), _OBJECT, python.new_reference(held))
    record_of(value).owner, record_of(value).owns_units = held, True  # type: ignore[assignment]
    spend(length * width)
    return value


@noinline
def to_object(value: Value) -> object:
    """A new reference."""
    if is_plain(value):
        return foreign.PyFloat_FromDouble(as_number(value))
    record = record_of(value)
    if not record.owner:
        made = foreign.PyUnicode_FromKindAndData(record.width, record.units, record.length)
        _hold(handle_of(value), _OBJECT, made)
        record.owner = made  # type: ignore[assignment]
    return python.new_reference(record.owner)


@noinline
def let_go(value: Value) -> None:
    """Frees what the handle holds. If anything used it afterwards, it would find an empty text."""
    record = record_of(value)
    record.owner, record.owns_units, record.length, record.width = None, False, 0, 1  # type: ignore
    for place in (_OBJECT, _UNITS):
        _hold(handle_of(value), place, python.new_reference(None))


def mark(values: Values, count: int) -> None:
    for index in range(count):
        if not is_plain(value := values[index]) and not (record := record_of(value)).is_marked:
            if not record.owns_units:
                copy = foreign.PyBytes_FromStringAndSize(record.units, record.length * record.width)
                _hold(handle_of(value), _UNITS, copy)
                record.units, record.owns_units = address(foreign.PyBytes_AsString(copy)), True
            record.is_marked = True


def sweep() -> int:
    """Returns how many handles are still in use."""
    # If it is cut short, there are then fewer free handles, and never wrong ones.
    run.free, kept, handle = 0, 0, run.used
    while (handle := handle - 1) >= _FIRST_FREE:
        record = record_at(handle)
        if record.is_marked:
            record.is_marked, kept = False, kept + 1
        else:
            if bool(record.owner) | record.owns_units:
                let_go(with_handle(handle))
            record.length, run.free = run.free, handle
    return kept
