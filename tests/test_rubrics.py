"""Marks, and what a rule or an agent can send and read."""

import copy
import csv
import io
import json
import pickle

import numpy as np
import pytest
from PIL import Image

import throttlecheck
from support import loaded
from throttlecheck import Broadcast, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite

RULES = """
from throttlecheck import weight

@weight(3)
def test_whole(game): return 7

@weight(2.5)
def test_half(game): return 0.5

def test_none(game): return 0.0

class TestMore:
    @weight(10)
    def test_skipped(self, game): game.skip("no boat")

@weight(4)
def test_broken(game): raise KeyError
"""


@pytest.fixture(params=["engine", "editor"])
def runner(request):
    return request.getfixturevalue("editor") if request.param == "editor" else None


def graded(cli, tmp_path, rules, *options):
    (tmp_path / "rules.py").write_text(rules)
    (tmp_path / "a.sb3").write_bytes(project(sprite("A", flag(move(1)))))
    return cli("grade", "rules.py", "a.sb3", *options)


def test_weights_and_partial_marks_add_up_without_what_is_skipped(cli, tmp_path):
    (row,) = graded(cli, tmp_path, RULES, "--json", "--csv=a.csv", "--html=a.html").rows
    assert [(each["outcome"], each["marks"]) for each in row["rules"]] == [
        *(("pass", 3), ("partial", 1.25), ("fail", 0), ("skip", 0), ("error", 0))
    ]
    assert (row["marks"], row["out_of"], row["unsettled"]) == (4.25, 10.5, 4)
    (line,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [line[name] for name in ("marks", "out_of", "percent")] == ["4.25", "10.5", "40.5"]
    assert "4.25 of 10.5" in (tmp_path / "a.html").read_text("utf-8")


def test_a_skip_does_not_count_against_the_pupil(cli, tmp_path):
    rules = "def test_a(game): pass\ndef test_b(game): game.skip('no boat')"
    done = graded(cli, tmp_path, rules, "--tap=a.tap", "--html=a.html")
    assert (done.returncode, "1 of 1" in done.stdout) == (0, True)
    assert "\nok 2 - test_b # SKIP no boat\n" in (tmp_path / "a.tap").read_text()
    assert "1 of 1 passed every rule" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("decorator", ["@weight", "@weight(-1)", "@weight('3')"])
def test_a_weight_must_be_a_number(cli, tmp_path, decorator):
    done = graded(cli, tmp_path, f"from throttlecheck import weight\n{decorator}\ndef test(g): 1")
    assert (done.returncode, "a weight is a number from 0" in done.stderr) == (2, True)


def test_marks_that_the_throttle_changes_are_left_to_settle():
    def share(game):
        game.step(3)
        return 1 / game.number("n")

    (grade,) = throttlecheck.grade([share], loaded(flag(forever(change("n"), move(0)))))
    assert (grade.as_saved.outcome, grade.outcome, grade.marks) == ("partial", "rate-sensitive", 0)


SINGER = project(
    sprite(
        "A",
        on_message("Game Over", change("n"), block("sound_play", SOUND_MENU="bäm")),
        flag(forever(when(operate("gt", variable("n"), 5), call("hop", high=9)))),
        define("hop", parameters=["high"]),
        [turn(15)],
        sounds={"bäm": 0.1},
    )
)


def test_a_rule_can_broadcast_and_hear(runner):
    with throttlecheck.play(SINGER, editor=runner) as game:
        game.step()
        game.broadcast("game over")
        assert (game.number("n"), game.sounds) == (0, [])
        game.step(2, watch=False)
        assert (game.number("n"), game.sounds) == (1, [("A", "bäm")])
        assert game.inputs == [Broadcast(2, "Game Over")]
        with pytest.raises(AssertionError, match="near misses: 'Game Over'"):
            game.broadcast("game ovr")


def test_a_script_can_broadcast_in_any_case(ways):
    inputs = [Broadcast(2, "GAME over"), Broadcast(3, "nothing"), Broadcast(4, "Game Over")]
    assert ways.both(SINGER, inputs=inputs).over_time("n") == [0, 1, 1, 2, 2]


def test_a_rule_can_read_the_scripts():
    with throttlecheck.play(SINGER) as game:
        singer = game.sprite("A")
        heard, looping, _, loose = singer.scripts
        assert heard[0].inputs == {"BROADCAST_OPTION": "Game Over"}
        assert heard[2].inputs == {"SOUND_MENU": "bäm"}
        assert [each.opcode.partition("_")[2] for each in looping.walk()] == [
            *("whenflagclicked", "forever", "if", "gt", "variable", "call")
        ]
        assert list(looping.walk())[-1].inputs == {"NAME": "hop %s", "high": "9"}
        assert (loose.has_hat, loose[0].inputs) == (False, {"DEGREES": "15"})
        assert "motion_turnright" not in [each.opcode for each in singer.blocks]


@pytest.mark.parametrize("way", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_game_is_not_copied(way):
    with throttlecheck.play(SINGER) as game, pytest.raises(TypeError, match=r"game\.inputs"):
        way(game)


def monitor(kind, name, x, y, **more):
    opcode = {"VARIABLE": "data_variable", "LIST": "data_listcontents"}[kind]
    saved = {"id": f"{kind} {name}", "opcode": opcode, "params": {kind: name}, "visible": True}
    return saved | {"mode": "default", "x": x, "y": y} | more


def test_a_screenshot_shows_the_monitors_as_they_are(runner, tmp_path):
    def picture(png):
        return np.array(Image.open(io.BytesIO(png)))

    script = flag(log("a"), put("n", 1), wait(0), put("n", 1888), wait(0), block(
        "data_hidevariable", VARIABLE="n"
    ))  # fmt: skip
    monitors = [monitor("VARIABLE", "n", 10, 10), monitor("LIST", "log", 370, 150, mode="list")]
    content, shots = project(sprite("A", script), monitors=monitors), []
    with throttlecheck.play(content, editor=runner) as game:
        for _ in range(3):
            game.step()
            shots.append(picture(game.screenshot()))
        assert (game.pixels()[150:350, 370:470] == 255).all()
    orange = [(each[10:34, 10:100] == (255, 140, 26)).all(axis=2).sum() for each in shots]
    assert orange[0] > orange[1] > orange[2] == 0
    assert (shots[2][150:350, 370:470] == (255, 102, 26)).all(axis=2).any()
    throttlecheck.run(content, Settings(frames=2), [], editor=runner, screenshot=tmp_path / "a.png")
    assert (picture((tmp_path / "a.png").read_bytes()) == shots[1]).all()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("m.json", json.dumps([{"usage": "program", "nodes": []}]).encode(), "model tests"),
        ("t.sb3", project(sprite("A", [block("bbt_testHat")]), extensions=["bbt"]), "block-based"),
    ],
    ids=["model", "blocks"],
)
def test_whiskers_other_tests_are_refused_by_name(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(throttlecheck.ThrottleCheckError, match=f"holds Whisker's {kind}"):
        throttlecheck.grade(tmp_path / name, SINGER)
