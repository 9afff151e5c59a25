"""Input scripts: what the player does, and in which frame."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from throttlecheck.errors import SettingsError, ThrottleCheckError
from throttlecheck.recordings import is_recording, read_header
from throttlecheck.settings import Settings

NAMED_KEYS = ("space", "left arrow", "right arrow", "up arrow", "down arrow", "enter")
_KINDS = ("key", "mouse", "answer", "wheel", "button", "broadcast", "place", "slider", "variable")
BUTTONS = ("flag", "stop")
FRAMES_BEFORE_REPEAT = 15
_FARTHEST_POINT = 1e6
_SEEDED_FORMAT = 1


class Key(NamedTuple):
    frame: int
    key: str
    down: bool
    repeat: bool | None = None
    """While it is the last key to have gone down, it repeats as on a keyboard."""


class Mouse(NamedTuple):
    frame: int
    mouse: tuple[float, float]
    down: bool | None = None
    """None leaves the button as it is."""


class Answer(NamedTuple):
    frame: int
    answer: str


class Wheel(NamedTuple):
    frame: int
    wheel: float
    """Negative is away from the user, which Scratch takes for the up arrow."""


class Slider(NamedTuple):
    frame: int
    slider: str
    """The label of its monitor: `speed`, or `Cat: speed` for a sprite's own variable."""
    value: float


class Button(NamedTuple):
    frame: int
    button: str


class Broadcast(NamedTuple):
    """Starts the scripts that receive that message, as the block does."""

    frame: int
    broadcast: str


class Place(NamedTuple):
    """Puts a sprite somewhere, as far as the stage's edge allows."""

    frame: int
    place: tuple[float, float]
    target: int
    """Targets are counted as they are made: the stage is 0, then come the sprites and clones."""


class SetVariable(NamedTuple):
    frame: int
    variable: str
    value: float | str | bool
    target: int = 0


Input = Key | Mouse | Answer | Wheel | Slider | Button | Broadcast | Place | SetVariable
type InputScript = Sequence[Input]


class SeededScript(NamedTuple):
    """An input script with the seed and the length that it was found for."""

    seed: int
    frames: int
    inputs: InputScript

    def applied_to(self, settings: Settings) -> Settings:
        return replace(settings, seed=self.seed, frames=self.frames)

    def dump(self) -> bytes:
        head = json.dumps({"format": _SEEDED_FORMAT, "seed": self.seed, "frames": self.frames})
        return f'{head[:-1]}, "inputs":\n'.encode() + dump_inputs(self.inputs).rstrip() + b"}\n"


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


def read_script(path: str | Path) -> list[Input] | SeededScript:
    """From an input script of either form, or from a recording."""
    try:
        content = Path(path).read_bytes()
        if is_recording(content):
            return parse_inputs(read_header(content)["inputs"])
        saved = json.loads(content)
        return (
            _parse_seeded(saved)
            if isinstance(saved, dict) and "inputs" in saved
            else parse_inputs(saved)
        )
    except OSError as error:
        raise SettingsError(f"{path}: cannot read the input script: {error.strerror}") from error
    except ThrottleCheckError as error:
        raise SettingsError(f"{path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: the input script is not JSON: {error}") from error


def read_inputs(path: str | Path) -> list[Input]:
    """The entries alone."""
    script = read_script(path)
    return list(script.inputs) if isinstance(script, SeededScript) else script


def _parse_seeded(saved: dict[str, Any]) -> SeededScript:
    if saved.get("format", _SEEDED_FORMAT) != _SEEDED_FORMAT:
        raise SettingsError(f"it is of format {saved['format']}; upgrade ThrottleCheck")
    settings = Settings(**{name: saved[name] for name in ("seed", "frames") if name in saved})
    return SeededScript(settings.seed, settings.frames, parse_inputs(saved["inputs"]))


def checked(script: Iterable[Input]) -> list[Input]:
    """Entries made in Python, in frame order and held to the rules of a file."""
    entries = list(script)
    if strange := [entry for entry in entries if not isinstance(entry, Input)]:
        raise SettingsError(f"{strange[0]!r:.80} is no entry of an input script")
    parsed = [_parse_numbered(*each, 1) for each in enumerate(to_json(entries), 1)]
    return sorted(parsed, key=lambda entry: entry.frame)


