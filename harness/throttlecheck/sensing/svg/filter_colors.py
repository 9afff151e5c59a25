"""The filters that change each pixel's colour by itself."""

import math
from xml.etree.ElementTree import Element

import numpy as np
import skia
from numpy.typing import NDArray

from throttlecheck.sensing.svg.numbers import NUMBER, angle, length, numbers, words

# The coefficients are those of the Filter Effects specification.
_GREY = np.tile([0.213, 0.715, 0.072], (3, 1))
_QUARTER_TURN = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])
_EXACT_GREY = np.tile([0.2126, 0.7152, 0.0722], (3, 1))
_SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
_LUMINANCE_TO_ALPHA = [0.0] * 15 + [0.2125, 0.7154, 0.0721, 0.0, 0.0]
_SAME = np.eye(3)


def number(element: Element, name: str, default: float = 0) -> float:
    text = element.get(name, "").strip()
    return float(text) if NUMBER.fullmatch(text) and abs(float(text)) < 1e30 else default


def number_list(element: Element, name: str) -> list[float]:
    """One mistake spoils all of it."""
    given = words(element.get(name, ""))
    return [] if any(each[-1].isalpha() for each in given) else numbers(element.get(name))


def to_linear(channel: float) -> float:
    return channel / 12.92 if channel <= 0.04045 else math.pow((channel + 0.055) / 1.055, 2.4)


def _mixing(rgb: NDArray[np.float64], shift: float = 0, alpha: float = 1) -> skia.ColorFilter:
    rows = np.zeros((4, 5))
    rows[:3, :3], rows[:3, 4], rows[3, 3] = rgb, shift, alpha
    return skia.ColorFilters.Matrix(rows.flatten().tolist())


def _hue_rotation(degrees: float) -> skia.ColorFilter:
    turn = math.radians(degrees)
    return _mixing(_GREY + math.cos(turn) * (_SAME - _GREY) + math.sin(turn) * _QUARTER_TURN)


def _saturation(amount: float) -> skia.ColorFilter:
    return _mixing(_GREY + amount * (_SAME - _GREY))


def of_function(name: str, text: str) -> skia.ColorFilter | None:
    if name == "hue-rotate":
        degrees = angle(text or "0")
        is_valid = degrees is not None and not (degrees and NUMBER.fullmatch(text))
        return _hue_rotation(degrees or 0) if is_valid else None
    amount = length(text or "1", 1)
    if amount is None or amount < 0 or text[-1:].isalpha():
        return None
    part = min(amount, 1)
    match name:
        case "grayscale" | "sepia":
            return _mixing(_SAME + part * ((_SEPIA if name == "sepia" else _EXACT_GREY) - _SAME))
        case "saturate":
            return _saturation(amount)
        case "invert":
            return _mixing(_SAME * (1 - 2 * part), part)
        case "opacity":
            return _mixing(_SAME, alpha=part)
        case "brightness":
            return _mixing(_SAME * amount)
        case "contrast":
            return _mixing(_SAME * amount, (1 - amount) / 2)
    return None


def _table(function: Element | None) -> list[int]:
    levels = np.arange(256) / 255
    function = Element("feFunc") if function is None else function
    kind, given = function.get("type"), np.array(number_list(function, "tableValues"))
    with np.errstate(all="ignore"):
        if kind == "table" and len(given):
            levels = np.interp(levels, np.linspace(0, 1, len(given)), given)
        elif kind == "discrete" and len(given):
            levels = given[np.minimum(len(given) - 1, (levels * len(given)).astype(int))]
        elif kind == "linear":
            levels = levels * number(function, "slope", 1) + number(function, "intercept")
        elif kind == "gamma":
            raised = levels ** number(function, "exponent", 1)
            levels = number(function, "amplitude", 1) * raised + number(function, "offset")
        return [int(each) for each in np.nan_to_num(levels * 255 + 1e-9).clip(0, 255)]


def of_primitive(element: Element) -> skia.ColorFilter:
    if element.tag == "feComponentTransfer":
        last = ([None, *element.findall(f"feFunc{channel}")][-1] for channel in "ARGB")
        return skia.TableColorFilter.MakeARGB(*map(_table, last))
    given = [each for each in numbers(element.get("values")) if abs(each) < 1e30]
    match element.get("type"), given:
        case "saturate", _:
            return _saturation(given[0] if len(given) == 1 else 1)
        case "hueRotate", _:
            return _hue_rotation(given[0] if len(given) == 1 else 0)
        case "luminanceToAlpha", _:
            return skia.ColorFilters.Matrix(_LUMINANCE_TO_ALPHA)
    return skia.ColorFilters.Matrix(given) if len(given) == 20 else _mixing(_SAME)
