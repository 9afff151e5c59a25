"""The operator blocks that take more than one Python operator."""

import math
from functools import lru_cache

from throttlecheck import limits
from throttlecheck.engine.chance import Chance
from throttlecheck.engine.maths import Maths
from throttlecheck.errors import LimitError
from throttlecheck.rules import compilable, remembered
from throttlecheck.values import (
    INFINITY,
    NAN,
    Value,
    divide,
    remainder,
    to_fixed,
    to_number,
)


@remembered
def _has_point(text: str) -> bool:
    return "." in text


@compilable
def _looks_whole(value: Value) -> bool:
    if type(value) is float:
        return value != value or (value.is_integer() and abs(value) < 1e21)
    return not _has_point(value) if type(value) is str else value is not None


@compilable
@remembered
@lru_cache(maxsize=1024, typed=True)
def _span(first: Value, second: Value) -> tuple[float, float, bool]:
    """The lowest result, how far they spread, and whether they are whole."""
    one, other = to_number(first), to_number(second)
    low, high = min(one, other), max(one, other)
    is_whole = _looks_whole(first) and _looks_whole(second)
    return low, 0.0 if low == high else high + is_whole - low, is_whole


@compilable
def random(chance: Chance, first: Value, second: Value) -> float:
    low, spread, is_whole = _span(first, second)
    if not spread:
        return to_number(first)
    share = chance.draw() * spread
    return low + (share // 1.0 if is_whole and share < INFINITY else share)


@compilable
def modulo(dividend: float, divisor: float) -> float:
    if dividend > 0 and divisor > 0:
        return dividend % divisor
    rest = remainder(dividend, divisor)
    return rest + divisor if divide(rest, divisor) < 0 else rest


def check_length(length: int) -> None:
    if length > limits.TEXT_LENGTH:
        raise LimitError(f"a text grows past {limits.TEXT_LENGTH:,} letters")


def join(first: str, second: str) -> str:
    check_length(len(first) + len(second))
    return first + second


def letter(text: str, position: Value) -> str:
    index = to_number(position) - 1
    return text[int(index)] if 0 <= index < len(text) else ""


@compilable
def sqrt(number: float) -> float:
    return math.sqrt(number) if number >= 0 else NAN


@compilable
def _ten_places(number: float) -> float:
    if 1e-9 < abs(number) < 2.0 and abs((whole := round(number * 1e10)) - number * 1e10) < 0.49:
        return whole / 1e10
    if abs(number) < 4e-11:
        return math.copysign(0.0, number + 0.0)
    return _exactly_ten_places(number)


@remembered
def _exactly_ten_places(number: float) -> float:
    if not abs(number) < 1e15:
        return number
    # Only a multiple of 2**-11 can be a tie, which Python would round to even.
    if (number * 2048).is_integer():
        return float(to_fixed(number + 0.0, 10))
    return round(number, 10)


@compilable
def sin(maths: Maths, degrees: float) -> float:
    return _ten_places(maths.sin(math.pi * degrees / 180))


@compilable
def cos(maths: Maths, degrees: float) -> float:
    return _ten_places(maths.cos(math.pi * degrees / 180))


@compilable
def tan(maths: Maths, degrees: float) -> float:
    degrees = remainder(degrees, 360.0)
    if degrees in (90, -270):
        return INFINITY
    if degrees in (-90, 270):
        return -INFINITY
    return _ten_places(maths.tan(math.pi * degrees / 180))
