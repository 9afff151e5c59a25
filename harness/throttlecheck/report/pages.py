"""The pages of `diff`, `check`, `native` and `sweep`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.inputs import InputScript
from throttlecheck.report.rendering import write_page
from throttlecheck.report.sections import Side, record_side, section
from throttlecheck.report.words import (
    check_words,
    diff_words,
    knob_words,
    native_knob_words,
    native_words,
)
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Runner
from throttlecheck.settings import Settings
from throttlecheck.sweep.results import flat, read_rows

if TYPE_CHECKING:
    from throttlecheck.checking.check import CheckResult
    from throttlecheck.native.run import NativeRun

Row = Mapping[str, Any]


def _write(path: Path, row: Row, summary: Iterable[str], sections: list[dict[str, Any]]) -> None:
    write_page(
        path, "runs.html", title=Path(row["project"]).name, summary=list(summary), sections=sections
    )


def write_diff_page(
    path: Path,
    row: Row,
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    editor: Runner,
) -> None:
    runners = {"editor": editor, "engine": ENGINE}
    sides = [
        record_side(label, loaded, settings, script, runner, row["frame"])
        for label, runner in runners.items()
    ]
    places = [place for place in (row["question"], row["difference"]) if place]
    guilty = next(
        ((place["sprite"], place["block"]) for place in places if place["block"]), (None, None)
    )
    marked = {place["sprite"] for place in places}
    shown = section(
        loaded,
        "Editor and engine",
        [],
        sides,
        first_difference=row["frame"],
        marked=marked,
        guilty=guilty,
    )
    _write(path, row, diff_words(row), [shown])


def write_check_page(
    path: Path,
    row: Row,
    result: CheckResult,
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    runner: Runner,
) -> None:
    """A section for each knob that moved anything, or else one for the first knob."""
    moved = [name for name, knob in result.knobs.items() if knob.frame] or list(result.knobs)[:1]
    sections = []
    for name in sorted(moved, key=lambda each: not result.knobs[each].end):
        knob = result.knobs[name]
        runs = {"as saved": settings, name: knob.settings}
        sides = [
            record_side(label, loaded, chosen, script, runner, knob.frame)
            for label, chosen in runs.items()
        ]
        guilty = (knob.writer["sprite"], knob.writer["block"]) if knob.writer else (None, None)
        marked = {*(change.part.sprite for change in knob.first), *filter(None, guilty[:1])}
        lines = knob_words(name, row["knobs"][name])
        heading = f"{name}: {knob.verdict}"
        sections.append(
            section(
                loaded,
                heading,
                lines,
                sides,
                first_difference=knob.frame,
                marked=marked,
                guilty=guilty,
            )
        )
    _write(path, row, check_words(row), sections)


def write_native_page(
    path: Path,
    row: Row,
    runs: Mapping[str, NativeRun],
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
) -> None:
    """Real clocks differ from the first frame on, so the stages are those at the end."""
    real, *turned = (
        Side(label, run.frames, run.frames[-1], run.picture) for label, run in runs.items()
    )
    predicted = record_side(
        f"engine, {settings.rounds} rounds", loaded, settings, script, ENGINE, None
    )
    sections = [
        section(loaded, "The real clock and the engine's prediction", [], [real, predicted])
    ]
    for side in turned:
        knob = row["knobs"][side.label]
        writer = knob["predicted"]["writer"] or {}
        guilty = writer.get("sprite"), writer.get("block")
        marked = {*(change["sprite"] for change in knob["moved"]), *filter(None, guilty[:1])}
        heading = f"{side.label}: {knob['verdict']}"
        sections.append(
            section(
                loaded, heading, native_knob_words(knob), [real, side], marked=marked, guilty=guilty
            )
        )
    _write(path, row, native_words(row), sections)


def write_sweep_page(path: Path, folder: Path) -> None:
    from throttlecheck.sweep.tables import tables, without_constants

    rows = list(map(flat, read_rows(folder)))
    columns = [
        name for name in dict.fromkeys(name for row in rows for name in row) if name != "sha256"
    ]
    fixed = {
        name: rows[0].get(name)
        for name in columns[1:]
        if len(rows) > 1 and len({row.get(name) for row in rows}) == 1
    }
    shown = [(table.caption, *without_constants(table.rows)) for table in tables(read_rows(folder))]
    varying = [name for name in columns if name not in fixed]
    write_page(
        path, "sweep.html", title="Sweep", rows=rows, columns=varying, fixed=fixed, tables=shown
    )
