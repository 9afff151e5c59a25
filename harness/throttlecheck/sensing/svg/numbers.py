"""Numbers and lengths in SVG attributes."""

import math
import re
from functools import lru_cache

from throttlecheck.sensing.geometry import single

NUMBER = re.compile(r"[+-]?(?:[0-9]*\.[0-9]+|[0-9]+\.?)(?:[eE][+-]?[0-9]+)?")
_LENGTH = re.compile(rf"\s*({NUMBER.pattern})(px|pt|pc|mm|cm|in|em|%|)\s*")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_TENTH = single(0.1)[0]


def numbers(text: str | None) -> list[float]:
    return [float(each) for each in NUMBER.findall(text or "")]


def chromium_numbers(text: str | None) -> list[float]:
    return [_chromium_number(each) for each in NUMBER.findall(text or "")]


@lru_cache(maxsize=4096)
def _chromium_number(text: str) -> float:
    """Chromium adds digits up in 32 bits, so it can miss the nearest number by one step.

    That shows in a costume's size, which the fence and the size limits use.
    """
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, fraction = mantissa.lstrip("+-").partition(".")
    sums = single(0, 0)
    place = single(1, 1)
    for digit in reversed(whole):
        sums[0] += single(place[0] * int(digit))[0]
        place[0] *= 10
    for digit in fraction:
        place[1] *= _TENTH
        sums[1] += single(place[1] * int(digit))[0]
    total = single(sums[0] + sums[1])
    if exponent:
        total[0] *= single(float(f"1e{exponent}"))[0]
    return -total[0] if mantissa.startswith("-") else total[0]


def length(text: str | None, whole: float = 0, font_size: float = 16) -> float | None:
    """In pixels, or None if it is missing or not a length. `whole` is what 100% means."""
    match = _LENGTH.fullmatch(text or "")
    if match is None:
        return None
    pixels = float(match[1]) * {**_PIXELS, "em": font_size, "%": whole / 100}[match[2]]
    return pixels if math.isfinite(single(pixels)[0]) else None
