"""The memory of one run's machine code. Python owns all of it, so it goes when the run does."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from functools import cache
from mmap import ACCESS_COPY, mmap
from typing import Any, Protocol
from weakref import ref

from throttlecheck.jit.kernels import entries
from throttlecheck.jit.kernels.bodies import MOST_NEAR
from throttlecheck.jit.kernels.calling import MOST_RESULTS
from throttlecheck.jit.kernels.heap import RECORD_BYTES
from throttlecheck.jit.memory import FIXED_VALUES, MOST_LOCALS, Record, Run
from throttlecheck.structs import overlay, pinned, shared
from throttlecheck.values import Value, comparable

_FIRST_HANDLES, _WORTH_OPTIMISING = 2**12, 2**21
_LEAST_ALLOWANCE = 2**18
"""New texts then stay in the processor's cache."""
_BYTES_FOR_A_ROOT, _BYTES_FOR_AN_OWNER, _MOST_ARENA = 16, 4096, 2**25
_MOST_FOR_A_LOAN = 2**14
_MOST_TEMPORARIES = 4 * MOST_LOCALS
"""A script's call has up to `MOST_LOCALS`. An entry from within that call adds only a few."""
_EVERY_BYTE = bytearray(range(256))


class Roots(Protocol):
    def spans(self) -> Iterable[int]:
        """For each run of values that it holds, the address and then the count."""


def zeros(code: str, count: int) -> array[Any]:
    return array(code, [0]) * count


def start_of(memory: array[Any]) -> int:
    return memory.buffer_info()[0]


@cache
def _fixed_records() -> bytes:
    records, units = bytearray(len(FIXED_VALUES) * RECORD_BYTES), pinned(_EVERY_BYTE)[0]
    for handle, value in enumerate(FIXED_VALUES):
        record = overlay(Record, records, handle * RECORD_BYTES)
        record.owner, record.number, record.is_marked = id(value), comparable(value), True
        if isinstance(value, str):
            record.length, record.units, record.width = len(value), units + ord(value or "\0"), 1
    return bytes(records)


class Heap:
    """Machine code holds no reference of its own. Each pointer in `run` is to something here."""

    def __init__(self, entry_point: Callable[..., Any]) -> None:
        """`entry_point` gives one of `entries`, bound to `run`, and optimised if it is told to."""
        self.run = run = shared(Run)()
        self.entry_point = cache(entry_point)
        self._roots: set[ref[Roots]] = set()
        self._outgrown: list[object] = []
        """Machine code that is on the stack may still be reading these."""
        self._held: list[object] = []
        self._retained: list[object] = []
        self._lent: dict[int, object] = {}
        self._swept = 0
        self._texts: dict[str, float] = {}
        run.heap, run.held, run.retained = self, self._held, self._retained
        run.epoch, run.allowance, run.used = 1, _LEAST_ALLOWANCE, len(FIXED_VALUES)
        run.passed, run.results = zeros("d", MOST_LOCALS), zeros("d", MOST_RESULTS)
        run.temporaries = zeros("q", _MOST_TEMPORARIES)
        run.near, run.layers, run.pen, run.scan = (zeros("q", MOST_NEAR) for _ in range(4))
        run.records = array("B", _fixed_records())
        self.grow()
        self._arena = mmap(-1, _LEAST_ALLOWANCE, access=ACCESS_COPY)
        self._empty_arena(_LEAST_ALLOWANCE)

    def bind(self, bound: Callable[[Any], Any]) -> None:
        """Takes up the entry points that every run needs."""
        self.box, self.unbox = map(bound, (entries.box, entries.unbox))
        self.box_all, self.unbox_all = map(bound, (entries.box_all, entries.unbox_all))

    def add_root(self, root: Roots) -> None:
        """For as long as it lives. A `WeakSet` would run Python as it dies, and lose a Ctrl-C."""
        self._roots.add(ref(root, self._roots.discard))

    def store(self, values: array[float], index: int, value: Value) -> None:
        """`values` is a root. A number other than NaN needs no call of this."""
        values[index] = self.box(value)
        self.collect_if_due()

    def constant(self, held: object) -> float:
        """Equal texts get the same handle. The caller must keep it in a root."""
        if isinstance(held, str) and held not in self._texts:
            self._texts[held] = self.box(held)
        value: float = self._texts[held] if isinstance(held, str) else self.box(held)
        return value

    def lend(self, held: Any, is_array: bool) -> int:
        """The address of an object, or of a NumPy array's items. It lasts as long as the memos."""
        if held is None:
            return 0
        if is_array and not held.flags.c_contiguous:
            held = held.copy()
        if id(held) not in self._lent:
            self._lent[id(held)] = held
            # So old rasters do not pile up, and one large raster does not void the memos at once.
            self.run.allowance -= min(held.nbytes >> 6, _MOST_FOR_A_LOAN) if is_array else 0
        return int(held.ctypes.data) if is_array else id(held)

    def widen(self, field: str, code: str, count: int) -> array[Any]:
        """Makes one of the run's arrays at least that long."""
        old: array[Any] = getattr(self.run, field, array(code))
        if len(old) < max(count, 1):
            self._outgrown.append(old)
            setattr(self.run, field, old := old + zeros(code, max(count, 1) - len(old)))
        return old

    def widen_memos(self, size: int) -> None:
        """New ones are empty. Mapped memory costs nothing until it is used, and most never is."""
        if len(old := getattr(self.run, "memos", b"")) < size:
            self._outgrown.append(old)
            self.run.memos = mmap(-1, size, access=ACCESS_COPY)

    def grow(self) -> None:
        capacity = max(2 * self.run.capacity, _FIRST_HANDLES)
        self._held += [None] * (2 * capacity - len(self._held))
        self.widen("records", "B", capacity * RECORD_BYTES)
        self.run.capacity = capacity

    def _empty_arena(self, size: int) -> None:
        run = self.run
        # No text can be made until the new bounds are in place.
        run.arena = run.arena_end = run.gap = run.gap_end = 0
        if len(self._arena) < size:
            self._arena = mmap(-1, size, access=ACCESS_COPY)
        start = pinned(self._arena)[0]
        # A text that ends where the free room starts is grown in place. With the first byte left
        # out, only a text in the arena can end there.
        run.arena, run.arena_end = start + 1, start + size

    def collect_if_due(self) -> None:
        run = self.run
        # Machine code that is on the stack may hold values that no root has.
        if run.allowance >= 0 or run.pointer("landing"):
            return
        owners = [found for each in self._roots.copy() if (found := each()) is not None]
        spans = array("q", [number for each in owners for number in each.spans()])
        run.epoch += 1
        kept = self.entry_point(entries.collect, self._swept > _WORTH_OPTIMISING)(spans)
        self._swept += run.used + (count := sum(spans[1::2]))
        for garbage in (self._retained, self._lent, self._outgrown):
            garbage.clear()
        # A collection's work is then a small share of the work between two.
        work = count * _BYTES_FOR_A_ROOT + len(owners) * _BYTES_FOR_AN_OWNER
        allowance = max(_LEAST_ALLOWANCE, work + kept * RECORD_BYTES, run.used * RECORD_BYTES // 4)
        self._empty_arena(1 << min(allowance, _MOST_ARENA).bit_length() - 1)
        run.allowance = allowance
