"""One page for a class's projects: a picture, a sentence and an annotated copy for each."""

import argparse
import json
from pathlib import Path

from throttlecheck.cli.jobs import Call, outcomes_of, task_for
from throttlecheck.cli.options import add_batch_options, add_limit_options, settle_options
from throttlecheck.cli.status import exit_status
from throttlecheck.limits import Limits
from throttlecheck.report.words import counted, printable


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        default=Path("throttlecheck-report"),
        metavar="DIR",
        help="default: %(default)s",
    )
    add_batch_options(parser)
    add_limit_options(parser, usual=Limits().seconds)


def main(options: argparse.Namespace) -> int:
    from throttlecheck.report.teacher import examine, publish

    settle_options(options)
    call, page = Call(options), options.out / "index.html"
    call.claim("--out", page)
    copies = [options.out / "annotated" / f"{name}.sb3" for name in call.names]
    for copy in copies:
        call.claim("--out", copy)
    tasks = (task_for(each, examine, options) for each in call.submissions)
    with outcomes_of(tasks, len(copies), options.jobs) as examined:
        lines = publish(page, zip(call.paths, copies, examined, strict=True))
    outcomes = [line["outcome"] for line in lines]
    if options.json:
        for line in lines:
            print(
                json.dumps(
                    {name: value for name, value in line.items() if name != "thumbnail" and value}
                )
            )
    else:
        found = f"speed changes {outcomes.count('depends')}"
        print(printable(f"{counted(len(lines), 'project')}; {found}. Open {page}"))
    return exit_status("unusable" in outcomes, "depends" in outcomes)
