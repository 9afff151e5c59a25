"""The mouse, which clicks, drags sprites and moves sliders as on the project page."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from throttlecheck.compiler.opcodes import CLICK_HATS
from throttlecheck.engine.sliders import Sliders
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH, Point
from throttlecheck.values import clamp, js_round, upper

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime
    from throttlecheck.engine.target import Target

_DRAG_PIXELS, _DRAG_MILLISECONDS = 3, 400
"""A press becomes a drag when it has moved this far, or lasted this long."""


def _is_on_stage(screen: Point) -> bool:
    return 0 < screen[0] < STAGE_WIDTH and 0 < screen[1] < STAGE_HEIGHT


def _from_middle(screen: Point) -> Point:
    return screen[0] - STAGE_WIDTH / 2, screen[1] - STAGE_HEIGHT / 2


class Mouse:
    x: float
    y: float
    is_down: bool
    moves: int = 0

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.sliders = Sliders(runtime)
        self.is_down = False
        self.dragged: Target | None = None
        self._grip = 0.0, 0.0
        self._pressed_at: Point | None = None
        self._still_press: object = None
        """Stands for the press whose time may yet start a drag."""
        self._pointer = STAGE_WIDTH / 2, STAGE_HEIGHT / 2
        self._move(*self._pointer)

    def _move(self, across: float, down: float) -> None:
        self.screen: Point = across, down
        self.moves += 1
        x = clamp(STAGE_WIDTH * (across / STAGE_WIDTH - 0.5), -240.0, 240.0)
        y = clamp(-STAGE_HEIGHT * (down / STAGE_HEIGHT - 0.5), -180.0, 180.0)
        self.x, self.y = js_round(x), js_round(y)

    def post(self, point: Point, is_down: bool | None) -> None:
        pointer = point[0] + STAGE_WIDTH / 2, STAGE_HEIGHT / 2 - point[1]
        if is_down is None or pointer != self._pointer:
            self._pointer = pointer
            self._drag()
        # The editor takes a coordinate of exactly 0 for a missing one.
        self._move(pointer[0] or self.screen[0], pointer[1] or self.screen[1])
        if self.sliders.take(pointer, None if self.is_down else is_down):
            return
        if is_down is None or is_down == self.is_down:
            return
        self.is_down = is_down
        dragged, self.dragged = self.dragged, None
        self._pressed_at = self._still_press = None
        if dragged:
            dragged.is_pinned = False
        elif _is_on_stage(pointer):
            self._click(is_down)

    def turn_wheel(self, turn: float) -> None:
        if turn:
            key = upper("up arrow" if turn < 0 else "down arrow")
            self._runtime.start_hats("event_whenkeypressed", key)

    def _click(self, is_down: bool) -> None:
        runtime = self._runtime
        if is_down:
            self._pressed_at, self._still_press = self._pointer, object()
            held = partial(self._held_long, self._still_press)
            runtime.clock.after(_DRAG_MILLISECONDS, held, "hold", 0)
        target = runtime.target_numbered(runtime.sensing.pick(self.screen)) or runtime.stage
        # A draggable sprite is clicked when the button comes up.
        if target.draggable != is_down:
            for opcode in CLICK_HATS:
                runtime.start_hats(opcode, only=target)

    def _held_long(self, press: object) -> None:
        if press is self._still_press and self._pressed_at:
            self._grab(self._pressed_at)

    def _drag(self) -> None:
        start = None if self.dragged else self._pressed_at
        if start and math.dist(start, self._pointer) > _DRAG_PIXELS:
            self._still_press = None
            self._grab(start)
        if self.dragged:
            across, down = _from_middle(self._pointer)
            self.dragged.drag_to(across + self._grip[0], -(down + self._grip[1]))

    def _grab(self, screen: Point) -> None:
        runtime = self._runtime
        draggable = [target for target in runtime.targets if target.draggable]
        serial = runtime.sensing.pick(screen, draggable) if draggable else 0
        if serial and (target := runtime.target_numbered(serial)):
            runtime.layers.shift(target, math.inf)
            across, down = _from_middle(screen)
            self.dragged, self._grip = target, (target.x - across, -(target.y + down))
            target.is_pinned = True
