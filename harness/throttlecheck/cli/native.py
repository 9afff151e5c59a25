"""Run projects in the editor on the real clock, as a child's computer would."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from throttlecheck.cli.batch import Row, chosen_editor, run_batch
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_page_option,
    add_run_options,
    check_run_options,
    count,
    script_for,
)
from throttlecheck.errors import SettingsError
from throttlecheck.words import counted, native_words, under_project

_MOST_SECONDS = 3600
_MOST_SLOWDOWN = 100


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--seconds",
        type=float,
        default=10,
        metavar="S",
        help="how long each run lasts (default: 10)",
    )
    add("--knob", action="append", choices=("hidden", "muted", "no-gate"), help="also run under it")
    add(
        "--repeats",
        type=count,
        default=3,
        metavar="N",
        help="reference runs, with a knob (default: 3)",
    )
    add("--cpu-slowdown", type=float, default=1, metavar="X", help="stand for a slower machine")
    add("--headed", action="store_true", help="show the browser's window")
    add(
        "--log",
        type=Path,
        metavar="FILE",
        help="write each frame of the first run as a line of JSON",
    )
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser, real_clock=True)


def work(job: Job) -> Row:
    from throttlecheck.analysis.knobs import KNOBS
    from throttlecheck.analysis.native import REFERENCE, native
    from throttlecheck.files import written_whole
    from throttlecheck.loading import load
    from throttlecheck.trace import trace_line

    options, editor = job.options, chosen_editor(job.options)
    log, page = job.output(options.log, ".jsonl"), job.output(options.html, ".html")
    loaded = load(job.path, editor)
    script = script_for(loaded, options, job.output(options.save_input, ".json"))
    knobs = {name: KNOBS[name] for name in options.knob or ()}
    timing = {name: vars(options)[name] for name in ("seconds", "repeats", "cpu_slowdown")}
    report, runs = native(loaded, options.settings, script, editor, knobs=knobs, **timing)
    first = runs[REFERENCE]
    if log:
        with written_whole(log) as file:
            for frame, work_ms in zip(first.frames, first.work_milliseconds, strict=True):
                line = trace_line(frame, last=frame is first.frames[-1]) | {
                    "work_ms": round(work_ms, 1)
                }
                file.write(json.dumps(line).encode() + b"\n")
    if page:
        from throttlecheck.report.pages import write_native_page

        settings = replace(options.settings, frames=len(first.frames))
        write_native_page(page, job.row(report), runs, loaded, settings, script)
    return report


def describe(row: Row) -> Iterator[str]:
    return under_project(row, native_words(row, explained=True))


def _moved(row: Row) -> bool:
    return any(knob["moved"] for knob in row["knobs"].values())


def summarise(rows: list[Row]) -> Iterator[str]:
    yield f"{counted(len(rows), 'project')} ran; a knob moved {sum(map(_moved, rows))}."


def main(options: argparse.Namespace) -> int:
    if not 0 < options.seconds <= _MOST_SECONDS:
        raise SettingsError(f"--seconds must be over 0 and at most {_MOST_SECONDS}")
    if not 1 <= options.cpu_slowdown <= _MOST_SLOWDOWN:
        raise SettingsError(f"--cpu-slowdown must be from 1 to {_MOST_SLOWDOWN}")
    # A browser's timer gives a frame every 33 ms, a little over 30 a second.
    options.frames = math.ceil(options.seconds * 1000 / 33)
    check_run_options(options)
    return run_batch(options, work, describe, summarise, _moved)
