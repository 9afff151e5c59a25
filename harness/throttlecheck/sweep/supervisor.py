"""Runs tasks in a worker process, and ends it if a task passes its limits."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from throttlecheck.sweep.tasks import Limits, Task

_SECONDS_BETWEEN_LOOKS = 0.2


class _Worker:
    def __init__(self) -> None:
        # -P keeps a corpus in the current folder from standing in for a module.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "throttlecheck.sweep.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C goes to the sweep alone, so that no task is recorded as having failed.
            start_new_session=True,
        )
        self._breach: str | None = None

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            worker = psutil.Process(self.process.pid)
            return [worker, *worker.children(recursive=True)]
        return []

    def _mebibytes(self) -> float:
        total = 0
        for member in self._family():
            with suppress(psutil.Error):
                memory = member.memory_info()
                # A browser's processes share their program, which must not count once for each.
                total += memory.rss - getattr(memory, "shared", 0)
        return total / 2**20

    def kill(self) -> None:
        for member in self._family():
            with suppress(psutil.Error):
                member.kill()

    def _watch(self, limits: Limits, finished: threading.Event) -> None:
        deadline = time.monotonic() + limits.seconds
        while not self._breach and not finished.wait(_SECONDS_BETWEEN_LOOKS):
            if time.monotonic() > deadline:
                self._breach = f"it ran past the time limit of {limits.seconds} s"
            elif self._mebibytes() > limits.mebibytes:
                self._breach = f"it passed the memory limit of {limits.mebibytes} MiB"
        if self._breach:
            self.kill()

    def perform(self, task: Task) -> Any:
        """The result, or None if the worker died for no reason of ours."""
        assert self.process.stdin and self.process.stdout
        finished = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(task.limits, finished), daemon=True)
        watcher.start()
        result = None
        with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
            result = pickle.load(self.process.stdout)
        finished.set()
        watcher.join()
        if result is None or self._breach:
            self.close()
        return result or (self._breach and {"error": self._breach, "stopped": True})

    def close(self) -> None:
        """With its input closed a worker ends, and Playwright then ends the browser tidily."""
        with suppress(OSError):
            self.process.__exit__(None, None, None)


_workers: dict[int, _Worker] = {}
_closing = threading.Event()


def perform(task: Task) -> dict[str, Any]:
    """Each thread, here or in a Dask worker, keeps one worker process."""
    thread = threading.get_ident()
    # A second try tells a worker that something else killed from a project that kills workers.
    for _ in range(2):
        if _closing.is_set():
            break
        if thread not in _workers or _workers[thread].process.poll() is not None:
            _workers[thread] = _Worker()
        result = _workers[thread].perform(task)
        if isinstance(result, Exception):
            raise result
        if result:
            return dict(result)
    return {"error": "its worker died twice", "stopped": True}


def interrupt_workers() -> None:
    """Makes every `perform` under way return soon."""
    _closing.set()
    for worker in list(_workers.values()):
        with suppress(OSError):
            assert worker.process.stdin
            worker.process.stdin.close()


def close_workers() -> None:
    while _workers:
        _workers.popitem()[1].close()
    _closing.clear()
