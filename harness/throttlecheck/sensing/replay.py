"""Answers from the editor's tape, optionally checking another sensing against it."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Sequence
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
    entry: Entry
    own_answer: Any


class Replay(Sensing):
    def __init__(self, taped_maths: Collection[str] = ()) -> None:
        self._taped_maths = taped_maths
        self._tape: deque[Entry] = deque()

    def feed(self, entries: Iterable[Entry]) -> None:
        self._tape.extend(entries)

    def expect_end(self) -> None:
        if self._tape:
            raise OffTapeError(None, self._tape[0])

    def _next(self, question: tuple[str, int | None, tuple[Any, ...]]) -> Entry:
        entry = self._tape.popleft() if self._tape else None
        if entry is None or (entry.question != question and not same(entry.question, question)):
            raise OffTapeError(Question(*question), entry)
        return entry

    def _answer(self, kind: str, body: Body | None, noted: tuple[Any, ...], *given: Any) -> Any:
        """`noted` is how the tape writes the arguments `given`."""
        return self._next((kind, body.serial if body else None, noted)).answer

    def fence(self, body: Body, x: float, y: float) -> Point:
        position: Point = self._answer("fence", body, (x, y), body, x, y)
        return position

    def costume_size(self, body: Body) -> Point:
        size: Point = self._answer("costume_size", body, (), body)
        return size

    def bounds(self, body: Body) -> Bounds:
        return Bounds(*self._answer("bounds", body, (), body))

    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        return bool(self._answer("touching", body, (others[0].serial, len(others)), body, others))

    def touching_point(self, body: Body, screen: Point) -> bool:
        return bool(self._answer("touching_point", body, screen, body, screen))

    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool:
        noted = color + (own_color or ())
        return bool(self._answer("touching_color", body, noted, body, color, own_color))

    def pick(self, screen: Point) -> int:
        return int(self._answer("pick", None, screen, screen))

    def maths(self, name: str, own: Callable[..., float]) -> Callable[..., float]:
        if name not in self._taped_maths:
            return own
        return lambda *numbers: float(self._answer("math", None, (name, *numbers), own, *numbers))


class CheckedReplay(Replay):
    """Puts every question to `own` as well, and counts how often it agrees with the tape."""

    def __init__(self, own: Sensing, taped_maths: Collection[str] = ()) -> None:
        super().__init__(taped_maths)
        self._own = own
        self._disagreements: dict[bool, Disagreement] = {}
        self.tally: Counter[tuple[str, bool | None, bool]] = Counter()
        """Counts by kind, the editor's answer if it is true or false, and whether `own` agreed."""

    def _answer(self, kind: str, body: Body | None, noted: tuple[Any, ...], *given: Any) -> Any:
        entry = self._next((kind, body.serial if body else None, noted))
        answer = entry.answer
        own = given[0](*given[1:]) if kind == "math" else getattr(self._own, kind)(*given)
        agrees = own == answer or same(own, answer)
        self.tally[kind, answer if type(answer) is bool else None, agrees] += 1
        if not agrees:
            self._disagreements.setdefault(kind == "math", Disagreement(entry, own))
        return answer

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
