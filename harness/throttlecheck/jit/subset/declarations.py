"""Reads what the engine's classes declare in their annotations."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from inspect import get_annotations, isroutine
from typing import Any

FIXED = "fixed"


@cache
def declared_in(cls: type) -> dict[str, str]:
    """Each attribute's `FIXED`, or the name of its type. A subclass cannot undo a `Fixed`."""
    found: dict[str, str] = {}
    for base in reversed(cls.__mro__):
        for name, hint in get_annotations(base).items():
            text = hint if isinstance(hint, str) else getattr(hint, "__name__", "")
            is_fixed = text.partition("[")[0] == "Fixed" or found.get(name) == FIXED
            found[name] = FIXED if is_fixed else text
    return found


def class_of(part: Any) -> type:
    """The same before a struct is shared and after."""
    return getattr(part, "unshared", None) or type(part)


def is_constant(part: object) -> bool:
    """Whether the value of a fixed part is written into the code, and not only its class."""
    return isinstance(part, bool | str | None) or isroutine(part)


def fixed_parts(holder: object) -> Iterator[Any]:
    """At every depth, in an order that depends only on their classes."""
    for name, declared in declared_in(class_of(holder)).items():
        if declared is FIXED:
            yield (part := getattr(holder, name))
            yield from fixed_parts(part)


def specialisation_of(runtime: object) -> Hashable:
    """Equal for two runs that can use the same machine code."""
    parts: list[type | Callable[..., Any]] = [runtime, *fixed_parts(runtime)]  # type: ignore
    return tuple(each if is_constant(each) else class_of(each) for each in parts)
