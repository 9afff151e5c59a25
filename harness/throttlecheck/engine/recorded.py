"""An engine that is told what a real editor read from its clocks, and nothing else."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from math import inf
from typing import NamedTuple

from throttlecheck import inputs
from throttlecheck.compiler.program import Program
from throttlecheck.engine.clock import Clock
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.sequencer import MOST_FUEL, Sequencer
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.settings import CLOCKS, Settings

Alarm = tuple[str | int, ...]
"""A kind, and then a name or a number."""
SoundLengths = Mapping[tuple[int, ...], float]
"""The editor's, in milliseconds, by the sprite's serial and the sound's index."""
_RESAMPLING_MILLISECONDS = 0.125
"""One sample of the slowest loudspeaker, to whose rate the browser may have resampled."""


class Readings(NamedTuple):
    """One frame's. Times are milliseconds since the flag."""

    events: Sequence[inputs.Input | Alarm]
    """The inputs that came and the alarms that rang before it, in order."""
    now: float
    reads_in_time: int
    """How often the sequencer found time left for another round."""
    time_was_up: bool
    warp_reads: Sequence[int]
    """How many reads of warp timers found time left before each that did not, and at the end."""
    dates: Sequence[tuple[float, int]]
    """What blocks found when they looked at the date, and how many times in a row."""


class RecordedClock(Clock):
    stands_still = False

    def __init__(self, flag_time: float, lengths: SoundLengths | None) -> None:
        super().__init__(CLOCKS["browser"])
        self.flag_time, self._lengths = flag_time, lengths
        self._actions: dict[Alarm, Callable[[], None]] = {}
        self._numbers: Counter[str] = Counter()

    def take(self, readings: Readings) -> None:
        self.now = self._last = readings.now
        self._dates: Iterator[float] = chain.from_iterable(repeat(*run) for run in readings.dates)
        self.ring_due()

    def read(self) -> float:
        self.reads += 1
        self._last = next(self._dates, self._last)
        return self._last

    def after(self, milliseconds: float, action: Callable[[], None], kind: str, *name: int) -> None:
        self._numbers[kind] += 1
        self._actions[kind, *(name or [self._numbers[kind]])] = action

    def after_sound(
        self, length: Callable[[], float], speed: float, action: Callable[[], None], *name: int
    ) -> None:
        """Only an engine that has the right length is told when the sound ended."""
        if self._lengths is not None:
            own = length()
            if not abs(own - self._lengths.get(name, inf)) <= _RESAMPLING_MILLISECONDS:
                return Clock.after(self, own / speed, action, "sound")
        return self.after(0, action, "sound", *name)

    def ring(self, alarm: Alarm) -> None:
        """A sound also ends when nothing waits for it."""
        self._ticks += alarm[0] == "tick"
        if action := self._actions.pop(alarm, None):
            action()

    def ticks(self) -> int:
        return self._ticks


class RecordedSequencer(Sequencer):
    def take(self, readings: Readings) -> None:
        # Where time was never up, the engine must find the frame's end itself. A round more than
        # the editor had time for is enough to show that it did not.
        self._budget = readings.reads_in_time + (not readings.time_was_up)
        self._warp_reads = (max(0, min(reads, MOST_FUEL)) for reads in readings.warp_reads)
        self._fuel = next(self._warp_reads, 0)

    def force(self, rounds: int) -> None:
        """Opens the gate and ends the frame after that many rounds, to find whose fault it is."""
        self._settings, self._budget = replace(self._settings, turbo=True), rounds

    def _fuel_after(self, left: int) -> int:
        return left if left >= 0 else next(self._warp_reads, 0)


class RecordedRuntime(Runtime):
    sequencer_type = RecordedSequencer
    sequencer: RecordedSequencer
    clock: RecordedClock

    def __init__(
        self,
        program: Program,
        settings: Settings,
        sensing: Sensing,
        flag_time: float,
        readings: Sequence[Readings],
        lengths: SoundLengths | None,
    ) -> None:
        """`lengths` is None for a recording that has none on its tape."""
        self._flag_time, self._readings, self._lengths = flag_time, readings, lengths
        super().__init__(program, settings, sensing)
        # What the mouse did to sliders is among the events already.
        self.mouse.sliders.layouts = []

    def _new_clock(self) -> Clock:
        return RecordedClock(self._flag_time, self._lengths)

    def _pass_time(self, frame: int) -> None:
        readings = self._readings[frame - 1]
        self.clock.take(readings)
        self.sequencer.take(readings)
        for event in readings.events:
            if isinstance(event, inputs.Input):
                self.deliver(event)
                self.questions.answer_if_open()
            else:
                self.clock.ring(event)
            self.sequencer.settle()
