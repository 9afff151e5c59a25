"""One Scratch release in one browser, with a new VM and renderer for each run."""

import atexit
import base64
import json
import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from functools import cache
from pathlib import Path
from typing import Any, Self

from playwright.sync_api import BrowserContext, Page, ViewportSize
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from throttlecheck import limits
from throttlecheck.editor.bundles import bundle_files, script_name
from throttlecheck.editor.chromium import chromium, first_line, is_interrupted
from throttlecheck.editor.pins import Release, pinned_release
from throttlecheck.editor.server import Server
from throttlecheck.errors import (
    BrowserError,
    EditorError,
    HookError,
    LimitError,
    SetupError,
    ThrottleCheckError,
)
from throttlecheck.system.files import shipped_folder
from throttlecheck.system.processes import open_browsers

_STAGE = ViewportSize(width=480, height=360)
_LAPTOP = ViewportSize(width=1366, height=768)
_HOOK_FAILURE = "hook does not fit: "
_CONVERTED = "throttlecheck: converted"
_RUNS_PER_PAGE = 200
"""Bounds whatever a release leaks."""


@contextmanager
def _browser_faults() -> Iterator[None]:
    """The page catches its own errors, so whatever Playwright raises is about the browser."""
    try:
        yield
    except ThrottleCheckError:
        raise
    except Exception as error:
        raise BrowserError(f"the browser died: {first_line(error)}") from error


class EditorPage:
    """Calls into `instrumentation/main.js`."""

    def __init__(self, page: Page, release: str, sources: dict[str, Any]) -> None:
        self.page = page
        self._release, self._sources = release, sources

    def call(self, method: str, *arguments: object) -> Any:
        # One JSON text crosses much faster than Playwright's own encoding of values.
        with _browser_faults():
            answer = self.page.evaluate("text => call(text)", json.dumps([method, *arguments]))
        if "failure" not in answer:
            return answer.get("value")
        reason = answer["failure"].partition("\n")[0][:300]
        if answer.get("kind") == "SetupError":
            raise SetupError(f"Scratch {self._release} does not load: {reason}")
        if answer.get("kind") == "BrowserError":
            raise BrowserError(f"the browser failed: {reason}")
        if _HOOK_FAILURE in reason:
            raise HookError(self._release, reason.partition(_HOOK_FAILURE)[2])
        raise EditorError(f"the editor failed: {reason}")

    def start(self, method: str, options: Mapping[str, Any]) -> Any:
        """For a method that loads Scratch and the project."""
        return self.call(method, {**self._sources, **options})


class Editor:
    """The browser starts when first needed, and again if it dies. Use it with `with`."""

    def __init__(
        self, release: str | Path | Release | None = None, gui: bool = False, headed: bool = False
    ) -> None:
        """`release` is a pinned version or the path of a pin. `gui` hosts the whole editor."""
        self.release = release if isinstance(release, Release) else pinned_release(release, gui)
        self._scripts = (self.release.gui,) if gui and self.release.gui else self.release.packages
        self._gui, self._headed = gui, headed
        self._resources = ExitStack()
        self._started: tuple[Server, BrowserContext] | None = None
        self._idle: list[tuple[Page, int]] = []
        """Pages that have Scratch's code loaded, and how many runs each has served."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        atexit.unregister(self.close)
        open_browsers.pop(self.close, None)
        self._started = None
        self._idle.clear()
        self._resources.close()

    def _start(self) -> tuple[Server, BrowserContext]:
        if self._started and (browser := self._started[1].browser) and browser.is_connected():
            return self._started
        self.close()
        context = self._resources.enter_context(
            chromium(_LAPTOP if self._gui else _STAGE, self._headed)
        )
        open_browsers[self.close] = threading.get_ident()
        if threading.current_thread() is threading.main_thread():
            # Left to the interpreter's last collection, stopping Playwright would wait for ever.
            atexit.register(self.close)
        server = self._resources.enter_context(closing(Server()))
        for package in (*self._scripts, self.release.audio):
            server.files |= bundle_files(package)
        server.files |= {
            path.name: path.read_bytes() for path in shipped_folder("instrumentation").iterdir()
        }
        self._started = server, context
        return self._started

    @property
    def browser_version(self) -> str:
        browser = self._start()[1].browser
        return browser.version if browser else ""

    @contextmanager
    def page(
        self, project: bytes = b"", cpu_slowdown: float = 1, warm: bool = False
    ) -> Iterator[EditorPage]:
        """A `warm` page is one that served an earlier run, and may serve a later one."""
        warm = warm and not self._gui
        server, context = self._start()
        # Other users of the machine can reach the server, so the project's name is a secret.
        name = secrets.token_hex(16)
        server.files[name] = project
        sources = {
            "project": name,
            "bundles": list(map(script_name, self._scripts)),
            "audio": script_name(self.release.audio),
            "gui": self._gui,
        }
        page, runs = self._idle.pop() if warm and self._idle else (None, 0)
        try:
            if page is None:
                with _browser_faults():
                    page = context.new_page()
                    page.goto(server.url("page.html"))
            if cpu_slowdown != 1:
                with _browser_faults():
                    session = context.new_cdp_session(page)
                    session.send("Emulation.setCPUThrottlingRate", {"rate": cpu_slowdown})
            yield (opened := EditorPage(page, self.release.name, sources))
            if warm and runs < _RUNS_PER_PAGE:
                opened.call("reset")
                self._idle.append((page, runs + 1))
                page = None
        except BrowserError:
            self.close()
            raise
        finally:
            del server.files[name]
            if page and not is_interrupted():
                with suppress(Exception):
                    page.close()

    def convert(self, project: bytes) -> bytes:
        """A project of any age, as the editor would save it."""
        seconds = limits.CONVERSION_SECONDS + limits.SECONDS_PER_MIB * (len(project) >> 20)
        with self.page(project, warm=True) as page, _browser_faults():
            # A damaged file can make the page spin, and then only a wait for an event times out.
            try:
                with page.page.expect_console_message(
                    lambda message: message.text == _CONVERTED, timeout=1000 * seconds
                ):
                    page.start("startConverting", {"signal": _CONVERTED})
            except PlaywrightTimeoutError:
                raise LimitError(
                    f"the editor is still opening it after {seconds} s, so it may be damaged"
                ) from None
            return base64.b64decode(page.call("converted"))

    def evaluate_maths(self, samples: Mapping[str, Sequence[Sequence[float]]]) -> list[list[float]]:
        with self.page(warm=True) as page:
            results: list[list[float]] = json.loads(
                page.call("maths", list(samples.items())), parse_int=float
            )
            return results


@cache
def shared_editor(release: Release, gui: bool, headed: bool) -> Editor:
    """One for the whole process, which `close_browsers` closes."""
    return Editor(release, gui, headed)


def editor_or_new(editor: Editor | None, release: str | Release) -> AbstractContextManager[Editor]:
    """A browser of the caller's is left open; one of our own is closed."""
    return Editor(release) if editor is None else nullcontext(editor)
