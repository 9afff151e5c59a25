"""Compares the engine with the editor, frame by frame, and says whose fault a difference is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from throttlecheck.diffing import compare
from throttlecheck.diffing.difference import Describer, Difference
from throttlecheck.diffing.numeric import differing_maths
from throttlecheck.editor.browser import Editor
from throttlecheck.engine.runtime import Runtime
from throttlecheck.inputs import InputScript, dump_inputs
from throttlecheck.runners.editor import EditorRun, EditorRunner
from throttlecheck.runners.engine import EngineRun
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.summary import Summary
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.sensing.replay import CheckedReplay, OffTapeError, Replay
from throttlecheck.sensing.tape import Entry
from throttlecheck.settings import Settings
from throttlecheck.system.files import write_whole, written_whole
from throttlecheck.trace import Frame, encoded_line


@dataclass(frozen=True)
class DiffResult:
    verdict: str
    """`match`, `sensing`, `numeric`, `gate` or `semantics`."""
    difference: Difference | None
    """Where the traces first differ."""
    question: Difference | None
    """For `sensing` and `numeric`, the first question that was answered differently."""
    summary: Summary
    """Of the editor's run."""
    answers: list[dict[str, Any]]
    """How many of the tape's answers the engine's own sensing gave too, by kind of question."""

    @property
    def frame(self) -> int | None:
        return self.difference.frame if self.difference else None

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "frame": self.frame,
            "difference": self.difference and asdict(self.difference),
            "question": self.question and asdict(self.question),
            **self.summary.to_json(),
            "answers": self.answers,
        }


class _PartedError(Exception):
    def __init__(self, verdict: str, difference: Difference) -> None:
        super().__init__(verdict, difference)
        self.verdict = verdict
        self.difference = difference


class _Comparison:
    """Runs the engine twice beside the editor: on its tape, and with the engine's own sensing.

    Up to the first answer that differs the two would be one run, so the second starts only then.
    """

    def __init__(
        self, loaded: LoadedProject, settings: Settings, script: InputScript, editor: Editor
    ) -> None:
        self._loaded, self._settings, self._script, self._editor = loaded, settings, script, editor
        self._maths = differing_maths(editor)
        self._describer = Describer(loaded.project)
        self._replay = CheckedReplay(
            loaded.sensing(settings.sensing, every_click=True), self._maths
        )
        self._taped = self._engine_run(self._replay)
        self._own: EngineRun | None = None
        self._questions: dict[str, Difference] = {}
        self.fault: _PartedError | None = None
        """Where the engine left the editor even on the tape."""
        self.drift: _PartedError | None = None
        """Where it left with its own sensing."""
        self.question: Difference | None = None

    def editor_run(self, pixels: bool = False) -> AbstractContextManager[EditorRun]:
        given = self._loaded, self._settings, self._script
        runner = EditorRunner(self._editor)
        return runner.start(*given, tape=True, taped_maths=self._maths, pixels=pixels)

    def _engine_run(self, sensing: Sensing) -> EngineRun:
        runtime = Runtime(self._loaded.program(), self._settings, sensing, self._script)
        return EngineRun(self._loaded, runtime)

    def own_run(self) -> EngineRun:
        return self._engine_run(self._loaded.sensing(self._settings.sensing))

    def follow(self, frame: Frame, tape: list[Entry]) -> Frame | None:
        """Takes the editor's next frame. Returns the engine's on the tape, while it has one."""
        if self.fault:
            return None
        self._describer.learn(frame)
        self._replay.feed(tape)
        try:
            ours = next(self._taped.frames(frame.number))
            self._replay.expect_end()
        except OffTapeError as error:
            self.fault = _PartedError("semantics", self._describer.off_tape(frame.number, error))
            return None
        if found := compare.first_mismatch(frame, ours):
            self.fault = _PartedError("semantics", self._describer.mismatch(frame, found))
        elif not self.drift:
            self._follow_with_own_sensing(frame)
        return ours

    def _follow_with_own_sensing(self, frame: Frame) -> None:
        for disagreement in self._replay.take_disagreements():
            verdict = "numeric" if disagreement.question.kind == "math" else "sensing"
            if verdict not in self._questions:
                self._questions[verdict] = self._describer.disagreement(frame.number, disagreement)
            self._own = self._own or self.own_run()
        if self._own is None:
            return
        ours = self._own.run_to(frame.number)
        if found := compare.first_mismatch(frame, ours):
            verdict = "sensing" if "sensing" in self._questions else "numeric"
            self.question = self._questions[verdict]
            self.drift = _PartedError(verdict, self._describer.mismatch(frame, found))

    def locate(self, fault: _PartedError) -> _PartedError:
        """Runs both again, and compares the faulty frame round by round.

        A wrong request cannot change the state until the next round. So if the first round that
        differs ends in the same state, the gate is at fault; if not, a block is.
        """
        number = fault.difference.frame
        replay = Replay(self._maths)
        engine = self._engine_run(replay)
        with self.editor_run() as editor:
            for _, tape in editor.taped_frames(number - 1, every_state=False):
                replay.feed(tape)
                engine.runtime.step()
            *rounds, (end, _) = editor.next_frame_in_detail()
        compared = -1

        def after_round(done: int) -> None:
            nonlocal compared
            replay.expect_end()
            theirs, ours = rounds[done][0], engine.runtime.record()
            self._blame(
                "semantics", theirs, next(compare.state_mismatches(theirs, ours), None), done
            )
            self._blame("gate", theirs, next(compare.request_mismatches(theirs, ours), None), done)
            compared = done
            for _, tape in rounds[done + 1 : done + 2]:
                replay.feed(tape)

        replay.feed(rounds[0][1])
        try:
            with suppress(_ExtraRoundError):
                engine.runtime.step(_up_to(len(rounds), after_round))
                self._blame(
                    "gate", end, next(compare.gate_mismatches(end, engine.runtime.record()), None)
                )
                return fault
        except OffTapeError as error:
            if compared + 1 < len(rounds):
                difference = self._describer.off_tape(number, error)
                return _PartedError("semantics", replace(difference, round=compared + 1))
        except _PartedError as located:
            return located
        return _PartedError("gate", Difference(number, "rounds", end.rounds, f"over {end.rounds}"))

    def _blame(
        self, verdict: str, editor: Frame, found: compare.Mismatch | None, round: int | None = None
    ) -> None:
        if found:
            raise _PartedError(
                verdict, replace(self._describer.mismatch(editor, found), round=round)
            )

    def answers(self) -> list[dict[str, Any]]:
        tally = self._replay.tally
        return [
            {
                "kind": kind,
                "answer": answer,
                "asked": tally[kind, answer, True] + tally[kind, answer, False],
                "agreed": tally[kind, answer, True],
            }
            for kind, answer in sorted({key[:2] for key in tally}, key=str)
        ]