def parse_inputs(entries: object) -> list[Input]:
    if not isinstance(entries, list):
        raise SettingsError("an input script is a JSON list of entries")
    script: list[Input] = []
    for number, entry in enumerate(entries, 1):
        script.append(_parse_numbered(number, entry, script[-1].frame if script else 1))
    return script


def _parse_numbered(number: int, entry: object, earliest: int) -> Input:
    try:
        return _parse_entry(entry, earliest)
    except SettingsError as error:
        shown = json.dumps(entry, default=repr)[:80]
        raise SettingsError(f"entry {number}, {shown}: {error}") from None


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _parse_entry(entry: object, earliest: int) -> Input:
    if not isinstance(entry, dict):
        raise SettingsError("an entry is a JSON object")
    rest = dict(entry)
    frame: Any = rest.pop("frame", None)
    if not _is_number(frame) or frame % 1 or frame < 1:
        raise SettingsError('"frame" must be a whole number from 1')
    if frame < earliest:
        raise SettingsError(f"entries must be in frame order, and this follows frame {earliest}")
    down = rest.pop("down", None)
    if down is not None and not isinstance(down, bool):
        raise SettingsError('"down" must be true or false')
    repeat = rest.pop("repeat", None) if "key" in rest else None
    if repeat is not None and not isinstance(repeat, bool):
        raise SettingsError('"repeat" must be true or false')
    target = rest.pop("target", None) if rest.keys() & {"place", "variable"} else 0
    if type(target) is not int or target < 0:
        raise SettingsError('"target" must be a whole number: 0 for the stage, 1 for a sprite...')
    match sorted(rest.items()):
        case [("key", key)]:
            if down is None:
                raise SettingsError('a key needs "down": true or false')
            return Key(int(frame), _parse_key(key), down, repeat)
        case [("mouse", point)]:
            return Mouse(int(frame), _parse_point("mouse", point), down)
        case _ if down is not None and rest.keys() & _KINDS[2:]:
            raise SettingsError('only "key" and "mouse" take "down"')
        case [("answer", answer)]:
            if not isinstance(answer, str):
                raise SettingsError('"answer" must be text in quotes')
            return Answer(int(frame), answer)
        case [("wheel", turn)]:
            return Wheel(int(frame), _parse_number("wheel", turn))
        case [("slider", str(label)), ("value", value)]:
            return Slider(int(frame), label, _parse_number("value", value))
        case [("button", button)]:
            if button not in BUTTONS:
                raise SettingsError('"button" must be "flag" or "stop"')
            return Button(int(frame), button)
        case [("broadcast", message)]:
            if not isinstance(message, str):
                raise SettingsError('"broadcast" must be the name of a message, in quotes')
            return Broadcast(int(frame), message)
        case [("place", point)]:
            return Place(int(frame), _parse_point("place", point), target)
        case [("value", value), ("variable", str(name))]:
            value = value if isinstance(value, str | bool) else _parse_number("value", value)
            return SetVariable(int(frame), name, value, target)
    raise SettingsError(f'give one of {", ".join(_KINDS)}; the last two also need "value"')


def _parse_number(name: str, value: Any) -> float:
    if _is_number(value) and abs(value) <= sys.float_info.max:
        return float(value)
    raise SettingsError(f'"{name}" must be a finite number')


def is_key(name: str) -> bool:
    return name in NAMED_KEYS or (len(name) == 1 and name.isprintable() and ord(name) < 0x10000)


def _parse_key(key: object) -> str:
    if isinstance(key, str) and is_key(key):
        return "space" if key == " " else key
    raise SettingsError(f'"key" must be one character in quotes, or {", ".join(NAMED_KEYS)}')


def _parse_point(name: str, point: Any) -> tuple[float, float]:
    if (
        isinstance(point, list | tuple)
        and len(point) == 2
        and all(_is_number(axis) and abs(axis) <= _FARTHEST_POINT for axis in point)
    ):
        x, y = (axis if type(axis) is int else float(axis) for axis in point)
        return x, y
    raise SettingsError(f'"{name}" must be [x, y], two numbers in stage coordinates')
