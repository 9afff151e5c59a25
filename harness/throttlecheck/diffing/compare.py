"""Finds where two frames differ."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from throttlecheck.trace import EFFECTS, PEN_FIELDS, SOUND_FIELDS, Frame, TargetState, json_value
from throttlecheck.values import Value, to_text

STATE_FIELDS = ("x", "y", "direction", "size", "costume", "visible")
"""With variables and lists, what the contract calls the state."""
_OTHER_FIELDS = ("rotation_style", "volume", "bubble", "layer", "script_order")


class Mismatch(NamedTuple):
    field: str
    first: Any
    second: Any
    sprite: str | None = None
    serial: int | None = None
    clone: bool = False
    source: tuple[int | str, str] | None = None
    """The key in `Frame.blocks` of the block behind it."""


def same_value(a: Value, b: Value) -> bool:
    """Numbers compare exactly. A number equals its own text, but nothing else equals a boolean."""
    if type(a) is type(b):
        return a == b or (a != a and b != b)
    return {type(a), type(b)} == {float, str} and to_text(a) == to_text(b)


def _same_items(a: Sequence[Value], b: Sequence[Value]) -> bool:
    if a is b or (a == b and list(map(type, a)) == list(map(type, b))):
        return True
    return len(a) == len(b) and all(map(same_value, a, b, strict=True))


def _variable_mismatches(
    a: Mapping[str, Value], b: Mapping[str, Value]
) -> Iterator[tuple[str, str, Any, Any]]:
    if list(a) == list(b) and _same_items(list(a.values()), list(b.values())):
        return
    for name in {**a, **b}:
        if not same_value(a.get(name), b.get(name)):
            yield f"variable {name}", f"variable {name}", a.get(name), b.get(name)


def _list_mismatches(
    a: Mapping[str, Sequence[Value]], b: Mapping[str, Sequence[Value]]
) -> Iterator[tuple[str, str, Any, Any]]:
    for name in {**a, **b}:
        part = f"list {name}"
        if name not in a or name not in b:
            yield part, f"{part} exists", name in a, name in b
        elif len(a[name]) != len(b[name]):
            yield part, f"length of {part}", len(a[name]), len(b[name])
        elif not _same_items(a[name], b[name]):
            pairs = enumerate(zip(a[name], b[name], strict=True), 1)
            position, pair = next((at, pair) for at, pair in pairs if not same_value(*pair))
            yield part, f"item {position} of {part}", *pair


def is_plainly_same(a: TargetState, b: TargetState) -> bool:
    """A quick test that never errs towards True. Python alone would take `true` for 1."""
    if a != b or not (a.variables or a.lists):
        return a == b
    return all(
        type(value) is type(b.variables[name]) for name, value in a.variables.items()
    ) and all(_same_items(items, b.lists[name]) for name, items in a.lists.items())


def target_mismatches(
    a: TargetState, b: TargetState, state_only: bool = False
) -> Iterator[Mismatch]:
    found: list[tuple[str, str, Any, Any]] = []
    if a[:-2] != b[:-2]:
        for name in STATE_FIELDS if state_only else STATE_FIELDS + _OTHER_FIELDS:
            if not same_value(getattr(a, name), getattr(b, name)):
                found.append((name, name, getattr(a, name), getattr(b, name)))
        for name, first, second in zip(EFFECTS, a.effects, b.effects, strict=True):
            if not state_only and not same_value(first, second):
                found.append(("effects", f"{name} effect", first, second))
    if a.variables or b.variables:
        found += _variable_mismatches(a.variables, b.variables)
    if a.lists or b.lists:
        found += _list_mismatches(a.lists, b.lists)
    for part, field, first, second in found:
        values = json_value(first), json_value(second)
        yield Mismatch(field, *values, a.name, a.serial, a.clone, (a.serial, part))


def media_mismatches(
    noun: str, a: Sequence[Sequence[Value]], b: Sequence[Sequence[Value]]
) -> Iterator[Mismatch]:
    for number, (one, other) in enumerate(zip_longest(a, b) if a != b else (), 1):
        if one is None or other is None or (noun != "sound" and one[0] != other[0]):
            calls = [each and list(map(json_value, each)) for each in (one, other)]
            yield Mismatch(f"{noun} {number}", calls[0], calls[1])
            return
        names = SOUND_FIELDS if noun == "sound" else ("kind", *PEN_FIELDS[str(one[0])])
        for name, first, second in zip(names, one, other, strict=False):
            if not same_value(first, second):
                yield Mismatch(f"{name} of {noun} {number}", json_value(first), json_value(second))


def state_mismatches(a: Frame, b: Frame) -> Iterator[Mismatch]:
    """Everything that `diff` compares, apart from the gate."""
    cast_a, cast_b = ([(each.name, each.serial) for each in frame.targets] for frame in (a, b))
    if cast_a != cast_b:
        name = min(set(cast_a) ^ set(cast_b) or cast_a, key=lambda entry: entry[1])[0]
        ours, theirs = (
            [serial for each, serial in cast if each == name] for cast in (cast_a, cast_b)
        )
        if len(ours) == len(theirs):
            yield Mismatch(
                "places of its clones in the order of creation", ours[1:], theirs[1:], name
            )
        else:
            yield Mismatch("clones", len(ours) - 1, len(theirs) - 1, name)
    else:
        for first, second in zip(a.targets, b.targets, strict=True):
            if not is_plainly_same(first, second):
                yield from target_mismatches(first, second)
    yield from media_mismatches("pen call", a.pen, b.pen)
    yield from media_mismatches("sound", a.sounds, b.sounds)
    if a.said != b.said:
        yield Mismatch("said", a.said, b.said)
    if a.monitors != b.monitors:
        yield Mismatch("monitors shown", a.monitors, b.monitors)
    if a.random_draws != b.random_draws:
        yield Mismatch("random numbers drawn", a.random_draws, b.random_draws)


def request_mismatches(a: Frame, b: Frame) -> Iterator[Mismatch]:
    for key in {**a.requests, **b.requests}:
        counts = a.requests.get(key, 0), b.requests.get(key, 0)
        if counts[0] != counts[1]:
            yield Mismatch(f"{key[1]} requests", *counts, sprite=key[0], source=key)


def gate_mismatches(a: Frame, b: Frame) -> Iterator[Mismatch]:
    yield from request_mismatches(a, b)
    if a.rounds != b.rounds:
        yield Mismatch("rounds", a.rounds, b.rounds)
    if a.exit != b.exit:
        yield Mismatch("exit", a.exit, b.exit)
    if a.work != b.work:
        yield Mismatch("work", a.work, b.work)


def first_mismatch(a: Frame, b: Frame) -> Mismatch | None:
    return next(state_mismatches(a, b), None) or next(gate_mismatches(a, b), None)
