"""Runs a command over its projects and prints what comes back, in order."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias

from throttlecheck.cli.jobs import Job, jobs_for
from throttlecheck.cli.options import limits_from
from throttlecheck.errors import SetupError
from throttlecheck.loading import close_shared_editors, shared_editor
from throttlecheck.outcomes import result_or_error
from throttlecheck.watchdog import within
from throttlecheck.words import printable

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor

NOTHING_FOUND, FOUND, UNUSABLE, HOOKS_DO_NOT_FIT = range(4)

Row: TypeAlias = dict[str, Any]
Work: TypeAlias = Callable[[Job], Row]


def chosen_editor(options: argparse.Namespace) -> Editor:
    return shared_editor(options.release, options.gui, getattr(options, "headed", False))


def asks_for_editor(options: argparse.Namespace) -> bool:
    return bool(options.editor or options.gui or options.release)


def editor_if_asked(options: argparse.Namespace) -> Editor | None:
    return chosen_editor(options) if asks_for_editor(options) else None


def _limited(work: Work, job: Job) -> Row:
    if "time_limit" not in job.options:
        return work(job)
    with within(limits_from(job.options), close_shared_editors):
        return work(job)


def _row(work: Work, job: Job) -> Row:
    return job.row(result_or_error(partial(_limited, work), job))


def _rows(work: Work, jobs: list[Job], workers: int) -> Generator[Row, None, None]:
    if min(workers, len(jobs)) == 1:
        try:
            yield from (_row(work, job) for job in jobs)
        finally:
            close_shared_editors()
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(min(workers, len(jobs)), get_context("spawn"))
    try:
        yield from pool.map(partial(_row, work), jobs)
    except BrokenProcessPool as error:
        raise SetupError("a worker process was killed, perhaps for memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def results_of(work: Work, jobs: list[Job], workers: int) -> Iterator[Iterable[Row]]:
    """Ends the workers and the browser however the caller leaves; later, Playwright would hang."""
    with closing(_rows(work, jobs, workers)) as rows:
        if jobs[0].alone:
            yield rows
            return
        from tqdm import tqdm

        with tqdm(rows, total=len(jobs), unit="project", leave=False) as bar:
            yield bar


def _write(line: str, file: TextIO) -> None:
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(line, file)
    else:
        print(line, file=file)
    file.flush()


def run_batch(
    options: argparse.Namespace,
    work: Work,
    describe: Callable[[Row], Iterable[str]],
    summarise: Callable[[list[Row]], Iterable[str]],
    is_finding: Callable[[Row], bool] | None = None,
) -> int:
    jobs = jobs_for(options)
    status, usable = NOTHING_FOUND, []
    with results_of(work, jobs, options.jobs) as rows:
        for row in rows:
            if options.json:
                _write(json.dumps(row), sys.stdout)
            if "error" in row:
                status = UNUSABLE
                _write(printable(f"{row['project']}: {row['error']}"), sys.stderr)
                continue
            if not options.json:
                _write("\n".join(map(printable, describe(row))), sys.stdout)
                usable.append(row)
            if is_finding and is_finding(row):
                status = max(status, FOUND)
    if not jobs[0].alone and not options.json:
        unusable = [f"{len(jobs) - len(usable)} could not be used."] * (len(usable) < len(jobs))
        print("", *(summarise(usable) if usable else ()), *unusable, sep="\n")
    return status
