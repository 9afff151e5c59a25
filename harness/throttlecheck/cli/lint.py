"""Find, without running, the loops whose speed depends on what else is drawing."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job
from throttlecheck.cli.options import (
    RUN_OPTIONS,
    add_limit_options,
    add_run_options,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.report.words import caveat_words, counted, indented, listed

_HABITS = {"accumulates": "adds to", "sets": "sets"}
_CONFIRMED = {None: "", True: " (confirmed by running)", False: " (not seen in this run)"}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        dest="copy",
        type=Path,
        metavar="COPY",
        help="write a copy with a comment at each finding",
    )
    add("--all", action="store_true", help="also list the loops that only poll")
    add(
        "--confirm",
        action="store_true",
        help="check each finding by running, with the options below",
    )
    add_run_options(parser)
    add_limit_options(parser)


def work(job: Job) -> Row:
    from throttlecheck.linting.lint import lint
    from throttlecheck.runners.summary import caveats_of

    options, loaded, copy = job.options, job.load(), job.outputs.get("-o")
    findings = lint(loaded.project, options.all)
    if options.confirm:
        from throttlecheck.linting.confirm import confirm

        findings = confirm(findings, loaded, options.settings, job.script(loaded))
    if copy:
        from throttlecheck.linting.remarks import with_remarks
        from throttlecheck.system.files import write_whole

        write_whole(copy, with_remarks(loaded.project, findings))
    return {
        "findings": [finding.to_json() for finding in findings],
        "copy": copy and str(copy),
        **caveats_of(loaded.project),
    }


def describe(row: Row) -> Iterator[str]:
    findings = row["findings"]
    outcome = f"{counted(len(findings), 'loop')} whose speed depends on what else is drawing"
    yield f"{row['project']}: {outcome if findings else 'nothing found'}"
    for finding in findings:
        loop = finding["opcode"].removeprefix("control_").replace("_", " ")
        what = f'a "{loop}" loop' if finding["kind"] == "loop" else "a cycle of broadcasts"
        names = [part["name"] for part in finding["writes"] if part["name"]]
        does = f"{_HABITS[finding['habit']]} {names[0]}" if names else "only polls"
        if len(names) > 1:
            does += f" and writes {listed(names[1:])}"
        where = f'{finding["sprite"]}, "{finding["script"]}"'
        yield f"  {where}: {what} {does}{_CONFIRMED[finding['confirmed']]}"
    yield from indented(caveat_words(row))
    if row["copy"]:
        yield f"  wrote {row['copy']}"


def summarise(rows: list[Row]) -> Iterator[str]:
    counts = [len(row["findings"]) for row in rows]
    projects = f"{sum(map(bool, counts))} of {counted(len(rows), 'project')}"
    yield f"{counted(sum(counts), 'finding')} in {projects}."


def main(options: argparse.Namespace) -> int:
    if not options.confirm:
        refuse(options, RUN_OPTIONS, "without --confirm")
    settle_options(options)
    call = Call(options)
    with call.writing_copies(options.copy):
        return run_batch(call, work, describe, summarise, lambda row: bool(row["findings"]))
