import io
import json
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import EXAMPLES, slashed
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, project, sprite

CAT = str(EXAMPLES / "cat-and-apple.sb3")
PONG = str(EXAMPLES / "pong.sb3")


def test_run_prints_the_last_line_of_its_trace(cli, tmp_path):
    (row,) = cli("run", CAT, "--frames", 3, "--trace", "t.jsonl", "--json").rows
    lines = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text().splitlines()]
    assert [line["frame"] for line in lines] == [1, 2, 3]
    assert lines[-1].items() <= (row | {"pen": [], "sounds": []}).items()
    stage = {"name": "Stage", "clone": False, "x": 0, "y": 0, "direction": 90, "size": 100}
    assert row["targets"][0] == stage | {
        "costume": 0,
        "visible": True,
        "variables": {"n": 3},
        "lists": {},
    }


def test_both_runners_write_the_same_trace_from_a_saved_script(cli, tmp_path):
    cli("run", PONG, "--trace", "engine.jsonl", "--save-input", "keys.json")
    script = tmp_path / "keys.json"
    script.write_bytes(script.read_text().replace("\n", "\r\n").encode("utf-16"))
    cli("run", PONG, "--trace", "editor.jsonl", "--input", "keys.json", "--editor")
    assert (tmp_path / "engine.jsonl").read_bytes() == (tmp_path / "editor.jsonl").read_bytes()


def test_diff_goes_on_past_a_bad_file_in_a_folder(cli, tmp_path):
    for name in ("a/Game.SB3", "b/game.sb3"):
        (tmp_path / "class" / name).parent.mkdir(parents=True)
        shutil.copy(CAT, tmp_path / "class" / name)
    (tmp_path / "class/a/empty.sb3").touch()
    (tmp_path / "class/a/._Game.SB3").touch()
    done = cli("diff", "class", "--frames", 5, "--json", "--jobs", 2, "--out", "out")
    assert (done.returncode, [row.get("verdict", "error") for row in done.rows]) == (
        2,
        ["error", "match", "match"],
    )
    folders = [each.parent.relative_to(tmp_path) for each in tmp_path.rglob("editor.png")]
    assert sorted(map(slashed, folders)) == ["out/a/Game", "out/b/game"]


def test_a_missing_browser_is_one_line_with_the_cure(cli, monkeypatch):
    monkeypatch.setenv("THROTTLECHECK_CHROMIUM", "no-such-browser")
    done = cli("diff", CAT)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "name a Chromium" in done.stderr


def damaged(change_it):
    document, assets = assemble(sprite("A", flag(call("a"), move(1)), define("a")))
    change_it(document["targets"][1])
    return pack(document, assets)


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html>", "this is a web page, not a Scratch project"),
        (b'{"targets": [', "neither a Scratch archive nor JSON"),
        (project(sprite("A"))[:-40], "archive is damaged"),
        (zipped("notes.txt", ""), "holds no project.json"),
        (zipped("project.json", '{"targets": [}'), "line 1 column 14"),
        (damaged(lambda saved: saved.update(isStage=True)), "target 1 ('A')"),
        (damaged(lambda saved: saved.update(x="left")), "x must be a number"),
        (damaged(lambda saved: saved["blocks"]["b3"].update(next="b2")), "comes after itself"),
        (
            damaged(lambda saved: saved["blocks"]["b3"]["inputs"].update(STEPS=[2, "b3"])),
            "holds itself",
        ),
        (
            damaged(lambda saved: saved["blocks"]["b5"]["mutation"].update(warp="maybe")),
            "block 'b5': warp",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_one_line_with_the_cause(cli, tmp_path, content, cause):
    (tmp_path / "bad.sb3").write_bytes(content)
    done = cli("run", "bad.sb3", "--json")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.rows[0]["error"]


def test_a_bare_project_json_runs_and_says_that_it_has_no_costumes(cli, tmp_path):
    document, _ = assemble(sprite("A", flag(move(1))))
    (tmp_path / "project.json").write_text(json.dumps(document), "utf-8-sig")
    assert "holds no costumes" in cli("run", "project.json").stdout


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"frame": 1, "key": "a", "down": True}, "frame order"),
        ({"frame": 3, "key": "Shift", "down": True}, "one character"),
        ({"frame": 3, "key": "a"}, '"down"'),
        ({"frame": 3, "mouse": [1]}, "[x, y]"),
        ({"frame": 3, "click": True}, "give one of"),
    ],
)
def test_a_mistake_in_an_input_script_names_its_entry(cli, tmp_path, entry, cause):
    (tmp_path / "in.json").write_text(json.dumps([{"frame": 2, "answer": "x"}, entry]))
    done = cli("run", CAT, "--input", "in.json")
    assert (done.returncode, "entry 2" in done.stderr, cause in done.stderr) == (2, True, True)


