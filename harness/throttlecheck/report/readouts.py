"""The values that differ between two runs, frame by frame, for the table beside the stages."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from throttlecheck.diffing.compare import STATE_FIELDS, same_value
from throttlecheck.phrases import counted, for_people
from throttlecheck.report.reel import Excerpt, Reel
from throttlecheck.trace import Frame, TargetState, json_value

_MOST_ROWS = 8


class Member(NamedTuple):
    """A sprite, or one of its clones by age. Serials can differ between two runs."""

    sprite: str
    place: int = 0

    def within(self, frame: Frame) -> TargetState | None:
        family = [each for each in frame.targets if each.name == self.sprite]
        return family[self.place] if self.place < len(family) else None


def _values(frame: Frame, subject: Member | None) -> Iterator[tuple[str, Any]]:
    """Everyone's variables and lists, and the pose of the sprite that the page is about."""
    chosen = subject and subject.within(frame)
    for target in frame.targets:
        if target.clone and target is not chosen:
            continue
        owner = f"{target.name}{' (clone)' * target.clone}: " if target.serial else ""
        for name, value in target.variables.items():
            yield f"{owner}{name}", value
        for name, items in target.lists.items():
            assert isinstance(items, Excerpt)
            yield f"{owner}{name} (list)", (items.length, items.digest)
        if target is chosen:
            for name in STATE_FIELDS:
                value = getattr(target, name)
                yield f"{owner}{name}", float(value + 1) if name == "costume" else value
    if subject:
        clones = sum(each.clone and each.name == subject.sprite for each in frame.targets)
        yield f"{subject.sprite}: clones", float(clones)


def _cells(a: Any, b: Any) -> list[Any]:
    """Both texts, and whether the values differ."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return [counted(a[0], "item"), counted(b[0], "item"), a != b]
    a, b = (None if isinstance(each, tuple) else each for each in (a, b))
    return [*for_people(json_value(a), json_value(b)), not same_value(a, b)]


def readouts(reels: tuple[Reel, Reel], subject: Member | None, lead: str = "") -> list[Any]:
    """Each row is a name and its cells for every frame. The variable or list called `lead` comes
    first, and then the rest in the order in which they part."""
    frames = zip(reels[0].frames, reels[1].frames, strict=False)
    pairs = [(dict(_values(a, subject)), dict(_values(b, subject))) for a, b in frames]
    names = dict.fromkeys(
        name
        for a, b in pairs
        if a != b
        for name in a
        if name in b and a[name] != b[name] and not same_value(a[name], b[name])
    )
    ranked = sorted(names, key=lambda name: name.removesuffix(" (list)").split(": ")[-1] != lead)
    return [
        [name, [_cells(a.get(name), b.get(name)) for a, b in pairs]] for name in ranked[:_MOST_ROWS]
    ]
