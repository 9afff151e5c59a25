"""Compare the engine with the real editor, frame by frame."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from throttlecheck.cli.batch import Row, chosen_editor, run_batch
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_page_option,
    add_run_options,
    check_run_options,
    script_for,
)
from throttlecheck.words import counted, diff_words, under_project


def add_options(parser: argparse.ArgumentParser) -> None:
    help_text = "save the traces, the inputs and the editor's screenshot, in a folder per project"
    parser.add_argument("--out", type=Path, metavar="DIR", help=help_text)
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser, seconds=None)


def work(job: Job) -> Row:
    from throttlecheck import api
    from throttlecheck.loading import load

    options, editor = job.options, chosen_editor(job.options)
    loaded = load(job.path, editor)
    script = script_for(loaded, options, job.output(options.save_input, ".json"))
    out = options.out and options.out / job.name
    page = job.output(options.html, ".html")
    row = job.row(api.diff(loaded, options.settings, script, editor=editor, out=out).to_json())
    if page:
        from throttlecheck.report.pages import write_diff_page

        write_diff_page(page, row, loaded, options.settings, script, editor)
    return row


def describe(row: Row) -> Iterator[str]:
    return under_project(row, diff_words(row))


def summarise(rows: list[Row]) -> Iterator[str]:
    from statistics import median

    verdicts = Counter(row["verdict"] for row in rows).most_common()
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts)
    yield f"{counted(len(rows), 'project')}: {tally}."
    yield f"In the median project, {median(row['coverage'] for row in rows):.0%} of blocks ran."


def main(options: argparse.Namespace) -> int:
    check_run_options(options)
    return run_batch(
        options, work, describe, summarise, lambda row: row["verdict"] in ("gate", "semantics")
    )
