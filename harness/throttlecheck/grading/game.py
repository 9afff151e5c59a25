"""What a rule in Python sees: a project that is running, and its sprites."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NoReturn, TypeVar
from unittest import SkipTest

from throttlecheck.grading.names import find_name
from throttlecheck.inputs import NAMED_KEYS, is_key
from throttlecheck.trace import EFFECTS
from throttlecheck.values import Value, comparable, from_units, to_text

if TYPE_CHECKING:
    from throttlecheck.grading.sessions import Session
    from throttlecheck.project.model import Project
    from throttlecheck.trace import TargetState

T = TypeVar("T")
_FRAME_RATE = 30
_find = lru_cache(maxsize=1024)(find_name)


def _plain(value: Value) -> float | str:
    """Scratch keeps a typed 0 as text, which a rule should not have to know."""
    number = math.nan if isinstance(value, bool) else comparable(value)
    return from_units(to_text(value)) if math.isnan(number) else number


def _frames_in(seconds: float) -> int:
    return math.ceil(round(seconds * _FRAME_RATE, 6))


def _named(kind: str, names: tuple[str, ...], held: Sequence[Mapping[str, T]]) -> T:
    name = _find(kind, names, tuple(dict.fromkeys(name for each in held for name in each)))
    return next(each[name] for each in held if name in each)


class Sprite:
    """A live view of a sprite, a clone or the stage. A deleted clone keeps its last state."""

    def __init__(self, game: Game, state: TargetState) -> None:
        self._game = game
        self._state = state
        self.name = state.name
        self.exists = True

    def __repr__(self) -> str:
        return f"<{self.name} at ({self.x:g}, {self.y:g})>"

    @property
    def x(self) -> float:
        return self._state.x

    @property
    def y(self) -> float:
        return self._state.y

    @property
    def direction(self) -> float:
        return self._state.direction

    @property
    def size(self) -> float:
        return self._state.size

    @property
    def visible(self) -> bool:
        return self.exists and self._state.visible

    @property
    def costume(self) -> str:
        """Its name."""
        sprites = self._game._project.sprites
        saved = sprites[self._game.sprite(self.name)._state.serial if self._state.serial else 0]
        return saved.costumes[self._state.costume].name

    @property
    def says(self) -> str:
        """The text in its bubble, or empty text."""
        return self._state.bubble[1] if self._state.bubble else ""

    @property
    def clones(self) -> list[Sprite]:
        """Those that exist now, oldest first."""
        views = self._game._views.values()
        return [each for each in views if each._state.clone and each.name == self.name]

    def variable(self, *names: str) -> float | str:
        """One that belongs to this sprite or clone."""
        return _plain(_named("variable", names, [self._state.variables]))

    def effect(self, name: str) -> float:
        if name not in EFFECTS:
            raise ValueError(f"{name!r} is no effect; use {', '.join(EFFECTS)}")
        return self._state.effects[EFFECTS.index(name)]

    def drag_to(self, x: float, y: float) -> None:
        """Moves it at once, as far as the stage's edge allows."""
        if self.exists:
            x, y = self._game._session.call("move", self._state.serial, x, y)
            self._state = self._state._replace(x=float(x), y=float(y))

    def touches(self, other: Sprite | str) -> bool:
        """As the block: that sprite or any of its clones, `"edge"` or `"mouse"`."""
        if other in ("edge", "mouse"):
            name = f"_{other}_"
        else:
            name = (other if isinstance(other, Sprite) else self._game.sprite(other)).name
        return self.exists and bool(self._game._session.call("touches", self._state.serial, name))

    def touches_color(self, color: str) -> bool:
        """`color` is written as `#rrggbb`."""
        if not re.fullmatch("#[0-9a-fA-F]{6}", color):
            raise ValueError(f"write the colour as #rrggbb, not {color!r}")
        given = self._state.serial, list(bytes.fromhex(color[1:])), None
        return self.exists and bool(self._game._session.call("touches_color", *given))


