"""One Scratch release in one browser, with a new VM and renderer for each run."""

import atexit
import base64
import json
import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from playwright.sync_api import BrowserContext, Error, Page, ViewportSize
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from throttlecheck import limits
from throttlecheck.editor.bundles import bundle_files, script_name
from throttlecheck.editor.chromium import chromium, first_line, is_interrupted
from throttlecheck.editor.pins import Release, pinned_release
from throttlecheck.editor.server import Server
from throttlecheck.errors import EditorError, HookError, LimitError, SettingsError
from throttlecheck.files import shipped_folder

_STAGE = ViewportSize(width=480, height=360)
_LAPTOP = ViewportSize(width=1366, height=768)
_HOOK_FAILURE = "hook does not fit: "
_CONVERTED = "throttlecheck: converted"
_RUNS_PER_PAGE = 200
"""Bounds whatever a release leaks."""


class EditorPage:
    """Calls into `instrumentation/main.js`."""

    def __init__(self, page: Page, whereabouts: dict[str, Any]) -> None:
        self.page = page
        self._whereabouts = whereabouts

    def call(self, method: str, *arguments: object) -> Any:
        # One JSON text crosses much faster than Playwright's own encoding of values.
        script = f"text => throttlecheck.{method}(...JSON.parse(text))"
        return self.page.evaluate(script, json.dumps(arguments))

    def start(self, method: str, options: Mapping[str, Any]) -> Any:
        """For a method that loads Scratch and the project."""
        return self.call(method, {**self._whereabouts, **options})


class Editor:
    """The browser starts when first needed, and again if it dies. Use it with `with`."""

    def __init__(
        self, release: str | Path | Release | None = None, gui: bool = False, headed: bool = False
    ) -> None:
        """`release` is a pinned version or the path of a pin. `gui` hosts the whole editor."""
        self.release = release if isinstance(release, Release) else pinned_release(release, gui)
        if gui and not self.release.gui:
            raise SettingsError(f"the release {self.release.name} has no GUI; leave --release out")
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
        if threading.current_thread() is threading.main_thread():
            # Left to the interpreter's last collection, stopping Playwright would wait for ever.
            atexit.register(self.close)
        server = self._resources.enter_context(closing(Server()))
        for package in self._scripts:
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
        self, project: bytes = b"", cpu_slowdown: float = 1, audio: bool = False, warm: bool = False
    ) -> Iterator[EditorPage]:
        """A `warm` page is one that served an earlier run, and may serve a later one."""
        warm = warm and not self._gui
        server, context = self._start()
        if audio and not self._gui:
            server.files |= bundle_files(self.release.audio)
        # Other users of the machine can reach the server, so the project's name is a secret.
        name = secrets.token_hex(16)
        server.files[name] = project
        whereabouts = {
            "project": name,
            "bundles": list(map(script_name, self._scripts)),
            "audio": script_name(self.release.audio),
            "gui": self._gui,
        }
        page, runs = self._idle.pop() if warm and self._idle else (None, 0)
        try:
            if page is None:
                page = context.new_page()
                page.goto(server.url("page.html"))
            if cpu_slowdown != 1:
                session = context.new_cdp_session(page)
                session.send("Emulation.setCPUThrottlingRate", {"rate": cpu_slowdown})
            yield (opened := EditorPage(page, whereabouts))
            if warm and runs < _RUNS_PER_PAGE:
                opened.call("reset")
                self._idle.append((page, runs + 1))
                page = None
        except Error as error:
            reason = first_line(error)[:300]
            if _HOOK_FAILURE in reason:
                raise HookError(self.release.name, reason.partition(_HOOK_FAILURE)[2]) from error
            raise EditorError(f"the editor failed: {reason}") from error
        finally:
            del server.files[name]
            if page and not is_interrupted():
                with suppress(Error):
                    page.close()

    def convert(self, project: bytes) -> bytes:
        """A project of any age, as the editor would save it."""
        seconds = limits.CONVERSION_SECONDS + limits.SECONDS_PER_MIB * (len(project) >> 20)
        with self.page(project) as page:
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
