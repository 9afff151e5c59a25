"""A sensing that passes every question through one method, in the form that the tape has."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from sys import intern
from typing import Any

from throttlecheck.rules import Fixed
from throttlecheck.sensing.protocol import Body, Bounds, Bubble, Color, PenStyle, Point, Sensing


class Relay(Sensing):
    is_checked: Fixed[bool] = False
    """It has a tape and a sensing of its own, and counts where they agree."""

    def __init__(self, taped_maths: Collection[str]) -> None:
        self._taped_maths = taped_maths

    @abstractmethod
    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        """`noted` is how the tape writes the arguments `given`."""

    def fence(self, body: Body, x: float, y: float) -> Point:
        x, y = self._answer("fence", body.serial, [x, y], body, x, y)
        return x, y

    def costume_size(self, body: Body) -> Point:
        width, height = self._answer("costume_size", body.serial, [], body)
        return width, height

    def bounds(self, body: Body) -> Bounds:
        return Bounds(*self._answer("bounds", body.serial, [], body))

    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        noted = [others[0].serial if others else -1, len(others)]
        return bool(self._answer("touching", body.serial, noted, body, others))

    def touching_point(self, body: Body, screen: Point) -> bool:
        return bool(self._answer("touching_point", body.serial, [*screen], body, screen))

    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool:
        noted = [*color, *(own_color or ())]
        return bool(self._answer("touching_color", body.serial, noted, body, color, own_color))

    def pick(self, screen: Point, among: Sequence[Body] | None = None) -> int:
        return int(self._answer("pick", None, [*screen], screen, among))

    def sound_length(self, owner: Body, index: int, own: Callable[[], float]) -> float:
        return float(self._answer("sound_length", owner.serial, [index], owner, index, own))

    def maths(self, name: str, own: Callable[..., float]) -> Callable[..., float]:
        if name not in self._taped_maths:
            return own
        return TapedFunction(self, name, own)


class TapedFunction:
    __slots__ = ("name", "own", "relay")
    name: Fixed[str]
    own: Fixed[Callable[..., float]]
    relay: Fixed[Relay]

    def __init__(self, relay: Relay, name: str, own: Callable[..., float]) -> None:
        self.relay, self.name, self.own = relay, intern(name), own

    def __call__(self, *numbers: float) -> float:
        return float(self.relay._answer("math", None, [self.name, *numbers], self.own, *numbers))


class Overseer(Relay):
    """Keeps a sensing of the engine's own informed, and numbers the questions from 0."""

    _own: Fixed[Sensing]

    def __init__(self, own: Sensing, taped_maths: Collection[str]) -> None:
        Relay.__init__(self, taped_maths)
        self._own, self.wants_lines = own, own.wants_lines
        self._asked = self._asked_at_mark = 0

    def _own_answer(self, kind: str, *given: Any) -> Any:
        self._asked += 1
        return given[0](*given[1:]) if kind == "math" else getattr(self._own, kind)(*given)

    def mark(self) -> None:
        self._own.mark()
        self._asked_at_mark = self._asked

    def _count_repeats(self, times: int) -> None:
        self._asked += (self._asked - self._asked_at_mark) * times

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


class Corrected(Overseer):
    """The engine's own sensing, with some answers replaced."""

    def __init__(
        self, own: Sensing, taped_maths: Collection[str], answers: Mapping[int, Any]
    ) -> None:
        """`answers` goes by the number of the question."""
        super().__init__(own, taped_maths)
        self._answers, self._last = answers, max(answers, default=-1)

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        return self._answers.get(self._asked, self._own_answer(kind, *given))

    def repeat_since_mark(self, times: int) -> bool:
        return self._asked_at_mark > self._last and self._own.repeat_since_mark(times)
