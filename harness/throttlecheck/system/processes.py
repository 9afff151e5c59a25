"""Finds and ends the processes that we started."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

open_browsers: dict[Callable[[], None], int] = {}
"""For each browser, the function that closes it and the thread that uses it."""
is_worker = False
"""A worker does one project after another, and its browsers end with it. So it keeps them open."""


def if_reachable() -> AbstractContextManager[None]:
    """A process may have ended, or be closed to us. On Windows that can be a bare `OSError`."""
    import psutil

    return suppress(psutil.Error, OSError)


def family(pid: int) -> list[psutil.Process]:
    """The process, and then all that it started."""
    import psutil

    with if_reachable():
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with if_reachable():
            process.kill()


def browser_mark(thread: int) -> str:
    """An argument that Chromium ignores. It tells our browsers from a caller's own children."""
    return f"--throttlecheck-thread={thread}"


def browser_processes(thread: int) -> list[psutil.Process]:
    """Also those that are still starting."""
    found = []
    for process in family(os.getpid())[1:]:
        with if_reachable():
            if browser_mark(thread) in " ".join(process.cmdline()).split():
                found += family(process.pid)
    return list(dict.fromkeys(found))


def has_browser(thread: int) -> bool:
    """It saves listing the system's processes, which is slow, above all on Windows."""
    return thread in list(open_browsers.values())


def kill_browsers(thread: int) -> None:
    """Any thread may call it. Playwright then removes their profiles."""
    if has_browser(thread):
        kill(browser_processes(thread))


def close_browsers() -> None:
    """Those of this thread. An `Editor` starts a new one when it is next used."""
    for close, thread in list(open_browsers.items()):
        if thread == threading.get_ident():
            close()
