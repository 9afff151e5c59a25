"""The questions that need pixels, with their recent answers: a polling loop repeats itself."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import count_nonzero

from throttlecheck.sensing.costumes import DRAWING
from throttlecheck.sensing.geometry import Pose
from throttlecheck.sensing.pixels import outline, sampling
from throttlecheck.sensing.pixels.color_test import ColorTest
from throttlecheck.sensing.pixels.hints import Hints
from throttlecheck.sensing.pixels.look import Look, Region, Silhouette, shared
from throttlecheck.sensing.pixels.patches import Patches

_FEW = 200
"""Questions. Most of a run's first are new."""


def _guarded[T](function: Callable[..., T]) -> Callable[..., T]:
    # A sprite of size 0 divides by zero, as it does in the renderer, and then touches nothing.
    quiet = np.errstate(all="ignore")(function)

    def call(*given: object) -> T:
        with DRAWING:
            return quiet(*given)

    return call


def _remembered[T](function: Callable[..., T]) -> Callable[..., T]:
    return lru_cache(maxsize=4096)(_guarded(function))


class Answers:
    def __init__(self, look_of: Callable[[Silhouette, Pose], Look]) -> None:
        self._masks = Patches(sampling.touches)
        self.extent = outline.extent
        self.is_empty = outline.is_empty
        self.touching = _remembered(self._touching)
        self.touching_point = _remembered(lambda look, point: bool(sampling.touches(look, point)))
        color_test = ColorTest(self._masks, look_of)
        self.touching_color = _remembered(color_test.ask)
        self.palette = _guarded(color_test.palette)

    def share_of_new(self) -> float:
        memories: tuple[Any, ...] = self.touching, self.touching_color
        hits, misses, *_ = map(sum, zip(*(each.cache_info() for each in memories), strict=True))
        return float(misses / (hits + misses + _FEW))

    def _touching(self, look: Look, others: tuple[Look, ...], region: Region) -> bool:
        doubtful = []
        hints = look.hints or Hints(look)
        for other in others:
            if hints.overlap(other.hints or Hints(other)) < 0:
                continue
            if look.reach and (part := shared(region, shared(look.reach, other.reach))):
                if hints.surely_touches(other.hints, part):
                    return True
                doubtful.append((other, part))
        for other, part in doubtful:
            grazes = hints.grazes(other.hints, part)
            if self._masks_meet(look, other, part) if grazes is None else grazes:
                return True
        return False

    def _masks_meet(self, look: Look, other: Look, part: Region) -> bool:
        assert look.reach and other.reach
        theirs = self._masks.get(other, other.reach, part)
        if not count_nonzero(theirs):
            return False
        return bool(count_nonzero(theirs & self._masks.get(look, look.reach, part)))
