"""Search for an input on which an edited project parts from its original."""

import argparse
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job, as_row
from throttlecheck.cli.options import (
    add_editor_options,
    add_page_option,
    add_run_options,
    commands_for,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.cli.search import add_effort_options, allow_time_for_effort
from throttlecheck.errors import ProjectError
from throttlecheck.inputs import SeededScript
from throttlecheck.phrases import counted
from throttlecheck.report.words.compare import compare_words
from throttlecheck.report.words.terminal import under_project
from throttlecheck.settings import OBSERVERS
from throttlecheck.system.files import write_whole

if TYPE_CHECKING:
    from throttlecheck.comparing.pair import Pair
    from throttlecheck.experiments.commands import RunCommands


def add_observe_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--observe",
        choices=OBSERVERS,
        help="everything (the default), what a player sees and hears, or the end state",
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the project before the edit")
    add_observe_option(parser)
    parser.add_argument(
        "--editor", action="store_true", help="play the input that is found in the real editor too"
    )
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser)
    add_effort_options(parser)


def command_for(old: str, new: RunCommands, pair: Pair, script: SeededScript) -> str:
    """It repeats a difference. `new.input` is the file of `script`."""
    options = [f"--observe={pair.observe}"] * (pair.observe != OBSERVERS[0])
    options += new.options(script.applied_to(pair.settings))
    return shlex.join(
        ["throttlecheck", "compare", new._replace(project=old).path, new.path, *options]
    )


def work(job: Job) -> Row:
    from throttlecheck.comparing.compare import compare
    from throttlecheck.comparing.pair import Pair
    from throttlecheck.experiments.commands import kept_script
    from throttlecheck.report.comparison import compare_page, worded
    from throttlecheck.runners.choice import runner_for

    options, settings = job.options, job.options.settings
    old, new = job._replace(content=options.old_content).load(), job.load()
    pair = Pair(old, new, settings, options.observe or OBSERVERS[0])
    script = SeededScript(settings.seed, settings.frames, job._replace(outputs={}).script(old))
    given = [script] if options.input else None
    result = compare(pair, options.effort, given, runner_for(job.editor))
    row = as_row(job.project, worded(result, pair))
    row |= {"editor": bool(job.editor), "reproduce": None}
    if result.input:
        script = result.input
        if path := job.outputs.get("--save-input"):
            write_whole(path, script.dump())
        commands = commands_for(job.project, options)._replace(
            input=str(path or kept_script(script))
        )
        row["reproduce"] = command_for(str(options.old), commands, pair, script)
    if page := job.outputs.get("--html"):
        write_whole(page, compare_page(row, str(options.old), result, pair, script))
    return row


def summarise(rows: list[Row]) -> Iterator[str]:
    same = sum(row["verdict"] == "same" for row in rows)
    yield f"{counted(len(rows), 'project')}: {same} same, {len(rows) - same} differs."


def main(options: argparse.Namespace) -> int:
    from throttlecheck.runners.loading import load, read_source
    from throttlecheck.system.watchdog import within

    refuse(options, ["player"], "in compare, which finds its own inputs")
    if options.input:
        refuse(options, ["effort"], "with --input")
    allow_time_for_effort(options)
    settle_options(options)
    try:
        if options.old.is_dir():
            raise ProjectError("OLD must be one project; only NEW can be a folder")
        options.old_content = read_source(options.old)
        with within(options.limits):
            load(options.old_content, release=options.settings.release)
    except ProjectError as error:
        raise ProjectError(f"{options.old}: {error}") from error
    call = Call(options, options.old)
    call.claim_each("--html", options.html, ".html")
    return run_batch(
        call,
        work,
        lambda row: under_project(row, compare_words(row)),
        summarise,
        lambda row: row["verdict"] == "differs",
    )
