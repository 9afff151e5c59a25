"""The questions that need pixels, with their recent answers: a polling loop repeats itself."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import numpy as np

from throttlecheck.sensing.pixels import color_test, outline, sampling
from throttlecheck.sensing.pixels.look import Look, Region
from throttlecheck.sensing.protocol import Color

T = TypeVar("T")


def _remembered(function: Callable[..., T]) -> Callable[..., T]:
    # A sprite of size 0 divides by zero, as it does in the renderer, and then touches nothing.
    return lru_cache(maxsize=4096)(np.errstate(all="ignore")(function))


def _touching_point(look: Look, x: float, y: float) -> bool:
    return bool(sampling.touches(look, np.array([x]), np.array([y]))[0])


def _touching_color(
    look: Look,
    others: tuple[Look, ...],
    region: Region,
    color: Color,
    own_color: Color | None,
    pen_version: int,
) -> bool:
    return color_test.touching_color(look, others, region, color, own_color)


class Answers:
    def __init__(self) -> None:
        self.tight_bounds = outline.tight_bounds
        self.is_empty = outline.is_empty
        self.touching = _remembered(sampling.any_touch)
        self.touching_point = _remembered(_touching_point)
        self.touching_color = _remembered(_touching_color)
