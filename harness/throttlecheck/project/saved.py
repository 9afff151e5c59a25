"""Typed access to project.json, with the editor's habits of reading it."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from throttlecheck.errors import ProjectError
from throttlecheck.phrases import for_people
from throttlecheck.values import Value, to_units

_KIND_NAMES: dict[type, str] = {
    dict: "an object",
    list: "a list",
    str: "text",
    float: "a number",
    bool: "true or false",
}
_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_SAFE_ID = str.maketrans({"<": "lt", ">": "gt", "&": "amp", "'": "apos", '"': "quot"})


class ForeignValueError(ProjectError):
    """A value that only a modified Scratch can hold."""


def _described(value: object) -> str:
    if isinstance(value, str):
        return for_people(value)[0]
    return "nothing" if value is None else _KIND_NAMES.get(type(value), "a number")


def expect[T](value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise ProjectError(f"{what} must be {_KIND_NAMES[kind]}, not {_described(value)}")
    return value


def optional[T](saved: dict[str, Any], key: str, default: T) -> T:
    """The member `key`, which must be of the same kind as its default."""
    value = saved.get(key)
    if type(value) is type(default):
        return value
    return default if value is None else expect(value, type(default), key)


def listed(saved: dict[str, Any], key: str) -> list[Any]:
    return optional(saved, key, list[Any]())


def members(saved: dict[str, Any]) -> Collection[tuple[str, Any]]:
    """In JavaScript's order, where keys that are whole numbers come first."""
    if not any(map(str.isdigit, saved)):
        return saved.items()
    numbered = sorted(filter(_is_array_index, saved), key=int)
    return (dict.fromkeys(numbered) | saved).items()


def _is_array_index(key: str) -> bool:
    return _ARRAY_INDEX.fullmatch(key) is not None and int(key) < 2**32 - 1


@lru_cache(maxsize=4096)
def safe_id(saved_id: str) -> str:
    """The editor rewrites the characters of an id that XML reserves."""
    return saved_id.translate(_SAFE_ID)


def scalar(value: object, what: str) -> Value:
    if isinstance(value, str):
        return value if value.isascii() else to_units(value)
    if value is None or isinstance(value, float | bool):
        return value
    maker = (
        "PenguinMod" if isinstance(value, dict) and "customType" in value else "a mod of Scratch"
    )
    raise ForeignValueError(
        f"this is a project for {maker}, not a Scratch project: {what} holds {_described(value)}"
    )


def unused_name(name: str, taken: set[str]) -> str:
    """Takes `name`, or the numbered name that the editor gives a duplicate."""
    stem, number = name.rstrip("0123456789"), 2
    while name in taken:
        name, number = f"{stem}{number}", number + 1
    taken.add(name)
    return name
