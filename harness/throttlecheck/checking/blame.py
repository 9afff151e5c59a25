"""Explains a knob's effect: which script ran at another rate, and who was pacing it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.compiler.wording import script_words
from throttlecheck.compiler.writes import parts_written

_MOST_SETS_TRIED = 20


def writer(experiment: Experiment, outcome: Outcome) -> dict[str, Any] | None:
    """Of the blocks that write a value that differs first, the one whose rate differs most."""
    if outcome.frame is None:
        return None
    project = experiment.loaded.project
    counts = experiment.counts_at_first(outcome)
    changed = {change.part: change for change in reversed(outcome.first)}
    suspects = [
        (passes, sprite, top, block, changed[part])
        for sprite in project.sprites
        for top in sprite.scripts
        for block in sprite.walk(top.id)
        if any(passes := [count[sprite.name, block.id] for count in counts])
        for part in parts_written(project, sprite, block)
        if part in changed
    ]
    if not suspects:
        return None
    passes, sprite, top, block, change = max(
        suspects, key=lambda each: abs(each[0][0] - each[0][1])
    )
    return {
        "sprite": sprite.name,
        "script": top.id,
        "hat": script_words(sprite, top),
        "block": block.id,
        "opcode": block.opcode,
        "wrote": change.to_json(),
        "passes": {"reference": passes[0], "knob": passes[1]},
    }


def _sets_that_free_a_frame(
    experiment: Experiment, sprites: frozenset[str]
) -> Iterator[frozenset[str]]:
    """Smallest first. Muting does nothing unless it silences all who ended some frame."""
    ended_by = {pace.pacers for pace in experiment.paces if pace.exit == "redraw"}
    cores = sorted((each for each in ended_by if each and each <= sprites), key=sorted)
    for size in range(1, len(sprites)):
        seen = set()
        for core in (each for each in cores if len(each) <= size):
            for extra in itertools.combinations(sorted(sprites - core), size - len(core)):
                if (chosen := core.union(extra)) not in seen:
                    seen.add(chosen)
                    yield chosen


def pacers(experiment: Experiment, muted: Outcome) -> dict[str, Any]:
    """The fewest sprites whose muting changes the end state that `muted` compares."""

    def is_enough(sprites: frozenset[str]) -> bool:
        turned = replace(experiment.settings, muted=experiment.settings.muted | sprites)
        return experiment.ends_differently(turned, muted.left_out)

    needed = muted.left_out
    candidates = _sets_that_free_a_frame(experiment, needed)
    if found := next(filter(is_enough, itertools.islice(candidates, _MOST_SETS_TRIED)), None):
        return {"sprites": sorted(found), "proved_smallest": True}
    tried_all = next(candidates, None) is None
    for name in () if tried_all else sorted(needed):
        if is_enough(needed - {name}):
            needed -= {name}
    return {"sprites": sorted(needed), "proved_smallest": tried_all}
