"""The Makey Makey extension, which is two hats over the keyboard."""

from __future__ import annotations

from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from throttlecheck.values import Value, upper

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime

_KEY_NAMES: dict[Value, str] = {
    "SPACE": "space",
    **{way.upper(): f"{way} arrow" for way in ("left", "right", "up", "down")},
}
_SEQUENCE_MILLISECONDS = 100.0


class Makey:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.recent_keys: deque[str] = deque(maxlen=100)
        self._completed: dict[tuple[str, ...], bool] = {}

    def key_is_down(self, key: Value) -> bool:
        """A held key blinks, so that its hat fires again and again."""
        is_lit = self._runtime.clock.ticks() % 2 == 1
        return is_lit and self._runtime.keyboard.is_down(_KEY_NAMES.get(key, key))

    def sequence_completed(self, text: str) -> bool:
        sequence = tuple(upper(text).split(" "))
        return len(sequence) > 1 and self._completed.setdefault(sequence, False)

    def key_pressed(self, key: str) -> None:
        self.recent_keys.append(upper(key.split(" ")[0]))
        for sequence in self._completed:
            if tuple(self.recent_keys)[-len(sequence) :] == sequence:
                self._completed[sequence] = True
                forget = partial(self._completed.__setitem__, sequence, False)
                self._runtime.clock.after(_SEQUENCE_MILLISECONDS, forget, "keys")
