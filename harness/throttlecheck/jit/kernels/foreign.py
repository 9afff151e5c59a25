"""The functions of CPython and of the C library that kernels call."""

# mypy: disable-error-code="empty-body"
# ruff: noqa: N802

from __future__ import annotations

from throttlecheck.jit.memory import Object, Objects, foreign


@foreign
def Py_IncRef(held: Object) -> None: ...


@foreign
def Py_DecRef(held: Object) -> None: ...


@foreign
def PyFloat_FromDouble(number: float) -> Object: ...


@foreign
def PyFloat_AsDouble(number: Object) -> float: ...


@foreign
def PyLong_FromLong(number: int) -> Object: ...


@foreign
def PyLong_AsLong(number: Object) -> int: ...


@foreign
def PyUnicode_FromKindAndData(width: int, letters: int, length: int) -> Object: ...


@foreign
def PyUnicode_Compare(left: Object, right: Object) -> int: ...


@foreign
def PyList_New(length: int) -> Object: ...


@foreign
def PyList_Append(items: Object, item: Object) -> int: ...


@foreign
def PyDict_GetItem(table: Object, key: Object) -> Object: ...


@foreign
def PyDict_SetItem(table: Object, key: Object, value: Object) -> int: ...


@foreign
def PyObject_GetAttr(holder: Object, name: Object) -> Object: ...


@foreign
def PyObject_Vectorcall(function: Object, given: Objects, count: int, names: int) -> Object: ...


@foreign
def memmove(to: int, source: int, size: int) -> None: ...


@foreign
def fmod(dividend: float, divisor: float) -> float: ...


@foreign
def sin(number: float) -> float: ...


@foreign
def cos(number: float) -> float: ...


@foreign
def tan(number: float) -> float: ...


@foreign
def asin(number: float) -> float: ...


@foreign
def acos(number: float) -> float: ...


@foreign
def atan(number: float) -> float: ...


@foreign
def exp(number: float) -> float: ...


@foreign
def log(number: float) -> float: ...


@foreign
def atan2(up: float, across: float) -> float: ...


@foreign
def pow(base: float, power: float) -> float: ...
