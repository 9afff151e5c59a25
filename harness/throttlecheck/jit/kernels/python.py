"""Holds Python's objects, calls them, and unwinds when Python raises.

The translator follows each foreign call that can fail with a test that leads to `unwind`. That
jumps straight back to the entry point, so no code ever runs on after an error. The frames that it
skips need no cleaning up, since a new reference goes on the stack of *temporaries* before the next
call that can fail, and the entry point releases those.
"""

from __future__ import annotations

from typing import Any

from throttlecheck.jit.intrinsics import address, as_object, at, cold, noinline, on_stack
from throttlecheck.jit.kernels import foreign
from throttlecheck.jit.memory import Objects, run
from throttlecheck.structs import Ints

_JMP_BUF_WORDS, _PY_BUFFER_WORDS = 64, 10


@cold
def unwind() -> None:
    foreign._longjmp(run.landing, 1)


@cold
def unwind_if_raised() -> None:
    """For a result, such as -1, that may also be a true one."""
    if foreign.PyErr_Occurred():
        unwind()


def enter(kernel: Any, given: Objects, count: int) -> object:
    """Wraps every entry point. Returns the kernel's result, or null if Python has raised."""
    # Python may enter again from within a call, to read a variable. Each entry has its own landing.
    outer, mark = run.landing, run.temporary_count
    run.landing = landing = on_stack(Ints, _JMP_BUF_WORDS)
    result = None if foreign._setjmp(landing, None) else kernel(given, count)
    run.landing = outer
    release(mark)
    return result


def new_reference(held: object) -> object:
    foreign.Py_IncRef(found := as_object(held))
    return found


def temporary(made: object) -> Any:
    """Takes over a new reference, until a `release` of what `run.temporary_count` is now."""
    run.temporaries[run.temporary_count] = made
    run.temporary_count += 1
    return made


@noinline
def release(mark: int) -> None:
    while run.temporary_count > mark:
        run.temporary_count -= 1
        foreign.Py_DecRef(run.temporaries[run.temporary_count])


@noinline
def call(function: object, mark: int) -> Any:
    """Passes the temporaries from `mark` on. The result is one more."""
    run.has_called = True
    given = at(Objects, address(run.temporaries) + 8 * mark)
    return temporary(foreign.PyObject_Vectorcall(function, given, run.temporary_count - mark, None))


@noinline
def call_with(function: object, held: object) -> Any:
    """The result is a temporary."""
    mark = run.temporary_count
    temporary(new_reference(held))
    return call(function, mark)


@noinline
def to_int(held: object) -> int:
    return foreign.PyLong_AsLongLong(held)


def type_of(held: object) -> Any:
    """The object keeps its class alive."""
    foreign.Py_DecRef(kind := foreign.PyObject_Type(held))
    return kind


@noinline
def number_named(holder: object, name: object) -> float:
    mark = run.temporary_count
    number = foreign.PyFloat_AsDouble(temporary(foreign.PyObject_GetAttr(holder, name)))
    release(mark)
    return number


def is_same_text(left: object, right: object) -> bool:
    return left is right or foreign.PyUnicode_Compare(left, right) == 0


def ints_in(held: object) -> tuple[Ints, int]:
    """The items of an `array` and their count. They stay there until Python changes it."""
    view = on_stack(Ints, _PY_BUFFER_WORDS)
    foreign.PyObject_GetBuffer(held, view, 0)
    # A `Py_buffer` starts with `buf`, `obj` and `len`.
    start, size = view[0], view[2]
    foreign.PyBuffer_Release(view)
    return at(Ints, start), size >> 3
