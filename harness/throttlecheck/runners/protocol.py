"""What a runner is. The engine and the editor take the same things and yield the same frames."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from throttlecheck.inputs import Input, InputScript
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.sensing.protocol import Color, Picture
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame


class Run(ABC):
    """A project whose green flag has been pressed. Targets are named by serial."""

    @abstractmethod
    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        """Runs on to frame `last`. Without `every_state`, only that frame has its targets."""

    @abstractmethod
    def state(self) -> Frame:
        """The last frame, with its targets as they are now."""

    @abstractmethod
    def deliver(self, entry: Input) -> None:
        """Has the effect of a scripted entry of the next frame."""

    @abstractmethod
    def touches(self, serial: int, name: str) -> bool:
        """As the block, with a sprite's name, `_edge_` or `_mouse_`."""

    @abstractmethod
    def touches_color(self, serial: int, color: Color) -> bool: ...

    @abstractmethod
    def blocks_run(self) -> dict[tuple[str, str], int]:
        """How often each stack block has run, by sprite name and id.

        The editor also counts each turn of a block that loops or waits; the engine does not.
        An engine that was started without `counts` gives 1 for each.
        """

    @abstractmethod
    def visits(self) -> list[VisitRecord]:
        """What the watched loops have done so far."""

    @abstractmethod
    def pick_starts(self) -> dict[str, list[int]]:
        """Where in the random stream each script has drawn so far, as a `PickPlan` has it."""

    @abstractmethod
    def pixels(self) -> Picture: ...

    @abstractmethod
    def drive(
        self,
        driver: str,
        arguments: Sequence[Any],
        on_frame: Callable[[Frame], None],
        every_state: bool,
    ) -> Any:
        """Hands a `driven` run to JavaScript, and returns what that returns.

        `driver` is the source of an async function of the run's `Controls` and `arguments`.
        """

    def notes(self) -> Collection[str]:
        """What this runner could not do as the editor would, so far."""
        return ()

    def run_to(self, last: int) -> Frame:
        ran = deque(self.frames(last, every_state=False), maxlen=1)
        return ran[0] if ran else self.state()


class Runner(Protocol):
    def start(
        self,
        loaded: LoadedProject,
        settings: Settings,
        script: InputScript = (),
        *,
        pixels: bool = False,
        counts: bool = False,
        driven: bool = False,
        media: bool = False,
        loops: LoopWatch | None = None,
        notes_picks: bool = False,
    ) -> AbstractContextManager[Run]:
        """Presses the green flag. Each flag allows a part of `Run`, at some cost in speed.

        `pixels` is needed to read the stage, or to ask about colours if the project never does.
        `media` puts the pen and the sounds into the frames. `loops` is for `visits`, and
        `notes_picks` for `pick_starts`.
        """
