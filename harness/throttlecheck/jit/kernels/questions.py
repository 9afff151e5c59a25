"""Answers a question from memory while neither the asker nor anything round it has changed."""

from __future__ import annotations

import ctypes
from typing import Any

from throttlecheck.engine.blocks import colors, senses
from throttlecheck.engine.target import Target
from throttlecheck.jit.kernels import in_python, memos
from throttlecheck.jit.memory import address, apart, run
from throttlecheck.rules import remembered
from throttlecheck.sensing.pixels import scans
from throttlecheck.values import Value

ASKER_WORDS, PALETTE_BYTES = 8, 2**14


@apart
def _situation(target: Target) -> int:
    """The same number for as long as the answers stay the same."""
    now = (
        *(run.scene, target.runtime.sensing.version(), target.shape_changes),
        *(target.x, target.y, target.direction, target.size),
    )
    differences = 0
    for index, each in enumerate(now):
        differences |= run.asker[index] ^ memos.word(each)
        run.asker[index] = memos.word(each)
    if differences:
        run.situation, run.streak = run.situation + 1, 0
    return run.situation


@in_python
@remembered
def _ask(question: Any, situation: int, target: Target, about: Value) -> bool:
    answer: bool = question(target, about)
    return answer


def touching(target: Target, name: Value) -> bool:
    if name == "_edge_":
        return senses.touching_edge(target)
    if target.runtime.sensing.is_steady:
        return _ask(senses.touching, _situation(target), target, name)
    return senses.touching(target, name)


def _place(color: tuple[int, int, int]) -> int:
    red, green, blue = scans.coarse(color)
    return red << 6 | green << 1 | blue >> 4


@in_python
@remembered
def _fill_palette(situation: int, target: Target, start: int) -> bool:
    palette = (ctypes.c_uint8 * PALETTE_BYTES).from_address(start)
    ctypes.memset(start, 0, PALETTE_BYTES)
    for color in target.runtime.sensing.palette(target, None):
        palette[_place(color)] = 1
    return True


def touching_color(target: Target, color: Value) -> bool:
    if not target.runtime.sensing.is_steady:
        return senses.touching_color(target, color)
    situation, place = _situation(target), _place(colors.to_color(color))
    run.streak += 1
    if run.streak == scans.WORTH_A_PALETTE:
        _fill_palette(situation, target, address(run.palette))
    if run.streak >= scans.WORTH_A_PALETTE and place != _place(scans.WHITE):
        return run.palette[place] != 0
    return _ask(senses.touching_color, situation, target, color)
