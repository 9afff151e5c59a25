"""Finds the maths functions on which this browser and this Python disagree."""

import math
import random
from functools import lru_cache
from typing import TYPE_CHECKING

from throttlecheck.engine.maths import FUNCTIONS, own_angles
from throttlecheck.sensing.tape import same

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor

_SAMPLES = 2_000


def _samples() -> dict[str, list[tuple[float, ...]]]:
    chance = random.Random(0)

    def spread(low: float, high: float) -> list[tuple[float, ...]]:
        return [(chance.uniform(low, high),) for _ in range(_SAMPLES)]

    angles = spread(-7, 7) + [(degrees * math.pi / 180,) for degrees in range(-360, 361)]
    ratios = spread(-1, 1)
    return {
        **dict.fromkeys(("sin", "cos", "tan"), angles),
        **dict.fromkeys(("asin", "acos"), ratios),
        "atan": spread(-10, 10),
        "atan2": [
            up + across for up, across in zip(spread(-360, 360), spread(-480, 480), strict=True)
        ],
        "exp": spread(-20, 20),
        "log": spread(0, 1000),
        "pow": [(10.0, *power) for power in spread(-9, 9) + [(float(n),) for n in range(-30, 31)]],
    }


@lru_cache(maxsize=4)
def differing_maths(editor: Editor) -> frozenset[str]:
    samples = _samples()
    # Our own differ too seldom for samples to show it, so they always count.
    return frozenset(own_angles()).union(
        name
        for (name, calls), results in zip(
            samples.items(), editor.evaluate_maths(samples), strict=True
        )
        if not all(
            map(same, (FUNCTIONS[name](*numbers) for numbers in calls), results, strict=True)
        )
    )
