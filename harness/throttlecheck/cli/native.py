"""Run projects in the editor on the real clock, as a child's computer would."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job, as_row
from throttlecheck.cli.options import (
    RUN_OPTIONS,
    add_editor_options,
    add_limit_options,
    add_page_option,
    add_run_options,
    count,
    refuse,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.cli.real_clock import (
    REAL_KNOBS,
    USUAL_TIME_LIMIT,
    add_real_clock_options,
    settle_real_clock,
)
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted
from throttlecheck.report.words.native import native_words
from throttlecheck.report.words.terminal import printable, under_project
from throttlecheck.system.files import write_whole, written_whole

_RUNS_PER_PAIR = 10
"""For the time limit: the engine may take this much longer over a run that free-ran."""


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--record", type=Path, metavar="FILE", help="save the first run, for `diff` to replay")
    help_text = "measure this machine for `--computer`, and run no project"
    add("--calibrate", type=Path, metavar="FILE", help=help_text)
    add("--knob", action="append", choices=REAL_KNOBS, help="also run under it")
    add(
        "--repeats",
        type=count,
        metavar="N",
        help="real runs under each knob, whose verdicts must agree (default: 1)",
    )
    add(
        "--log",
        type=Path,
        metavar="FILE",
        help="write each frame of the first run as a line of JSON",
    )
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser, paths="*", real_clock=True)
    add_real_clock_options(parser)
    add_limit_options(parser, usual=USUAL_TIME_LIMIT)


def work(job: Job) -> Row:
    from throttlecheck.experiments.knobs import KNOBS
    from throttlecheck.native.measure import REFERENCE, native
    from throttlecheck.trace import trace_line

    options, loaded = job.options, job.load()
    editor, script = options.chosen_editor.shared(), job.script(loaded)
    log, page = job.outputs.get("--log"), job.outputs.get("--html")
    knobs = {name: KNOBS[name] for name in options.knob or ()}
    timing = {name: vars(options)[name] for name in ("seconds", "repeats", "cpu_slowdown")}
    saved, given = job.outputs.get("--record"), (loaded, options.settings, script, editor)
    report, runs = native(*given, knobs=knobs, record=bool(saved), every_state=bool(page), **timing)
    first = runs[REFERENCE]
    if saved:
        write_whole(saved, first.recording())
    if log:
        with written_whole(log) as file:
            for frame, work_ms in zip(first.frames, first.work_milliseconds, strict=True):
                line = trace_line(frame, last=frame is first.frames[-1]) | {
                    "work_ms": round(work_ms, 1)
                }
                file.write(json.dumps(line).encode() + b"\n")
    if page:
        from throttlecheck.report.pages import native_page
        from throttlecheck.runners.engine import ENGINE
        from throttlecheck.runners.trial import Trial

        settings = replace(options.settings, frames=len(first.frames))
        trial = Trial(loaded, settings, script, ENGINE)
        write_whole(page, native_page(as_row(job.project, report), runs, trial))
    return report


def describe(row: Row) -> Iterator[str]:
    return under_project(row, native_words(row, explained=True))


def _moved(row: Row) -> bool:
    return any(knob["moved"] for knob in row["knobs"].values())


def summarise(rows: list[Row]) -> Iterator[str]:
    yield f"{counted(len(rows), 'project')} ran; a knob moved {sum(map(_moved, rows))}."
    if undecided := sum(any(knob["reason"] for knob in row["knobs"].values()) for row in rows):
        yield f"For {undecided}, a knob was inconclusive."


def _calibrate(options: argparse.Namespace) -> int:
    from throttlecheck.native.calibrate import calibrate

    if options.paths:
        raise SettingsError("--calibrate runs probes of its own; leave the projects out")
    others = "record", "knob", "repeats", "log", "html", "seconds", "jobs"
    refuse(options, [*RUN_OPTIONS, *others], "with --calibrate")
    settle_real_clock(options)
    with written_whole(options.calibrate) as file:
        file.write(calibrate(options.chosen_editor.shared(), options.cpu_slowdown))
    print(printable(f"Wrote {options.calibrate}. Give it to a command as --computer."))
    return 0


def main(options: argparse.Namespace) -> int:
    if options.calibrate:
        return _calibrate(options)
    if not options.paths:
        raise SettingsError("name a project or a folder of them")
    if options.player == "hand":
        refuse(options, ["html"], "with --player hand, whose window has closed by then")
    if not options.knob:
        refuse(options, ["repeats"], "without --knob")
    options.repeats = options.repeats or 1
    runs = 1 + _RUNS_PER_PAIR * options.repeats * len(options.knob or ())
    settle_real_clock(options, runs)
    call = Call(options)
    call.claim_each("--record", options.record, ".recording")
    call.claim_each("--log", options.log, ".jsonl")
    call.claim_each("--html", options.html, ".html")
    return run_batch(call, work, describe, summarise, _moved)
