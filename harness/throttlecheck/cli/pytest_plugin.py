"""Runs rules as pytest tests: `pytest rules.py --scratch class/`.

pytest loads this wherever ThrottleCheck is installed, so it does nothing without `--scratch`.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from throttlecheck.limits import Limits


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("throttlecheck").addoption
    add("--scratch", action="append", type=Path, metavar="PATH", help="a project, or a folder")
    add("--scratch-editor", action="store_true", help="run in the real editor")
    add("--scratch-computer", metavar="NAME", help="typical (the default), slow, or a FILE")
    add("--scratch-rounds", type=int, metavar="N", help="a frame's budget, in place of a computer")
    add("--scratch-seed", type=int, default=1, metavar="N", help="default: 1")
    add("--scratch-strict", action="store_true", help="flag any state that a knob changes")
    for name, usual in zip(("time", "memory"), Limits(), strict=True):
        add(f"--scratch-{name}-limit", type=int, default=usual, help="as for `throttlecheck grade`")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (paths := metafunc.config.getoption("scratch")) and "game" in metafunc.fixturenames:
        from throttlecheck.batch.outputs import output_names
        from throttlecheck.batch.submissions import Search
        from throttlecheck.grading.python_rules import refuse_replaced_rules

        refuse_replaced_rules(metafunc.definition.path)
        found = Search(paths).submissions
        names = output_names(paths, [each.path for each in found])
        metafunc.parametrize("game", found, ids=[name.as_posix() for name in names])


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    option = pyfuncitem.config.getoption
    submission: Any = pyfuncitem.funcargs.get("game")
    if not option("scratch") or submission is None:
        return None
    from inspect import signature

    from throttlecheck.api import grade
    from throttlecheck.grading.python_rules import PythonRule
    from throttlecheck.grading.rules import usual_settings
    from throttlecheck.report.words.grade import grade_words
    from throttlecheck.report.words.run import caveat_words
    from throttlecheck.runners.choice import EditorChoice

    given = {name: pyfuncitem.funcargs[name] for name in signature(pyfuncitem.obj).parameters}
    settings = replace(usual_settings(PythonRule), seed=option("scratch_seed"))
    if option("scratch_computer"):
        if option("scratch_rounds"):
            raise pytest.UsageError("give --scratch-computer or --scratch-rounds, not both")
        settings = replace(settings, computer=option("scratch_computer"))
    elif option("scratch_rounds"):
        settings = settings.with_rounds(option("scratch_rounds"))
    (result,) = grade(
        [lambda game: pyfuncitem.obj(**given | {"game": game})],
        submission.read(),
        settings,
        editor=EditorChoice.of().shared() if option("scratch_editor") else None,
        strict=option("scratch_strict"),
        limits=Limits(option("scratch_time_limit"), option("scratch_memory_limit")),
    )
    words = f"{grade_words(result.to_json())} ({settings.budget_words}, seed {settings.seed})"
    if result.caveats and (caveats := "; ".join(caveat_words(result.caveats))):
        pyfuncitem.warn(pytest.PytestWarning(caveats))
    if result.outcome == "skip":
        pytest.skip(words)
    if result.outcome != "pass":
        pytest.fail(words, pytrace=False)
    return True


def pytest_unconfigure(config: pytest.Config) -> None:
    if config.getoption("scratch_editor", False):
        from throttlecheck.system.processes import close_browsers

        close_browsers()
