"""What machine code keeps in memory, and the words with which kernels reach it.

A value there is one double. Anything but a number is a NaN whose low 32 bits are a *handle*: the
index of a `Record`, and of the Python object in `run.held` if it has one yet.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar

from throttlecheck.values import Value

T = TypeVar("T")

QUIET_NAN = 0x7FF8 << 48
FIXED_VALUES = (float("nan"), None, False, True, "", *map(chr, range(256)))
"""By handle. They are never collected."""
NOT_A_NUMBER, UNDEFINED, FALSE, TRUE, EMPTY, FIRST_LETTER = range(6)
UNPARSED = QUIET_NAN + 1
"""The bits of a record's number until something asks for it."""

MOST_LOCALS = 250
IN_REGISTERS = 6
"""So many of a call's arguments. The others go through `run.passed`."""
FRAME_HEADER = 3
"""A saved frame is its locals from the last, their count, the site and the function's number."""

ENDED, GAVE_WAY, PAUSED, WAITS, DETOURS, STOPPED_ITSELF = range(6)
"""Why machine code has returned. A pause gives Python a turn, and the thread goes straight on.
A detour is a call of a function that is not compiled."""


class Array(Generic[T]):
    element: ClassVar[Any]
    """The name of its elements' type."""

    def __getitem__(self, index: int) -> T:
        raise NotImplementedError

    def __setitem__(self, index: int, value: T) -> None:
        raise NotImplementedError


class Floats(Array[float]):
    element = "float"


class Values(Array[Value]):
    element = "Value"


class Wholes(Array[int]):
    element = "int"


class Bytes(Array[int]):
    element = "i8"


class Shorts(Array[int]):
    element = "i16"


class Digits(Array[int]):
    element = "i32"


class Objects(Array[Any]):
    element = "Object"


class Struct:
    """Each annotated field takes eight bytes."""


@cache
def fields_of(struct: type) -> dict[str, tuple[int, str]]:
    """Each one's place in words, and the name of its type."""
    kinds = [
        each
        for base in struct.__mro__[::-1]
        for each in vars(base).get("__annotations__", {}).items()
    ]
    return {name: (place, kind) for place, (name, kind) in enumerate(kinds)}


@cache
def view_of(struct: type) -> Any:
    """The class through which Python reads and writes it. Pointers are whole numbers there."""
    fields = [
        (name, ctypes.c_double if kind in ("float", "Value") else ctypes.c_int64)
        for name, (_, kind) in fields_of(struct).items()
    ]
    return type(struct.__name__, (ctypes.Structure,), {"_fields_": fields})


class Object(Struct):
    """The start of a Python object. `layout.py` checks these places."""

    holders: int
    type: Object
    size: int
    items: Objects
    """Of a list or an array."""
    capacity: int
    """Of those too. For a text, its flags."""


class Record(Struct):
    number: float
    """What a comparison sees."""
    length: int
    """In a free record, the next free handle."""
    letters: int
    width: int
    """The bytes of a letter, or 0 if it is no text."""
    is_marked: int


class Run(Struct):
    fuel: int
    reserve: int
    """The thread's fuel is the sum of the two. Moving all to the reserve brings on a pause."""
    is_running: int
    """A function is on the stack, and may hold values that no root has."""
    why: int
    failed: int
    """Python has raised. Nothing more is asked of it, and the next pause comes at once."""
    target: Object
    thread: Object
    own: Values
    stage: Values
    counts: Wholes
    functions: Wholes
    function_count: int
    frames: int
    stack_end: int
    passed: Values
    """A call's arguments, or the steps to wait for."""
    callee: int
    results: Values

    heap: Object
    records: int
    held: Object
    free: int
    used: int
    capacity: int
    arena: int
    """Where the letters of the next new text go."""
    arena_end: int
    gap: int
    gap_end: int
    """Unused letters, just before a text."""
    allowance: int
    """Roughly, the bytes that may be made or searched before the next collection."""

    rule_objects: Objects
    rule_values: Values
    unit_objects: Objects
    unit_values: Values
    memos: Wholes
    epoch: int
    """Of the memos. A collection starts a new one."""
    retained: Object
    """A list of the objects that the memos know by address."""

    stamps: int
    """How many looks of bodies there have been."""
    fallbacks: int
    """How many questions Python has answered. Each may have drawn a costume."""
    near: Wholes
    """The addresses of the bodies near the asker."""
    layers: Wholes
    """Those of the looks that lie under it."""
    pen: Wholes
    """Room for the pen layer's look."""
    scan: Wholes
    """The surroundings of the last question about a colour."""
    streak: int
    palette: Bytes


run: Run = Run()
"""In a kernel, the run that it works for."""


def apart(function: T) -> T:
    """A kernel that is compiled once and called, not written out at each use."""
    vars(function)["is_apart"] = True
    return function


def seldom(function: T) -> T:
    vars(function)["is_seldom"] = True
    return apart(function)


def tight(function: T) -> T:
    """A kernel that is optimised even for a script that is not. It must call no other."""
    vars(function)["is_tight"] = True
    return apart(function)


def small(function: T) -> T:
    """A kernel that an optimised script has a copy of at each use."""
    vars(function)["is_small"] = True
    return function


def foreign(function: T) -> T:
    """Declares a function of CPython or of the C library."""
    vars(function)["is_foreign"] = True
    return function


def _new_primitive() -> Any:
    """Only a name. `subset/primitives.py` has what it does."""
    return lambda *given: NotImplemented


address: Callable[[object], int] = _new_primitive()
at: Callable[[type, int], Any] = _new_primitive()
"""Takes a struct's or an array's class, and an address."""
on_stack: Callable[[type, int], Any] = _new_primitive()
"""Room for that many words."""
bits: Callable[[Value], int] = _new_primitive()
from_bits: Callable[[int], float] = _new_primitive()
as_number: Callable[[Value], float] = _new_primitive()
"""The same bits, so NaN for anything but a number."""
as_value: Callable[[float], Value] = _new_primitive()
is_below: Callable[[int, int], bool] = _new_primitive()
"""`0 <= index < length`."""
is_ordered: Callable[[float, float], bool] = _new_primitive()
"""Neither is NaN."""
is_pointer: Callable[[object], bool] = _new_primitive()
is_a: Callable[[object, type], bool] = _new_primitive()
"""Whether it points to that struct."""
quotient: Callable[[int, int], int] = _new_primitive()
"""Towards zero. The divisor must be positive."""
usually: Callable[[bool], bool] = _new_primitive()
call_function: Callable[..., bool] = _new_primitive()
"""Takes its number, the end of its saved frame or 0, and its first arguments. Returns whether it
has yet to end."""
