"""What the monitors on the stage show in a frame."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from throttlecheck.project.model import Monitor, Project, Sprite
from throttlecheck.project.saved import listed, safe_id
from throttlecheck.trace import Frame, TargetState
from throttlecheck.values import Value, clamp, js_round, to_number

_MARGIN, _FARTHEST = 5, 10_000
_LIST_SIZE = 100, 200
"""For a list that was never resized, which is saved with a size of 0."""


class MonitorView(NamedTuple):
    x: float
    y: float
    """Of its top left corner, in pixels from the stage's."""
    label: str | None
    """None for a large readout."""
    value: Value | Sequence[Value]
    category: str = "data"
    size: tuple[float, float] | None = None
    """A list's."""
    slider: float | None = None
    """How far along its knob is, from 0 to 1."""


def _costume(what: str) -> Callable[[Monitor, Sprite, TargetState], tuple[str, Value]]:
    def read(monitor: Monitor, sprite: Sprite, state: TargetState) -> tuple[str, Value]:
        if monitor.arguments.get("NUMBER_NAME") == "name":
            return f"{what} name", sprite.costumes[state.costume].name
        return f"{what} number", state.costume + 1.0

    return read


_REPORTERS: dict[str, Callable[[Monitor, Sprite, TargetState], tuple[str, Value]]] = {
    "motion_xposition": lambda monitor, sprite, state: ("x position", state.x),
    "motion_yposition": lambda monitor, sprite, state: ("y position", state.y),
    "motion_direction": lambda monitor, sprite, state: ("direction", state.direction),
    "looks_size": lambda monitor, sprite, state: ("size", js_round(state.size)),
    "sound_volume": lambda monitor, sprite, state: ("volume", state.volume),
    "looks_costumenumbername": _costume("costume"),
    "looks_backdropnumbername": _costume("backdrop"),
}
"""The other monitors that a frame has the value of."""


def _pixels(saved: dict[str, Any], name: str, usual: float) -> float:
    value: Any = saved.get(name)
    return value if type(value) in (int, float) and abs(value) < _FARTHEST else usual


class Monitors:
    def __init__(self, project: Project) -> None:
        self._project = project
        saved = listed(project.archive.document(), "monitors")
        self._saved = {safe_id(str(each.get("id"))): each for each in saved}

    def shown_in(self, frame: Frame) -> Iterator[MonitorView]:
        """From the back. The frame must have its state."""
        for monitor in self._project.monitors:
            if monitor.id in frame.monitors or (monitor.visible and monitor.opcode in _REPORTERS):
                owners = (each for each in frame.targets[1:] if each.name == monitor.sprite)
                yield self._view(monitor, next(owners, frame.targets[0]))

    def _view(self, monitor: Monitor, owner: TargetState) -> MonitorView:
        saved, name = self._saved.get(monitor.id, {}), monitor.variable_name or ""
        x, y = (_pixels(saved, axis, _MARGIN) for axis in "xy")
        prefix = f"{monitor.sprite}: " if monitor.sprite else ""
        if monitor.opcode == "data_listcontents":
            width, height = (_pixels(saved, each, 0) for each in ("width", "height"))
            size = width or _LIST_SIZE[0], height or _LIST_SIZE[1]
            return MonitorView(x, y, prefix + name, owner.lists.get(name, ()), size=size)
        value, knob = owner.variables.get(name, 0.0), None
        if read := _REPORTERS.get(monitor.opcode):
            name, value = read(monitor, self._project.sprites[owner.serial], owner)
        if slider := monitor.slider:
            span = slider.high - slider.low or 1.0
            knob = clamp((to_number(value) - slider.low) / span, 0.0, 1.0)
        label = None if saved.get("mode") == "large" else prefix + name
        return MonitorView(x, y, label, value, monitor.opcode.partition("_")[0], slider=knob)
