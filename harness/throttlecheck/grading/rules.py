"""Reads a file of rules, of either kind."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from throttlecheck.behaviours import OLDEST, behaviour_of
from throttlecheck.computers import TYPICAL
from throttlecheck.errors import SettingsError, ThrottleCheckError
from throttlecheck.experiments.knobs import on_computer
from throttlecheck.grading.python_rules import PythonRule, python_rules
from throttlecheck.grading.whisker_tests import WhiskerTest, whisker_tests
from throttlecheck.project.archive import read_file
from throttlecheck.project.load import parse_project
from throttlecheck.settings import Settings

_MOST_FRAMES = 18_000
_MODEL_TEST = re.compile(rb'"?usage"?\s*[:=]\s*"(program|user|end)"|"startNodeId"')
_BLOCK_BASED_TEST = "bbt_testHat"

Rule = PythonRule | WhiskerTest


def usual_settings(kind: type[Rule], profile: str = "editor") -> Settings:
    """`frames` is the most that a rule may run."""
    settings = Settings.of(profile, rounds=kind.rounds, frames=_MOST_FRAMES)
    # Whisker counts 30 steps a second, on a VM that is older than any release of ours.
    if kind is WhiskerTest:
        return replace(settings, clock="ideal", release=OLDEST)
    return on_computer(TYPICAL, settings)


def check_budget(kind: type[Rule], settings: Settings) -> None:
    if kind is WhiskerTest and settings.computer:
        raise SettingsError("a Whisker suite keeps Whisker's step; leave the computer out")


def _other_whisker_tests(path: Path) -> str | None:
    with suppress(ThrottleCheckError):
        content = read_file(path)
        if path.suffix.lower() in (".json", ".xml") and _MODEL_TEST.search(content):
            return "model tests"
        if _BLOCK_BASED_TEST in parse_project(content, behaviour_of(OLDEST)).opcodes:
            return "block-based tests"
    return None


def rules_in(path: Path, seed_is_given: bool = False) -> Sequence[Rule]:
    kind = path.suffix.lower()
    if kind not in (".py", ".js"):
        if other := _other_whisker_tests(path):
            advice = "write them as rules in Python (.py) or as a Whisker suite (.js)"
            raise SettingsError(f"{path} holds Whisker's {other}, which we cannot run; {advice}")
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
