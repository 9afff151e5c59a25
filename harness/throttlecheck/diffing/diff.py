"""Compares the engine with the editor, frame by frame, and says whose fault a difference is."""

from bisect import bisect_left
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from throttlecheck.diffing.ahead import RunAhead
from throttlecheck.diffing.compare import (
    Mismatch,
    first_mismatch,
    gate_mismatches,
    state_mismatches,
)
from throttlecheck.diffing.difference import Difference
from throttlecheck.diffing.long_lists import LongLists
from throttlecheck.diffing.reference import Reference
from throttlecheck.inputs import dump_inputs
from throttlecheck.runners.summary import Summary
from throttlecheck.sensing.relay import Corrected
from throttlecheck.sensing.replay import CheckedReplay, Disagreement, OffTapeError, Replay
from throttlecheck.sensing.tape import Entry
from throttlecheck.system.files import write_whole, written_whole
from throttlecheck.trace import Frame, encoded_line


@dataclass(frozen=True)
class DiffResult:
    verdict: str
    """`match`, `sensing`, `numeric`, `gate` or `semantics`."""
    difference: Difference | None
    """Where the traces first differ."""
    question: Difference | None
    """For `sensing` and `numeric`, the question whose other answer caused it."""
    summary: Summary
    """Of the editor's run."""
    answers: list[dict[str, Any]]
    """How many of the tape's answers the engine's own sensing gave too, by kind of question."""
    corrections: dict[int, Any]
    """The editor's answers where the engine's differ, by number, up to that of `question`."""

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


class _Comparison:
    """Runs the engine twice beside the editor: on its tape, and just as `run` does."""

    def __init__(self, reference: Reference) -> None:
        self._reference, self._describer = reference, reference.describer
        sensing = reference.loaded.sensing(reference.settings.sensing, every_click=True)
        self._replay = Replay(reference.maths)
        self._checked = CheckedReplay(self._replay, sensing, reference.maths)
        self.taped = reference.engine_run(self._checked)
        self.own = RunAhead(reference.own_run(), reference.settings.frames)
        self._taped_lists, self._own_lists = LongLists(), LongLists()
        self._disagreements: list[tuple[int, Disagreement]] = []
        """With their frames, up to the drift."""
        self._fault: Difference | None = None
        """Where the engine left the editor even on the tape."""
        self._drift: tuple[Frame, Mismatch] | None = None
        """Where it left with its own sensing."""
        self.corrections: dict[int, Any] = {}

    def follow(self, frame: Frame, tape: list[Entry]) -> Frame | None:
        """Takes the editor's next frame. Returns the engine's on the tape, while it has one."""
        if self._fault:
            return None
        self._describer.learn(frame)
        # This one goes first, so that it finds in the shared caches only what `run` would.
        own = None if self._drift else self.own.next_frame()
        self._replay.feed(tape)
        try:
            ours = self.taped.run_to(frame.number)
            self._replay.expect_end()
        except OffTapeError as error:
            self._fault = self._describer.off_tape(frame.number, error)
            return None
        self._taped_lists.share(frame, ours)
        if found := first_mismatch(frame, ours):
            self._fault = self._describer.mismatch(frame, found)
        elif own:
            self._disagreements += ((frame.number, each) for each in self._checked.disagreements)
            self._own_lists.share(frame, own)
            if found := first_mismatch(frame, own):
                self._drift = frame, found
        self._checked.disagreements.clear()
        return ours

    def _cause(self, frame: Frame, found: Mismatch) -> tuple[int, Disagreement] | None:
        """The editor's answers are put in one after another. The cause is the one with which the
        difference goes away."""
        reference = self._reference

        def is_cured(last: int) -> bool:
            answers = {each.number: each.answer for _, each in self._disagreements[: last + 1]}
            own = reference.loaded.sensing(reference.settings.sensing)
            ours = reference.engine_run(Corrected(own, reference.maths, answers)).run_to(
                frame.number
            )
            left = chain(state_mismatches(frame, ours), gate_mismatches(frame, ours))
            return all((each.field, each.sprite) != (found.field, found.sprite) for each in left)

        count = len(self._disagreements)
        if not count or not is_cured(count - 1):
            return None
        return self._disagreements[bisect_left(range(count - 1), True, key=is_cured)]

    def verdict(self) -> tuple[str, Difference | None, Difference | None]:
        """With the difference, and the question that caused it."""
        if self._fault:
            return *self._reference.locate(self._fault), None
        if not self._drift:
            return "match", None, None
        difference = self._describer.mismatch(*self._drift)
        if (cause := self._cause(*self._drift)) is None:
            # No answer explains it, so one of the engine's shortcuts is wrong.
            return "semantics", difference, None
        earlier = (each for _, each in self._disagreements if each.number <= cause[1].number)
        self.corrections = {each.number: each.answer for each in earlier}
        verdict = "numeric" if cause[1].question.kind == "math" else "sensing"
        return verdict, difference, self._describer.disagreement(*cause)

    def answers(self) -> list[dict[str, Any]]:
        tally = self._checked.tally
        return [
            {
                "kind": kind,
                "answer": answer,
                "asked": tally[kind, answer, True] + tally[kind, answer, False],
                "agreed": tally[kind, answer, True],
            }
            for kind, answer in sorted({key[:2] for key in tally}, key=str)
        ]


def diff(reference: Reference, out: Path | None = None) -> DiffResult:
    comparison, last = _Comparison(reference), reference.settings.frames
    exits: Counter[str] = Counter()
    with ExitStack() as stack:
        names = ("editor.jsonl", "engine-on-tape.jsonl")
        traces = [stack.enter_context(written_whole(out / name)) for name in names if out]
        for frame, tape in stack.enter_context(
            closing(reference.taped_frames(comparison.own.fill))
        ):
            exits[frame.exit] += 1
            for trace, each in zip(traces, (frame, comparison.follow(frame, tape)), strict=False):
                if each:
                    trace.write(encoded_line(each, each.number == last))
    loaded = reference.loaded
    # Counting blocks would slow the editor down, so a recording has no count of them.
    ran = reference.blocks_run or comparison.taped.blocks_run()
    summary = Summary.of(loaded.project, ran, exits, loaded.costumes.notes)
    result = DiffResult(
        *comparison.verdict(), summary, comparison.answers(), comparison.corrections
    )
    if out:
        write_whole(out / "inputs.json", dump_inputs(reference.script))
        with written_whole(out / "engine.jsonl") as trace:
            for frame in reference.own_run().frames(last):
                trace.write(encoded_line(frame, frame.number == last))
        if picture := reference.screenshot(result.frame or last):
            write_whole(out / "editor.png", picture)
    return result
