"""What applying a rule gives."""

import math
from dataclasses import dataclass, field

from throttlecheck.errors import ThrottleCheckError
from throttlecheck.experiments.paces import Pace
from throttlecheck.trace import Frame


@dataclass(frozen=True)
class Verdict:
    outcome: str
    """`pass`, `partial`, `fail`, `skip` or `error`."""
    message: str = ""
    details: dict[str, str] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Those of Whisker's faults that struck: `pen` and `id`."""
    share: float = 0
    """Of the rule's marks, if it is `partial`."""

    @property
    def credit(self) -> float:
        return 1 if self.outcome == "pass" else self.share

    def agrees_with(self, other: Verdict) -> bool:
        return (self.outcome, self.share) == (other.outcome, other.share)


class TooBusyError(ThrottleCheckError):
    """More frames have used up their budget than the history allows."""


class History:
    """What is kept of the frames that a rule runs."""

    def __init__(self, keeps_frames: bool, most_busy_frames: float = math.inf) -> None:
        self._busy_frames_left = most_busy_frames
        self.keeps_frames = keeps_frames
        self.frames: list[Frame] = []
        self.paces: set[Pace] = set()
        self.length = 0

    def add(self, frame: Frame) -> None:
        self.length = frame.number
        self._busy_frames_left -= frame.exit == "budget"
        if self._busy_frames_left < 0:
            raise TooBusyError
        self.paces.add(Pace.of(frame))
        if self.keeps_frames:
            self.frames.append(frame)
