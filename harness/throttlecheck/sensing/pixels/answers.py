"""The questions that need pixels, with their recent answers: a polling loop repeats itself."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy import count_nonzero

from throttlecheck.sensing.geometry import Pose
from throttlecheck.sensing.pixels import outline, sampling
from throttlecheck.sensing.pixels.color_test import ColorTest
from throttlecheck.sensing.pixels.hints import Hints
from throttlecheck.sensing.pixels.look import Look, Region, Silhouette, shared
from throttlecheck.sensing.pixels.patches import Patches

T = TypeVar("T")


def _remembered(function: Callable[..., T]) -> Callable[..., T]:
    # A sprite of size 0 divides by zero, as it does in the renderer, and then touches nothing.
    return lru_cache(maxsize=4096)(np.errstate(all="ignore")(function))


class Answers:
    def __init__(self, look_of: Callable[[Silhouette, Pose], Look]) -> None:
        self._masks = Patches(sampling.touches)
        self.tight_bounds = outline.tight_bounds
        self.is_empty = outline.is_empty
        self.touching = _remembered(self._touching)
        self.touching_point = _remembered(lambda look, point: bool(sampling.touches(look, point)))
        color_test = ColorTest(self._masks, look_of)
        self.touching_color = _remembered(color_test.ask)
        self.palette = np.errstate(all="ignore")(color_test.palette)

    def _touching(self, look: Look, others: tuple[Look, ...], region: Region) -> bool:
        own, masks, doubtful = look.reach, self._masks, []
        hints = look.hints or Hints(look)
        for other in others:
            others_hints = other.hints or Hints(other)
            if hints.surely_misses(others_hints):
                continue
            if own and other.reach and (part := shared(region, shared(own, other.reach))):
                # Sprites that touch at all mostly touch in the middle of their overlap.
                x, y = (part[0] + part[1]) // 2, (part[2] + part[3]) // 2
                if hints.surely_touches(x, y) and others_hints.surely_touches(x, y):
                    return True
                doubtful.append((own, other, other.reach, part))
        for own, other, reach, part in doubtful:
            theirs = masks.get(other, reach, part)
            if count_nonzero(theirs) and count_nonzero(theirs & masks.get(look, own, part)):
                return True
        return False
