"""Touching. A question gets its answer from memory while no look near the asker has changed.

Asking can make the renderer draw a raster, which changes later answers. That bookkeeping is only in
`sensing/pixels/`: unless each body concerned is ready, the question goes there.
"""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.blocks import colors, senses
from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import at, in_python
from throttlecheck.jit.kernels import bodies, memos, pixels, python
from throttlecheck.jit.kernels.bodies import UNSURE, PoseCache
from throttlecheck.jit.memory import Run, run
from throttlecheck.rules import remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.pixels import scans
from throttlecheck.sensing.pixels.look import STAGE, Region
from throttlecheck.sensing.protocol import Bounds, Color, Point
from throttlecheck.values import Value, to_text

_PALETTE_BYTES = 2**14


@in_python
@remembered
def members_of(runtime: Any, name: Value) -> object:
    """The addresses of the sprite and its clones, or None."""
    sprite = runtime.sprites.get(to_text(name))
    return sprite.family.members.addresses if sprite else None


def family_size(members: object) -> int:
    return python.ints_in(members)[1]


def member(members: object, index: int) -> Target:
    found: Target = at(Target, python.ints_in(members)[0][index])
    return found


@in_python
@remembered
def _can_ask(sensing: Any, sprite: Any, costume: int) -> bool:
    return bool(sensing.skin(sprite, costume).can_ask)


@in_python
@remembered
def _pointer(mouse: Any, moves: int) -> Point:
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


def _region(region: Bounds) -> Region:
    return Region(int(region.left), int(region.right), int(region.bottom), int(region.top))


def _surroundings(
    target: Target, own: PoseCache, others: object, of_sprites: bool
) -> tuple[int, int, Bounds, Bounds]:
    """What `gather` gives, and the asker's region. The stamp is 0 only if that is empty."""
    sensing: Any = target.runtime.sensing
    region = _shared(own.box(), STAGE)
    growths, costume = sensing.counts.growths, (target.sprite, target.costume)
    if not (own.is_ready and sensing.has_raster(growths, *costume, 100.0)):
        return UNSURE, 0, region, region
    has_area = region.left < region.right and region.bottom < region.top
    if not (has_area and _can_ask(sensing, *costume)):
        return 0, 0, region, region
    count, newest, span = bodies.gather(target, region, others, of_sprites)
    return count, newest + 1, span, region


@remembered
def _touching_pixels(stamps: tuple[int, int], count: int, region: Region, name: Value) -> bool:
    found = pixels.touching(run.target, bodies.cache_of(run.target), count, region)
    return _ask(senses.touching, name) if found == UNSURE else found != 0


def _touching_pointer(target: Target, own: PoseCache, name: Value) -> bool:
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
        return _touching_pointer(target, bodies.cache_of(target), name)
    members = members_of(target.runtime, name)
    if not members or not (sensing.reads_pixels or target.visible):
        return False
    own = bodies.cache_of(target)
    if not sensing.reads_pixels:
        box = own.box()
        count = bodies.gather(target, box, members, True)[0]
        return _ask(senses.touching, name) if count == UNSURE else count != 0
    count, newest, span, region = _surroundings(target, own, members, True)
    if count == UNSURE:
        return _ask(senses.touching, name)
    if not (count and target.visible):
        return False
    return _touching_pixels((own.look, newest), count, _region(_shared(region, span)), name)


@in_python
def _fill_palette(target: Any, holder: Run, *about: Value) -> None:
    palette = holder.palette = bytearray(_PALETTE_BYTES)
    own_color = colors.to_color(about[0]) if len(about) > 1 else None
    for color in target.runtime.sensing.palette(target, own_color):
        palette[scans.place_of(color)] = 1


@remembered
def _color_in_pixels(
    question: Any, scene: tuple[int, ...], region: Region, color: Color, *about: Value
) -> bool:
    own, (count, own_color) = bodies.cache_of(run.target), scene[:2]
    found = pixels.touching_color(run.target, own, count, region, color, own_color)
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
    own, layers, color = bodies.cache_of(target), target.runtime.layers, colors.to_color(about[-1])
    count, newest, span, region = _surroundings(target, own, layers.drawn.addresses, False)
    if count == UNSURE:
        return _ask(question, *about)
    is_white = scans.is_white(color)
    is_everywhere = scans.is_found_between_bodies(is_white, sensing.pen.lines.version)
    if not newest or not (count or is_everywhere):
        return False
    scene = count, own_color, own.look, newest, layers.shifts, sensing.pen.lines.version
    run.streak = 0 if memos.swap(run.scan, *scene) else run.streak + 1
    if run.streak == scans.WORTH_A_PALETTE:
        _fill_palette(target, run, *about)
    if run.streak >= scans.WORTH_A_PALETTE and not is_white:
        return run.palette[scans.place_of(color)] != 0
    searched = _region(region if is_everywhere else _shared(region, span))
    return _color_in_pixels(question, scene, searched, color, *about)
