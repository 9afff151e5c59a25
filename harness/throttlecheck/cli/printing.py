"""Prints a call's rows as they arrive, and gives its exit status."""

import json
import sys
from collections.abc import Callable, Iterable

from throttlecheck.batch.progress import write_line
from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job
from throttlecheck.cli.status import exit_status
from throttlecheck.report.words.terminal import printable


def print_error(row: Row) -> None:
    write_line(printable(f"{row['project']}: {row['error']}"), sys.stderr)


def _set_words(row: Row) -> str:
    together = f"{row['coverage']:.0%} of blocks" if row["blocks"] else "no block"
    if row["inputs"] == 1:
        return f"{row['input']}, which runs {together}"
    return f"{row['input']}, the worst of {row['inputs']} scripts that together run {together}"


def run_batch(
    call: Call,
    work: Callable[[Job], Row],
    describe: Callable[[Row], Iterable[str]],
    summarise: Callable[[list[Row]], Iterable[str]],
    is_finding: Callable[[Row], bool] = lambda row: False,
) -> int:
    as_json = call.options.json
    usable, unusable, found = [], 0, False
    with call.rows(work) as rows:
        for row in rows:
            if as_json:
                write_line(json.dumps(row), sys.stdout)
            if "error" in row:
                unusable += 1
                print_error(row)
                continue
            found = found or is_finding(row)
            if not as_json:
                lines = list(describe(row))
                if "inputs" in row:
                    lines[0] = f"{lines[0].removesuffix(':')} ({_set_words(row)})"
                write_line("\n".join(map(printable, lines)), sys.stdout)
                usable.append(row)
    if not call.is_alone and not as_json:
        print("", *(summarise(usable) if usable else ()), sep="\n")
        if unusable:
            print(f"{unusable} could not be used.")
    return exit_status(unusable, found)
