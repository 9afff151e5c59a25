"""The renderer's GPU path: what WebGL fills in, at the middles of pixels."""

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import inverse
from throttlecheck.sensing.pixels.effects import Floats, distort, tint
from throttlecheck.sensing.pixels.look import Look, Region, on_stage, region_around, shared
from throttlecheck.sensing.pixels.pen_layer import PenLayer, tiles_under
from throttlecheck.sensing.pixels.sampling import Mask, gather
from throttlecheck.sensing.pixels.texture import to_texture

type Pixels = NDArray[np.uint8]
type Packed = NDArray[np.uint32]
"""One number for each pixel. Red is the lowest byte, and alpha the highest."""

_OPAQUE = 255 << 24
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


def _channels(packed: Packed) -> Floats:
    return packed[..., None].view(np.uint8).astype(np.float32)


def _texture(look: Look, region: Region, scale: float) -> tuple[Packed, Floats, Floats, Mask]:
    """The raster, where in it each pixel reads, and which pixels its rectangle covers."""
    skin, _, effects = look.silhouette
    raster = (
        skin.raster_in(tiles_under(region)) if isinstance(skin, PenLayer) else skin.raster(scale)
    )
    u, v = to_texture(inverse(look.pose), *_middles(region))
    covered = ((u >= 0) & (u < 1)) & ((v >= 0) & (v < 1))
    return raster.view(np.uint32)[..., 0], *distort(u, v, effects, skin.rectangle), covered


def _nearest(raster: Packed, u: Floats, v: Floats) -> Packed:
    return gather(raster, _texel(v, raster.shape[0]), _texel(u, raster.shape[1]))


def fragments(look: Look, region: Region) -> tuple[Floats, Mask]:
    """Premultiplied colours from 0 to 1, and which pixels the costume's rectangle covers."""
    skin, _, effects = look.silhouette
    size = region.height, region.width
    if not (scale := skin.raster_scale(look.pose.shape.scale)):
        return np.zeros((*size, 4)), np.zeros(size, bool)
    raster, u, v, covered = _texture(look, region, scale)
    if look.is_crisp:
        found = _channels(_nearest(raster, u, v))
    else:
        above, below, down = _between_texels(v, raster.shape[0])
        left, right, across = _between_texels(u, raster.shape[1])
        upper, under = (
            _channels(gather(raster, row, left)) * (1 - across)
            + _channels(gather(raster, row, right)) * across
            for row in (above, below)
        )
        found = upper * (1 - down) + under * down
    return tint(found / np.float32(255), effects) * covered[..., None], covered


def _over(colors: Floats, under: Pixels) -> Floats:
    blended: Floats = np.rint(np.minimum(colors * 255 + under * (1 - colors[..., 3:]), 255))
    return blended


class Canvas:
    """An 8-bit buffer over part of the stage."""

    def __init__(self, region: Region, shade: int) -> None:
        self.region = region
        self.pixels: Pixels = np.full((region.height, region.width, 4), shade, np.uint8)

    def _visible_part(self, region: Region | None) -> Region | None:
        return on_stage(shared(self.region, region))

    def draw(self, look: Look, within: Region | None = None) -> None:
        skin, _, effects = look.silhouette
        part = self._visible_part(region_around(look.pose.box()))
        part = on_stage(shared(within, part)) if within else part
        scale = skin.raster_scale(look.pose.shape.scale)
        if not (part and scale) or effects.ghost >= 100:
            return
        top, left = self.region.top - part.top, part.left - self.region.left
        window = self.pixels[top : top + part.height, left : left + part.width]
        if not look.is_crisp:
            window[:] = _over(fragments(look, part)[0], window)
            return
        # Most of a costume is clear or opaque, and only the rest needs arithmetic.
        raster, u, v, covered = _texture(look, part, scale)
        texels, packed = _nearest(raster, u, v) * covered, window.view(np.uint32)[..., 0]
        blends = texels != 0
        if not (effects.color or effects.brightness or effects.ghost):
            np.copyto(packed, texels, where=(is_opaque := texels >= _OPAQUE))
            blends ^= is_opaque
        colors = tint(_channels(texels[blends]) / np.float32(255), effects)
        under = packed[blends][:, None].view(np.uint8)
        packed[blends] = _over(colors, under).astype(np.uint8).view(np.uint32)[:, 0]
