"""Who set the pace that a knob changed."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.experiments import knobs
from throttlecheck.experiments.comparisons import Comparison
from throttlecheck.experiments.readings import Reading

_MOST_SETS_TRIED = 20


def pace(outcome: Outcome) -> dict[str, Any] | None:
    """What ended the last frame, up to the first difference, that the knob gave other rounds."""
    if outcome.frame is None or outcome.at_other_pace is None:
        return None
    usual, turned = outcome.at_other_pace
    return {
        "frame": usual.number,
        "rounds": {"reference": usual.rounds, "knob": turned.rounds},
        "exit": usual.exit,
        "sprites": sorted({name for name, _ in usual.requests}) if usual.exit == "redraw" else [],
    }


def why_idle(experiment: Experiment, knob: knobs.Knob, outcome: Outcome) -> str | None:
    """Why `unmoved` says nothing about the project."""
    if knob in (knobs.hidden, knobs.muted) and not outcome.left_out:
        return "no visible sprite draws"
    paces = experiment.paces
    drawers = [each.pacers for each in paces if each.exit == "redraw" and each.pacers is not None]
    if knob is knobs.budget and not experiment.exits["budget"]:
        return "no frame ran to the budget"
    if knob is knobs.paced and all(each.rounds <= 1 for each in paces):
        return "no frame had a second round"
    if knob is knobs.muted and not any(each <= outcome.settings.muted for each in drawers):
        return "no frame was ended by the drawing sprites alone"
    return "no frame was ended by drawing alone" if knob is knobs.no_gate and not drawers else None


def _sets_that_free_a_frame(
    experiment: Experiment, sprites: frozenset[str]
) -> Iterator[frozenset[str]]:
    """Smallest first. Muting does nothing unless it silences all who ended some frame."""
    ended_by = {each.pacers for each in experiment.paces if each.exit == "redraw"}
    cores = sorted((each for each in ended_by if each and each <= sprites), key=sorted)
    for size in range(1, len(sprites)):
        seen = set()
        for core in (each for each in cores if len(each) <= size):
            for extra in itertools.combinations(sorted(sprites - core), size - len(core)):
                if (chosen := core.union(extra)) not in seen:
                    seen.add(chosen)
                    yield chosen


class Pacers(NamedTuple):
    sprites: frozenset[str]
    proved_smallest: bool
    value: Comparison
    """With only those sprites muted."""


def pacers(experiment: Experiment, muted: Outcome, reading: Reading) -> Pacers:
    """The fewest sprites whose muting changes that value at the end."""
    usual = experiment.settings

    def muting(sprites: frozenset[str]) -> Comparison:
        turned = replace(usual, muted=usual.muted | sprites)
        turned = turned if experiment.can_matter(turned) else usual
        return experiment.states.compare(reading, usual.frames, usual, turned)

    needed = muted.left_out
    candidates = _sets_that_free_a_frame(experiment, needed)
    for sprites in itertools.islice(candidates, _MOST_SETS_TRIED):
        if muting(sprites).differs:
            return Pacers(sprites, True, muting(sprites))
    tried_all = next(candidates, None) is None
    for name in () if tried_all else sorted(needed):
        if muting(needed - {name}).differs:
            needed -= {name}
    return Pacers(needed, tried_all, muting(needed))
