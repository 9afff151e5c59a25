"""Turns the paths of a call into one job per project."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


def distinct_names(paths: Iterable[Path]) -> Iterator[str]:
    """Each file's stem, numbered if an earlier one has it too in any letter case."""
    taken = set()
    for path in paths:
        stem = path.stem.strip(".") or "project"
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.casefold())
        yield name


def refuse_inputs(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if (
        output
        and output.exists()
        and any(each and each.exists() and output.samefile(each) for each in inputs)
    ):
        raise SettingsError(f"{output} is one of the inputs; write somewhere else")


@dataclass(frozen=True)
class Job:
    path: Path
    options: argparse.Namespace
    name: str
    alone: bool = False
    """The call named just this file, so an output option names a file and not a folder."""
    inputs: Sequence[Path | None] = ()
    is_probe: bool = False
    """The project is one of our probes, which `name` names."""

    def output(self, given: Path | None, suffix: str) -> Path | None:
        if given is None:
            return None
        path = given if self.alone and not given.is_dir() else given / f"{self.name}{suffix}"
        refuse_inputs(path, self.inputs)
        return path

    def row(self, result: dict[str, Any]) -> dict[str, Any]:
        return {"project": str(self.path), **result}


def jobs_for(options: argparse.Namespace) -> list[Job]:
    paths = find_projects(options.paths)
    alone = paths == options.paths and len(paths) == 1
    inputs = [*paths, options.input]
    return [
        Job(path, options, name, alone, inputs)
        for path, name in zip(paths, distinct_names(paths), strict=True)
    ]
