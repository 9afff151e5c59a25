"""Answers from the editor's tape, optionally checking another sensing against it."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from throttlecheck.rules import Fixed
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.sensing.relay import Overseer, Relay
from throttlecheck.sensing.tape import Entry, Question, same
from throttlecheck.structs import Ints, Struct, struct

QUICKLY_CHECKED = ("fence", "bounds", "math")
"""The kinds of question that machine code checks."""
PASSES_KEPT, WORDS_FOR_A_PASS = 2**13, 8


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


@struct
class Cursor(Struct):
    entries: list[Entry]
    next: int
    agreed: Ints
    """By `QUICKLY_CHECKED`, the questions that machine code has passed and nothing has counted."""
    passed: Ints
    """Machine code's memory of the entries that it has checked."""
    feeds: int
    __slots__ = (*__annotations__,)

    def __init__(self) -> None:
        self.entries, self.next = [], 0
        self.agreed = array("q", [0] * len(QUICKLY_CHECKED))
        self.passed, self.feeds = array("q", [0]) * (PASSES_KEPT * WORDS_FOR_A_PASS), 0


class Replay(Relay):
    cursor: Fixed[Cursor]

    def __init__(self, taped_maths: Collection[str] = ()) -> None:
        super().__init__(taped_maths)
        self.cursor = Cursor()
        self._marked = 0
        self._block_before: str | None = None

    @property
    def block(self) -> str | None:
        """The one that asked the last question."""
        cursor = self.cursor
        return cursor.entries[cursor.next - 1][-1] if cursor.next else self._block_before

    def feed(self, entries: list[Entry]) -> None:
        cursor, self._block_before = self.cursor, self.block
        cursor.entries = left + entries if (left := cursor.entries[cursor.next :]) else entries
        cursor.next = self._marked = 0
        cursor.feeds += 1

    def mark(self) -> None:
        self._marked = self.cursor.next

    def repeat_since_mark(self, times: int) -> bool:
        entries, start = self.cursor.entries, self.cursor.next
        expected = entries[self._marked : start] * times
        if expected != entries[start : start + len(expected)]:
            return False
        self.cursor.next += len(expected)
        return True

    def expect_end(self) -> None:
        if self.cursor.next < len(self.cursor.entries):
            raise OffTapeError(None, self.cursor.entries[self.cursor.next])

    def answer(self, kind: str, asker: int | None, noted: list[Any]) -> Any:
        try:
            entry = self.cursor.entries[self.cursor.next]
        except IndexError:
            raise OffTapeError(Question(kind, asker, noted), None) from None
        self.cursor.next += 1
        taped_kind, taped_asker, taped, answer, _ = entry
        if taped_kind != kind or taped_asker != asker or not (taped == noted or same(taped, noted)):
            raise OffTapeError(Question(kind, asker, noted), entry)
        return tuple(taped) if answer is None else answer

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        return self.answer(kind, asker, noted)


class CheckedReplay(Overseer):
    """Answers from `replay`, puts every question to `own` as well, and notes where they differ."""

    _replay: Fixed[Replay]
    is_checked = True

    def __init__(self, replay: Replay, own: Sensing, taped_maths: Collection[str]) -> None:
        super().__init__(own, taped_maths)
        self._replay = replay
        self.disagreements: list[Disagreement] = []
        self._tally: Counter[tuple[str, bool | None, bool]] = Counter()

    @property
    def tally(self) -> Counter[tuple[str, bool | None, bool]]:
        """Counts by kind, the editor's answer if it is true or false, and whether `own` agreed."""
        self._count_agreed()
        return self._tally

    def _count_agreed(self) -> None:
        for at, count in enumerate(agreed := self._replay.cursor.agreed):
            if count:
                self._tally[QUICKLY_CHECKED[at], None, True] += count
                self._asked, agreed[at] = self._asked + count, 0

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        answer = self._replay.answer(kind, asker, noted)
        own = self._own_answer(kind, *given)
        agrees = own == answer or same(own, answer)
        self._tally[kind, answer if type(answer) is bool else None, agrees] += 1
        if not agrees:
            self._count_agreed()
            question, block = Question(kind, asker, noted), self._replay.block
            self.disagreements.append(Disagreement(question, block, answer, own, self._asked - 1))
        return answer

    def mark(self) -> None:
        self._count_agreed()
        super().mark()
        self._replay.mark()
        self._tally_at_mark = dict(self.tally)

    def repeat_since_mark(self, times: int) -> bool:
        if self.disagreements and self.disagreements[-1].number >= self._asked_at_mark:
            return False
        if not (self._own.repeat_since_mark(times) and self._replay.repeat_since_mark(times)):
            return False
        self._count_agreed()
        self._count_repeats(times)
        for key, count in self.tally.items():
            self._tally[key] += (count - self._tally_at_mark.get(key, 0)) * times
        return True
