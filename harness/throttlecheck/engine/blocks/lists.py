"""The list blocks."""

from throttlecheck.engine.blocks.operators import check_length
from throttlecheck.engine.chance import Chance
from throttlecheck.rules import compilable
from throttlecheck.values import Value, comparable, lower, parsed, to_number, to_text

MOST_ITEMS = 200_000
_NOWHERE = -1


@compilable
def _index(chance: Chance, position: Value, length: int) -> int:
    if type(position) is not float:
        if position == "last":
            return length - 1
        if position in ("random", "any"):
            return int(chance.draw() * length) if length else _NOWHERE
        position = to_number(position)
    return int(position) - 1 if 1.0 <= position < length + 1 else _NOWHERE


@compilable
def item(chance: Chance, items: list[Value], position: Value) -> Value:
    index = _index(chance, position, len(items))
    return "" if index < 0 else items[index]


@compilable
def replace(chance: Chance, items: list[Value], position: Value, value: Value) -> None:
    index = _index(chance, position, len(items))
    if index >= 0:
        items[index] = value


@compilable
def add(items: list[Value], value: Value) -> None:
    if len(items) < MOST_ITEMS:
        items.append(value)


@compilable
def insert(chance: Chance, items: list[Value], position: Value, value: Value) -> None:
    index = _index(chance, position, len(items) + 1)
    if 0 <= index < MOST_ITEMS:
        items.insert(index, value)
        if len(items) > MOST_ITEMS:
            items.pop()


@compilable
def delete(chance: Chance, items: list[Value], position: Value) -> None:
    if position == "all":
        items.clear()
    elif (index := _index(chance, position, len(items))) >= 0:
        del items[index]


def position_of(items: list[Value], wanted: Value) -> float:
    """The first item that `compare` calls equal, with `wanted` cast only once."""
    if type(items) is not list:
        found: float = items.position_of(wanted)  # type: ignore[attr-defined]
        return found
    number, text = comparable(wanted), lower(to_text(wanted))
    for position, value in enumerate(items, 1):
        other = value if isinstance(value, float) else parsed[value]
        if other == number:
            return float(position)
        # Numbers can only equal text that is no number by being NaN.
        if (other != other or (number != number and type(value) is not float)) and lower(
            to_text(value)
        ) == text:
            return float(position)
    return 0.0


def contents(items: list[Value]) -> str:
    check_length(sum(len(value) for value in items if type(value) is str))
    if all(type(value) is str and len(value) == 1 for value in items):
        return "".join(map(to_text, items))
    return " ".join(["" if value is None else to_text(value) for value in items])
