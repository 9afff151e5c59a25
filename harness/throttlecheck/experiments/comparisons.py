"""Whatever we state is one of these records: a pair of runs, and a value read from each."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.experiments.commands import RunCommands
from throttlecheck.experiments.readings import Reading, same
from throttlecheck.runners.steering import is_plain
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame


class Comparison(NamedTuple):
    reading: Reading
    frame: int
    settings: tuple[Settings, Settings]
    """Of the run that the other is measured against, and of that other."""
    values: tuple[Any, Any]

    @property
    def differs(self) -> bool:
        return not same(*self.values)

    def to_json(self, sides: tuple[str, str]) -> dict[str, Any]:
        values = dict(zip(sides, self.values, strict=True))
        return self.reading.to_json() | {"frame": self.frame, **values}

    def reproduce(self, sides: tuple[str, str], commands: RunCommands | None) -> Any:
        return commands and {
            side: commands.ending_on(settings, self.frame, self.reading)
            for side, settings in zip(sides, self.settings, strict=True)
        }


def with_same_picks(settings: Settings) -> Settings:
    """The settings, with no script's draws able to shift another's.

    The plain run is where the picks come from, so it stays as it is.
    """
    is_needed = not (is_plain(settings) or settings.same_picks or settings.fixed_picks)
    return replace(settings, same_picks=settings.frames) if is_needed else settings


class States:
    """Frames of one project and input under any settings. None is run for twice."""

    def __init__(self, trial: Trial, media: bool = False) -> None:
        """`media` is needed to read sounds."""
        self.trial, self._media = trial, media
        self._known: dict[tuple[Settings, int], Frame] = {}

    def keep(self, settings: Settings, frame: Frame) -> None:
        self._known[settings, frame.number] = frame

    def prepare(self, settings: Settings, numbers: Iterable[int]) -> None:
        """Gets several frames from one run."""
        if missing := sorted({each for each in numbers if (settings, each) not in self._known}):
            with self.trial.under(settings).start(media=self._media) as run:
                for number in missing:
                    self.keep(settings, run.run_to(number))

    def at(self, settings: Settings, number: int) -> Frame:
        self.prepare(settings, [number])
        return self._known[settings, number]

    def compare(self, reading: Reading, frame: int, a: Settings, b: Settings) -> Comparison:
        values = reading.of(self.at(a, frame)), reading.of(self.at(b, frame))
        return Comparison(reading, frame, (a, b), values)
