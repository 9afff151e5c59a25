"""The kernels that machine code calls in the place of Python functions."""

import math
from typing import Any

from throttlecheck import values
from throttlecheck.engine import maths, work
from throttlecheck.engine.blocks import lists as list_blocks
from throttlecheck.engine.blocks import operators, senses
from throttlecheck.engine.keyboard import Keyboard
from throttlecheck.jit.kernels import (
    bodies,
    foreign,
    lists,
    lookups,
    numbers,
    questions,
    tape,
    texts,
)
from throttlecheck.sensing.pixels.rasters import Rasters
from throttlecheck.sensing.relay import Relay, TapedFunction

_ARITY = {"atan2": 2, "pow": 2}
REPLACEMENTS: dict[Any, Any] = {
    values.comparable: texts.comparable,
    values.to_number: texts.to_number,
    values.to_boolean: texts.to_boolean,
    values.to_text: texts.to_text,
    values.remainder: numbers.remainder,
    values.js_round: numbers.js_round,
    math.fmod: numbers.remainder,
    math.sin: numbers.C_SIN,
    math.cos: numbers.C_COS,
    **{each: foreign.maths(name, _ARITY.get(name, 1)) for name, each in maths.FUNCTIONS.items()},
    maths.FUNCTIONS["sin"]: numbers.sin,
    maths.FUNCTIONS["cos"]: numbers.cos,
    operators.join: texts.join,
    operators.letter: texts.letter,
    list_blocks.item: lists.item,
    list_blocks.replace: lists.replace,
    list_blocks.add: lists.add,
    list_blocks.position_of: lists.position_of,
    senses.property_of: lookups.property_of,
    Keyboard.is_down: lookups.is_down,
    Rasters.extent: bodies.extent,
    Relay.fence: tape.fence,
    Relay.bounds: tape.bounds,
    TapedFunction.__call__: tape.maths,
    senses.color_touching_color: questions.color_touching_color,
    work.family_named: questions.members_of,
    work.family_size: questions.family_size,
    work.member: questions.member,
    senses.touching: questions.touching,
    senses.touching_color: questions.touching_color,
}
