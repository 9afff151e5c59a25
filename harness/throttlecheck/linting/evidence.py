"""Turns a harm into the pair of plain `run` commands that shows it best."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.experiments.comparisons import Comparison, States, with_same_picks
from throttlecheck.experiments.readings import EVENTS, Reading, differing_readings, same
from throttlecheck.linting.findings import SECOND, Evidence
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings


class Harm(NamedTuple):
    part: Part
    frames: list[int]
    """In which to look for it, best first."""
    readings: Mapping[int, Reading] | None = None
    """By frame, if a certain member of the family showed it."""
    is_sooner: bool = False
    """The run as saved may get there too."""


def _leans_alike(a: Comparison, b: Comparison) -> bool:
    try:
        first, second = (float(each.values[1]) - float(each.values[0]) for each in (a, b))
    except TypeError, ValueError:
        return False
    return first * second > 0


class Witness:
    def __init__(self, trial: Trial, media: bool) -> None:
        self._trial, self._media, self._states = trial, media, States(trial, media)

    def _differences(self, harm: Harm, usual: Settings, other: Settings) -> Iterator[Comparison]:
        for settings in (usual, other):
            self._states.prepare(settings, harm.frames)
        for frame in harm.frames:
            a, b = self._states.at(usual, frame), self._states.at(other, frame)
            known = harm.readings and [harm.readings[frame]]
            for reading in known or differing_readings(harm.part, a, b):
                if (found := self._states.compare(reading, frame, usual, other)).differs:
                    yield found

    def evidence(self, harm: Harm, *pair: Settings) -> Evidence | None:
        """If the random stream shifted, the difference must be there with the same picks."""
        for settings in pair:
            self._states.prepare(settings, harm.frames)
        draws = (
            {self._states.at(each, frame).random_draws for each in pair} for frame in harm.frames
        )
        if any(len(counts) > 1 for counts in draws):
            pair = tuple(map(with_same_picks, pair))
        found = next(self._differences(harm, *pair), None)
        return found and Evidence.of(found)

    def _stays_hidden(self, settings: Settings, sprites: Collection[str], last: int) -> bool:
        """Most sprites `show` themselves, and then `--hide` has not hidden them."""
        with self._trial.under(settings).start(media=self._media) as run:
            for frame in run.frames(last):
                if any(each.visible and each.name in sprites for each in frame.targets):
                    return False
        self._states.keep(settings, frame)
        return True

    def by_hiding(self, value: Evidence, pacers: Collection[str]) -> Evidence | None:
        """The same harm from a run in which the pacers hide, which a child can bring about."""
        (usual, raced), (reading, frame, *_) = value.settings, value.comparison
        if not {each.name for each in self._trial.loaded.project.sprites[1:]}.issuperset(pacers):
            return None
        hidden = replace(raced, unthrottled=usual.unthrottled, hidden=usual.hidden | {*pacers})
        if not self._stays_hidden(hidden, pacers, frame):
            return None
        found = self._states.compare(reading, frame, usual, hidden)
        if same(found.values[1], value.released):
            return Evidence.of(found)
        if not _leans_alike(found, value.comparison):
            return None
        # Lost touches would change the value at one round a frame too, and so might shifted picks.
        slow = (each.with_rounds(1) for each in (usual, hidden))
        drew = (self._states.at(each, frame).random_draws for each in (usual, hidden))
        is_by_chance = len(set(drew)) > 1 and not hidden.same_picks
        is_clean = not is_by_chance and not self._states.compare(reading, frame, *slow).differs
        return Evidence.of(found) if is_clean else None

    def caught_up(self, value: Evidence) -> Evidence | None:
        """For something that happens at one moment: the frame in which it happens as saved."""
        (usual, raced), reading = value.settings, value.comparison.reading
        if reading.part.kind not in ("visibility", "costume", "variable", *EVENTS):
            return None
        before = value.frame > 1 and self._states.at(raced, value.frame - 1)
        if before and same(reading.of(before), value.released):
            return None
        with self._trial.under(usual).start(media=self._media) as run:
            run.run_to(value.frame)
            for frame in run.frames(usual.frames):
                if same(reading.of(frame), value.released):
                    # So soon, it is an earlier time of something that happens again and again.
                    if frame.number - value.frame < SECOND - 1:
                        return None
                    self._states.keep(usual, frame)
                    return Evidence.of(self._states.compare(reading, frame.number, *value.settings))
        return None
