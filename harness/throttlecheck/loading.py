"""Opens a project of any age. What a run needs beyond its blocks is made on first use."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.compiler.opcodes import CLICK_HATS
from throttlecheck.files import cache_folder, write_whole
from throttlecheck.project.load import OlderFormatError, parse_project, read_file
from throttlecheck.project.model import Project

if TYPE_CHECKING:
    from throttlecheck.compiler.program import Program
    from throttlecheck.editor.browser import Editor
    from throttlecheck.editor.pins import Release
    from throttlecheck.sensing.costumes import Wardrobe
    from throttlecheck.sensing.protocol import Sensing


class Loaded:
    """A project with the compiled code and the rasters that its runs share."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def program(self) -> Program:
        from throttlecheck.compiler.program import Program

        return Program(self.project)

    @cached_property
    def counting_program(self) -> Program:
        from throttlecheck.compiler.program import Program

        return Program(self.project, counts=True)

    @cached_property
    def watched_program(self) -> Program:
        from throttlecheck.compiler.program import Program

        return Program(self.project, watched=True)

    @cached_property
    def wardrobe(self) -> Wardrobe:
        from throttlecheck.sensing.costumes import Wardrobe

        return Wardrobe(self.project)

    def sensing(self, name: str, screenshots: bool = False, every_click: bool = False) -> Sensing:
        heeds_clicks = not self.project.opcodes.isdisjoint(CLICK_HATS)
        follows_clicks = screenshots or every_click or heeds_clicks
        if name == "boxes" and not screenshots:
            from throttlecheck.sensing.boxes import Boxes

            return Boxes(self.wardrobe, follows_clicks)
        from throttlecheck.sensing.pixels.stage import DrawnBoxes, Pixels
        from throttlecheck.sensing.protocol import senses_color

        keeps_pen = screenshots or senses_color(self.project)
        kind = DrawnBoxes if name == "boxes" else Pixels
        return kind(self.wardrobe, keeps_pen, follows_clicks)


_editors: dict[tuple[Any, ...], Editor] = {}


def shared_editor(
    release: str | Release | None = None, gui: bool = False, headed: bool = False
) -> Editor:
    """One browser per process and release."""
    from throttlecheck.editor.browser import Editor

    key = release, gui, headed
    if key not in _editors:
        _editors[key] = Editor(*key)
    return _editors[key]


def close_shared_editors() -> None:
    while _editors:
        _editors.popitem()[1].close()


def editor_or_new(editor: Editor | None) -> AbstractContextManager[Editor]:
    """A browser of the caller's is left open; one of our own is closed."""
    from throttlecheck.editor.browser import Editor

    return Editor() if editor is None else nullcontext(editor)


def load(path: str | Path, editor: Editor | None = None) -> Loaded:
    """Opens a project of any age. The first time, a Scratch 1.4 or 2 file needs the editor."""
    return load_content(read_file(Path(path)), editor)


def load_content(content: bytes, editor: Editor | None = None) -> Loaded:
    try:
        return Loaded(parse_project(content))
    except OlderFormatError:
        return Loaded(parse_project(_converted(content, editor)))


def _converted(content: bytes, editor: Editor | None) -> bytes:
    """Always by the default release, so that a file is the same project under every release."""
    import hashlib

    from throttlecheck.editor.pins import DEFAULT_RELEASE

    cached = cache_folder(
        "converted", DEFAULT_RELEASE, f"{hashlib.sha256(content).hexdigest()}.sb3"
    )
    if not cached.exists():
        is_default = editor is not None and editor.release.name == DEFAULT_RELEASE
        with editor_or_new(editor if is_default else None) as browser:
            write_whole(cached, browser.convert(content))
    return cached.read_bytes()
