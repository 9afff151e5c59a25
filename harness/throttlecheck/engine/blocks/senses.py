"""The sensing blocks that look at sprites, and the reporters that stand in for the world."""

import math

from throttlecheck.engine.blocks import colors, waits
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.rules import compilable
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH
from throttlecheck.values import Value, from_units, to_text

_UNKNOWN_DISTANCE = 10000.0

_STAGE_PROPERTIES: dict[Value, str] = {
    "background #": "costume_number",
    "backdrop #": "costume_number",
    "backdrop name": "costume_name",
    "volume": "volume",
}
_SPRITE_PROPERTIES: dict[Value, str] = {
    "x position": "x",
    "y position": "y",
    "costume #": "costume_number",
    "costume name": "costume_name",
    **{name: name for name in ("direction", "size", "volume")},
}


@compilable
def touching_edge(target: Target) -> bool:
    left, right, bottom, top = target.runtime.sensing.edge_bounds(target)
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
    family: list[Target] = other.family.members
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


def locate_property(asker: Target, name: Value, owner: Value) -> tuple[object, str]:
    """The object that has it, or None, and its attribute there."""
    runtime = asker.runtime
    target = runtime.stage if owner == "_stage_" else runtime.sprites.get(to_text(owner))
    if target is None:
        return None, ""
    if attribute := (_STAGE_PROPERTIES if target.is_stage else _SPRITE_PROPERTIES).get(name):
        return target, attribute
    return target.variables.named(from_units(name)) if type(name) is str else None, "value"


def property_of(asker: Target, name: Value, owner: Value) -> Value:
    holder, attribute = locate_property(asker, name, owner)
    found: Value = getattr(holder, attribute) if holder else 0.0
    return found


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
