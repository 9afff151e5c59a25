"""An engine on a real run's frame times and inputs, but under other settings.

Where it does what the real run did, it gets that run's readings. Elsewhere it has to guess.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from throttlecheck.compiler.program import Program
from throttlecheck.engine.clock import Clock
from throttlecheck.engine.recorded import (
    Alarm,
    Readings,
    RecordedClock,
    RecordedRuntime,
    RecordedSequencer,
)
from throttlecheck.engine.sequencer import MOST_FUEL
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.settings import Settings

Setting = tuple[object, ...]
"""An alarm as it is set: its kind and name, when, for how long, and how many like it came first."""


class Guesses(NamedTuple):
    rounds: int
    """For a frame whose time the real run did not use up."""
    warp_reads: int
    lateness: float
    """Milliseconds more than usual, of an alarm that the real run did not set."""
    patience: float
    """How late one may be that the real run set, and never heard."""
    skips_dates: bool
    """Whether blocks read the frame's last date, in place of each in turn."""


class _NotingClock(RecordedClock):
    def __init__(self, flag_time: float) -> None:
        super().__init__(flag_time, None)
        self._alike: Counter[Setting] = Counter()
        self.alarms: dict[Setting, Alarm] = {}
        self.rang: dict[Setting, float] = {}

    def _setting(self, *parts: object) -> Setting:
        self._alike[self.now, *parts] += 1
        return self.now, *parts, self._alike[self.now, *parts]

    def after(self, milliseconds: float, action: Callable[[], None], kind: str, *name: int) -> None:
        setting = self._setting(kind, name, str(milliseconds))

        def ring() -> None:
            self.rang[setting] = self.now
            action()

        super().after(milliseconds, ring, kind, *name)
        self.alarms[setting] = kind, *(name or [self._numbers[kind]])

    def after_sound(
        self, length: Callable[[], float], speed: float, action: Callable[[], None], *name: int
    ) -> None:
        self.after(length() / speed, action, "sound", *name)


class NotingRuntime(RecordedRuntime):
    """Replays the real run, and notes what became of each alarm."""

    clock: _NotingClock

    def _new_clock(self) -> Clock:
        return _NotingClock(self._flag_time)


class _PairedClock(_NotingClock):
    def __init__(self, real: _NotingClock, guesses: Guesses) -> None:
        super().__init__(real.flag_time)
        self._real, self._guesses = real, guesses

    def take(self, readings: Readings) -> None:
        if self._guesses.skips_dates:
            readings = readings._replace(dates=readings.dates[-1:])
        super().take(readings)

    def after(self, milliseconds: float, action: Callable[[], None], kind: str, *name: int) -> None:
        setting, real = self._setting(kind, name, str(milliseconds)), self._real
        if setting in real.rang:
            self._actions[real.alarms[setting]] = action
        else:
            late = self._guesses.patience if setting in real.alarms else self._guesses.lateness
            Clock.after(self, max(0.0, milliseconds) + late, action, kind)


class _PairedSequencer(RecordedSequencer):
    guesses: Guesses

    def take(self, readings: Readings) -> None:
        spare = 0 if readings.time_was_up else max(self.guesses.rounds, readings.reads_in_time + 1)
        self._budget = max(readings.reads_in_time, spare)
        *spent, last = readings.warp_reads
        self._spent_in_real_run = len(spent)
        fuels = chain(spent, [last + self.guesses.warp_reads], repeat(self.guesses.warp_reads))
        self._warp_reads = (max(0, min(reads, MOST_FUEL)) for reads in fuels)
        self._fuel = next(self._warp_reads)

    def _fuel_after(self, left: int) -> int:
        self._spent_in_real_run -= left < 0
        # The recorded rounds allow only for the warp time that the real run used up.
        self._warp_spent |= self._spent_in_real_run < 0
        return super()._fuel_after(left)


class PairedRuntime(RecordedRuntime):
    sequencer_type = _PairedSequencer
    sequencer: _PairedSequencer

    def __init__(
        self,
        program: Program,
        settings: Settings,
        sensing: Sensing,
        readings: Sequence[Readings],
        real: NotingRuntime,
        guesses: Guesses,
    ) -> None:
        self._paired_clock = _PairedClock(real.clock, guesses)
        super().__init__(program, settings, sensing, real.clock.flag_time, readings, None)
        self.sequencer.guesses = guesses

    def _new_clock(self) -> Clock:
        return self._paired_clock
