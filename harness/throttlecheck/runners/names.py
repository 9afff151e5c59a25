"""Finds a sprite or a variable whose name a child has typed a little differently."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from difflib import get_close_matches

type Name = str | re.Pattern[str]

_ACCENTS = re.compile("[\u0300-\u036f]")
"""Other marks, such as those of kana and Devanagari, make another letter."""
_BETWEEN_DIGITS = re.compile(r"(?<=\d)\W+(?=\d)")
_LEAST_LIKENESS = 0.6


def _plain(name: str) -> str:
    """Without case, accents, spacing and punctuation. 1.5 is still not 15."""
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name)).casefold()
    letters = _BETWEEN_DIGITS.sub("|", letters)
    return "".join(each for each in letters if unicodedata.category(each)[0] not in "PZC")


def _is_exactly(wanted: Name, name: str) -> bool:
    return wanted == name if isinstance(wanted, str) else bool(wanted.search(name))


def _is_plainly(wanted: Name, name: str) -> bool:
    return isinstance(wanted, str) and _plain(wanted) == _plain(name) != ""


def _near_misses(wanted: Sequence[Name], names: Collection[str]) -> list[str]:
    texts = [_plain(each) for each in wanted if isinstance(each, str)]
    return [
        name
        for name in names
        if any(text in _plain(name) for text in texts)
        or get_close_matches(_plain(name), texts, cutoff=_LEAST_LIKENESS)
    ]


def find_name(kind: str, wanted: Sequence[Name], names: Collection[str]) -> str:
    """An exact match comes first. A miss or a tie fails the rule."""
    for matches in (_is_exactly, _is_plainly):
        for each in wanted:
            found = [name for name in names if matches(each, name)]
            if len(found) > 1:
                options = " or ".join(map(repr, found))
                raise AssertionError(f"the {kind} {each!r} could be {options}")
            if found:
                return found[0]
    near = _near_misses(wanted, names)
    there = ", ".join(map(repr, near or names)) or "none"
    hint = f"near misses: {there}" if near else f"the project has {there}"
    raise AssertionError(f"there is no {kind} {' or '.join(map(repr, wanted))}; {hint}")
