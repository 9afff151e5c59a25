"""What a loop did with the extra rounds that it was given.

Whatever piles up there does so within a frame, where nothing else runs. So chaos later in the game
cannot put a loop under suspicion.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from throttlecheck.compiler.loops import is_loop
from throttlecheck.compiler.opcodes import WRITES
from throttlecheck.compiler.writes import Part
from throttlecheck.experiments.bodies import picks_at_random
from throttlecheck.linting.findings import COUNTED_LOOPS, SECOND, Finding
from throttlecheck.linting.history import History, Items
from throttlecheck.linting.readers import read_by
from throttlecheck.loopwatch import VisitRecord
from throttlecheck.project.model import Project

PILE = 2
"""Changing passes in one frame. A single one may only be a frame gained at a poll."""
_LONG_PASS_GAIN = 4
_CLEAR_GAP = 0.2
"""The share by which two numbers must differ, for a loop that comes to rest."""
_LEAST_GAP = 1e-6
"""Below this, two numbers differ only by rounding."""
_LIMITED_BY_SCRATCH = ("position", "size", "clones")
_OVERFLOWS = ("Infinity", "-Infinity")


def is_clear_gap(a: Any, b: Any) -> bool:
    a, b = (each.length if isinstance(each, Items) else each for each in (a, b))
    if isinstance(a, str) or isinstance(b, str) or None in (a, b):
        return True
    return bool(abs(a - b) > _CLEAR_GAP * max(abs(a), abs(b)))


def _gap(a: Any, b: Any) -> float:
    is_numeric = all(type(each) in (int, float) for each in (a, b))
    return abs(a - b) if is_numeric else math.inf if a != b else 0


def _all_changes(visits: Iterable[VisitRecord], at: int) -> int:
    return sum(each.changes[at] + each.extra_changes[at] for each in visits)


class Loop:
    """A loop's blocks, and its visits as saved."""

    def __init__(self, project: Project, finding: Finding, visits: list[VisitRecord]) -> None:
        self.project, self.finding, self.visits = project, finding, visits
        self.sprite, first = finding.locate(project)
        self.body = list(self.sprite.walk(first))
        self.has_long_passes = any(
            is_loop(block) or block.opcode in ("procedures_call", "event_broadcastandwait")
            for block in self.body
        )
        """A loop inside it can spread one pass over many frames."""

    def works_for_long(self, at: int | None) -> bool:
        """Whether one visit spent a second's frames on changing that part, or on any passes."""
        is_under_way = at is None or self.has_long_passes
        frames = Counter(
            each.visit
            for each in self.visits
            if (is_under_way and not each.passes)
            or (each.passes if at is None else each.changes[at])
        )
        return max(frames.values(), default=0) >= SECOND

    def is_suspect(self) -> bool:
        if self.finding.counts_passes and self.works_for_long(None):
            return True
        if self.finding.is_counted:
            return False
        is_unfinished = bool(self.visits) and not any(each.passes for each in self.visits)
        return any(any(each.changes) for each in self.visits) or (
            is_unfinished and self.has_long_passes
        )

    def ends_the_game(self) -> bool:
        after = self.sprite.stack(self.sprite.blocks[self.finding.block].next)
        return any(
            block.opcode == "control_stop" and self.sprite.constant(block, "STOP_OPTION") == "all"
            for block in (*self.body, *after)
        )

    def arbitrary_parts(self) -> list[Part]:
        """What no player could tell to be wrong: the place of a sprite that walks off in a random
        direction, and which of its costumes comes first if it changes them in every frame."""
        scripts = [list(self.sprite.walk(top.id)) for top in self.sprite.scripts]
        entrances = (
            b for each in scripts if "looks_show" in {b.opcode for b in each} for b in each
        )
        wanders = any(each.opcode == "motion_movesteps" for each in self.body) and any(
            block.opcode in WRITES["direction"] and picks_at_random(self.sprite, block)
            for block in (*self.body, *entrances)
        )
        name = self.sprite.name
        place = [Part(name, "position", "x"), Part(name, "position", "y"), Part(name, "direction")]
        return [part for part in self.finding.piles if part.kind == "costume"] + place * wanders

    def is_fenced(self, part: Part) -> bool:
        """Only Scratch's own limits can stop it, such as the edge of the stage."""
        read = {each for block in self.body for each in read_by(self.project, self.sprite, block)}
        homes_in = any(block.opcode == "sensing_distanceto" for block in self.body)
        is_limited = part.kind in _LIMITED_BY_SCRATCH
        return is_limited and not homes_in and read.isdisjoint(self.finding.piles)


