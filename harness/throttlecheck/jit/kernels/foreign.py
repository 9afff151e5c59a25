"""The C library, and all that machine code knows of CPython: these functions of its public API."""

# mypy: disable-error-code="empty-body"
# ruff: noqa: N802
# fmt: off

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from throttlecheck.jit.memory import Bytes, CInt, Objects
from throttlecheck.structs import Ints, kind_named

NEVER = "never"


def foreign[T](fails_with: object) -> Callable[[T], T]:
    """Takes the result that tells of an error, with None for null. The translator tests for it."""

    def mark(function: T) -> T:
        hints = function.__annotations__.values()
        signature = [x if x in ("None", "CInt") else kind_named(x, __name__) for x in hints]
        vars(function).update(fails_with=fails_with, signature=signature)
        return function

    return mark


@foreign(NEVER)
def Py_IncRef(held: object) -> None: ...
@foreign(NEVER)
def Py_DecRef(held: object) -> None: ...
@foreign(NEVER)
def PyErr_Occurred() -> object: ...
@foreign(NEVER)
def PyObject_Type(held: object) -> Any: ...
@foreign(None)
def PyObject_GetAttr(holder: object, name: object) -> object: ...
@foreign(None)
def PyObject_Vectorcall(function: object, given: Objects, count: int, names: object) -> Any: ...
@foreign(-1)
def PyObject_GetBuffer(holder: object, view: Ints, flags: CInt) -> CInt: ...
@foreign(NEVER)
def PyBuffer_Release(view: Ints) -> None: ...

@foreign(None)
def PyFloat_FromDouble(number: float) -> object: ...
@foreign(-1.0)
def PyFloat_AsDouble(number: object) -> float: ...
@foreign(None)
def PyLong_FromLongLong(number: int) -> object: ...
@foreign(-1)
def PyLong_AsLongLong(number: object) -> int: ...

@foreign(None)
def PyUnicode_FromKindAndData(width: CInt, units: int, length: int) -> object: ...
@foreign(None)
def PyUnicode_AsUTF8AndSize(text: object, size: Ints) -> Bytes: ...
@foreign(-1)
def PyUnicode_Compare(left: object, right: object) -> CInt: ...
@foreign(None)
def PyBytes_FromStringAndSize(start: int, size: int) -> object: ...
@foreign(None)
def PyBytes_AsString(held: object) -> Bytes: ...
@foreign(-1)
def PyBytes_Size(held: object) -> int: ...

@foreign(None)
def PyTuple_GetItem(items: object, index: int) -> Any: ...
@foreign(-1)
def PyList_Size(items: object) -> int: ...
@foreign(None)
def PyList_GetItem(items: object, index: int) -> Any: ...
@foreign(-1)
def PyList_SetItem(items: object, index: int, stolen: object) -> CInt: ...
@foreign(-1)
def PyList_Append(items: object, item: object) -> CInt: ...

@foreign(NEVER)
def _setjmp(landing: Ints, frame: Ints | None) -> CInt:
    """Only Windows reads `frame`. With null, its `longjmp` restores the registers and does not
    walk the stack, which it could not do through machine code."""
@foreign(NEVER)
def _longjmp(landing: Ints | None, result: CInt) -> None: ...
@foreign(NEVER)
def memmove(to: int, source: int, size: int) -> None: ...
@foreign(NEVER)
def memcmp(left: int, right: int, size: int) -> CInt: ...


def maths(name: str, arity: int = 1) -> Callable[..., float]:
    """A function of doubles from the C library."""
    def function(*numbers: float) -> float: ...
    function.__name__, function.__annotations__ = name, dict.fromkeys("rxy"[: 1 + arity], "float")
    return foreign(NEVER)(function)
