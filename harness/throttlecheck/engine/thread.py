"""One running script."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from throttlecheck.engine.target import Target

type Steps = Generator[Any, None, Any]
"""Yields None to let other threads run, or another generator to call it."""

RUNNING, PARKED, RESTING, THREW, DONE = range(5)
"""A parked thread waits to be woken. A resting one waits for the next frame. `THREW` is where the
editor's own code throws an error: the frame ends on the spot, and the thread goes on in the next.
"""

EXHAUSTED = -(2**60)
"""As fuel: the warp timer's next read will say that time is up, whatever slices are left."""

RETURNED: Any = object()
_NO_STEPS: Any = None


class ThreadEndedError(Exception):
    """Unwinds a thread that has stopped itself."""


class SavedStack(Protocol):
    def snapshot(self) -> bytes:
        """The same again if the thread is at the same place, with the same locals."""


class Thread:
    __slots__ = (
        "_callers",
        "fuel",
        "killed",
        "position",
        "sleeping",
        "stack",
        "status",
        "steps",
        "target",
        "was_paused",
        "woke",
    )
    was_paused: bool

    def __init__(self, target: Target) -> None:
        self.target = target
        self.status = RUNNING
        self.killed = False
        self.position = 0
        """Its index in the sequencer's list, if it is still there."""
        self.fuel = 0
        """How many more reads of the warp timer will say that there is time, in this slice."""
        self.was_paused = False
        """It last yielded only because a slice of its fuel was spent."""
        self.woke = False
        """Nothing has run since it was parked. The editor skips a loop's yield then."""
        self.sleeping = False
        """It waits for the clock, so a step is of use only in a frame's first round."""
        self.steps: Steps = _NO_STEPS
        self.stack: SavedStack | None = None
        """While it has yielded in machine code."""
        self._callers: list[Steps] = []

    def call(self, steps: Steps) -> None:
        """They run before the thread goes on from where it is."""
        self._callers.append(self.steps)
        self.steps = steps

    def follow(self, signal: Any) -> None:
        """Goes on from a return or a call until the script yields. Deep recursions stack here,
        not on Python's stack."""
        while signal is not None:
            if signal is not RETURNED:
                self.call(signal)
            elif self._callers:
                self.steps = self._callers.pop()
            else:
                self.status = DONE
                return
            signal = next(self.steps, RETURNED)

    def discard(self) -> None:
        """It will never run again. Its generators point back to it and to its target, and without
        them both are freed at once, and not at some later collection of cycles."""
        self.steps, self.stack, self._callers = _NO_STEPS, None, []

    def kill(self) -> None:
        self.target.runtime.sequencer.changes += 1
        self.killed = True
        self.status = DONE

    def must_yield(self, warp: bool) -> bool:
        """Whether a yield really yields. In warp mode, asking costs a read of the timer."""
        if not warp:
            return True
        if (work := self.target.runtime.work) and work.warp_is_over():
            self.fuel = EXHAUSTED
        self.fuel -= 1
        return self.fuel < 0
