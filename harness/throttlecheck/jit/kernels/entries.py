"""The entry points: what Python calls. Each takes an array of arguments, and returns a new
reference. Python passes a struct or an array as its address, and keeps it alive meanwhile."""

from __future__ import annotations

from throttlecheck.jit.intrinsics import address, as_number, as_value, at, noinline
from throttlecheck.jit.kernels import heap, lists, python, threads
from throttlecheck.jit.kernels.foreign import (
    PyFloat_AsDouble,
    PyFloat_FromDouble,
    PyList_Append,
    PyList_GetItem,
    PyList_Size,
)
from throttlecheck.jit.kernels.foreign import PyLong_FromLongLong as from_int
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.kernels.python import to_int
from throttlecheck.jit.kernels.threads import Stack
from throttlecheck.jit.memory import Objects, Values, run


@noinline
def box(given: Objects, count: int) -> object:
    """The value, as a float with the same bits."""
    return PyFloat_FromDouble(as_number(heap.to_value(given[0])))


@noinline
def unbox(given: Objects, count: int) -> object:
    """With a second argument, the handle is not needed any more."""
    found = python.temporary(heap.to_object(value := as_value(PyFloat_AsDouble(given[0]))))
    if count > 1:
        heap.let_go(value)
    return python.new_reference(found)


@noinline
def box_all(given: Objects, count: int) -> object:
    """Takes a list, and an array with room for it."""
    values = at(Values, to_int(given[1]))
    for index in range(PyList_Size(given[0])):
        values[index] = heap.to_value(PyList_GetItem(given[0], index))
    return python.new_reference(None)


@noinline
def unbox_all(given: Objects, count: int) -> object:
    """Takes a list to add to, an array and a count. Returns the list."""
    values, mark = at(Values, to_int(given[1])), run.temporary_count
    for index in range(to_int(given[2])):
        PyList_Append(given[0], python.temporary(heap.to_object(values[index])))
        python.release(mark)
    return python.new_reference(given[0])


@noinline
def position_of(given: Objects, count: int) -> object:
    """Takes a list's `Items`, and a value."""
    items = at(Items, to_int(given[0]))
    return PyFloat_FromDouble(lists.position_of(items, heap.to_value(given[1])))


@noinline
def collect(given: Objects, count: int) -> object:
    """Takes the address of each root and its count, in one array. Returns the handles in use."""
    spans, length = python.ints_in(given[0])
    for index in range(length >> 1):
        heap.mark(at(Values, spans[2 * index]), spans[2 * index + 1])
    return from_int(heap.sweep())


@noinline
def step(given: Objects, count: int) -> object:
    """Takes a stack, the thread, its fuel, the target and that one's variables. To start a
    function, also its number and its arguments. Returns why it stopped."""
    stack = at(Stack, to_int(given[0]))
    stack.thread, stack.target, stack.own = address(given[1]), to_int(given[3]), to_int(given[4])
    for index in range(count - 6):
        run.passed[index] = heap.to_value(given[6 + index])
    return from_int(threads.step(stack, to_int(given[2]), to_int(given[5]) if count > 5 else 0))


@noinline
def resume_in_turn(given: Objects, count: int) -> object:
    """Takes an array of stacks, the fuel and a count of rounds."""
    stacks, length = python.ints_in(given[0])
    return from_int(threads.resume_in_turn(stacks, length, to_int(given[1]), to_int(given[2])))
