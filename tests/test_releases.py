import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from generated import opcodes_run
from patched_releases import write_patched
from support import EXAMPLES, POSIX_ONLY
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.generated import Case
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.editor.pins import pinned_release
from throttlecheck.errors import SettingsError
from throttlecheck.releases.probes import all_probes


def changed(done):
    return {row["project"]: row for row in done.rows if row["outcome"] != "unchanged"}


@pytest.mark.parametrize("release", [pytest.param("5.0.300", marks=pytest.mark.slow), "15.1.1"])
def test_the_oldest_and_the_newest_pin_keep_all_the_rules(cli, release):
    done = cli("releases", "validate", release, EXAMPLES / "pong.sb3", "--jobs=1", "--json")
    assert (done.returncode, changed(done)) == (0, {})
    assert {row.get("verdict", "match") for row in done.rows} == {"match"}


@pytest.mark.slow
def test_two_releases_differ_where_their_sources_do(cli):
    only = "--only=block: translate", "--only=block: motion", "--only=variables, lists"
    done = cli("releases", "compare", "5.0.300", "15.1.1", *only, "--jobs=1", "--json")
    assert {*changed(done)} == {"block: translate", "rule: variables, lists and monitors"}


def test_the_probes_run_every_opcode():
    reached = set()
    for probe in all_probes().values():
        reached |= opcodes_run(Case(*probe[:3]))
    never_start = {opcode for opcode, hat in HATS.items() if hat.test == "False"}
    assert {*OPS, *HATS} - reached == never_start


@pytest.mark.parametrize("action", [["validate"], ["compare", "5.0.300"]], ids=lambda each: each[0])
@pytest.mark.parametrize(
    ("patch", "rule", "words"),
    [
        ("hide-redraws", "gate: hide", "requests: 5.0.300 0, hide-redraws 1"),
        ("round-floors", "operator", r"operator\_round (0.5): frame 1"),
        ("round-floors", "operator", "5.0.300 1, round-floors 0"),
        ("fewer-clones", "300 clones", "clones: 5.0.300"),
        ("less-work", "work time", "25.0, less-work 1.7"),
        ("less-warp", "warp time", "500.0, less-warp 400.0"),
        ("sixty-frames", "period", "33.3, sixty-frames 16.7"),
        ("crashes", "operator", "it crashes in frame 1"),
    ],
)
@pytest.mark.slow
def test_a_changed_scratch_is_named_with_both_values(cli, tmp_path, action, patch, rule, words):
    done = cli("releases", *action, write_patched(patch, tmp_path), f"--only={rule}", "--jobs=1")
    assert (done.returncode, words in done.stdout) == (1, True), done.stdout


@pytest.mark.parametrize("shape", ['{"packages": [%s]}', "%s"])
@pytest.mark.slow
def test_a_pin_needs_only_a_name_and_a_file(cli, tmp_path, shape):
    write_patched("less-warp", tmp_path)
    (tmp_path / "mine.json").write_text(shape % '{"name": "scratch-vm", "file": "less-warp.js"}')
    done = cli("releases", "validate", "mine.json", "--only=time", "--json")
    assert list(changed(done)) == ["time: the warp time"]


def test_a_build_that_does_not_load_shows_its_own_error(cli, tmp_path):
    done = cli("releases", "validate", write_patched("broken", tmp_path))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "scratch-vm.js, line" in done.stderr and "SyntaxError" in done.stderr


@pytest.mark.browser
@pytest.mark.skipif(sys.platform != "linux", reason="the action is for Linux runners")
@pytest.mark.slow
def test_the_action_writes_its_report(tmp_path):
    (tmp_path / "my games").mkdir()
    (tmp_path / "my games/a.sb3").write_bytes(project(sprite("A")))
    given = {"RELEASE": str(write_patched("renamed-method", tmp_path)), "AGAINST": "5.0.300"}
    given |= {"PROJECTS": "my games\n", "OUT": "out", "GITHUB_STEP_SUMMARY": "summary"}
    done = subprocess.run(
        [EXAMPLES.parent / "scripts/action"], cwd=tmp_path, env=os.environ | given
    )
    assert (done.returncode, "does not fit" in (tmp_path / "summary").read_text()) == (3, True)


@pytest.mark.slow
def test_another_runners_trace_is_compared_on_the_fields_that_it_has(cli, tmp_path):
    assert cli("releases", "probes", "--out=probes", "--only=rule: clones").returncode == 0
    (probe,) = json.loads((tmp_path / "probes/probes.json").read_text())
    stem = f"probes/{probe['name']}"

    def against(lines):
        (tmp_path / "mine.jsonl").write_text("\r\n".join(map(json.dumps, lines)), "utf-8-sig")
        call = f"{stem}.sb3", f"--input={stem}.input.json", *probe["options"]
        done = cli("diff", *call, "--against=mine.jsonl", "--json")
        return done.returncode, done.rows[0]

    whole = list(map(json.loads, (tmp_path / f"{stem}.jsonl").read_text().splitlines()))
    assert {"pen", "sounds", "clones", "requests"} < set(against(whole)[1]["fields"])
    assert against([{"frame": 2, "targets": [{"name": "A", "x": "20"}]}])[0] == 0
    status, row = against([{"frame": 2, "targets": [{"name": "A", "variables": {"own": 4}}]}])
    found = row["difference"]
    assert (status, found["field"], found["editor"], found["engine"]) == (1, "variable own", 0, 4)
    assert "nothing was compared" in against([{"frame": 1, "other": 1}])[1]["error"]
    assert "line 2" in against([{}, {"targets": [1]}])[1]["error"]


@POSIX_ONLY
@pytest.mark.slow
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
        "--only=renderer",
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
    assert r"| edge\|\<b\>.sb3 | changed | frame 2" in (tmp_path / "report.md").read_text("utf-8")
    suite = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [case.get("name") for case in suite.iter("testcase") if len(case)] == list(found)


@pytest.mark.slow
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
