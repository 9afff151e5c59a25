"""Lets the engine's own run go on while the browser is busy, in place of waiting for it."""

from collections import deque

from throttlecheck.errors import ThrottleCheckError
from throttlecheck.runners.engine import EngineRun
from throttlecheck.trace import Frame

_MOST_VALUES, _VALUES_FOR_A_TARGET = 2**22, 100
"""Of 8 bytes each, in the frames that wait to be compared."""


def _values_in(frame: Frame) -> int:
    lists = (items for target in frame.targets for items in target.lists.values())
    records = len(frame.targets) + len(frame.pen)
    return _VALUES_FOR_A_TARGET * records + sum(map(len, lists))


class RunAhead:
    def __init__(self, run: EngineRun, last: int) -> None:
        self._frames = run.frames(last)
        self._waiting: deque[Frame | ThrottleCheckError] = deque()

    def fill(self) -> None:
        room = _MOST_VALUES
        try:
            while room > 0 and (frame := next(self._frames, None)):
                self._waiting.append(frame)
                room -= _values_in(frame)
        except ThrottleCheckError as error:
            # The editor may fail or differ sooner, and that is then the result.
            self._waiting.append(error)

    def next_frame(self) -> Frame:
        found = self._waiting.popleft() if self._waiting else next(self._frames)
        if isinstance(found, ThrottleCheckError):
            raise found
        return found
