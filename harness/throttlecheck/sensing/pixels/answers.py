"""The questions that need pixels, with their recent answers: a polling loop repeats itself."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import numpy as np

from throttlecheck.sensing.pixels import outline, sampling
from throttlecheck.sensing.pixels.color_test import ColorTest
from throttlecheck.sensing.pixels.look import Look, Region, shared
from throttlecheck.sensing.pixels.patches import Patches

T = TypeVar("T")


def _remembered(function: Callable[..., T]) -> Callable[..., T]:
    # A sprite of size 0 divides by zero, as it does in the renderer, and then touches nothing.
    return lru_cache(maxsize=4096)(np.errstate(all="ignore")(function))


class Answers:
    def __init__(self) -> None:
        self._masks = Patches(sampling.touches)
        self.tight_bounds = outline.tight_bounds
        self.is_empty = outline.is_empty
        self.touching = _remembered(self._touching)
        self.touching_point = _remembered(lambda look, point: bool(sampling.touches(look, point)))
        self.touching_color = _remembered(ColorTest(self._masks).ask)

    def _touching(self, look: Look, others: tuple[Look, ...], region: Region) -> bool:
        masks = self._masks
        for other in others:
            if (
                part := look.reach
                and other.reach
                and shared(region, shared(look.reach, other.reach))
            ):
                theirs = masks.get(other, other.reach, part)
                if theirs.any() and (theirs & masks.get(look, look.reach, part)).any():
                    return True
        return False
