"""The renderer's CPU path, a pixel at a time, for small areas of costumes that are not distorted.

`sensing/pixels/` has the same for whole arrays, and for every other case. Only it draws a costume.
"""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import address, at, in_python, inline, noinline, optimised
from throttlecheck.jit.kernels import bodies
from throttlecheck.jit.kernels.bodies import UNSURE, PoseCache
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import Bytes, Colors, run
from throttlecheck.rules import remembered
from throttlecheck.sensing.pixels import look, scans, texture
from throttlecheck.sensing.pixels.look import STAGE, Effects, Region
from throttlecheck.sensing.pixels.pen_layer import PenLayer, tiles_under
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
    version: tuple[int, int],
    sprite: Any,
    costume: int,
    wanted: int,
    tint: tuple[float, ...],
) -> tuple[Bytes | None, int, int, int]:
    """The pixels, if they are at hand; the raster's size, and its shorter side."""
    from throttlecheck.sensing.pixels import sampling

    effects = Effects(color=tint[0], brightness=tint[1])
    skin, scale, _ = silhouette = sensing.largest_silhouette(sprite, costume, effects)
    if scale not in skin.derived or silhouette.shorter_side < 2:
        return None, 0, 0, silhouette.shorter_side
    found: Any = (
        sampling.tinted_raster(silhouette, 0)
        if wanted == _COLORS
        else sampling.bordered_mask(silhouette, wanted == _CRISP_MASK or not skin.is_vector)
    )
    rows, columns, _ = skin.raster(scale).shape
    return found if rows and columns else None, columns, rows, silhouette.shorter_side


def _set_reach(cache: PoseCache, shorter_side: int) -> None:
    box = Bounds(
        cache.x - cache.half_width,
        cache.x + cache.half_width,
        cache.y - cache.half_height,
        cache.y + cache.half_height,
    )
    left, right, bottom, top = look.with_stray(box, shorter_side)
    cache.from_x, cache.to_x = int(max(floor(left), STAGE.left)), int(min(ceil(right), STAGE.right))
    cache.from_y, cache.to_y = int(max(floor(bottom), STAGE.bottom)), int(min(ceil(top), STAGE.top))


@noinline
def _prepare(body: Target, cache: PoseCache, wants_colors: bool, ghost: float) -> bool:
    """Whether its reach is known. Its pixels may still be missing."""
    sensing: Any = body.runtime.sensing
    if not cache.can_sample:
        return False
    wanted, tint = _CRISP_MASK if cache.is_upright else _MASK, (0.0, 0.0)
    if wants_colors:
        wanted, tint = _COLORS, (body.effects[0], body.effects[5])
    cache.opacity = look.opacity(ghost)
    costume = body.sprite, body.costume, wanted, tint
    found = _pixels(sensing, (sensing.counts.growths, 0), *costume)
    if not found[0]:
        # Python may have drawn them since, in answering a question.
        found = _pixels(sensing, (sensing.counts.growths, run.fallbacks), *costume)
    cache.pixels, cache.columns, cache.rows, shorter_side = found
    _set_reach(cache, shorter_side)
    return shorter_side >= 2


@inline
def _covers(cache: PoseCache, x: int, y: int) -> bool:
    u, v = texture.to_texture(cache.inverse(), x, y)
    return texture.is_solid_at(cache.pixels, cache.columns, cache.rows, u, v)


@optimised
def _both_cover(one: PoseCache, other: PoseCache, part: Region) -> bool:
    """Some pixel of it."""
    for y in range(part.bottom, part.top + 1):
        for x in range(part.left, part.right + 1):
            if _covers(one, x, y) and _covers(other, x, y):
                return True
    return False


@inline
def _reaches(cache: PoseCache, x: int, y: int) -> bool:
    return (cache.from_x <= x <= cache.to_x) & (cache.from_y <= y <= cache.to_y)


def _within(region: Region, cache: PoseCache) -> Region:
    left, right, bottom, top = region
    return Region(
        max(left, cache.from_x),
        min(right, cache.to_x),
        max(bottom, cache.from_y),
        min(top, cache.to_y),
    )


def _area(region: Region) -> int:
    return max(region.right - region.left + 1, 0) * max(region.top - region.bottom + 1, 0)


def touching_point(body: Target, own: PoseCache, x: int, y: int) -> int:
    """Each of these gives 0, 1 or `UNSURE`."""
    is_on_stage = STAGE.left <= x <= STAGE.right and STAGE.bottom <= y <= STAGE.top
    if not (is_on_stage and own.is_ready and _prepare(body, own, False, 0.0)):
        return UNSURE
    if not _reaches(own, x, y):
        return 0
    return int(_both_cover(own, own, Region(x, x, y, y))) if own.pixels else UNSURE


