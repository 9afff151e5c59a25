"""What machine code keeps in memory.

A value there is one double. Anything but a number is a NaN whose low 32 bits are a *handle*: the
index of a `Record`. Arithmetic only ever makes the NaN whose handle is 0, which stands for NaN.
"""

from __future__ import annotations

from typing import Any, Protocol

from throttlecheck.engine.target import Target
from throttlecheck.structs import Array, Byte, Ints, Struct, struct
from throttlecheck.values import Value

type CInt = int
"""C's `int`, in the signature of a foreign function. A plain `int` has 64 bits."""

QUIET_NAN = 0x7FF8 << 48
FIXED_VALUES = (float("nan"), None, False, True, "", *map(chr, range(256)))
"""By handle. They are never collected."""
NOT_A_NUMBER, UNDEFINED, FALSE, TRUE, EMPTY, FIRST_UNIT = range(6)
UNPARSED = QUIET_NAN + 1
"""The bits of a record's number until something asks for it."""

MOST_LOCALS = 250
"""Of a function, and also the most arguments of any call."""
IN_REGISTERS = 6
"""So many of a call's arguments. The others go through `run.passed`."""
FRAME_HEADER = 3
"""A saved frame is its locals from the last, their count, the site and the function's number."""

ENDED, YIELDED, PAUSED, WAITS, FALLS_BACK, STOPPED_ITSELF = range(6)
"""Why machine code has returned. A pause gives Python a turn, and the thread goes straight on.
To fall back is to call a function that is not compiled."""


class Values(Array[Value], Protocol): ...


class Bytes(Array[int], Protocol): ...


class Shorts(Array[int], Protocol): ...


class Colors(Array[int], Protocol):
    """Of 32 bits each."""


class Objects(Array[Any], Protocol): ...


@struct
class Record(Struct):
    """What a handle stands for. Its `owner` is the Python object, or null until one is needed."""

    number: float
    """What a comparison sees."""
    length: int
    """In a free record, the next free handle."""
    units: int
    """The address of a text's code units."""
    width: Byte
    """The bytes of a code unit, or 0 if it is no text."""
    owns_units: bool
    """If not, they lie in the arena or in another text, and last until the next collection."""
    is_marked: bool


@struct
class Run(Struct):
    """Every compiled function takes a pointer to this. It has no other way to any state."""

    # The step under way.
    fuel: int
    reserve: int
    """The thread's fuel is the sum of the two. Moving all to the reserve brings on a pause."""
    why: int
    target: Target
    thread: object
    own: Values
    """The target's variables."""
    stack: int
    stack_end: int
    passed: Values
    """A call's arguments, or the steps to wait for."""
    callee: int

    # What `link.py` sets up.
    stage: Values
    counts: Ints
    functions: Ints
    function_count: int
    library_table: Values
    program_table: Values

    # Rounds that run ahead of the sequencer.
    requests: Ints
    request_bytes: int
    rounds: int
    turn: int

    # Calls of Python.
    landing: Ints | None
    """Where an error unwinds to. It is null while no machine code is on the stack."""
    temporaries: Objects
    temporary_count: int
    results: Values
    has_called: bool

    # Handles and texts.
    heap: object
    records: Bytes
    held: object
    """A list that keeps two things alive for each handle: its object, and its code units."""
    free: int
    used: int
    capacity: int
    arena: int
    """Where the code units of the next new text go."""
    arena_end: int
    gap: int
    gap_end: int
    """Unused room, just before a text."""
    allowance: int
    """Roughly, the bytes that may be made or searched before the next collection."""
    memos: Ints
    epoch: int
    """Counts the collections. Each one voids the memos, which may hold handles and pointers."""
    retained: object
    """A list that keeps alive what the memos point to."""

    # Touching.
    stamps: int
    """How many looks of bodies there have been."""
    fallbacks: int
    """How many questions Python has answered. Each may have drawn a costume."""
    near: Ints
    """The addresses of the bodies near the asker."""
    layers: Ints
    """Those of the looks that lie under it."""
    pen: Ints
    """Room for the pen layer's look."""
    scan: Ints
    """The surroundings of the last question about a colour."""
    streak: int
    palette: Bytes
    __slots__ = (*__annotations__,)


run = Run()
"""In a kernel, the run that it works for."""
