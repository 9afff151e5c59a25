"""Scratch's colour arithmetic. Hue is in degrees; saturation and value run from 0 to 1."""

import math
import re
from functools import lru_cache

from throttlecheck.rules import compilable, remembered
from throttlecheck.sensing.protocol import Color
from throttlecheck.values import (
    NAN,
    Value,
    clamp,
    comparable,
    floor,
    remainder,
    to_int32,
)

_HEX = re.compile(r"#([0-9a-fA-F]{3}|[0-9a-fA-F]{6})")


@remembered
def _packed_word(word: Value) -> int:
    digits = word[1:] if isinstance(word, str) and _HEX.fullmatch(word) else "000"
    return int(digits if len(digits) == 6 else "".join(d + d for d in digits), 16)


@compilable
@lru_cache(maxsize=1024)
def to_color_and_alpha(value: Value) -> tuple[Color, int]:
    """From `#rrggbb`, `#rgb` or a number, whose top byte is the alpha unless it is 0."""
    number = comparable(value)
    packed = to_int32(number) if number == number else _packed_word(value)
    return (packed >> 16 & 255, packed >> 8 & 255, packed & 255), packed >> 24 or 255


# A scanner tries every colour that the editor can tell apart, again and again.
@compilable
@lru_cache(maxsize=2**16)
def to_color(value: Value) -> Color:
    return to_color_and_alpha(value)[0]


@compilable
@remembered
@lru_cache(maxsize=1024)
def from_hsv(hue: float, saturation: float, value: float) -> tuple[float, float, float]:
    """A channel is NaN where the editor's is."""
    hue = remainder(hue, 360.0)
    sixths = (hue + 360 if hue < 0 else hue) / 60
    along = sixths - floor(sixths)
    sector = int(sixths) if sixths == sixths else 0
    saturation, top = clamp(saturation, 0.0, 1.0), clamp(value, 0.0, 1.0)
    bottom = top * (1 - saturation)
    falling = top * (1 - saturation * along)
    rising = top * (1 - saturation * (1 - along))
    # Each channel walks the same ramp, a third of a turn behind the one before.
    ramp = (top, falling, bottom, bottom, rising, top)
    red, green, blue = (floor(ramp[(sector - lag) % 6] * 255) for lag in (0, 2, 4))
    return red, green, blue


@compilable
@remembered
@lru_cache(maxsize=1024)
def to_hsv(red: float, green: float, blue: float) -> tuple[float, float, float]:
    if math.isnan(red + green + blue):
        return NAN, NAN, NAN
    red, green, blue = red / 255, green / 255, blue / 255
    bottom, top = min(red, green, blue), max(red, green, blue)
    if bottom == top:
        return 0.0, 0.0, top
    if red == bottom:
        opposite, lean = 3, green - blue
    elif green == bottom:
        opposite, lean = 5, blue - red
    else:
        opposite, lean = 1, red - green
    return remainder((opposite - lean / (top - bottom)) * 60, 360.0), (top - bottom) / top, top
