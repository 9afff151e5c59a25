"""Reads a file of rules, of either kind."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from throttlecheck.behaviours import OLDEST
from throttlecheck.errors import SettingsError
from throttlecheck.grading.python_rules import PythonRule, python_rules
from throttlecheck.grading.whisker_tests import WhiskerTest, whisker_tests
from throttlecheck.settings import Settings

_MOST_FRAMES = 18_000

Rule = PythonRule | WhiskerTest


def usual_settings(kind: type[Rule], profile: str = "editor") -> Settings:
    """`frames` is the most that a rule may run."""
    settings = Settings.of(profile, rounds=kind.rounds, frames=_MOST_FRAMES)
    # Whisker counts 30 steps a second, on a VM that is older than any release of ours.
    return replace(settings, clock="ideal", release=OLDEST) if kind is WhiskerTest else settings


def rules_in(path: Path, seed_is_given: bool = False) -> Sequence[Rule]:
    kind = path.suffix.lower()
    if kind not in (".py", ".js"):
        raise SettingsError(f"{path} is neither rules in Python (.py) nor a Whisker suite (.js)")
    try:
        rules = python_rules(path) if kind == ".py" else whisker_tests(path, seed_is_given)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        cause = error if isinstance(error, SettingsError) else f"{type(error).__name__}: {error}"
        raise SettingsError(f"cannot load the rules in {path}: {cause}") from error
    if not rules:
        hint = "; name each function test_…" if kind == ".py" else ""
        raise SettingsError(f"{path} holds no rule{hint}")
    return rules
