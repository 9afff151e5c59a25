"""Numbers, lengths and angles in SVG and CSS."""

import math
import re
from functools import lru_cache

from throttlecheck.sensing.geometry import single

NUMBER = re.compile(r"[+-]?(?:[0-9]*\.[0-9]+|[0-9]+\.?)(?:[eE][+-]?[0-9]+)?")
_QUANTITY = re.compile(rf"\s*({NUMBER.pattern})([a-zA-Z]*|%)\s*")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_PIXELS |= {"q": 96 / 101.6, "rem": 16}
# The x-height and the width of a nought are those of the standard font.
_FONT_UNITS = {"em": 1.0, "ex": 0.459, "ch": 0.5}
_DEGREES = {"": 1, "deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
_LARGEST = 3.4e38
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


@lru_cache(maxsize=4096)
def _quantity(text: str) -> tuple[float, str] | None:
    match = _QUANTITY.fullmatch(text)
    return match and (float(match[1]), match[2].lower())


def length(text: str | None, whole: float = 0, font_size: float = 16) -> float | None:
    """In pixels, or None if it is missing or not a length. `whole` is what 100% means."""
    if text is None:
        return None
    if not (found := _quantity(text)):
        return _sum(text, whole, font_size) if text.startswith("calc(") else None
    number, unit = found
    if unit in _FONT_UNITS:
        pixels = number * font_size * _FONT_UNITS[unit]
    elif unit == "%":
        pixels = number * whole / 100
    elif unit in _PIXELS:
        pixels = number * _PIXELS[unit]
    else:
        return None
    return pixels if abs(pixels) < _LARGEST else None


def _sum(text: str, whole: float, font_size: float) -> float | None:
    terms = text.strip()[len("calc(") : -1].replace(" - ", " + -").split(" + ")
    parts = [length(term, whole, font_size) for term in terms if "(" not in term]
    return None if None in parts or len(parts) < len(terms) else sum(filter(None, parts))


def angle(text: str) -> float | None:
    """In degrees."""
    found = _quantity(text)
    return found[0] * _DEGREES[found[1]] if found and found[1] in _DEGREES else None


def fraction(value: str | None, default: float = 1.0) -> float:
    """An opacity or a gradient's offset."""
    found = _quantity(value or "")
    if not found or found[1] not in ("", "%"):
        return default
    return min(1.0, max(0.0, found[0] / (100 if found[1] else 1)))


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()
