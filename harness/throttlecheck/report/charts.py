"""The chart of rounds, as SVG. No text from a project goes into it."""

import math
from collections.abc import Sequence
from itertools import groupby

from throttlecheck.report.rendering import render

EXIT_COLORS = {"redraw": "#0072b2", "budget": "#e69f00", "idle": "#a0a0a0", "error": "#cc3311"}
_MOST_ON_A_LINEAR_AXIS = 100
_MOST_FRAME_TICKS = 8


def _round_step(span: int, most_ticks: int) -> int:
    steps = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
    return int(next(step for step in steps if span / step <= most_ticks))


def rounds_chart(
    runs: Sequence[tuple[str, Sequence[tuple[int, str]]]], marked: int | None
) -> bytes:
    """One row for each run, from its label and each frame's rounds and exit."""
    most = max(1, *(rounds for _, frames in runs for rounds, _ in frames))
    length = max(len(frames) for _, frames in runs)
    if most > _MOST_ON_A_LINEAR_AXIS:
        ticks = [10**power for power in range(0, len(str(most)), len(str(most)) // 4 + 1)]
    else:
        ticks = list(range(0, most + 1, _round_step(most, 3)))

    def height(rounds: int) -> float:
        is_linear = most <= _MOST_ON_A_LINEAR_AXIS
        return rounds / most if is_linear else math.log1p(rounds) / math.log1p(most)

    def bars(frames: Sequence[tuple[int, str]]) -> list[tuple[int, int, float, str]]:
        """Frames that are alike share a bar: its first frame, their number, its height and exit."""
        found, first = [], 1
        for (rounds, exit_), alike in groupby(frames):
            count = len(list(alike))
            found.append((first, count, height(rounds), exit_))
            first += count
        return found

    step = _round_step(length, _MOST_FRAME_TICKS)
    seen = {exit_ for _, frames in runs for _, exit_ in frames}
    return render(
        "rounds.svg",
        rows=[(label, bars(frames)) for label, frames in runs],
        length=length,
        marked=marked,
        round_ticks=[(tick, height(tick)) for tick in ticks],
        frame_ticks=range(step, length + 1, step),
        colors={name: color for name, color in EXIT_COLORS.items() if name in seen},
    )
