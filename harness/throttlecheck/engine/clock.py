"""The virtual clock. It stands still within a frame."""

import heapq
import itertools
from collections.abc import Callable
from datetime import datetime, timedelta

_FLAG_TIME = datetime(2024, 1, 1, 12)
_MILLISECOND = timedelta(milliseconds=1)
_FLAG_SINCE_2000 = (_FLAG_TIME - datetime(2000, 1, 1)) // _MILLISECOND


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        """Milliseconds since the flag."""
        self.stepped_at = 0.0
        """`now` as the sequencer last saw it. Edge-triggered hats run before it looks again."""
        self._timer_start = 0.0
        self._alarms: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()

    def advance_to(self, frame: int) -> None:
        self.now = float(1000 * frame // 30)
        alarms = self._alarms
        while alarms and alarms[0][0] <= self.now:
            heapq.heappop(alarms)[2]()

    def at(self, due: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._alarms, (due, next(self._order), action))

    def after(self, milliseconds: float, action: Callable[[], None]) -> None:
        self.at(self.now + (milliseconds if milliseconds > 0 else 0.0), action)

    def timer(self) -> float:
        return (self.stepped_at - self._timer_start) / 1000

    def reset_timer(self) -> None:
        self._timer_start = self.stepped_at

    def days_since_2000(self) -> float:
        return (_FLAG_SINCE_2000 + self.now) / 86_400_000

    def current(self, part: str) -> float:
        moment = _FLAG_TIME + self.now * _MILLISECOND
        parts = {
            "year": moment.year,
            "month": moment.month,
            "date": moment.day,
            "dayofweek": moment.isoweekday() % 7 + 1,
            "hour": moment.hour,
            "minute": moment.minute,
            "second": moment.second,
        }
        return float(parts.get(part.lower(), 0))
