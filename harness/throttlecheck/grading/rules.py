"""The two kinds of rule: a function in Python, and a test of a Whisker suite."""

from __future__ import annotations

import random
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar
from unittest import SkipTest

from throttlecheck.checking.paces import Pace
from throttlecheck.errors import SettingsError, ThrottleCheckError
from throttlecheck.project.model import Project
from throttlecheck.runners.game import Game
from throttlecheck.runners.players import heeded_inputs
from throttlecheck.runners.protocol import Run
from throttlecheck.settings import Settings
from throttlecheck.system.plugins import run_script
from throttlecheck.trace import Frame

_MOST_FRAMES = 18_000
_WHISKER_PARTS = ("assertions", "sprites", "inputs", "runs", "driver", "suite")


@dataclass(frozen=True)
class Verdict:
    outcome: str
    """`pass`, `fail`, `skip` or `error`."""
    message: str = ""
    details: dict[str, str] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)


class History:
    """What is kept of the frames that a rule runs."""

    def __init__(self, keeps_frames: bool) -> None:
        self.keeps_frames = keeps_frames
        self.frames: list[Frame] = []
        self.paces: set[Pace] = set()
        self.length = 0

    def add(self, frame: Frame) -> None:
        self.length = frame.number
        self.paces.add(Pace.of(frame))
        if self.keeps_frames:
            self.frames.append(frame)


@dataclass(frozen=True)
class PythonRule:
    name: str
    function: Callable[[Game], object]
    rounds: ClassVar = 99
    driven: ClassVar = False

    def apply(self, project: Project, run: Run, settings: Settings, history: History) -> Verdict:
        # A rule that draws random numbers must draw the same ones under each knob.
        callers_state = random.getstate()
        random.seed(settings.seed)
        try:
            self.function(Game(project, run, (), settings.frames, history.add))
        except AssertionError as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line
            return Verdict("fail", str(error) or line or "")
        except SkipTest as error:
            return Verdict("skip", str(error))
        except SettingsError as error:
            return Verdict("error", str(error))
        except ThrottleCheckError:
            raise
        except (Exception, SystemExit) as error:
            return Verdict("error", f"{type(error).__name__}: {error}")
        finally:
            random.setstate(callers_state)
        return Verdict("pass")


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


Rule = PythonRule | WhiskerTest


def usual_settings(kind: type[Rule], profile: str = "editor") -> Settings:
    """`frames` is the most that a rule may run."""
    return Settings.of(profile, rounds=kind.rounds, frames=_MOST_FRAMES)


def _python_rules(path: Path) -> list[Rule]:
    members = run_script(path)
    return [
        PythonRule(name, member)
        for name, member in members.items()
        if name.startswith("test") and callable(member)
    ]


def _whisker_tests(path: Path, seed_is_given: bool) -> list[Rule]:
    from throttlecheck.runners.embedded import call

    source = path.read_text("utf-8-sig")
    names = call(f"{_whisker_driver()}.testNames", source)
    return [WhiskerTest(name, source, index, seed_is_given) for index, name in enumerate(names)]


def rules_in(path: Path, seed_is_given: bool = False) -> list[Rule]:
    kind = path.suffix.lower()
    if kind not in (".py", ".js"):
        raise SettingsError(f"{path} is neither rules in Python (.py) nor a Whisker suite (.js)")
    try:
        rules = _python_rules(path) if kind == ".py" else _whisker_tests(path, seed_is_given)
    except Exception as error:
        cause = error if isinstance(error, SettingsError) else f"{type(error).__name__}: {error}"
        raise SettingsError(f"cannot load the rules in {path}: {cause}") from error
    if not rules:
        hint = "; name each function test_…" if kind == ".py" else ""
        raise SettingsError(f"{path} holds no rule{hint}")
    return rules
