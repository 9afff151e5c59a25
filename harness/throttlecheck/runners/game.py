"""A project that is running, as a rule or a program steers and reads it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NoReturn
from unittest import SkipTest

from throttlecheck.compiler.census import block_weights
from throttlecheck.errors import GameOverError, SettingsError
from throttlecheck.inputs import (
    Answer,
    Broadcast,
    Input,
    InputScript,
    Key,
    Mouse,
    Place,
    SetVariable,
    Wheel,
    checked,
)
from throttlecheck.runners.blocks import Block, Script, scripts_of
from throttlecheck.runners.names import Name, find_name
from throttlecheck.settings import CLOCKS
from throttlecheck.trace import EFFECTS
from throttlecheck.values import Value, comparable, from_units, to_text

if TYPE_CHECKING:
    from throttlecheck.project import model
    from throttlecheck.project.model import Project
    from throttlecheck.runners.protocol import Run
    from throttlecheck.sensing.protocol import Picture
    from throttlecheck.trace import Frame, TargetState

_find = lru_cache(maxsize=1024)(find_name)


def _plain(value: Value) -> float | str:
    """Scratch keeps a typed 0 as text, which a rule should not have to know."""
    number = math.nan if isinstance(value, bool) else comparable(value)
    return from_units(to_text(value)) if math.isnan(number) else number


def _named[T](kind: str, names: tuple[Name, ...], held: Sequence[Mapping[str, T]]) -> T:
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
        return self._saved.costumes[self._state.costume].name

    @cached_property
    def _saved(self) -> model.Sprite:
        serial = self._game.sprite(self.name)._state.serial if self._state.serial else 0
        return self._game._project.sprites[serial]

    @property
    def scripts(self) -> list[Script]:
        """As saved, with the loose ones."""
        return scripts_of(self._saved)

    @property
    def blocks(self) -> list[Block]:
        """All that are under a hat, reporters included."""
        return [block for script in self.scripts if script.has_hat for block in script.walk()]

    @property
    def says(self) -> str:
        """The text in its bubble, or empty text."""
        return self._state.bubble[1] if self._state.bubble else ""

    @property
    def clones(self) -> list[Sprite]:
        """Those that exist now, oldest first."""
        views = self._game._views.values()
        return [each for each in views if each._state.clone and each.name == self.name]

    def variable(self, *names: Name) -> float | str:
        """One that belongs to this sprite or clone."""
        return _plain(_named("variable", names, [self._state.variables]))

    def set_variable(self, name: Name, value: float | str | bool) -> None:
        found = _find("variable", (name,), tuple(self._state.variables))
        if self.exists:
            entry = SetVariable(self._game.frame + 1, found, value, self._state.serial)
            self._change(entry, "variables")

    def effect(self, name: str) -> float:
        if name not in EFFECTS:
            raise SettingsError(f"{name!r} is no effect; use {', '.join(EFFECTS)}")
        return self._state.effects[EFFECTS.index(name)]

    def drag_to(self, x: float, y: float) -> None:
        """Moves it at once, as far as the stage's edge allows."""
        if self.exists:
            self._change(Place(self._game.frame + 1, (x, y), self._state.serial), "x", "y")

    def _change(self, entry: Input, *fields: str) -> None:
        self._game.send(entry)
        # An input starts the next frame's timers. What they do shows once that frame has run.
        now = next(each for each in self._game._run.state().targets if each[0] == self._state[0])
        self._state = self._state._replace(**{name: getattr(now, name) for name in fields})

    def touches(self, other: Sprite | Name) -> bool:
        """As the block: that sprite or any of its clones, `"edge"` or `"mouse"`."""
        if other in ("edge", "mouse"):
            name = f"_{other}_"
        else:
            name = (other if isinstance(other, Sprite) else self._game.sprite(other)).name
        return self.exists and self._game._run.touches(self._state.serial, name)

    def touches_color(self, color: str) -> bool:
        """`color` is written as `#rrggbb`."""
        if not re.fullmatch("#[0-9a-fA-F]{6}", color):
            raise SettingsError(f"write the colour as #rrggbb, not {color!r}")
        red, green, blue = bytes.fromhex(color[1:])
        return self.exists and self._game._run.touches_color(self._state.serial, (red, green, blue))


