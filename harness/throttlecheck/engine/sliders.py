"""The sliders of the monitors on the stage. `instrumentation/sliders.js` is the editor's twin."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from throttlecheck.sensing.protocol import Point
from throttlecheck.values import clamp, divide, floor, js_round, to_number

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime
    from throttlecheck.sensing.sliders import SliderLayout

_THUMB = 16


def _holds(box: tuple[float, float, float, float], point: Point) -> bool:
    return box[0] <= point[0] < box[1] and box[2] <= point[1] < box[3]


class Sliders:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._is_pressed = False
        self._held: SliderLayout | None = None
        self._pointer: Point | None = None

    @cached_property
    def layouts(self) -> list[SliderLayout]:
        if not any(monitor.slider for monitor in self._runtime.project.monitors):
            return []
        from throttlecheck.sensing.sliders import sliders_of

        return sliders_of(self._runtime.project)

    def _shown(self) -> Iterator[SliderLayout]:
        return (
            each for each in self.layouts if each.id in self._runtime.monitors.shown_variables()
        )

    def move(self, label: str, value: float) -> None:
        if slider := next((each for each in self._shown() if each.label == label), None):
            self._set(slider, value)

    def _set(self, slider: SliderLayout, value: float) -> None:
        low, step = slider.low, slider.step
        steps = clamp(js_round((value - low) / step), 0.0, floor((slider.high - low) / step + 1e-9))
        # The browser counts in decimals, so it gives 0.07 and not 7 * 0.01.
        stepped = js_round((low + steps * step) * 1e8) / 1e8
        self._runtime.targets[slider.target].variables.assign(slider.variable, stepped)

    def take(self, pointer: Point, is_down: bool | None) -> bool:
        """Whether the mouse's event is a slider's, so that the stage does not hear its button."""
        if self._is_pressed:
            self._follow(pointer)
            self._is_pressed = is_down is not False
            return True
        slider = is_down and next((s for s in self._shown() if _holds(s.monitor, pointer)), None)
        if not slider:
            return False
        self._is_pressed, self._pointer = True, pointer
        self._held = slider if _holds(slider.track, pointer) else None
        cell = self._runtime.targets[slider.target].variables.named(slider.variable)
        value = to_number(cell.value) if cell else 0.0
        share = divide(value - slider.low, slider.high - slider.low)
        thumb = slider.track[0] + clamp(share, 0, 1) * (slider.track[1] - slider.track[0] - _THUMB)
        # Pressing the thumb itself moves nothing.
        if not thumb <= pointer[0] < thumb + _THUMB:
            self._pointer = None
            self._follow(pointer)
        return True

    def _follow(self, pointer: Point) -> None:
        if (slider := self._held) and pointer != self._pointer:
            left, right, _, _ = slider.track
            share = (pointer[0] - left - _THUMB / 2) / (right - left - _THUMB)
            self._set(slider, slider.low + share * (slider.high - slider.low))
        self._pointer = pointer
