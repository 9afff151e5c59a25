"""The commands that need no browser, as a teacher calls them. These run on every system."""

import shutil

import pytest

from support import EXAMPLES

BOATS = EXAMPLES / "boat-race"


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        (["run", "--screenshot", "pictures"], 0, "3 projects ran"),
        (["check"], 1, "Of 3 projects"),
        (["lint", "-o", "copies"], 1, "borrowed-time"),
        (["report"], 1, "3 projects"),
        (["grade", BOATS / "window_rules.py", "--csv", "Noten ü.csv"], 1, "..R"),
        (["grade", BOATS / "suite.js", "--html", "grades.html"], 1, "Muting did not apply"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
@pytest.mark.slow
def test_a_class_with_two_workers(cli, tmp_path, call, status, words):
    folder = shutil.copytree(BOATS / "class", tmp_path / "Klasse 5ä (新)")
    (folder / "right.sb3").rename(folder / "Zoë's Spiel.SB3")
    command, *rest = call
    given = [rest.pop(0)] if command == "grade" else []
    done = cli(command, *given, folder, *rest, "--jobs=2")
    assert (done.returncode, words in done.stdout) == (status, True), done.stdout + done.stderr
