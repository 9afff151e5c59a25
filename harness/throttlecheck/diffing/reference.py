"""The editor's side of a comparison, and how the engine is set up to follow it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Mapping

from throttlecheck.diffing.difference import Describer, Difference
from throttlecheck.inputs import InputScript
from throttlecheck.runners.engine import ENGINE, EngineRun
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.sensing.tape import Entry
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

type TapedFrames = Generator[tuple[Frame, list[Entry]]]


class Reference(ABC):
    def __init__(
        self, loaded: LoadedProject, settings: Settings, script: InputScript, maths: Collection[str]
    ) -> None:
        """`maths` names the functions that are on the tape."""
        self.loaded = loaded.under(settings.release)
        self.settings, self.script, self.maths = settings, script, maths
        self.describer = Describer(self.loaded.project)
        self.blocks_run: Mapping[tuple[str, str], int] = {}
        """Once the frames are over."""

    @abstractmethod
    def taped_frames(self, meanwhile: Callable[[], None] | None = None) -> TapedFrames:
        """If the editor has yet to run them, `meanwhile` is called as it starts."""

    @abstractmethod
    def own_run(self) -> EngineRun:
        """The engine with its own sensing, and every shortcut that it takes for users."""

    def engine_run(self, sensing: Sensing) -> EngineRun:
        runtime = ENGINE.runtime(self.loaded, self.settings, sensing, self.script)
        return EngineRun(self.loaded, runtime, media=True)

    @abstractmethod
    def locate(self, difference: Difference) -> tuple[str, Difference]:
        """For a difference on the tape: `gate` or `semantics`, and its first sign."""

    @abstractmethod
    def screenshot(self, frame: int) -> bytes: ...
