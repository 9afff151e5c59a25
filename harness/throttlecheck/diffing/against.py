"""Compares another runner's trace with the editor's, on the fields that the trace has."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from throttlecheck.diffing.compare import same_value
from throttlecheck.diffing.difference import Difference
from throttlecheck.errors import SettingsError
from throttlecheck.runners.protocol import Run
from throttlecheck.trace import trace_line

Trace = Mapping[int, Mapping[str, Any]]

_FRAME_FIELDS = ("said", "pen", "sounds", "requests", "rounds", "exit")
_TARGET_FIELDS = ("x", "y", "direction", "size", "costume", "visible")


def _is_target(target: Mapping[str, Any]) -> bool:
    data = (target.get(kind, {}) for kind in ("variables", "lists"))
    return isinstance(target.get("name"), str) and all(isinstance(each, dict) for each in data)


def read_trace(path: Path) -> Trace:
    """Its lines by frame. A line with no number follows the one before."""
    lines: dict[int, Any] = {}
    number = place = 0
    try:
        content = path.read_bytes()
        for text in content.decode(json.detect_encoding(content)).split("\n"):
            place += 1
            if text.strip():
                line = json.loads(text)
                number, before = line.get("frame", number + 1), number
                if type(number) is not int or number <= before:
                    raise ValueError(f'"frame" must be a whole number over {before}')
                if not all(map(_is_target, line.get("targets", ()))):
                    raise ValueError("a target needs a name, and its data must be objects")
                lines[number] = line
    except OSError as error:
        raise SettingsError(f"cannot read the trace {path}: {error.strerror}") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise SettingsError(f"{path}, line {place}, is no line of a trace: {error}") from error
    if not lines:
        raise SettingsError(f"the trace {path} is empty")
    return lines


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b, strict=True))
    return same_value(*(float(each) if type(each) is int else each for each in (a, b)))


_Pair = tuple[str, str, Any, Any]
"""The kind of field, its full name, the editor's value and the trace's."""


def _items(kind: str, name: str, ours: Any, theirs: Any) -> Iterator[_Pair]:
    if not (isinstance(ours, list) and isinstance(theirs, list)):
        yield kind, name, ours, theirs
        return
    for place, pair in enumerate(zip(ours, theirs, strict=False), 1):
        yield kind, f"item {place} of {name}", *pair
    yield kind, f"length of {name}", len(ours), len(theirs)


def _target_pairs(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[_Pair]:
    for name in _TARGET_FIELDS:
        if name in theirs:
            yield name, name, ours[name], theirs[name]
    for name, value in theirs.get("variables", {}).items():
        yield "variables", f"variable {name}", ours["variables"].get(name), value
    for name, items in theirs.get("lists", {}).items():
        yield from _items("lists", f"list {name}", ours["lists"].get(name), items)


def _pairs(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[tuple[Any, _Pair]]:
    """Each with its sprite's name. Clones count only for a sprite whose entries say `clone`."""
    listed = theirs.get("targets", ())
    for name in dict.fromkeys(target["name"] for target in listed):
        family, others = (
            [t for t in each if t["name"] == name] for each in (ours["targets"], listed)
        )
        if not family:
            yield name, ("targets", "the sprite exists", False, True)
        elif len(others) > 1 or "clone" in others[0]:
            yield name, ("clones", "clones", len(family) - 1, len(others) - 1)
        for one, other in zip(family, others, strict=False):
            yield from ((name, pair) for pair in _target_pairs(one, other))
    for name in _FRAME_FIELDS:
        if name in theirs:
            value = theirs[name]
            value = sorted(value, key=str) if name == "requests" and type(value) is list else value
            expected = sorted(ours[name], key=str) if name == "requests" else ours[name]
            yield from ((None, pair) for pair in _items(name, name, expected, value))


def against(run: Run, trace: Trace) -> tuple[Difference | None, list[str]]:
    """The first difference, and the kinds of field that were compared."""
    compared: set[str] = set()
    for frame in run.frames(max(trace)):
        line = trace.get(frame.number)
        for sprite, (kind, field, *values) in _pairs(trace_line(frame, True), line) if line else ():
            compared.add(kind)
            if not _same(*values):
                return Difference(frame.number, field, values[0], values[1], sprite), sorted(
                    compared
                )
    if not compared:
        raise SettingsError("the trace has none of the fields of a trace, so nothing was compared")
    return None, sorted(compared)
