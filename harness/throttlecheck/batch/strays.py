"""Tells what a pupil handed in instead of a project from the other files that lie about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

_DATA_OR_SUITE = re.compile(r"\.(csv|js|jsonl?|parquet|sqlite|tap|toml|ya?ml)", re.IGNORECASE)
_ABOUT_THE_FOLDER = re.compile(r"~\$|(readme|licen[cs]e|credits)\b", re.IGNORECASE)
_TOOLS = re.compile(rb"throttlecheck|def test_|<testsuite|img-src data:")
"""Rules and players; JUnit's XML and our pages."""


def is_teachers(path: Path, head: bytes) -> bool:
    """Whether it is a tool, a result, or a note about the folder."""
    is_named = _DATA_OR_SUITE.fullmatch(path.suffix) or _ABOUT_THE_FOLDER.match(path.name)
    return bool(is_named or _TOOLS.search(head))


def _entries(root: Path, path: Path) -> list[Path]:
    """From the one in `root` down to `path`."""
    parts = path.relative_to(root).parts
    return [root.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]


def handed_in(root: Path, projects: Sequence[Path], strays: Sequence[Path]) -> Iterator[Path]:
    """One file for each entry of a class's folder that has no project.

    A class's folder holds all the projects, or has them in two or more entries, and in most.
    """
    with_project: dict[Path, set[Path]] = defaultdict(set)
    for entry in (each for path in projects for each in _entries(root, path)):
        with_project[entry.parent].add(entry)
    whole, stems = set(projects), {path.with_suffix("") for path in projects if path.name}
    without: dict[Path, dict[Path, Path]] = defaultdict(dict)
    for path in strays:
        entries = _entries(root, path)
        is_hidden = any(each.name.startswith((".", "__pycache__")) for each in entries)
        # game.png beside game.sb3 belongs to it, and so does all in an unpacked project's folder.
        if not is_hidden and path.with_suffix("") not in stems and whole.isdisjoint(path.parents):
            entry = next((each for each in entries if each not in with_project), path)
            without[entry.parent].setdefault(entry, path)
    for folder, files in without.items():
        holds_all = all(path.is_relative_to(folder) for path in projects)
        if holds_all or len(with_project[folder]) > len(files):
            yield from files.values()
