"""The tests of a Whisker suite, as rules."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

from throttlecheck.grading.verdicts import History, Verdict
from throttlecheck.project.model import Project
from throttlecheck.runners.players import heeded_inputs
from throttlecheck.runners.protocol import Run
from throttlecheck.settings import Settings

_WHISKER_PARTS = ("assertions", "sprites", "inputs", "runs", "driver", "suite")


@dataclass(frozen=True)
class WhiskerTest:
    name: str
    source: str
    index: int
    seed_is_given: bool
    """If so, it overrides the test's own."""
    rounds: ClassVar = 1
    driven: ClassVar = True

    def apply(self, project: Project, run: Run, settings: Settings, history: History) -> Verdict:
        options = {
            "index": self.index,
            "seed_is_given": self.seed_is_given,
            "seed": settings.seed,
            "frames": settings.frames,
            "heeded": heeded_inputs(project),
        }
        driver = f"{_whisker_driver()}.runTest"
        if result := run.drive(driver, [self.source, options], history.add, history.keeps_frames):
            return Verdict(**result)
        return Verdict("error", "the test waits for something that never happens")


@cache
def _whisker_driver() -> str:
    """An expression whose value holds `testNames` and `runTest`."""
    folder = Path(__file__).with_name("whisker")
    parts = "".join((folder / f"{name}.js").read_text("utf-8") for name in _WHISKER_PARTS)
    return f"(() => {{{parts}return {{ testNames, runTest }};}})()"


def whisker_tests(path: Path, seed_is_given: bool) -> list[WhiskerTest]:
    from throttlecheck.runners.embedded import call

    source = path.read_text("utf-8-sig")
    names = call(f"{_whisker_driver()}.testNames", source)
    return [WhiskerTest(name, source, index, seed_is_given) for index, name in enumerate(names)]
