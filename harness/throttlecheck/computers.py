"""What each thing that the editor runs costs on a computer. `docs/computers.md` has the rules."""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from throttlecheck.errors import SettingsError

FRAME_NANOSECONDS, WARP_NANOSECONDS = 25_000_000, 500_000_000
"""The editor's limits on a frame's rounds, and on one step in warp mode."""
TYPICAL, SLOW = "typical", "slow"
_TIMES_SLOWER = 6
_FORMAT = 1
_LEAST_COST, _MOST_COST = 1, 10**10
_MOST_BYTES = 2**16


class Costs(NamedTuple):
    """In nanoseconds. They are whole, so that sums are the same in any order and any language."""

    round: int
    turn: int
    block: int
    reporter: int
    call: int
    warp_pass: int
    move: int
    look: int
    broadcast: int
    sound: int
    bounds: int
    mouse: int
    touch: int
    body: int
    touch_pixel: int
    color: int
    color_pixel: int
    color_readback: int


class Computer(NamedTuple):
    name: str
    """What `--computer` takes for it."""
    costs: Costs
    slowdown: int = 1
    """It shortens the limits and leaves the costs alone, so compiled scripts serve both."""

    def __str__(self) -> str:
        return self.name

    def limits(self, speed: float) -> tuple[int, int]:
        """The most work in a frame, and in a step in warp mode."""
        share = speed / self.slowdown
        return round(FRAME_NANOSECONDS * share), round(WARP_NANOSECONDS * share)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"costs": self.costs._asdict()}


def dump_computer(costs: Costs, measured: Mapping[str, Any]) -> bytes:
    """`measured` says on what, for a person who reads the file."""
    saved = {"format": _FORMAT, "measured": measured, "nanoseconds": costs._asdict()}
    return json.dumps(saved, indent=2).encode() + b"\n"


def _costs_in(content: bytes) -> Costs:
    saved = json.loads(content)
    if not isinstance(saved, dict) or not isinstance(given := saved.get("nanoseconds"), dict):
        raise ValueError("it has no costs; `native --calibrate FILE` writes such a file")
    if saved.get("format") != _FORMAT:
        raise ValueError(f"it is of format {saved.get('format')}; upgrade ThrottleCheck")
    if odd := given.keys() ^ set(Costs._fields):
        name = min(odd)
        raise ValueError(f"there is no cost {name!r}" if name in given else f"{name!r} is missing")
    for name, cost in given.items():
        if type(cost) is not int or not _LEAST_COST <= cost <= _MOST_COST:
            raise ValueError(f"{name} must be a whole number from {_LEAST_COST} to {_MOST_COST}")
    return Costs(**given)


def _read(path: Path) -> Costs:
    try:
        with path.open("rb") as file:
            return _costs_in(file.read(_MOST_BYTES))
    except OSError as error:
        hint = f"use {TYPICAL}, {SLOW} or a file from `native --calibrate`"
        raise SettingsError(f"cannot read the computer {path}: {error.strerror}; {hint}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"cannot use {path} as a computer: {error}") from error


@cache
def _typical_costs() -> Costs:
    return _read(Path(__file__).with_name("typical-computer.json"))


def computer_named(name: str | os.PathLike[str]) -> Computer:
    """`typical`, `slow`, or the path of a file."""
    if name in (TYPICAL, SLOW):
        return Computer(str(name), _typical_costs(), _TIMES_SLOWER if name == SLOW else 1)
    if not isinstance(name, str | os.PathLike):
        raise SettingsError(f"computer must be {TYPICAL!r}, {SLOW!r} or a path, not {name!r}")
    # A file called `slow` must not be taken for the built-in one by a command that repeats a run.
    text = os.fspath(name)
    return Computer(f"./{text}" if text in (TYPICAL, SLOW) else text, _read(Path(name)))
