"""Attributes and items: of structs, of arrays, of tuples, and of Python's own objects."""

from __future__ import annotations

import ctypes
from array import array
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from throttlecheck import structs
from throttlecheck.jit import memory
from throttlecheck.jit.kernels import python
from throttlecheck.jit.subset.declarations import FIXED, class_of, declared_in, is_constant
from throttlecheck.jit.subset.operands import (
    BOOL,
    FLOAT,
    INT,
    LLVM_TYPES,
    OBJECT,
    POINTER,
    STATIC,
    TUPLE,
    VALUE,
    Operand,
    UnsupportedError,
    static,
    tuple_of,
)

if TYPE_CHECKING:
    from throttlecheck.jit.subset.writer import Writer

_STORED = {
    "float": (FLOAT, "double"),
    "Value": (VALUE, "double"),
    "int": (INT, "i64"),
    "bool": (BOOL, "i8"),
    "Byte": (INT, "i8"),
    "Short": (INT, "i16"),
    "Color": (INT, "i32"),
    "CInt": (INT, "i32"),
}
"""For each declared scalar, the kind that it is worked with and its type in memory."""
_ELEMENTS: dict[Any, Any] = {
    structs.Floats: "float",
    structs.Ints: "int",
    memory.Values: "Value",
    memory.Bytes: "Byte",
    memory.Shorts: "Short",
    memory.Colors: "Color",
    memory.Objects: object,
}
_READERS = {"float": float, "int": int, "bool": bool}


def like(declared: Any, text: str = "") -> Operand:
    """An operand of that scalar's name, or a pointer to that class."""
    if declared in _STORED:
        return Operand(_STORED[declared][0], text)
    is_ours = structs.is_struct(declared) or structs.is_array(declared)
    return Operand(POINTER if is_ours else OBJECT, text, declared)


def stored_type(declared: Any) -> str:
    return _STORED[declared][1] if declared in _STORED else "ptr"


def from_stored(write: Writer, declared: Any, text: str) -> Operand:
    found, stored = like(declared, text), stored_type(declared)
    if stored == LLVM_TYPES[found.kind]:
        return found
    if found.kind is BOOL:
        return Operand(BOOL, write.out.get(f"icmp ne i8 {text}, 0"))
    widen = "sext" if declared == "CInt" else "zext"
    return Operand(INT, write.out.get(f"{widen} {stored} {text} to i64"))


def to_stored(write: Writer, declared: Any, value: Operand) -> str:
    """With its type in front."""
    kind, stored = like(declared).kind, stored_type(declared)
    text = write.text(value, kind)
    if stored != LLVM_TYPES[kind]:
        resize = "zext i1" if kind is BOOL else "trunc i64"
        text = write.out.get(f"{resize} {text} to {stored}")
    return f"{stored} {text}"


def _load(write: Writer, place: str, declared: Any) -> Operand:
    # Wide code units can start at an odd address.
    loaded = write.out.get(f"load {stored_type(declared)}, ptr {place}, align 1")
    return from_stored(write, declared, loaded)


def _store(write: Writer, place: str, declared: Any, value: Operand) -> None:
    write.out.do(f"store {to_stored(write, declared, value)}, ptr {place}, align 1")


def _field(write: Writer, struct: Operand, name: str) -> tuple[str, Any]:
    offset, declared = struct.about.fields[name]
    return write.out.get(f"getelementptr i8, ptr {struct.text}, i64 {offset}"), declared


def _element(write: Writer, items: Operand, index: Operand) -> tuple[str, Any]:
    declared, at = _ELEMENTS[items.about], write.text(index, INT)
    step = f"getelementptr {stored_type(declared)}, ptr {items.text}, i64 {at}"
    return items.text if at == "0" else write.out.get(step), declared


def from_table(write: Writer, place: int, declared: Any, table: str = "library_table") -> Operand:
    """Code holds no address of an object. Each run has a table of those that it needs."""
    return _load(write, write.out.word(write.field(table).text, place), declared)


def _part(path: str, runtime: Any) -> Any:
    return attrgetter(path)(runtime) if path else runtime


