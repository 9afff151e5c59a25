"""The renderer's GPU path: what WebGL fills in, at the middles of pixels."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import inverse
from throttlecheck.sensing.pixels.effects import Floats, distort, tint
from throttlecheck.sensing.pixels.look import Look, Region, on_stage, region_around, shared
from throttlecheck.sensing.pixels.sampling import Mask, gather
from throttlecheck.sensing.pixels.texture import to_texture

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

    u, v = to_texture(inverse(look.pose), *_middles(region))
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
