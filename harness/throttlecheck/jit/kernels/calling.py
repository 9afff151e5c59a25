"""Calls Python."""

from __future__ import annotations

from typing import Any

from throttlecheck.jit import layout
from throttlecheck.jit.kernels import cpython, heap
from throttlecheck.jit.kernels.foreign import Py_DecRef, PyLong_FromLong
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.memory import (
    Object,
    Objects,
    address,
    apart,
    as_value,
    at,
    is_a,
    is_pointer,
    on_stack,
    run,
    seldom,
)
from throttlecheck.values import Value

MOST_RESULTS = 16


def _new_object(given: Any) -> Object:
    if is_pointer(given):
        return cpython.shared(given.owner if is_a(given, Items) else given)
    if type(given) is int:
        return cpython.checked(PyLong_FromLong(given))
    return heap.to_object(as_value(given))


def _call(function: Object, given: tuple[Any, ...]) -> Object:
    objects = on_stack(Objects, len(given) + 1)
    for index, each in enumerate(given):
        objects[index] = _new_object(each)
    return cpython.call(function, objects, len(given))


@seldom
def tell(function: Object, *given: Any) -> None:
    Py_DecRef(_call(function, given))


@apart
def _take(found: Object) -> None:
    if run.failed:
        for index in range(MOST_RESULTS):
            run.results[index] = ""
    else:
        for index in range(found.size):
            run.results[index] = heap.to_value(
                at(Objects, address(found) + layout.TUPLE_ITEMS)[index]
            )
    Py_DecRef(found)


@seldom
def ask(function: Object, *given: Any) -> None:
    """It returns a tuple, whose items go to `run.results`."""
    _take(_call(function, given))


@apart
def perform(function: Object, *given: Any) -> None:
    """An operation of a script."""
    tell(function, run.target, run.thread, *given)


@apart
def evaluate(function: Object, *given: Any) -> Value:
    found = _call(function, (run.target, run.thread, *given))
    value = "" if run.failed else heap.to_value(found)
    Py_DecRef(found)
    return value
