"""Drives a Whisker page that is already built. It can reach only the loopback server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Page

from measuring import HERE
from throttlecheck.editor.chromium import chromium, first_line
from throttlecheck.editor.server import Server

ACCELERATION = 10
"""The most that Whisker's README recommends."""
_MOST_SECONDS = 900
_START = """(options) => {
  window.result = null;
  runSuite(options).then((tests) => (result = tests), (error) => (result = String(error)));
}"""


class Reference:
    def __init__(self, page: Page, server: Server) -> None:
        self._page, self._server = page, server

    def verdicts(
        self,
        suite: Path,
        project: Path,
        frames: int,
        paints: bool,
        acceleration: int = ACCELERATION,
    ) -> Any:
        """A row for each test, or a text if Whisker does not get through the suite."""
        self._server.files["project"] = project.read_bytes()
        options = {"acceleration": acceleration, "frames": frames, "paints": paints}
        self._page.evaluate(_START, options | {"source": suite.read_text("utf-8-sig")})
        try:
            done = self._page.wait_for_function("result", polling=20, timeout=_MOST_SECONDS * 1000)
        except Error as error:
            return first_line(error)
        return done.json_value()


@contextmanager
def pages(folder: Path) -> Iterator[Iterator[Reference]]:
    """Fresh pages in one browser. Each is closed when the next is taken."""
    with closing(Server()) as server, chromium({"width": 800, "height": 600}, False) as browser:
        scripts = (HERE.parent / "instrumentation" / name for name in ("painting.js", "hooks.js"))
        for path in (*folder.glob("*.*"), *scripts):
            server.files[path.name] = path.read_bytes()

        def fresh() -> Iterator[Reference]:
            while True:
                with browser.new_page() as page:
                    page.goto(server.url("index.html"))
                    page.add_script_tag(path=HERE / "whisker_reference.js")
                    yield Reference(page, server)

        with closing(fresh()) as references:
            yield references
