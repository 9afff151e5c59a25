"""The keyboard and the mouse."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from throttlecheck.compiler.opcodes import CLICK_HATS
from throttlecheck.inputs import NAMED_KEYS
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH, Point
from throttlecheck.values import Value, clamp, js_round, to_text, upper

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime

_KEY_CODES = {32: "space", 37: "left arrow", 38: "up arrow", 39: "right arrow", 40: "down arrow"}


@lru_cache(maxsize=1024)
def _key_named(text: str) -> str:
    if text in NAMED_KEYS:
        return text
    return "space" if text[:1] == " " else upper(text[:1])


class Keyboard:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._held: set[str] = set()

    def post(self, name: str, down: bool) -> None:
        key = _key_named(name)
        if not down:
            self._held.discard(key)
            return
        self._runtime.start_hats("event_whenkeypressed", upper(key))
        self._runtime.start_hats("event_whenkeypressed", "ANY")
        self._runtime.makey.key_pressed(key)
        self._held.add(key)

    def is_down(self, wanted: Value) -> bool:
        if not self._held or wanted == "any":
            return bool(self._held)
        if type(wanted) is float:
            if 48 <= wanted <= 90:
                return chr(int(wanted)) in self._held
            if wanted in _KEY_CODES:
                return _KEY_CODES[int(wanted)] in self._held
        return _key_named(to_text(wanted)[:16]) in self._held


class Mouse:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.is_down = False
        self._move(STAGE_WIDTH / 2, STAGE_HEIGHT / 2)

    def _move(self, across: float, down: float) -> None:
        self.screen: Point = across, down
        x = clamp(STAGE_WIDTH * (across / STAGE_WIDTH - 0.5), -240.0, 240.0)
        y = clamp(-STAGE_HEIGHT * (down / STAGE_HEIGHT - 0.5), -180.0, 180.0)
        self.x, self.y = js_round(x), js_round(y)

    def post(self, point: Point, is_down: bool | None) -> None:
        across, down = point[0] + STAGE_WIDTH / 2, STAGE_HEIGHT / 2 - point[1]
        # The editor takes a coordinate of exactly 0 for a missing one.
        self._move(across or self.screen[0], down or self.screen[1])
        if is_down is None or is_down == self.is_down:
            return
        self.is_down = is_down
        if 0 < across < STAGE_WIDTH and 0 < down < STAGE_HEIGHT:
            self._click(is_down)

    def _click(self, is_down: bool) -> None:
        runtime = self._runtime
        target = runtime.target_numbered(runtime.sensing.pick(self.screen)) or runtime.stage
        # A draggable sprite is clicked when the button comes up.
        if target.draggable != is_down:
            for opcode in CLICK_HATS:
                runtime.start_hats(opcode, only=target)
