"""Touching. A question gets its answer from memory while no look near the asker has changed."""

from __future__ import annotations

import ctypes
from typing import Any

from throttlecheck.engine.blocks import colors, senses
from throttlecheck.engine.target import Target
from throttlecheck.jit.kernels import bodies, in_python, memos, pixels
from throttlecheck.jit.kernels.bodies import UNSURE, Seen
from throttlecheck.jit.memory import Object, address, at, run
from throttlecheck.rules import remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.pixels import scans
from throttlecheck.sensing.pixels.look import STAGE, Region
from throttlecheck.sensing.protocol import Bounds, Color, Point
from throttlecheck.values import Value, to_text

PALETTE_BYTES = 2**14


@in_python
@remembered
def _members(runtime: Any, name: Value) -> int:
    """The address of the sprite's list of itself and its clones, or 0."""
    sprite = runtime.sprites.get(to_text(name))
    return id(sprite.family.members) if sprite else 0


@in_python
@remembered
def _can_ask(sensing: Any, sprite: Any, costume: int) -> bool:
    return bool(sensing.skin(sprite, costume).can_ask)


@in_python
@remembered
def _pointer(mouse: Any, moves: float) -> Point:
    return geometry.stage_point(mouse.screen)


@in_python
def _in_python(question: Any, target: Any, *about: Value) -> bool:
    return bool(question(target, *about))


def _ask(question: Any, *about: Value) -> bool:
    run.fallbacks += 1
    return _in_python(question, run.target, *about)


def _shared(one: Bounds | Region, other: Bounds | Region) -> Bounds:
    left, right = max(one.left, other.left), min(one.right, other.right)
    return Bounds(left, right, max(one.bottom, other.bottom), min(one.top, other.top))


def _whole(region: Bounds) -> Region:
    return Region(int(region.left), int(region.right), int(region.bottom), int(region.top))


def _surroundings(
    target: Target, own: Seen, others: Object, of_sprites: bool
) -> tuple[int, int, Bounds, Bounds]:
    """What `gather` gives, and the asker's region. The stamp is 0 only if that is empty."""
    sensing: Any = target.runtime.sensing
    region = _shared(own.box(), STAGE)
    if not (
        own.is_ready and sensing.has_raster(sensing.growths, target.sprite, target.costume, 100.0)
    ):
        return UNSURE, 0, region, region
    if not (
        region.left < region.right
        and region.bottom < region.top
        and _can_ask(sensing, target.sprite, target.costume)
    ):
        return 0, 0, region, region
    count, newest, span = bodies.gather(target, region, others, of_sprites)
    return count, newest + 1, span, region


@remembered
def _touching_pixels(stamps: tuple[int, int], count: int, region: Region, name: Value) -> bool:
    target: Target = run.target  # type: ignore[assignment]
    found = pixels.touching(target, bodies.seen_of(target), count, region)
    return _ask(senses.touching, name) if found == UNSURE else found != 0


def _touching_pointer(target: Target, own: Seen, name: Value) -> bool:
    mouse = target.runtime.mouse
    x, y = _pointer(mouse, mouse.moves)
    if not target.runtime.sensing.reads_pixels:
        return geometry.overlap(own.box(), Bounds(x, x, y, y))
    found = pixels.touching_point(target, own, int(x), int(y))
    return _ask(senses.touching, name) if found == UNSURE else found != 0


def touching(target: Target, name: Value) -> bool:
    sensing = target.runtime.sensing
    if name == "_edge_":
        return senses.touching_edge(target)
    if not sensing.is_own:
        return senses.touching(target, name)
    if name == "_mouse_":
        return _touching_pointer(target, bodies.seen_of(target), name)
    members = at(Object, _members(target.runtime, name))
    if not address(members) or not (sensing.reads_pixels or target.visible):
        return False
    own = bodies.seen_of(target)
    if not sensing.reads_pixels:
        box = own.box()
        count = bodies.gather(target, box, members, True)[0]
        return _ask(senses.touching, name) if count == UNSURE else count != 0
    count, newest, span, region = _surroundings(target, own, members, True)
    if count == UNSURE:
        return _ask(senses.touching, name)
    if not (count and target.visible):
        return False
    return _touching_pixels((own.look, newest), count, _whole(_shared(region, span)), name)


@in_python
def _fill_palette(target: Any, start: int, *about: Value) -> None:
    palette = (ctypes.c_uint8 * PALETTE_BYTES).from_address(start)
    ctypes.memset(start, 0, PALETTE_BYTES)
    own_color = colors.to_color(about[0]) if len(about) > 1 else None
    for color in target.runtime.sensing.palette(target, own_color):
        palette[scans.place_of(color)] = 1


@remembered
def _color_in_pixels(
    question: Any, scene: tuple[int, ...], region: Region, color: Color, *about: Value
) -> bool:
    target: Target = run.target  # type: ignore[assignment]
    found = pixels.touching_color(target, bodies.seen_of(target), scene[0], region, color, scene[1])
    return _ask(question, *about) if found == UNSURE else found != 0


def touching_color(target: Target, color: Value) -> bool:
    return _color_question(senses.touching_color, target, pixels.ANY_COLOR, color)


def color_touching_color(target: Target, own: Value, color: Value) -> bool:
    own_color = pixels.packed_own_color(colors.to_color(own))
    return _color_question(senses.color_touching_color, target, own_color, own, color)


def _color_question(question: Any, target: Target, own_color: int, *about: Value) -> bool:
    sensing: Any = target.runtime.sensing
    if not sensing.reads_pixels:
        return not sensing.is_own and _ask(question, *about)
    own, layers, color = bodies.seen_of(target), target.runtime.layers, colors.to_color(about[-1])
    count, newest, span, region = _surroundings(
        target, own, at(Object, address(layers.drawn)), False
    )
    if count == UNSURE:
        return _ask(question, *about)
    # White is also found where there is nothing at all.
    is_white = scans.place_of(color) == scans.place_of(scans.WHITE)
    is_everywhere = is_white or sensing.pen.exists
    if not newest or not (count or is_everywhere):
        return False
    scene = count, own_color, own.look, newest, layers.shifts, sensing.pen.version
    run.streak = 0 if memos.swap(run.scan, *scene) else run.streak + 1
    if run.streak == scans.WORTH_A_PALETTE:
        _fill_palette(target, address(run.palette), *about)
    if run.streak >= scans.WORTH_A_PALETTE and not is_white:
        return run.palette[scans.place_of(color)] != 0
    searched = _whole(region if is_everywhere else _shared(region, span))
    return _color_in_pixels(question, scene, searched, color, *about)
