"""The renderer's CPU path, a pixel at a time, for small areas of costumes that are not distorted.

`sensing/pixels/` has the same for whole arrays, and for every other case. Only it draws a costume.
"""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.kernels import bodies, in_python
from throttlecheck.jit.kernels.bodies import UNSURE, Seen
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import (
    Bytes,
    Digits,
    Object,
    address,
    apart,
    at,
    is_below,
    run,
    small,
    tight,
)
from throttlecheck.rules import remembered
from throttlecheck.sensing.geometry import single
from throttlecheck.sensing.pixels import look, scans
from throttlecheck.sensing.pixels.look import BORDER, STAGE, Effects, Region
from throttlecheck.sensing.pixels.pen_layer import PenLayer
from throttlecheck.sensing.protocol import Bounds, Color
from throttlecheck.values import ceil, floor

_MOST_SAMPLES = 20_000
"""Past so many, arrays that Python has kept are quicker."""
ANY_COLOR = -1
_OWN_COLOR_BITS = int.from_bytes(bytes(scans.OWN_COLOR_BITS), "little")
_MASK, _CRISP_MASK, _COLORS = range(3)
_PEN_SIZE, _PEN_SIDE = (STAGE.width, STAGE.height), PenLayer().look.silhouette.shorter_side


@in_python
@remembered
def _pixels(
    sensing: Any,
    retained: Any,
    version: tuple[int, int],
    sprite: Any,
    costume: int,
    wanted: int,
    tint: tuple[float, ...],
) -> tuple[int, int, int, int]:
    """Their address, or 0 if they are not at hand; the raster's size, and its shorter side."""
    from throttlecheck.sensing.pixels import sampling

    effects = Effects(color=tint[0], brightness=tint[1])
    skin, scale, _ = silhouette = sensing.largest_silhouette(sprite, costume, effects)
    if scale not in skin.derived or silhouette.shorter_side < 2:
        return 0, 0, 0, silhouette.shorter_side
    found: Any = (
        sampling.tinted_raster(silhouette, 0)
        if wanted == _COLORS
        else sampling.bordered_mask(silhouette, wanted == _CRISP_MASK or not skin.is_vector)
    )
    retained.append(found)
    is_plain = found is not None and found.flags.c_contiguous and found.size
    rows, columns, _ = skin.raster(scale).shape
    return found.ctypes.data if is_plain else 0, columns, rows, silhouette.shorter_side


def _set_reach(seen: Seen, shorter_side: int) -> None:
    box = Bounds(
        seen.x - seen.half_width,
        seen.x + seen.half_width,
        seen.y - seen.half_height,
        seen.y + seen.half_height,
    )
    left, right, bottom, top = look.with_stray(box, shorter_side)
    seen.from_x, seen.to_x = int(max(floor(left), STAGE.left)), int(min(ceil(right), STAGE.right))
    seen.from_y, seen.to_y = int(max(floor(bottom), STAGE.bottom)), int(min(ceil(top), STAGE.top))


@apart
def _prepare(body: Target, seen: Seen, wants_colors: bool, ghost: float) -> bool:
    """Whether its reach is known. Its pixels may still be missing."""
    sensing: Any = body.runtime.sensing
    if not seen.can_sample:
        return False
    wanted, tint = _CRISP_MASK if seen.is_upright else _MASK, (0.0, 0.0)
    if wants_colors:
        wanted, tint = _COLORS, (body.effects[0], body.effects[5])
    seen.opacity = look.opacity(ghost)
    costume = body.sprite, body.costume, wanted, tint
    found = _pixels(sensing, run.retained, (sensing.growths, 0), *costume)
    if not found[0]:
        found = _pixels(sensing, run.retained, (sensing.growths, run.fallbacks), *costume)
    seen.pixels, seen.columns, seen.rows, shorter_side = found
    _set_reach(seen, shorter_side)
    return shorter_side >= 2 and not run.failed


@small
def _in_texture(seen: Seen, x: int, y: int) -> tuple[float, float]:
    u, v = x * seen.u_x + y * seen.u_y + seen.u_0, x * seen.v_x + y * seen.v_y + seen.v_0
    if seen.w != 1:
        u, v = u / seen.w, v / seen.w
    u, v = single(0.5 - u, v + 0.5)
    return 0.0 if abs(u) < look.NEGLIGIBLE else u, 0.0 if abs(v) < look.NEGLIGIBLE else v


@small
def _covers(seen: Seen, x: int, y: int) -> bool:
    u, v = _in_texture(seen, x, y)
    column, row = (
        int(floor(u * (seen.columns - 1))) + BORDER,
        int(floor(v * (seen.rows - 1))) + BORDER,
    )
    width = seen.columns + 2 * BORDER
    is_inside = is_below(column, width) & is_below(row, seen.rows + 2 * BORDER)
    return is_inside and at(Bytes, seen.pixels)[row * width + column] != 0


@tight
def _both_cover(one: Seen, other: Seen, part: Region) -> bool:
    """Some pixel of it."""
    for y in range(part.bottom, part.top + 1):
        for x in range(part.left, part.right + 1):
            if _covers(one, x, y) and _covers(other, x, y):
                return True
    return False


@small
def _reaches(seen: Seen, x: int, y: int) -> bool:
    return (seen.from_x <= x <= seen.to_x) & (seen.from_y <= y <= seen.to_y)


def _within(region: Region, seen: Seen) -> Region:
    left, right, bottom, top = region
    return Region(
        max(left, seen.from_x), min(right, seen.to_x), max(bottom, seen.from_y), min(top, seen.to_y)
    )


def _area(region: Region) -> int:
    return max(region.right - region.left + 1, 0) * max(region.top - region.bottom + 1, 0)


