"""Find out whether a project's result depends on the throttle, where and why."""

import argparse
from collections import Counter
from collections.abc import Iterator

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job, as_row
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_page_option,
    add_run_options,
    commands_for,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.phrases import counted
from throttlecheck.report.words.check import check_words
from throttlecheck.report.words.terminal import indented
from throttlecheck.runners.choice import runner_for
from throttlecheck.system.files import write_whole


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    knobs = (
        "hidden, muted, budget, no-gate, paced (default: those five), order, or FILE.py:FUNCTION"
    )
    add("--knob", action="append", metavar="NAME", help=knobs)
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add(
        "--brief",
        action="store_true",
        help="skip the extra runs that find the cause, the script and its pacers",
    )
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser)


def work(job: Job) -> Row:
    from throttlecheck import api
    from throttlecheck.runners.trial import Trial

    options, loaded = job.options, job.load()
    given = loaded, options.settings, job.script(loaded)
    result = api.check(*given, knobs=options.knob, editor=job.editor, explain=not options.brief)
    job.on_summary(result.summary)
    trial = Trial(*given, runner_for(job.editor))
    commands = commands_for(job.project, options).playing(trial)
    row = as_row(job.project, result.to_json(commands))
    if page := job.outputs.get("--html"):
        from throttlecheck.report.pages import check_page

        write_whole(page, check_page(row, result, trial, commands))
    return row


def describe(row: Row) -> Iterator[str]:
    yield f"{row['project']}:"
    yield from indented(check_words(row, explained=True))


def _moved(row: Row) -> list[str]:
    return [name for name, knob in row["knobs"].items() if knob["end"]]


def summarise(rows: list[Row]) -> Iterator[str]:
    moved = Counter(name for row in rows for name in _moved(row))
    tally = ", ".join(f"{name} {moved[name]}" for name in rows[0]["knobs"] if name != "order")
    parts = [f"rate-sensitive under: {tally}"] * bool(tally)
    parts += [f"order-sensitive: {moved['order']}"] * ("order" in rows[0]["knobs"])
    yield f"Of {counted(len(rows), 'project')}, {'; '.join(parts)}."


def main(options: argparse.Namespace) -> int:
    from throttlecheck.experiments.knobs import knob_named

    settle_options(options)
    for name in options.knob or ():
        knob_named(name)
    call = Call(options)
    call.claim_each("--html", options.html, ".html")
    return run_batch(call, work, describe, summarise, lambda row: bool(_moved(row)))
