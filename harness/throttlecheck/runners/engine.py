"""The engine as a runner."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from throttlecheck.engine.blocks import senses
from throttlecheck.engine.media import MediaLog
from throttlecheck.engine.runtime import Runtime
from throttlecheck.errors import SettingsError
from throttlecheck.inputs import Input, InputScript
from throttlecheck.jit.heat import accelerate
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.picks import PickPlan
from throttlecheck.runners import self_test
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Run
from throttlecheck.runners.steering import NOTING, loops_to_watch, pick_plan
from throttlecheck.sensing.protocol import Color, Picture, Sensing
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
        accelerate(runtime, self_test.has_passed)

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

    def pick_starts(self) -> dict[str, list[int]]:
        return dict(vars(self.runtime)["dealer"].starts)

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
        notes_picks: bool = False,
    ) -> AbstractContextManager[EngineRun]:
        loaded = loaded.under(settings.release)
        sensing = loaded.sensing(settings.sensing, pixels)
        if not driven:
            picks = NOTING if notes_picks else None
            runtime = self.runtime(loaded, settings, sensing, script, loops, picks)
        elif settings.steers_scripts:
            raise SettingsError("a Whisker suite cannot run with unthrottled loops or other picks")
        else:
            from throttlecheck.engine.watched import WatchedRuntime

            program = loaded.program(watched=True, stepped=settings.clock == "ideal")
            runtime = WatchedRuntime(program, settings, sensing, script)
        return nullcontext(EngineRun(loaded, runtime, media, counts))

    def runtime(
        self,
        loaded: LoadedProject,
        settings: Settings,
        sensing: Sensing,
        script: InputScript,
        loops: LoopWatch | None = None,
        picks: PickPlan | None = None,
    ) -> Runtime:
        if not (loops or picks or settings.steers_scripts):
            return Runtime(loaded.program(computer=settings.computer), settings, sensing, script)
        from throttlecheck.engine.unthrottled import WatchingRuntime

        watch = loops_to_watch(loaded, settings, loops) or LoopWatch(())
        picks = picks or pick_plan(self, loaded, settings, script)
        program = loaded.program(marked=bool(watch.sites), computer=settings.computer)
        return WatchingRuntime(program, settings, sensing, script, watch, picks)


ENGINE = EngineRunner()
