"""The names that generated code may use. It has no others, not even Python's built-ins."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from throttlecheck import values
from throttlecheck.engine.blocks import (
    bubbles,
    control,
    hardware,
    lists,
    looks,
    motion,
    operators,
    pen,
    senses,
    sounds,
    waits,
)
from throttlecheck.engine.shared import SharedReporters
from throttlecheck.engine.thread import EXHAUSTED, ThreadEndedError
from throttlecheck.engine.variables import Variables

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime

_MODULES = (bubbles, control, hardware, lists, looks, motion, operators, pen, senses, sounds, waits)
_FUNCTIONS = (
    *(abs, float, len, str, type, math.trunc, values.comparable, ThreadEndedError),
    *(values.to_number, values.to_boolean, values.to_text, values.js_number, values.compare),
    *(values.divide, values.floor, values.ceil, values.js_round, values.clamp, values.lower),
)


SHARED_NAMES: dict[str, Any] = {
    **{each.__name__.rpartition(".")[2]: each for each in (*_MODULES, *_FUNCTIONS)},
    "parsed": values.parsed,
    "EXHAUSTED": EXHAUSTED,
    "INFINITY": math.inf,
    "NAN": math.nan,
    "MOST_ITEMS": lists.MOST_ITEMS,
    "PI": math.pi,
    "LN10": 2.302585092994046,
}
"""The same in every run."""


def namespace_for(runtime: Runtime) -> dict[str, Any]:
    stage, names = runtime.stage, runtime.program.names
    return {
        "__builtins__": {},
        **SHARED_NAMES,
        "numbered": lambda number: runtime.function(names[int(number)]),
        "runtime": runtime,
        "stage": stage,
        "chance": runtime.chance,
        "clock": runtime.clock,
        "maths": runtime.maths,
        "keyboard": runtime.keyboard,
        "mouse": runtime.mouse,
        "work": runtime.work,
        "shared": SharedReporters(runtime.project.sprites),
        "ran": runtime.ran,
        **stage_names(stage.variables),
    }


def stage_names(variables: Variables) -> dict[str, Any]:
    return {
        **{f"stage_cell{slot}": cell for slot, cell in enumerate(variables.cells)},
        **{f"stage_list{slot}": items for slot, items in enumerate(variables.lists)},
    }
