"""The reporters that look something up by name."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.blocks import senses
from throttlecheck.engine.keyboard import Keyboard
from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import at, in_python
from throttlecheck.jit.memory import Values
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
def _locate(runtime: Any, name: Value, owner: Value) -> int:
    """The address of the value, or 0. It is an original's, so it stays there for the whole run."""
    holder, attribute = senses.locate_property(runtime.stage, name, owner)
    if not isinstance(holder, Target):
        return getattr(holder, "address", 0)
    field = holder.fields.get(attribute)
    return holder.address + field.offset if field and field.kind == "float" else 0


def property_of(target: Target, name: Value, owner: Value) -> Value:
    found = _locate(target.runtime, name, owner)
    value: Value = at(Values, found)[0] if found else senses.property_of(target, name, owner)
    return value
