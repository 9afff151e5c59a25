"""A project with all that decides its run, so that the run can be repeated or varied."""

from collections import Counter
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

    def under(self, settings: Settings) -> Trial:
        return self._replace(settings=settings)

    def start(
        self, *, media: bool = False, counts: bool = False, loops: LoopWatch | None = None
    ) -> AbstractContextManager[Run]:
        given = self.loaded, self.settings, self.script
        return self.runner.start(*given, media=media, counts=counts, loops=loops)

    def blocks_run_in(self, number: int) -> Counter[tuple[str, str]]:
        """How often each block ran in that one frame."""
        with self.start(counts=True) as run:
            run.run_to(number - 1)
            before = Counter(run.blocks_run())
            run.run_to(number)
            return Counter(run.blocks_run()) - before
