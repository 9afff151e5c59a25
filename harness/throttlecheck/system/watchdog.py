"""Watches the time and the memory that a piece of work takes."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from throttlecheck.errors import OverrunError
from throttlecheck.limits import Limits
from throttlecheck.system.processes import (
    browser_processes,
    close_browsers,
    has_browser,
    if_reachable,
    kill,
)

if TYPE_CHECKING:
    import psutil

_SECONDS_BEFORE_LOOKING = 0.6
"""Most runs are over by then, and never pay for importing psutil."""
_SECONDS_BETWEEN_LOOKS, _SECONDS_TO_STOP = 0.1, 3
_LOOKS_BETWEEN_LISTINGS = 20
"""Listing a process's children is slow."""


def _mebibytes(processes: list[psutil.Process]) -> float:
    total = 0
    for member in processes:
        with if_reachable():
            memory = member.memory_info()
            # A browser's processes share their program, which must not count once for each.
            total += memory.rss - getattr(memory, "shared", 0)
    return total / 2**20


class Watchdog:
    """Calls `stop` from another thread if a limit is passed inside its `with`."""

    def __init__(
        self, limits: Limits, watched: Callable[[], list[psutil.Process]], stop: Callable[[], None]
    ) -> None:
        self._limits, self._watched, self._stop = limits, watched, stop
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self.breach: str | None = None

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    def _watch(self) -> None:
        seconds, mebibytes = self._limits
        deadline = time.monotonic() + seconds
        for look in itertools.count():
            if self._finished.wait(_SECONDS_BETWEEN_LOOKS if look else _SECONDS_BEFORE_LOOKING):
                return
            if look % _LOOKS_BETWEEN_LISTINGS == 0:
                processes = self._watched()
            if time.monotonic() > deadline:
                self.breach = f"it ran past the time limit of {seconds:g} s"
            elif _mebibytes(processes) > mebibytes:
                self.breach = f"it passed the memory limit of {mebibytes} MiB"
            if self.breach:
                self._stop()
                # Python ignores an exception that comes in a finaliser.
                while not self._finished.wait(_SECONDS_TO_STOP):
                    self._stop()
                return


class _Stopped(KeyboardInterrupt):
    """Unwinds as Ctrl-C does, so that nothing swallows it and no half-written file stays."""


@contextmanager
def within(limits: Limits | None) -> Iterator[None]:
    """At a limit, closes this thread's browsers and raises `OverrunError` in it."""
    if limits is None:
        yield
        return
    thread = threading.get_ident()

    def watched() -> list[psutil.Process]:
        import psutil

        return [psutil.Process(), *(browser_processes(thread) if has_browser(thread) else ())]

    def stop() -> None:
        import ctypes

        browsers = browser_processes(thread)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread), ctypes.py_object(_Stopped)
        )
        # A thread that waits for its browser sees nothing until the browser ends.
        kill(browsers)

    watchdog = Watchdog(limits, watched, stop)
    try:
        with watchdog:
            yield
    except _Stopped:
        close_browsers()
        raise OverrunError(watchdog.breach) from None
