"""Opens a project of any age. What a run needs beyond its blocks is made on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.behaviours import NEWEST, OLDEST, behaviour_of
from throttlecheck.compiler.opcodes import CLICK_HATS
from throttlecheck.project.archive import check_size, read_file
from throttlecheck.project.load import OlderFormatError, parse_project
from throttlecheck.project.model import Project

if TYPE_CHECKING:
    from throttlecheck.compiler.program import Program
    from throttlecheck.computers import Computer
    from throttlecheck.editor.browser import Editor
    from throttlecheck.picks import PickPlan
    from throttlecheck.sensing.costumes import CostumeCache
    from throttlecheck.sensing.protocol import Sensing

_CONVERSIONS = f"converted/{OLDEST}-2"
"""Their folder in the cache. Raise the number when a conversion comes out differently."""


class LoadedProject:
    """A project with the compiled code and the rasters that its runs share."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._programs: dict[tuple[object, ...], Program] = {}
        self.last_picks: tuple[object, PickPlan] | None = None
        """Kept by `steering.pick_plan`, with what decided them."""
        self._by_release = {project.behaviour.version: self}

    def under(self, release: str) -> LoadedProject:
        """The same file, as that release loads it."""
        if release not in self._by_release:
            content = self.project.archive.content
            other = LoadedProject(parse_project(content, behaviour_of(release)))
            self._by_release[release], other._by_release = other, self._by_release
        return self._by_release[release]

    def program(
        self,
        watched: bool = False,
        stepped: bool = False,
        marked: bool = False,
        computer: Computer | None = None,
    ) -> Program:
        """A `marked` one tells of each pass of each loop. `Program` explains the rest."""
        from throttlecheck.compiler.marked import MarkedProgram
        from throttlecheck.compiler.prices import Prices
        from throttlecheck.compiler.program import Program

        costs = computer and computer.costs
        if (kind := (watched, stepped, marked, costs)) not in self._programs:
            prices = Prices(self.project, costs, self.costumes) if costs else None
            program_type = MarkedProgram if marked else Program
            self._programs[kind] = program_type(self.project, watched, stepped, prices)
        return self._programs[kind]

    @cached_property
    def costumes(self) -> CostumeCache:
        from throttlecheck.sensing.costumes import CostumeCache

        # Two threads can get here at once, and their runs must have the same one.
        found: CostumeCache = vars(self).setdefault("costumes", CostumeCache(self.project))
        return found

    @cached_property
    def _clicks_matter(self) -> bool:
        """A click starts scripts, and makes the renderer draw a pixelated sprite at full size."""
        effects = (
            sprite.constant(block, "EFFECT")
            for sprite in self.project.sprites
            for block in sprite.blocks.values()
            if block.opcode in ("looks_seteffectto", "looks_changeeffectby")
        )
        return not self.project.opcodes.isdisjoint(CLICK_HATS) or any(
            name is None or str(name).lower() == "pixelate" for name in effects
        )

    def sensing(self, name: str, pixels: bool = False, every_click: bool = False) -> Sensing:
        follows_clicks = pixels or every_click or self._clicks_matter
        if name == "boxes" and not pixels:
            from throttlecheck.sensing.boxes import Boxes

            return Boxes(self.costumes, follows_clicks)
        from throttlecheck.sensing.pixels.stage import DrawnBoxes, Pixels
        from throttlecheck.sensing.protocol import senses_color

        keeps_pen = pixels or senses_color(self.project)
        kind = DrawnBoxes if name == "boxes" else Pixels
        return kind(self.costumes, keeps_pen, follows_clicks)


def read_source(source: str | Path | bytes) -> bytes:
    if not isinstance(source, bytes | bytearray):
        return read_file(Path(source))
    check_size(len(source))
    return bytes(source)


def load(
    source: str | Path | bytes, editor: Editor | None = None, release: str = NEWEST
) -> LoadedProject:
    """Opens a file, or its bytes. The first time, a Scratch 1.4 or 2 project needs the editor.

    It can be run under any release. Naming the one that will be used saves reading it twice.
    """
    content = read_source(source)
    behaviour = behaviour_of(editor.release.version if editor else release)
    try:
        return LoadedProject(parse_project(content, behaviour))
    except OlderFormatError:
        return LoadedProject(parse_project(_converted(content, editor), behaviour))


def _converted(content: bytes, editor: Editor | None) -> bytes:
    """Always by the oldest release, which keeps the costumes as they are. So a file is the same
    project under every release."""
    from throttlecheck.system.cache import cached

    def convert() -> bytes:
        from throttlecheck.editor.browser import editor_or_new
        from throttlecheck.runners.choice import EditorChoice
        from throttlecheck.system import processes

        kept = EditorChoice.of(OLDEST).shared() if processes.is_worker else None
        is_oldest = editor is not None and editor.release.name == OLDEST
        with editor_or_new(editor if is_oldest else kept, OLDEST) as browser:
            return browser.convert(content)

    return cached(_CONVERSIONS, content, convert)
