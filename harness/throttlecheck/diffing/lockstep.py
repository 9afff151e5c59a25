"""The editor in lockstep as the reference, which can run a faulty frame again round by round."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from throttlecheck.diffing import compare
from throttlecheck.diffing.difference import Difference
from throttlecheck.diffing.numeric import differing_maths
from throttlecheck.diffing.reference import Reference, TapedFrames
from throttlecheck.editor.browser import Editor
from throttlecheck.inputs import InputScript
from throttlecheck.runners.editor import EditorRun, EditorRunner
from throttlecheck.runners.engine import ENGINE, EngineRun
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.sensing.replay import OffTapeError, Replay
from throttlecheck.settings import Settings


class _LocatedError(Exception):
    """Ends the engine's frame. Its arguments are the verdict and the difference."""


class Lockstep(Reference):
    def __init__(
        self, loaded: LoadedProject, settings: Settings, script: InputScript, editor: Editor
    ) -> None:
        settings = replace(settings, release=editor.release.version)
        super().__init__(loaded, settings, script, differing_maths(editor))
        self._runner = EditorRunner(editor)

    def _start(self, **options: Any) -> AbstractContextManager[EditorRun]:
        given = self.loaded, self.settings, self.script
        return self._runner.start(*given, tape=True, taped_maths=self.maths, media=True, **options)

    def taped_frames(self, meanwhile: Callable[[], None] | None = None) -> TapedFrames:
        with self._start(meanwhile=meanwhile) as run:
            yield from run.taped_frames(self.settings.frames)
            self.blocks_run = run.blocks_run()

    def own_run(self) -> EngineRun:
        with ENGINE.start(self.loaded, self.settings, self.script, media=True) as run:
            return run

    def screenshot(self, frame: int) -> bytes:
        with self._start(pixels=True) as run:
            run.run_to(frame)
            return run.screenshot()

    def locate(self, difference: Difference) -> tuple[str, Difference]:
        """A wrong request cannot change the state until the next round. So if the first round that
        differs ends in the same state, the gate is at fault; if not, a block is."""
        number, replay = difference.frame, Replay(self.maths)
        runtime = self.engine_run(replay).runtime
        with self._start() as editor:
            for _, tape in editor.taped_frames(number - 1, every_state=False):
                replay.feed(tape)
                runtime.step()
            *rounds, (end, _) = editor.next_frame_in_detail()
        extra_round = "gate", Difference(number, "rounds", end.rounds, f"over {end.rounds}")
        compared = 0

        def after_round(done: int) -> None:
            nonlocal compared
            if done >= len(rounds):
                raise _LocatedError(*extra_round)
            replay.expect_end()
            theirs, ours = rounds[done][0], runtime.record()
            for verdict, mismatches in (
                ("semantics", compare.state_mismatches),
                ("gate", compare.request_mismatches),
            ):
                if found := next(mismatches(theirs, ours), None):
                    located = replace(self.describer.mismatch(theirs, found), round=done)
                    raise _LocatedError(verdict, located)
            compared = done + 1
            for _, tape in rounds[compared : compared + 1]:
                replay.feed(tape)

        replay.feed(rounds[0][1])
        try:
            runtime.step(after_round)
        except _LocatedError as located:
            return located.args[0], located.args[1]
        except OffTapeError as error:
            if compared == len(rounds):
                return extra_round
            return "semantics", replace(self.describer.off_tape(number, error), round=compared)
        if found := next(compare.gate_mismatches(end, runtime.record()), None):
            return "gate", self.describer.mismatch(end, found)
        return "semantics", difference
