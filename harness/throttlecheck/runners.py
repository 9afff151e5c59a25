"""The two runners of a project. Both take the same things and yield the same frames."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from throttlecheck.compiler.program import Program
from throttlecheck.engine.runtime import Runtime
from throttlecheck.files import cache_folder, write_whole
from throttlecheck.inputs import InputScript, by_frame
from throttlecheck.project.load import OlderFormatError, parse_project, read_file
from throttlecheck.project.model import Project
from throttlecheck.sensing.boxes import Boxes
from throttlecheck.sensing.costumes import Wardrobe
from throttlecheck.sensing.protocol import Sensing, senses_color
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor


class Loaded:
    """A project with the compiled code and the rasters that its runs share."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def program(self) -> Program:
        return Program(self.project)

    @cached_property
    def wardrobe(self) -> Wardrobe:
        return Wardrobe(self.project)

    def sensing(self, name: str, screenshots: bool = False) -> Sensing:
        if name == "boxes":
            return Boxes(self.wardrobe)
        from throttlecheck.sensing.pixels.stage import Pixels

        return Pixels(self.wardrobe, keeps_pen=screenshots or senses_color(self.project))


def editor_or_new(editor: Editor | None) -> AbstractContextManager[Editor]:
    """A browser of the caller's is left open; one of our own is closed."""
    from throttlecheck.editor.browser import Editor

    return Editor() if editor is None else nullcontext(editor)


def load(path: str | Path, editor: Editor | None = None) -> Loaded:
    """Opens a project of any age. The first time, a Scratch 1.4 or 2 file needs the editor."""
    content = read_file(Path(path))
    try:
        return Loaded(parse_project(content))
    except OlderFormatError:
        return Loaded(parse_project(_converted(content, editor)))


def _converted(content: bytes, editor: Editor | None) -> bytes:
    from throttlecheck.editor.bundles import DEFAULT_RELEASE

    release = editor.release.name if editor else DEFAULT_RELEASE
    cached = cache_folder("converted", release, f"{hashlib.sha256(content).hexdigest()}.sb3")
    if not cached.exists():
        with editor_or_new(editor) as browser:
            write_whole(cached, browser.convert(content))
    return cached.read_bytes()


class Run(Protocol):
    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        """Runs on to frame `last`. Without `every_state`, only that frame has its targets."""

    def blocks_run(self) -> set[tuple[str, str]]:
        """The sprite name and id of every stack block that has run."""

    def screenshot(self) -> bytes:
        """The stage now, as a PNG file."""


class EngineRun:
    def __init__(
        self, loaded: Loaded, settings: Settings, script: InputScript, sensing: Sensing
    ) -> None:
        self.runtime = Runtime(loaded.program, settings, sensing)
        self.inputs = by_frame(script)

    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        runtime = self.runtime
        for number in range(runtime.frame_number + 1, last + 1):
            runtime.step(self.inputs.get(number, ()))
            yield runtime.record(every_state or number == last)

    def blocks_run(self) -> set[tuple[str, str]]:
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
) -> Iterator[Run]:
    """Presses the green flag: in `editor` if one is given, else in the engine."""
    if editor is None:
        yield EngineRun(loaded, settings, script, loaded.sensing(settings.sensing, screenshots))
        return
    from throttlecheck.editor.lockstep import lockstep

    with lockstep(editor, loaded.project, settings, script, screenshots=screenshots) as run:
        yield run
