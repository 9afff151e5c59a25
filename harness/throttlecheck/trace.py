"""The frame records that both runners yield, and their JSON form."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from throttlecheck.values import Value, from_units, to_text

EXITS = ("idle", "redraw", "budget")
"""A frame that the editor cuts short by throwing has a fourth exit, `error`."""
EFFECTS = ("color", "fisheye", "whirl", "pixelate", "mosaic", "brightness", "ghost")
REQUEST_KINDS = (
    "position",
    "direction",
    "size",
    "costume",
    "rotation-style",
    "effect",
    "clear-effects",
    "visibility",
    "clone-created",
    "clone-deleted",
    "bubble",
    "pen",
    "wait",
)


PEN_FIELDS = {
    "line": ("from x", "from y", "to x", "to y", "size", "red", "green", "blue", "alpha"),
    "stamp": ("sprite", "x", "y", "direction", "size", "costume", *EFFECTS),
    "clear": (),
}
_MEDIA = ("pen", "sounds")
SOUND_FIELDS = ("sprite", "sound", "volume", "pitch", "pan")


class TargetState(NamedTuple):
    """The stage, a sprite or a clone at one moment."""

    serial: int
    """Counts targets as they are made, from 0 for the stage."""
    name: str
    clone: bool
    x: float
    y: float
    direction: float
    size: float
    costume: int
    visible: bool
    rotation_style: str
    volume: float
    effects: tuple[float, ...]
    """In the order of `EFFECTS`."""
    bubble: tuple[str, str] | None
    """`say` or `think`, and the text, while a bubble is on the stage."""
    layer: int
    """Place in the drawing order, from the back. Bubbles take a place too."""
    script_order: int
    """Place in the order that hats start in, from the last."""
    variables: Mapping[str, Value]
    lists: Mapping[str, Sequence[Value]]


@dataclass
class Frame:
    number: int
    rounds: int
    exit: str
    requests: dict[tuple[str, str], int]
    """How often each sprite asked for a redraw, by sprite name and kind."""
    said: list[tuple[str, str]]
    random_draws: int
    """How many random numbers the run has used so far."""
    monitors: list[str]
    """The ids of the variables and lists that are shown on the stage."""
    targets: list[TargetState]
    blocks: dict[tuple[int | str, str], str] = field(default_factory=dict)
    """Where known, the block behind a request (name, kind) or a write (serial, field)."""
    pen: Sequence[Sequence[Value]] = ()
    """The pen's calls, in a run that was started with `media`. Each starts with its kind."""
    sounds: Sequence[Sequence[Value]] = ()
    """The same for the sounds that started."""
    work: int = 0
    """On a stated computer, the cost of its rounds in nanoseconds, up to the frame's limit."""


def since_clear(calls: Sequence[Sequence[Value]]) -> list[Sequence[Value]]:
    """The pen's calls from the last `clear` on."""
    last = max((at for at, call in enumerate(calls) if call[0] == "clear"), default=0)
    return list(calls[last:])


def json_value(value: Value) -> int | Value:
    if type(value) is float:
        if not math.isfinite(value):
            return to_text(value)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return from_units(value) if type(value) is str else value


def trace_line(frame: Frame, last: bool) -> dict[str, Any]:
    """The frame as a line of a trace. Only the last line holds the lists."""
    return {
        "frame": frame.number,
        "rounds": frame.rounds,
        "exit": frame.exit,
        **({"work": frame.work} if frame.work else {}),
        "said": [list(saying) for saying in frame.said],
        "requests": [[*source, count] for source, count in sorted(frame.requests.items())],
        "pen": [list(map(json_value, call)) for call in frame.pen],
        "sounds": [list(map(json_value, sound)) for sound in frame.sounds],
        "targets": [_target_json(target, last) for target in frame.targets],
    }


def end_line(frame: Frame) -> dict[str, Any]:
    """The last line of a trace, less what only some runs record."""
    return {name: each for name, each in trace_line(frame, True).items() if name not in _MEDIA}


def encoded_line(frame: Frame, last: bool) -> bytes:
    return json.dumps(trace_line(frame, last)).encode() + b"\n"


def _list_json(items: Iterable[Value]) -> list[int | Value]:
    # A long list is mostly plain text, and a call for each item would take most of a short run.
    return [item if type(item) is str and item.isascii() else json_value(item) for item in items]


def _target_json(target: TargetState, with_lists: bool) -> dict[str, Any]:
    lists = target.lists if with_lists else {}
    return {
        "name": target.name,
        "clone": target.clone,
        "x": json_value(target.x),
        "y": json_value(target.y),
        "direction": json_value(target.direction),
        "size": json_value(target.size),
        "costume": target.costume,
        "visible": target.visible,
        "variables": {
            name: json_value(value) for name, value in target.variables.items() if value is not None
        },
        "lists": {name: _list_json(items) for name, items in lists.items()},
    }
