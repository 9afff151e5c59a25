"""The reporters that look something up by name."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.blocks import senses
from throttlecheck.engine.keyboard import Keyboard
from throttlecheck.engine.target import Target
from throttlecheck.jit import layout
from throttlecheck.jit.kernels import heap, in_python
from throttlecheck.jit.memory import Objects, Values, at
from throttlecheck.rules import remembered
from throttlecheck.values import Value


@in_python
@remembered
def _is_down(keyboard: Keyboard, changes: int, key: Value) -> bool:
    return keyboard.is_down(key)


def is_down(keyboard: Keyboard, key: Value) -> bool:
    return _is_down(keyboard, keyboard.changes, key)


@in_python
@remembered
def _locate(runtime: Any, name: Value, owner: Value) -> tuple[int, int]:
    """The address of the value, or of a slot that has its object. Otherwise 0."""
    holder, attribute = senses.locate_property(runtime.stage, name, owner)
    kind: type = type(holder)
    offset = layout.slot_offset(kind, attribute)
    return getattr(holder, "address", 0), id(holder) + offset if offset else 0


def property_of(target: Target, name: Value, owner: Value) -> Value:
    stored, slot = _locate(target.runtime, name, owner)
    if stored:
        value: Value = at(Values, stored)[0]
        return value
    return heap.to_value(at(Objects, slot)[0]) if slot else senses.property_of(target, name, owner)
