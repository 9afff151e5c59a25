"""The inputs that `compare` tries, the cheapest first."""

import itertools
import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from throttlecheck.comparing.edits import branches_of
from throttlecheck.comparing.pair import Pair
from throttlecheck.errors import LimitError
from throttlecheck.inputs import Button, Input, InputScript, Key, Mouse, SeededScript
from throttlecheck.runners.players import explore
from throttlecheck.searching.goals import BlockKey
from throttlecheck.searching.search import WORK_PER_EFFORT, search

_SEARCHES = (0.04, 0.36)
"""Shares of the effort. Most differences lie near the start, so a short search goes first."""
_SHARE_FOR_VARIATIONS = 0.3
_VARIATIONS_PER_EFFORT = 100
_LONG_WAIT = 5
"""In lengths of a plain input."""
_GLANCE = SeededScript(0, 30, ())


def _later(inputs: Iterable[Input], frames: int) -> list[Input]:
    return [each._replace(frame=each.frame + frames) for each in inputs]


def _until(script: SeededScript, frame: int) -> list[Input]:
    return [each for each in script.inputs if each.frame <= frame]


def _restarted(script: SeededScript, frame: int, then: SeededScript) -> SeededScript:
    """A block that only resets something shows in the second game, and not in the first."""
    inputs = [*_until(script, frame), Button(frame + 1, "flag"), *_later(then.inputs, frame + 1)]
    return SeededScript(script.seed, frame + 1 + then.frames, inputs)


def _at_once(script: SeededScript) -> SeededScript:
    """All that goes down early in it is down from the first frame, which no player tries."""
    early = _until(script, _GLANCE.frames)
    downs = [each for each in early if isinstance(each, Key | Mouse) and each.down]
    return SeededScript(script.seed, _GLANCE.frames, [each._replace(frame=1) for each in downs])


class Candidates:
    """Each must have been played before the next is asked for."""

    def __init__(self, pair: Pair, effort: float) -> None:
        self._pair, self._effort = pair, effort
        self._changed: list[set[BlockKey]] = [set(), set()]
        self._aims: list[list[BlockKey]] = [[], []]
        for edit, side in itertools.product(pair.edits, (0, 1)):
            for block in (edit.old, edit.new)[side]:
                name = pair.names_in_new[edit.sprite or ""] if side else edit.sprite or ""
                # A hat runs with the block below it, and a condition matters by what it lets run.
                near = block.id, block.next, *branches_of(block).values()
                self._changed[side].update((name, each) for each in near[:2] if each)
                self._aims[side] += ((name, each) for each in near if each)
        self._sides = (0, 1) if self._aims[1] else (0,)
        self._played: list[SeededScript] = []
        self._promising: list[SeededScript] = []
        """Those that ran a changed block."""

    def _in_old_names(self, side: int, inputs: InputScript) -> InputScript:
        return self._pair.renaming.inputs(inputs, for_new=False) if side else inputs

    def _explored(self, side: int, seed: int) -> SeededScript:
        settings = replace(self._pair.settings, seed=seed)
        inputs = self._in_old_names(side, explore(self._pair.sides[side], settings))
        return SeededScript(seed, settings.frames, inputs)

    def _searched(self) -> Iterator[SeededScript]:
        pair, seed = self._pair, self._pair.settings.seed
        yield from (self._explored(side, seed) for side in (0, 1))
        yield _at_once(self._explored(0, seed))
        for (number, share), side in itertools.product(enumerate(_SEARCHES), self._sides):
            settings = replace(pair.settings, seed=(seed + 1000 * number) % 2**32)
            effort = self._effort * share / len(self._sides)
            # An input that passes a limit is noted when it is played.
            with suppress(LimitError):
                found = search(pair.sides[side], settings, effort, self._aims[side]).scripts
                for each in found:
                    yield each._replace(inputs=self._in_old_names(side, each.inputs))

    def _varied(self) -> Iterator[SeededScript]:
        """Running a block is not enough: it must run where the edit makes a difference."""
        pair = self._pair
        share = random.Random(f"compare {pair.settings.seed}").random
        limit = pair.work + self._effort * _SHARE_FOR_VARIATIONS * WORK_PER_EFFORT
        # The longest have mostly got furthest.
        bases = sorted(self._promising or self._played, key=lambda each: -each.frames)
        for turn in range(round(self._effort * _VARIATIONS_PER_EFFORT)):
            if pair.work > limit:
                return
            lap, way = divmod(turn, 4)
            base, seed = bases[lap % len(bases)], int(share() * 2**32)
            more = self._explored(self._sides[int(share() * len(self._sides))], seed)
            frame = base.frames if lap < len(bases) else int(share() * base.frames)
            if way == 0:
                inputs = [*_until(base, frame), *_later(more.inputs, frame)]
                yield SeededScript(base.seed, frame + more.frames, inputs)
            elif way == 1:
                yield _restarted(base, int(share() * base.frames), base)
            elif way == 2:
                yield SeededScript(base.seed, frame + _LONG_WAIT * more.frames, _until(base, frame))
            else:
                yield base._replace(seed=seed)

    def __iter__(self) -> Iterator[SeededScript]:
        pair = self._pair
        # With no edit, only a name can matter, and any input that runs its block shows that.
        for script in itertools.chain(self._searched(), self._varied() if pair.edits else ()):
            if script not in self._played:
                self._played.append(script)
                # A new game would wipe out the end that is to be compared.
                is_restarted = pair.observe != "end"
                yield _restarted(script, script.frames, _GLANCE) if is_restarted else script
                ran = zip(self._changed, pair.last_ran, strict=True)
                if any(not changed.isdisjoint(blocks) for changed, blocks in ran):
                    self._promising.append(script)
