"""Run projects in the engine, or in the editor."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_run_options,
    add_steering_options,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted
from throttlecheck.report.words.printed import printed_values
from throttlecheck.report.words.run import end_values, how_much_ran
from throttlecheck.report.words.terminal import indented
from throttlecheck.trace import trace_line


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add("--trace", type=Path, metavar="FILE", help="write every frame as a line of JSON")
    add("--screenshot", type=Path, metavar="FILE", help="write the last frame's stage as a PNG")
    add(
        "--print",
        action="append",
        metavar="SPRITE",
        help="also print all that it and its clones end with, and say or play in the last frame",
    )
    add_editor_options(parser)
    add_run_options(parser)
    add_steering_options(parser)
    add_limit_options(parser)


def work(job: Job) -> Row:
    from throttlecheck import api

    loaded, printed = job.load(), job.options.print
    if unknown := set(printed or ()) - {each.name for each in loaded.project.sprites}:
        raise SettingsError(f"there is no sprite {min(unknown)} to print")
    result = api.run(
        loaded,
        job.options.settings,
        job.script(loaded),
        editor=job.editor,
        trace=job.outputs.get("--trace"),
        screenshot=job.outputs.get("--screenshot"),
        media=bool(printed),
    )
    job.on_summary(result.summary)
    details = {**trace_line(result.last, True), "printed": printed} if printed else {}
    return result.to_json() | details


def describe(row: Row) -> Iterator[str]:
    clones = sum(target["clone"] for target in row["targets"])
    ending = f", ending with {counted(clones, 'clone')}" if clones else ""
    yield f"{row['project']}: {counted(row['frame'], 'frame')}{ending}"
    yield from indented((*end_values(row), *printed_values(row), *how_much_ran(row)))


def main(options: argparse.Namespace) -> int:
    settle_options(options)
    call = Call(options)
    call.claim_each("--trace", options.trace, ".jsonl")
    call.claim_each("--screenshot", options.screenshot, ".png")
    return run_batch(call, work, describe, lambda rows: [f"{counted(len(rows), 'project')} ran."])
