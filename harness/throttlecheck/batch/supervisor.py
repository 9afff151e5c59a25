"""Does tasks in worker processes, and ends a worker whose task passes its limits."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from throttlecheck.batch.tasks import Failure, Outcome, Task, retried
from throttlecheck.errors import SetupError
from throttlecheck.system.processes import family, kill
from throttlecheck.system.watchdog import Watchdog

_SECONDS_TO_END = 0.7
_DIED = Failure("its worker died, twice", "machine")


class _Worker:
    def __init__(self) -> None:
        # With -P, our own path comes first, so no pupil's file can stand in for a module.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "throttlecheck.batch.worker", *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C goes to the batch alone, so that no task is recorded as having failed.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def perform(self, task: Task) -> Outcome:
        process, work = self.process, pickle.dumps(task.work)
        assert process.stdin and process.stdout
        outcome: Outcome | SetupError = _DIED
        watchdog = Watchdog(task.limits, partial(family, process.pid), partial(_end, [self]))
        with watchdog, suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            pickle.dump(work, process.stdin)
            process.stdin.flush()
            outcome = pickle.load(process.stdout)
        if isinstance(outcome, SetupError):
            raise outcome
        if isinstance(outcome, Failure) and outcome.cause == "machine":
            _end([self])
            return Failure(watchdog.breach, "limits") if watchdog.breach else outcome
        return outcome


def _end(workers: Iterable[_Worker]) -> None:
    """With its input closed, a worker ends itself and its browser. One that cannot is killed."""
    processes = [worker.process for worker in workers]
    for process in processes:
        assert process.stdin
        with suppress(OSError):
            process.stdin.close()
    deadline = time.monotonic() + _SECONDS_TO_END
    for process in processes:
        try:
            process.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            kill(family(process.pid))
            process.wait()


class Supervisor:
    """Keeps one worker for each thread that calls it."""

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def perform(self, task: Task) -> Outcome:
        return retried(partial(self._perform_once, task))

    def _perform_once(self, task: Task) -> Outcome:
        thread = threading.get_ident()
        with self._lock:
            if self._is_closed:
                return _DIED
            if thread not in self._workers or self._workers[thread].process.poll() is not None:
                self._workers[thread] = _Worker()
        return self._workers[thread].perform(task)

    def close(self) -> None:
        """Also makes each `perform` that is under way return."""
        with self._lock:
            self._is_closed = True
        _end(self._workers.values())


_on_cluster = Supervisor()


def perform_on_cluster(task: Task) -> Outcome:
    return _on_cluster.perform(task)
