"""Settles most touches with no array."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import inverse
from throttlecheck.sensing.pixels.effects import Floats
from throttlecheck.sensing.pixels.look import Look, Region
from throttlecheck.sensing.pixels.sampling import Mask, bordered_mask
from throttlecheck.sensing.pixels.texture import BORDER, is_solid_at, to_texture

_SAFE_MARGIN, _SAFE_STRETCH = 0.25, 1.0001
_MOST_POINTS = 25
_NOT_STEPS = 2 * BORDER + 1


def _radius(mask: Mask, width: float, height: float) -> float:
    """How far from the costume's middle a touched pixel can lie."""
    rows = np.flatnonzero(mask.any(1))
    steps_down, steps_across = (size - _NOT_STEPS for size in mask.shape)
    if not (len(rows) and steps_down and steps_across):
        return math.inf

    def furthest(index: NDArray[np.intp], steps: int) -> Floats:
        return np.abs((index - BORDER + 0.5) / steps - 0.5) + 0.5 / steps

    ends = mask.argmax(1)[rows], mask.shape[1] - 1 - mask[:, ::-1].argmax(1)[rows]
    across = furthest(np.array(ends), steps_across) * width
    return float(np.hypot(across, furthest(rows, steps_down) * height).max())


class Hints:
    """Making them leaves them with the look."""

    __slots__ = ("_inverse", "_mask", "_pose", "_radius", "_x", "_y")

    def __init__(self, look: Look) -> None:
        skin, scale, effects = look.silhouette
        shape, self._x, self._y = self._pose = look.pose
        self._inverse: Sequence[float] = ()
        self._mask: Mask | None = None
        self._radius: float = math.inf
        if scale and not effects.distorts:
            key = "radius", scale, look.is_crisp
            self._mask = bordered_mask(look.silhouette, key[2])
            if key not in skin.derived:
                skin.derived[key] = _radius(self._mask, *skin.rectangle[:2])
            self._radius = _SAFE_STRETCH * skin.derived[key] * shape.scale / 100 + _SAFE_MARGIN
        # Last, so that Ctrl-C leaves no half-made hints for the project's other runs.
        look.hints = self

    def overlap(self, other: Hints) -> float:
        """How deeply the circles round their pixels overlap. Below 0, they miss."""
        return self._radius + other._radius - math.hypot(self._x - other._x, self._y - other._y)

    def surely_touches(self, other: Hints, part: Region) -> bool:
        """Sprites that touch at all mostly touch in the middle of their overlap."""
        x, y = (part[0] + part[1]) // 2, (part[2] + part[3]) // 2
        return bool(self._covers(x, y) and other._covers(x, y))

    def grazes(self, other: Hints, part: Region) -> bool | None:
        """Whether they touch, if their circles share so few points that each can be tried."""
        depth = self.overlap(other)
        if not depth**3 * min(self._radius, other._radius) < _MOST_POINTS**2:
            return None
        found: bool | None = False
        for x, y in self._shared_points(other, part):
            ours = self._covers(x, y)
            if ours is not False and (theirs := other._covers(x, y)) is not False:
                if ours and theirs:
                    return True
                found = None
        return found

    def _shared_points(self, other: Hints, part: Region) -> Iterator[tuple[int, int]]:
        left, right, bottom, top = part
        for y in range(bottom, top + 1):
            ours = self._radius**2 - (y - self._y) ** 2
            theirs = other._radius**2 - (y - other._y) ** 2
            if ours >= 0 and theirs >= 0:
                ours, theirs = math.sqrt(ours), math.sqrt(theirs)
                start = math.ceil(max(left, self._x - ours, other._x - theirs))
                end = math.floor(min(right, self._x + ours, other._x + theirs))
                for x in range(start, end + 1):
                    yield x, y

    def _covers(self, x: int, y: int) -> bool | None:
        """None if only the arrays can tell."""
        if self._mask is None:
            return None
        self._inverse = self._inverse or inverse(self._pose)
        (height, width), (u, v) = self._mask.shape, to_texture(self._inverse, x, y)
        return bool(is_solid_at(self._mask.flat, width - 2 * BORDER, height - 2 * BORDER, u, v))
