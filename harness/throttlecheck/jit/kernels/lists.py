"""Lists. The engine's own rules are translated to work on `Items`."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.blocks import lists
from throttlecheck.jit.kernels import in_python, texts
from throttlecheck.jit.kernels.foreign import memmove
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import (
    Object,
    Struct,
    Values,
    address,
    apart,
    as_number,
    is_below,
    seldom,
    small,
    usually,
)
from throttlecheck.values import Value


@in_python
def _grow(items: Any, more: int) -> None:
    items.make_room(more)


class Items(Struct):
    """Its methods do nothing with an index that is out of range."""

    values: Values
    length: int
    capacity: int
    owner: Object
    """What Python sees of it, which has the memory."""

    def has_room(self, more: int) -> bool:
        if usually(self.length + more <= self.capacity):
            return True
        _grow(self, more)
        return self.length + more <= self.capacity

    def __getitem__(self, index: int) -> Value:
        return self.values[index] if is_below(index, self.length) else ""

    def __setitem__(self, index: int, value: Value) -> None:
        if is_below(index, self.length):
            self.values[index] = value

    def _move(self, source: int, to: int) -> None:
        start, size = address(self.values), 8 * (self.length - source)
        memmove(start + 8 * to, start + 8 * source, size)
        self.length += to - source
        spend(size >> 7)

    def __delitem__(self, index: int) -> None:
        if is_below(index, self.length):
            self._move(index + 1, index)

    def insert(self, index: int, value: Value) -> None:
        if is_below(index, self.length + 1) and self.has_room(1):
            self._move(index, index + 1)
            self.values[index] = value

    def append(self, value: Value) -> None:
        if self.has_room(1):
            length = self.length
            self.values[length], self.length = value, length + 1

    def pop(self) -> None:
        del self[self.length - 1]

    @small
    def clear(self) -> None:
        self.length = 0


@seldom
def _any_item(chance: Any, items: Any, position: Value) -> Value:
    return lists.item(chance, items, position)


@apart
def _other_item(chance: Any, items: Items, position: Value) -> Value:
    number = texts.known_number(position, as_number(position))
    return (
        items[int(number) - 1] if usually(number == number) else _any_item(chance, items, position)
    )


@small
def item(chance: Any, items: Items, position: Value) -> Value:
    # Anything but a number is NaN here, which is out of range.
    if usually(is_below(index := int(as_number(position)) - 1, items.length)):
        return items.values[index]
    return _other_item(chance, items, position)


@seldom
def _replace_any(chance: Any, items: Any, position: Value, value: Value) -> None:
    lists.replace(chance, items, position, value)


@apart
def _replace_other(chance: Any, items: Items, position: Value, value: Value) -> None:
    number = texts.known_number(position, as_number(position))
    if usually(number == number):
        items[int(number) - 1] = value
    else:
        _replace_any(chance, items, position, value)


@small
def replace(chance: Any, items: Items, position: Value, value: Value) -> None:
    if usually(is_below(index := int(as_number(position)) - 1, items.length)):
        items.values[index] = value
    else:
        _replace_other(chance, items, position, value)


@small
def add(items: Items, value: Value) -> None:
    length = items.length
    if usually((length < items.capacity) & (length < lists.MOST_ITEMS)):
        items.values[length], items.length = value, length + 1
    else:
        _add_other(items, value)


@seldom
def _add_other(items: Any, value: Value) -> None:
    lists.add(items, value)


@apart
def position_of(items: Items, wanted: Value) -> float:
    number = texts.comparable(wanted)
    for index in range(items.length):
        value = items.values[index]
        if (
            texts.is_equal(value, wanted, as_number(value), number, False, True)
            if number == number
            else texts.is_word(value, wanted)
        ):
            spend(index >> 2)
            return index + 1.0
    spend(items.length >> 2)
    return 0.0
