"""Run projects in the engine, or in the editor."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from throttlecheck.cli.batch import Row, editor_if_asked, run_batch
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_run_options,
    check_run_options,
    script_for,
)
from throttlecheck.words import counted, end_values, how_much_ran, indented


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add("--trace", type=Path, metavar="FILE", help="write every frame as a line of JSON")
    add("--screenshot", type=Path, metavar="FILE", help="write the last frame's stage as a PNG")
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser, seconds=None)


def work(job: Job) -> Row:
    from throttlecheck import api
    from throttlecheck.loading import load

    options = job.options
    outputs = job.output(options.trace, ".jsonl"), job.output(options.screenshot, ".png")
    editor = editor_if_asked(options)
    loaded = load(job.path, editor)
    script = script_for(loaded, options, job.output(options.save_input, ".json"))
    result = api.run(
        loaded, options.settings, script, editor=editor, trace=outputs[0], screenshot=outputs[1]
    )
    return result.to_json()


def describe(row: Row) -> Iterator[str]:
    clones = sum(target["clone"] for target in row["targets"])
    ending = f", ending with {counted(clones, 'clone')}" * bool(clones)
    yield f"{row['project']}: {counted(row['frame'], 'frame')}{ending}"
    yield from indented((*end_values(row), *how_much_ran(row)))


def main(options: argparse.Namespace) -> int:
    check_run_options(options)
    return run_batch(
        options, work, describe, lambda rows: [f"{counted(len(rows), 'project')} ran."]
    )
