"""Finds a player or a knob by name: one of ours, or a function of the user's."""

import pkgutil
import runpy
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from throttlecheck.errors import SettingsError

T = TypeVar("T")


@cache
def _imported(name: str) -> Any:
    source, _, function = name.rpartition(":")
    return (
        runpy.run_path(source)[function] if source.endswith(".py") else pkgutil.resolve_name(name)
    )


def built_in_or_imported(kind: str, name: str, built_in: Mapping[str, T]) -> T:
    if name in built_in:
        return built_in[name]
    if ":" not in name:
        choices = ", ".join(built_in)
        raise SettingsError(
            f"unknown {kind} {name!r}; use {choices}, FILE.py:FUNCTION or MODULE:FUNCTION"
        )
    try:
        found: T = _imported(name)
    except Exception as error:
        raise SettingsError(f"cannot load the {kind} {name}: {error!r}") from error
    return found
