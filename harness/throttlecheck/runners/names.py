"""Finds a sprite or a variable that a child may have renamed."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher

_LEAST_LIKENESS = 0.8


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = (
        each for each in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(each)
    )
    return re.findall(r"\d+|[^\W\d_]+", "".join(plain).casefold())


def _is_same(wanted: str, name: str) -> bool:
    return "".join(_words(wanted)) == "".join(_words(name)) != ""


def _is_part(wanted: str, name: str) -> bool:
    return bool(_words(wanted)) and set(_words(wanted)) <= set(_words(name))


def _is_misspelt(wanted: str, name: str) -> bool:
    """`player1` is no misspelling of `player2`."""
    a, b = "".join(_words(wanted)), "".join(_words(name))
    same_digits = re.findall(r"\d+", a) == re.findall(r"\d+", b)
    return bool(a) and same_digits and SequenceMatcher(None, a, b).ratio() >= _LEAST_LIKENESS


_TESTS: Sequence[Callable[[str, str], bool]] = (str.__eq__, _is_same, _is_part, _is_misspelt)


def find_name(kind: str, wanted: Sequence[str], names: Collection[str]) -> str:
    """The strictest kind of match decides. A miss or a tie fails the rule."""
    asked = " or ".join(map(repr, wanted))
    for test in _TESTS:
        for each in wanted:
            found = [name for name in names if test(each, name)]
            if len(found) > 1:
                raise AssertionError(
                    f"the {kind} {each!r} could be {' or '.join(map(repr, found))}"
                )
            if found:
                return found[0]
    there = ", ".join(map(repr, names)) or "none"
    raise AssertionError(f"there is no {kind} like {asked}; the project has {there}")
