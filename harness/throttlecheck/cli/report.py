"""One page for a class's projects: which loops depend on speed, what to ask, and a repair."""

import argparse
import json
import os
import shlex
from functools import partial
from pathlib import Path, PurePath

from throttlecheck.batch.submissions import Submission
from throttlecheck.batch.tasks import Failure, Row, Task
from throttlecheck.cli.jobs import Call, outcomes_of, task_for
from throttlecheck.cli.options import (
    add_batch_options,
    add_limit_options,
    commands_for,
    settle_options,
)
from throttlecheck.cli.status import exit_status
from throttlecheck.phrases import counted
from throttlecheck.report.words.terminal import printable, typeable

_USUAL_SECONDS = 600


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        default=Path("throttlecheck-report"),
        metavar="DIR",
        help="default: %(default)s",
    )
    add("--name", metavar="TEXT", help="the class's name (default: that of its folder)")
    add(
        "--player",
        metavar="NAME",
        help="idle, keys, explore, search (the default), or FILE.py:FUNCTION",
    )
    add("--input", type=Path, metavar="PATH", help="an input script, or a folder of them")
    add_batch_options(parser)
    add_limit_options(parser, usual=_USUAL_SECONDS)


def _class_name(call: Call) -> str:
    """That of the folder or zip file that holds all that the call named."""
    projects = set(call.paths)
    folders = [(each.parent if each in projects else each).resolve() for each in call.options.paths]
    try:
        return Path(os.path.commonpath(folders)).name.removesuffix(".zip") or "Class"
    except ValueError:
        return "Class"


def _command(options: argparse.Namespace) -> str:
    """As far as it decides the verdicts."""
    play = f"--input={options.input}" if options.input else f"--player={options.player}"
    return typeable(shlex.join(["throttlecheck", "report", *map(str, options.paths), play]))


def _as_json(line: Row) -> str:
    findings = [{k: v for k, v in each.items() if k != "blocks"} for each in line["findings"]]
    shown = {name: value for name, value in line.items() if name != "thumbnail" and value != []}
    return json.dumps(shown | {"findings": findings})


def main(options: argparse.Namespace) -> int:
    from throttlecheck.report.examination import examine, mend
    from throttlecheck.report.teacher import INPUTS, PAGE, paths_for, publishing

    if not options.input:
        options.player = options.player or "search"
    settle_options(options)
    call, page, settings = Call(options), options.out / PAGE, options.settings
    for path in (page, *(p for name in call.names for p in paths_for(options.out, name).values())):
        call.claim("--out", path)
    named = list(zip(call.submissions, call.names, strict=True))
    sets = call.script_files() if options.has_sets else [None] * len(named)

    def task(each: Submission, name: PurePath, files: list[Path] | None) -> Task | Failure:
        commands = commands_for(str(each.path), options)._replace(
            scripts_folder=options.out / INPUTS
        )
        given = name.as_posix(), settings, options.script, files, commands
        return task_for(each, partial(examine, *given), options)

    tasks = (task(*each, files) for each, files in zip(named, sets, strict=True))
    to_mend = []
    with publishing(page, options.name or _class_name(call), _command(options)) as report:
        with outcomes_of(tasks, len(named), options.jobs) as outcomes:
            for (submission, name), outcome in zip(named, outcomes, strict=True):
                line = report.add(submission.path, name, outcome)
                if line["outcome"] == "depends" and not isinstance(outcome, Failure):
                    work = partial(mend, outcome["findings"], outcome["plays"])
                    to_mend.append((line, submission, work))
        if to_mend:
            tasks = (task_for(submission, work, options) for _, submission, work in to_mend)
            with outcomes_of(tasks, len(to_mend), options.jobs) as outcomes:
                for (line, *_), outcome in zip(to_mend, outcomes, strict=True):
                    report.add_repairs(line, outcome)
    verdicts = [line["outcome"] for line in report.lines]
    if options.json:
        print(*map(_as_json, report.lines), sep="\n")
    else:
        found = f"speed changes {verdicts.count('depends')}"
        if open_cases := sum(each not in ("depends", "steady") for each in verdicts):
            found += f", and {open_cases} could not be checked in full"
        print(printable(f"{counted(len(verdicts), 'project')}; {found}. Open {page}"))
    return exit_status("unusable" in verdicts, "depends" in verdicts)
