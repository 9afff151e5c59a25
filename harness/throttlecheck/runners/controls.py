"""What a driver can do to a run of the engine. `instrumentation/controls.js` is the editor's twin.

Targets are named by serial, and variables by a handle. Arguments and results are plain data.
"""

import math
from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any

from throttlecheck.engine.blocks import control, senses
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.variables import Cell
from throttlecheck.engine.watched import Notify, WatchedCell, WatchedRuntime, WatchedTarget
from throttlecheck.project.load import read_document
from throttlecheck.runners.vm_blocks import vm_blocks
from throttlecheck.sensing.protocol import Color
from throttlecheck.trace import EFFECTS
from throttlecheck.values import Value, from_units, js_round, to_units

_FIELDS = {
    **{name: name for name in ("x", "y", "direction", "size", "visible", "volume", "draggable")},
    "currentCostume": "costume",
    "rotationStyle": "rotation_style",
}


def _layer(target: Any) -> int:
    """The pen's layer lies just above the stage."""
    runtime = target.runtime
    if target not in runtime.layers.drawn:
        return -1
    place: int = runtime.layers.drawn.index(target)
    return place + (runtime.has_pen_layer and not target.is_stage)


def _saying(target: WatchedTarget) -> str | None:
    return target.saying[1] if target.has_bubble_state or target.deleted else None


def _effect(index: int) -> Callable[[WatchedTarget], float]:
    return lambda target: target.effects[index]


_READERS: dict[str, Callable[[WatchedTarget], Any]] = {
    **{name: attrgetter(field) for name, field in _FIELDS.items()},
    **{name: _effect(index) for index, name in enumerate(EFFECTS)},
    "exists": lambda target: not target.deleted,
    "layerOrder": _layer,
    "sayText": _saying,
}

_METHODS: dict[str, Callable[..., object]] = {
    "setDirection": WatchedTarget.point,
    "setSize": WatchedTarget.resize,
    "setVisible": WatchedTarget.set_visible,
    "setCostume": WatchedTarget.wear,
    "setRotationStyle": WatchedTarget.set_rotation_style,
    "clearEffects": WatchedTarget.clear_effects,
    "setEffect": lambda target, name, amount: target.set_effect(EFFECTS.index(name), amount),
    "goForwardLayers": lambda target, count: target.runtime.layers.shift(target, count),
    "goToFront": lambda target: target.runtime.layers.shift(target, math.inf),
    "goToBack": lambda target: target.runtime.layers.shift(target, -math.inf),
}


def _outward(value: Any) -> Any:
    if type(value) is list:
        return list(map(_outward, value))
    return from_units(value) if type(value) is str else value


def _inward(value: Any) -> Any:
    if type(value) is int:
        return float(value)
    return to_units(value) if type(value) is str else value


def _color(parts: list[int]) -> Color:
    red, green, blue = map(int, parts)
    return red, green, blue


class _Known(dict[int, WatchedTarget]):
    """The targets that the driver holds, even if they are gone. It finds the living too."""

    def __init__(self, runtime: WatchedRuntime) -> None:
        self._living = runtime.living

    def __missing__(self, serial: int) -> WatchedTarget:
        return self._living[serial]


