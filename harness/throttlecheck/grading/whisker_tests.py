"""The tests of a Whisker suite, as rules."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import ClassVar

from throttlecheck.grading.verdicts import History, Verdict
from throttlecheck.project.load import read_document
from throttlecheck.project.model import Project
from throttlecheck.runners.protocol import Run
from throttlecheck.runners.vm_blocks import vm_blocks
from throttlecheck.settings import Settings

_FAULTS = {
    "pen": "it stops a pen that is down when a test first gets a sprite, or when a clone is made",
    "id": "it takes two sprites that drew the same id for one",
}


def fault_note(name: str, verdict: Verdict) -> str:
    said = f"{verdict.outcome} ({verdict.message})" if verdict.message else verdict.outcome
    causes = " and ".join(_FAULTS[each] for each in verdict.faults)
    return f'"{name}" was run without a fault of Whisker, which would say {said}: {causes}'


@dataclass(frozen=True)
class WhiskerTest:
    name: str
    source: str
    index: int
    seed_is_given: bool
    """If so, it overrides the test's own."""
    has_faults: bool = True
    """Whether it runs with the two faults of Whisker that can fail a right project."""
    weight: ClassVar = 1
    rounds: ClassVar = 1
    driven: ClassVar = True

    def apply(self, project: Project, run: Run, settings: Settings, history: History) -> Verdict:
        options = {
            "index": self.index,
            "seed_is_given": self.seed_is_given,
            "has_faults": self.has_faults,
            "seed": settings.seed,
            "frames": settings.frames,
            "loading": _loading(project),
        }
        driver = f"{_whisker_driver()}.runTest"
        if result := run.drive(driver, [self.source, options], history.add, history.keeps_frames):
            return Verdict(**result)
        return Verdict("error", "the test waits for something that never happens")


@lru_cache(maxsize=1)
def _loading(project: Project) -> list[tuple[int, int]]:
    """The sprites in the order that the VM loads them, each with how many blocks get a new id."""
    saved = read_document(project.archive)["targets"]
    order = sorted(range(len(project.sprites)), key=lambda serial: project.sprites[serial].layer)
    blocks = [each.get("blocks") or {} for each in saved]
    return [(serial, len(vm_blocks(blocks[serial]).keys() - blocks[serial])) for serial in order]


@cache
def _whisker_driver() -> str:
    """An expression whose value holds `testNames` and `runTest`."""
    folder = Path(__file__).with_name("whisker")
    parts = "".join(path.read_text("utf-8") for path in sorted(folder.glob("*.js")))
    return f"(() => {{{parts}return {{ testNames, runTest }};}})()"


def whisker_tests(path: Path, seed_is_given: bool) -> list[WhiskerTest]:
    from throttlecheck.runners.embedded import call

    source = path.read_text("utf-8-sig")
    names = call(f"{_whisker_driver()}.testNames", source)
    return [WhiskerTest(name, source, index, seed_is_given) for index, name in enumerate(names)]