def fixed(write: Writer, path: str) -> Operand:
    """The part of the runtime at that path, which is empty for the runtime itself."""
    find = partial(_part, path)
    if is_constant(sample := find(write.library.sample)):
        return static(sample)
    kind = class_of(sample)
    place = write.library.table.place(("part", path), find, like(kind).kind)
    return from_table(write, place, kind)._replace(path=path)


def _has_field(holder: Operand, name: str) -> bool:
    return holder.kind is POINTER and name in getattr(holder.about, "fields", ())


def is_fixed(holder: Operand, name: str) -> bool:
    return holder.path is not None and declared_in(holder.about).get(name) is FIXED


def attribute(write: Writer, holder: Operand, name: str) -> Operand:
    kind, _, about, items, path = holder
    if kind is STATIC:
        return static(getattr(about, name))
    if kind is TUPLE and name in getattr(about, "_fields", ()):
        return items[int(about._fields.index(name))]
    if _has_field(holder, name):
        return _load(write, *_field(write, holder, name))
    # Whatever machine code meets belongs to the run that it works for.
    if name == "runtime":
        return fixed(write, "")
    if is_fixed(holder, name):
        return fixed(write, f"{path}.{name}".lstrip("."))
    if kind is OBJECT and (reader := _READERS.get(declared_in(about).get(name, ""))):
        named = Operand(OBJECT, write.text(static(name), OBJECT), object)
        return write.call(reader, write.call(python.number_named, like(object, holder.text), named))
    raise UnsupportedError(f"it reads .{name}, which is not declared")


def set_attribute(write: Writer, holder: Operand, name: str, value: Operand) -> None:
    if not _has_field(holder, name):
        raise UnsupportedError(f"it assigns .{name}, which is no field of a struct")
    place, declared = _field(write, holder, name)
    # Python would not hear of it, and so would not keep the object alive.
    if declared not in _STORED and not write.is_in_kernel:
        raise UnsupportedError(f"it assigns .{name}, which is a reference")
    _store(write, place, declared, value)


def _is_float_tuple(held: object) -> bool:
    return type(held) is tuple and all(type(each) is float for each in held)


def _doubles(content: bytes, runtime: object) -> object:
    return (ctypes.c_double * (len(content) // 8)).from_buffer_copy(content)


def _constant_array(write: Writer, numbers: tuple[float, ...]) -> Operand:
    content = array("d", numbers).tobytes()
    place = write.library.table.place(("array", content), partial(_doubles, content), POINTER)
    return from_table(write, place, structs.Floats)


def item(write: Writer, holder: Operand, index: Operand) -> Operand:
    if holder.kind is POINTER:
        if holder.about in _ELEMENTS:
            return _load(write, *_element(write, holder, index))
        return write.call(holder.about.__getitem__, holder, index)
    if holder.kind is index.kind is STATIC:
        return static(holder.about[index.about])
    if holder.kind is STATIC and _is_float_tuple(holder.about):
        return item(write, _constant_array(write, holder.about), index)
    if holder.kind is not TUPLE:
        raise UnsupportedError("it takes an item of a Python object")
    if index.kind is STATIC:
        found = holder.items[index.about]
        return tuple_of(found) if isinstance(index.about, slice) else found
    # The tuple is not in memory, so each item is selected in turn.
    chosen = write.text(holder.items[0], FLOAT)
    for place, each in enumerate(holder.items[1:], 1):
        is_it = write.out.get(f"icmp eq i64 {write.text(index, INT)}, {place}")
        choices = f"double {write.text(each, FLOAT)}, double {chosen}"
        chosen = write.out.get(f"select i1 {is_it}, {choices}")
    return Operand(FLOAT, chosen)


def set_item(write: Writer, holder: Operand, index: Operand, value: Operand) -> None:
    if holder.kind is not POINTER:
        raise UnsupportedError("it assigns an item of a Python object")
    if holder.about in _ELEMENTS:
        _store(write, *_element(write, holder, index), value)
    else:
        write.call(holder.about.__setitem__, holder, index, value)
