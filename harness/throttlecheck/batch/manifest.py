"""Lists the projects and pages that we wrote into a folder, so that we can tell them later."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from throttlecheck.system.files import sha256, write_whole

MANIFEST = ".throttlecheck.json"


def _listed(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes())["files"])
    except OSError, ValueError, KeyError, TypeError:
        return {}


def is_listed(path: Path, content: bytes) -> bool:
    """Whether a folder above it says that we wrote just this there."""
    path, digest = path.resolve(), sha256(content)
    return any(
        _listed(folder).get(path.relative_to(folder).as_posix()) == digest
        for folder in path.parents
    )


def files_written(folder: Path) -> list[Path]:
    """Those that are still as we left them. One that someone has changed is theirs."""
    ours = []
    for name, digest in _listed(folder).items():
        path = folder / name
        with suppress(OSError, ValueError):
            is_inside = path.resolve().is_relative_to(folder.resolve())
            if is_inside and path.is_file() and sha256(path.read_bytes()) == digest:
                ours.append(path)
    return ours


def note_written(folder: Path, files: Iterable[Path]) -> None:
    listed = {
        path.relative_to(folder).as_posix(): sha256(path.read_bytes())
        for path in (*files_written(folder), *files)
    }
    write_whole(folder / MANIFEST, json.dumps({"files": listed}, indent=1).encode())


def remove_written(folder: Path, spared: Iterable[Path]) -> None:
    """Our earlier files, and the folders that this leaves empty."""
    kept = {path.resolve() for path in spared}
    for path in files_written(folder):
        if path.resolve() not in kept:
            path.unlink()
            with suppress(OSError):
                for parent in path.relative_to(folder).parents[:-1]:
                    (folder / parent).rmdir()
