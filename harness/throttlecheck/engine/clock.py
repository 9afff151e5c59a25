"""The virtual clock. It stands still within a frame."""

import heapq
import itertools
from collections.abc import Callable
from datetime import datetime, timedelta

from throttlecheck.rules import compilable
from throttlecheck.settings import Timing

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_YEAR_2000 = (datetime(2000, 1, 1) - _EPOCH) // _MILLISECOND


class Clock:
    stands_still = True
    flag_time: float = (datetime(2024, 1, 1, 12) - _EPOCH) // _MILLISECOND
    """Milliseconds since 1970, in UTC."""
    reads = 0
    """Counts the readings that could each have been different."""
    stepped_at: float
    _timer_start: float

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self.now = 0.0
        """Milliseconds from the flag to this frame."""
        self.stepped_at = 0.0
        """`now` as the sequencer last saw it. Edge-triggered hats run before it looks again."""
        self._timer_start = 0.0
        self._alarms: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._ticks, self._next_tick = 0, timing.thirty_frames / 30

    def advance_to(self, frame: int) -> None:
        self.now = float(self._timing.thirty_frames * frame // 30)
        self.ring_due()

    def ring_due(self) -> None:
        alarms = self._alarms
        while alarms and alarms[0][0] <= self.now:
            heapq.heappop(alarms)[2]()

    def read(self) -> float:
        """What a block finds that looks at the date itself, in milliseconds since the flag."""
        return self.now

    def after(self, milliseconds: float, action: Callable[[], None], kind: str, *name: int) -> None:
        """A recording knows the alarm by its kind and name, or else by its number in that kind."""
        lag = self._timing.sound_lag if kind == "sound" else self._timing.timer_lag
        due = self.now + (milliseconds if milliseconds > 0 else 0.0) + lag
        heapq.heappush(self._alarms, (due, next(self._order), action))

    def after_sound(
        self, length: Callable[[], float], speed: float, action: Callable[[], None], *name: int
    ) -> None:
        self.after(length() / speed, action, "sound", *name)

    def ticks(self) -> int:
        """How often an interval of one frame's length has fired."""
        while self._next_tick <= self.now:
            self._ticks += 1
            self._next_tick += self._timing.thirty_frames / 30
        return self._ticks

    @compilable
    def timer(self) -> float:
        return (self.stepped_at - self._timer_start) / 1000

    def reset_timer(self) -> None:
        self._timer_start = self.stepped_at

    def days_since_2000(self) -> float:
        return (self.flag_time - _YEAR_2000 + self.read()) / 86_400_000

    def current(self, part: str) -> float:
        moment = _EPOCH + (self.flag_time + self.read()) * _MILLISECOND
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
