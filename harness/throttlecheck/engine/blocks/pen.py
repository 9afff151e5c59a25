"""The pen extension."""

from __future__ import annotations

from typing import TYPE_CHECKING

from throttlecheck.engine.blocks import colors
from throttlecheck.sensing.protocol import PenStyle
from throttlecheck.values import Value, clamp, remainder, wrap

if TYPE_CHECKING:
    from throttlecheck.engine.target import Target


class Pen:
    """The colour parameters run from 0 to 100. `shade` serves the Scratch 2 blocks."""

    __slots__ = (
        *("is_down", "color", "saturation", "brightness", "transparency", "shade", "diameter"),
        "_style",
    )

    def __init__(self) -> None:
        self.is_down = False
        self.color = 66.66
        self.saturation = 100.0
        self.brightness = 100.0
        self.transparency = 0.0
        self.shade = 50.0
        self.diameter = 1.0
        self._style: PenStyle | None = None

    def copy(self) -> Pen:
        twin = Pen.__new__(Pen)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        return twin

    def style(self) -> PenStyle:
        """Worked out only when a line is kept."""
        if self._style is None:
            color = colors.from_hsv(
                self.color * 360 / 100, self.saturation / 100, self.brightness / 100
            )
            self._style = PenStyle(color, 1 - self.transparency / 100, self.diameter)
        return self._style

    def set_size(self, size: float) -> None:
        self.diameter, self._style = clamp(size, 1.0, 1200.0), None

    def set_color(self, value: Value) -> None:
        color, alpha = colors.to_color_and_alpha(value)
        hue, saturation, brightness = colors.to_hsv(*color)
        self.color = hue / 360 * 100
        self.saturation, self.brightness = saturation * 100, brightness * 100
        self.transparency = 100 * (1 - alpha / 255)
        self.shade = self.brightness / 2
        self._style = None

    def adjust(self, parameter: Value, amount: float, relative: bool) -> None:
        if parameter == "color":
            self.color = wrap(amount + self.color if relative else amount, 0.0, 100.0)
        elif parameter in ("saturation", "brightness", "transparency"):
            amount += getattr(self, parameter) if relative else 0.0
            setattr(self, parameter, amount if 0.0 < amount < 100.0 else clamp(amount, 0.0, 100.0))
        self._style = None

    def adjust_hue(self, hue: float, relative: bool) -> None:
        self.adjust("color", hue / 2, relative)
        if not relative:
            self.transparency = 0.0
        self._apply_shade()

    def set_shade(self, shade: float) -> None:
        shade = remainder(shade, 200.0)
        self.shade = shade + 200 if shade < 0 else shade
        self._apply_shade()

    def _apply_shade(self) -> None:
        pure = colors.from_hsv(self.color * 360 / 100, 1.0, 1.0)
        shade = 200 - self.shade if self.shade > 100 else self.shade
        if shade < 50:
            mixed = [(10 + shade) / 60 * channel for channel in pure]
        else:
            white = (shade - 50) / 60
            mixed = [(1 - white) * channel + white * 255 for channel in pure]
        hue, saturation, brightness = colors.to_hsv(*mixed)
        self.color = 100 * hue / 360
        self.saturation, self.brightness = 100 * saturation, 100 * brightness
        self._style = None


def down(target: Target) -> None:
    target.pen.is_down = True
    if (sensing := target.runtime.sensing).wants_lines:
        here = target.x, target.y
        sensing.pen_line(target.pen.style(), here, here)
    target.requests["pen"] += 1


def up(target: Target) -> None:
    target.pen.is_down = False


def stamp(target: Target) -> None:
    target.runtime.sensing.pen_stamp(target)
    target.requests["pen"] += 1


def clear(target: Target) -> None:
    target.runtime.sensing.pen_clear()
    target.requests["pen"] += 1
