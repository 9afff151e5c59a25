"""Skips the rest of a frame's rounds once one has changed nothing.

Within a frame its time and the inputs stand still. So if a round runs only blocks that test, and
leaves every thread where it was, each later round would do just the same.

A computer has so many rounds that a closer look pays: a round may also write, as `go to front`
does, if the state ends as it began. Such a round can still change what the renderer remembers, and
with that its next answers. So it takes two alike in a row.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from throttlecheck.engine.blocks.motion import glide

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime


class Stillness:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._state: list[Any] | None = None
        self.undecided: dict[int, int] | None = None
        """How often each segment ran in the judged round, if the next must be judged too."""

    def _whereabouts(self) -> tuple[list[Any], bool]:
        """And whether a thread glides, which moves its sprite without running a block."""
        runtime, glides = self._runtime, False
        found: list[Any] = [runtime.chance.draws, runtime.clock.stands_still or runtime.clock.reads]
        for thread in runtime.sequencer.threads:
            found += thread, thread.status, thread.stack and thread.stack.snapshot()
            steps: Any = None if thread.sleeping else thread.steps
            while steps is not None and (frame := steps.gi_frame):
                glides |= steps.gi_code is glide.__code__
                found += steps, frame.f_lasti
                steps = steps.gi_yieldfrom
        return found, glides

    def _written_state(self) -> list[Any] | None:
        """All that the settling segments can change. None if they could draw, or are watched."""
        runtime, layers = self._runtime, self._runtime.layers
        is_watched = not (runtime.program.is_plain and runtime.sequencer.steps_every_thread)
        if is_watched or any(target.pen.is_down for target in runtime.targets):
            return None
        values = [
            (
                *(each.x, each.y, each.direction, each.size, each.costume, each.visible),
                *(each.rotation_style, *each.effects),
                *(cell.value for cell in each.variables.cells),
            )
            for each in runtime.targets
        ]
        shown, logged = runtime.monitors.shown_variables(), len(runtime.said)
        # As text, since Python takes 0.0, -0.0 and False for one value.
        return [repr(values), *layers.drawn, *layers.scripted, shown, logged, runtime.gate.count()]

    def mark(self, closely: bool) -> None:
        """Before the round that is to be judged."""
        self._before, self._ran = self._whereabouts(), self._runtime.segment_counts()
        self._state = self._written_state() if closely else None
        self._runtime.sensing.mark()

    def _changed_nothing(self, runs: dict[int, int], earlier: dict[int, int] | None) -> bool:
        program, glides = self._runtime.program, self._before[1]
        if not glides and program.quiet.issuperset(runs):
            return self._before == self._whereabouts()
        if not (self._state and program.settling.issuperset(runs)):
            return False
        if (self._before, self._state) != (self._whereabouts(), self._written_state()):
            return False
        self.undecided = runs if earlier is None else None
        return runs == earlier

    def repeats(self, times: int) -> bool:
        """Whether that round changed nothing. If so, it counts as run that many more times."""
        runtime, earlier, self.undecided = self._runtime, self.undecided, None
        ran, before = runtime.segment_counts(), self._ran
        if len(ran) != len(before):
            return False
        pairs = () if ran == before else enumerate(zip(ran, before, strict=True))
        runs = {at: now - then for at, (now, then) in pairs if now != then}
        if not (self._changed_nothing(runs, earlier) and runtime.sensing.repeat_since_mark(times)):
            return False
        for at, count in runs.items():
            runtime.ran[at] += count * times
            runtime.accelerator.skipped(at, count * times)
        return True
