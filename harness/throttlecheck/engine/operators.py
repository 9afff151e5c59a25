"""The operator blocks that take more than one Python operator."""

import math

from throttlecheck import limits
from throttlecheck.engine.chance import Chance
from throttlecheck.engine.maths import Maths
from throttlecheck.errors import LimitError
from throttlecheck.values import (
    INFINITY,
    NAN,
    Value,
    divide,
    floor,
    remainder,
    to_fixed,
    to_number,
)


def _looks_whole(value: Value) -> bool:
    if type(value) is float:
        return value != value or (value.is_integer() and abs(value) < 1e21)
    return "." not in value if type(value) is str else value is not None


def random(chance: Chance, first: Value, second: Value) -> float:
    low, high = to_number(first), to_number(second)
    if low == high:
        return low
    if low > high:
        low, high = high, low
    if _looks_whole(first) and _looks_whole(second):
        return low + floor(chance.draw() * (high + 1 - low))
    return chance.draw() * (high - low) + low


def modulo(dividend: float, divisor: float) -> float:
    if dividend > 0 and divisor > 0:
        return dividend % divisor
    rest = remainder(dividend, divisor)
    return rest + divisor if divide(rest, divisor) < 0 else rest


def join(first: str, second: str) -> str:
    text = first + second
    if len(text) > limits.TEXT_LENGTH:
        raise LimitError(f"a text grows past {limits.TEXT_LENGTH:,} letters")
    return text


def letter(position: float, text: str) -> str:
    return text[int(position - 1)] if 0 <= position - 1 < len(text) else ""


def sqrt(number: float) -> float:
    return math.sqrt(number) if number >= 0 else NAN


def _ten_places(number: float) -> float:
    if not abs(number) < 1e15:
        return number
    # Only a multiple of 2**-11 can be a tie, which Python would round to even.
    if (number * 2048).is_integer():
        return float(to_fixed(number + 0.0, 10))
    return round(number, 10)


def sin(maths: Maths, degrees: float) -> float:
    return _ten_places(maths.sin(math.pi * degrees / 180))


def cos(maths: Maths, degrees: float) -> float:
    return _ten_places(maths.cos(math.pi * degrees / 180))


def tan(maths: Maths, degrees: float) -> float:
    degrees = remainder(degrees, 360.0)
    if degrees in (90, -270):
        return INFINITY
    if degrees in (-90, 270):
        return -INFINITY
    return _ten_places(maths.tan(math.pi * degrees / 180))
