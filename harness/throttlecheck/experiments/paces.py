"""Whether a knob can matter, judged by how the frames of a run ended."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.settings import Settings
from throttlecheck.trace import Frame


class Pace(NamedTuple):
    """How a frame of the reference ended."""

    rounds: int
    exit: str
    pacers: frozenset[str] | None
    """The sprites that asked for the redraw; None if a `wait` did, which no knob can drop."""

    @staticmethod
    def of(frame: Frame) -> Pace:
        waited = any(kind == "wait" for _, kind in frame.requests)
        return Pace(
            frame.rounds,
            frame.exit,
            None if waited else frozenset(name for name, _ in frame.requests),
        )


def ends_alike(pace: Pace, reference: Settings, turned: Settings) -> bool:
    """Whether this frame must run the same under `turned`, given that all before it did."""
    only_pacing = replace(
        turned, rounds=reference.rounds, muted=reference.muted, gate=reference.gate
    )
    if (
        only_pacing != reference
        or reference.unthrottled
        or turned.gate > reference.gate
        or not turned.muted >= reference.muted
    ):
        return False
    if pace.rounds >= turned.rounds or pace.exit in ("idle", "error"):
        return pace.rounds <= turned.rounds
    if pace.exit == "budget":
        return pace.rounds < reference.rounds
    return pace.pacers is None or (turned.gate and not pace.pacers <= turned.muted)


def could_matter(paces: Iterable[Pace], reference: Settings, turned: Settings) -> bool:
    return not all(ends_alike(pace, reference, turned) for pace in paces)
