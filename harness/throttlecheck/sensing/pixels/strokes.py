"""Paints the pen's lines, many at once. Each is round-ended, and fades over a pixel at its edge."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import RIGHT, TOP
from throttlecheck.sensing.pixels.effects import Floats
from throttlecheck.sensing.pixels.look import STAGE, Region
from throttlecheck.sensing.pixels.painting import Pixels

_PIXELS_AT_ONCE = 2**15
"""With more, Windows would get fresh pages from the system for each array."""
_LEVEL = 1e-6
"""A line that rises less than this for each step along it may cover all of a row."""


def _spread(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each of so many things: its owner, and its place among that one's."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _span(
    first: Floats, second: Floats, reach: Floats, limits: tuple[int, ...]
) -> tuple[Floats, Floats]:
    low, high = np.minimum(first, second) - reach, np.maximum(first, second) + reach
    return np.maximum(np.floor(low), limits[0]), np.minimum(np.ceil(high), limits[1])


def _covered(lines: Floats, part: Region) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Each pixel that a line comes near: the line, the pixel, and how much of it is covered."""
    diameter = lines[:, 4]
    # Scratch 2 drew these two widths between pixels, and Scratch 3 keeps the look.
    x0, y0, x1, y1 = lines[:, 5:].T + 0.5 * ((diameter == 1) | (diameter == 3))
    reach, across, up = (diameter + 1) / 2, x1 - x0, y1 - y0
    length = np.array(list(map(math.hypot, across.tolist(), up.tolist(), strict=True)))
    ahead_x, ahead_y = np.where(length >= 1e-3, (across / length, up / length), [[1.0], [0.0]])
    (left, right), (bottom, top) = _span(x0, x1, reach, part[:2]), _span(y0, y1, reach, part[2:])
    is_shown = (left < right) & (bottom < top) & np.isfinite(length)

    line, row = _spread(np.where(is_shown, top - bottom, 0).astype(np.intp))
    y, slope = top[line] - 0.5 - row, ahead_y[line]
    rise = y - y0[line]
    middle = x0[line] + rise * ahead_x[line] / slope
    is_steep = (np.abs(slope) > _LEVEL) & (length[line] < 1e6)
    start, end = _span(middle, middle, np.abs(reach[line] / slope) + 1, part[:2])
    start = np.where(is_steep, np.maximum(start, left[line]), left[line])
    end = np.where(is_steep, np.minimum(end, right[line]), right[line])

    span, column = _spread(np.maximum(end - start, 0).astype(np.intp))
    line, x, rise = line[span], start[span] + 0.5 + column, rise[span]
    run, forward, upward, reach = x - x0[line], ahead_x[line], ahead_y[line], reach[line]
    aside, along = rise * forward - run * upward, run * forward + rise * upward
    distance = np.hypot(along - np.minimum(np.maximum(along, 0.0), length[line]), aside)
    cover = np.minimum(np.maximum(reach - distance, 0.0), 1.0)
    # A colour that is NaN shows even where the line covers nothing.
    counts = (np.abs(aside) < reach) & ((cover != 0) | np.isnan(lines[:, :4].sum(1))[line])
    pixel = ((TOP - 0.5 - y)[span] * (2 * RIGHT) + (x + (RIGHT - 0.5))).astype(np.intp)
    return line[counts], pixel[counts], cover[counts]


def _layers(pixel: NDArray[np.intp], is_opaque: NDArray[np.bool_]) -> Iterator[NDArray[np.intp]]:
    """Takes marks in the order of drawing, and groups those that show so that none overlap."""
    order = np.argsort(pixel, kind="stable")
    places, pixel = np.arange(len(order)), pixel[order]
    is_base = is_opaque[order]
    is_base[0], is_base[1:] = True, is_base[1:] | (pixel[1:] != pixel[:-1])
    base = np.maximum.accumulate(places * is_base)
    last = np.searchsorted(pixel, pixel, "right") - 1
    shows = base == base[last]
    order, depth = order[shows], (places - base)[shows]
    by_depth = np.argsort(depth, kind="stable")
    yield from np.split(order[by_depth], np.cumsum(np.bincount(depth))[:-1])


def _near(lines: Floats, part: Region) -> Floats:
    start, end, reach = lines[:, 5:7], lines[:, 7:], lines[:, 4:5] / 2 + 2
    is_before = np.maximum(start, end) + reach < (part.left, part.bottom)
    is_after = np.minimum(start, end) - reach > (part.right, part.top)
    near: Floats = lines[~(is_before | is_after).any(1)]
    return near


def paint(pixels: Pixels, lines: Floats, part: Region = STAGE) -> None:
    """On that part of the stage. A line is red, green, blue, alpha, diameter, start and end."""
    if len(lines) and part != STAGE:
        lines = _near(lines, part)
    if not len(lines):
        return
    sides = np.fmin(
        np.abs(lines[:, 7:] - lines[:, 5:7]) + lines[:, 4:5] + 2, max(part.width, part.height)
    )
    batch = np.cumsum(sides.max(1) * np.fmin(sides.min(1), 2 * lines[:, 4] + 4)) // _PIXELS_AT_ONCE
    flat = pixels.reshape(-1, 4)
    for some in np.split(lines, np.flatnonzero(np.diff(batch)) + 1):
        line, pixel, cover = _covered(some, part)
        colors, opacity = some[:, :4].copy(), cover * some[line, 3]
        colors[:, 3] = 255
        for marks in _layers(pixel, opacity == 1) if len(pixel) else ():
            share, at = opacity[marks, None], pixel[marks]
            # WebGL stores a channel that is NaN as 0.
            flat[at] = np.rint(np.fmax(share * colors[line[marks]] + flat[at] * (1 - share), 0.0))
