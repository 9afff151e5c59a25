"""Input scripts: what the player does, and in which frame."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from throttlecheck.errors import SettingsError

NAMED_KEYS = ("space", "left arrow", "right arrow", "up arrow", "down arrow", "enter")
_FARTHEST_MOUSE = 1e6


class Key(NamedTuple):
    frame: int
    key: str
    down: bool


class Mouse(NamedTuple):
    frame: int
    mouse: tuple[float, float]
    down: bool | None = None
    """None leaves the button as it is."""


class Answer(NamedTuple):
    frame: int
    answer: str


Input: TypeAlias = Key | Mouse | Answer
InputScript: TypeAlias = Sequence[Input]


def by_frame(script: Iterable[Input]) -> dict[int, list[Input]]:
    frames: dict[int, list[Input]] = {}
    for entry in script:
        frames.setdefault(entry.frame, []).append(entry)
    return frames


def to_json(script: Iterable[Input]) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in entry._asdict().items() if value is not None}
        for entry in script
    ]


def dump_inputs(script: Iterable[Input]) -> bytes:
    return ("[" + ",\n ".join(json.dumps(entry) for entry in to_json(script)) + "]\n").encode()


def read_inputs(path: str | Path) -> list[Input]:
    try:
        return parse_inputs(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise SettingsError(f"{path}: cannot read the input script: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: the input script is not JSON: {error}") from error
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error


def parse_inputs(entries: object) -> list[Input]:
    if not isinstance(entries, list):
        raise SettingsError("an input script is a JSON list of entries")
    script: list[Input] = []
    for number, entry in enumerate(entries, 1):
        try:
            script.append(_parse_entry(entry, script[-1].frame if script else 1))
        except SettingsError as error:
            raise SettingsError(f"entry {number}, {json.dumps(entry)[:80]}: {error}") from None
    return script


def _parse_entry(entry: object, earliest: int) -> Input:
    if not isinstance(entry, dict):
        raise SettingsError("an entry is a JSON object")
    rest = dict(entry)
    frame = rest.pop("frame", None)
    if type(frame) not in (int, float) or frame % 1 or frame < 1:
        raise SettingsError('"frame" must be a whole number from 1')
    if frame < earliest:
        raise SettingsError(f"entries must be in frame order, and this follows frame {earliest}")
    down = rest.pop("down", None)
    if down is not None and not isinstance(down, bool):
        raise SettingsError('"down" must be true or false')
    match list(rest.items()):
        case [("key", key)]:
            if down is None:
                raise SettingsError('a key needs "down": true or false')
            return Key(int(frame), _parse_key(key), down)
        case [("mouse", point)]:
            return Mouse(int(frame), _parse_point(point), down)
        case [("answer", str(answer))] if down is None:
            return Answer(int(frame), answer)
        case [("answer", _)]:
            raise SettingsError('"answer" must be text in quotes, and takes no "down"')
    raise SettingsError('beside "frame" and "down", give one of "key", "mouse" and "answer"')


def is_key(name: str) -> bool:
    return name in NAMED_KEYS or (len(name) == 1 and name.isprintable() and ord(name) < 0x10000)


def _parse_key(key: object) -> str:
    if isinstance(key, str) and is_key(key):
        return "space" if key == " " else key
    raise SettingsError(f'"key" must be one character in quotes, or {", ".join(NAMED_KEYS)}')


def _parse_point(point: object) -> tuple[float, float]:
    if (
        isinstance(point, list | tuple)
        and len(point) == 2
        and all(type(axis) in (int, float) and abs(axis) <= _FARTHEST_MOUSE for axis in point)
    ):
        return point[0], point[1]
    raise SettingsError('"mouse" must be [x, y], two numbers in stage coordinates')