def touching_point(body: Target, own: Seen, x: int, y: int) -> int:
    """Each of these gives 0, 1 or `UNSURE`."""
    is_on_stage = STAGE.left <= x <= STAGE.right and STAGE.bottom <= y <= STAGE.top
    if not (is_on_stage and own.is_ready and _prepare(body, own, False, 0.0)):
        return UNSURE
    if not _reaches(own, x, y):
        return 0
    return int(_both_cover(own, own, Region(x, x, y, y))) if own.pixels else UNSURE


def touching(body: Target, own: Seen, count: int, region: Region) -> int:
    if not (_prepare(body, own, False, 0.0) and own.pixels):
        return UNSURE
    left = _MOST_SAMPLES
    for index in range(count):
        other: Target = at(Object, run.near[index])
        seen = bodies.seen_of(other)
        if not (_prepare(other, seen, False, 0.0) and seen.pixels):
            return UNSURE
        part = _within(_within(region, own), seen)
        if not (area := _area(part)):
            continue
        # Sprites that touch at all mostly touch in the middle of their overlap.
        x, y = part.left + part.right >> 1, part.bottom + part.top >> 1
        if _both_cover(seen, own, Region(x, x, y, y)):
            return 1
        if (left := left - area) < 0:
            return UNSURE
        spend(area >> 3)
        if _both_cover(seen, own, part):
            return 1
    return 0


@in_python
@remembered
def _pen_pixels(pen: Any, retained: Any, version: int) -> int:
    retained.append(found := pen.raster(1.0))
    return int(found.ctypes.data)


def _pen_look(pen: Any) -> Seen:
    seen: Seen = at(Seen, address(run.pen))
    bodies.aim(seen, PenLayer.pose)
    seen.pixels = _pen_pixels(pen, run.retained, pen.version)
    (seen.columns, seen.rows), seen.opacity = _PEN_SIZE, 1.0
    _set_reach(seen, _PEN_SIDE)
    return seen


def _stack_layers(pen: Any, count: int) -> int:
    """Puts the looks that show in `run.layers`, from the back, and counts them."""
    layers, lacks_pen = 0, pen.exists
    for index in range(count):
        other: Target = at(Object, run.near[index])
        if lacks_pen and not (index == 0 and other.is_stage):
            run.layers[layers], layers, lacks_pen = address(_pen_look(pen)), layers + 1, False
        if other.effects[6] < 100:
            seen = bodies.seen_of(other)
            if not (_prepare(other, seen, True, other.effects[6]) and seen.pixels):
                return UNSURE
            run.layers[layers], layers = address(seen), layers + 1
    if lacks_pen:
        run.layers[layers], layers = address(_pen_look(pen)), layers + 1
    return layers


@small
def _color_at(seen: Seen, x: int, y: int) -> int:
    """Red is the lowest byte, and alpha the highest."""
    u, v = _in_texture(seen, x, y)
    if not (0 <= u <= 1) & (0 <= v <= 1):
        return 0
    place = int(v * (seen.rows - 1)) * seen.columns + int(u * (seen.columns - 1))
    packed, opacity = int(at(Digits, seen.pixels)[place]), seen.opacity
    if opacity == 1:
        return packed
    red, green, blue, alpha = (round((packed >> shift & 255) * opacity) for shift in (0, 8, 16, 24))
    return red | green << 8 | blue << 16 | alpha << 24


@small
def _asks(own: Seen, own_color: int, x: int, y: int) -> bool:
    if own_color == ANY_COLOR:
        return _covers(own, x, y)
    packed = _color_at(own, x, y)
    return (packed >> 24 != 0) & (packed & _OWN_COLOR_BITS == own_color)


def packed_own_color(color: Color) -> int:
    return (color[0] | color[1] << 8 | color[2] << 16) & _OWN_COLOR_BITS


@small
def _blend(layers: int, x: int, y: int) -> Color:
    red, green, blue, showing = 0.0, 0.0, 0.0, 1.0
    while layers and showing:
        seen, layers = at(Seen, run.layers[layers - 1]), layers - 1
        if _reaches(seen, x, y) and (packed := _color_at(seen, x, y)):
            red = float(round(red + (packed & 255) * showing))
            green = float(round(green + (packed >> 8 & 255) * showing))
            blue = float(round(blue + (packed >> 16 & 255) * showing))
            showing *= 1 - (packed >> 24) / 255
    white = showing * 255
    return (
        round(min(red + white, 255.0)),
        round(min(green + white, 255.0)),
        round(min(blue + white, 255.0)),
    )


@tight
def _finds(place: int, layers: int, own: Seen, own_color: int, part: Region) -> bool:
    """Without the asker's pixels, it searches all of the part."""
    for y in range(part.bottom, part.top + 1):
        for x in range(part.left, part.right + 1):
            if (not own.pixels or _asks(own, own_color, x, y)) and scans.place_of(
                _blend(layers, x, y)
            ) == place:
                return True
    return False


def touching_color(
    body: Target, own: Seen, count: int, region: Region, color: Color, own_color: int
) -> int:
    sensing: Any = body.runtime.sensing
    has_pen = sensing.pen.exists
    samples = (region.right - region.left) * (region.top - region.bottom) * (count + has_pen + 1)
    if samples >= look.CPU_SAMPLES or not _prepare(body, own, own_color != ANY_COLOR, 0.0):
        return UNSURE
    part = _within(region, own)
    if not _area(part):
        return 0
    if (layers := _stack_layers(sensing.pen, count)) == UNSURE or run.failed:
        return UNSURE
    spend(samples >> 3)
    if not _finds(scans.place_of(color), layers, own, own_color, part):
        return 0
    return 1 if own.pixels else UNSURE
