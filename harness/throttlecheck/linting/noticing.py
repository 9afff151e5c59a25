"""Plays two runs side by side, and finds the first thing that a player would notice."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.diffing.compare import same_value
from throttlecheck.experiments.readings import (
    EVENTS,
    Reading,
    differing_readings,
    events_in,
    family_in,
    same,
    shows,
)
from throttlecheck.linting.findings import SECOND
from throttlecheck.trace import Frame, TargetState

type Pair = tuple[Frame, Frame]

_ONE_STEP = 20
"""Pixels, degrees or percent that a sprite may gain in the one frame in which it appears."""
_POSE = (("position", "x"), ("position", "y"), ("direction", ""), ("size", ""))


class Lookout(NamedTuple):
    """What to look for."""

    since: int
    """The first frame that counts."""
    lasting: int
    """For how many frames in a row it must differ."""
    monitored: Mapping[str, Part]
    """By a monitor's id."""
    unseen_data: Collection[Part]
    """The variables and lists that count even when no monitor shows them."""
    sprite: str | None
    """If given, only this sprite's looks count."""
    arbitrary: Collection[Part]
    """What may differ without anyone being able to tell."""


class Notice(NamedTuple):
    reading: Reading
    frame: int


def _is_far(kind: str, a: float, b: float) -> bool:
    gap = abs(a - b)
    return (min(gap, 360 - gap) if kind == "direction" else gap) > _ONE_STEP


def _look_differences(a: TargetState, b: TargetState) -> Iterator[Part]:
    for kind, name in _POSE:
        is_drawn = kind != "direction" or a.rotation_style == "all around"
        if is_drawn and _is_far(kind, getattr(a, name or kind), getattr(b, name or kind)):
            yield Part(a.name, kind, name)
    if a.costume != b.costume:
        yield Part(a.name, "costume")


def _on_show(frame: Frame) -> dict[str, list[TargetState]]:
    """A sprite that draws with the pen gives its place away, though it is hidden."""
    drawing = {name for name, kind in frame.requests if kind == "pen"}
    found = defaultdict(list)
    for target in frame.targets:
        if shows(target) or target.name in drawing:
            found[target.name].append(target)
    return found


def _seen_differences(a: Frame, b: Frame) -> Iterator[Part]:
    """Hidden clones are passed over, so that one that goes sooner does not shift the pairs."""
    ours, theirs = _on_show(a), _on_show(b)
    for name in {**ours, **theirs}:
        if len(ours[name]) != len(theirs[name]):
            yield Part(name, "visibility")
            continue
        for one, other in zip(ours[name], theirs[name], strict=True):
            yield from _look_differences(one, other) if one != other else ()


def _data_differences(a: Frame, b: Frame) -> Iterator[Part]:
    for one, other in zip(a.targets, b.targets, strict=False):
        if one.clone:
            return
        for name, value in one.variables.items() if one.variables != other.variables else ():
            if not same_value(value, other.variables.get(name)):
                yield Part(one.name, "variable", name)
        changed = (name for name, items in one.lists.items() if items != other.lists.get(name))
        yield from (Part(one.name, "list", name) for name in changed)


def _reading_of(part: Part, a: Frame, b: Frame) -> Reading | None:
    """Of a member that shows in one of the frames, if any does."""
    if part.kind == "visibility":
        options = [Reading(Part(part.sprite, "clones")), *differing_readings(part, a, b)]
        return next((each for each in options if not same(each.of(a), each.of(b))), None)
    families = family_in(a, part.sprite), family_in(b, part.sprite)
    return min(
        differing_readings(part, a, b),
        key=lambda each: not any(shows(family[each.member]) for family in families),
        default=None,
    )


def _rank(part: Part) -> Any:
    """What is easiest to follow comes first."""
    order = ("variable", "visibility", *EVENTS, "position")
    return order.index(part.kind) if part.kind in order else len(order), part


def _noticeable(pairs: Iterable[Pair], lookout: Lookout) -> Iterator[tuple[Pair, list[Part]]]:
    lead = Counter[Part]()
    """How many more times each event has happened in the first run than in the second."""
    for a, b in pairs:
        lead.update(events_in(a))
        lead.subtract(events_in(b))
        if a.number < lookout.since:
            continue
        shown = {lookout.monitored.get(key) for key in (*a.monitors, *b.monitors)}
        parts = [part for part in _seen_differences(a, b) if part not in lookout.arbitrary]
        if lookout.sprite:
            parts = [part for part in parts if part.sprite == lookout.sprite]
        else:
            parts += (p for p in _data_differences(a, b) if p in shown or p in lookout.unseen_data)
            parts += (part for part, times in lead.items() if times)
        yield (a, b), parts


def _notice(part: Part, pair: Pair) -> Notice | None:
    reading = _reading_of(part, *pair)
    return reading and Notice(reading, pair[0].number)


def _last_difference(
    part: Part, pair: Pair, frames: Iterable[tuple[Pair, list[Part]]]
) -> Notice | None:
    for later, parts in frames:
        if part not in parts:
            break
        pair = later
    return _notice(part, pair)


def first_notices(pairs: Iterable[Pair], lookout: Lookout) -> list[Notice]:
    """Of the first thing that differs for long enough: where it began to, and where it last did
    within a second. The list is empty if nothing does."""
    began: dict[Part, Notice | None] = {}
    frames = _noticeable(pairs, lookout)
    for pair, parts in frames:
        began = {part: began.get(part) or _notice(part, pair) for part in parts}
        for part in sorted(began, key=_rank):
            first = began[part]
            if first and pair[0].number - first.frame + 1 >= lookout.lasting:
                last = _last_difference(part, pair, islice(frames, SECOND - lookout.lasting))
                return [first, *filter(None, [last])]
    return []
