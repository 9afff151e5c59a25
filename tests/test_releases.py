from xml.etree import ElementTree

import pytest

from patched_releases import write_patched
from support import EXAMPLES
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.editor.pins import known_pins, pinned_release
from throttlecheck.errors import SettingsError


def changed(done):
    return {row["project"]: row for row in done.rows if row["outcome"] != "unchanged"}


def test_the_newest_pinned_release_keeps_every_rule(cli):
    done = cli(
        "releases", "validate", list(known_pins())[-1], EXAMPLES / "pong.sb3", "--jobs=1", "--json"
    )
    assert (done.returncode, changed(done), len(done.rows)) == (0, {}, 25)


def test_a_hide_that_redraws_is_reported_as_that(cli, tmp_path):
    pin = write_patched("hide-redraws", tmp_path)
    done = cli("releases", "validate", pin, "--jobs=1", "--json")
    (row,) = changed(done).values()
    assert (done.returncode, row["project"], row["frame"]) == (
        1,
        "gate: hide asks for no redraw",
        1,
    )


def test_a_wider_fence_is_reported_with_the_projects_that_it_changes(cli, tmp_path):
    (tmp_path / "edge|<b>.sb3").write_bytes(project(sprite("A", flag(wait(0), go_to(999, 0)))))
    pin = write_patched("wider-fence", tmp_path)
    projects = "edge|<b>.sb3", EXAMPLES / "cat-and-apple.sb3"
    outputs = "--markdown=report.md", "--junit=report.xml"
    done = cli(
        "releases",
        "compare",
        "5.0.300",
        pin,
        *projects,
        *outputs,
        "--frames=9",
        "--jobs=1",
        "--json",
    )
    found = changed(done)
    assert (done.returncode, "renderer: fence" in found, str(projects[1]) in found) == (
        1,
        True,
        False,
    )
    question = found[projects[0]]["question"]
    assert (question["frame"], question["field"], question["editor"], question["engine"]) == (
        2,
        "fence (999, 0)",
        [245, 0],
        [240, 0],
    )
    assert r"| edge\|\<b\>.sb3 | changed | frame 2" in (tmp_path / "report.md").read_text()
    suite = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [case.get("name") for case in suite.iter("testcase") if len(case)] == list(found)


def test_a_renamed_method_is_a_hook_that_no_longer_fits(cli, tmp_path):
    pin = write_patched("renamed-method", tmp_path)
    done = cli("releases", "compare", "5.0.300", pin, "--jobs=1")
    assert (done.returncode, "the hook on setRotationStyle does not fit" in done.stdout) == (
        3,
        True,
    )
    assert cli("diff", EXAMPLES / "pong.sb3", "--release", pin).returncode == 3


def test_pinning_gives_the_shipped_pin_and_lists_it(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("THROTTLECHECK_PINS", str(tmp_path / "mine"))
    assert cli("releases", "pin", "14.1.0").returncode == 0
    monkeypatch.delenv("THROTTLECHECK_PINS")
    assert pinned_release(tmp_path / "mine/14.1.0.json") == pinned_release("14.1.0")
    (tmp_path / "mine/14.1.0.json").rename(tmp_path / "mine/99.0.0.json")
    (tmp_path / "mine").rename(tmp_path / "scratch-pins")
    assert cli("releases").stdout.splitlines()[-1].startswith("99.0.0: @scratch/scratch-vm 14.1.0")


def test_a_release_that_is_not_pinned_names_the_cure():
    with pytest.raises(SettingsError, match=r"releases pin 1\.2\.3"):
        pinned_release("1.2.3")
