"""Does a command's work on one project with each script of a set."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from throttlecheck.batch.submissions import Submission
from throttlecheck.batch.tasks import Failure, Row, Task
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import limits_for
from throttlecheck.errors import ProjectError
from throttlecheck.experiments.commands import kept_script
from throttlecheck.runners.summary import Summary
from throttlecheck.searching.sets import ScriptSet, combined, named, read_set, worst
from throttlecheck.settings import PROFILES
from throttlecheck.system.files import write_whole

FRAMES_FOR_A_SEARCH = 600
"""A search gets the time limit of a run of this length."""


def _with_script(job: Job, name: str, scripts: ScriptSet) -> Job:
    options, script, path = job.options, scripts[name], Path(name)
    if not options.input and options.command_name == "check":
        # The commands that `check` prints need a file to name.
        path = kept_script(script)
    settings = replace(script.applied_to(options.settings), player=PROFILES[options.profile].player)
    changes = {"settings": settings, "script": script.inputs, "input": path}
    return job._replace(options=argparse.Namespace(**vars(options) | changes))


def work_on_set(work: Callable[[Job], Row], job: Job, scripts: ScriptSet | None) -> Row:
    """Files are written for the worst script alone."""
    loaded, settings = job.load(), job.options.settings
    if scripts is None:
        from throttlecheck.searching.search import search

        scripts = named(search(loaded, settings).scripts)
    if job.options.command_name == "lint":
        # A loop is cleared only by all of the scripts together.
        options = argparse.Namespace(**vars(job.options) | {"set": scripts})
        row = work(job._replace(options=options, loaded=loaded))
        if path := job.outputs.get("--save-input"):
            write_whole(path, scripts[row["input"]].dump())
        return row
    outputs = {option: path for option, path in job.outputs.items() if option != "--save-input"}
    is_only = len(scripts) == 1
    summaries: list[Summary] = []
    plain = job._replace(
        loaded=loaded, outputs=outputs if is_only else {}, on_summary=summaries.append
    )
    rows = {name: work(_with_script(plain, name, scripts)) for name in scripts}
    chosen = worst(rows)
    if outputs and not is_only:
        rows[chosen] = work(_with_script(plain._replace(outputs=outputs), chosen, scripts))
    if path := job.outputs.get("--save-input"):
        write_whole(path, scripts[chosen].dump())
    return combined(rows, loaded.project, summaries)


def task_for_set(
    submission: Submission, work: Callable[[Job], Row], job: Job, files: list[Path] | None
) -> Task | Failure:
    try:
        job = job._replace(content=submission.read())
        scripts = None if files is None else read_set(files, job.options.settings)
    except ProjectError as error:
        return Failure(str(error))
    frames = sum(each.frames for each in scripts.values()) if scripts else FRAMES_FOR_A_SEARCH
    return Task(partial(work_on_set, work, job, scripts), limits_for(job.options, frames))
