"""Hands a sweep's tasks to local workers or to a Dask cluster, a few at a time."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from throttlecheck import __version__
from throttlecheck.errors import ProjectError, SetupError
from throttlecheck.project.load import read_file
from throttlecheck.sweep import supervisor
from throttlecheck.sweep.store import Store
from throttlecheck.sweep.tasks import Recipe, Task, file_hash
from throttlecheck.watchdog import Limits

_QUEUED_PER_WORKER = 4


@contextmanager
def _local(jobs: int) -> Iterator[tuple[Executor, int]]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool, jobs
    finally:
        supervisor.interrupt_workers()
        pool.shutdown(cancel_futures=True)
        supervisor.close_workers()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise SetupError('--scheduler needs Dask; install it with pip install ".[dask]"') from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {address}; check the address") from error
    with client:
        client.wait_for_workers(1)
        yield client.get_executor(pure=False), sum(client.nthreads().values())


class Sweep:
    """Use it with `closing`. `run` does what is missing; `rows` then gives every result."""

    def __init__(
        self, paths: Sequence[Path], recipes: Sequence[Recipe], limits: Limits, folder: Path
    ) -> None:
        self._paths, self._recipes, self._limits = paths, recipes, limits
        self._store = Store(folder)
        self._hashes: list[str | ProjectError] = []

    def close(self) -> None:
        self._store.close()

    def _finished(self, key: str) -> dict[str, Any] | None:
        """A task that was stopped is tried again under other limits."""
        return self._store.get(key) or self._store.get(f"{key} {self._limits}")

    def _tasks(self) -> Iterator[tuple[str, Task] | None]:
        """One item for each row: None where there is nothing to do."""
        self._hashes.clear()
        for path in self._paths:
            try:
                content = read_file(path)
            except ProjectError as error:
                self._hashes.append(ProjectError(str(error)))
                yield from [None] * len(self._recipes)
                continue
            self._hashes.append(content_hash := file_hash(content))
            for recipe in self._recipes:
                key = recipe.key(content_hash)
                yield None if self._finished(key) else (key, Task(content, recipe, self._limits))

    def run(self, jobs: int, scheduler: str | None = None) -> None:
        running: dict[Future[dict[str, Any]], str] = {}
        progress = tqdm(total=len(self._paths) * len(self._recipes), unit="row", leave=False)

        def collect(down_to: int) -> None:
            while len(running) > down_to:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    key, result = running.pop(future), future.result()
                    self._store.put(
                        f"{key} {self._limits}" if result.pop("stopped", False) else key, result
                    )
                    progress.update()

        with (
            _cluster(scheduler) if scheduler else _local(jobs) as (executor, workers),
            closing(progress),
        ):
            for item in self._tasks():
                if item is None or item[0] in running.values():
                    progress.update()
                    continue
                running[executor.submit(supervisor.perform, item[1])] = item[0]
                collect(down_to=_QUEUED_PER_WORKER * workers)
            collect(down_to=0)

    def rows(self) -> Iterator[dict[str, Any]]:
        for path, content_hash in zip(self._paths, self._hashes, strict=True):
            for recipe in self._recipes:
                unread = isinstance(content_hash, ProjectError)
                result = (
                    {"error": str(content_hash)}
                    if unread
                    else self._finished(recipe.key(str(content_hash)))
                )
                assert result is not None
                yield {
                    "project": str(path),
                    **recipe.columns(),
                    "sha256": None if unread else content_hash,
                    "tool": __version__,
                    "scratch": recipe.release.name if recipe.release else None,
                    "browser": result.pop("browser", None),
                    "error": result.pop("error", None),
                    "result": result,
                }


@contextmanager
def passing_sweep(
    paths: Sequence[Path], recipes: Sequence[Recipe], limits: Limits, jobs: int
) -> Iterator[Iterator[dict[str, Any]]]:
    """The rows of a sweep that keeps nothing afterwards."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Sweep(paths, recipes, limits, Path(folder))) as sweep,
    ):
        sweep.run(jobs)
        yield sweep.rows()
