"""Sines and arctangents that have the same last digit on every system.

C libraries differ there, and a sprite's place would inherit that. These use only `+ - * /`, which
IEEE 754 fixes. Each looks up a nearby angle and adds a short series, carrying about 68 bits as a
*head* and a *tail*. So nearly every result is the correctly rounded one.
"""

import math
from functools import lru_cache
from itertools import accumulate

from throttlecheck.rules import compilable, remembered

_ONE = 1 << 160
"""The tables are worked out in fixed point."""
_STEPS = 128
"""In a quarter turn for the sines, and in a slope of 1 for the arctangents."""


def _small_arctangent(top: int, bottom: int) -> int:
    total, power, odd = 0, _ONE * top // bottom, 1
    while power:
        total += power // odd if odd % 4 == 1 else -(power // odd)
        power, odd = power * top**2 // bottom**2, odd + 2
    return total


def _quarter_of_sines(step: int) -> list[int]:
    """By sin(a + b) = 2 sin(a) cos(b) - sin(a - b)."""
    terms = [*accumulate(range(1, 20), lambda term, n: term * step // (_ONE * n), initial=_ONE)]
    cosine, sines = sum(terms[::4]) - sum(terms[2::4]), [0, sum(terms[1::4]) - sum(terms[3::4])]
    while len(sines) < _STEPS:
        sines.append(2 * sines[-1] * cosine // _ONE - sines[-2])
    return [*sines, _ONE]


def _split(number: int, places: int) -> tuple[float, float]:
    """The head has so many binary places, which keeps sums and products of heads exact."""
    tail = number % (_ONE >> places)
    return (number - tail) / _ONE, tail / _ONE


_arctangents = [
    *accumulate(
        (_small_arctangent(_STEPS, _STEPS**2 + n * n + n) for n in range(_STEPS)), initial=0
    )
]
_quarter_turn = 2 * _arctangents[-1]
_ARCTANGENTS, _ARCTANGENT_TAILS = zip(*(_split(each, 40) for each in _arctangents), strict=True)
_QUARTER_TURN, _QUARTER_TURN_TAIL = _split(_quarter_turn, 40)

_step = _quarter_turn // _STEPS
_STEP = _split(_step, 48)[0]
_STEP_MIDDLE, _STEP_TAIL = _split(_step % (_ONE >> 48), 90)
_rising = [_split(each, 26) for each in _quarter_of_sines(_step)]
_half = _rising + _rising[-2:0:-1]
_SINES, _SINE_TAILS = zip(*_half, *((-head, -tail) for head, tail in _half), strict=True)
_FULL_TURN = 4 * _STEPS - 1
"""As a mask."""


@compilable
def _head(number: float) -> float:
    """Its first 26 bits, by Veltkamp's method."""
    scaled = number * 134217729.0
    return scaled - (scaled - number)


@compilable
def _sine(radians: float, ahead: int) -> float:
    """Of that angle plus so many steps: none, or a quarter turn."""
    # Scratch's wrapping can leave a direction this large, if it started out beyond 2**53.
    if not abs(radians) < 4 * math.pi:
        return math.cos(radians) if ahead else math.sin(radians)
    steps = round(radians * (1 / _STEP))
    # Near a multiple of pi nearly all cancels, so the step is taken off in three exact parts.
    near, middle = radians - steps * _STEP, steps * _STEP_MIDDLE
    head = _head(near - middle)
    tail = (near - head) - middle - steps * _STEP_TAIL
    rest = head + tail
    square = rest * rest
    here, there = (steps + ahead) & _FULL_TURN, (steps + ahead + _STEPS) & _FULL_TURN
    sine, sine_tail = _SINES[here], _SINE_TAILS[here]
    cosine, cosine_tail = _SINES[there], _SINE_TAILS[there]
    # sin(a + r) = sin a + r cos a + (cos r - 1) sin a + (sin r - r) cos a
    even = square * (-1 / 2 + square * (1 / 24 - square * (1 / 720)))
    odd = rest * square * (-1 / 6 + square * (1 / 120 - square * (1 / 5040)))
    total = sine + cosine * head
    lost = (sine - total) + cosine * head + sine_tail + cosine_tail * rest + cosine * tail
    found: float = total + (lost + (cosine + cosine_tail) * odd + (sine + sine_tail) * even)
    return found


@remembered
@compilable
@lru_cache(maxsize=1024)
def sin(radians: float) -> float:
    return _sine(radians, 0)


@remembered
@compilable
@lru_cache(maxsize=1024)
def cos(radians: float) -> float:
    return _sine(radians, _STEPS)


@compilable
def atan2(y: float, x: float) -> float:
    small, large = abs(y), abs(x)
    # For zeros, infinities and NaN, the C standard fixes the answer.
    if not (1e-140 < small < 1e140 and 1e-140 < large < 1e140):
        return math.atan2(y, x)
    quarters, sign = 0.0, 1.0
    if small > large:
        small, large, quarters, sign = large, small, 1.0, -1.0
    if x < 0:
        quarters, sign = 2 - quarters, -sign
    steps = round(small / large * _STEPS)
    slope, small_head, large_head = steps / _STEPS, _head(small), _head(large)
    # atan(s / l) = atan(slope) + atan((s - slope l) / (l + slope s))
    top = (small - slope * large_head) - slope * (large - large_head)
    bottom = large + slope * small
    bottom_head, head = _head(bottom), _head(top / bottom)
    bottom_tail = (large - bottom_head) + slope * small_head + slope * (small - small_head)
    tail = ((top - head * bottom_head) - head * bottom_tail) / bottom
    rest = head + tail
    square = rest * rest
    odd = rest * square * (-1 / 3 + square * (1 / 5 + square * (-1 / 7 + square * (1 / 9))))
    start = quarters * _QUARTER_TURN + sign * _ARCTANGENTS[steps]
    total = start + sign * head
    lost = (start - total) + sign * head + quarters * _QUARTER_TURN_TAIL
    return math.copysign(total + (lost + sign * (_ARCTANGENT_TAILS[steps] + tail + odd)), y)


@compilable
def atan(number: float) -> float:
    return atan2(number, 1.0)
