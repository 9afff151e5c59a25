"""The engine as a runner."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from throttlecheck.engine.blocks import senses
from throttlecheck.engine.media import MediaLog
from throttlecheck.engine.runtime import Runtime
from throttlecheck.inputs import Input, InputScript
from throttlecheck.jit.heat import accelerate
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Run
from throttlecheck.sensing.protocol import Color, Picture
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame
from throttlecheck.values import to_units


class EngineRun(Run):
    def __init__(
        self, loaded: LoadedProject, runtime: Runtime, media: bool, counts: bool = False
    ) -> None:
        self._loaded, self._counts = loaded, counts
        self.runtime = runtime
        if media:
            runtime.media = MediaLog()
        accelerate(runtime)

    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        runtime = self.runtime
        for number in range(runtime.frame_number + 1, last + 1):
            runtime.step()
            yield runtime.record(every_state or number == last)

    def state(self) -> Frame:
        return self.runtime.record()

    def deliver(self, entry: Input) -> None:
        self.runtime.open_frame()
        self.runtime.deliver(entry)

    def touches(self, serial: int, name: str) -> bool:
        target = self.runtime.target_numbered(serial)
        return target is not None and senses.touching(target, to_units(name))

    def touches_color(self, serial: int, color: Color) -> bool:
        target = self.runtime.target_numbered(serial)
        return target is not None and self.runtime.sensing.touching_color(target, color, None)

    def blocks_run(self) -> dict[tuple[str, str], int]:
        ran = self.runtime.blocks_run()
        return ran if self._counts else dict.fromkeys(ran, 1)

    def visits(self) -> list[VisitRecord]:
        records: list[VisitRecord] = self.runtime.namespace["watch"].records
        return records

    def pixels(self) -> Picture:
        return self.runtime.sensing.pixels()

    def drive(
        self,
        driver: str,
        arguments: Sequence[Any],
        on_frame: Callable[[Frame], None],
        every_state: bool,
    ) -> Any:
        from throttlecheck.runners.controls import Controls
        from throttlecheck.runners.embedded import drive

        controls = Controls(self.runtime, lambda: on_frame(self.runtime.record(every_state)))
        return drive(controls, driver, arguments)

    def notes(self) -> Collection[str]:
        return self._loaded.costumes.notes


class EngineRunner:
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
    ) -> AbstractContextManager[EngineRun]:
        loaded, kind = loaded.under(settings.release), Runtime
        if loops:
            from throttlecheck.engine.released import ReleasedRuntime

            given = loaded.marked_program, settings, loaded.sensing(settings.sensing, pixels)
            return nullcontext(EngineRun(loaded, ReleasedRuntime(*given, script, loops), media))
        if driven:
            from throttlecheck.engine.watched import WatchedRuntime

            kind = WatchedRuntime
        program = loaded.program(driven, stepped=driven and settings.clock == "ideal")
        sensing = loaded.sensing(settings.sensing, pixels)
        return nullcontext(
            EngineRun(loaded, kind(program, settings, sensing, script), media, counts)
        )


ENGINE = EngineRunner()
