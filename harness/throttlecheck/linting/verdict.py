"""Judges one loop, by unthrottling it.

It is confirmed if a variable or a list runs away, or if its racing changes something that a player
sees or hears. If the loop only gets to its own end sooner, that must be by a second or more.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.compiler.opcodes import DEFINITION, HATS
from throttlecheck.compiler.writes import Part
from throttlecheck.experiments import knobs
from throttlecheck.experiments.bodies import draws_or_waits
from throttlecheck.experiments.changes import monitored_parts
from throttlecheck.experiments.comparisons import with_same_picks
from throttlecheck.experiments.movers import hidden_movers
from throttlecheck.experiments.readings import DATA
from throttlecheck.linting.evidence import Harm, Witness
from throttlecheck.linting.findings import CONFIRMED, SECOND, Finding, Write
from throttlecheck.linting.history import History, history_of
from throttlecheck.linting.noticing import Lookout, first_notices
from throttlecheck.linting.racing import PILE, Loop, Race, is_clear_gap
from throttlecheck.linting.readers import readers_of
from throttlecheck.loopwatch import LoopWatch, Site, VisitRecord
from throttlecheck.runners.steering import extra_budget
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

_RARE_PACER = 0.1
_GLIMPSE = 3
"""Frames for which something must look different. A poll can gain one or two without racing."""


def site_of(loop: Finding) -> Site:
    return Site(loop.sprite, loop.block, loop.piles)


def probe_of(loop: Finding, trial: Trial) -> tuple[Settings, LoopWatch]:
    """Unthrottles the loop. In a frame that nothing ends, it gets a faster computer's rounds."""
    settings = trial.settings
    faster = knobs.budget(trial.loaded.project, replace(settings, rounds=extra_budget(settings)))
    unthrottled = replace(settings, unthrottled=settings.unthrottled | {loop.loop})
    return unthrottled, LoopWatch((site_of(loop),), faster.rounds)


class _Lead(NamedTuple):
    """A harm, and the part whose pile led to it, by its place among the loop's."""

    harm: Harm
    at: int | None


