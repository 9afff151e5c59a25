"""Judges one loop, by releasing it.

It is confirmed if a value piles up with the passes that it gains, and it would not have come to the
same end anyway. The pile is seen within a frame, where nothing else runs, so chaos later in the
game cannot confirm a loop.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from throttlecheck.compiler.writes import Part
from throttlecheck.experiments import knobs
from throttlecheck.experiments.bodies import draws_or_waits, is_loop
from throttlecheck.experiments.movers import hidden_movers
from throttlecheck.linting.findings import COUNTED_LOOPS, Evidence, Finding
from throttlecheck.linting.flow import read_by
from throttlecheck.linting.history import History, Items, history_of
from throttlecheck.loopwatch import LoopWatch, Site, VisitRecord
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings

_PILE = 2
"""Changing passes in one frame. A single one may only be a frame gained at a poll."""
_LONG_PASS_GAIN = 4
_CLEAR_GAP = 0.2
"""The share by which two numbers must differ, for a loop that comes to rest."""
_LEAST_GAP = 1e-6
"""Below this, two numbers differ only by rounding."""
_ONE_STEP = 20
"""Pixels or degrees that a sprite may gain in the one frame in which it appears."""
_RARE_PACER = 0.1
_LIMITED_BY_SCRATCH = ("position", "size", "clones")
_OVERFLOWS = ("Infinity", "-Infinity")
_DATA = ("variable", "list", "clones")


def site_of(loop: Finding) -> Site:
    return Site(loop.sprite, loop.block, loop.piles)


def release_of(loop: Finding, settings: Settings) -> LoopWatch:
    """A budget of a few rounds would leave no room to see anything pile up."""
    usual = max(settings.rounds, Settings().rounds)
    return LoopWatch((site_of(loop),), usual, 4 * (usual + 1) - 1)


def _changes(passes: Iterable[list[int]], at: int) -> int:
    return sum(at in changed for changed in passes)


def _shown(value: Any) -> Any:
    return value.length if isinstance(value, Items) else value


def _is_clear_gap(evidence: Evidence) -> bool:
    a, b = evidence.as_saved, evidence.released
    if isinstance(a, str) or isinstance(b, str) or None in (a, b):
        return True
    return bool(abs(a - b) > _CLEAR_GAP * max(abs(a), abs(b)))


def _gap(a: Any, b: Any) -> float:
    is_numeric = all(type(each) in (int, float) for each in (a, b))
    return abs(a - b) if is_numeric else math.inf if a != b else 0


def _evidence(
    part: Part, frames: Iterable[int], saved: History, other: History, least: float = _LEAST_GAP
) -> Evidence | None:
    """From the first of `frames` in which the values differ. Clones pair up by age."""
    for frame in frames:
        pairs = zip(saved.values[part][frame - 1], other.values[part][frame - 1], strict=False)
        for member, (a, b) in enumerate(pairs):
            if _gap(a, b) > least:
                return Evidence(part, member > 0, frame, _shown(a), _shown(b))
    return None


class Case:
    """One loop, as saved and released."""

    def __init__(
        self, loop: Finding, trial: Trial, saved: History, visits: list[VisitRecord]
    ) -> None:
        self._loop, self._trial, self._saved, self._visits = loop, trial, saved, visits
        self._project = trial.loaded.project
        self._sprite, first = loop.locate(self._project)
        self._body = list(self._sprite.walk(first))
        self._last = trial.settings.frames

    def _has_long_passes(self) -> bool:
        """A loop inside it can spread one pass over many frames."""
        return any(
            is_loop(block) or block.opcode in ("procedures_call", "event_broadcastandwait")
            for block in self._body
        )

    def is_suspect(self) -> bool:
        passes = [changed for visit in self._visits for changed in visit.passes]
        return any(passes) or (bool(self._visits) and not passes and self._has_long_passes())

    def _piling_frames(self, released: History, at: int) -> list[int]:
        visits = released.visits
        if frames := [each.frame for each in visits if _changes(each.released, at) >= _PILE]:
            return frames
        # Passes too long for one frame show as a higher rate for each frame spent in the loop.
        done, usual = (
            sum(_changes(each.passes + each.released, at) for each in run)
            for run in (visits, self._visits)
        )
        gains = done * len(self._visits) >= _LONG_PASS_GAIN * (usual + 0.5) * len(visits)
        if self._has_long_passes() and done >= _PILE and gains:
            return [each.frame for each in visits if _changes(each.passes + each.released, at)]
        return []

    def _ends_the_game(self) -> bool:
        after = self._sprite.stack(self._sprite.blocks[self._loop.block].next)
        return any(
            block.opcode == "control_stop" and self._sprite.constant(block, "STOP_OPTION") == "all"
            for block in (*self._body, *after)
        )

    def _is_fenced(self, part: Part) -> bool:
        """Only Scratch's own limits can stop it, such as the edge of the stage."""
        read = {
            each for block in self._body for each in read_by(self._project, self._sprite, block)
        }
        homes_in = any(block.opcode == "sensing_distanceto" for block in self._body)
        return (
            part.kind in _LIMITED_BY_SCRATCH and not homes_in and read.isdisjoint(self._loop.piles)
        )

    def _goes_unseen(self, part: Part, released: History) -> bool:
        """A loop that paces itself while its sprite shows is harmless while that is hidden, if the
        sprite never shows the difference and no block reads it."""
        if part.kind in _DATA or not any(each.was_held for each in self._visits):
            return False
        blocks = ((each, block) for each in self._project.sprites for block in each.blocks.values())
        if any(part in read_by(self._project, *each) for each in blocks):
            return False
        shown = [n for n, names in enumerate(self._saved.showing, 1) if part.sprite in names]
        least = 0 if part.kind == "costume" else _ONE_STEP
        return _evidence(part, shown, self._saved, released, least) is None

    def _runs_away(self, released: History, at: int) -> Evidence | None:
        part, frames = self._loop.piles[at], self._piling_frames(released, at)
        leaves = any(each.left for each in released.visits)
        is_counted = leaves and self._loop.opcode in COUNTED_LOOPS
        if not frames or is_counted or self._goes_unseen(part, released):
            return None
        rests = any(
            _changes(each.released, at) and at not in each.released[-1] for each in released.visits
        )
        at_end = _evidence(part, [self._last], self._saved, released)
        is_fenced = self._is_fenced(part) or bool(at_end and at_end.released in _OVERFLOWS)
        if leaves or (rests and not is_fenced):
            # It has an end of its own. Speed then matters only if the game decides which passes
            # count, as with fuel that burns while a key is down, or if that end is the game's.
            is_gated = any(not changed for each in self._visits for changed in each.passes)
            matters = at_end and _is_clear_gap(at_end) and (is_gated or self._ends_the_game())
            return at_end if matters else None
        series = released.values[part]
        stopped_early = frames[-1] < self._last and series[frames[-1]] == series[-1]
        if stopped_early and not at_end and not is_fenced:
            # The run as saved has caught up with it.
            return None
        return at_end or _evidence(part, (frames[-1], *frames), self._saved, released)

    def _pacers(self, at: int) -> tuple[str, ...]:
        frames = {each.frame for each in self._visits if _changes(each.passes, at)}
        held = [
            self._saved.frames[number - 1]
            for number in frames or {each.frame for each in self._visits}
        ]
        held = [frame for frame in held if frame.exit == "redraw"]
        asked = Counter(name for frame in held for name in {name for name, _ in frame.requests})
        ranked = sorted(asked, key=lambda name: (-asked[name], name))
        return tuple(name for name in ranked if asked[name] >= _RARE_PACER * asked[ranked[0]])

    def _on_a_faster_machine(self, at: int) -> Finding | None:
        saved, part = self._saved, self._loop.piles[at]
        unheld = [each for each in self._visits if saved.frames[each.frame - 1].exit == "budget"]
        piles = [each.frame for each in unheld if _changes(each.passes, at) >= _PILE]
        if not piles and self._has_long_passes() and len(unheld) >= _PILE:
            piles = [each.frame for each in unheld]
        if not piles:
            return None
        project, settings = self._project, self._trial.settings
        faster = history_of(self._trial.under(knobs.budget(project, settings)), [part])
        value = _evidence(part, (self._last, piles[-1], piles[0]), saved, faster)
        movers = hidden_movers(project, saved.blocks_run, saved.showing[piles[-1] - 1])
        found = replace(self._loop, effect="machine", value=value, hidden_movers=tuple(movers))
        return found if value else None

    def verdict(self) -> Finding:
        loop = self._loop
        released = history_of(self._trial, loop.piles, release_of(loop, self._trial.settings))
        judged = [(at, self._runs_away(released, at)) for at in range(len(loop.piles))]
        # A variable is easier to follow than a position, and a clear gap than a slight one.
        ranked = sorted(
            ((at, value) for at, value in judged if value),
            key=lambda each: (not _is_clear_gap(each[1]), each[1].part.kind != "variable"),
        )
        if not ranked:
            return loop
        at, value = ranked[0]
        pacers = self._pacers(at)
        frames = self._piling_frames(released, at)
        is_hidden = all(loop.sprite not in released.showing[frame - 1] for frame in frames)
        loop = replace(loop, while_hidden=is_hidden and draws_or_waits(self._body))
        borrowed = replace(loop, effect="borrowed", value=value) if pacers else None
        found = self._on_a_faster_machine(at) or borrowed
        return replace(found, confirmed=True, pacers=pacers) if found else loop
