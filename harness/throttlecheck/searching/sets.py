"""A set of input scripts in a folder, and the one result that stands for all of its runs."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from throttlecheck.batch.manifest import note_written, remove_written
from throttlecheck.compiler.census import coverage
from throttlecheck.errors import ProjectError, SettingsError
from throttlecheck.inputs import SeededScript, read_script
from throttlecheck.project.model import Project
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.summary import CAVEATS, Summary, share_of
from throttlecheck.settings import Settings
from throttlecheck.system.files import write_whole

type ScriptSet = Mapping[str, SeededScript]
"""By the name of each one's file."""
type Row = dict[str, Any]

_VERDICTS = ("match", "numeric", "sensing", "gate", "semantics")


def named(scripts: Iterable[SeededScript]) -> ScriptSet:
    return {f"script-{number:02}.json": each for number, each in enumerate(scripts, 1)}


def write_set(folder: Path, scripts: ScriptSet) -> None:
    """Takes the place of an earlier search's files, as far as they are unchanged."""
    remove_written(folder, spared=())
    if taken := [name for name in scripts if (folder / name).exists()]:
        raise ProjectError(
            f"{folder / taken[0]} is not as a search left it; move it, or choose another --out"
        )
    for name, script in scripts.items():
        write_whole(folder / name, script.dump())
    note_written(folder, (folder / name for name in scripts))


def script_files(folder: Path, project: PurePath) -> list[Path]:
    """Those in the project's own folder, if there is one, and else those for any project."""
    own = next(
        (each for each in (folder / project, folder / project.name) if each.is_dir()), folder
    )
    return sorted(own.glob("[!.]*.json"))


def read_set(files: list[Path], usual: Settings) -> ScriptSet:
    """A script that states no seed and length gets those of the call."""
    if not files:
        raise ProjectError("the folder of --input has no scripts for it; `search` writes them")
    try:
        scripts = {str(path): read_script(path) for path in files}
    except SettingsError as error:
        raise ProjectError(str(error)) from error
    return {
        name: each
        if isinstance(each, SeededScript)
        else SeededScript(usual.seed, usual.frames, each)
        for name, each in scripts.items()
    }


def blocks_run_by(
    loaded: LoadedProject, settings: Settings, scripts: Iterable[SeededScript]
) -> frozenset[tuple[str, str]]:
    ran: set[tuple[str, str]] = set()
    for script in scripts:
        with ENGINE.start(loaded, script.applied_to(settings), script.inputs) as run:
            run.run_to(script.frames)
            ran.update(run.blocks_run())
    return frozenset(ran)


def _found_in(row: Row) -> dict[str, Row]:
    """The knobs that changed the result."""
    knobs = row.get("knobs", {})
    return {name: each for name, each in knobs.items() if each["end"]}


def worst(rows: Mapping[str, Row]) -> str:
    """Of equals, the first."""

    def severity(name: str) -> tuple[int, int]:
        return _VERDICTS.index(rows[name].get("verdict", "match")), len(_found_in(rows[name]))

    return max(rows, key=severity)


def combined(rows: Mapping[str, Row], project: Project, summaries: Iterable[Summary]) -> Row:
    """The worst script's row, with whatever only the others found, and the coverage of all."""
    chosen = worst(rows)
    row, found = dict(rows[chosen]), dict[str, Row]()
    for name in (chosen, *rows):
        for key, each in _found_in(rows[name]).items():
            found.setdefault(key, {"input": name} | each)
    if "knobs" in row:
        row["knobs"] = {name: found.get(name, each) for name, each in row["knobs"].items()}
    row |= {
        name: sorted({note for each in rows.values() for note in each[name]}) for name in CAVEATS
    }
    ran, blocks = coverage(project, {key for each in summaries for key in each.ran})
    shares = {
        "coverage": round(share_of(ran, blocks), 4),
        "blocks_run": ran,
        "blocks": blocks,
    }
    return row | shares | {"input": chosen, "inputs": len(rows)}
