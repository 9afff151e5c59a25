"""Run projects in the editor on the real clock, as a child's computer would."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job, as_row
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_page_option,
    add_run_options,
    count,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.errors import SettingsError
from throttlecheck.report.words import counted, native_words, under_project

_MOST_SECONDS = 3600
_MOST_SLOWDOWN = 100
_SPARE_SECONDS, _SLACK = 120, 4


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
    add_limit_options(parser, usual=f"{_SPARE_SECONDS}, and {_SLACK} times the length of its runs")


def work(job: Job) -> Row:
    from throttlecheck.checking.knobs import KNOBS
    from throttlecheck.native.measure import REFERENCE, native
    from throttlecheck.system.files import written_whole
    from throttlecheck.trace import trace_line

    options, loaded = job.options, job.load()
    editor, script = options.chosen_editor.shared(), job.script(loaded)
    log, page = job.outputs.get("--log"), job.outputs.get("--html")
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
        write_native_page(page, as_row(job.project, report), runs, loaded, settings, script)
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
    if not options.knob:
        refuse(options, ["repeats"], "without --knob")
    options.repeats = options.repeats or 3
    runs = options.repeats + len(options.knob) if options.knob else 1
    options.time_limit = options.time_limit or _SPARE_SECONDS + _SLACK * runs * options.seconds
    settle_options(options, needs_editor=True)
    call = Call(options)
    call.claim_each("--log", options.log, ".jsonl")
    call.claim_each("--html", options.html, ".html")
    return run_batch(call, work, describe, summarise, _moved)
