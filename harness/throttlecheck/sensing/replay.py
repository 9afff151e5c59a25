"""Answers from the editor's tape, optionally checking another sensing against it."""

from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from throttlecheck.sensing.protocol import Sensing
from throttlecheck.sensing.relay import Overseer, Relay
from throttlecheck.sensing.tape import Entry, Question, same

QUICKLY_CHECKED = ("fence", "bounds", "math")
"""The kinds of question that machine code checks."""


class OffTapeError(Exception):
    """The engine asked something other than what the editor asked next."""

    def __init__(self, asked: Question | None, expected: Entry | None) -> None:
        super().__init__(asked, expected)
        self.asked = asked
        self.expected = expected


class Disagreement(NamedTuple):
    question: Question
    block: str | None
    answer: Any
    own_answer: Any
    number: int = 0
    """Counts the run's questions from 0."""


class Replay(Relay):
    __slots__ = ("_next", "_tape", "block")

    def __init__(self, taped_maths: Collection[str] = ()) -> None:
        super().__init__(taped_maths)
        self._tape: list[Entry] = []
        self._next = self._marked = 0
        self.block: str | None = None
        """The one that asked the last question."""

    def feed(self, entries: list[Entry]) -> None:
        self._tape = left + entries if (left := self._tape[self._next :]) else entries
        self._next = self._marked = 0

    def mark(self) -> None:
        self._marked = self._next

    def repeat_since_mark(self, times: int) -> bool:
        expected = self._tape[self._marked : self._next] * times
        if expected != self._tape[self._next : self._next + len(expected)]:
            return False
        self._next += len(expected)
        return True

    def expect_end(self) -> None:
        if self._next < len(self._tape):
            raise OffTapeError(None, self._tape[self._next])

    def answer(self, kind: str, asker: int | None, noted: list[Any]) -> Any:
        try:
            entry = self._tape[self._next]
        except IndexError:
            raise OffTapeError(Question(kind, asker, noted), None) from None
        self._next += 1
        taped_kind, taped_asker, taped, answer, self.block = entry
        if taped_kind != kind or taped_asker != asker or not (taped == noted or same(taped, noted)):
            raise OffTapeError(Question(kind, asker, noted), entry)
        return tuple(taped) if answer is None else answer

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        return self.answer(kind, asker, noted)


class CheckedReplay(Overseer):
    """Answers from `replay`, puts every question to `own` as well, and notes where they differ."""

    __slots__ = ("_agreed", "_asked")
    is_checked = True

    def __init__(self, replay: Replay, own: Sensing, taped_maths: Collection[str]) -> None:
        super().__init__(own, taped_maths)
        self._replay = replay
        self.disagreements: list[Disagreement] = []
        self._tally: Counter[tuple[str, bool | None, bool]] = Counter()
        self._agreed = [0] * len(QUICKLY_CHECKED)
        """What machine code has counted, and the tally lacks."""

    @property
    def tally(self) -> Counter[tuple[str, bool | None, bool]]:
        """Counts by kind, the editor's answer if it is true or false, and whether `own` agreed."""
        for at, count in enumerate(self._agreed):
            if count:
                self._tally[QUICKLY_CHECKED[at], None, True] += count
                self._agreed[at] = 0
        return self._tally

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        answer = self._replay.answer(kind, asker, noted)
        own = self._own_answer(kind, *given)
        agrees = own == answer or same(own, answer)
        self._tally[kind, answer if type(answer) is bool else None, agrees] += 1
        if not agrees:
            question, block = Question(kind, asker, noted), self._replay.block
            self.disagreements.append(Disagreement(question, block, answer, own, self._asked - 1))
        return answer

    def mark(self) -> None:
        super().mark()
        self._replay.mark()
        self._tally_at_mark = dict(self.tally)

    def repeat_since_mark(self, times: int) -> bool:
        if self.disagreements and self.disagreements[-1].number >= self._asked_at_mark:
            return False
        if not (self._own.repeat_since_mark(times) and self._replay.repeat_since_mark(times)):
            return False
        self._count_repeats(times)
        for key, count in self.tally.items():
            self._tally[key] += (count - self._tally_at_mark.get(key, 0)) * times
        return True
