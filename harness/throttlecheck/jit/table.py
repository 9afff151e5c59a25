"""Compiled code is shared between runs, so it finds each object by its index in a table."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from throttlecheck.engine.runtime import Runtime
from throttlecheck.jit.subset.operands import VALUE, Kind


class Entry(NamedTuple):
    make: Callable[[Runtime], object]
    """It is pickled with the library, so it cannot be a closure."""
    kind: Kind
    """Whether the code reads it as a value, an object or a struct."""


def always(held: object, runtime: Runtime) -> object:
    return held


class Table:
    """Says how each run makes its own objects. It only grows, so a run's copy never goes stale."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._places: dict[Hashable, int] = {}

    def place(self, key: Hashable, make: Callable[[Runtime], object], kind: Kind) -> int:
        if (key, kind) not in self._places:
            self.entries.append(Entry(make, kind))
            self._places[key, kind] = len(self.entries) - 1
        return self._places[key, kind]

    def constant(self, held: object, kind: Kind = VALUE) -> int:
        return self.place((type(held).__name__, held), partial(always, held), kind)
