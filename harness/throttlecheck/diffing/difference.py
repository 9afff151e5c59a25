"""What `diff` reports about the first place where the runners part."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from throttlecheck.diffing.compare import Mismatch
from throttlecheck.project.model import Project
from throttlecheck.sensing.replay import Disagreement, OffTapeError
from throttlecheck.sensing.tape import Entry, Question, same
from throttlecheck.trace import Frame, json_value
from throttlecheck.values import to_text


@dataclass(frozen=True)
class Difference:
    frame: int
    field: str
    editor: Any
    engine: Any
    sprite: str | None = None
    clone: bool = False
    block: str | None = None
    opcode: str | None = None
    round: int | None = None
    """0 is before the first round."""


class Describer:
    """Names the sprites and blocks that frames and the tape know only by number and id."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._names = {serial: sprite.name for serial, sprite in enumerate(project.sprites)}

    def learn(self, frame: Frame) -> None:
        self._names.update((target.serial, target.name) for target in frame.targets)

    def _with_block(self, difference: Difference, block_id: str | None) -> Difference:
        # Ids repeat between sprites, and a script may write another's state.
        for sprite in sorted(
            self._project.sprites, key=lambda each: each.name != difference.sprite
        ):
            if block_id is not None and (block := sprite.blocks.get(block_id)):
                return replace(difference, block=block.id, opcode=block.opcode)
        return difference

    def mismatch(self, editor: Frame, found: Mismatch) -> Difference:
        difference = Difference(editor.number, *found[:3], found.sprite, found.clone)
        return self._with_block(difference, found.source and editor.blocks.get(found.source))

    def _about(
        self, frame: int, question: Question, field: str, editor: Any, engine: Any
    ) -> Difference:
        if question.asker is None:
            return Difference(frame, field, editor, engine)
        clone = question.asker >= len(self._project.sprites)
        return Difference(frame, field, editor, engine, self._names.get(question.asker), clone)

    def off_tape(self, frame: int, error: OffTapeError) -> Difference:
        expected = Question(*error.expected[:3]) if error.expected else None
        asked = [self._words(each) if each else "nothing more" for each in (expected, error.asked)]
        subject = expected or error.asked or Question("", None, [])
        difference = self._about(frame, subject, "question to the renderer", *asked)
        return self._with_block(difference, error.expected[-1] if error.expected else None)

    def disagreement(self, frame: int, found: Disagreement) -> Difference:
        question = found.question
        answers = [self._answer(question, each) for each in (found.answer, found.own_answer)]
        difference = self._about(frame, question, self._words(question), *answers)
        return self._with_block(difference, found.block)

    def other_answer(
        self, frame: int, first: list[Entry], second: list[Entry]
    ) -> Difference | None:
        """The first question that two tapes answer differently, while they ask the same."""
        for one, other in zip(first, second, strict=False):
            if not same(one[:3], other[:3]):
                break
            answers = [entry[2] if entry[3] is None else entry[3] for entry in (one, other)]
            if not same(*answers):
                return self.disagreement(frame, Disagreement(Question(*one[:3]), one[4], *answers))
        return None

    def other_question(
        self, frame: int, first: list[Entry], second: list[Entry]
    ) -> Difference | None:
        """The first place where two tapes ask something else."""
        for one, other in zip_longest(first, second):
            if not same(one and one[:3], other and other[:3]):
                return self.off_tape(
                    frame, OffTapeError(Question(*other[:3]) if other else None, one)
                )
        return None

    def _answer(self, question: Question, answer: Any) -> Any:
        if question.kind == "pick":
            return f"{self._names.get(answer, 'a clone')} (target {int(answer)})"
        return (
            list(map(json_value, answer))
            if isinstance(answer, list | tuple)
            else json_value(answer)
        )

    def _words(self, question: Question) -> str:
        kind, _, given = question
        if kind == "touching":
            return f"touching {self._names.get(given[0])}"
        if kind == "sound_length" and question.asker is not None:
            sounds = self._project.sprites[int(question.asker)].sounds
            return f"milliseconds of the sound {sounds[int(given[0])].name}"
        if kind == "touching_color":
            colors = ["#" + bytes(map(int, part)).hex() for part in (given[3:], given[:3]) if part]
            return " touching ".join(colors) if len(colors) == 2 else f"touching colour {colors[0]}"
        name, numbers = (given[0], given[1:]) if kind == "math" else (kind.replace("_", " "), given)
        return (
            f"{name} ({', '.join(to_text(float(each)) for each in numbers)})" if numbers else name
        )
