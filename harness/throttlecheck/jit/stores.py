"""Variables, lists and frames in machine code's memory, with the stand-ins that Python uses."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from throttlecheck.compiler import ir
from throttlecheck.engine.variables import Cell, Variables
from throttlecheck.jit.heap import Heap, start_of, zeros
from throttlecheck.jit.kernels import exports
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.kernels.threads import Stack
from throttlecheck.jit.memory import fields_of, view_of
from throttlecheck.project.model import Sprite
from throttlecheck.values import Value

_LIST_WORDS = len(fields_of(Items))


def place_in_store(owner: Sprite, place: ir.Place) -> int:
    """In words. The variables come first."""
    return len(owner.variables) + place.slot * _LIST_WORDS if place.is_list else place.slot


class Stretch:
    """Values that machine code can add to."""

    def __init__(self, heap: Heap, header: Any) -> None:
        self._heap, self._header, self._values = heap, header, array("d")
        header.owner = id(self)
        heap.roots.add(self)

    def make_room(self, more: int) -> None:
        header = self._header
        if (needed := header.length + more) > header.capacity:
            grown = self._values + zeros("d", needed + needed // 2 + 8 - header.capacity)
            header.values, header.capacity, self._values = start_of(grown), len(grown), grown

    def span(self) -> tuple[int, int]:
        return self._header.values, self._header.length

    def snapshot(self) -> bytes:
        return self._values[: self._header.length].tobytes()

    def extend(self, items: list[Any]) -> None:
        self.make_room(len(items))
        self._heap.box_all(items, self._header.values + 8 * self._header.length)
        self._header.length += len(items)


class StoredList(Stretch):
    """As much of a list as the engine uses. No index may be negative."""

    _copied: tuple[object, list[Value]] = None, []

    def __len__(self) -> int:
        length: int = self._header.length
        return length

    def __getitem__(self, index: int) -> Value:
        value = self._values[index]
        return value if value == value else self._heap.unbox(value)

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, range(len(self)))

    def __setitem__(self, index: int, value: Value) -> None:
        self._heap.store(self._values, index, value)

    def _move(self, source: int, to: int) -> None:
        header = self._header
        self.make_room(to - source)
        ctypes.memmove(header.values + 8 * to, header.values + 8 * source, 8 * (len(self) - source))
        header.length += to - source

    def __delitem__(self, index: int) -> None:
        self._move(index + 1, index)

    def insert(self, index: int, value: Value) -> None:
        self._move(index, index + 1)
        self._values[index] = 0.0
        self[index] = value

    def append(self, value: Value) -> None:
        header = self._header
        if (length := header.length) == header.capacity:
            self.make_room(1)
        self._values[length], header.length = 0.0, length + 1
        self[length] = value

    def position_of(self, wanted: Value) -> float:
        found: float = self._heap.export(exports.position_of, True)(self._header, wanted)
        self._heap.collect_if_due()
        return found

    def pop(self) -> None:
        self._header.length -= 1

    def clear(self) -> None:
        self._header.length = 0

    def copy(self) -> list[Value]:
        """A trace asks in every frame, and most lists seldom change."""
        state = self._heap.run.epoch, self.snapshot()
        if state != self._copied[0]:
            self._copied = state, self._heap.unbox_all(*self.span())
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
        self._heap.store(self._values, self._slot, new)


class Store:
    """One target's. Only what machine code uses is moved here."""

    def __init__(self, heap: Heap, sprite: Sprite, variables: Variables) -> None:
        self._heap, self.sprite, self._variables = heap, sprite, variables
        self._values = zeros("d", place_in_store(sprite, ir.Place(True, False, len(sprite.lists))))
        self.address = start_of(self._values)
        heap.roots.add(self)

    def span(self) -> tuple[int, int]:
        return self.address, len(self.sprite.variables)

    def take(self, places: Iterable[ir.Place]) -> None:
        heap, cells = self._heap, self._variables.cells
        lists: list[Any] = self._variables.lists
        for place in places:
            if place.is_list:
                start = 8 * place_in_store(self.sprite, place)
                stored = StoredList(heap, view_of(Items).from_buffer(self._values, start))
                stored.extend(lists[place.slot])
                lists[place.slot] = stored
            else:
                self._values[place.slot] = heap.box(cells[place.slot].value)
                cells[place.slot] = StoredCell(heap, self._values, place.slot)


class Frames(view_of(Stack)):  # type: ignore[misc]
    """What one call from Python has saved."""

    def __init__(self, heap: Heap) -> None:
        self.saved = Stretch(heap, self)
        self.snapshot = self.saved.snapshot
