"""Objects that can move their state into a C struct, which Python and machine code then share.

    @struct
    class Pen(Struct):
        is_down: bool
        diameter: float
        __slots__ = (*__annotations__, "only_for_python")

Each annotation declares a field, and machine code can reach nothing else of the object. At first
the fields are ordinary slots, which Python reads several times as fast. `share` moves them, once
and for good, so there is never a second copy to keep in step.

A `float`, an `int`, a `bool` or a `Value` lies in the struct. Any other is a reference: Python
keeps the object alive, and the struct has a pointer, which is null for None. It points to the
fields of a `Struct`, to the items of an `Array`, or else to an opaque Python object.
"""

from __future__ import annotations

import ctypes
import sys
from array import array
from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

type Byte = int
"""A field that holds 0 to 255."""

SCALARS = {
    "float": ctypes.c_double,
    "Value": ctypes.c_double,
    "int": ctypes.c_int64,
    "bool": ctypes.c_bool,
    "Byte": ctypes.c_uint8,
}
_SHARED: dict[type, Any] = {}
_NO_BYTES = ctypes.c_char * 0


class Array[T](Protocol):
    """To Python it is a writable buffer, such as an `array`. Machine code checks no index."""

    def __getitem__(self, index: int, /) -> T: ...

    def __setitem__(self, index: int, value: T, /) -> None: ...

    def __iter__(self) -> Iterator[T]: ...


class Floats(Array[float], Protocol):
    """Of doubles. It may be a list until it is shared."""


class Ints(Array[int], Protocol):
    """Of 64 bits each."""


class Field(NamedTuple):
    offset: int
    kind: Any
    """A key of `SCALARS`, or the class that it points to: a struct, an array or `object`."""


if TYPE_CHECKING:
    # The stubs of ctypes allow any attribute, which would hide mistakes.
    _Structure = object
else:
    _Structure = ctypes.Structure


class Struct(_Structure):
    __slots__ = ("_pins", "address")
    _fields_ = (("owner", ctypes.c_void_p),)
    __hash__ = object.__hash__

    fields: ClassVar[dict[str, Field]] = {"owner": Field(0, object)}
    unshared: ClassVar[Any] = None
    """Once an object is shared, the class that it had before."""
    owner: int
    """Points back to the object, for when machine code passes it to Python."""
    address: int
    """Of its fields, once it is shared."""
    _pins: dict[str, object]

    def pointer(self, name: str) -> int:
        """What the struct has for a reference. Only a kernel can make it differ from Python's."""
        return getattr(self, f"_{name}_field") or 0


def is_array(kind: Any) -> bool:
    return Array in getattr(kind, "__mro__", ())


def is_struct(kind: Any) -> bool:
    return Struct in getattr(kind, "__mro__", ())


def address_of(held: Any) -> int:
    """Of a struct's fields or a C array's items, or 0 for any other object."""
    return ctypes.addressof(held) if isinstance(held, Struct | ctypes.Array) else 0  # type: ignore[arg-type]


def pinned(buffer: Any) -> tuple[int, object]:
    """Its address, and an object that keeps it from being moved or freed."""
    pin = _NO_BYTES.from_buffer(buffer)
    return ctypes.addressof(pin), pin


def kind_named(annotation: str, module: str) -> Any:
    """What machine code takes a value for that is annotated so in that module."""
    if annotation in SCALARS:
        return annotation
    found = vars(sys.modules[module]).get(annotation.removesuffix(" | None"))
    return found if is_struct(found) or is_array(found) else object


def struct[S: Struct](cls: type[S]) -> type[S]:
    """Lays the class out. Its module must have `from __future__ import annotations`."""
    declared = cls.__annotations__.items()
    kinds = {name: kind_named(annotation, cls.__module__) for name, annotation in declared}
    cls._fields_ = [  # type: ignore[assignment]
        (f"_{name}_field", SCALARS.get(kind, ctypes.c_void_p)) for name, kind in kinds.items()
    ]
    cls.fields = cls.fields | {
        name: Field(getattr(cls, f"_{name}_field").offset, kind) for name, kind in kinds.items()
    }
    return cls


def _reference(name: str, kind: type) -> property:
    """Keeps the object in its slot, and a pointer to it in the struct."""
    slot, field, holds_array = f"_{name}_slot", f"_{name}_field", is_array(kind)

    def assign(holder: Struct, value: Any) -> None:
        pin = value
        if value is None:
            pointer = 0
        elif holds_array:
            value = array("d", value) if type(value) is list else value
            pointer, pin = pinned(value)
        else:
            pointer = id(value) if kind is object else share(value).address
        # Ctrl-C can land after any call. None comes between these two, and the old pin outlives
        # both, so the struct never points to what has been freed.
        old, holder._pins[name] = holder._pins.get(name), pin
        setattr(holder, field, pointer)
        setattr(holder, slot, value)
        del old

    return property(attrgetter(slot), assign)


def _adopt[S: Struct](held: S) -> S:
    held.owner, held.address, held._pins = id(held), address_of(held), {}
    return held


def shared[S: Struct](cls: type[S]) -> type[S]:
    """The subclass whose fields are in the struct. There they start as zeros."""
    found: type[S] = _SHARED.get(cls) or _SHARED.setdefault(cls, _new_shared(cls))
    return found


def _new_shared(cls: type[Struct]) -> Any:
    members: dict[str, Any] = {"__slots__": (), "unshared": cls}
    for name, (_, kind) in cls.fields.items():
        if kind in SCALARS:
            members[name] = getattr(cls, f"_{name}_field")
        elif name != "owner":
            members[name], members[f"_{name}_slot"] = _reference(name, kind), getattr(cls, name)
    members["__new__"] = lambda made, *given: _adopt(cls.__new__(made))
    return type(cls.__name__, (cls,), members)


def overlay[S: Struct](cls: type[S], buffer: Any, offset: int) -> S:
    """A shared object whose struct is part of a buffer."""
    return _adopt(shared(cls).from_buffer(buffer, offset))  # type: ignore


def share[S: Struct](held: S) -> S:
    """Moves its fields into its struct, and those of the structs that it refers to."""
    if held.unshared is None:
        state = {name: getattr(held, name) for name in held.fields if name != "owner"}
        _adopt(held).__class__ = shared(type(held))
        for name, value in state.items():
            setattr(held, name, value)
    return held
