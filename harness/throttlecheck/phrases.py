"""Numbers and lists of names as people write them."""

import math
from collections.abc import Sequence
from typing import Any

_LONGEST_TEXT = 24
_MOST_DECIMALS = 12


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    names = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else names
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def seconds_in(frames: int) -> str:
    seconds = f"{frames / 30:.1f}".removesuffix(".0") if frames >= 3 else None
    return counted(frames, "frame") if not seconds else f"{seconds} second{'s' * (seconds != '1')}"


def _number(value: Any) -> float | None:
    """Scratch keeps what is typed as text, so "0" is a number too."""
    try:
        number = None if isinstance(value, bool) or "_" in str(value) else float(value)
    except TypeError, ValueError:
        return None
    return number if number is not None and math.isfinite(number) else None


def _plain(value: Any, decimals: int, letters: int) -> str:
    if (number := _number(value)) is not None:
        if abs(number) >= 1e15:
            return f"{number:.{decimals + 1}g}"
        text = f"{round(number, decimals) + 0.0:,.{decimals}f}"
        return text.rstrip("0").rstrip(".") if decimals else text
    if not isinstance(value, str):
        return "nothing" if value is None else str(value).lower()
    return (
        f'"{value}"'
        if len(value) <= letters
        else f'"{value[:letters]}..." ({len(value):,} letters)'
    )


def for_people(*values: Any, is_costume: bool = False) -> list[str]:
    """Rounded as far as they can still be told apart. Costumes count from 1, as in Scratch."""
    if is_costume:
        values = tuple(value + 1 for value in values)
    for decimals in range(2, _MOST_DECIMALS):
        texts = [_plain(value, decimals, _LONGEST_TEXT * (decimals - 1)) for value in values]
        if len(set(texts)) == len(set(map(str, values))):
            return texts
    exact = list(map(repr, values))
    is_alike = len(set(exact)) == 1 or any(isinstance(value, str) for value in values)
    return [_plain(value, 2, _LONGEST_TEXT) for value in values] if is_alike else exact
