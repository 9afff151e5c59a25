"""Lists. The engine's own rules are translated to work on `Items`."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.blocks import lists
from throttlecheck.jit.intrinsics import (
    address,
    as_number,
    cold,
    in_python,
    inline,
    is_below,
    likely,
    noinline,
)
from throttlecheck.jit.kernels import texts
from throttlecheck.jit.kernels.foreign import memmove
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import Values
from throttlecheck.structs import Struct, struct
from throttlecheck.values import Value


@in_python
def _grow(items: Any, more: int) -> None:
    items.make_room(more)


@struct
class Items(Struct):
    """Its methods do nothing with an index that is out of range. Its owner has the memory."""

    values: Values
    length: int
    capacity: int
    __slots__ = (*__annotations__,)

    def reserve(self, more: int) -> None:
        if not likely(self.length + more <= self.capacity):
            _grow(self, more)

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
        if is_below(index, self.length + 1):
            self.reserve(1)
            self._move(index, index + 1)
            self.values[index] = value

    def append(self, value: Value) -> None:
        self.reserve(1)
        length = self.length
        self.values[length], self.length = value, length + 1

    def pop(self) -> None:
        del self[self.length - 1]

    @inline
    def clear(self) -> None:
        self.length = 0


@cold
def _by_the_rule(rule: Any, *given: Any) -> Any:
    """Keeps the engine's whole rule out of the common case."""
    return rule(*given)


@noinline
def _other_item(chance: Any, items: Items, position: Value) -> Value:
    number = texts.known_number(position, as_number(position))
    if likely(number == number):
        return items[int(number) - 1]
    found: Value = _by_the_rule(lists.item, chance, items, position)
    return found


@inline
def item(chance: Any, items: Items, position: Value) -> Value:
    # Anything but a number is NaN here, which is out of range.
    if likely(is_below(index := int(as_number(position)) - 1, items.length)):
        return items.values[index]
    return _other_item(chance, items, position)


@noinline
def _replace_other(chance: Any, items: Items, position: Value, value: Value) -> None:
    number = texts.known_number(position, as_number(position))
    if likely(number == number):
        items[int(number) - 1] = value
    else:
        _by_the_rule(lists.replace, chance, items, position, value)


@inline
def replace(chance: Any, items: Items, position: Value, value: Value) -> None:
    if likely(is_below(index := int(as_number(position)) - 1, items.length)):
        items.values[index] = value
    else:
        _replace_other(chance, items, position, value)


@inline
def add(items: Items, value: Value) -> None:
    length = items.length
    if likely((length < items.capacity) & (length < lists.MOST_ITEMS)):
        items.values[length], items.length = value, length + 1
    else:
        _by_the_rule(lists.add, items, value)


@noinline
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
