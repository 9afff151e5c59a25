"""Guesses what a reporter would give between two frames, and how near a condition is to true.

These are hints for a search, so they may be rough. Nothing here changes a run.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from throttlecheck.project.model import Block, Sprite
from throttlecheck.trace import TargetState
from throttlecheck.values import Value, comparable, compare, from_units, to_number, to_text

type Point = tuple[float, float]
UNKNOWN = 0.5
"""The distance of a condition that cannot be judged."""
COMPARISONS = {"operator_lt": -1, "operator_equals": 0, "operator_gt": 1}
INPUTS = (
    "sensing_keypressed",
    "sensing_mousedown",
    "sensing_mousex",
    "sensing_mousey",
    "sensing_answer",
)
_PIXELS_PER_UNIT = 6
_OUT_OF_SIGHT = 600.0
_DEEPEST = 12


@dataclass
class View:
    """What a search can see between two frames."""

    families: dict[str, list[TargetState]]
    """Each sprite and its clones, by name."""
    stage: TargetState
    timer: float
    places_of: Callable[[str], Sequence[Point]]
    """Some points of the stage that have had a colour."""
    mouse: Point = (0, 0)


type Reading = Callable[[View, TargetState], Value]
"""None where it is not known."""
type Distance = Callable[[View, TargetState], float]

_PROPERTIES: dict[str, Reading] = {
    "motion_xposition": lambda view, me: me.x,
    "motion_yposition": lambda view, me: me.y,
    "motion_direction": lambda view, me: me.direction,
    "looks_size": lambda view, me: me.size,
    "sound_volume": lambda view, me: me.volume,
    "sensing_timer": lambda view, me: view.timer,
    "sensing_mousex": lambda view, me: float(view.mouse[0]),
    "sensing_mousey": lambda view, me: float(view.mouse[1]),
}
_OF_OTHERS = {"x position": "x", "y position": "y", "direction": "direction", "size": "size"}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "operator_add": operator.add,
    "operator_subtract": operator.sub,
    "operator_multiply": operator.mul,
    "operator_divide": lambda a, b: a / b if b else math.nan,
    "operator_mod": lambda a, b: a % b if b and math.isfinite(a) else math.nan,
}


def name_in(sprite: Sprite, block: Block, slot: str) -> str:
    return from_units(to_text(sprite.constant(block, slot)))


def gap(first: Point, second: Point) -> float:
    across, up = first[0] - second[0], first[1] - second[1]
    return math.sqrt(across * across + up * up)


def _item(items: Sequence[Value] | None, place: Value) -> Value:
    at = to_number(place)
    return items[int(at) - 1] if items and 1 <= at <= len(items) else None


def reading(sprite: Sprite, owner: Block, slot: str, depth: int = 0) -> Reading:
    """Of the input `slot`."""
    block, constant = sprite.input(owner, slot), sprite.constant(owner, slot)
    if block is None or constant is not None or depth > _DEEPEST:
        return lambda view, me: constant
    opcode = block.opcode

    def inner(name: str) -> Reading:
        return reading(sprite, block, name, depth + 1)

    def both(stem: str, combine: Callable[[Value, Value], Value]) -> Reading:
        left, right = inner(f"{stem}1"), inner(f"{stem}2")

        def read(view: View, me: TargetState) -> Value:
            first, second = left(view, me), right(view, me)
            return None if first is None or second is None else combine(first, second)

        return read

    def from_list(read: Callable[[Sequence[Value], View, TargetState], Value]) -> Reading:
        name = name_in(sprite, block, "LIST")
        return lambda view, me: read(me.lists.get(name) or view.stage.lists.get(name, ()), view, me)

    if opcode in _ARITHMETIC:
        return both("NUM", lambda a, b: _ARITHMETIC[opcode](to_number(a), to_number(b)))
    match opcode:
        case "data_variable":
            name = name_in(sprite, block, "VARIABLE")
            return lambda view, me: (me if name in me.variables else view.stage).variables.get(name)
        case "operator_join":
            return both("STRING", lambda a, b: to_text(a) + to_text(b))
        case "data_lengthoflist":
            return from_list(lambda items, view, me: float(len(items)))
        case "data_itemoflist":
            place = inner("INDEX")
            return from_list(lambda items, view, me: _item(items, place(view, me)))
        case "operator_round" | "operator_mathop":
            number, is_abs = inner("NUM"), name_in(sprite, block, "OPERATOR") == "abs"
            return (lambda view, me: abs(to_number(number(view, me)))) if is_abs else number
        case "looks_costumenumbername" if name_in(sprite, block, "NUMBER_NAME") == "number":
            return lambda view, me: me.costume + 1.0
        case "looks_costumenumbername":
            return lambda view, me: sprite.costumes[me.costume].name
        case "looks_backdropnumbername" if name_in(sprite, block, "NUMBER_NAME") == "number":
            return lambda view, me: view.stage.costume + 1.0
        case "sensing_distanceto":
            other = name_in(sprite, block, "DISTANCETOMENU")
            return lambda view, me: nearest(view, me, other) if other in view.families else None
        case "sensing_of":
            return _property(name_in(sprite, block, "OBJECT"), name_in(sprite, block, "PROPERTY"))
    return _PROPERTIES.get(opcode, lambda view, me: None)


def _property(owner: str, name: str) -> Reading:
    def read(view: View, me: TargetState) -> Value:
        other = view.families.get(owner, [view.stage])[0]
        if name in _OF_OTHERS:
            return float(getattr(other, _OF_OTHERS[name]))
        return other.costume + 1.0 if name.endswith(" #") else other.variables.get(name)

    return read


def nearest(view: View, me: TargetState, name: str) -> float:
    others = (each for each in view.families.get(name, ()) if each.visible and each is not me)
    return min((gap((me.x, me.y), (each.x, each.y)) for each in others), default=_OUT_OF_SIGHT)


def uses(sprite: Sprite, block: Block, *opcodes: str) -> bool:
    return any(each.opcode in opcodes for each in sprite.walk(block.id))


def comparison(left: Reading, right: Reading, sign: int, wanted: bool) -> Distance:
    def distance(view: View, me: TargetState) -> float:
        first, second = left(view, me), right(view, me)
        if first is None or second is None:
            return UNKNOWN
        order = compare(first, second)
        if ((order > 0) - (order < 0) == sign) == wanted:
            return 0.0
        apart = abs(comparable(first) - comparable(second))
        return math.log1p(1 + (apart if math.isfinite(apart) else 1))

    return distance


def comparison_in(sprite: Sprite, block: Block, wanted: bool) -> Distance:
    left, right = (reading(sprite, block, f"OPERAND{at}") for at in "12")
    return comparison(left, right, COMPARISONS[block.opcode], wanted)


def _closeness(pixels: float) -> float:
    return (
        math.log1p(min(pixels, _OUT_OF_SIGHT) // _PIXELS_PER_UNIT) if pixels == pixels else UNKNOWN
    )


def _touching(sprite: Sprite, block: Block) -> Distance:
    if block.opcode != "sensing_touchingobject":
        color = name_in(sprite, block, "COLOR2" if "COLOR2" in block.inputs else "COLOR")
        return lambda view, me: _closeness(
            min((gap((me.x, me.y), each) for each in view.places_of(color)), default=_OUT_OF_SIGHT)
        )
    other = name_in(sprite, block, "TOUCHINGOBJECTMENU")
    if other == "_mouse_":
        return lambda view, me: 0.0 if me.visible else 1.0
    if other == "_edge_":
        return lambda view, me: _closeness(max(0, min(240 - abs(me.x), 180 - abs(me.y))))
    return lambda view, me: _closeness(nearest(view, me, other) if me.visible else _OUT_OF_SIGHT)


def distance_of(sprite: Sprite, block: Block | None, wanted: bool, depth: int = 0) -> Distance:
    """Nought where it has the `wanted` value, or where the player can simply give it that."""
    if block is None or depth > _DEEPEST:
        return lambda view, me: UNKNOWN
    opcode = block.opcode
    if opcode == "operator_not":
        return distance_of(sprite, sprite.input(block, "OPERAND"), not wanted, depth + 1)
    if opcode in ("operator_and", "operator_or"):
        left, right = (
            distance_of(sprite, sprite.input(block, f"OPERAND{at}"), wanted, depth + 1)
            for at in "12"
        )
        join = operator.add if (opcode == "operator_and") == wanted else min
        return lambda view, me: join(left(view, me), right(view, me))
    if uses(sprite, block, *INPUTS):
        return lambda view, me: 0.0
    if opcode in COMPARISONS:
        return comparison_in(sprite, block, wanted)
    if "touching" in opcode and wanted:
        return _touching(sprite, block)
    return lambda view, me: UNKNOWN
