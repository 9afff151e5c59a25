"""One unit of a sweep's work. It carries all that it needs, so a worker needs no shared disk."""

from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING, Any, NamedTuple

from throttlecheck import __version__
from throttlecheck.inputs import InputScript
from throttlecheck.settings import Settings
from throttlecheck.watchdog import Limits

if TYPE_CHECKING:
    from throttlecheck.editor.pins import Release


class RuleChoice(NamedTuple):
    file: str
    place: int
    seed_is_given: bool
    strict: bool


class Recipe(NamedTuple):
    """What to do to a project."""

    command: str
    profile: str
    settings: Settings
    script: InputScript | None = None
    release: Release | None = None
    """The editor to use: always for `diff`, and for `run` or `check` in place of the engine."""
    gui: bool = False
    knobs: tuple[str, ...] = ()
    confirm: bool = False
    own_code: tuple[str, ...] = ()
    """Hashes of the user's players, knobs and Scratch builds, so that an edit is noticed."""
    rule: RuleChoice | None = None

    def key(self, content_hash: str) -> str:
        """Names the result. Another version of the tool does the work again."""
        described = json.dumps([__version__, content_hash, *self], default=_plain)
        return hashlib.sha256(described.encode()).hexdigest()

    def columns(self) -> dict[str, Any]:
        shown = ("player", "seed", "rounds", "frames", "sensing")
        settings = {name: getattr(self.settings, name) for name in shown}
        settings |= {"player": "script"} if self.script is not None else {}
        runner = "both" if self.command == "diff" else "editor" if self.release else "engine"
        return {"command": self.command, "runner": runner, "profile": self.profile, **settings}


def _plain(value: Settings | frozenset[str]) -> Any:
    return sorted(value) if isinstance(value, frozenset) else vars(value)


class Task(NamedTuple):
    content: bytes
    recipe: Recipe
    limits: Limits


def file_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
