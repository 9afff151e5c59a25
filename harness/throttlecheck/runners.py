"""The two runners of a project. Both take the same things and yield the same frames."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from throttlecheck.engine.runtime import Runtime
from throttlecheck.inputs import InputScript, by_frame
from throttlecheck.loading import Loaded
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor


class Run(Protocol):
    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        """Runs on to frame `last`. Without `every_state`, only that frame has its targets."""

    def blocks_run(self) -> dict[tuple[str, str], int]:
        """How often each stack block has run, by sprite name and id.

        The editor also counts each turn of a block that loops or waits; the engine does not.
        An engine that was started without `counts` gives 1 for each.
        """

    def screenshot(self) -> bytes:
        """The stage now, as a PNG file."""


class EngineRun:
    def __init__(
        self,
        loaded: Loaded,
        settings: Settings,
        script: InputScript,
        sensing: Sensing,
        counts: bool = False,
    ) -> None:
        self.runtime = Runtime(
            loaded.counting_program if counts else loaded.program, settings, sensing
        )
        self.inputs = by_frame(script)

    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        runtime = self.runtime
        for number in range(runtime.frame_number + 1, last + 1):
            runtime.step(self.inputs.get(number, ()))
            yield runtime.record(every_state or number == last)

    def blocks_run(self) -> dict[tuple[str, str], int]:
        return self.runtime.blocks_run()

    def screenshot(self) -> bytes:
        return self.runtime.sensing.screenshot()


@contextmanager
def start(
    loaded: Loaded,
    settings: Settings,
    script: InputScript,
    editor: Editor | None = None,
    screenshots: bool = False,
    counts: bool = False,
) -> Iterator[Run]:
    """Presses the green flag: in `editor` if one is given, else in the engine."""
    if editor is None:
        sensing = loaded.sensing(settings.sensing, screenshots)
        yield EngineRun(loaded, settings, script, sensing, counts)
        return
    from throttlecheck.editor.lockstep import lockstep

    with lockstep(editor, loaded.project, settings, script, screenshots=screenshots) as run:
        yield run
