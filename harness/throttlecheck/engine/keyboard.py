"""The keyboard."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from throttlecheck.inputs import FRAMES_BEFORE_REPEAT, NAMED_KEYS
from throttlecheck.values import Value, to_text, upper

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime

_KEY_CODES = {32: "space", 37: "left arrow", 38: "up arrow", 39: "right arrow", 40: "down arrow"}


@lru_cache(maxsize=1024)
def _key_named(text: str) -> str:
    if text in NAMED_KEYS:
        return text
    return "space" if text[:1] == " " else upper(text[:1])


class Keyboard:
    __slots__ = ("_held", "_repeating", "_runtime", "changes")
    changes: int

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._held: set[str] = set()
        self.changes = 0
        """Goes up whenever the keys that are held may have changed."""
        self._repeating: tuple[str, int] | None = None
        """A key, and the frame from which it repeats."""

    def post(self, name: str, down: bool, repeat: bool = False) -> None:
        key = _key_named(name)
        self.changes += 1
        if down:
            first_repeat = self._runtime.frame_number + 1 + FRAMES_BEFORE_REPEAT
            self._repeating = (key, first_repeat) if repeat else None
            self._press(key)
            return
        self._held.discard(key)
        if self._repeating and self._repeating[0] == key:
            self._repeating = None

    def repeat(self, frame: int) -> None:
        if self._repeating and frame >= self._repeating[1]:
            self._press(self._repeating[0])

    def _press(self, key: str) -> None:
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
