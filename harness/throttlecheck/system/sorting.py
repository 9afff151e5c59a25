"""Puts names and paths in the order in which people look for them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import PurePath
from typing import Any

_NUMBER = re.compile(r"\d+")
_MOST_DIGITS = 20


@cache
def _collator() -> Any:
    from pyuca import Collator

    return Collator()


@lru_cache(maxsize=4096)
def _name_key(name: str) -> tuple[object, ...]:
    # The stem decides first, so that "game.sb3" comes before "game 2.sb3".
    padded = _NUMBER.sub(lambda number: number[0].zfill(_MOST_DIGITS), name)
    stem, suffix = re.split(r"(?=\.[a-zA-Z]\w*\Z)|\Z", padded, maxsplit=1)
    return _collator().sort_key(stem), suffix, name


def by_name[T](items: Iterable[T], name: Callable[[T], str] = str) -> list[T]:
    """By Unicode's collation, with numbers by their value: 2 before 10, and É beside e."""
    found = list(items)
    if found[1:]:
        found.sort(key=lambda item: [_name_key(part) for part in PurePath(name(item)).parts])
    return found
