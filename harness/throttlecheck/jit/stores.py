"""Variables, lists and saved frames in machine code's memory, as Python sees them."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterator
from typing import Any

from throttlecheck.compiler import ir
from throttlecheck.engine.variables import Cell, Variables
from throttlecheck.jit.heap import Heap, start_of, zeros
from throttlecheck.jit.kernels import entries
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.kernels.threads import Stack
from throttlecheck.project.model import Sprite
from throttlecheck.structs import overlay
from throttlecheck.values import Value

_LIST_WORDS = ctypes.sizeof(Items) // 8  # type: ignore[arg-type]
_NO_VALUES = array("d")


def place_in_store(owner: Sprite, place: ir.Place) -> int:
    """In words. The variables come first, and then the `Items` of each list."""
    return len(owner.variables) + place.slot * _LIST_WORDS if place.is_list else place.slot


class _Buffer:
    """The Python side of `Items`, which has the memory."""

    values: Any
    length: int
    capacity: int
    _values = _NO_VALUES
    """The same as `values`, and quicker to read."""

    def make_room(self, more: int) -> None:
        if (needed := self.length + more) > self.capacity:
            self._move_to(self._values + zeros("d", needed + needed // 2 + 8 - self.capacity))

    def _move_to(self, values: array[float]) -> None:
        self.values = self._values = values
        self.capacity = len(values)

    def spans(self) -> tuple[int, int]:
        return start_of(self._values), self.length

    def snapshot(self) -> bytes:
        return self._values[: self.length].tobytes()

    def fill(self, heap: Heap, items: list[Any]) -> None:
        self.make_room(len(items))
        heap.box_all(items, start_of(self._values))
        self.length = len(items)


class SavedStack(_Buffer, Stack):
    """What one call from Python has saved."""

    pending: int | None = None
    """Why a step that ran ahead of the sequencer stopped, until its generator has heard."""

    def __init__(self, heap: Heap) -> None:
        heap.add_root(self)


class StoredList(_Buffer, Items):
    """As much of a list as the engine uses. Each index must be in range, and not negative."""

    heap: Heap
    _copied: tuple[object, list[Value]] = None, []

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Value:
        value = self._values[index]
        return value if value == value else self.heap.unbox(value)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.copy())

    def __setitem__(self, index: int, value: Value) -> None:
        if type(value) is float and value == value:
            self._values[index] = value
        else:
            self.heap.store(self._values, index, value)

    def _move(self, source: int, to: int) -> None:
        self.make_room(to - source)
        with memoryview(self._values) as view:
            view[to : self.length + to - source] = view[source : self.length]
        self.length += to - source

    def __delitem__(self, index: int) -> None:
        self._move(index + 1, index)

    def insert(self, index: int, value: Value) -> None:
        self._move(index, index + 1)
        self._values[index] = 0.0
        self[index] = value

    def append(self, value: Value) -> None:
        if (length := self.length) == self.capacity:
            self.make_room(1)
        self._values[length], self.length = 0.0, length + 1
        self[length] = value

    def position_of(self, wanted: Value) -> float:
        found: float = self.heap.entry_point(entries.position_of, True)(self.address, wanted)
        self.heap.collect_if_due()
        return found

    def pop(self) -> None:
        self.length -= 1

    def clear(self) -> None:
        self.length = 0

    def copy(self) -> list[Value]:
        """A trace asks in every frame, and most lists seldom change. The same bits are the same
        values until a collection frees handles."""
        state = self.heap.run.epoch, self.snapshot()
        if state != self._copied[0]:
            self._copied = state, self.heap.unbox_all([], *self.spans())
        return self._copied[1].copy()


class StoredCell(Cell):
    __slots__ = ("_heap", "_slot", "_values")

    def __init__(self, heap: Heap, values: array[float], slot: int) -> None:
        self._heap, self._values, self._slot = heap, values, slot

    @property
    def address(self) -> int:
        return start_of(self._values) + 8 * self._slot

    @property
    def value(self) -> Value:
        value = self._values[self._slot]
        return value if value == value else self._heap.unbox(value)

    @value.setter
    def value(self, new: Value) -> None:
        if type(new) is float and new == new:
            self._values[self._slot] = new
        else:
            self._heap.store(self._values, self._slot, new)


class StoredVariables(Variables):
    """All that the sprite declares lie in one buffer. Any that a block makes later stay in Python,
    and machine code reaches those only by calling it."""

    def __init__(self, heap: Heap, sprite: Sprite, plain: Variables) -> None:
        """It takes over the lists of `plain`, since a script that is under way may hold them."""
        super().__init__(plain.cell_keys, plain.cells, plain.list_keys, plain.lists)
        self._heap, self._sprite, self._count = heap, sprite, len(sprite.variables)
        self.buffer = values = zeros("d", self._count + len(sprite.lists) * _LIST_WORDS)
        self.address = start_of(values)
        starts = range(8 * self._count, 8 * len(values), 8 * _LIST_WORDS)
        self._stored = [overlay(StoredList, values, start) for start in starts]
        for each in self._stored:
            each.heap = heap
        heap.add_root(self)

    def _take_places(self) -> StoredVariables:
        heap, values, lists = self._heap, self.buffer, self._stored
        self.cells[: self._count] = [StoredCell(heap, values, slot) for slot in range(self._count)]
        self.lists[: len(lists)] = lists  # type: ignore[assignment]
        return self

    @staticmethod
    def moved(heap: Heap, sprite: Sprite, plain: Variables) -> StoredVariables:
        new = StoredVariables(heap, sprite, plain)
        heap.box_all([cell.value for cell in plain.cells[: new._count]], new.address)
        for stored, items in zip(new._stored, plain.lists, strict=False):
            stored.fill(heap, items)
        return new._take_places()

    def copy(self) -> Variables:
        """For a clone. Handles are copied as they are."""
        count, lists = self._count, self.lists[len(self._stored) :]
        later = Variables(
            self.cell_keys.copy(),
            self.cells[:count] + [Cell(cell.value) for cell in self.cells[count:]],
            self.list_keys.copy(),
            self.lists[: len(self._stored)] + [items.copy() for items in lists],
        )
        twin = StoredVariables(self._heap, self._sprite, later)
        ctypes.memmove(twin.address, self.address, 8 * count)
        for own, other in zip(self._stored, twin._stored, strict=True):
            other._move_to(own._values[: own.length])
            other.length = own.length
        return twin._take_places()

    def spans(self) -> list[int]:
        return [
            self.address,
            self._count,
            *(part for each in self._stored for part in each.spans()),
        ]
