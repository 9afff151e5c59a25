"""What an expression gives while it is being translated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple


class UnsupportedError(Exception):
    """It must be left to Python."""


class Kind(Enum):
    NUMBER = auto()
    VALUE = auto()
    WHOLE = auto()
    FLAG = auto()
    POINTER = auto()
    """`about` is the class of the struct or the array."""
    OBJECT = auto()
    """A Python object that something else holds. `about` is a `Sample`."""
    STATIC = auto()
    """`about` is the thing itself."""
    GROUP = auto()
    """A tuple that is never made. `about` is its class."""

    # The default is written in Python, and is slow.
    __hash__ = object.__hash__


NUMBER, VALUE, WHOLE, FLAG, POINTER, OBJECT, STATIC, GROUP = Kind
LLVM_TYPES = {NUMBER: "double", VALUE: "double", WHOLE: "i64", FLAG: "i1"}
LLVM_TYPES |= {POINTER: "ptr", OBJECT: "ptr"}
SCALARS = {float: NUMBER, int: WHOLE, bool: FLAG}


class Sample(NamedTuple):
    """An object like the one that the code will meet."""

    value: Any
    path: str | None = None
    """From the runtime, if the object is the same throughout a run."""


class Operand(NamedTuple):
    kind: Kind
    text: str = ""
    about: Any = None
    items: tuple[Operand, ...] = ()

    @property
    def typed(self) -> str:
        return f"{LLVM_TYPES[self.kind]} {self.text}"


NOTHING = Operand(STATIC)


def group(items: Iterable[Operand], kind: type = tuple) -> Operand:
    return Operand(GROUP, "", kind, tuple(items))


def static(value: object) -> Operand:
    if isinstance(value, tuple):
        return group(map(static, value), type(value))
    return Operand(STATIC, "", value)


def kind_of(operand: Operand) -> Kind:
    """What it would be if it were not known already."""
    if operand.kind is not STATIC:
        return operand.kind
    is_value = operand.about is None or isinstance(operand.about, str)
    return SCALARS.get(type(operand.about), VALUE if is_value else OBJECT)


def leaves(operands: Iterable[Operand]) -> Iterator[Operand]:
    """Those that exist at run time."""
    for each in operands:
        if each.kind is GROUP:
            yield from leaves(each.items)
        elif each.kind is not STATIC:
            yield each


def with_leaves(operand: Operand, texts: Iterator[str]) -> Operand:
    if operand.kind is GROUP:
        return group([with_leaves(each, texts) for each in operand.items], operand.about)
    return operand if operand.kind is STATIC else Operand(operand.kind, next(texts), operand.about)


def shape_of(operand: Operand) -> object:
    """Equal for two operands that the same code can handle."""
    kind, _, about, items = operand
    if kind is GROUP:
        return about, *map(shape_of, items)
    if kind is OBJECT:
        return type(about.value), about.path
    return (
        (kind, repr(about) if isinstance(about, float | int) else about)
        if kind is STATIC
        else (kind, about)
    )
