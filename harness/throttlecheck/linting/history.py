"""A run as the lint needs it: some values in every frame, and what its loops did."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.experiments.readings import EVENTS, Reading, events_in, shows
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.runners.trial import Trial
from throttlecheck.trace import Frame, TargetState


class Items(NamedTuple):
    """Stands for a list, which may be too long to keep for each frame."""

    length: int
    digest: int


def _values(family: list[TargetState], part: Part) -> tuple[Any, ...]:
    if part.kind == "clones":
        return (len(family) - 1,)
    if part.kind == "list":
        lists = (each.lists.get(part.name, ()) for each in family)
        return tuple(Items(len(items), hash(tuple(items))) for items in lists)
    return tuple(map(Reading(part).of_target, family))


def values_in(frame: Frame, parts: Collection[Part]) -> dict[Part, tuple[Any, ...]]:
    families = defaultdict(list)
    for target in frame.targets:
        families[target.name].append(target)
    events = Counter(events_in(frame))
    return {
        part: (events[part],) if part.kind in EVENTS else _values(families[part.sprite], part)
        for part in parts
    }


class History(NamedTuple):
    frames: list[Frame]
    """Without their targets."""
    values: dict[Part, list[tuple[Any, ...]]]
    """For each frame: the sprite's value, then each clone's."""
    showing: list[set[str]]
    """For each frame: the sprites that show, or have a clone that does."""
    clones_shown: set[str]
    """The sprites of which a clone ever showed."""
    visits: list[VisitRecord]
    blocks_run: Mapping[tuple[str, str], int]
    notes: Collection[str]


def history_of(trial: Trial, parts: Collection[Part], loops: LoopWatch | None = None) -> History:
    frames, showing, clones_shown = [], [], set[str]()
    values: dict[Part, list[tuple[Any, ...]]] = {part: [] for part in parts}
    with trial.start(loops=loops, media=any(part.kind == "sound" for part in parts)) as run:
        for frame in run.frames(trial.settings.frames):
            for part, value in values_in(frame, parts).items():
                values[part].append(value)
            showing.append({target.name for target in frame.targets if target.visible})
            clones_shown.update(each.name for each in frame.targets if each.clone and shows(each))
            frames.append(replace(frame, targets=[], pen=()))
        visits = run.visits() if loops else []
        return History(frames, values, showing, clones_shown, visits, run.blocks_run(), run.notes())
