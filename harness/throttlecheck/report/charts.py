"""The bars of the chart of rounds."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from throttlecheck.report.reel import Reel

_MOST_ON_A_LINEAR_AXIS = 100


def rounds_chart(reels: Sequence[Reel]) -> dict[str, Any]:
    """A row of bars for each run. Frames that are alike share a bar: its first frame counted from
    0, their number, its height from 0 to 1, and their exit."""
    most = max(1, *(frame.rounds for reel in reels for frame in reel.frames))
    is_linear = most <= _MOST_ON_A_LINEAR_AXIS
    rows = []
    for reel in reels:
        bars, first = [], 0
        for (rounds, exit_), alike in groupby((each.rounds, each.exit) for each in reel.frames):
            count = len(list(alike))
            height = rounds / most if is_linear else math.log1p(rounds) / math.log1p(most)
            bars.append((first, count, round(height, 3), exit_))
            first += count
        rows.append((reel.label, bars))
    exits = dict.fromkeys(frame.exit for reel in reels for frame in reel.frames)
    return {"rows": rows, "most": most, "is_linear": is_linear, "exits": list(exits)}
