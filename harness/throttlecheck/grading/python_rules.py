"""Rules in Python. One that cannot really run is refused, so that it never passes."""

import ast
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar
from unittest import SkipTest, TestCase

from throttlecheck.errors import SettingsError, SetupError, ThrottleCheckError
from throttlecheck.grading.marks import weight_of
from throttlecheck.grading.verdicts import History, Verdict
from throttlecheck.project.model import Project
from throttlecheck.runners.game import Game
from throttlecheck.runners.protocol import Run
from throttlecheck.settings import Settings
from throttlecheck.system.plugins import run_script

_PYTEST_OUTCOMES = {"Failed": "fail", "XFailed": "skip", "Skipped": "skip"}
_ONLY_UNDER_PYTEST = ("skip", "skipif", "xfail", "parametrize", "usefixtures")
_SET_UP = ("setup", "setup_method", "setup_class", "teardown_method", "teardown_class")


def _finished(result: Any) -> Any:
    """What a rule comes to, once an `async def` has run."""
    if inspect.isgenerator(result) or inspect.isasyncgen(result):
        raise SettingsError("it is a generator, so calling it runs nothing; take `yield` out")
    if not inspect.iscoroutine(result):
        return result
    # Playwright holds this thread's event loop, so the coroutine is driven by hand.
    try:
        while result.send(None) is None:
            pass
    except StopIteration as end:
        return _finished(end.value)
    raise SettingsError("it awaits an event, but a rule has no event loop; use `game.wait`")


@dataclass(frozen=True)
class PythonRule:
    name: str
    function: Callable[[Game], object]
    weight: float = 1

    rounds: ClassVar = 99
    driven: ClassVar = False

    def apply(self, project: Project, run: Run, settings: Settings, history: History) -> Verdict:
        if sys.flags.optimize:
            raise SetupError("Python is ignoring `assert`; leave -O and PYTHONOPTIMIZE out")
        # A rule that draws random numbers must draw the same ones under each knob.
        callers_state = random.getstate()
        random.seed(settings.seed)
        try:
            game = Game(project, run, settings.clock, (), settings.frames, history.add)
            result = _finished(self.function(game))
            if result is not None and not result:
                return Verdict("fail", f"the rule returned {result!r}")
            if isinstance(result, Real | Decimal) and 0 < (share := float(result)) < 1:
                return Verdict("partial", f"{100 * share:.4g}% of its marks", share=share)
        except AssertionError as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line
            return Verdict("fail", str(error) or line or "")
        except SkipTest as error:
            return Verdict("skip", str(error))
        except SettingsError as error:
            return Verdict("error", str(error))
        except ThrottleCheckError, KeyboardInterrupt, MemoryError:
            raise
        except BaseException as error:
            kind = type(error).__name__
            if not isinstance(error, Exception) and kind in _PYTEST_OUTCOMES:
                return Verdict(_PYTEST_OUTCOMES[kind], str(error))
            return Verdict("error", f"{kind}: {error}")
        finally:
            random.setstate(callers_state)
        return Verdict("pass")


def _refuse_unless_runnable(name: str, member: object) -> None:
    marks = getattr(member, "pytestmark", [])
    used = [mark.name for mark in (marks if isinstance(marks, list) else [marks])]
    if inspect.isgeneratorfunction(member) or inspect.isasyncgenfunction(member):
        raise SettingsError(f"{name} is a generator, which would run nothing; take `yield` out")
    if inspect.isclass(member) and issubclass(member, TestCase):
        raise SettingsError(f"{name} is a unittest.TestCase, whose tests cannot take a game")
    needs = [mark for mark in used if mark in _ONLY_UNDER_PYTEST]
    needs += [each for each in _SET_UP if hasattr(member, each)]
    if needs:
        raise SettingsError(f"{name} uses {needs[0]}; run it with `pytest --scratch`")


def _in_new_instance(owner: type, method: str, game: Game) -> object:
    return getattr(owner(), method)(game)


def _collected(members: dict[str, Any], owner: type | None, prefix: str) -> Iterator[PythonRule]:
    for name, member in members.items():
        if inspect.isclass(member) and member is not TestCase:
            inherited = (vars(each) for each in reversed(member.__mro__))
            inside = {
                key: getattr(member, key) for each in inherited for key in each if key[0] != "_"
            }
            has_tests = any(key.startswith("test") for key in inside)
            if name.startswith("Test") or (issubclass(member, TestCase) and has_tests):
                _refuse_unless_runnable(prefix + name, member)
                yield from _collected(inside, member, f"{prefix}{name}.")
        elif name.startswith("test") and callable(member):
            _refuse_unless_runnable(prefix + name, member)
            function = partial(_in_new_instance, owner, name) if owner else member
            yield PythonRule(prefix + name, function, weight_of(member))


def _refuse_twins(body: list[ast.stmt]) -> None:
    lines: dict[str, int] = {}
    for statement in body:
        names = []
        if isinstance(statement, ast.ImportFrom):
            names = [each.asname or each.name for each in statement.names]
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names = [statement.name]
        for name in (each for each in names if each.startswith(("test", "Test"))):
            if name in lines:
                where = f"lines {lines[name]} and {statement.lineno}"
                raise SettingsError(f"{name} is defined twice, in {where}; rename one")
            lines[name] = statement.lineno
        if isinstance(statement, ast.ClassDef):
            _refuse_twins(statement.body)


def refuse_replaced_rules(path: Path) -> None:
    """Python keeps only the last of two definitions of a name, so the first would never run."""
    _refuse_twins(ast.parse(path.read_bytes(), path).body)


def python_rules(path: Path) -> list[PythonRule]:
    refuse_replaced_rules(path)
    members = run_script(path)
    _refuse_unless_runnable("the file", SimpleNamespace(pytestmark=members.get("pytestmark", [])))
    return list(_collected(members, None, ""))
