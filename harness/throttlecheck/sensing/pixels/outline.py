"""The convex hull of a costume's pixels, which gives the tight bounds."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from throttlecheck.sensing.costumes import check_area
from throttlecheck.sensing.geometry import NO_EXTENT, Pose, Shape, new_tuple, single
from throttlecheck.sensing.pixels.effects import Floats, distort, stored
from throttlecheck.sensing.pixels.look import Silhouette
from throttlecheck.sensing.pixels.sampling import Mask, is_solid
from throttlecheck.sensing.protocol import Bounds, Point

_BUBBLE_SLICE = 8


def _kept_with_skin[T](count: int) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Remembers results by silhouette, without keeping a finished project's rasters alive."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        def call(silhouette: Silhouette, *rest: object) -> T:
            derived = silhouette.skin.derived
            if function not in derived:
                derived[function] = lru_cache(count)(np.errstate(all="ignore")(function))
            result: T = derived[function](silhouette, *rest)
            return result

        return call

    return decorate


def _scan(silhouette: Silhouette, columns: Floats) -> Mask:
    skin, _, effects = silhouette
    width, height = skin.rectangle[:2]
    u, v = stored(columns / width), stored(np.arange(math.ceil(height))[:, None] / height)
    return is_solid(silhouette, False, *distort(u, v, effects, skin.rectangle))


def _convex_side(points: list[Point], turn: int) -> list[Point]:
    side: list[Point] = []
    for x, y in points:
        while len(side) > 1:
            (first_x, first_y), (last_x, last_y) = side[-2:]
            if turn * ((last_x - first_x) * (y - first_y) - (last_y - first_y) * (x - first_x)) > 0:
                break
            side.pop()
        side.append((x, y))
    return side


@_kept_with_skin(32)
def _hull(silhouette: Silhouette) -> tuple[Floats, Floats]:
    """Its corners, in the unit square about the costume's middle."""
    width, height = silhouette.skin.rectangle[:2]
    check_area(width, height)
    # Rows are searched from each end in steps of one, so from the right at fractions.
    from_left, from_right = np.arange(0.0, width), np.arange(width - 1, -1e-300, -1)
    left_hits = _scan(silhouette, from_left)
    rows = np.flatnonzero(left_hits.any(1))
    lefts = rights = from_left[left_hits[rows].argmax(1)]
    if len(from_right):
        right_hits = _scan(silhouette, from_right)[rows]
        rights = np.where(right_hits.any(1), from_right[right_hits.argmax(1)], lefts)
    corners = [
        corner
        for ends, turn in ((lefts, -1), (rights, 1))
        for corner in _convex_side(list(zip(ends.tolist(), rows.tolist(), strict=True)), turn)
    ]
    x, y = np.array(corners).reshape(-1, 2).T
    return stored(0.5 - x / width - 1 / width / 2), stored(y / height - 0.5 + 1 / height / 2)


def _turned(silhouette: Silhouette, shape: Shape) -> tuple[Floats, Floats]:
    u, v = _hull(silhouette)
    return u * shape.a + v * shape.c, u * shape.b + v * shape.d


@_kept_with_skin(1024)
def extent(silhouette: Silhouette, shape: Shape) -> Bounds:
    if not silhouette.scale:
        return NO_EXTENT
    # A hull has few corners, and for those a list is quicker than an array.
    x, y = (each.tolist() for each in _turned(silhouette, shape))
    return new_tuple(Bounds, (min(x), max(x), min(y), max(y))) if x else NO_EXTENT


@_kept_with_skin(32)
def corners(silhouette: Silhouette) -> Floats:
    """The hull's, a row each, as `extent` turns them."""
    return np.column_stack(_hull(silhouette)) if silhouette.scale else np.zeros((0, 2))


def is_empty(silhouette: Silhouette) -> bool:
    return not silhouette.scale or not len(_hull(silhouette)[0])


def top_slice(silhouette: Silhouette, pose: Pose) -> Bounds | None:
    """Round the hull's highest corners, where a bubble points."""
    if is_empty(silhouette):
        return None
    x, y = _turned(silhouette, pose.shape)
    high = y > y.max() - _BUBBLE_SLICE
    if not high.any():
        return None
    x, y = x[high] + pose.x, y[high] + pose.y
    return Bounds(*single(*map(float, (x.min(), x.max(), y.min(), y.max()))))
