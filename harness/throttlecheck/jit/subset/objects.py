"""Attributes and items: of structs, of arrays, and of the engine's objects."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from throttlecheck.jit import memory
from throttlecheck.jit.kernels import cpython
from throttlecheck.jit.layout import slot_offset
from throttlecheck.jit.subset.operands import (
    FLAG,
    GROUP,
    LLVM_TYPES,
    NOTHING,
    NUMBER,
    OBJECT,
    POINTER,
    STATIC,
    VALUE,
    WHOLE,
    Operand,
    Sample,
    UnsupportedError,
    group,
    kind_of,
    static,
)

if TYPE_CHECKING:
    from throttlecheck.jit.subset.writer import Writer

FIXED_NAMES = (
    *("sensing", "chance", "clock", "maths", "mouse", "keyboard", "stage", "gate"),
    *(
        "wants_lines",
        "is_own",
        "reads_pixels",
        "layers",
        "_keeps_pen",
        "pen",
        "pen_line",
        "pen_stamp",
        "_own",
        "_replay",
        "is_checked",
        "relay",
        "own",
    ),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "exp", "log", "pow"),
)
"""Attributes of the runtime and of its parts that do not change once a run is under way."""
SIZED = (list, dict, array)

SCALAR_NAMES = {"float": NUMBER, "int": WHOLE, "bool": FLAG, "Value": VALUE}
_NARROW = ("i8", "i16", "i32")
_READERS = {float: cpython.number_in, int: cpython.whole_in, bool: cpython.flag_in}


def typed_as(name: str) -> Operand:
    """From an annotation in `memory.py` or of a foreign function."""
    if name == "None":
        return NOTHING
    return (
        Operand(SCALAR_NAMES[name])
        if name in SCALAR_NAMES
        else Operand(POINTER, "", getattr(memory, name))
    )


def _load(write: Writer, place: str, kind: str) -> Operand:
    if kind in _NARROW:
        return Operand(
            WHOLE,
            write.out.get(
                f"zext {kind} {write.out.get(f'load {kind}, ptr {place}, align 1')} to i64"
            ),
        )
    like = typed_as(kind)
    return Operand(
        like.kind, write.out.get(f"load {LLVM_TYPES[like.kind]}, ptr {place}"), like.about
    )


def _store(write: Writer, place: str, kind: str, value: Operand) -> None:
    if kind in _NARROW:
        narrow = write.out.get(f"trunc i64 {write.text(value, WHOLE)} to {kind}")
        write.out.do(f"store {kind} {narrow}, ptr {place}, align 1")
    else:
        wanted = typed_as(kind).kind
        write.out.do(f"store {LLVM_TYPES[wanted]} {write.text(value, wanted)}, ptr {place}")


def _field(write: Writer, struct: Operand, name: str) -> tuple[str, str]:
    place, kind = memory.fields_of(struct.about)[name]
    return write.out.word(struct.text, place), kind


def _element(write: Writer, items: Operand, index: Operand) -> tuple[str, str]:
    kind = items.about.element
    size = kind if kind in _NARROW else "i64"
    if index.kind is STATIC and not index.about:
        return items.text, kind
    return write.out.get(
        f"getelementptr {size}, ptr {items.text}, i64 {write.text(index, WHOLE)}"
    ), kind


def raw(operand: Operand) -> Operand:
    return Operand(POINTER, operand.text, memory.Object)


def fixed(write: Writer, sample: Any, path: str) -> Operand:
    """The part of the runtime at that path, which is empty for the runtime itself."""
    if isinstance(sample, bool):
        return static(sample)
    found = item(write, write.field("rule_objects"), static(write.library.table.part(path)))
    return Operand(OBJECT, found.text, Sample(sample, path))


def _slot(write: Writer, holder: Operand, name: str) -> Operand | None:
    kind: type = type(holder.about.value)
    offset = slot_offset(kind, name)
    if offset is None:
        return None
    return Operand(POINTER, write.out.word(holder.text, offset // 8), memory.Objects)


def _read(write: Writer, slot: Operand, sample: Any) -> Operand:
    found = item(write, slot, static(0))
    if reader := _READERS.get(type(sample)):
        return write.call(reader, found)
    return Operand(OBJECT, found.text, Sample(sample))


def attribute(write: Writer, holder: Operand, name: str) -> Operand:
    kind, _, about, items = holder
    if kind is STATIC:
        return static(getattr(about, name))
    if kind is POINTER:
        return _load(write, *_field(write, holder, name))
    if kind is GROUP and name in getattr(about, "_fields", ()):
        return items[int(about._fields.index(name))]
    if kind is not OBJECT or not hasattr(about.value, name):
        raise UnsupportedError(name)
    sample = getattr(about.value, name)
    if name == "runtime":
        return fixed(write, sample, "")
    if about.path is not None and name in FIXED_NAMES:
        return fixed(write, sample, f"{about.path}.{name}".lstrip("."))
    if slot := _slot(write, holder, name):
        return _read(write, slot, sample)
    if type(sample) not in _READERS:
        raise UnsupportedError(name)
    reader = cpython.flag_named if isinstance(sample, bool) else cpython.number_named
    return write.call(reader, raw(holder), raw(Operand(OBJECT, write.text(static(name), OBJECT))))


def _write(write: Writer, slot: Operand, value: Operand) -> None:
    kind = kind_of(value)
    if kind in (NUMBER, WHOLE):
        writer = cpython.put_number if kind is NUMBER else cpython.put_whole
        write.call(writer, slot, write.dynamic(value))
    elif value.kind is FLAG:
        write.call(cpython.put_flag, slot, value)
    else:
        write.call(cpython.put, slot, Operand(POINTER, write.text(value, POINTER), memory.Object))


def set_attribute(write: Writer, holder: Operand, name: str, value: Operand) -> None:
    if holder.kind is POINTER:
        _store(write, *_field(write, holder, name), value)
    elif holder.kind is OBJECT and (slot := _slot(write, holder, name)):
        _write(write, slot, value)
    else:
        raise UnsupportedError(name)


def _is_array(holder: Operand) -> bool:
    return holder.kind is POINTER and issubclass(holder.about, memory.Array)


def _list_slot(write: Writer, holder: Operand, index: Operand) -> Operand:
    if holder.kind is not OBJECT or not isinstance(holder.about.value, list):
        raise UnsupportedError("an item")
    return write.call(cpython.list_slot, raw(holder), index)


def item(write: Writer, holder: Operand, index: Operand) -> Operand:
    if _is_array(holder):
        return _load(write, *_element(write, holder, index))
    if holder.kind is POINTER:
        return write.call(holder.about.__getitem__, holder, index)
    if holder.kind is not GROUP:
        return _read(write, _list_slot(write, holder, index), holder.about.value[0])
    if index.kind is STATIC:
        found = holder.items[index.about]
        return group(found) if isinstance(index.about, slice) else found
    chosen = write.text(holder.items[0], NUMBER)
    for place, each in enumerate(holder.items[1:], 1):
        is_it = write.out.get(f"icmp eq i64 {write.text(index, WHOLE)}, {place}")
        chosen = write.out.get(
            f"select i1 {is_it}, double {write.text(each, NUMBER)}, double {chosen}"
        )
    return Operand(NUMBER, chosen)


def set_item(write: Writer, holder: Operand, index: Operand, value: Operand) -> None:
    if _is_array(holder):
        _store(write, *_element(write, holder, index), value)
    elif holder.kind is POINTER:
        write.call(holder.about.__setitem__, holder, index, value)
    else:
        _write(write, _list_slot(write, holder, index), value)
