"""The renderer's CPU path: what is at whole stage coordinates."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.costumes import DRAWING
from throttlecheck.sensing.geometry import inverse
from throttlecheck.sensing.pixels.effects import Floats, distort, tint_bytes
from throttlecheck.sensing.pixels.look import Look, Region, Silhouette
from throttlecheck.sensing.pixels.pen_layer import PenLayer, tiles_under
from throttlecheck.sensing.pixels.texture import BORDER, to_texture

type Mask = NDArray[np.bool_]

_FEW_PIXELS = 10_000
_MOST_LARGE_TINTS = 4


def _grid(region: Region) -> tuple[Floats, Floats]:
    """A row of x and a column of y, from the bottom, to be broadcast."""
    left, right, bottom, top = region
    return np.arange(left, right + 1.0), np.arange(bottom, top + 1.0)[:, None]


def _texture_points(look: Look, region: Region) -> tuple[Floats, Floats]:
    skin, _, effects = look.silhouette
    u, v = to_texture(inverse(look.pose), *_grid(region))
    if not effects.distorts:
        return u, v
    inside = (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
    bent_u, bent_v = distort(u, v, effects, skin.rectangle)
    return np.where(inside, bent_u, u), np.where(inside, bent_v, v)


def bordered_mask(silhouette: Silhouette, crisp: bool) -> Mask:
    """Which pixels count as touched, inside a clear border that stands for all beyond."""
    skin, scale, _ = silhouette
    key = "mask", scale, crisp
    if key not in skin.derived:
        mask = np.pad(skin.raster(scale)[..., 3] > 0, BORDER)
        if not crisp:
            mask[:-1] = mask[:-1] | mask[1:]
            mask[:, :-1] = mask[:, :-1] | mask[:, 1:]
        skin.derived[key] = mask
    bordered: Mask = skin.derived[key]
    return bordered


def _index(along: Floats, pixels: int, border: int) -> NDArray[np.intp]:
    # fmax and fmin also send NaN to an edge.
    position = np.fmax(np.floor(along * (pixels - 1.0)) + float(border), 0.0)
    index: NDArray[np.intp] = np.fmin(position, pixels - 1.0 + 2 * border).astype(np.intp)
    return index


def gather(table: NDArray[Any], rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[Any]:
    if rows.ndim == 2 and rows.shape[1] == 1 and columns.ndim == 1:
        picked: NDArray[Any] = table.take(rows[:, 0], 0).take(columns, 1)
        return picked
    found: NDArray[Any] = table.take(rows * table.shape[1] + columns)
    return found if found.ndim == 2 else found[None]


def is_solid(silhouette: Silhouette, crisp: bool, u: Floats, v: Floats) -> Mask:
    if not silhouette.scale:
        return np.zeros(np.broadcast_shapes(u.shape, v.shape), bool)
    mask = bordered_mask(silhouette, crisp)
    height, width = mask.shape
    rows = _index(v, height - 2 * BORDER, BORDER)
    return gather(mask, rows, _index(u, width - 2 * BORDER, BORDER))


def _filling(array: NDArray[Any], region: Region) -> NDArray[Any]:
    """A pose that is not finite can leave out an axis."""
    size = region.height + 1, region.width + 1
    return array if array.shape[:2] == size else np.resize(array, size + array.shape[2:])


def touches(look: Look, region: Region) -> Mask:
    return _filling(
        is_solid(look.silhouette, look.is_crisp, *_texture_points(look, region)), region
    )


def _tinted_once_repaid(silhouette: Silhouette, samples: int) -> NDArray[np.uint8] | None:
    """A large raster is tinted whole once its samples have cost as much."""
    skin, scale, effects = silhouette
    kept = skin.derived.setdefault("large tints", {})
    found = kept.pop((scale, effects), 0)
    if (
        isinstance(found, int)
        and (found := found + samples + _FEW_PIXELS) > skin.raster(scale).size // 4
    ):
        found = tint_bytes(skin.raster(scale), effects)
    kept[scale, effects] = found
    if len(kept) > _MOST_LARGE_TINTS:
        del kept[next(iter(kept))]
    return None if isinstance(found, int) else found


def tinted_raster(silhouette: Silhouette, samples: int) -> NDArray[np.uint8] | None:
    """Clones share a tint, so a small raster is tinted whole and kept. None if it is too large."""
    skin, scale, effects = silhouette
    raster = skin.raster(scale)
    if not (effects.color or effects.brightness or effects.ghost):
        return raster
    if raster.size > 4 * (2 * samples + _FEW_PIXELS):
        with DRAWING:
            return _tinted_once_repaid(silhouette, samples)
    if "tinted" not in skin.derived:
        skin.derived["tinted"] = lru_cache(256)(
            lambda size, tint: tint_bytes(skin.raster(size), tint)
        )
    tinted: NDArray[np.uint8] = skin.derived["tinted"](scale, effects)
    return tinted


def colors(look: Look, region: Region) -> NDArray[np.uint8]:
    """Premultiplied. Colours are always read from the nearest pixel."""
    skin, scale, effects = look.silhouette
    if not scale:
        return np.zeros((region.height + 1, region.width + 1, 4), np.uint8)
    u, v = _texture_points(look, region)
    tinted: NDArray[np.uint8] | None
    if isinstance(skin, PenLayer):
        tinted = skin.raster_in(tiles_under(region))
    else:
        tinted = tinted_raster(look.silhouette, region.width * region.height)
    packed = (skin.raster(scale) if tinted is None else tinted).view(np.uint32)[..., 0]
    found = gather(packed, _index(v, packed.shape[0], 0), _index(u, packed.shape[1], 0))
    found *= ~((u < 0) | (u > 1)) & ~((v < 0) | (v > 1))
    channels = _filling(found, region)[..., None].view(np.uint8)
    return tint_bytes(channels, effects) if tinted is None else channels
