"""The renderer's CPU path: what is at whole stage coordinates."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from throttlecheck.sensing.geometry import Pose, single
from throttlecheck.sensing.pixels.effects import Floats, distort, stored, tint_bytes
from throttlecheck.sensing.pixels.look import Look, Region, Silhouette
from throttlecheck.values import divide

Mask: TypeAlias = NDArray[np.bool_]

_NEGLIGIBLE = 1e-6
_NO_TURN = 1e-12
_BORDER = 2


def grid(region: Region) -> tuple[Floats, Floats]:
    """A row of x and a column of y, from the bottom, to be broadcast."""
    left, right, bottom, top = region
    return np.arange(left, right + 1.0), np.arange(bottom, top + 1.0)[:, None]


def points(mask: Mask, region: Region) -> tuple[Floats, Floats]:
    rows, columns = mask.nonzero()
    return columns + float(region.left), rows + float(region.bottom)


def _along(x: Floats, y: Floats, per_x: float, per_y: float) -> Floats:
    # An upright sprite needs only a row and a column of sums, not the whole grid.
    if abs(per_y) < _NO_TURN:
        return x * per_x
    return y * per_y if abs(per_x) < _NO_TURN else x * per_x + y * per_y


def to_texture(pose: Pose, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Through the inverse of the pose, whose entries the renderer keeps in 32 bits."""
    (a, b, c, d, *_), middle_x, middle_y = pose
    determinant = a * d - c * b
    per = divide(1.0, determinant)
    u_x, v_x, u_y, v_y, u_0, v_0, w = single(
        *(per * d, per * -b, per * -c, per * a),
        *(per * (middle_y * c - middle_x * d), per * (middle_x * b - middle_y * a)),
        per * determinant,
    )
    u = stored(0.5 - (_along(x, y, u_x, u_y) + u_0) / w)
    v = stored((_along(x, y, v_x, v_y) + v_0) / w + 0.5)
    u[np.abs(u) < _NEGLIGIBLE] = 0
    v[np.abs(v) < _NEGLIGIBLE] = 0
    return u, v


def _texture_points(look: Look, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    skin, _, effects = look.silhouette
    u, v = to_texture(look.pose, x, y)
    if not effects.distorts:
        return u, v
    inside = (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
    bent_u, bent_v = distort(u, v, effects, skin.rectangle)
    return np.where(inside, bent_u, u), np.where(inside, bent_v, v)


def _bordered_mask(silhouette: Silhouette, crisp: bool) -> Mask:
    """Which pixels count as touched, inside a clear border that stands for all beyond."""
    skin, scale, _ = silhouette
    key = "mask", scale, crisp
    if key not in skin.derived:
        mask = np.pad(skin.raster(scale)[..., 3] > 0, _BORDER)
        if not crisp:
            mask[:-1] = mask[:-1] | mask[1:]
            mask[:, :-1] = mask[:, :-1] | mask[:, 1:]
        skin.derived[key] = mask
    bordered: Mask = skin.derived[key]
    return bordered


def _index(along: Floats, pixels: int, border: int) -> NDArray[np.intp]:
    # fmax and fmin also send NaN to an edge.
    position = np.fmin(np.fmax(np.floor(along * (pixels - 1)), -border), pixels - 1 + border)
    return position.astype(np.intp) + border


def is_solid(silhouette: Silhouette, crisp: bool, u: Floats, v: Floats) -> Mask:
    if not silhouette.scale:
        return np.zeros(np.broadcast_shapes(u.shape, v.shape), bool)
    mask = _bordered_mask(silhouette, crisp)
    height, width = (side - 2 * _BORDER for side in mask.shape)
    rows, columns = _index(v, height, _BORDER), _index(u, width, _BORDER)
    if rows.ndim == 2 and rows.shape[1] == 1 and columns.ndim == 1:
        return mask.take(rows[:, 0], 0).take(columns, 1)
    return mask.ravel().take(rows * mask.shape[1] + columns)


def touches(look: Look, x: Floats, y: Floats) -> Mask:
    solid = is_solid(look.silhouette, look.is_crisp, *_texture_points(look, x, y))
    shape = np.broadcast_shapes(x.shape, y.shape)
    return solid if solid.shape == shape else np.broadcast_to(solid, shape)


def colors(look: Look, x: Floats, y: Floats) -> Floats:
    """Premultiplied, from 0 to 255. Colours are always read from the nearest pixel."""
    skin, scale, effects = look.silhouette
    if not scale:
        return np.zeros((*np.broadcast_shapes(x.shape, y.shape), 4))
    u, v = _texture_points(look, x, y)
    raster = skin.raster(scale)
    found = raster[_index(v, raster.shape[0], 0), _index(u, raster.shape[1], 0)].astype(np.float64)
    found[(u < 0) | (u > 1) | (v < 0) | (v > 1)] = 0
    return tint_bytes(found, effects)


def blended(front_to_back: Sequence[Look], x: Floats, y: Floats) -> NDArray[np.uint8]:
    """The colour of the stage at each point, over white."""
    total, showing = np.zeros((len(x), 3)), np.ones((len(x), 1))
    for look in front_to_back:
        layer = colors(look, x, y)
        total = np.rint(np.minimum(total + layer[:, :3] * showing, 255))
        showing *= 1 - layer[:, 3:] / 255
        if not showing.any():
            break
    return np.rint(np.minimum(total + showing * 255, 255)).astype(np.uint8)


def any_touch(look: Look, others: Sequence[Look], region: Region) -> bool:
    x, y = grid(region)
    own = touches(look, x, y)
    return bool(own.any()) and any((own & touches(other, x, y)).any() for other in others)
