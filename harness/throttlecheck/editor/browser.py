"""Finds and starts Chromium, and opens a fresh page for each project."""

import base64
import itertools
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from playwright.sync_api import BrowserContext, Error, Playwright, sync_playwright

from throttlecheck.editor.bundles import Release, pinned_release, read_bundle
from throttlecheck.editor.server import Server
from throttlecheck.errors import EditorError, SetupError
from throttlecheck.files import shipped_folder

CHROMIUM_SETTING = "THROTTLECHECK_CHROMIUM"
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_CURE = f"install one (apt-get install chromium-headless-shell) or set {CHROMIUM_SETTING}"
_ARGUMENTS = (
    # Software WebGL and a software canvas give the same pixels with any graphics card, or none.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-accelerated-2d-canvas",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
)

Call = Callable[..., Any]


def _find_chromium(playwright: Playwright) -> str:
    if chosen := os.environ.get(CHROMIUM_SETTING):
        if found := shutil.which(chosen):
            return found
        raise SetupError(f"{CHROMIUM_SETTING} is {chosen!r}, which is no program; name a Chromium")
    if found := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return found
    downloaded = Path(playwright.chromium.executable_path)
    if not downloaded.exists():
        command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        subprocess.run(command, capture_output=True, check=False)
    if not downloaded.exists():
        raise SetupError(f"no Chromium is on PATH and Playwright could not download one; {_CURE}")
    return str(downloaded)


def _first_line(error: Error) -> str:
    return error.message.splitlines()[0].removeprefix("Page.evaluate: ").removeprefix("Error: ")


class Editor:
    """One browser, started when first needed and again if it dies. Use it with `with`."""

    def __init__(self, release: Release | None = None) -> None:
        self.release = release or pinned_release()
        self._resources = ExitStack()
        self._started: tuple[Server, BrowserContext] | None = None
        self._pages = itertools.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def close(self) -> None:
        self._started = None
        self._resources.close()

    def _start(self) -> tuple[Server, BrowserContext]:
        if self._started and (browser := self._started[1].browser) and browser.is_connected():
            return self._started
        self.close()
        playwright = self._resources.enter_context(sync_playwright())
        program = _find_chromium(playwright)
        server = Server()
        self._resources.callback(server.close)
        for path in shipped_folder("instrumentation").iterdir():
            server.files[path.name] = path.read_bytes()
        for name, package in zip(self._bundle_names(), self.release.packages, strict=True):
            server.files[name] = read_bundle(package)
        # A profile on disk, new for each start, lets Chromium keep the bundles' compiled code.
        try:
            context = playwright.chromium.launch_persistent_context(
                "",
                executable_path=program,
                args=_ARGUMENTS,
                viewport={"width": 480, "height": 360},
                device_scale_factor=1,
                timezone_id="UTC",
                locale="en-US",
            )
        except Error as error:
            raise SetupError(f"{program} does not start ({_first_line(error)}); {_CURE}") from error
        self._started = server, context
        return self._started

    def _bundle_names(self) -> list[str]:
        return [f"bundle{number}.js" for number in range(len(self.release.packages))]

    @property
    def browser_version(self) -> str:
        browser = self._start()[1].browser
        return browser.version if browser else ""

    @contextmanager
    def page(self, project: bytes = b"") -> Iterator[tuple[Call, dict[str, Any]]]:
        """A function that calls into `main.js` in a fresh page, and where the page finds things."""
        server, context = self._start()
        name = f"project{next(self._pages)}"
        server.files[name] = project
        page = None
        try:
            page = opened = context.new_page()
            page.goto(server.url("page.html"))

            def call(method: str, *arguments: object) -> Any:
                # One JSON text crosses much faster than Playwright's own encoding of values.
                script = f"text => throttlecheck.{method}(...JSON.parse(text))"
                return opened.evaluate(script, json.dumps(arguments))

            yield call, {"project": name, "bundles": self._bundle_names()}
        except Error as error:
            raise EditorError(f"the editor failed: {_first_line(error)[:300]}") from error
        finally:
            del server.files[name]
            # After Ctrl-C, Playwright can no longer answer. Stopping it ends the browser.
            if page and not isinstance(sys.exception(), KeyboardInterrupt):
                with suppress(Error):
                    page.close()

    def convert(self, project: bytes) -> bytes:
        """A project of any age, as the editor would save it."""
        with self.page(project) as (call, where):
            return base64.b64decode(call("convert", where))

    def evaluate_maths(self, samples: Mapping[str, Sequence[Sequence[float]]]) -> list[list[float]]:
        with self.page() as (call, _):
            results: list[list[float]] = json.loads(
                call("maths", list(samples.items())), parse_int=float
            )
            return results
