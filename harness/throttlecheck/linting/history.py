"""A run as the lint needs it: some values in every frame, and what its loops did."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.runners.trial import Trial
from throttlecheck.trace import Frame, TargetState, json_value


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
    if part.kind == "variable":
        return tuple(json_value(each.variables.get(part.name)) for each in family)
    return tuple(json_value(getattr(each, part.name or part.kind)) for each in family)


def values_in(frame: Frame, parts: Collection[Part]) -> dict[Part, tuple[Any, ...]]:
    families = defaultdict(list)
    for target in frame.targets:
        families[target.name].append(target)
    return {part: _values(families[part.sprite], part) for part in parts}


class History(NamedTuple):
    frames: list[Frame]
    """Without their targets."""
    values: dict[Part, list[tuple[Any, ...]]]
    """For each frame: the sprite's value, then each clone's."""
    showing: list[set[str]]
    """For each frame: the sprites that show, or have a clone that does."""
    visits: list[VisitRecord]
    blocks_run: Mapping[tuple[str, str], int]
    notes: Collection[str]


def history_of(trial: Trial, parts: Collection[Part], loops: LoopWatch | None = None) -> History:
    frames, showing = [], []
    values: dict[Part, list[tuple[Any, ...]]] = {part: [] for part in parts}
    with trial.start(loops=loops) as run:
        for frame in run.frames(trial.settings.frames):
            for part, value in values_in(frame, parts).items():
                values[part].append(value)
            showing.append({target.name for target in frame.targets if target.visible})
            frames.append(replace(frame, targets=[]))
        visits = run.visits() if loops else []
        return History(frames, values, showing, visits, run.blocks_run(), run.notes())
