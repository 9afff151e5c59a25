"""Runs tasks in a worker process, and ends it if a task passes its limits."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from throttlecheck.sweep.tasks import Task
from throttlecheck.watchdog import Watchdog, family, kill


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
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def perform(self, task: Task) -> Any:
        """The result, or None if the worker died for no reason of ours."""
        assert self.process.stdin and self.process.stdout
        pid, result = self.process.pid, None
        watchdog = Watchdog(task.limits, lambda: kill(family(pid)), pid)
        with watchdog, suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
            result = pickle.load(self.process.stdout)
        if result is None or watchdog.breach:
            self.close()
        return result or (watchdog.breach and {"error": watchdog.breach, "stopped": True})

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
