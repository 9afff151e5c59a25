"""Runs rules as pytest tests: `pytest rules.py --scratch class/`.

pytest loads this wherever ThrottleCheck is installed, so it does nothing without `--scratch`.
"""

from dataclasses import replace
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("throttlecheck").addoption
    add("--scratch", action="append", type=Path, metavar="PATH", help="a project, or a folder")
    add("--scratch-editor", action="store_true", help="run in the real editor")
    add("--scratch-rounds", type=int, metavar="N", help="the budget of a frame (default: 99)")
    add("--scratch-seed", type=int, default=1, metavar="N", help="default: 1")
    add("--scratch-strict", action="store_true", help="flag any state that a knob changes")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (paths := metafunc.config.getoption("scratch")) and "game" in metafunc.fixturenames:
        from throttlecheck.cli.jobs import distinct_names, find_projects

        projects = find_projects(paths)
        metafunc.parametrize("game", projects, ids=list(distinct_names(projects)))


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    option = pyfuncitem.config.getoption
    path = pyfuncitem.funcargs.get("game")
    if not option("scratch") or not isinstance(path, Path):
        return None
    from inspect import signature

    from throttlecheck.api import grade
    from throttlecheck.grading.rules import PythonRule, usual_settings
    from throttlecheck.loading import shared_editor
    from throttlecheck.words import grade_words

    given = {name: pyfuncitem.funcargs[name] for name in signature(pyfuncitem.obj).parameters}
    settings = replace(
        usual_settings(PythonRule),
        rounds=option("scratch_rounds") or PythonRule.rounds,
        seed=option("scratch_seed"),
    )
    (result,) = grade(
        [lambda game: pyfuncitem.obj(**given | {"game": game})],
        path,
        settings,
        editor=shared_editor() if option("scratch_editor") else None,
        strict=option("scratch_strict"),
    )
    words = f"{grade_words(result.to_json())} ({settings.rounds} rounds, seed {settings.seed})"
    if result.outcome == "skip":
        pytest.skip(words)
    if result.outcome != "pass":
        pytest.fail(words, pytrace=False)
    return True


def pytest_unconfigure(config: pytest.Config) -> None:
    if config.getoption("scratch_editor", False):
        from throttlecheck.loading import close_shared_editors

        close_shared_editors()
