"""Arithmetic that is not one instruction."""

import math

from throttlecheck.jit.intrinsics import inline, is_below, noinline, quotient
from throttlecheck.jit.kernels import foreign
from throttlecheck.rules import remembered
from throttlecheck.values import NAN, floor

_LARGEST_EXACT = 2.0**53
_FMOD, C_SIN, C_COS = foreign.maths("fmod", 2), foreign.maths("sin"), foreign.maths("cos")


def is_integer(number: float) -> bool:
    return (floor(number) == number) & math.isfinite(number)


def floor_by_one(number: float) -> float:
    """`number // 1.0`."""
    return floor(number) if math.isfinite(number) else NAN


@inline
def js_round(number: float) -> float:
    """With no branch, which a processor could not foresee."""
    below = floor(number)
    return math.copysign(below + float(number - below >= 0.5), number)


def int_modulo(dividend: int, divisor: int) -> int:
    """By a positive divisor."""
    if is_below(dividend, divisor):
        return dividend
    rest = dividend - quotient(dividend, max(divisor, 1)) * divisor
    return rest + divisor if rest < 0 else rest


@noinline
def remainder(dividend: float, divisor: float) -> float:
    """`fmod` is slow, and is not needed for integers."""
    top, bottom = abs(dividend), abs(divisor)
    if top < bottom:
        return dividend
    if (top < _LARGEST_EXACT) & (bottom >= 1) & (floor(bottom) == bottom):
        part, step = int(top), int(bottom)
        return math.copysign(top - quotient(part, step) * step, dividend)
    return _FMOD(dividend, divisor)


def modulo(dividend: float, divisor: float) -> float:
    """Python's, by a positive divisor."""
    rest = remainder(dividend, float(divisor))
    return rest + divisor if rest < 0 else abs(rest)


@noinline
@remembered
def sin(radians: float) -> float:
    return C_SIN(radians)


@noinline
@remembered
def cos(radians: float) -> float:
    return C_COS(radians)
