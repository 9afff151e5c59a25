"""Finds and starts Chromium."""

import logging
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import BrowserContext, Error, Playwright, ViewportSize, sync_playwright

from throttlecheck.errors import SetupError
from throttlecheck.system.cache import cache_folder
from throttlecheck.system.cures import cure_for
from throttlecheck.system.fonts import fontconfig
from throttlecheck.system.processes import browser_mark

_log = logging.getLogger("throttlecheck")

CHROMIUM_SETTING = "THROTTLECHECK_CHROMIUM"
_WITH_WINDOWS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
_BELOW_PROGRAM_FILES = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_MAC_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_ARGUMENTS = (
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
    "--autoplay-policy=no-user-gesture-required",
)
# Software WebGL and a software canvas give the same pixels with any graphics card, or none.
_SAME_PIXELS = ("--use-angle=swiftshader", "--disable-accelerated-2d-canvas")


class _Driver(threading.local):
    """A thread can have one Playwright only, so its browsers share it."""

    playwright: Playwright
    users = 0


_driver = _Driver()


@contextmanager
def _playwright() -> Iterator[Playwright]:
    if not _driver.users:
        _driver.playwright = sync_playwright().start()
    _driver.users += 1
    try:
        yield _driver.playwright
    finally:
        _driver.users -= 1
        if not _driver.users:
            with suppress(Exception):
                _driver.playwright.stop()


def _cure() -> str:
    return f"{cure_for('chromium')}, or set {CHROMIUM_SETTING}"


def _usual_places() -> list[Path]:
    """On Windows and macOS, installing a browser does not put it on PATH."""
    roots = map(os.environ.get, ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"))
    on_windows = product(_BELOW_PROGRAM_FILES, filter(None, roots))
    on_a_mac = product(_MAC_APPLICATIONS, ("/", os.environ.get("HOME", "/")))
    return [
        *(Path(root, program) for program, root in on_windows),
        *(Path(root, f"Applications/{name}.app/Contents/MacOS/{name}") for name, root in on_a_mac),
    ]


def _download(to: Path) -> None:
    _log.warning("no Chrome, Edge or Chromium was found, so Playwright is downloading a Chromium")
    command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    subprocess.run(command, capture_output=True, check=False)
    if not to.exists():
        raise SetupError(f"no browser was found, and none could be downloaded; {_cure()}")


def _chosen() -> str | None:
    if not (chosen := os.environ.get(CHROMIUM_SETTING)):
        return None
    if found := shutil.which(chosen):
        return found
    raise SetupError(f"{CHROMIUM_SETTING} is {chosen!r}, which is no program; name a Chromium")


def _find(playwright: Playwright, headed: bool) -> str:
    programs = _WITH_WINDOWS if headed else ("chromium-headless-shell", *_WITH_WINDOWS)
    if found := next(filter(None, map(shutil.which, programs)), None):
        return found
    downloaded = Path(playwright.chromium.executable_path)
    if installed := next(filter(Path.is_file, (downloaded, *_usual_places())), None):
        return str(installed)
    _download(downloaded)
    return str(downloaded)


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def is_interrupted() -> bool:
    """After Ctrl-C, Playwright can no longer answer. Stopping it ends the browser."""
    return isinstance(sys.exception(), KeyboardInterrupt)


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _launch(
    playwright: Playwright, program: str, viewport: ViewportSize, headed: bool, fonts: Path
) -> BrowserContext:
    arguments = [
        *_ARGUMENTS,
        *(() if headed else _SAME_PIXELS),
        browser_mark(threading.get_ident()),
    ]
    # Chromium has no sandbox for root, nor where the system allows no user namespaces.
    for sandbox in (False,) if _is_root() else (True, False):
        try:
            # A profile on disk, new for each start, lets Chromium keep the bundles' compiled code.
            context = playwright.chromium.launch_persistent_context(
                "",
                executable_path=program,
                headless=not headed,
                chromium_sandbox=sandbox,
                args=arguments,
                env={**os.environ, "FONTCONFIG_FILE": str(fonts)},
                viewport=viewport,
                device_scale_factor=1,
                timezone_id="UTC",
                locale="en-US",
            )
        except Error as error:
            failure = error
            if "sandbox" not in error.message.replace("--no-sandbox", "").lower():
                break
        else:
            if not sandbox and not _is_root():
                _log.warning("this system gives Chromium no sandbox, so it runs without one")
            return context
    cure = "check that there is a screen" if headed else _cure()
    raise SetupError(f"{program} does not start ({first_line(failure)}); {cure}") from failure


@contextmanager
def chromium(viewport: ViewportSize, headed: bool) -> Iterator[BrowserContext]:
    chosen = _chosen()
    with _playwright() as playwright, TemporaryDirectory(prefix="throttlecheck-") as folder:
        fonts = Path(folder, "fonts.conf")
        fonts.write_text(fontconfig(cache_folder() / "fontconfig"), "utf-8")
        context = _launch(playwright, chosen or _find(playwright, headed), viewport, headed, fonts)
        try:
            yield context
        finally:
            if not is_interrupted():
                with suppress(Exception):
                    context.close()
