"""The renderer's GPU path: what WebGL fills in, at the middles of pixels."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.pixels.effects import Floats, distort, tint
from throttlecheck.sensing.pixels.look import Look, Region, on_stage, region_around, shared
from throttlecheck.sensing.pixels.sampling import Mask, gather, to_texture
from throttlecheck.sensing.protocol import Bounds, PenStyle, Point

Pixels: TypeAlias = NDArray[np.uint8]

_FIXED_BITS = 16
_FIXED_POINT = 2.0**_FIXED_BITS


def _middles(region: Region) -> tuple[Floats, Floats]:
    """A row of x and a column of y, from the top."""
    x = np.arange(region.left + 0.5, region.right)
    return x, np.arange(region.top - 0.5, region.bottom, -1)[:, None]


def _texel(along: Floats, pixels: int) -> NDArray[np.intp]:
    # Software WebGL holds a texture coordinate in 16 bits, which decides the many exact ties.
    fixed = np.fmin(np.fmax(along * _FIXED_POINT, 0.0), _FIXED_POINT - 1.0).astype(np.intp)
    texel: NDArray[np.intp] = fixed * pixels >> _FIXED_BITS
    return texel


def _between_texels(
    along: Floats, pixels: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    position = np.fmin(np.fmax(along * pixels - 0.5, 0), pixels - 1)
    before = position.astype(np.intp)
    return (
        before,
        np.minimum(before + 1, pixels - 1),
        (position - before).astype(np.float32)[..., None],
    )


def fragments(look: Look, region: Region) -> tuple[Floats, Mask]:
    """Premultiplied colours from 0 to 1, and which pixels the costume's rectangle covers."""
    skin, _, effects = look.silhouette
    size = region.height, region.width
    scale = skin.raster_scale(look.pose.shape.scale)
    if not scale:
        return np.zeros((*size, 4)), np.zeros(size, bool)
    raster = skin.raster(scale)

    def read(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
        packed = gather(raster.view(np.uint32)[..., 0], rows, columns)
        return packed[..., None].view(np.uint8).astype(np.float32)

    u, v = to_texture(look.pose, *_middles(region))
    covered = ((u >= 0) & (u < 1)) & ((v >= 0) & (v < 1))
    u, v = distort(u, v, effects, skin.rectangle)
    if look.is_crisp:
        found = read(_texel(v, raster.shape[0]), _texel(u, raster.shape[1]))
    else:
        above, below, down = _between_texels(v, raster.shape[0])
        left, right, across = _between_texels(u, raster.shape[1])
        upper, under = (
            read(row, left) * (1 - across) + read(row, right) * across for row in (above, below)
        )
        found = upper * (1 - down) + under * down
    return tint(found / np.float32(255), effects) * covered[..., None], covered


class Canvas:
    """An 8-bit buffer over part of the stage."""

    def __init__(self, region: Region, shade: int) -> None:
        self.region = region
        self.pixels: Pixels = np.full((region.height, region.width, 4), shade, np.uint8)

    def _visible_part(self, region: Region | None) -> Region | None:
        return on_stage(shared(self.region, region))

    def _blend(self, part: Region, colors: Floats) -> None:
        top, left = self.region.top - part.top, part.left - self.region.left
        window = self.pixels[top : top + part.height, left : left + part.width]
        window[:] = np.rint(np.minimum(colors * 255 + window * (1 - colors[..., 3:]), 255))

    def draw(self, look: Look, within: Region | None = None) -> None:
        part = self._visible_part(region_around(look.pose.box()))
        part = on_stage(shared(within, part)) if within else part
        if part and not look.silhouette.effects.ghost >= 100:
            self._blend(part, fragments(look, part)[0])

    def lines(self, lines: NDArray[np.float64]) -> None:
        for red, green, blue, alpha, diameter, x0, y0, x1, y1 in lines.tolist():
            self.line(PenStyle((red, green, blue), alpha, diameter), (x0, y0), (x1, y1))

    def line(self, style: PenStyle, start: Point, end: Point) -> None:
        """Round-ended, and fading over one pixel at its edge."""
        # Scratch 2 drew these two widths between pixels, and Scratch 3 keeps the look.
        nudge = 0.5 if style.diameter in (1, 3) else 0.0
        (x0, y0), (x1, y1) = ((x + nudge, y + nudge) for x, y in (start, end))
        reach = (style.diameter + 1) / 2
        bounds = Bounds(
            min(x0, x1) - reach, max(x0, x1) + reach, min(y0, y1) - reach, max(y0, y1) + reach
        )
        part = self._visible_part(region_around(bounds))
        length = math.hypot(x1 - x0, y1 - y0)
        if part is None or not math.isfinite(length):
            return
        ahead_x, ahead_y = (
            ((x1 - x0) / length, (y1 - y0) / length) if length >= 1e-3 else (1.0, 0.0)
        )
        x, y = _middles(part)
        aside = (y - y0) * ahead_x - (x - x0) * ahead_y
        rows, columns = (np.abs(aside) < reach).nonzero()
        along = (x[columns] - x0) * ahead_x + (y[rows, 0] - y0) * ahead_y
        distance = np.hypot(
            along - np.minimum(np.maximum(along, 0.0), length), aside[rows, columns]
        )
        opacity = (np.minimum(np.maximum(reach - distance, 0.0), 1.0) * style.alpha)[:, None]
        at = rows + (self.region.top - part.top), columns + (part.left - self.region.left)
        blended = opacity * (*style.color, 255) + self.pixels[at] * (1 - opacity)
        # WebGL stores a channel that is NaN as 0.
        self.pixels[at] = np.rint(np.fmax(blended, 0.0))
