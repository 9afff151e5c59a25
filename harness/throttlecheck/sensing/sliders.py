"""Where a slider lies on the stage, as the editor lays its monitor out. Sizes are in pixels."""

from typing import NamedTuple

from throttlecheck.project.model import Project
from throttlecheck.sensing import helvetica

_NARROWEST_TRACK, _BESIDE_LABEL = 129, 56
_LABEL_SIZE, _BOLD = 12, 1.08
_SIDE, _ABOVE, _TRACK_HEIGHT, _BELOW = 6, 20, 16, 6


class SliderLayout(NamedTuple):
    id: str
    label: str
    target: int
    variable: str
    low: float
    high: float
    step: float
    monitor: tuple[float, float, float, float]
    """Left, right, top and bottom, from the stage's top left."""
    track: tuple[float, float, float, float]


def sliders_of(project: Project) -> list[SliderLayout]:
    """Those in front come first."""
    serials = {sprite.name: serial for serial, sprite in enumerate(project.sprites) if serial}
    found = []
    for monitor in reversed(project.monitors):
        if monitor.slider is None or (name := monitor.variable_name) is None:
            continue
        x, y, low, high, step = monitor.slider
        label = f"{monitor.sprite}: {name}" if monitor.sprite else name
        width = max(_NARROWEST_TRACK, _BOLD * helvetica.width(label, _LABEL_SIZE) + _BESIDE_LABEL)
        track = x + _SIDE, x + _SIDE + width, y + _ABOVE, y + _ABOVE + _TRACK_HEIGHT
        whole = x, track[1] + _SIDE, y, track[3] + _BELOW
        target = serials.get(monitor.sprite or "", 0)
        found.append(SliderLayout(monitor.id, label, target, name, low, high, step, whole, track))
    return found