class _ExtraRoundError(Exception):
    """The engine ran a round that the editor did not."""


def _up_to(count: int, after_round: Callable[[int], None]) -> Callable[[int], None]:
    def checked(done: int) -> None:
        if done >= count:
            raise _ExtraRoundError
        after_round(done)

    return checked


def diff(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    editor: Editor,
    out: Path | None = None,
) -> DiffResult:
    comparison = _Comparison(loaded, settings, script, editor)
    exits: Counter[str] = Counter()
    with comparison.editor_run() as run, ExitStack() as files:
        names = ("editor.jsonl", "engine-on-tape.jsonl") if out else ()
        traces = [files.enter_context(written_whole(out / name)) for name in names if out]
        for frame, tape in run.taped_frames(settings.frames):
            exits[frame.exit] += 1
            for trace, each in zip(traces, (frame, comparison.follow(frame, tape)), strict=False):
                if each:
                    trace.write(encoded_line(each, each.number == settings.frames))
        summary = Summary.of(loaded.project, run.blocks_run(), exits, loaded.costumes.notes)
    parted = comparison.locate(comparison.fault) if comparison.fault else comparison.drift
    result = DiffResult(
        parted.verdict if parted else "match",
        parted.difference if parted else None,
        None if comparison.fault else comparison.question,
        summary,
        comparison.answers(),
    )
    if out:
        _save(out, comparison, script, settings.frames, result.frame or settings.frames)
    return result


def _save(out: Path, comparison: _Comparison, script: InputScript, last: int, shown: int) -> None:
    write_whole(out / "inputs.json", dump_inputs(script))
    with written_whole(out / "engine.jsonl") as trace:
        trace.writelines(
            encoded_line(f, f.number == last) for f in comparison.own_run().frames(last)
        )
    with comparison.editor_run(pixels=True) as run:
        run.run_to(shown)
        write_whole(out / "editor.png", run.screenshot())
