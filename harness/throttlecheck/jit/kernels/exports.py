"""What Python calls. Each takes its arguments as an array, and returns a new reference."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.thread import Thread
from throttlecheck.jit.kernels import cpython, heap, lists, threads
from throttlecheck.jit.kernels.cpython import number_in, whole_in
from throttlecheck.jit.kernels.foreign import (
    Py_DecRef,
    PyFloat_FromDouble,
    PyList_New,
    PyLong_AsLong,
    PyLong_FromLong,
)
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.kernels.threads import Stack
from throttlecheck.jit.memory import Object, Objects, Values, as_number, as_value, at, run, usually


def finished(result: Object) -> Any:
    """Null if Python has raised."""
    if usually(run.failed == 0):
        return result
    run.failed = 0
    Py_DecRef(result)
    return at(Object, 0)


def box(given: Objects, count: int) -> Object:
    """The value, as a float with the same bits."""
    return PyFloat_FromDouble(as_number(heap.to_value(given[0])))


def unbox(given: Objects, count: int) -> Object:
    return heap.to_object(as_value(number_in(given[0])))


def box_all(given: Objects, count: int) -> Object:
    """Takes a list, and an address with room for it."""
    items, values = given[0], at(Values, PyLong_AsLong(given[1]))
    for index in range(items.size):
        values[index] = heap.to_value(items.items[index])
    return cpython.shared(None)


def unbox_all(given: Objects, count: int) -> Object:
    """Takes an address and a count."""
    values, length = at(Values, PyLong_AsLong(given[0])), PyLong_AsLong(given[1])
    items = cpython.checked(PyList_New(length))
    for index in range(0 if run.failed else length):
        items.items[index] = heap.to_object(values[index])
    return items


def position_of(given: Objects, count: int) -> Object:
    """Takes the structure of a list, and a value."""
    return PyFloat_FromDouble(lists.position_of(at(Items, given[0].size), heap.to_value(given[1])))


def collect(given: Objects, count: int) -> Object:
    """Takes the address of each root and its count, in one list. Returns the handles in use."""
    roots = given[0]
    for index in range(roots.size >> 1):
        start, length = roots.items[2 * index], roots.items[2 * index + 1]
        heap.mark(at(Values, PyLong_AsLong(start)), PyLong_AsLong(length))
    return PyLong_FromLong(heap.sweep())


def step(given: Objects, count: int) -> Object:
    """Takes the thread and its frames. To start a function, also its number, the target, the
    address of that one's variables, and the arguments. Returns why it stopped."""
    thread: Thread = given[0]
    stack, fuel, function = at(Stack, given[1].size), thread.fuel, 0
    if count > 2:
        function, stack.target = whole_in(given[2]), given[3]
        stack.own = at(Values, PyLong_AsLong(given[4]))
        for index in range(count - 5):
            run.passed[index] = heap.to_value(given[5 + index])
    why, stack.pending = stack.pending - 1, 0
    if why < 0:
        why = threads.step(stack, given[0], fuel, function)
    if stack.fuel != fuel:
        thread.fuel = stack.fuel
    return PyLong_FromLong(why)


def run_rounds(given: Objects, count: int) -> Object:
    """The progress goes to `run.results`."""
    progress = threads.run_rounds(
        given[0], given[1], given[2].items, whole_in(given[3]), whole_in(given[4])
    )
    for index, number in enumerate(progress):
        run.results[index] = float(number)
    return cpython.shared(None)
