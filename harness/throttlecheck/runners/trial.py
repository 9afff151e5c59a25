"""A project with all that decides its run, so that the run can be repeated or varied."""

from contextlib import AbstractContextManager
from typing import NamedTuple

from throttlecheck.inputs import InputScript
from throttlecheck.loopwatch import LoopWatch
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Run, Runner
from throttlecheck.settings import Settings


class Trial(NamedTuple):
    loaded: LoadedProject
    settings: Settings
    script: InputScript
    runner: Runner

    def under(self, settings: Settings) -> "Trial":
        return self._replace(settings=settings)

    def start(
        self, *, media: bool = False, loops: LoopWatch | None = None
    ) -> AbstractContextManager[Run]:
        return self.runner.start(self.loaded, self.settings, self.script, media=media, loops=loops)