class Case:
    """One loop in one play of the project."""

    def __init__(
        self, finding: Finding, trial: Trial, saved: History, visits: list[VisitRecord]
    ) -> None:
        self._finding, self._trial, self._saved = finding, trial, saved
        self._project, self._settings = trial.loaded.project, trial.settings
        self.loop = Loop(self._project, finding, visits)
        self._unthrottled, self._watch = probe_of(finding, trial)

    def _shifts_picks(self, raced: History) -> bool:
        pairs = zip(self._saved.frames, raced.frames, strict=True)
        return any(a.random_draws != b.random_draws for a, b in pairs)

    def _speaks_for_itself(self, part: Part, raced: History) -> bool:
        """A speed or a scroll does not, nor does a pose: they matter by what they move."""
        if part.kind == "clones":
            return part.sprite in self._saved.clones_shown | raced.clones_shown
        if part.kind not in DATA:
            return False
        monitored = monitored_parts(self._project)
        shown = {key for frame in self._saved.frames for key in frame.monitors}
        is_shown = any(monitored.get(key) == part for key in shown)
        return is_shown or part not in readers_of(self._project).steering

    def _noticed(self, raced: History, since: int, is_sooner: bool, alone: bool) -> Harm | None:
        """With `alone`, nothing but the loop's own sprite can show the harm."""
        monitored, finding = monitored_parts(self._project), self._finding
        ignored = {*finding.writes, *readers_of(self._project).steering}
        lookout = Lookout(
            since,
            SECOND if is_sooner else _GLIMPSE,
            monitored,
            unseen_data={*monitored.values()} - ignored if finding.piles else (),
            sprite=finding.sprite if alone else None,
            cycling=[part for part in finding.piles if part.kind == "costume"],
        )
        pair = self._settings, self._unthrottled
        usual, turned = map(with_same_picks, pair) if self._shifts_picks(raced) else pair
        with (
            self._trial.under(usual).start(media=not alone) as before,
            self._trial.under(turned).start(media=not alone, loops=self._watch) as after,
        ):
            pairs = zip(before.frames(usual.frames), after.frames(usual.frames), strict=True)
            found = first_notices(pairs, lookout)
        # What comes sooner is best quoted as it happens, and what drifts once the gap has grown.
        readings = {each.frame: each.reading for each in (found if is_sooner else reversed(found))}
        return Harm(found[0].reading.part, list(readings), readings, is_sooner) if found else None

    def _leads(self, raced: History) -> Iterator[_Lead]:
        """The plainest first. Each after the values that run away costs two more runs."""
        races = [Race(self.loop, at, self._saved, raced) for at in range(len(self._finding.piles))]
        races = [each for each in races if each.frames]
        plain = [each for each in races if self._speaks_for_itself(each.part, raced)]
        runaways = [(each, frames) for each in plain if (frames := each.runs_away())]
        # A clear gap is easier to follow than a slight one, and a variable than a list.
        runaways.sort(
            key=lambda each: (
                not is_clear_gap(*each[0].values_at(each[1][0]) or (0, 0)),
                each[0].part.kind != "variable",
            )
        )
        yield from (_Lead(Harm(each.part, frames), each.at) for each, frames in runaways)
        endless = [
            each
            for each in races
            if each not in plain and not (each.has_own_end() or each.reappears())
        ]
        if endless:
            alone = not any(readers_of(self._project).reads(each.part) for each in endless)
            alone &= all(each.part.sprite == self._finding.sprite for each in endless)
            if harm := self._noticed(raced, min(e.frames[0] for e in endless), False, alone):
                own = (each for each in endless if each.part == harm.part)
                yield _Lead(harm, next(own, endless[0]).at)
        early = [each for each in races if each not in endless and each.gains_a_second()]
        counts = self._finding.counts_passes and self.loop.works_for_long(None)
        if (early or counts) and (
            harm := self._noticed(raced, self.loop.visits[0].frame, True, False)
        ):
            yield _Lead(harm, early[0].at if early else None)

    def _working_frames(self, at: int | None, exit_: str, least: int = 1) -> list[Frame]:
        """The frames as saved, with that exit, in which the loop changed the part so often."""
        visits = [
            each for each in self.loop.visits if self._saved.frames[each.frame - 1].exit == exit_
        ]
        working = [e for e in visits if (e.passes if at is None else e.changes[at]) >= least]
        if not working and self.loop.has_long_passes and len(visits) >= least:
            working = visits
        return [self._saved.frames[number - 1] for number in sorted({e.frame for e in working})]

    def _pacers(self, at: int | None) -> tuple[str, ...]:
        held = self._working_frames(at, "redraw")
        asked = Counter(name for frame in held for name in {name for name, _ in frame.requests})
        ranked = sorted(asked, key=lambda name: (-asked[name], name))
        return tuple(name for name in ranked if asked[name] >= _RARE_PACER * asked[ranked[0]])

    def _on_a_faster_machine(self, witness: Witness, lead: _Lead) -> Finding | None:
        if not (racing := [each.number for each in self._working_frames(lead.at, "budget", PILE)]):
            return None
        frames = (
            lead.harm.frames
            if lead.harm.readings
            else [*lead.harm.frames[:1], racing[-1], racing[0]]
        )
        faster = knobs.budget(self._project, self._settings)
        if not (value := witness.evidence(lead.harm._replace(frames=frames), faster)):
            return None
        ran, showing = self._trial.blocks_run_in(racing[-1]), self._saved.showing[racing[-1] - 1]
        movers = tuple(hidden_movers(self._project, ran, showing))
        return replace(self._finding, effect="machine", value=value, hidden_movers=movers)

    def _on_borrowed_time(self, witness: Witness, lead: _Lead) -> Finding | None:
        pacers = self._pacers(lead.at)
        if not pacers or not (value := witness.evidence(lead.harm, self._unthrottled)):
            return None
        return replace(
            self._finding, effect="borrowed", value=witness.by_hiding(value, pacers) or value
        )

    def race(self) -> History:
        return history_of(self._trial.under(self._unthrottled), self._finding.piles, self._watch)

    def entrances_missed(self, raced: History) -> list[Write]:
        """If the loop's sprite raced about but never showed, the harm may wait at its `show`."""
        sprite, piles = self.loop.sprite, self._finding.piles
        poses = [
            at for at, p in enumerate(piles) if p.kind == "position" and p.sprite == sprite.name
        ]
        has_raced = any(each.extra_changes[at] >= PILE for each in raced.visits for at in poses)
        if not has_raced or any(sprite.name in each for each in self._saved.showing):
            return []
        scripts = (top for top in sprite.scripts if top.opcode in (*HATS, DEFINITION))
        shows = (b for top in scripts for b in sprite.walk(top.next) if b.opcode == "looks_show")
        return [Write(sprite.name, each.id, ()) for each in shows]

    def verdict(self, raced: History) -> Finding | None:
        """The finding as confirmed, or None if no harm was seen."""
        for lead in self._leads(raced):
            witness = Witness(self._trial, media=lead.harm.part.kind == "sound")
            found = self._on_a_faster_machine(witness, lead) or self._on_borrowed_time(
                witness, lead
            )
            if found and found.value:
                frames = (self._working_frames(lead.at, each) for each in ("redraw", "budget"))
                showing = (self._saved.showing[each.number - 1] for some in frames for each in some)
                piled = None if lead.at is None else found.piles[lead.at]
                # A pass that moves a sprite is free only while that sprite is hidden.
                moves = (
                    piled is not None and piled.kind not in DATA and piled.sprite == found.sprite
                )
                is_hidden = moves or all(found.sprite not in each for each in showing)
                return replace(
                    found,
                    status=CONFIRMED,
                    pacers=self._pacers(lead.at),
                    while_hidden=is_hidden and draws_or_waits(self.loop.body),
                    caught_up=witness.caught_up(found.value) if lead.harm.is_sooner else None,
                    piled=piled,
                )
        return None
