"""Answers from the editor's tape, optionally checking another sensing against it."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from throttlecheck.sensing.protocol import Body, Bounds, Bubble, Color, PenStyle, Point, Sensing
from throttlecheck.sensing.tape import Entry, Question, same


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


class Replay(Sensing):
    def __init__(self, taped_maths: Collection[str] = ()) -> None:
        self._taped_maths = taped_maths
        self._tape: deque[Entry] = deque()
        self._block: str | None = None
        self._since_mark: list[Entry] = []

    def feed(self, entries: Iterable[Entry]) -> None:
        self._tape.extend(entries)
        self._since_mark.clear()

    def mark(self) -> None:
        self._since_mark.clear()

    def repeat_since_mark(self, times: int) -> bool:
        expected = self._since_mark * times
        if expected != list(islice(self._tape, len(expected))):
            return False
        for _ in expected:
            self._tape.popleft()
        return True

    def expect_end(self) -> None:
        if self._tape:
            raise OffTapeError(None, self._tape[0])

    def _next(self, kind: str, asker: int | None, noted: list[Any]) -> Any:
        if not self._tape:
            raise OffTapeError(Question(kind, asker, noted), None)
        entry = self._tape.popleft()
        self._since_mark.append(entry)
        taped_kind, taped_asker, taped, answer, self._block = entry
        if taped_kind != kind or taped_asker != asker or not (taped == noted or same(taped, noted)):
            raise OffTapeError(Question(kind, asker, noted), entry)
        return tuple(taped) if answer is None else answer

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        """`noted` is how the tape writes the arguments `given`."""
        return self._next(kind, asker, noted)

    def fence(self, body: Body, x: float, y: float) -> Point:
        x, y = self._answer("fence", body.serial, [x, y], body, x, y)
        return x, y

    def costume_size(self, body: Body) -> Point:
        width, height = self._answer("costume_size", body.serial, [], body)
        return width, height

    def bounds(self, body: Body) -> Bounds:
        return Bounds(*self._answer("bounds", body.serial, [], body))

    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        noted = [others[0].serial, len(others)]
        return bool(self._answer("touching", body.serial, noted, body, others))

    def touching_point(self, body: Body, screen: Point) -> bool:
        return bool(self._answer("touching_point", body.serial, [*screen], body, screen))

    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool:
        noted = [*color, *(own_color or ())]
        return bool(self._answer("touching_color", body.serial, noted, body, color, own_color))

    def pick(self, screen: Point) -> int:
        return int(self._answer("pick", None, [*screen], screen))

    def maths(self, name: str, own: Callable[..., float]) -> Callable[..., float]:
        if name not in self._taped_maths:
            return own
        return lambda *numbers: float(self._answer("math", None, [name, *numbers], own, *numbers))


class CheckedReplay(Replay):
    """Puts every question to `own` as well, and counts how often it agrees with the tape."""

    def __init__(self, own: Sensing, taped_maths: Collection[str] = ()) -> None:
        super().__init__(taped_maths)
        self._own = own
        self._disagreements: dict[bool, Disagreement] = {}
        self.tally: Counter[tuple[str, bool | None, bool]] = Counter()
        """Counts by kind, the editor's answer if it is true or false, and whether `own` agreed."""

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        answer = self._next(kind, asker, noted)
        own = given[0](*given[1:]) if kind == "math" else getattr(self._own, kind)(*given)
        agrees = own == answer or same(own, answer)
        self.tally[kind, answer if type(answer) is bool else None, agrees] += 1
        if not agrees:
            found = Disagreement(Question(kind, asker, noted), self._block, answer, own)
            self._disagreements.setdefault(kind == "math", found)
        return answer

    def mark(self) -> None:
        super().mark()
        self._own.mark()
        self._tally_at_mark = dict(self.tally)

    def repeat_since_mark(self, times: int) -> bool:
        if not (self._own.repeat_since_mark(times) and super().repeat_since_mark(times)):
            return False
        for key, count in self.tally.items():
            self.tally[key] += (count - self._tally_at_mark.get(key, 0)) * times
        return True

    def take_disagreements(self) -> list[Disagreement]:
        """Since the last call: the first that is about sensing, and the first about maths."""
        found, self._disagreements = self._disagreements, {}
        return list(found.values())

    def watch(self, layers: Sequence[Body | Bubble]) -> None:
        self._own.watch(layers)

    def stage_drawn(self) -> None:
        self._own.stage_drawn()

    def bubble_placed(self, bubble: Bubble) -> None:
        self._own.bubble_placed(bubble)

    def pen_line(self, style: PenStyle, start: Point, end: Point) -> None:
        self._own.pen_line(style, start, end)

    def pen_stamp(self, body: Body) -> None:
        self._own.pen_stamp(body)

    def pen_clear(self) -> None:
        self._own.pen_clear()
