"""The values that differ between two runs, frame by frame, for the table beside the stages."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from throttlecheck.diffing.compare import STATE_FIELDS, same_value
from throttlecheck.experiments.readings import DATA, Reading, family_in, same
from throttlecheck.phrases import counted, for_people
from throttlecheck.report.reel import Excerpt, Reel
from throttlecheck.trace import Frame, TargetState, json_value

_MOST_ROWS = 8


class Member(NamedTuple):
    """A sprite, or one of its clones by age. Serials can differ between two runs."""

    sprite: str
    place: int = 0

    def within(self, frame: Frame) -> TargetState | None:
        family = family_in(frame, self.sprite)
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


def _label(reading: Reading, stage: str) -> str:
    """As `_values` would name it."""
    sprite, kind, name = reading.part
    owner = (
        "" if sprite == stage and kind in DATA else f"{sprite}{' (clone)' * bool(reading.member)}: "
    )
    labels = {
        "list": f"item {reading.item} of {name}" if reading.item else f"{name} (list)",
        "visibility": "visible",
        "said": f'times it says "{name}"',
        "sound": f'times it plays "{name}"',
    }
    return owner + labels.get(kind, name or kind)


def _quoted_cells(reading: Reading, a: Any, b: Any) -> list[Any]:
    is_costume = reading.part.kind == "costume" and None not in (a, b)
    return [*for_people(a, b, is_costume=is_costume), not same(a, b)]


def in_step[T](first: Sequence[T], second: Sequence[T]) -> list[tuple[T, T]]:
    """The shorter stays at its last entry, as a real run does that fitted in fewer frames."""
    places = range(max(len(first), len(second)))
    return [(first[min(at, len(first) - 1)], second[min(at, len(second) - 1)]) for at in places]


def readouts(
    reels: tuple[Reel, Reel], subject: Member | None, quoted: Sequence[Reading]
) -> list[Any]:
    """Each row is a name and its cells for every frame. The quoted values come first, and then
    others in the order in which they part."""
    stage = reels[0].frames[0].targets[0].name
    rows = {
        _label(each, stage): [
            _quoted_cells(each, *pair) for pair in in_step(*(reel.quoted[each] for reel in reels))
        ]
        for each in quoted
    }
    frames = in_step(reels[0].frames, reels[1].frames)
    pairs = [(dict(_values(a, subject)), dict(_values(b, subject))) for a, b in frames]
    names = dict.fromkeys(
        name
        for a, b in pairs
        if a != b
        for name in a
        if name in b and a[name] != b[name] and not same_value(a[name], b[name])
    )
    for name in [each for each in names if each not in rows][: max(0, _MOST_ROWS - len(rows))]:
        rows[name] = [_cells(a.get(name), b.get(name)) for a, b in pairs]
    return list(map(list, rows.items()))
