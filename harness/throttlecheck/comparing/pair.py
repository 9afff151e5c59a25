"""Plays OLD and NEW side by side, with the same input and seed."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from throttlecheck.comparing.edits import Merge
from throttlecheck.comparing.observing import Difference, Observer, Version
from throttlecheck.comparing.renaming import Renaming
from throttlecheck.errors import SettingsError
from throttlecheck.inputs import SeededScript
from throttlecheck.picks import PickPlan
from throttlecheck.runners.engine import ENGINE, EngineRun
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import require_sprites
from throttlecheck.runners.protocol import Run, Runner
from throttlecheck.runners.trial import Trial
from throttlecheck.searching.goals import BlockKey
from throttlecheck.searching.work import Meter
from throttlecheck.settings import OBSERVERS, Settings
from throttlecheck.trace import Frame

# What it costs to record a frame and read it, in the units of `searching/work.py`.
_FRAME, _TARGET, _ITEMS_PER_UNIT = 40, 12, 20


class Pair:
    def __init__(
        self, old: LoadedProject, new: LoadedProject, settings: Settings, observe: str
    ) -> None:
        if observe not in OBSERVERS:
            raise SettingsError(f"cannot observe {observe!r}; use {', '.join(OBSERVERS)}")
        if settings.computer:
            raise SettingsError("compare counts rounds; leave the computer out")
        for each in (old, new):
            require_sprites(each.project, settings)
        self.sides, self.settings, self.observe = (old, new), settings, observe
        self.renaming = Renaming(old.project, new.project)
        self.renamed = LoadedProject(self.renaming.project)
        """NEW in OLD's names."""
        merge = Merge(old.project, self.renamed.project)
        self.edits, self._hats = merge.edits, merge.hats
        self._old_version = Version(old)
        self._observer = Observer(self._old_version, Version(self.renamed), observe)
        names = zip(self.renamed.project.sprites, new.project.sprites, strict=True)
        self.names_in_new = {renamed.name: sprite.name for renamed, sprite in names}
        self._meters = [Meter(each.program()) for each in self.sides]
        self.last_ran: list[Collection[BlockKey]] = [(), ()]
        """The blocks of each side in the last `play`, by the side's own names."""

    @property
    def work(self) -> float:
        """Of all plays so far."""
        return sum(each.spent for each in self._meters)

    def trials(self, script: SeededScript, runner: Runner = ENGINE) -> tuple[Trial, Trial]:
        (old, new), settings = self.sides, script.applied_to(self.settings)
        new.costumes.borrow(old.costumes)
        inputs = self.renaming.inputs(script.inputs, for_new=True)
        return Trial(old, settings, script.inputs, runner), Trial(new, settings, inputs, runner)

    def _frames(
        self, old: Run, new: Run, last: int, rename: Callable[[Frame], Frame]
    ) -> Iterator[tuple[Frame, Frame]]:
        if self.observe == "end":
            return iter([(old.run_to(last), rename(new.run_to(last)))])
        return zip(old.frames(last), map(rename, new.frames(last)), strict=True)

    def _charge(self, meter: Meter, run: EngineRun) -> None:
        state, runtime = run.state(), run.runtime
        passes = np.array(runtime.segment_counts(), np.int64)
        meter.start()
        meter.step(state.number, passes, state, len(runtime.sequencer.threads))
        items = sum(len(each) for target in state.targets for each in target.lists.values())
        reading = _FRAME + _TARGET * len(state.targets) + items / _ITEMS_PER_UNIT
        meter.spent += state.number * reading

    def play(self, script: SeededScript, runner: Runner = ENGINE) -> Difference | None:
        was, now = self.trials(script, runner)
        with was.start(media=True) as old, now.start(media=True) as new:
            found = self._observer.first(self._frames(old, new, script.frames, self.renaming.frame))
            self.last_ran = [old.blocks_run(), new.blocks_run()]
            for meter, run in zip(self._meters, (old, new), strict=True):
                if isinstance(run, EngineRun):
                    self._charge(meter, run)
        return found

    def with_same_picks(self, script: SeededScript) -> Difference | None:
        """Each of NEW's scripts gets the random numbers that it got in OLD."""
        was, now = self.trials(script)
        with ENGINE.start(*was[:3], notes_picks=True) as run:
            run.run_to(script.frames)
            noted = run.pick_starts()
        starts = {"": noted.pop("", [])}
        for key, positions in noted.items():
            name, number, hat = key.rsplit("\n", 2)
            if partner := self._hats.get(name, {}).get(hat):
                starts[f"{self.names_in_new[name]}\n{number}\n{partner}"] = positions
        sensing, plan = now.loaded.sensing(self.settings.sensing), PickPlan("replay", starts)
        runtime = ENGINE.runtime(now.loaded, now.settings, sensing, now.script, picks=plan)
        with was.start(media=True) as old:
            new = EngineRun(now.loaded, runtime, media=True)
            return self._observer.first(self._frames(old, new, script.frames, self.renaming.frame))

    def with_edits(self, taken: Collection[int], script: SeededScript) -> Difference | None:
        """OLD against OLD with only the edits at those places."""
        was, _ = self.trials(script)
        edited = LoadedProject(Merge(was.loaded.project, self.renamed.project, taken).project())
        edited.costumes.borrow(was.loaded.costumes)
        observer = Observer(self._old_version, Version(edited), self.observe)
        with was.start(media=True) as old, was._replace(loaded=edited).start(media=True) as new:
            return observer.first(self._frames(old, new, script.frames, replace))
