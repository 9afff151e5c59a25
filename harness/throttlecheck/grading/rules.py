"""The two kinds of rule: a function in Python, and a test of a Whisker suite."""

from __future__ import annotations

import random
import runpy
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar
from unittest import SkipTest

from throttlecheck.errors import SettingsError, ThrottleCheckError
from throttlecheck.grading.game import Game
from throttlecheck.grading.sessions import Session
from throttlecheck.players import heeded_inputs
from throttlecheck.project.model import Project
from throttlecheck.settings import Settings

_MOST_FRAMES = 18_000


@dataclass(frozen=True)
class Verdict:
    outcome: str
    """`pass`, `fail`, `skip` or `error`."""
    message: str = ""
    details: dict[str, str] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class PythonRule:
    name: str
    function: Callable[[Game], object]
    rounds: ClassVar = 99
    listens: ClassVar = False
    frames_read: ClassVar = 1

    def apply(self, project: Project, session: Session, settings: Settings) -> Verdict:
        # A rule that draws random numbers must draw the same ones under each knob.
        callers_state = random.getstate()
        random.seed(settings.seed)
        try:
            self.function(Game(project, session, settings.frames))
        except AssertionError as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line
            return Verdict("fail", str(error) or line or "")
        except SkipTest as error:
            return Verdict("skip", str(error))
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
    listens: ClassVar = True
    frames_read: ClassVar = 0

    def apply(self, project: Project, session: Session, settings: Settings) -> Verdict:
        options = {"index": self.index, "seed_is_given": self.seed_is_given}
        run = {"seed": settings.seed, "frames": settings.frames, "heeded": heeded_inputs(project)}
        return Verdict(**session.run_whisker(self.source, options | run))


Rule = PythonRule | WhiskerTest


def usual_settings(kind: type[Rule], profile: str = "editor") -> Settings:
    """`frames` is the most that a rule may run."""
    return Settings.of(profile, rounds=kind.rounds, frames=_MOST_FRAMES)


def _python_rules(path: Path) -> list[Rule]:
    # As under pytest, the file can import its neighbours.
    sys.path.append(str(path.parent))
    members: dict[str, Any] = runpy.run_path(str(path))
    return [
        PythonRule(name, member)
        for name, member in members.items()
        if name.startswith("test") and callable(member)
    ]


def _whisker_tests(path: Path, seed_is_given: bool) -> list[Rule]:
    from throttlecheck.grading.embedded import names_in_suite

    source = path.read_text("utf-8-sig")
    names = names_in_suite(source)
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
