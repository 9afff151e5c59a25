"""Unthrottles one loop, and looks for harm.

There is harm if a variable or a list runs away, or if the racing changes something that a player
sees or hears. If the loop only gets to its own end sooner, that must be by a second or more.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.compiler.opcodes import DEFINITION, HATS
from throttlecheck.compiler.writes import Part
from throttlecheck.experiments import knobs
from throttlecheck.experiments.changes import monitored_parts
from throttlecheck.experiments.comparisons import with_same_picks
from throttlecheck.experiments.readings import DATA
from throttlecheck.linting.evidence import Harm
from throttlecheck.linting.findings import SECOND, Finding, Write
from throttlecheck.linting.history import History, history_of
from throttlecheck.linting.noticing import Lookout, first_notices
from throttlecheck.linting.racing import Loop, Race, is_clear_gap
from throttlecheck.linting.readers import readers_of
from throttlecheck.loopwatch import LoopWatch, Site
from throttlecheck.runners.steering import extra_budget
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings

_GLIMPSE = 3
"""Frames for which something must look different. A poll can gain one or two without racing."""


def site_of(loop: Finding) -> Site:
    return Site(loop.sprite, loop.block, loop.piles)


def unthrottling(loop: Finding, trial: Trial) -> tuple[Settings, LoopWatch]:
    """In a frame that nothing ends, the watch also gives the loop a faster computer's rounds."""
    settings = trial.settings
    faster = knobs.budget(trial.loaded.project, replace(settings, rounds=extra_budget(settings)))
    unthrottled = replace(settings, unthrottled=settings.unthrottled | {loop.loop})
    return unthrottled, LoopWatch((site_of(loop),), faster.rounds)


class Lead(NamedTuple):
    harm: Harm
    at: int | None
    """The part whose pile led to it, by its place among the loop's. None if only passes count."""


class Probe:
    """Making one runs the project, with the loop unthrottled."""

    def __init__(self, loop: Loop, trial: Trial, saved: History) -> None:
        self.loop, self.trial, self.saved = loop, trial, saved
        self._finding = finding = loop.finding
        self._readers, self._monitored = readers_of(loop.project), monitored_parts(loop.project)
        self.unthrottled, self._watch = unthrottling(finding, trial)
        self.raced = history_of(trial.under(self.unthrottled), finding.piles, self._watch)
        races = (Race(loop, at, saved, self.raced) for at in range(len(finding.piles)))
        self._races = [each for each in races if each.frames]
        self._plain = [each for each in self._races if self._speaks_for_itself(each.part)]
        self._drifting = [
            each
            for each in self._races
            if each not in self._plain and not each.has_own_end() and not each.reappears()
        ]
        """The poses and speeds that raced on, with no end of their own."""

    def _speaks_for_itself(self, part: Part) -> bool:
        """A speed or a scroll does not, nor does a pose: they matter by what they move."""
        if part.kind == "clones":
            return part.sprite in self.saved.clones_shown | self.raced.clones_shown
        if part.kind not in DATA:
            return False
        shown = {key for frame in self.saved.frames for key in frame.monitors}
        return part in map(self._monitored.get, shown) or part not in self._readers.steering

    def _noticed(self, since: int, is_sooner: bool = False, alone: bool = False) -> Harm | None:
        """With `alone`, nothing but the loop's own sprite can show the harm."""
        finding, trial = self._finding, self.trial
        others = {*self._monitored.values()} - {*finding.writes, *self._readers.steering}
        lookout = Lookout(
            since,
            SECOND if is_sooner else _GLIMPSE,
            self._monitored,
            unseen_data=others if finding.piles else (),
            sprite=finding.sprite if alone else None,
            arbitrary=self.loop.arbitrary_parts(),
        )
        usual, turned = trial.settings, self.unthrottled
        frames = zip(self.saved.frames, self.raced.frames, strict=True)
        if any(a.random_draws != b.random_draws for a, b in frames):
            usual, turned = with_same_picks(usual), with_same_picks(turned)
        with (
            trial.under(usual).start(media=not alone) as before,
            trial.under(turned).start(media=not alone, loops=self._watch) as after,
        ):
            pairs = zip(before.frames(usual.frames), after.frames(usual.frames), strict=True)
            found = first_notices(pairs, lookout)
        # What comes sooner is best quoted as it happens, and what drifts once the gap has grown.
        readings = {each.frame: each.reading for each in (found if is_sooner else reversed(found))}
        return Harm(found[0].reading.part, list(readings), readings, is_sooner) if found else None

    def _runaways(self) -> list[Lead]:
        def rank(race: Race) -> tuple[bool, bool]:
            """A clear gap is easier to follow than a slight one, and a variable than a list."""
            values = race.values_at(race.runs_away()[0])
            return not (values and is_clear_gap(*values)), race.part.kind != "variable"

        races = sorted((each for each in self._plain if each.runs_away()), key=rank)
        return [Lead(Harm(each.part, each.runs_away()), each.at) for each in races]

    def _drift(self) -> Iterator[Lead]:
        races, own = self._drifting, self._finding.sprite
        # With no reader, another sprite could differ only by a frame that the loop gained.
        alone = all(each.part.sprite == own and not self._readers.of(each.part) for each in races)
        if races and (harm := self._noticed(min(each.frames[0] for each in races), alone=alone)):
            yield Lead(harm, next((each for each in races if each.part == harm.part), races[0]).at)

    def _head_start(self) -> Iterator[Lead]:
        ending = (each for each in self._races if each not in self._drifting)
        at = next((each.at for each in ending if each.gains_a_second()), None)
        counts = self._finding.counts_passes and self.loop.works_for_long(None)
        since = self.loop.visits[0].frame
        if (at is not None or counts) and (harm := self._noticed(since, is_sooner=True)):
            yield Lead(harm, at)

    def leads(self) -> Iterator[Lead]:
        """The plainest first. The later kinds cost two more runs each."""
        yield from self._runaways()
        yield from self._drift()
        yield from self._head_start()

    def entrances_missed(self) -> list[Write]:
        """If the loop's sprite raced about but never showed, the harm may wait at its `show`."""
        sprite = self.loop.sprite
        has_moved = any(each.part[:2] == (sprite.name, "position") for each in self._races)
        if not has_moved or any(sprite.name in each for each in self.saved.showing):
            return []
        scripts = (top for top in sprite.scripts if top.opcode in (*HATS, DEFINITION))
        shows = (b for top in scripts for b in sprite.walk(top.next) if b.opcode == "looks_show")
        return [Write(sprite.name, each.id, ()) for each in shows]

    def read_elsewhere(self) -> Part | None:
        """Something that drifted, and that another sprite reads, perhaps later in the game."""
        parts = (each.part for each in self._drifting)
        return next(
            (each for each in parts if self._readers.of(each) - {self._finding.sprite}), None
        )
