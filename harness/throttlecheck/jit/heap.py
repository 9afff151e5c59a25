"""The memory of one run's machine code. Python owns all of it, so it goes when the run does."""

from __future__ import annotations

import ctypes
import struct
from array import array
from collections.abc import Callable
from functools import cache
from mmap import ACCESS_COPY, mmap
from typing import Any, Protocol
from weakref import WeakSet

from throttlecheck.jit import layout
from throttlecheck.jit.kernels import exports
from throttlecheck.jit.kernels.bodies import MOST_NEAR
from throttlecheck.jit.kernels.calling import MOST_RESULTS
from throttlecheck.jit.kernels.heap import RECORD_BYTES
from throttlecheck.jit.kernels.questions import PALETTE_BYTES
from throttlecheck.jit.memory import FIXED_VALUES, MOST_LOCALS, Run, view_of
from throttlecheck.values import Value, comparable

_FIRST_HANDLES, _WORTH_OPTIMISING = 2**12, 2**21
_LEAST_ALLOWANCE = 2**18
"""New texts then stay in the processor's cache."""
_BYTES_FOR_A_ROOT, _BYTES_FOR_AN_OWNER, _MOST_ARENA = 16, 4096, 2**25


class Roots(Protocol):
    def span(self) -> tuple[int, int]:
        """The address of its values, and their count."""


def zeros(code: str, count: int) -> array[Any]:
    return array(code, bytes(count * array(code).itemsize))


def start_of(memory: array[Any]) -> int:
    return memory.buffer_info()[0]


@cache
def _fixed_records() -> bytes:
    def record(value: Any) -> bytes:
        if not isinstance(value, str):
            return struct.pack("d4q", comparable(value), 0, 0, 0, 1)
        letters = id(value) + (layout.ASCII_LETTERS if value.isascii() else layout.OTHER_LETTERS)
        return struct.pack("d4q", comparable(value), len(value), letters, 1, 1)

    return b"".join(map(record, FIXED_VALUES))


class Heap:
    def __init__(self, entrance: Callable[..., Any]) -> None:
        """`entrance` gives one of the exports, bound to `run`, and optimised if it is told to."""
        self.run = run = view_of(Run)()
        self.export = cache(entrance)
        self._memory: dict[str, array[Any]] = {}
        self._scratch: dict[str, mmap] = {}
        self._outgrown: list[object] = []
        """Machine code may still be reading these."""
        self._held: list[object] = list(FIXED_VALUES)
        self._retained: list[object] = []
        self._swept = 0
        self._texts: dict[str, float] = {}
        self.roots: WeakSet[Roots] = WeakSet()
        run.heap, run.held, run.retained = id(self), id(self._held), id(self._retained)
        run.epoch, run.allowance, run.used = 1, _LEAST_ALLOWANCE, len(FIXED_VALUES)
        self.passed = self.place("passed", zeros("d", MOST_LOCALS))
        self.results = self.place("results", zeros("d", MOST_RESULTS))
        for field in ("near", "layers", "pen", "scan"):
            self.place(field, zeros("q", MOST_NEAR))
        self.place("palette", zeros("B", PALETTE_BYTES))
        self.place("records", array("B", _fixed_records()))
        self.grow()
        self._new_arena(_LEAST_ALLOWANCE)

    def begin(self) -> None:
        self.box, self.unbox = self.export(exports.box), self.export(exports.unbox)
        self.box_all, self.unbox_all = self.export(exports.box_all), self.export(exports.unbox_all)

    def store(self, values: array[float], index: int, value: Value) -> None:
        if type(value) is float and value == value:
            values[index] = value
        else:
            values[index] = self.box(value)
            self.collect_if_due()

    def place(self, field: str, memory: array[Any]) -> array[Any]:
        """Points one of the run's fields at the memory."""
        self._outgrown += [self._memory[field]] if field in self._memory else []
        self._memory[field] = memory
        setattr(self.run, field, start_of(memory))
        return memory

    def widen(self, field: str, code: str, count: int) -> array[Any]:
        old = self._memory.get(field, array(code))
        return (
            old
            if len(old) >= max(count, 1)
            else self.place(field, old + zeros(code, max(count, 1) - len(old)))
        )

    def constant(self, held: object) -> float:
        """The caller must keep it in a root."""
        if isinstance(held, str) and held not in self._texts:
            self._texts[held] = self.box(held)
        value: float = self._texts[held] if isinstance(held, str) else self.box(held)
        return value

    def grow(self) -> None:
        capacity = max(2 * self.run.capacity, _FIRST_HANDLES)
        self._held += [None] * (capacity - len(self._held))
        self.widen("records", "B", capacity * RECORD_BYTES)
        self.run.capacity = capacity

    def scratch(self, field: str, size: int) -> int:
        """Points a field at so many bytes or more, and returns their address. They are zeros if
        they are new, and take no memory until they are used."""
        old = self._scratch.get(field)
        if old is None or len(old) < size:
            self._outgrown.append(old)
            old = self._scratch[field] = mmap(-1, max(size, 1), access=ACCESS_COPY)
        setattr(self.run, field, start := ctypes.addressof(ctypes.c_char.from_buffer(old)))
        return start

    def _new_arena(self, size: int) -> None:
        run = self.run
        run.arena_end = self.scratch("arena", size) + size
        # No object's letters can end at this start.
        run.arena, run.gap, run.gap_end = run.arena + 1, 0, 0

    def collect_if_due(self) -> None:
        run = self.run
        if run.allowance >= 0 or run.is_running:
            return
        owners = list(self.roots)
        spans = [number for each in owners for number in each.span()]
        kept = self.export(exports.collect, self._swept > _WORTH_OPTIMISING)(spans)
        self._swept += run.used + sum(spans[1::2])
        self._retained.clear()
        self._outgrown.clear()
        # A collection's work is then a small share of the work between two.
        work = sum(spans[1::2]) * _BYTES_FOR_A_ROOT + len(owners) * _BYTES_FOR_AN_OWNER
        allowance = max(_LEAST_ALLOWANCE, work + kept * RECORD_BYTES, run.used * RECORD_BYTES // 4)
        run.epoch, run.allowance = run.epoch + 1, allowance
        self._new_arena(1 << min(allowance, _MOST_ARENA).bit_length() - 1)
