"""Whether a knob can matter, judged by how the frames of a run ended."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

_JUDGED = "rounds", "computer", "computer_speed", "muted", "gate"
"""The settings whose effect can be told from how a frame ended."""


class Pace(NamedTuple):
    """How a frame of the reference ended."""

    rounds: int
    exit: str
    pacers: frozenset[str] | None
    """The sprites that asked for the redraw; None if a `wait` did, which no knob can drop."""
    work: int = 0

    @staticmethod
    def of(frame: Frame) -> Pace:
        waited = any(kind == "wait" for _, kind in frame.requests)
        pacers = None if waited else frozenset(name for name, _ in frame.requests)
        return Pace(frame.rounds, frame.exit, pacers, frame.work)


def _has_the_same_time(pace: Pace, reference: Settings, turned: Settings) -> bool:
    """On computers: whether their timers must give this frame the same answers."""
    if not (reference.computer and turned.computer):
        return False
    if reference.computer.costs != turned.computer.costs:
        return False
    own, (other, other_in_warp) = reference.work_limits()[0], turned.work_limits()
    # However long the first round takes, it runs to its end.
    return own == other or pace.work < min(own, other if pace.rounds > 1 else other_in_warp)


def ends_alike(pace: Pace, reference: Settings, turned: Settings) -> bool:
    """Whether this frame must run the same under `turned`, given that all before it did."""
    only_pacing = replace(turned, **{name: getattr(reference, name) for name in _JUDGED})
    if (
        only_pacing != reference
        or reference.unthrottled
        or turned.gate > reference.gate
        or not turned.muted >= reference.muted
    ):
        return False
    if reference.computer or turned.computer:
        is_timed_alike = _has_the_same_time(pace, reference, turned)
        if not is_timed_alike or pace.exit != "redraw":
            return is_timed_alike
    elif pace.rounds >= turned.rounds or pace.exit in ("idle", "error"):
        return pace.rounds <= turned.rounds
    elif pace.exit == "budget":
        return pace.rounds < reference.rounds
    return pace.pacers is None or (turned.gate and not pace.pacers <= turned.muted)


def could_matter(paces: Iterable[Pace], reference: Settings, turned: Settings) -> bool:
    return not all(ends_alike(pace, reference, turned) for pace in paces)
