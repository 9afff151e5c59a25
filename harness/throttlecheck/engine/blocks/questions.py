"""Ask and wait. Questions queue up, and only the first is on the stage."""

from collections import deque
from typing import NamedTuple

from throttlecheck.engine.blocks import bubbles, waits
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.values import to_units


class _Question(NamedTuple):
    text: str
    thread: Thread
    in_bubble: bool


class Questions:
    def __init__(self) -> None:
        self.answer = ""
        self.typed_ahead: deque[str] = deque()
        self._queue: list[_Question] = []

    @property
    def is_open(self) -> bool:
        return bool(self._queue)

    def ask(self, thread: Thread, text: str) -> Steps:
        target = thread.target
        self._queue.append(_Question(text, thread, target.visible and not target.is_stage))
        if len(self._queue) == 1:
            self._show_first()
        return waits.park(thread)

    def _show_first(self) -> None:
        if self._queue and self._queue[0].in_bubble:
            bubbles.say(self._queue[0].thread.target, "say", self._queue[0].text)

    def answer_if_open(self) -> None:
        if self._queue and self.typed_ahead:
            self.answer = to_units(self.typed_ahead.popleft())
            _, thread, in_bubble = self._queue.pop(0)
            if in_bubble:
                bubbles.say(thread.target, "say", "")
            thread.target.runtime.sequencer.wake(thread)
            self._show_first()

    def withdraw(self, target: Target) -> None:
        if not self._queue:
            return
        was_open = self._queue[0].thread.target is target
        self._queue = [each for each in self._queue if each.thread.target is not target]
        if was_open:
            bubbles.say(target, "say", "")
            self._show_first()

    def withdraw_all(self) -> None:
        self._queue = []