class Controls:
    def __init__(self, runtime: Runtime, stepped: Callable[[], None]) -> None:
        assert isinstance(runtime, WatchedRuntime)
        self._runtime, self._stepped, self._targets = runtime, stepped, _Known(runtime)
        self._stamps: dict[WatchedTarget, object] = {}
        """For each target whose past is kept, how it stood when it was last remembered."""
        self._data: list[Cell | list[Value]] = []
        self._handles: dict[int, int] = {}

    def on_events(self, listener: Notify) -> None:
        def hear(event: str, *details: Any) -> Any:
            if event == "emptied":
                return listener(event, self._handle(*details))
            if event == "variable":
                return listener(event, details[0], _outward(details[1]))
            return listener(event, *details)

        self._runtime.listener = hear

    def report(self, event: str) -> None:
        self._runtime.wanted |= {event}

    def step(self) -> None:
        for target, stamp in list(self._stamps.items()):
            if stamp != self._stamp(target):
                self._remember(target)
        self._runtime.step()
        self._stepped()

    def press_flag(self) -> None:
        control.restart(self._runtime)

    def stop(self) -> None:
        control.halt(self._runtime)

    def start_hats(self, opcode: str, option: str | None, serial: int | None) -> None:
        only = None if serial is None else self._targets[serial]
        self._runtime.start_hats(opcode, _inward(option), only)

    def key(self, key: str, down: bool) -> None:
        self._runtime.keyboard.post(key, down)

    def is_key_down(self, key: Value) -> bool:
        return self._runtime.keyboard.is_down(_inward(key))

    def mouse(self, x: float, y: float, down: bool | None) -> None:
        self._runtime.mouse.post((x, y), down)

    def answer(self, text: str) -> None:
        """It counts even if nothing has asked."""
        questions = self._runtime.questions
        if questions.is_open:
            questions.typed_ahead.append(text)
            questions.answer_if_open()
        questions.answer = to_units(text)

    def set_loudness(self, loudness: float) -> None:
        self._runtime.loudness = float(loudness)

    def status(self) -> dict[str, Any]:
        runtime = self._runtime
        return {
            "running": runtime.is_running,
            "asking": runtime.questions.is_open,
            "answer": from_units(runtime.questions.answer),
            "mouse": {"x": runtime.mouse.x, "y": runtime.mouse.y, "isDown": runtime.mouse.is_down},
        }

    def serials(self) -> list[int]:
        return [target.serial for target in self._runtime.targets]

    def family(self, serial: int) -> list[int]:
        """A clone is in it from the moment that it is made."""
        return [target.serial for target in self._targets[serial].family.members]

    def identity(self, serial: int) -> dict[str, Any]:
        """From now on, the target can be read even once it is gone."""
        target = self._targets[serial] = self._targets[serial]
        return {
            "original": target.family.members[0].serial,
            "name": target.name,
            "cloneID": target.clone_number or None,
        }

    def cut_pen(self, serial: int) -> bool:
        """Whether it was down."""
        target = self._targets[serial]
        target.pen_is_cut = target.pen.is_down
        return target.pen_is_cut

    def assets(self, serial: int) -> dict[str, Any]:
        sprite = self._targets[serial].sprite
        return {
            "costumes": [
                {
                    **{"name": each.name, "md5": each.asset, "bitmapResolution": each.resolution},
                    **dict(
                        zip(("rotationCenterX", "rotationCenterY"), each.center or (), strict=False)
                    ),
                }
                for each in sprite.costumes
            ],
            "sounds": [{"name": each.name, "md5": each.asset} for each in sprite.sounds],
        }

    @cached_property
    def _saved(self) -> list[Any]:
        saved: list[Any] = read_document(self._runtime.project.archive)["targets"]
        return saved

    def blocks(self, serial: int) -> dict[str, Any]:
        """Those of an original."""
        return vm_blocks(self._saved[serial].get("blocks") or {})

    def blocks_run(self) -> list[tuple[str, str]]:
        """By sprite name and id, with the hats of the scripts that have started."""
        hats = [(script.sprite.name, script.hat.id) for script in self._runtime.started]
        return [*self._runtime.blocks_run(), *hats]

    def number(self, serial: int, name: str) -> Any:
        """A number or a boolean."""
        return _READERS[name](self._targets[serial])

    text = number

    def _stamp(self, target: WatchedTarget) -> object:
        return target.changes, target.saying, target.volume, _layer(target)

    def remember(self, serial: int) -> None:
        """Takes its state as the old one, now and before each step for as long as it exists."""
        self._remember(self._targets[serial])

    def _remember(self, target: WatchedTarget) -> None:
        x, y = target.x, target.y
        target.old = {
            "effects": dict(zip(EFFECTS, target.effects, strict=True)),
            **{"x": x, "y": y, "pos": {"x": x, "y": y}, "direction": target.direction},
            **{"visible": target.visible, "size": js_round(target.size)},
            **{"currentCostume": target.costume, "volume": target.volume},
            **{"layerOrder": _layer(target), "sayText": _saying(target)},
            "rotationStyle": target.rotation_style,
        }
        self._stamps[target] = self._stamp(target)
        if target.deleted:
            del self._stamps[target]

    def old(self, serial: int) -> dict[str, Any]:
        """Every move overwrites `x` and `y`."""
        return self._targets[serial].old

    def move(self, serial: int, x: float, y: float, forced: bool, restarts_glide: bool) -> None:
        """Only a move that is not forced draws with the pen."""
        target = self._targets[serial]
        if restarts_glide:
            self._runtime.steps.restart_glide(target, (float(x), float(y)))
        (target.drag_to if forced else target.move_to)(float(x), float(y))

    def call(self, serial: int, method: str, given: list[Any]) -> None:
        _METHODS[method](self._targets[serial], *map(_inward, given))

    def assign(self, serial: int, name: str, value: Value) -> None:
        target = self._targets[serial]
        setattr(target, _FIELDS[name], value if name == "currentCostume" else _inward(value))
        target.changes += 1
        target.shape_changes += name in ("currentCostume", "visible")

    def touches(self, serial: int, name: str) -> bool:
        return senses.touching(self._targets[serial], to_units(name))

    def touches_color(self, serial: int, color: list[int], own: list[int] | None) -> bool:
        target, sensing = self._targets[serial], self._runtime.sensing
        return sensing.touching_color(target, _color(color), _color(own) if own else None)

    def bounds(self, serial: int) -> dict[str, float]:
        return self._runtime.sensing.bounds(self._targets[serial])._asdict()

    def _handle(self, held: Cell | list[Value]) -> int:
        if id(held) not in self._handles:
            self._handles[id(held)] = len(self._data)
            self._data.append(held)
        return self._handles[id(held)]

    def variables(self, serial: int) -> list[tuple[str | None, str, str, int | None]]:
        """The id, name, type and handle of each. The stage also holds the messages."""
        own = self._targets[serial].variables
        messages = {} if serial else self._runtime.project.broadcasts
        cells = zip(own.cell_keys, own.cells, strict=True)
        lists = zip(own.list_keys, own.lists, strict=True)
        return [
            *((*key, "", self._handle(cell)) for key, cell in cells),
            *((*key, "list", self._handle(items)) for key, items in lists),
            *((*key, "broadcast_msg", None) for key in messages.items()),
        ]

    def value(self, handle: int) -> Any:
        held = self._data[handle]
        return _outward(held.value if isinstance(held, Cell) else held)

    def set_value(self, handle: int, value: Any) -> None:
        """No listener hears of it."""
        held = self._data[handle]
        if isinstance(held, WatchedCell):
            held.held = _inward(value)
        elif isinstance(held, Cell):
            held.value = _inward(value)
        else:
            held[:] = map(_inward, value)
