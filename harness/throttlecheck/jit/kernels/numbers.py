"""Arithmetic that is not one instruction."""

import math

from throttlecheck.jit.kernels import foreign
from throttlecheck.jit.memory import apart, is_below, quotient, small
from throttlecheck.rules import remembered
from throttlecheck.values import NAN, floor

_LARGEST_EXACT = 2.0**53


def is_integer(number: float) -> bool:
    return (floor(number) == number) & math.isfinite(number)


def floor_by_one(number: float) -> float:
    """`number // 1.0`."""
    return floor(number) if math.isfinite(number) else NAN


@small
def js_round(number: float) -> float:
    """With no branch, which a processor could not foresee."""
    below = floor(number)
    return math.copysign(below + float(number - below >= 0.5), number)


def whole_modulo(dividend: int, divisor: int) -> int:
    """By a positive divisor."""
    if is_below(dividend, divisor):
        return dividend
    rest = dividend - quotient(dividend, max(divisor, 1)) * divisor
    return rest + divisor if rest < 0 else rest


@apart
def remainder(dividend: float, divisor: float) -> float:
    """`fmod` is slow, and is not needed for whole numbers."""
    top, bottom = abs(dividend), abs(divisor)
    if top < bottom:
        return dividend
    if (top < _LARGEST_EXACT) & (bottom >= 1) & (floor(bottom) == bottom):
        whole, step = int(top), int(bottom)
        return math.copysign(top - quotient(whole, step) * step, dividend)
    return foreign.fmod(dividend, divisor)


def modulo(dividend: float, divisor: float) -> float:
    """Python's, by a positive divisor."""
    rest = remainder(dividend, float(divisor))
    return rest + divisor if rest < 0 else abs(rest)


@apart
@remembered
def sin(radians: float) -> float:
    return foreign.sin(radians)


@apart
@remembered
def cos(radians: float) -> float:
    return foreign.cos(radians)
