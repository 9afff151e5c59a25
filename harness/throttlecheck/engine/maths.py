"""The functions whose last digit depends on the machine's maths library."""

import math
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

    return call


FUNCTIONS: dict[str, Callable[..., float]] = {
    "sin": _total(math.sin),
    "cos": _total(math.cos),
    "tan": _total(math.tan),
    "asin": _total(math.asin),
    "acos": _total(math.acos),
    "atan": math.atan,
    "atan2": math.atan2,
    "exp": _total(math.exp),
    "log": _total(lambda number: math.log(number) if number else -INFINITY),
    "pow": _total(math.pow),
}
"""By their names in JavaScript's `Math`."""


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

    def __init__(self, sensing: Sensing) -> None:
        chosen = {name: sensing.maths(name, own) for name, own in FUNCTIONS.items()}
        self.sin, self.cos, self.tan = chosen["sin"], chosen["cos"], chosen["tan"]
        self.asin, self.acos = chosen["asin"], chosen["acos"]
        self.atan, self.atan2 = chosen["atan"], chosen["atan2"]
        self.exp, self.log, self.pow = chosen["exp"], chosen["log"], chosen["pow"]
