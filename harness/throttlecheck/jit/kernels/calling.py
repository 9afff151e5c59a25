"""Calls Python with machine code's own kinds of operand, and takes values back."""

from __future__ import annotations

from typing import Any

from throttlecheck.jit.intrinsics import as_object, as_value, cold, is_pointer, noinline
from throttlecheck.jit.kernels import heap, python
from throttlecheck.jit.kernels.foreign import PyLong_FromLongLong, PyTuple_GetItem
from throttlecheck.jit.memory import run
from throttlecheck.values import Value

MOST_RESULTS = 16


def _new_object(given: Any) -> object:
    if is_pointer(given):
        return python.new_reference(as_object(given) if given else as_object(None))
    return PyLong_FromLongLong(given) if type(given) is int else heap.to_object(as_value(given))


def _call(function: object, given: tuple[Any, ...]) -> object:
    mark = run.temporary_count
    for each in given:
        python.temporary(_new_object(each))
    return python.call(function, mark)


@noinline
def _take(found: object, count: int) -> None:
    for index in range(count):
        run.results[index] = heap.to_value(PyTuple_GetItem(found, index))


@cold
def ask(function: object, count: int, *given: Any) -> None:
    """It returns a tuple of so many items, which go to `run.results`."""
    mark = run.temporary_count
    _take(_call(function, given), count)
    python.release(mark)


@noinline
def perform(function: object, *given: Any) -> None:
    """An operation of a script."""
    mark = run.temporary_count
    _call(function, (run.target, run.thread, *given))
    python.release(mark)


@noinline
def evaluate(function: object, *given: Any) -> Value:
    mark = run.temporary_count
    value = heap.to_value(_call(function, (run.target, run.thread, *given)))
    python.release(mark)
    return value