def touching(body: Target, own: PoseCache, count: int, region: Region) -> int:
    if not (_prepare(body, own, False, 0.0) and own.pixels):
        return UNSURE
    left = _MOST_SAMPLES
    for index in range(count):
        other: Target = at(Target, run.near[index])
        cache = bodies.cache_of(other)
        if not (_prepare(other, cache, False, 0.0) and cache.pixels):
            return UNSURE
        part = _within(_within(region, own), cache)
        if not (area := _area(part)):
            continue
        # Sprites that touch at all mostly touch in the middle of their overlap.
        x, y = part.left + part.right >> 1, part.bottom + part.top >> 1
        if _both_cover(cache, own, Region(x, x, y, y)):
            return 1
        if (left := left - area) < 0:
            return UNSURE
        spend(area >> 3)
        if _both_cover(cache, own, part):
            return 1
    return 0


@in_python
@remembered
def _pen_pixels(pen: Any, version: int, tiles: Region) -> Bytes:
    found: Bytes = pen.raster_in(tiles)
    return found


def _pen_look(pen: Any, part: Region) -> PoseCache:
    cache: PoseCache = at(PoseCache, address(run.pen))
    bodies.aim(cache, PenLayer.pose)
    cache.pixels = _pen_pixels(pen, pen.lines.version, tiles_under(part))
    (cache.columns, cache.rows), cache.opacity = _PEN_SIZE, 1.0
    _set_reach(cache, _PEN_SIDE)
    return cache


def _stack_layers(pen: Any, count: int, part: Region) -> int:
    """Puts the looks that show in `run.layers`, from the back, and counts them."""
    layers, lacks_pen = 0, pen.lines.version != 0
    for index in range(count):
        other: Target = at(Target, run.near[index])
        if lacks_pen and not (index == 0 and other.is_stage):
            run.layers[layers], layers, lacks_pen = address(_pen_look(pen, part)), layers + 1, False
        if other.effects[6] < 100:
            cache = bodies.cache_of(other)
            if not (_prepare(other, cache, True, other.effects[6]) and cache.pixels):
                return UNSURE
            run.layers[layers], layers = address(cache), layers + 1
    if lacks_pen:
        run.layers[layers], layers = address(_pen_look(pen, part)), layers + 1
    return layers


@inline
def _color_at(cache: PoseCache, x: int, y: int) -> int:
    """Red is the lowest byte, and alpha the highest."""
    u, v = texture.to_texture(cache.inverse(), x, y)
    if not (0 <= u <= 1) & (0 <= v <= 1):
        return 0
    place = int(v * (cache.rows - 1)) * cache.columns + int(u * (cache.columns - 1))
    packed, opacity = int(at(Colors, address(cache.pixels))[place]), cache.opacity
    if opacity == 1:
        return packed
    red, green, blue, alpha = (round((packed >> shift & 255) * opacity) for shift in (0, 8, 16, 24))
    return red | green << 8 | blue << 16 | alpha << 24


@inline
def _asks(own: PoseCache, own_color: int, x: int, y: int) -> bool:
    if own_color == ANY_COLOR:
        return _covers(own, x, y)
    packed = _color_at(own, x, y)
    return (packed >> 24 != 0) & (packed & _OWN_COLOR_BITS == own_color)


def packed_own_color(color: Color) -> int:
    return (color[0] | color[1] << 8 | color[2] << 16) & _OWN_COLOR_BITS


@inline
def _blend(layers: int, x: int, y: int) -> Color:
    red, green, blue, showing = 0.0, 0.0, 0.0, 1.0
    while layers and showing:
        cache, layers = at(PoseCache, run.layers[layers - 1]), layers - 1
        if _reaches(cache, x, y) and (packed := _color_at(cache, x, y)):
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


@optimised
def _finds(place: int, layers: int, own: PoseCache, own_color: int, part: Region) -> bool:
    """Without the asker's pixels, it searches all of the part."""
    for y in range(part.bottom, part.top + 1):
        for x in range(part.left, part.right + 1):
            if (not own.pixels or _asks(own, own_color, x, y)) and scans.place_of(
                _blend(layers, x, y)
            ) == place:
                return True
    return False


def touching_color(
    body: Target, own: PoseCache, count: int, region: Region, color: Color, own_color: int
) -> int:
    sensing: Any = body.runtime.sensing
    has_pen = sensing.pen.lines.version != 0
    samples = look.samples_in_a_row(region, count + has_pen) * (region.top - region.bottom)
    if samples >= look.CPU_SAMPLES or not _prepare(body, own, own_color != ANY_COLOR, 0.0):
        return UNSURE
    part = _within(region, own)
    if not _area(part):
        return 0
    if (layers := _stack_layers(sensing.pen, count, part)) == UNSURE:
        return UNSURE
    spend(samples >> 3)
    if not _finds(scans.place_of(color), layers, own, own_color, part):
        return 0
    return 1 if own.pixels else UNSURE
