"""A rule's weight, and a project's total."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

from throttlecheck.errors import SettingsError

_ATTRIBUTE = "throttlecheck_weight"
UNSETTLED = ("rate-sensitive", "unsupported", "error")
"""These outcomes earn nothing by themselves. A person must look."""
_DECIMALS = 4


def weight[F: Callable[..., Any]](marks: float) -> Callable[[F], F]:
    """A decorator: the rule is worth that many marks, and not 1."""
    if isinstance(marks, bool) or not isinstance(marks, Real) or not 0 <= marks < math.inf:
        raise SettingsError("a weight is a number from 0, as in `@weight(3)`")

    def weighted(rule: F) -> F:
        setattr(rule, _ATTRIBUTE, float(marks))
        return rule

    return weighted


def weight_of(rule: object) -> float:
    return getattr(rule, _ATTRIBUTE, 1.0)


def plain(marks: float) -> float:
    """Without the noise of adding fractions, and whole if it can be."""
    rounded = round(float(marks), _DECIMALS)
    return int(rounded) if rounded.is_integer() else rounded


def total(rules: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Of the rules of a row. One that was skipped counts neither for nor against."""
    counted = [rule for rule in rules if rule["outcome"] != "skip"]
    return {
        "marks": plain(sum(rule["marks"] for rule in counted)),
        "out_of": plain(sum(rule["weight"] for rule in counted)),
        "unsettled": plain(sum(rule["weight"] for rule in counted if rule["outcome"] in UNSETTLED)),
    }