@pytest.mark.parametrize("command", [("run", "--trace"), ("lint", "-o")])
def test_an_output_never_replaces_an_input(cli, tmp_path, command):
    shutil.copy(CAT, tmp_path / "game.sb3")
    assert cli(command[0], "game.sb3", command[1], tmp_path / "game.sb3").returncode == 2
    assert (tmp_path / "game.sb3").read_bytes() == (EXAMPLES / "cat-and-apple.sb3").read_bytes()


def test_checks_commands_reproduce_its_witness(cli, tmp_path):
    actors = (
        sprite("Cat", flag(forever(change("n")))),
        sprite("-it's $HOME\x1b[2J", flag(forever(turn(1)))),
    )
    (tmp_path / "a game.sb3").write_bytes(project(*actors))
    done = cli("check", "a game.sb3", "--knob", "muted", "--rounds", 9, "--json")
    knob = done.rows[0]["knobs"]["muted"]
    assert (done.returncode, knob["verdict"], knob["frame"]) == (1, "rate-sensitive", 1)
    for side, command in knob["reproduce"].items():
        (row,) = cli(*shlex.split(command)[1:], "--json").rows
        assert row["targets"][0]["variables"]["n"] == knob["first"][0][side]
    assert "\x1b" not in cli("check", "a game.sb3").stdout


def test_a_player_and_a_knob_from_the_users_file(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from dataclasses import replace\n"
        "from throttlecheck import Key\n"
        "def hold_left(loaded, settings): return [Key(1, 'left arrow', True)]\n"
        "def turbo(project, settings): return replace(settings, turbo=True)\n"
    )
    (row,) = cli("run", PONG, "--player", "mine.py:hold_left", "--frames", 5, "--json").rows
    assert row["targets"][2]["x"] == -30
    (row,) = cli("check", CAT, "--knob", "mine.py:turbo", "--json").rows
    assert row["knobs"]["mine.py:turbo"]["verdict"] == "rate-sensitive"


def test_lint_writes_a_folder_of_copies(cli, tmp_path):
    done = cli("lint", EXAMPLES, "-o", "copies", "--json")
    assert done.returncode == 1
    assert len(list((tmp_path / "copies").rglob("*.sb3"))) == len(done.rows) == 9
    assert cli("lint", EXAMPLES / "runner.sb3").returncode == 0


@pytest.mark.slow
def test_workers_that_hold_a_browser_end(cli):
    projects = EXAMPLES / "pong.sb3", EXAMPLES / "runner.sb3"
    done = cli("check", *projects, "--editor", "--knob=muted", "--frames=5", "--jobs=2", "--json")
    assert [row["knobs"]["muted"]["verdict"] for row in done.rows] == ["rate-sensitive", "unmoved"]


@pytest.mark.browser
def test_a_program_that_forgets_to_close_its_editor_ends():
    program = "import sys, throttlecheck as t; e = t.Editor(); t.run(sys.argv[1], editor=e)"
    subprocess.run([sys.executable, "-c", program, EXAMPLES / "pong.sb3"], check=True, timeout=120)


@pytest.mark.parametrize("name", ["run", pytest.param("diff", marks=pytest.mark.browser)])
def test_a_reader_that_leaves_early_ends_the_run(name):
    command = [sys.executable, "-m", "throttlecheck", name, EXAMPLES, "--jobs=1", "--frames=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
        assert process.wait(120) == 141
