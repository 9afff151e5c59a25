"""Counts a search's work from what ran, so that it stops at the same point on every machine.

A unit is about half a microsecond of one core.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from throttlecheck.compiler.program import Program
from throttlecheck.project.model import Block, Sprite
from throttlecheck.searching.goals import BlockKey
from throttlecheck.trace import Frame

_START, _FRAME, _THREAD, _STEP, _TARGET, _LOOK = 2000, 40, 4, 200, 6, 40_000
_OVERRUN = 1_000_000
_ITEMS_PER_UNIT = 200
_BLOCK = 0.15
_BY_PREFIX = {
    "sensing_touchingcolor": 50,
    "sensing_coloristouchingcolor": 50,
    "sensing_touchingobject": 10,
    "control_create_clone_of": 25,
    "motion_ifonedgebounce": 8,
    "pen_": 3,
    "motion_": 3,
    "looks_": 4,
    "event_": 6,
    "sound_": 3,
}
_BY_CLONE = {
    "sensing_touchingcolor": 2,
    "sensing_coloristouchingcolor": 2,
    "sensing_touchingobject": 0.3,
}
"""What each clone on the stage adds."""
_HOT_PASSES, _HOT_SPEED = 24, 10
"""A segment's further passes in a frame are so many times as fast, as machine code or from a
cache."""


def _cost(sprite: Sprite, block: Block, by_prefix: Mapping[str, float], usual: float) -> float:
    held = (each for name, each in block.inputs.items() if not name.startswith("SUBSTACK"))
    parts = [block, *(each for first in held for each in sprite.walk(first) if not each.shadow)]
    return sum(
        next((cost for prefix, cost in by_prefix.items() if each.opcode.startswith(prefix)), usual)
        for each in parts
    )


class Meter:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._sprites = {sprite.name: sprite for sprite in program.project.sprites}
        self._costs: NDArray[np.int64] = np.zeros((0, 2), np.int64)
        """Of one pass of each segment, in hundredths: by itself, and for each clone."""
        self._is_quiet: NDArray[np.bool_] = np.zeros(0, bool)
        self.asks: list[tuple[int, BlockKey]] = []
        """The segments that ask a question."""
        self.spent = 0.0

    def _learn(self) -> None:
        segments, known = self._program.segments, len(self._costs)
        costs = []
        for at, (name, ids) in enumerate(segments[known:], known):
            blocks = [self._sprites[name].blocks[each] for each in ids]
            alone, crowded = (
                sum(_cost(self._sprites[name], each, *prices) for each in blocks)
                for prices in ((_BY_PREFIX, _BLOCK), (_BY_CLONE, 0))
            )
            costs.append((int(100 * (_BLOCK + alone)), int(100 * crowded)))
            self.asks += (
                (at, (name, each.id)) for each in blocks if each.opcode == "sensing_askandwait"
            )
        self._costs = np.vstack([self._costs, *costs]).astype(np.int64)
        self._is_quiet = np.isin(np.arange(len(segments)), list(self._program.quiet))

    def start(self) -> None:
        self.spent += _START

    def overrun(self) -> None:
        """The project passed a limit, in a step that cannot be counted."""
        self.spent += _OVERRUN

    def look(self) -> None:
        self.spent += _LOOK

    def step(self, frames: int, passes: NDArray[np.int64], state: Frame, threads: int) -> None:
        if len(passes) > len(self._costs):
            self._learn()
        count = len(passes)
        if state.exit == "budget":
            # Rounds that only test are counted, but most are not run.
            passes = np.where(self._is_quiet[:count], passes // 8, passes)
        cold = np.minimum(passes, _HOT_PASSES * frames)
        passes = cold + (passes - cold) // _HOT_SPEED
        items = sum(len(each) for target in state.targets for each in target.lists.values())
        crowd = 1, len(state.targets) - len(self._program.project.sprites)
        self.spent += int(passes @ self._costs[:count] @ crowd) / 100
        self.spent += frames * (_FRAME + _THREAD * threads)
        self.spent += _STEP + _TARGET * len(state.targets) + items / _ITEMS_PER_UNIT
