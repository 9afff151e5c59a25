"""The sensing blocks that look at sprites, and the reporters that stand in for the world."""

import math
from collections.abc import Callable

from throttlecheck.engine.blocks import colors, looks, waits
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.rules import compilable
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH
from throttlecheck.values import Value, from_units, to_text

_UNKNOWN_DISTANCE = 10000.0

_STAGE_PROPERTIES: dict[Value, Callable[[Target], Value]] = {
    "background #": lambda stage: stage.costume + 1.0,
    "backdrop #": lambda stage: stage.costume + 1.0,
    "backdrop name": looks.costume_name,
    "volume": lambda stage: stage.volume,
}
_SPRITE_PROPERTIES: dict[Value, Callable[[Target], Value]] = {
    "x position": lambda sprite: sprite.x,
    "y position": lambda sprite: sprite.y,
    "direction": lambda sprite: sprite.direction,
    "costume #": lambda sprite: sprite.costume + 1.0,
    "costume name": looks.costume_name,
    "size": lambda sprite: sprite.size,
    "volume": lambda sprite: sprite.volume,
}


@compilable
def touching_edge(target: Target) -> bool:
    left, right, bottom, top = target.runtime.sensing.bounds(target)
    across, up = STAGE_WIDTH / 2, STAGE_HEIGHT / 2
    return left < -across or right > across or top > up or bottom < -up


def touching(target: Target, name: Value) -> bool:
    runtime = target.runtime
    if name == "_mouse_":
        return runtime.sensing.touching_point(target, runtime.mouse.screen)
    if name == "_edge_":
        return touching_edge(target)
    other = runtime.sprites.get(name if type(name) is str else to_text(name))
    if other is None:
        return False
    family = other.family.members
    if dragged := runtime.mouse.dragged:
        family = [each for each in family if each is not dragged]
    return runtime.sensing.touching(target, family)


def touching_color(target: Target, color: Value) -> bool:
    return target.runtime.sensing.touching_color(target, colors.to_color(color), None)


def color_touching_color(target: Target, own: Value, color: Value) -> bool:
    sensing = target.runtime.sensing
    return sensing.touching_color(target, colors.to_color(color), colors.to_color(own))


def distance(target: Target, name: Value) -> float:
    place = target.runtime.position_of(name)
    if target.is_stage or place is None:
        return _UNKNOWN_DISTANCE
    across, up = target.x - place[0], target.y - place[1]
    return math.sqrt(across * across + up * up)


def property_of(asker: Target, name: Value, owner: Value) -> Value:
    runtime = asker.runtime
    target = runtime.stage if owner == "_stage_" else runtime.sprites.get(to_text(owner))
    if target is None:
        return 0.0
    if read := (_STAGE_PROPERTIES if target.is_stage else _SPRITE_PROPERTIES).get(name):
        return read(target)
    cell = target.variables.named(from_units(name)) if type(name) is str else None
    return cell.value if cell else 0.0


def exceeds(target: Target, what: str, threshold: float) -> bool:
    if what.lower() == "timer":
        return target.runtime.clock.timer() > threshold
    return what.lower() == "loudness" and threshold < target.runtime.loudness


def translate(thread: Thread, words: Value) -> Steps:
    """There is no network. The editor hands plain digits back without asking it."""
    yield from waits.until_next_frame(thread)
    thread.woke = False
    text = to_text(words)
    is_kept = thread.target.runtime.project.behaviour.translates_to_same
    return words if is_kept or (text.isascii() and text.isdigit()) else ""
