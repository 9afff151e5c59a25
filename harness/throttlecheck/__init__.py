"""Runs Scratch projects as the editor does, with a stated budget of rounds.

The names below are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from throttlecheck.api import (
        check,
        compare,
        confirm,
        diff,
        grade,
        lint,
        play,
        record,
        repair,
        run,
        search,
    )
    from throttlecheck.editor.browser import Editor
    from throttlecheck.errors import ThrottleCheckError
    from throttlecheck.grading.marks import weight
    from throttlecheck.inputs import (
        Answer,
        Broadcast,
        Button,
        Key,
        Mouse,
        Place,
        SetVariable,
        Slider,
        Wheel,
        read_inputs,
    )
    from throttlecheck.limits import Limits
    from throttlecheck.runners.game import Game, Sprite
    from throttlecheck.runners.loading import load
    from throttlecheck.settings import Settings
    from throttlecheck.sweep.results import load_results

__version__ = "0.7.2"
__all__ = [
    "Answer",
    "Broadcast",
    "Button",
    "Editor",
    "Game",
    "Key",
    "Limits",
    "Mouse",
    "Place",
    "SetVariable",
    "Settings",
    "Slider",
    "Sprite",
    "ThrottleCheckError",
    "Wheel",
    "check",
    "compare",
    "confirm",
    "diff",
    "grade",
    "lint",
    "load",
    "load_results",
    "play",
    "read_inputs",
    "record",
    "repair",
    "run",
    "search",
    "weight",
]

_HOMES = (
    "errors",
    "limits",
    "settings",
    "inputs",
    "grading.marks",
    "api",
    "runners.game",
    "sweep.results",
    "editor.browser",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