class Game:
    """The green flag has been pressed, and no frame has run. Names are matched forgivingly, and
    further names are alternatives."""

    def __init__(self, project: Project, session: Session, most_frames: int) -> None:
        self._project, self._session, self._most_frames = project, session, most_frames
        self._views: dict[int, Sprite] = {}
        self.frame = 0
        self.said: list[tuple[str, str]] = []
        """The sprite and the text of everything that was said or thought so far."""
        self._look()
        self.stage = self._views[0]

    def _look(self) -> None:
        frame = self._session.frames()[-1]
        self.frame = frame.number
        self.said += frame.said
        before, self._views = self._views, {}
        for state in frame.targets:
            view = before.pop(state.serial) if state.serial in before else Sprite(self, state)
            self._views[state.serial] = view
            view._state = state
        for deleted in before.values():
            deleted.exists = False

    def step(self, frames: int = 1) -> None:
        for _ in range(frames):
            if self.frame >= self._most_frames:
                raise TimeoutError(f"the rule ran past {self.frame} frames; --frames allows more")
            self._session.call("step")
            self._look()

    def wait(self, seconds: float) -> None:
        self.step(_frames_in(seconds))

    def within(self, seconds: float, condition: Callable[[], object], message: str = "") -> None:
        """Runs until the condition holds, and fails the rule if the time runs out first."""
        last = self.frame + _frames_in(seconds)
        while not condition():
            if self.frame >= last:
                raise AssertionError(message or f"it did not happen within {seconds:g} s")
            self.step()

    def always(self, seconds: float, condition: Callable[[], object], message: str = "") -> None:
        """Runs for that long, and fails the rule if the condition is false now or after a frame."""
        last = self.frame + _frames_in(seconds)
        while condition():
            if self.frame >= last:
                return
            self.step()
        raise AssertionError(message or f"it did not hold in frame {self.frame}")

    def skip(self, reason: str) -> NoReturn:
        raise SkipTest(reason)

    def _key(self, key: str, down: bool) -> None:
        if not is_key(key):
            raise ValueError(f"{key!r} is no key; use one character, or {', '.join(NAMED_KEYS)}")
        self._session.call("key", "space" if key == " " else key, down)

    def press(self, key: str) -> None:
        """The key stays down until it is released."""
        self._key(key, True)

    def release(self, key: str) -> None:
        self._key(key, False)

    def tap(self, key: str, frames: int = 1) -> None:
        """Holds the key while that many frames run."""
        self.press(key)
        self.step(frames)
        self.release(key)

    def move_mouse(self, x: float, y: float) -> None:
        self._session.call("mouse", x, y, None)

    def click(self, where: Sprite | tuple[float, float]) -> None:
        """Holds the button for one frame, at a point or at a sprite's position."""
        x, y = (where.x, where.y) if isinstance(where, Sprite) else where
        self._session.call("mouse", x, y, True)
        self.step()
        self._session.call("mouse", x, y, False)

    def answer(self, text: str) -> None:
        """Answers the open question, or else the next one."""
        self._session.call("answer", str(text))

    @property
    def sprites(self) -> list[Sprite]:
        """Without the stage and the clones."""
        return [
            each for each in self._views.values() if each._state.serial and not each._state.clone
        ]

    def sprite(self, *names: str) -> Sprite:
        return _named("sprite", names, [{each.name: each for each in self.sprites}])

    def _owners(self) -> list[TargetState]:
        return [each._state for each in (self.stage, *self.sprites)]

    def variable(self, *names: str) -> float | str:
        """The stage's, or else the first sprite's that has it. Text that is a number is a float."""
        return _plain(_named("variable", names, [each.variables for each in self._owners()]))

    def number(self, *names: str) -> float:
        """A variable that must hold a number."""
        value = self.variable(*names)
        if isinstance(value, str):
            raise AssertionError(f"the variable {names[0]!r} is {value!r}, which is no number")
        return value

    def items(self, *names: str) -> list[float | str]:
        """A list's items."""
        return list(map(_plain, _named("list", names, [each.lists for each in self._owners()])))