class Game:
    """The green flag has been pressed, and no frame has run. Further names are alternatives."""

    def __init__(
        self,
        project: Project,
        run: Run,
        clock: str,
        script: InputScript = (),
        most_frames: float = math.inf,
        on_frame: Callable[[Frame], None] = lambda frame: None,
    ) -> None:
        """`script` is the one that `run` was started with."""
        self._project, self._run, self._script = project, run, script
        self._timing = CLOCKS[clock]
        self._most_frames, self._on_frame = most_frames, on_frame
        self._delivered: list[Input] = []
        self._views: dict[int, Sprite] = {}
        self.frame, self._is_over = 0, False
        self.said: list[tuple[str, str]] = []
        """The sprite and the text of everything that was said or thought so far."""
        self.sounds: list[tuple[str, str]] = []
        """The sprite and the name of every sound that has started so far."""
        self._listen(first := run.state())
        self._look(first)
        self.stage = self._views[0]

    def __reduce__(self) -> NoReturn:
        """`copy`, `deepcopy` and `pickle` all come here. A copy would share this game's run."""
        raise TypeError(
            "a Game cannot be copied; to branch, start another with `play(project, settings, "
            "inputs=game.inputs)` and step it to `game.frame`"
        )

    def _listen(self, frame: Frame) -> None:
        self.said += frame.said
        for sprite, sound, *_ in frame.sounds:
            if sound is not None:
                self.sounds.append((from_units(str(sprite)), from_units(str(sound))))

    def _look(self, frame: Frame) -> None:
        self.frame = frame.number
        before, self._views = self._views, {}
        for state in frame.targets:
            view = before.pop(state.serial) if state.serial in before else Sprite(self, state)
            self._views[state.serial] = view
            view._state = state
        for deleted in before.values():
            deleted.exists = False

    def step(self, frames: int = 1, watch: bool = True) -> None:
        """Without `watch`, the sprites are read only after the last frame, which is quicker."""
        self._refuse_if_over()
        # It stays set if Ctrl-C or an error cuts this short, since the views may then be behind.
        wanted, self._is_over = self.frame + frames, True
        for frame in self._run.frames(int(min(wanted, self._most_frames)), every_state=watch):
            self._on_frame(frame)
            self._listen(frame)
            if frame.targets:
                self._look(frame)
        self._is_over = False
        if self.frame < wanted:
            raise TimeoutError(f"the rule ran past {self.frame} frames; --frames allows more")

    def _refuse_if_over(self) -> None:
        if self._is_over:
            raise GameOverError

    def _frames_in(self, seconds: float) -> int:
        return math.ceil(round(seconds * 30_000 / self._timing.thirty_frames, 6))

    def wait(self, seconds: float) -> None:
        self.step(self._frames_in(seconds))

    def within(self, seconds: float, condition: Callable[[], object], message: str = "") -> None:
        """Runs until the condition holds, and fails the rule if the time runs out first."""
        last = self.frame + self._frames_in(seconds)
        while not condition():
            if self.frame >= last:
                raise AssertionError(message or f"it did not happen within {seconds:g} s")
            self.step()

    def always(self, seconds: float, condition: Callable[[], object], message: str = "") -> None:
        """Runs for that long, and fails the rule if the condition is false now or after a frame."""
        last = self.frame + self._frames_in(seconds)
        while condition():
            if self.frame >= last:
                return
            self.step()
        raise AssertionError(message or f"it did not hold in frame {self.frame}")

    def skip(self, reason: str) -> NoReturn:
        raise SkipTest(reason)

    def send(self, entry: Input) -> None:
        """Any entry of an input script, for the next frame."""
        self._refuse_if_over()
        (entry,) = checked([entry])
        entry = entry._replace(frame=self.frame + 1)
        self._run.deliver(entry)
        self._delivered.append(entry)

    def press(self, key: str) -> None:
        """The key stays down until it is released, and repeats as on a keyboard."""
        self.send(Key(self.frame + 1, key, True, repeat=True))

    def release(self, key: str) -> None:
        self.send(Key(self.frame + 1, key, False))

    def tap(self, key: str, frames: int = 1) -> None:
        """Holds the key while that many frames run."""
        self.press(key)
        self.step(frames)
        self.release(key)

    def move_mouse(self, x: float, y: float) -> None:
        self.send(Mouse(self.frame + 1, (x, y)))

    def click(self, where: Sprite | tuple[float, float]) -> None:
        """Holds the button for one frame, at a point or at a sprite's position."""
        self.drag(where, (where.x, where.y) if isinstance(where, Sprite) else where)

    def drag(self, start: Sprite | tuple[float, float], end: tuple[float, float]) -> None:
        """Holds the button for one frame, at a point or a sprite, and lets go at `end`."""
        x, y = (start.x, start.y) if isinstance(start, Sprite) else start
        self.send(Mouse(self.frame + 1, (x, y), True))
        self.step()
        self.send(Mouse(self.frame + 1, end, False))

    def turn_wheel(self, turn: float) -> None:
        """Negative is away from the user, which Scratch takes for the up arrow."""
        self.send(Wheel(self.frame + 1, turn))

    def answer(self, text: str) -> None:
        """Answers the open question, or else the next one."""
        self.send(Answer(self.frame + 1, str(text)))

    def broadcast(self, *names: Name) -> None:
        """Sends a message that some script receives. Its scripts start in the next frame."""
        received = (
            to_text(sprite.constant(top, "BROADCAST_OPTION"))
            for sprite in self._project.sprites
            for top in sprite.scripts
            if top.opcode == "event_whenbroadcastreceived"
        )
        # Messages that differ only in case are one.
        messages = {each.upper(): from_units(each) for each in received}
        self.send(Broadcast(self.frame + 1, _find("message", names, tuple(messages.values()))))

    @property
    def inputs(self) -> list[Input]:
        """An input script that plays the run so far again, under the same settings."""
        last = self._delivered[-1].frame if self._delivered else 0
        scripted = [entry for entry in self._script if entry.frame <= max(self.frame, last)]
        return sorted(scripted + self._delivered, key=lambda entry: entry.frame)

    @property
    def blocks_run(self) -> frozenset[tuple[str, str]]:
        """The stack blocks that have run, each as its sprite's name and its id."""
        return frozenset(self._run.blocks_run().keys() & self._stack_blocks)

    @cached_property
    def _stack_blocks(self) -> set[tuple[str, str]]:
        return set(block_weights(self._project))

    def pixels(self) -> Picture:
        """The stage: 360 rows from the top, of 480 pixels, of red, green and blue."""
        return self._run.pixels()

    def screenshot(self) -> bytes:
        """The stage with its monitors, as a PNG file."""
        from throttlecheck.runners.screenshot import screenshot

        return screenshot(self._project, self._run)

    @property
    def sprites(self) -> list[Sprite]:
        """Without the stage and the clones."""
        return [
            each for each in self._views.values() if each._state.serial and not each._state.clone
        ]

    def sprite(self, *names: Name) -> Sprite:
        return _named("sprite", names, [{each.name: each for each in self.sprites}])

    def _owners(self) -> list[TargetState]:
        return [each._state for each in (self.stage, *self.sprites)]

    def variable(self, *names: Name) -> float | str:
        """The stage's, or else the first sprite's that has it. Text that is a number is a float."""
        return _plain(_named("variable", names, [each.variables for each in self._owners()]))

    def set_variable(self, name: Name, value: float | str | bool) -> None:
        owners = (self.stage, *self.sprites)
        holders = [dict.fromkeys(each._state.variables, each) for each in owners]
        _named("variable", (name,), holders).set_variable(name, value)

    def number(self, *names: Name) -> float:
        """A variable that must hold a number."""
        value = self.variable(*names)
        if isinstance(value, str):
            raise AssertionError(f"the variable {names[0]!r} is {value!r}, which is no number")
        return value

    def items(self, *names: Name) -> list[float | str]:
        """A list's items."""
        return list(map(_plain, _named("list", names, [each.lists for each in self._owners()])))
