"""The pen extension."""

from __future__ import annotations

from typing import TYPE_CHECKING

from throttlecheck.engine.blocks import colors
from throttlecheck.rules import compilable
from throttlecheck.sensing.geometry import new_tuple
from throttlecheck.sensing.protocol import PenStyle
from throttlecheck.structs import Struct, struct
from throttlecheck.values import Value, clamp, remainder, wrap

if TYPE_CHECKING:
    from throttlecheck.engine.target import Target


@struct
class Pen(Struct):
    """The colour parameters run from 0 to 100. `shade` serves the Scratch 2 blocks."""

    is_down: bool
    color: float
    saturation: float
    brightness: float
    transparency: float
    shade: float
    diameter: float
    __slots__ = (*__annotations__,)

    def __init__(self) -> None:
        self.is_down = False
        self.color = 66.66
        self.saturation = 100.0
        self.brightness = 100.0
        self.transparency = 0.0
        self.shade = 50.0
        self.diameter = 1.0

    def copy(self) -> Pen:
        twin = self.__new__(type(self))
        for name in Pen.__slots__:
            setattr(twin, name, getattr(self, name))
        return twin

    @compilable
    def style(self) -> PenStyle:
        """Worked out only when a line is kept."""
        color = colors.from_hsv(
            self.color * 360 / 100, self.saturation / 100, self.brightness / 100
        )
        return new_tuple(PenStyle, (color, 1 - self.transparency / 100, self.diameter))

    @compilable
    def set_size(self, size: float) -> None:
        self.diameter = clamp(size, 1.0, 1200.0)

    @compilable
    def set_color(self, value: Value) -> None:
        color, alpha = colors.to_color_and_alpha(value)
        hue, saturation, brightness = colors.to_hsv(*color)
        self.color = hue / 360 * 100
        self.saturation, self.brightness = saturation * 100, brightness * 100
        self.transparency = 100 * (1 - alpha / 255)
        self.shade = self.brightness / 2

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


@compilable
def down(target: Target) -> None:
    target.pen.is_down = True
    here = target.x, target.y
    target.draw_line(here, here)


@compilable
def up(target: Target) -> None:
    target.pen.is_down = False


@compilable
def stamp(target: Target) -> None:
    if media := target.runtime.media:
        media.pen_stamp(target)
    target.runtime.sensing.pen_stamp(target)
    target.request("pen")


def clear(target: Target) -> None:
    if media := target.runtime.media:
        media.pen_clear()
    target.runtime.sensing.pen_clear()
    target.request("pen")
