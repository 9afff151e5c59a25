"""From a point of the stage to a pixel of a costume, as the renderer's CPU path goes.

It is stated once for its three users: NumPy passes whole grids, and `hints.py` and machine code
pass a point.
"""

from collections.abc import Sequence
from typing import Any

from throttlecheck.rules import compilable
from throttlecheck.sensing.geometry import single
from throttlecheck.values import floor

BORDER = 2
"""The clear pixels round a mask."""
_NEGLIGIBLE, _NO_TURN = 1e-6, 1e-12
"""A place in a texture, and an entry of a matrix, that count as 0."""


@compilable
def _along(x: Any, y: Any, per_x: float, per_y: float) -> Any:
    # An upright sprite needs only a row and a column of sums, not the whole grid.
    if abs(per_y) < _NO_TURN:
        return x * per_x
    return y * per_y if abs(per_x) < _NO_TURN else x * per_x + y * per_y


@compilable
def _as_stored(place: Any) -> Any:
    """After a trip through a 32-bit array."""
    if type(place) is float:
        place = single(place)[0]
        return 0.0 if abs(place) < _NEGLIGIBLE else place
    place = place.astype("f").astype("d")
    place[abs(place) < _NEGLIGIBLE] = 0
    return place


@compilable
def to_texture(inverse: Sequence[float], x: Any, y: Any) -> tuple[Any, Any]:
    """Takes `geometry.inverse` of the pose. The costume is the unit square."""
    u_x, v_x, u_y, v_y, u_0, v_0, w = inverse
    u, v = _along(x, y, u_x, u_y) + u_0, _along(x, y, v_x, v_y) + v_0
    if w != 1:
        u, v = u / w, v / w
    return _as_stored(0.5 - u), _as_stored(v + 0.5)


@compilable
def is_solid_at(mask: Any, columns: int, rows: int, u: float, v: float) -> bool:
    """`mask` is the bytes of a `bordered_mask`, and the sizes are without its border."""
    column, row = floor(u * (columns - 1)) + BORDER, floor(v * (rows - 1)) + BORDER
    width = columns + 2 * BORDER
    is_inside = (0 <= column < width) & (0 <= row < rows + 2 * BORDER)
    return is_inside and mask[int(row * width + column)] != 0
