"""What an expression gives while it is being translated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple


class UnsupportedError(Exception):
    """It must be left to Python. The message says why."""


class Kind(Enum):
    FLOAT = auto()
    VALUE = auto()
    """Any of Scratch's values, in a double."""
    INT = auto()
    BOOL = auto()
    """`about` is True if it is likely to hold."""
    POINTER = auto()
    """To a struct or an array, whose class is `about`."""
    OBJECT = auto()
    """A borrowed reference to a Python object. `about` is its class, or `object` if unknown."""
    STATIC = auto()
    """Known while translating. `about` is the thing itself."""
    TUPLE = auto()
    """One that is never made, but carried as its `items`. `about` is its class."""

    # The default is written in Python, and is slow.
    __hash__ = object.__hash__


FLOAT, VALUE, INT, BOOL, POINTER, OBJECT, STATIC, TUPLE = Kind
LLVM_TYPES = {FLOAT: "double", VALUE: "double", INT: "i64", BOOL: "i1"}
LLVM_TYPES |= {POINTER: "ptr", OBJECT: "ptr"}
SCALARS = {float: FLOAT, int: INT, bool: BOOL}


class Operand(NamedTuple):
    kind: Kind
    text: str = ""
    """Its name or its constant in LLVM's text."""
    about: Any = None
    items: tuple[Operand, ...] = ()
    path: str | None = None
    """For a `Fixed` part of the runtime, the attributes that lead to it."""

    @property
    def typed(self) -> str:
        return f"{LLVM_TYPES[self.kind]} {self.text}"


NOTHING = Operand(STATIC)


def tuple_of(items: Iterable[Operand], kind: type = tuple) -> Operand:
    return Operand(TUPLE, "", kind, tuple(items))


def static(value: object) -> Operand:
    if isinstance(value, tuple):
        return tuple_of(map(static, value), type(value))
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
        if each.kind is TUPLE:
            yield from leaves(each.items)
        elif each.kind is not STATIC:
            yield each


def with_leaves(operand: Operand, texts: Iterator[str]) -> Operand:
    """One of the same shape, under other names."""
    kind, _, about, items, path = operand
    if kind is TUPLE:
        return tuple_of([with_leaves(each, texts) for each in items], about)
    return operand if kind is STATIC else Operand(kind, next(texts), about, (), path)


def shape_of(operand: Operand) -> object:
    """Equal for two operands that the same code can handle."""
    kind, _, about, items, path = operand
    if kind is TUPLE:
        return about, *map(shape_of, items)
    # Python takes 0, 0.0, -0.0 and False for one key.
    return kind, repr(about) if isinstance(about, float | int) else about, path
