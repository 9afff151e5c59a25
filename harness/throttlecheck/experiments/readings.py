"""The values that a sentence can quote. `run --json --print SPRITE` shows each of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.diffing.compare import same_value
from throttlecheck.trace import Frame, TargetState, json_value

DATA = ("variable", "list")
EVENTS = ("said", "sound")
"""Kinds whose value is how often, in that frame, the sprite said a text or started a sound."""


def same(a: Any, b: Any) -> bool:
    """For values as JSON has them: 7 equals "7", but not true."""
    return same_value(*(float(each) if type(each) is int else each for each in (a, b)))


def shows(target: TargetState) -> bool:
    return target.visible and target.effects[-1] < 100


def family_in(frame: Frame, sprite: str) -> list[TargetState]:
    """The sprite, and then its clones by age. Their serials can differ between two runs."""
    return [each for each in frame.targets if each.name == sprite]


def events_in(frame: Frame) -> Iterator[Part]:
    yield from (Part(sprite, "said", text) for sprite, text in frame.said)
    yield from (Part(str(sprite), "sound", str(name)) for sprite, name, *_ in frame.sounds)


class Reading(NamedTuple):
    """Where to find one value in a frame."""

    part: Part
    """A position is named `x` or `y`."""
    member: int = 0
    """The place in the sprite's family."""
    item: int | None = None
    """Of a list, counted from 1. None stands for its length."""

    def of(self, frame: Frame) -> Any:
        """None if there is no such clone, variable or item."""
        if self.part.kind in EVENTS:
            return sum(each == self.part for each in events_in(frame))
        family = family_in(frame, self.part.sprite)
        if self.part.kind == "clones":
            return sum(each.clone for each in family)
        return self.of_target(family[self.member]) if self.member < len(family) else None

    def of_target(self, target: TargetState) -> Any:
        _, kind, name = self.part
        if kind == "variable":
            return json_value(target.variables.get(name))
        if kind != "list":
            return json_value(getattr(target, "visible" if kind == "visibility" else name or kind))
        if (items := target.lists.get(name)) is None or self.item is None:
            return None if items is None else len(items)
        return json_value(items[self.item - 1]) if self.item <= len(items) else None

    def to_json(self) -> dict[str, Any]:
        place = {"clone": self.member > 0, "member": self.member, "item": self.item}
        return self.part._asdict() | place


def differing_readings(part: Part, a: Frame, b: Frame) -> Iterator[Reading]:
    """One for each member of the family, in both frames, whose value of the part differs."""
    pairs = zip(family_in(a, part.sprite), family_in(b, part.sprite), strict=False)
    for member, (ours, theirs) in enumerate(pairs):
        reading = Reading(part, member)
        if not same(reading.of(a), reading.of(b)):
            yield reading
        elif part.kind == "list" and part.name in ours.lists:
            items = enumerate(
                map(same_value, ours.lists[part.name], theirs.lists[part.name], strict=False), 1
            )
            if item := next((at for at, is_same in items if not is_same), None):
                yield reading._replace(item=item)
        if part.kind in ("clones", *EVENTS):
            return
