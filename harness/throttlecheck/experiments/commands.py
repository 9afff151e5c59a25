"""Writes the `run` command that repeats a run."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from throttlecheck.experiments.readings import DATA, Reading
from throttlecheck.inputs import SeededScript
from throttlecheck.runners.players import PLAYERS
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import COUNTED_BUDGET, PROFILES, Settings
from throttlecheck.system.cache import cache_folder
from throttlecheck.system.files import sha256, write_whole

_OPTIONS = {"hidden": "hide", "muted": "mute", "unthrottled": "unthrottle", "overtakes": "overtake"}


def kept_file(content: bytes, suffix: str, folder: Path | None = None) -> Path:
    """A file for a command to name, by default in the cache."""
    path = (folder or cache_folder() / "scripts") / f"{sha256(content)[:16]}{suffix}"
    write_whole(path, content)
    return path


def kept_script(script: SeededScript, folder: Path | None = None) -> Path:
    return kept_file(script.dump(), ".json", folder)


class RunCommands(NamedTuple):
    """What a call gave besides its settings."""

    project: str
    profile: str = "editor"
    input: str | None = None
    """The path of the input script, unless a built-in player writes it."""
    editor_options: tuple[str, ...] = ()
    scripts_folder: Path | None = None
    """For the input scripts that have no file yet."""

    @property
    def path(self) -> str:
        return f"./{self.project}" if self.project.startswith("-") else self.project

    def playing(self, trial: Trial, name: str | None = None) -> RunCommands:
        """For one of a call's plays. `name` is its script's, if that is one of a set."""
        if self.input or trial.settings.player in PLAYERS:
            return self._replace(input=self.input and (name or self.input))
        # A search's script has no file yet, and a player of the user's may look at the length.
        script = SeededScript(trial.settings.seed, trial.settings.frames, trial.script)
        return self._replace(input=str(kept_script(script, self.scripts_folder)))

    def options(self, settings: Settings) -> Iterator[str]:
        """All but the number of frames."""
        usual = PROFILES[self.profile]
        if self.profile != "editor":
            yield f"--profile={self.profile}"
        yield from self.editor_options
        # A script may state a seed of its own, which the option overrules.
        given = {"frames", "seed", "player"} if self.input else {"frames"}
        if self.input:
            yield from (f"--input={self.input}", f"--seed={settings.seed}")
        if any(each.startswith("--release") for each in self.editor_options):
            given.add("release")
        if {"--editor", "--gui"}.intersection(self.editor_options):
            given.add("sensing")
        if settings.computer:
            given.update(COUNTED_BUDGET)
        for name, value in vars(settings).items():
            option = _OPTIONS.get(name, name.replace("_", "-"))
            if name in given or value == getattr(usual, name):
                continue
            if isinstance(value, frozenset):
                yield from (f"--{option}={each}" for each in sorted(value))
            elif type(value) is tuple:
                yield from (f"--{option}={each}" for each in value)
            elif isinstance(value, bool):
                yield f"--{option}" if value else f"--no-{option}"
            else:
                yield f"--{option}={value}"

    def ending_on(self, settings: Settings, frame: int, reading: Reading | None = None) -> str:
        """The command's output holds the reading."""
        words = ["throttlecheck", "run", self.path, f"--frames={frame}", *self.options(settings)]
        # By itself `run` prints only variables, and the lengths of lists.
        if reading and (reading.member or reading.item or reading.part.kind not in DATA):
            words.append(f"--print={reading.part.sprite}")
        return shlex.join(words)
