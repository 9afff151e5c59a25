"""Skips the rest of a frame's rounds once one has changed nothing.

Within a frame its time and the inputs stand still. So if a round runs only blocks that test, and
leaves every thread where it was, each later round would do just the same.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from throttlecheck.engine.blocks.motion import glide

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime


class Stillness:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def _whereabouts(self) -> list[Any] | None:
        runtime = self._runtime
        found: list[Any] = [runtime.chance.draws, runtime.clock.reads]
        for thread in runtime.sequencer.threads:
            found += thread, thread.status, thread.stack and thread.stack.snapshot()
            steps: Any = None if thread.sleeping else thread.steps
            while steps is not None and (frame := steps.gi_frame):
                # A glide moves with the clock.
                if steps.gi_code is glide.__code__:
                    return None
                found += steps, frame.f_lasti
                steps = steps.gi_yieldfrom
        return found

    def mark(self) -> None:
        """Before the round that is to be judged."""
        self._before, self._ran = self._whereabouts(), self._runtime.segment_counts()
        self._runtime.sensing.mark()

    def repeats(self, times: int) -> bool:
        """Whether that round changed nothing. If so, it counts as run that many more times."""
        runtime = self._runtime
        ran, before = runtime.segment_counts(), self._ran
        if self._before is None or len(ran) != len(before):
            return False
        moved = [] if ran == before else [at for at, runs in enumerate(ran) if runs != before[at]]
        if not runtime.program.quiet.issuperset(moved) or self._before != self._whereabouts():
            return False
        if not runtime.sensing.repeat_since_mark(times):
            return False
        for at in moved:
            runtime.ran[at] += (count := (ran[at] - before[at]) * times)
            runtime.accelerator.skipped(at, count)
        return True
