"""The functions whose last digit depends on the machine's maths library."""

import math
import sys
from collections.abc import Callable

from throttlecheck.rules import Fixed
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.values import INFINITY, NAN


def _total(function: Callable[..., float]) -> Callable[..., float]:
    """Python raises where JavaScript answers NaN or Infinity."""

    def call(*numbers: float) -> float:
        try:
            return function(*numbers)
        except ValueError:
            return NAN
        except OverflowError:
            return INFINITY

    # The cache of machine code finds it by this name.
    call.__qualname__ = f"_{function.__name__}"
    return call


def log(number: float) -> float:
    return math.log(number) if number else -INFINITY


_sin, _cos, _tan, _asin, _acos = map(_total, (math.sin, math.cos, math.tan, math.asin, math.acos))
_exp, _log, _pow = _total(math.exp), _total(log), _total(math.pow)
FUNCTIONS: dict[str, Callable[..., float]] = {
    "sin": _sin,
    "cos": _cos,
    "tan": _tan,
    "asin": _asin,
    "acos": _acos,
    "atan": math.atan,
    "atan2": math.atan2,
    "exp": _exp,
    "log": _log,
    "pow": _pow,
}
"""By their names in JavaScript's `Math`."""

HAS_OWN_ANGLES = sys.platform != "linux"
"""Debian's Chromium calls the C library, so on Linux only that can match it. Google's builds bring
functions that round correctly, as those of `angles.py` do. Linux's nearly always do so too."""


def own_angles() -> dict[str, Callable[..., float]]:
    """Those that replace the C library's where a sprite moves or aims."""
    if not HAS_OWN_ANGLES:
        return {}
    from throttlecheck.engine import angles

    return {"sin": angles.sin, "cos": angles.cos, "atan": angles.atan, "atan2": angles.atan2}


class Maths:
    sin: Fixed[Callable[..., float]]
    cos: Fixed[Callable[..., float]]
    tan: Fixed[Callable[..., float]]
    asin: Fixed[Callable[..., float]]
    acos: Fixed[Callable[..., float]]
    atan: Fixed[Callable[..., float]]
    atan2: Fixed[Callable[..., float]]
    exp: Fixed[Callable[..., float]]
    log: Fixed[Callable[..., float]]
    pow: Fixed[Callable[..., float]]
    # The operators round to ten places, so they can keep the C library's, which is quicker.
    heading_sin: Fixed[Callable[..., float]]
    heading_cos: Fixed[Callable[..., float]]

    def __init__(self, sensing: Sensing) -> None:
        chosen = {name: sensing.maths(name, own) for name, own in FUNCTIONS.items()}
        self.sin, self.cos, self.tan = chosen["sin"], chosen["cos"], chosen["tan"]
        self.asin, self.acos = chosen["asin"], chosen["acos"]
        self.exp, self.log, self.pow = chosen["exp"], chosen["log"], chosen["pow"]
        chosen |= {name: sensing.maths(name, own) for name, own in own_angles().items()}
        self.heading_sin, self.heading_cos = chosen["sin"], chosen["cos"]
        self.atan, self.atan2 = chosen["atan"], chosen["atan2"]
