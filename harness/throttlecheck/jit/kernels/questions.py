"""Answers a question without Python where it can: from memory, or because nothing is near."""

from __future__ import annotations

import ctypes
from typing import Any

from throttlecheck.engine.blocks import colors, senses
from throttlecheck.engine.keyboard import Keyboard
from throttlecheck.engine.target import Target
from throttlecheck.jit import layout
from throttlecheck.jit.kernels import cpython, heap, in_python, memos
from throttlecheck.jit.memory import (
    Floats,
    Object,
    Objects,
    Values,
    address,
    apart,
    as_number,
    at,
    run,
)
from throttlecheck.rules import remembered
from throttlecheck.sensing.geometry import NO_EXTENT, Shape
from throttlecheck.sensing.pixels import scans
from throttlecheck.sensing.protocol import Bounds
from throttlecheck.values import Value, to_text

ASKER_WORDS, PALETTE_BYTES = 8, 2**14
_FAR = 1e6
"""Bounds that reach further, or that are not numbers, are left to Python."""


def _situation(target: Target) -> tuple[float, ...]:
    """While this stays the same, so do the target's answers."""
    changes = run.scene, target.runtime.sensing.version(), target.shape_changes
    return *changes, target.x, target.y, target.direction, target.size


@in_python
@remembered
def _ask(question: Any, situation: object, target: Target, about: Value) -> bool:
    answer: bool = question(target, about)
    return answer


@in_python
@remembered
def _members(runtime: Any, name: Value) -> int:
    """The address of the sprite's list of itself and its clones, or 0."""
    sprite = runtime.sprites.get(to_text(name))
    return id(sprite.family.members) if sprite else 0


def _side(box: Any, index: int) -> float:
    side = at(Objects, address(box) + layout.TUPLE_ITEMS)[index]
    return cpython.number_in(side) if type(side) is float else as_number(heap.to_value(side))  # type: ignore[arg-type]


@apart
def _is_clear_of(target: Target, members: Object) -> bool:
    left, right, bottom, top = target.runtime.sensing.search_box(target)  # type: ignore[attr-defined]
    for index in range(members.size):
        other: Target = members.items[index]
        if other.visible and other is not target:
            box = other.box
            if box is None or not (
                _side(box, 0) > right
                or left > _side(box, 1)
                or _side(box, 2) > top
                or bottom > _side(box, 3)
            ):
                return False
    return bool(left > -_FAR and right < _FAR and bottom > -_FAR and top < _FAR)


def touching(target: Target, name: Value) -> bool:
    if name == "_edge_":
        return senses.touching_edge(target)
    if not target.runtime.sensing.is_steady:
        return senses.touching(target, name)
    if name != "_mouse_":
        members = _members(target.runtime, name)
        if not members or _is_clear_of(target, at(Object, members)):
            return False
    return _ask(senses.touching, _situation(target), target, name)


def _place(color: tuple[int, int, int]) -> int:
    red, green, blue = scans.coarse(color)
    return red << 6 | green << 1 | blue >> 4


@in_python
def _fill_palette(target: Target, start: int) -> None:
    palette = (ctypes.c_uint8 * PALETTE_BYTES).from_address(start)
    ctypes.memset(start, 0, PALETTE_BYTES)
    for color in target.runtime.sensing.palette(target, None):
        palette[_place(color)] = 1


def touching_color(target: Target, color: Value) -> bool:
    if not target.runtime.sensing.is_steady:
        return senses.touching_color(target, color)
    situation, place, differences = _situation(target), _place(colors.to_color(color)), 0
    for index, each in enumerate(situation):
        differences |= run.asker[index] ^ memos.word(each)
        run.asker[index] = memos.word(each)
    run.streak = 0 if differences else run.streak + 1
    if run.streak == scans.WORTH_A_PALETTE:
        scene = run.scene
        _fill_palette(target, address(run.palette))
        run.scene = scene
    if run.streak >= scans.WORTH_A_PALETTE and place != _place(scans.WHITE):
        return run.palette[place] != 0
    return _ask(senses.touching_color, situation, target, color)


@in_python
@remembered
def _corners(outline: Any, retained: Any) -> tuple[int, int]:
    """Their address and their count."""
    from throttlecheck.sensing.pixels.outline import corners

    retained.append(found := corners(outline))
    return found.ctypes.data, len(found)


@remembered
def extent(sensing: object, outline: object, shape: Shape) -> Bounds:
    start, count = _corners(outline, run.retained)
    (left, right, bottom, top), corners = NO_EXTENT, at(Floats, start)
    for index in range(count):
        u, v = corners[2 * index], corners[2 * index + 1]
        x, y = u * shape.a + v * shape.c, u * shape.b + v * shape.d
        left, right, bottom, top = min(x, left), max(x, right), min(y, bottom), max(y, top)
    return Bounds(left, right, bottom, top)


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
