"""Everything that decides a run, apart from the project and its input script."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

from throttlecheck.behaviours import NEWEST, OLDEST, behaviour_of
from throttlecheck.computers import Computer, computer_named
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted

SENSINGS = ("pixels", "boxes")
OBSERVERS = ("everything", "player", "end")
"""What `compare` can look at. The first is the default."""
ALL_LOOPS = "all"
PACING = ("rounds", "computer", "computer_speed", "turbo", "hidden", "muted", "gate", "unthrottled")
"""The settings that decide how many rounds a script gets."""
ORDERING = ("order", "overtakes")
"""The settings that decide which script starts first."""
_STEERING = ("unthrottled", "same_picks", "fixed_picks")
COUNTED_BUDGET = ("rounds", "warp_budget", "warp_ends_frame")
"""The settings that a computer takes the place of."""
_LEAST_SPEED, _MOST_SPEED = 0.001, 1000


class Timing(NamedTuple):
    """A virtual clock, in milliseconds."""

    thirty_frames: int
    timer_lag: int
    """How much later than asked a timeout fires."""
    sound_lag: int
    """The same for the news that a sound has ended."""


class Speech(NamedTuple):
    """How long `speak` takes, in milliseconds: a request to the server, then about 14 letters a
    second."""

    delay: int = 400
    per_letter: int = 70
    most_letters: int = 128
    """The editor sends no more."""


SPEECH = Speech()
CLOCKS = {
    # A browser drops the fraction of `setInterval(1000 / 30)`. The lags are those of recordings.
    "browser": Timing(thirty_frames=990, timer_lag=1, sound_lag=2),
    "ideal": Timing(thirty_frames=1000, timer_lag=0, sound_lag=0),
}


@dataclass(frozen=True)
class Settings:
    """The defaults are the `editor` profile. `docs/semantics.md` says what each one means."""

    frames: int = 300
    seed: int = 1
    rounds: int = 24
    turbo: bool = False
    sensing: str = "pixels"
    player: str = "explore"
    warp_budget: int = 100_000
    warp_ends_frame: bool = True
    sounds_wait: bool = True
    hidden: frozenset[str] = frozenset()
    """Sprites that are hidden before the flag."""
    muted: frozenset[str] = frozenset()
    """Sprites whose redraw requests are dropped, except for `wait`."""
    gate: bool = True
    """False drops every request but `wait`, as in a tool with no renderer."""
    clock: str = "browser"
    release: str = NEWEST
    """The version of Scratch that the engine follows. An editor that is given overrules it."""
    unthrottled: frozenset[str] = frozenset()
    """Loops, such as `Cat:1`, that go on alone once a redraw has ended the frame."""
    same_picks: int = 0
    """Each script gets the random numbers that it gets in that many frames of the plain run, which
    has the default pace."""
    fixed_picks: bool = False
    """Each script gets the same random numbers in every turn."""
    computer: Computer | None = None
    """Budgets work in the place of `rounds` and `warp_budget`. It can be given as `typical`, `slow`
    or the path of a file."""
    computer_speed: float = 1
    """How many times as fast as stated that computer is."""
    order: tuple[str, ...] = ()
    """Sprites that trade places so that their scripts start in this order. No layer changes."""
    overtakes: frozenset[str] = frozenset()
    """Such as `Dog:1>Cat:2`: where that script of Dog's would start just after Cat's, they swap."""

    def __post_init__(self) -> None:
        for name in ("frames", "rounds", "warp_budget", "seed", "same_picks"):
            if not isinstance(value := getattr(self, name), Integral):
                raise SettingsError(f"{name} must be a whole number, not {value!r}")
            object.__setattr__(self, name, int(value))
        for name in ("hidden", "muted", "unthrottled", *ORDERING):
            if isinstance(names := getattr(self, name), str):
                raise SettingsError(f"{name} must be a set of names, such as {{{names!r}}}")
            object.__setattr__(self, name, (tuple if name == "order" else frozenset)(names))
        if len(self.order) == 1 or len(set(self.order)) < len(self.order):
            raise SettingsError("order must name two or more sprites, and each of them once")
        for name in ("frames", "rounds", "warp_budget"):
            if getattr(self, name) < 1:
                raise SettingsError(f"{name} must be 1 or more, not {getattr(self, name)}")
        if not 0 <= self.seed < 2**32:
            raise SettingsError(f"seed must be from 0 to {2**32 - 1}, not {self.seed}")
        if self.same_picks < 0 or (self.same_picks and self.fixed_picks):
            raise SettingsError("same_picks must be 0 or more, and cannot go with fixed_picks")
        if self.sensing not in SENSINGS:
            raise SettingsError(f"unknown sensing {self.sensing!r}; use {' or '.join(SENSINGS)}")
        if self.clock not in CLOCKS:
            raise SettingsError(f"unknown clock {self.clock!r}; use {' or '.join(CLOCKS)}")
        behaviour_of(str(self.release))
        if not isinstance(self.computer, Computer | None):
            object.__setattr__(self, "computer", computer_named(self.computer))
        speed = self.computer_speed
        if not (isinstance(speed, Real) and _LEAST_SPEED <= speed <= _MOST_SPEED):
            raise SettingsError(f"computer_speed must be from {_LEAST_SPEED} to {_MOST_SPEED}")
        if speed != 1 and not self.computer:
            raise SettingsError("computer_speed needs a computer")

    @property
    def computer_words(self) -> str | None:
        speed = "" if self.computer_speed == 1 else f" at {self.computer_speed:g} times its speed"
        return self.computer and f"{self.computer}{speed}"

    @property
    def budget_words(self) -> str:
        return f"computer {self.computer_words}" if self.computer else counted(self.rounds, "round")

    def work_limits(self) -> tuple[int, int]:
        """With a computer, the most work in a frame and in a step in warp mode."""
        assert self.computer
        return self.computer.limits(self.computer_speed)

    def with_rounds(self, rounds: int) -> Settings:
        """On that budget, and on no computer."""
        return replace(self, rounds=rounds, computer=None, computer_speed=1)

    @property
    def steers_scripts(self) -> bool:
        """Single scripts are steered, which only a run in lockstep can do."""
        return any(getattr(self, name) for name in _STEERING)

    @property
    def sprites_named(self) -> frozenset[str]:
        return self.hidden.union(self.muted, self.order)

    def to_json(self) -> dict[str, Any]:
        """Recordings hold this, and they never steer scripts or have a computer."""
        saved = {
            name: sorted(value) if isinstance(value, frozenset) else value
            for name, value in vars(self).items()
            if value or name not in (*_STEERING, *ORDERING)
        }
        if self.computer:
            return saved | {"computer": self.computer.to_json()}
        del saved["computer"], saved["computer_speed"]
        return saved

    @staticmethod
    def of(profile: str = "editor", **overrides: Any) -> Settings:
        """A profile with some of its settings replaced."""
        if profile not in PROFILES:
            raise SettingsError(f"unknown profile {profile!r}; use {' or '.join(PROFILES)}")
        if unknown := overrides.keys() - vars(PROFILES[profile]).keys():
            raise SettingsError(f"there is no setting {min(unknown)!r}")
        return replace(PROFILES[profile], **overrides)


PROFILES = {
    "editor": Settings(),
    "paper": Settings(
        sensing="boxes",
        player="keys",
        warp_budget=500,
        warp_ends_frame=False,
        sounds_wait=False,
        clock="ideal",
        release=OLDEST,
    ),
}


def frames_in(seconds: float) -> int:
    """How many a browser runs in that time."""
    return max(1, math.ceil(seconds * 30_000 / CLOCKS["browser"].thirty_frames))
