"""What a driver can do to a run of the engine. `instrumentation/controls.js` is the editor's twin.

Targets are named by serial, and all arguments and results fit in JSON.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from throttlecheck.compiler.opcodes import CLICK_HATS
from throttlecheck.engine.blocks import control, senses
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.target import Target
from throttlecheck.engine.watched import Notify, WatchedRuntime, WatchedTarget
from throttlecheck.inputs import Answer, Key, Mouse
from throttlecheck.sensing.protocol import Color
from throttlecheck.trace import EFFECTS, json_value
from throttlecheck.values import Value, from_units, to_units


def _layer(target: Target) -> int:
    drawn = target.runtime.layers.drawn
    return -1 if target.deleted or target not in drawn else drawn.index(target)


def _effect(index: int) -> Callable[[Target], float]:
    return lambda target: target.effects[index]


_READERS: dict[str, Callable[[Target], Any]] = {
    **{name: attrgetter(name) for name in ("x", "y", "direction", "size", "visible", "volume")},
    **{name: _effect(index) for index, name in enumerate(EFFECTS)},
    "currentCostume": attrgetter("costume"),
    "rotationStyle": attrgetter("rotation_style"),
    "exists": lambda target: not target.deleted,
    "layerOrder": _layer,
    "sayText": lambda target: target.saying[1],
}


class Controls:
    def __init__(self, runtime: Runtime, stepped: Callable[[], None]) -> None:
        assert isinstance(runtime, WatchedRuntime)
        self._runtime, self._stepped = runtime, stepped
        self._seen: dict[int, Target] = {}
        self._followed: dict[WatchedTarget, object] = {}
        """Each with its `stamp` when it was last remembered."""

    def _target(self, serial: int) -> Target:
        if serial not in self._seen:
            # A clone is in its family from the moment that it is made.
            families = (each.family for each in self._runtime.targets if not each.is_clone)
            self._seen |= {each.serial: each for family in families for each in family.members}
        return self._seen[serial]

    def on_events(self, listener: Notify) -> None:
        self._runtime.listener = listener

    def report(self, event: str) -> None:
        self._runtime.wanted |= {event}

    def step(self) -> None:
        runtime = self._runtime
        for target, stamp in list(self._followed.items()):
            if stamp != target.stamp():
                self.remember(target.serial)
        runtime.step()
        self._stepped()

    def key(self, key: str, down: bool) -> None:
        self._runtime.deliver(Key(0, key, down))

    def mouse(self, x: float, y: float, down: bool | None) -> None:
        self._runtime.deliver(Mouse(0, (x, y), down))

    def answer(self, text: str) -> None:
        self._runtime.deliver(Answer(0, text))

    def press_flag(self) -> None:
        control.restart(self._runtime)

    def stop(self) -> None:
        control.halt(self._runtime)

    def reseed(self, seed: int) -> None:
        self._runtime.chance.restart(seed)

    def start_click_hats(self, serial: int) -> None:
        for opcode in CLICK_HATS:
            self._runtime.start_hats(opcode, only=self._target(serial))

    def move(self, serial: int, x: float, y: float) -> tuple[float, float]:
        """Returns where the fence let it go."""
        target = self._target(serial)
        target.drag_to(float(x), float(y))
        return target.x, target.y

    def show(self, serial: int, visible: bool) -> None:
        self._target(serial).set_visible(visible)

    def set_variable(self, serial: int, name: str, value: Value) -> None:
        self._target(serial).variables.assign(name, value)

    def touches(self, serial: int, name: str) -> bool:
        return senses.touching(self._target(serial), to_units(name))

    def touches_color(self, serial: int, color: list[int], own: list[int] | None) -> bool:
        sensing = self._runtime.sensing
        return sensing.touching_color(
            self._target(serial), _color(color), _color(own) if own else None
        )

    def bounds(self, serial: int) -> dict[str, float]:
        return self._runtime.sensing.bounds(self._target(serial))._asdict()

    def serials(self) -> list[int]:
        return [target.serial for target in self._runtime.targets]

    def status(self) -> dict[str, Any]:
        runtime = self._runtime
        return {
            "running": any(not thread.killed for thread in runtime.sequencer.threads),
            "asking": runtime.questions.is_open,
            "answer": from_units(runtime.questions.answer),
        }

    def identity(self, serial: int) -> dict[str, Any]:
        target = self._target(serial)
        return {
            "name": target.name,
            "isOriginal": not target.is_clone,
            "isStage": target.is_stage,
            "costumes": [costume.name for costume in target.sprite.costumes],
        }

    def remember(self, serial: int) -> None:
        """Takes its state as the old one, now and before each step for as long as it exists."""
        target = self._target(serial)
        assert isinstance(target, WatchedTarget)
        target.old = {name: read(target) for name, read in _READERS.items()}
        self._followed[target] = target.stamp()
        if target.deleted:
            del self._followed[target]

    def number(self, serial: int, name: str, old: bool) -> Any:
        """A number or a boolean. Every move overwrites the old position."""
        target: Any = self._seen[serial]
        return target.old[name] if old else _READERS[name](target)

    text = number

    def data_names(self, serial: int, lists: bool) -> list[str]:
        variables = self._target(serial).variables
        return [name for _, name in (variables.list_keys if lists else variables.cell_keys)]

    def data(self, serial: int, lists: bool, index: int) -> Any:
        variables = self._target(serial).variables
        if lists:
            return list(map(json_value, variables.lists[index]))
        return json_value(variables.cells[index].value)


def _color(parts: list[int]) -> Color:
    red, green, blue = map(int, parts[:3])
    return red, green, blue
