"""Moves the random stream before each turn, as `picks.py` lays down.

`instrumentation/picks.js` does the same in the editor.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from throttlecheck.engine.chance import Chance
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Thread
from throttlecheck.picks import SPARE_STRIDE, PickPlan, spare_start


class Dealer:
    def __init__(self, chance: Chance, plan: PickPlan) -> None:
        self._chance, self._plan = chance, plan
        self._spare_start = cache(spare_start)
        self.starts: dict[str, list[int]] = {}
        """As in a `PickPlan`, for this run so far."""
        self._numbers: dict[int, int] = {}
        """Of the clones that have drawn, by serial."""
        self._clones_numbered: Counter[str] = Counter()
        self._target: Target | None = None
        self._key, self._draws, self._position = "", 0, 0
        self._begin_turn(None)

    def deal(self, turns: Iterator[tuple[int, Thread]]) -> Iterator[tuple[int, Thread]]:
        """Passes on one round's turns. What is drawn between rounds has the empty key."""
        for place, thread in turns:
            self._begin_turn(thread)
            yield place, thread
        self._begin_turn(None)

    def _key_of(self, thread: Thread) -> str:
        target, number = thread.target, 0
        if target.is_clone:
            number = self._numbers.get(target.serial) or self._clones_numbered[target.name] + 1
        for script, latest in target.threads.items():
            if latest is thread:
                return f"{target.name}\n{number}\n{script.hat.id}"
        return ""

    def _note_draws(self) -> None:
        self.starts.setdefault(self._key, []).append(self._position)
        if (target := self._target) and target.is_clone and target.serial not in self._numbers:
            self._clones_numbered[target.name] += 1
            self._numbers[target.serial] = self._clones_numbered[target.name]

    def _begin_turn(self, thread: Thread | None) -> None:
        if self._chance.draws != self._draws:
            self._note_draws()
        self._target, self._key = (thread.target, self._key_of(thread)) if thread else (None, "")
        self._position = self._draws = self._chance.draws
        if self._plan.mode != "note":
            self._position = self._planned_position(self._key)
            self._chance.seek(self._position)

    def _planned_position(self, key: str) -> int:
        turn = 0 if self._plan.mode == "fixed" else len(self.starts.get(key, ()))
        known = self._plan.starts.get(key, ())
        return known[turn] if turn < len(known) else self._spare_start(key) + turn * SPARE_STRIDE
