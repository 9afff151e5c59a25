"""Hands tasks to this process, to local workers or to a Dask cluster, a few at a time."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial
from typing import TYPE_CHECKING

from throttlecheck.batch.tasks import Failure, Outcome, Task, attempt, retried
from throttlecheck.errors import SetupError
from throttlecheck.system.processes import close_browsers
from throttlecheck.system.watchdog import within

if TYPE_CHECKING:
    from concurrent.futures import Future

type _Submit = Callable[[Task], "Future[Outcome]"]

_QUEUED_PER_WORKER = 4


def inline(task: Task | Failure) -> Outcome:
    """For a call with one project, which has no others to protect and should start quickly."""
    if isinstance(task, Failure):
        return task
    try:
        # What the user's own code prints must not mix with the results.
        with redirect_stdout(sys.stderr):
            return retried(partial(attempt, within(task.limits)(task.work)))
    finally:
        close_browsers()


@contextmanager
def _local(jobs: int) -> Iterator[tuple[_Submit, int]]:
    from concurrent.futures import ThreadPoolExecutor

    from throttlecheck.batch.supervisor import Supervisor

    with ThreadPoolExecutor(jobs) as pool, closing(Supervisor()) as supervisor:
        yield lambda task: pool.submit(supervisor.perform, task), jobs


@contextmanager
def _cluster(address: str) -> Iterator[tuple[_Submit, int]]:
    from throttlecheck.batch.supervisor import perform_on_cluster

    try:
        from distributed import Client
    except ImportError as error:
        raise SetupError('--scheduler needs Dask; install it with pip install ".[dask]"') from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {address}; check the address") from error
    with client:
        if not client.nthreads():
            waiting = f"Waiting for a worker to join. Start one with `dask worker {address}`."
            print(waiting, file=sys.stderr, flush=True)
            client.wait_for_workers(1)
        submit = client.get_executor(pure=False).submit
        yield partial(submit, perform_on_cluster), sum(client.nthreads().values())


def as_finished[Key](
    tasks: Iterable[tuple[Key, Task | Failure]], jobs: int, scheduler: str | None = None
) -> Generator[tuple[Key, Outcome]]:
    """Each task's key and outcome. Closing the generator ends the workers."""
    from concurrent.futures import FIRST_COMPLETED, wait

    running: dict[Future[Outcome], Key] = {}

    def finished(down_to: int) -> Iterator[tuple[Key, Outcome]]:
        while len(running) > down_to:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    with _cluster(scheduler) if scheduler else _local(jobs) as (submit, workers):
        for key, task in tasks:
            if isinstance(task, Failure):
                yield key, task
            else:
                running[submit(task)] = key
                yield from finished(down_to=_QUEUED_PER_WORKER * workers)
        yield from finished(down_to=0)


def in_order(tasks: Iterable[Task | Failure], jobs: int) -> Generator[Outcome]:
    early: dict[int, Outcome] = {}
    wanted = 0
    with closing(as_finished(enumerate(tasks), jobs)) as outcomes:
        for place, outcome in outcomes:
            early[place] = outcome
            while wanted in early:
                yield early.pop(wanted)
                wanted += 1
