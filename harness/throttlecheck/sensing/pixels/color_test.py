"""Touching colour. The renderer starts on the CPU, and hands a large area's upper rows to the GPU."""

from collections.abc import Sequence

import numpy as np

from throttlecheck.sensing.pixels import sampling
from throttlecheck.sensing.pixels.look import Look, Region
from throttlecheck.sensing.pixels.painting import Canvas, Pixels, fragments
from throttlecheck.sensing.protocol import Color

CPU_SAMPLES = 40_000
_COMPARED_BITS = np.array([0b11111000, 0b11111000, 0b11110000], np.uint8)
_OWN_COLOR_BITS = 0b11111100
_OWN_COLOR_TOLERANCE = 2 / 255


def _any_match(pixels: Pixels, color: Color) -> bool:
    return bool((pixels & _COMPARED_BITS == _COMPARED_BITS & color).all(-1).any())


def touching_color(
    look: Look, front_to_back: Sequence[Look], region: Region, color: Color, own_color: Color | None
) -> bool:
    look = look._replace(
        silhouette=look.silhouette._replace(effects=look.silhouette.effects._replace(ghost=0.0))
    )
    per_row = region.width * (len(front_to_back) + 1)
    if per_row * region.height < CPU_SAMPLES:
        return _on_cpu(look, front_to_back, region, color, own_color)
    split = region.bottom - (-CPU_SAMPLES // per_row)
    return _on_cpu(look, front_to_back, region._replace(top=split - 1), color, own_color) or (
        split < region.top
        and _on_gpu(look, front_to_back, region._replace(bottom=split), color, own_color)
    )


def _on_cpu(
    look: Look, others: Sequence[Look], region: Region, color: Color, own: Color | None
) -> bool:
    x, y = sampling.grid(region)
    if own is None:
        mask = sampling.touches(look, x, y)
    else:
        found = sampling.colors(look, x, y).astype(np.uint8)
        wanted = np.array(own) & _OWN_COLOR_BITS
        mask = (found[..., 3] > 0) & (found[..., :3] & _OWN_COLOR_BITS == wanted).all(-1)
    return bool(mask.any()) and _any_match(
        sampling.blended(others, *sampling.points(mask, region)), color
    )


def _on_gpu(
    look: Look, others: Sequence[Look], region: Region, color: Color, own: Color | None
) -> bool:
    found, covered = fragments(look, region)
    if own is None:
        mask = found[..., 3] > 0
    else:
        # The shader forgets alpha here, so a clear part of the costume counts as black.
        distance = np.abs(found[..., :3] - np.array(own, np.float32) / 255)
        mask = covered & (distance <= np.float32(_OWN_COLOR_TOLERANCE)).all(-1)
    if not mask.any():
        return False
    canvas = Canvas(region, 255)
    for other in reversed(others):
        canvas.draw(other)
    return _any_match(canvas.pixels[mask][:, :3], color)
