"""Finds and ends the processes that we started."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

open_browsers: dict[Callable[[], None], int] = {}
"""For each browser, the function that closes it and the thread that uses it."""
is_worker = False
"""A worker does one project after another, and its browsers end with it. So it keeps them open."""


def family(pid: int) -> list[psutil.Process]:
    """The process, and then all that it started."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def kill(processes: list[psutil.Process]) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def browser_mark(thread: int) -> str:
    """An argument that Chromium ignores. It tells our browsers from a caller's own children."""
    return f"--throttlecheck-thread={thread}"


def browser_processes(thread: int) -> list[psutil.Process]:
    import psutil

    found = []
    for process in family(os.getpid()):
        with suppress(psutil.Error):
            if browser_mark(thread) in " ".join(process.cmdline()).split():
                found += family(process.pid)
    return list(dict.fromkeys(found))


def kill_browsers(thread: int) -> None:
    """Any thread may call it. Playwright then removes their profiles."""
    if thread in list(open_browsers.values()):
        kill(browser_processes(thread))


def close_browsers() -> None:
    """Those of this thread. An `Editor` starts a new one when it is next used."""
    for close, thread in list(open_browsers.items()):
        if thread == threading.get_ident():
            close()
