"""A run that a rule steers as it goes, in the engine or in the editor."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from throttlecheck.grading.controls import Controls
from throttlecheck.loading import Loaded
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor, EditorPage


class Session(Protocol):
    def call(self, control: str, *arguments: Any) -> Any:
        """Calls a method of `Controls`, or its twin in `instrumentation/controls.js`."""

    def frames(self) -> deque[Frame]:
        """The latest of: the state at the flag, and then every frame so far."""

    def run_whisker(self, source: str, options: dict[str, Any]) -> dict[str, Any]:
        """Runs one test of a suite to its end."""


class _EngineSession:
    def __init__(self, controls: Controls, frames: deque[Frame]) -> None:
        self._controls, self._frames = controls, frames

    def call(self, control: str, *arguments: Any) -> Any:
        return getattr(self._controls, control)(*arguments)

    def frames(self) -> deque[Frame]:
        return self._frames

    def run_whisker(self, source: str, options: dict[str, Any]) -> dict[str, Any]:
        from throttlecheck.grading.embedded import run_test

        return run_test(self._controls, source, options)


class _EditorSession:
    def __init__(self, page: EditorPage, frames: deque[Frame]) -> None:
        from throttlecheck.editor.records import RecordDecoder

        self._page = page
        self._decoder = RecordDecoder()
        self._frames = frames

    def call(self, control: str, *arguments: Any) -> Any:
        return self._page.call(f"controls.{control}", *arguments)

    def frames(self) -> deque[Frame]:
        self._frames += (frame for frame, _ in self._decoder.decode(self.call("take_records")))
        return self._frames

    def run_whisker(self, source: str, options: dict[str, Any]) -> dict[str, Any]:
        from throttlecheck.grading.embedded import driver_source

        script = f"text => {driver_source()}.runTest(throttlecheck.controls, ...JSON.parse(text))"
        result: dict[str, Any] = self._page.page.evaluate(script, json.dumps([source, options]))
        return result


@contextmanager
def session(
    loaded: Loaded, settings: Settings, editor: Editor | None, watched: bool, kept: int | None
) -> Iterator[Session]:
    """Presses the green flag. A `watched` engine reports changes in the middle of a frame.

    The last `kept` frames are kept, or with None all of them.
    """
    frames: deque[Frame] = deque(maxlen=kept)
    if editor is None:
        yield _EngineSession(Controls(loaded, settings, watched, frames), frames)
        return
    from throttlecheck.editor.lockstep import run_options

    # A rule may ask about colours even if the project never does.
    options = run_options(settings, [], logs=True)
    options |= {"pen_is_read": True, "watched": watched, "records": kept != 0}
    with editor.page(loaded.project.archive.content, warm=True) as page:
        page.start("steered", options)
        yield _EditorSession(page, frames)
