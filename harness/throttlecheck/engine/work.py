"""The editor's timers on a stated computer: they add up costs, and read no clock.

`instrumentation/work.js` does the same in the editor.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from throttlecheck.compiler.prices import Prices
from throttlecheck.engine.blocks import senses
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import RUNNING, Thread
from throttlecheck.project.model import Sprite
from throttlecheck.rules import compilable, remembered
from throttlecheck.sensing.geometry import RIGHT, TOP
from throttlecheck.sensing.protocol import Bounds
from throttlecheck.structs import Struct, struct
from throttlecheck.values import Value, floor, to_text

MOST_COLOR_PIXELS = 20_000
"""Past about so many, the renderer has the graphics card draw the rest and reads that back."""
EARLY_HIT = 8
"""A scan that finds something stops there. It is taken to have covered one part in so many."""

_Box = tuple[float, float, float, float]


def family_named(runtime: Any, name: Value) -> Any:
    """A sprite and its clones, or None. Machine code has its own form of this and the next two."""
    sprite = runtime.sprites.get(to_text(name))
    return sprite.family.members if sprite else None


def family_size(family: Any) -> int:
    return len(family)


def member(family: Any, index: int) -> Target:
    found: Target = family[index]
    return found


@compilable
def _shared_pixels(one: _Box, other: _Box) -> int:
    """On the stage."""
    width = min(min(one[1], other[1]), RIGHT) - max(max(one[0], other[0]), -RIGHT)
    height = min(min(one[3], other[3]), TOP) - max(max(one[2], other[2]), -TOP)
    return int(width * height) if width > 0 and height > 0 else 0


@struct
class WorkTimer(Struct):
    """Its numbers are nanoseconds. They are whole, and small enough for a float to be exact."""

    spent: float
    """In this frame. Compiled scripts add to it."""
    limit: float
    warp_limit: float
    warp_deadline: float
    overhead: float
    """Of each round that machine code runs ahead of the sequencer."""
    # The costs that machine code reads.
    warp_pass: float
    bounds: float
    mouse: float
    touch: float
    body: float
    touch_pixel: float
    __slots__ = (*__annotations__, "_costs", "_prices")

    def __init__(self, prices: Prices, limits: tuple[int, int]) -> None:
        self._prices, self._costs = prices, prices.costs
        self.limit, self.warp_limit = map(float, limits)
        for name in self.fields.keys() & prices.costs._fields:
            setattr(self, name, float(getattr(prices.costs, name)))
        self.spent = self.warp_deadline = self.overhead = 0.0

    def overhead_of(self, threads: Iterable[Thread]) -> float:
        """What a round costs besides its blocks, by the threads that it leaves running."""
        running = [thread.status for thread in threads].count(RUNNING)
        return float(self._costs.round + self._costs.turn * running)

    def rounds_left(self, cost: float) -> int:
        """How many more would begin in this frame, if each had that cost."""
        return -int((self.spent - self.limit) // cost)

    @compilable
    def start_step(self) -> None:
        self.warp_deadline = self.spent + self.warp_limit

    @compilable
    def warp_is_over(self) -> bool:
        """One read of the warp timer."""
        self.spent += self.warp_pass
        return self.spent > self.warp_deadline

    @remembered
    def _footprint(self, sprite: Sprite, costume: int) -> Bounds:
        return Bounds(*self._prices.footprint(sprite, costume))

    @compilable
    def _box(self, target: Target) -> _Box:
        """Its costume's rectangle, as if it were not turned."""
        x, y, scale = target.x, target.y, target.size / 100
        if not math.isfinite(x + y + scale):
            return 0.0, 0.0, 0.0, 0.0
        left, right, bottom, top = self._footprint(target.sprite, target.costume)
        return x + left * scale, x + right * scale, y + bottom * scale, y + top * scale

    @compilable
    def _pay_for_touch(self, target: Target, family: Any, touches: bool) -> None:
        count, pixels = family_size(family), 0
        if target.visible:
            box = self._box(target)
            for index in range(count):
                if (each := member(family, index)).visible and each is not target:
                    pixels += _shared_pixels(box, self._box(each))
        scanned = floor(pixels / EARLY_HIT) if touches else float(pixels)
        self.spent += self.touch + self.body * count + self.touch_pixel * scanned

    @compilable
    def touching(self, target: Target, name: Value) -> bool:
        touches = senses.touching(target, name)
        if name == "_edge_":
            self.spent += self.bounds
        elif name == "_mouse_":
            self.spent += self.mouse
        elif family := family_named(target.runtime, name):
            self._pay_for_touch(target, family, touches)
        return touches

    def _pay_for_color(self, target: Target, touches: bool) -> bool:
        costs, box = self._costs, self._box(target)
        pixels = _shared_pixels(box, box) // (EARLY_HIT if touches else 1)
        self.spent += (
            costs.color
            + costs.body * len(target.runtime.targets)
            + costs.color_pixel * min(pixels, MOST_COLOR_PIXELS)
            + costs.color_readback * (pixels > MOST_COLOR_PIXELS)
        )
        return touches

    def touching_color(self, target: Target, color: Value) -> bool:
        return self._pay_for_color(target, senses.touching_color(target, color))

    def color_touching_color(self, target: Target, own: Value, color: Value) -> bool:
        return self._pay_for_color(target, senses.color_touching_color(target, own, color))
