"""Turns the paths of a call into one job per project."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from throttlecheck.errors import SettingsError

_SUFFIXES = (".sb3", ".sb2", ".sb")


def find_projects(paths: Sequence[Path]) -> list[Path]:
    """A file is taken whatever it is called. A folder is searched at any depth."""
    found = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        # macOS leaves a `._` twin of each file when it copies or zips a folder.
        inside = [
            each
            for each in sorted(path.rglob("*"))
            if each.suffix.lower() in _SUFFIXES
            and not each.name.startswith("._")
            and not each.is_dir()
        ]
        if not inside:
            raise SettingsError(f"{path} holds no .sb3, .sb2 or .sb file")
        found += inside
    return found


@dataclass(frozen=True)
class Job:
    path: Path
    options: argparse.Namespace
    name: str
    """The file's stem, numbered if another project in the call has it too."""
    alone: bool
    """The call named just this file, so an output option names a file and not a folder."""
    protected: frozenset[Path]
    is_probe: bool = False
    """The project is one of our probes, which `name` names."""

    def output(self, given: Path | None, suffix: str) -> Path | None:
        if given is None:
            return None
        return self.unprotected(
            given if self.alone and not given.is_dir() else given / f"{self.name}{suffix}"
        )

    def unprotected(self, path: Path | None) -> Path | None:
        if path and path.resolve() in self.protected:
            raise SettingsError(f"{path} is one of the inputs; write somewhere else")
        return path


def jobs_for(options: argparse.Namespace) -> list[Job]:
    paths = find_projects(options.paths)
    alone = paths == options.paths and len(paths) == 1
    protected = frozenset(
        path.resolve() for path in (*paths, getattr(options, "input", None)) if path
    )
    jobs, taken = [], set()
    for path in paths:
        stem = path.stem.strip(".") or "project"
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.casefold())
        jobs.append(Job(path, options, name, alone, protected))
    return jobs