class Race:
    """One part that the loop builds on, as saved and with the loop unthrottled."""

    def __init__(self, loop: Loop, at: int, saved: History, raced: History) -> None:
        self._loop, self.at, self._raced = loop, at, raced
        self.part = loop.finding.piles[at]
        self._series = saved.values[self.part], raced.values[self.part]
        self._last = len(saved.frames)
        self.frames = self._piling_frames()
        """In which it piled up."""

    def _piling_frames(self) -> list[int]:
        visits, at = self._raced.visits, self.at
        if frames := [each.frame for each in visits if each.extra_changes[at] >= PILE]:
            return frames
        # Passes too long for one frame show as a higher rate for each frame spent in the loop.
        usual = self._loop.visits
        done = _all_changes(visits, at)
        gains = done * len(usual) >= _LONG_PASS_GAIN * (_all_changes(usual, at) + 0.5) * len(visits)
        if self._loop.has_long_passes and done >= PILE and gains:
            return [each.frame for each in visits if _all_changes([each], at)]
        return []

    def values_at(self, frame: int) -> tuple[Any, Any] | None:
        """Of the first member whose values differ there. Clones pair up by age."""
        pairs = zip(*(series[frame - 1] for series in self._series), strict=False)
        return next((pair for pair in pairs if _gap(*pair) > _LEAST_GAP), None)

    def _is_fenced(self) -> bool:
        at_end = self.values_at(self._last)
        return self._loop.is_fenced(self.part) or bool(at_end and at_end[1] in _OVERFLOWS)

    def has_own_end(self) -> bool:
        """Whether the loop stopped the pile by itself, as a count that reaches its goal does."""
        visits, at = self._raced.visits, self.at
        rests = any(each.extra_changes[at] and each.at_rest[at] for each in visits)
        if any(each.ending == "left" for each in visits) or (rests and not self._is_fenced()):
            return True
        series, last = self._series[1], self.frames[-1]
        stopped_early = last < self._last and series[last] == series[-1]
        # It may have left in a frame's own rounds, or the run as saved may have caught up with it.
        finishes = self._loop.finding.habit == "finishes"
        if self._loop.finding.is_counted or (finishes and stopped_early):
            return True
        # If the two are alike at once, the game wiped the value, as `stop all` does a clone's.
        catches_up = stopped_early and self.values_at(last + 1) and not self.values_at(self._last)
        return bool(catches_up) and not self._is_fenced()

    def reappears(self) -> bool:
        """Whether it raced until its own blocks drew something, as a hidden fall that restarts."""
        visits = self._raced.visits
        return any(each.ending == "held" and each.extra_changes[self.at] for each in visits)

    def _is_gated(self) -> bool:
        """The game decides which passes act, as with fuel that burns while a key is down."""
        return any(each.idle_passes for each in self._loop.visits)

    def runs_away(self) -> list[int]:
        """The frames in which to quote it, best first, if the value is itself the harm."""
        if not self.has_own_end():
            return [
                each
                for each in (self._last, self.frames[-1], self.frames[0])
                if self.values_at(each)
            ]
        at_end = self.values_at(self._last)
        is_counted = self._loop.finding.opcode in COUNTED_LOOPS
        matters = not is_counted and (self._is_gated() or self._loop.ends_the_game())
        return [self._last] if at_end and is_clear_gap(*at_end) and matters else []

    def gains_a_second(self) -> bool:
        """Whether racing could bring its own end that much nearer."""
        if self._loop.works_for_long(self.at):
            return True
        differs = (bool(self.values_at(frame)) for frame in range(self.frames[0], self._last + 1))
        lasts = (len(list(streak)) for is_apart, streak in groupby(differs) if is_apart)
        is_data = self.part.kind == "variable"
        return is_data and self._is_gated() and max(lasts, default=0) >= SECOND
