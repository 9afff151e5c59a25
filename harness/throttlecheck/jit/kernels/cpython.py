"""Reads and writes the slots of Python's objects. A slot is an array of one."""

from __future__ import annotations

from typing import Any

from throttlecheck.jit import layout
from throttlecheck.jit.kernels import in_python
from throttlecheck.jit.kernels.foreign import (
    Py_DecRef,
    Py_IncRef,
    PyDict_GetItem,
    PyDict_SetItem,
    PyFloat_AsDouble,
    PyFloat_FromDouble,
    PyLong_AsLong,
    PyLong_FromLong,
    PyObject_GetAttr,
    PyObject_Vectorcall,
    PyUnicode_Compare,
)
from throttlecheck.jit.kernels.pausing import fail
from throttlecheck.jit.memory import (
    Digits,
    Floats,
    Object,
    Objects,
    address,
    apart,
    at,
    is_below,
    run,
    usually,
)

_LOW_BITS = 0xFFFFFFFF


def shared(held: Any) -> Object:
    """A new reference."""
    found: Object = at(Object, address(held))
    Py_IncRef(found)
    return found


@apart
def checked(made: Object) -> Object:
    """None stands in for an object that Python could not make."""
    if usually(address(made) != 0):
        return made
    fail()
    return shared(None)


@apart
def call(function: Object, given: Objects, count: int) -> Object:
    """It takes over the references in `given`."""
    result = shared(None) if run.failed else checked(PyObject_Vectorcall(function, given, count, 0))
    for index in range(count):
        Py_DecRef(given[index])
    return result


def number_in(held: Object) -> float:
    number: float = at(Floats, address(held) + layout.NUMBER)[0]
    return number


def whole_in(held: Object) -> int:
    if usually(held.size == layout.ONE_DIGIT):
        whole: int = at(Digits, address(held) + layout.DIGIT)[0]
        return whole
    return 0 if address(held) == address(0) else PyLong_AsLong(held)


def flag_in(held: Any) -> bool:
    return held is True


@apart
def number_named(holder: Object, name: Object) -> float:
    found = checked(PyObject_GetAttr(holder, name))
    number = 0.0 if run.failed else PyFloat_AsDouble(found)
    Py_DecRef(found)
    return number


@apart
def flag_named(holder: Object, name: Object) -> bool:
    return number_named(holder, name) != 0


@apart
def replace(slot: Objects, made: Object) -> None:
    """It takes over the new reference."""
    old = slot[0]
    if usually(address(made) != 0):
        slot[0] = made
        Py_DecRef(old)
    else:
        fail()


def put(slot: Objects, held: Object) -> None:
    if slot[0] is not held:
        replace(slot, shared(held))


def put_flag(slot: Objects, flag: bool) -> None:
    put(slot, at(Object, address(True) if flag else address(False)))


def put_number(slot: Objects, number: float) -> None:
    """A number that nothing else holds is changed in place."""
    old = slot[0]
    if usually((old.holders == 1) & (type(old) is float)):
        at(Floats, address(old) + layout.NUMBER)[0] = number
    else:
        replace(slot, PyFloat_FromDouble(number))


def _overwrite(old: Any, whole: int) -> bool:
    is_own = (old.holders == 1) & (type(old) is int) & (old.size == layout.ONE_DIGIT)
    if usually(is_own & (layout.LARGEST_SHARED_WHOLE < whole <= layout.LARGEST_DIGIT)):
        at(Digits, address(old) + layout.DIGIT)[0] = whole
        return True
    return False


@apart
def put_whole(slot: Objects, whole: int) -> None:
    if not _overwrite(slot[0], whole):
        replace(slot, PyLong_FromLong(whole))


@apart
def tally(counts: Object, key: Object) -> None:
    """Adds one to a dictionary's count."""
    old, count = PyDict_GetItem(counts, key), 1
    if address(old):
        count = whole_in(old) + 1
        if _overwrite(old, count):
            return
    made = checked(PyLong_FromLong(count))
    if PyDict_SetItem(counts, key, made) & _LOW_BITS:
        fail()
    Py_DecRef(made)


def list_slot(items: Object, index: int) -> Objects:
    """Of a list that is never empty. An index past its end gives the first."""
    slot: Objects = at(
        Objects, address(items.items) + 8 * (index if is_below(index, items.size) else 0)
    )
    return slot


def is_same_text(left: Object, right: Object) -> bool:
    return left is right or (
        left.size == right.size and not PyUnicode_Compare(left, right) & _LOW_BITS
    )


@in_python
def _lengthen(numbers: Any) -> None:
    numbers.frombytes(bytes(8 * (len(numbers) + 2048)))


def extend(numbers: Object, *more: float) -> None:
    """Of an array of doubles."""
    size = numbers.size
    if not usually(size + len(more) <= numbers.capacity):
        _lengthen(numbers)
        numbers.size = size
    if size + len(more) <= numbers.capacity:
        for index, number in enumerate(more):
            at(Floats, address(numbers.items))[size + index] = number
        numbers.size = size + len(more)
