"""Find out whether a project's result depends on the throttle, where and why."""

import argparse
import shlex
from collections import Counter
from collections.abc import Iterator

from throttlecheck.cli.batch import Row, editor_if_asked, run_batch
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_page_option,
    add_run_options,
    as_arguments,
    check_run_options,
    script_for,
)
from throttlecheck.words import check_words, counted, indented


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    knobs = "hidden, muted, budget, no-gate, paced (default: all five), or FILE.py:FUNCTION"
    add("--knob", action="append", metavar="NAME", help=knobs)
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add(
        "--brief",
        action="store_true",
        help="skip the extra runs that find the script and its pacers",
    )
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser, seconds=None)


def work(job: Job) -> Row:
    from throttlecheck import api
    from throttlecheck.loading import load

    options = job.options
    editor = editor_if_asked(options)
    loaded = load(job.path, editor)
    script = script_for(loaded, options, job.output(options.save_input, ".json"))
    result = api.check(
        loaded,
        options.settings,
        script,
        knobs=options.knob,
        editor=editor,
        explain=not options.brief,
    )
    row = job.row(result.to_json())
    for name, knob in result.knobs.items():
        path = f"./{job.path}" if str(job.path).startswith("-") else str(job.path)
        command = ["throttlecheck", "run", path, *["--editor"] * options.editor]
        command += ["--gui"] * options.gui
        command += [
            f"--{key}={vars(options)[key]}" for key in ("release", "input") if vars(options)[key]
        ]
        row["knobs"][name]["reproduce"] = knob.frame and {
            side: shlex.join([*command, *as_arguments(settings, knob.frame, options.profile)])
            for side, settings in (("reference", options.settings), ("knob", knob.settings))
        }
    if page := job.output(options.html, ".html"):
        from throttlecheck.report.pages import write_check_page

        write_check_page(page, row, result, loaded, options.settings, script, editor)
    return row


def describe(row: Row) -> Iterator[str]:
    yield f"{row['project']}:"
    yield from indented(check_words(row, explained=True))


def _moved(row: Row) -> list[str]:
    return [name for name, knob in row["knobs"].items() if knob["verdict"] == "rate-sensitive"]


def summarise(rows: list[Row]) -> Iterator[str]:
    moved = Counter(name for row in rows for name in _moved(row))
    tally = ", ".join(f"{name} {moved[name]}" for name in rows[0]["knobs"])
    yield f"Of {counted(len(rows), 'project')}, rate-sensitive under: {tally}."


def main(options: argparse.Namespace) -> int:
    from throttlecheck.analysis.knobs import knob_named

    check_run_options(options)
    for name in options.knob or ():
        knob_named(name)
    return run_batch(options, work, describe, summarise, lambda row: bool(_moved(row)))
