"""Where each stretch of play starts. Work goes to the kinds of start that have lately paid."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from throttlecheck.searching.playthrough import Playthrough
from throttlecheck.searching.tactics import Tactic

_MEMORY = 0.25
_MOST_PAUSED, _FADING = 3, 0.9


class Start(Enum):
    RESUME = auto()
    """A playthrough that was paused, which needs no replay."""
    GOAL = auto()
    """The moment that came nearest to a block that has not run."""
    AFRESH = auto()
    NOVEL = auto()
    """A moment that first showed a block, a costume or a value."""
    PLACE = auto()
    """A moment at which an avatar was in a rarely visited part of the stage."""


_LEAST_SHARES = dict.fromkeys(Start, 0.15) | {Start.GOAL: 0.3}


class Schedule:
    """Stride scheduling: each kind has a clock that its work moves on, more slowly the better its
    recent results, and the earliest goes next."""

    def __init__(self) -> None:
        self._clocks = dict.fromkeys(Start, 0.0)
        self._results = dict.fromkeys(Start, 0.5)

    def choose(self, possible: Iterable[Start]) -> Start:
        chosen = min(possible, key=self._clocks.__getitem__)
        # A kind that was not possible for a while has no work owed to it.
        self._clocks = {kind: max(at, self._clocks[chosen]) for kind, at in self._clocks.items()}
        return chosen

    def charge(self, kind: Start, work: float, result: float) -> None:
        """`result` is from 0 to 1."""
        self._results[kind] += _MEMORY * (result - self._results[kind])
        self._clocks[kind] += work / (_LEAST_SHARES[kind] + self._results[kind])


@dataclass
class Paused:
    play: Playthrough
    tactic: Tactic | None
    promise: float


class Bench:
    """The few playthroughs that are kept running: those that ran most, until they go stale."""

    def __init__(self) -> None:
        self._paused: list[Paused] = []

    def __bool__(self) -> bool:
        return bool(self._paused)

    def pause(self, play: Playthrough, tactic: Tactic | None) -> None:
        promise = int(np.count_nonzero(play.counts)) * _FADING**play.dry_spells
        self._paused.append(Paused(play, tactic, promise))
        self._paused.sort(key=lambda each: -each.promise)
        del self._paused[_MOST_PAUSED:]

    def take(self) -> Paused:
        return self._paused.pop(0)
