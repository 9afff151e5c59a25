"""Search for input scripts that get a project to run as many of its blocks as can be."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job, as_row
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_run_options,
    asks_for_editor,
    commands_for,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted
from throttlecheck.report.search import search_words, write_search_page
from throttlecheck.report.words.terminal import under_project

SECONDS_PER_EFFORT = 600


def effort_number(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ValueError(text)
    return float(text)


effort_number.__name__ = "number over 0"


def add_effort_options(parser: argparse.ArgumentParser) -> None:
    help_text = "1, the default, is about 10 s of one core, and up to 30 for a large project"
    parser.add_argument("--effort", type=effort_number, metavar="X", help=help_text)
    add_limit_options(parser, usual=f"{SECONDS_PER_EFFORT} times the effort, and at least that")


def allow_time_for_effort(options: argparse.Namespace) -> None:
    options.effort = options.effort or 1.0
    seconds = math.ceil(SECONDS_PER_EFFORT * max(1, options.effort))
    options.time_limit = options.time_limit or seconds


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="write the scripts here; for several projects, in a folder each",
    )
    add("--html", type=Path, metavar="FILE", help="write a page of the scripts that never ran")
    add_editor_options(parser)
    add_run_options(parser)
    add_effort_options(parser)


def work(job: Job) -> Row:
    from throttlecheck import api
    from throttlecheck.searching.sets import named, write_set

    loaded = job.load()
    result = api.search(loaded, job.options.settings, effort=job.options.effort)
    row = as_row(job.project, result.to_json())
    if folder := job.outputs.get("--out"):
        folder = job.options.out if job.options.is_alone else folder
        write_set(folder, scripts := named(result.scripts))
        for each, name in zip(row["scripts"], scripts, strict=True):
            each["file"] = str(folder / name)
    if page := job.outputs.get("--html"):
        settings, effort = job.options.settings, f"--effort={job.options.effort:g}"
        given = commands_for(job.project, job.options).options(settings)
        write_search_page(page, row, loaded.project, [effort, *given])
    return row


def summarise(rows: list[Row]) -> Iterator[str]:
    mean = sum(row["coverage"] for row in rows) / len(rows)
    yield f"In {counted(len(rows), 'project')}, {mean:.1%} of blocks ran on average."


def main(options: argparse.Namespace) -> int:
    refuse(options, ["frames", "input", "save_input", "player"], "in a search")
    if asks_for_editor(options):
        raise SettingsError("a search runs in the engine; leave --gui and your own pins out")
    allow_time_for_effort(options)
    settle_options(options)
    call = Call(options)
    call.claim_each("--out", options.out, "")
    call.claim_each("--html", options.html, ".html")
    return run_batch(call, work, lambda row: under_project(row, search_words(row)), summarise)
