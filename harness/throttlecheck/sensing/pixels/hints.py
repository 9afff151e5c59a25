"""Settles most touches with no array. Wherever rounding could matter, a hint says nothing."""

import math

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.pixels.effects import Floats
from throttlecheck.sensing.pixels.look import Look
from throttlecheck.sensing.pixels.sampling import BORDER, Mask, bordered_mask, inverse

_SAFE_GAP, _SAFE_STRETCH = 0.5, 1.0001


def _radius(mask: Mask, width: float, height: float) -> float:
    """How far from the costume's middle a touched pixel can lie."""
    rows = np.flatnonzero(mask.any(1))
    steps_down, steps_across = (size - 2 * BORDER - 1 for size in mask.shape)
    if not (len(rows) and steps_down and steps_across):
        return math.inf

    def furthest(index: NDArray[np.intp], steps: int) -> Floats:
        return np.abs((index - BORDER + 0.5) / steps - 0.5) + 0.5 / steps

    ends = mask.argmax(1)[rows], mask.shape[1] - 1 - mask[:, ::-1].argmax(1)[rows]
    across = furthest(np.array(ends), steps_across) * width
    return float(np.hypot(across, furthest(rows, steps_down) * height).max())


class Hints:
    """Making them leaves them with the look."""

    __slots__ = ("_inverse", "_mask", "_pose", "_radius")

    def __init__(self, look: Look) -> None:
        look.hints = self
        skin, scale, effects = look.silhouette
        self._pose, self._inverse = look.pose, inverse(look.pose)
        self._mask, self._radius = None, math.inf
        if scale and not effects.distorts:
            key = "radius", scale, look.is_crisp
            self._mask = bordered_mask(look.silhouette, key[2])
            if key not in skin.derived:
                skin.derived[key] = _radius(self._mask, *skin.rectangle[:2])
            self._radius = _SAFE_STRETCH * skin.derived[key] * look.pose.shape.scale / 100

    def surely_misses(self, other: "Hints") -> bool:
        (_, x, y), (_, other_x, other_y) = self._pose, other._pose
        gap = math.hypot(x - other_x, y - other_y) - self._radius - other._radius
        return gap > _SAFE_GAP

    def surely_touches(self, x: int, y: int) -> bool:
        """One point of `sampling.touches`."""
        u_x, v_x, u_y, v_y, u_0, v_0, w = self._inverse
        u, v = 0.5 - (x * u_x + y * u_y + u_0), x * v_x + y * v_y + v_0 + 0.5
        if self._mask is None or not (0 < u < 1 and 0 < v < 1 and w == 1):
            return False
        height, width = self._mask.shape
        row, column = v * (height - 2 * BORDER - 1), u * (width - 2 * BORDER - 1)
        is_clear_cut = 0.01 < row % 1 < 0.99 and 0.01 < column % 1 < 0.99
        return is_clear_cut and self._mask.item(int(row) + BORDER, int(column) + BORDER)
