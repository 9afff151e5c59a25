"""The pen extension."""

from __future__ import annotations

from typing import TYPE_CHECKING

from throttlecheck.engine.blocks import colors
from throttlecheck.rules import IN_MACHINE_CODE, compilable
from throttlecheck.sensing.geometry import new_tuple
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

    @compilable
    def style(self) -> PenStyle:
        """Worked out only when a line is kept."""
        if IN_MACHINE_CODE:
            return self._new_style()
        if self._style is None:
            self._style = self._new_style()
        return self._style

    @compilable
    def _new_style(self) -> PenStyle:
        color = colors.from_hsv(
            self.color * 360 / 100, self.saturation / 100, self.brightness / 100
        )
        return new_tuple(PenStyle, (color, 1 - self.transparency / 100, self.diameter))

    @compilable
    def set_size(self, size: float) -> None:
        self.diameter, self._style = clamp(size, 1.0, 1200.0), None

    @compilable
    def set_color(self, value: Value) -> None:
        color, alpha = colors.to_color_and_alpha(value)
        hue, saturation, brightness = colors.to_hsv(*color)
        self.color = hue / 360 * 100
        self.saturation, self.brightness = saturation * 100, brightness * 100
        self.transparency = 100 * (1 - alpha / 255)
        self.shade = self.brightness / 2
        self._style = None

    @compilable
    def adjust(self, parameter: Value, amount: float, relative: bool) -> None:
        if parameter == "color":
            self.color = wrap(amount + self.color if relative else amount, 0.0, 100.0)
        elif parameter == "brightness":
            self.brightness = clamp(amount + self.brightness if relative else amount, 0.0, 100.0)
        elif parameter == "saturation":
            self.saturation = clamp(amount + self.saturation if relative else amount, 0.0, 100.0)
        elif parameter == "transparency":
            amount += self.transparency if relative else 0.0
            self.transparency = clamp(amount, 0.0, 100.0)
        self._style = None

    @compilable
    def adjust_hue(self, hue: float, relative: bool) -> None:
        self.adjust("color", hue / 2, relative)
        if not relative:
            self.transparency = 0.0
        self._apply_shade()

    @compilable
    def set_shade(self, shade: float) -> None:
        shade = remainder(shade, 200.0)
        self.shade = shade + 200 if shade < 0 else shade
        self._apply_shade()

    @compilable
    def _apply_shade(self) -> None:
        red, green, blue = colors.from_hsv(self.color * 360 / 100, 1.0, 1.0)
        shade = 200 - self.shade if self.shade > 100 else self.shade
        kept, white = (10 + shade) / 60, 0.0
        if not shade < 50:
            white = (shade - 50) / 60
            kept = 1 - white
        hue, saturation, brightness = colors.to_hsv(
            kept * red + white * 255, kept * green + white * 255, kept * blue + white * 255
        )
        self.color = 100 * hue / 360
        self.saturation, self.brightness = 100 * saturation, 100 * brightness
        self._style = None


@compilable
def down(target: Target) -> None:
    target.pen.is_down = True
    if (sensing := target.runtime.sensing).wants_lines:
        here = target.x, target.y
        sensing.pen_line(target.pen.style(), here, here)
    target.requests["pen"] += 1


@compilable
def up(target: Target) -> None:
    target.pen.is_down = False


@compilable
def stamp(target: Target) -> None:
    target.runtime.sensing.pen_stamp(target)
    target.requests["pen"] += 1


def clear(target: Target) -> None:
    target.runtime.sensing.pen_clear()
    target.requests["pen"] += 1
