"""The run that a program steps and steers, and the API's checks."""

import subprocess
import sys

import numpy as np
import pytest

import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck import Key, Limits, Mouse, Settings, ThrottleCheckError
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, project, sprite
from throttlecheck.inputs import dump_inputs

PONG = EXAMPLES / "pong.sb3"


@pytest.fixture(params=["engine", pytest.param("editor", marks=pytest.mark.browser)])
def chosen(request):
    return request.getfixturevalue("editor") if request.param == "editor" else None


def test_pixels_blocks_and_variables(chosen):
    mover = on_key("a", go_to(variable("x"), 100))
    content = project(sprite("A", flag(put("x", 0)), mover, costumes=[box(color="#0000ff")]))
    with throttlecheck.play(content, editor=chosen) as game:
        game.step()
        assert game.blocks_run == {("A", "b2")}
        game.set_variable("x", -200)
        assert game.variable("x") == -200
        game.tap("a")
        picture = game.pixels()
        assert game.blocks_run == {("A", "b2"), ("A", "b4")}
        game.step(400)
    assert (picture.shape, picture.dtype, game.frame) == ((360, 480, 3), np.uint8, 402)
    assert [picture[80, 40].tolist(), picture[180, 240].tolist()] == [[0, 0, 255], [255] * 3]


def test_the_inputs_make_the_run_again(chosen, tmp_path):
    clicked = [block("event_whenthisspriteclicked"), log(variable("own")), clone()]
    # The bubble covers the point of the click until the very frame in which that arrives.
    speech = flag(block("looks_sayforsecs", MESSAGE="a long word", SECS=0.1))
    game = loaded(
        sprite("A", clicked, on_key("b", log(random(1, 99))), own={"own": 0}, x=50, y=50),
        sprite("B", speech),
    )
    with throttlecheck.play(game, Settings(seed=5), chosen, inputs=[Key(2, "b", True)]) as played:
        played.step(4)
        played.sprite("A").set_variable("own", "mine")
        played.click((50, 50))
        played.sprite("A").clones[0].drag_to(-99, 7)
        played.tap("b", 2)
        (tmp_path / "inputs.json").write_bytes(dump_inputs(played.inputs))
        seen = played.items("log")
    script = throttlecheck.read_inputs(tmp_path / "inputs.json")
    stage, *_, twin = throttlecheck.run(game, Settings(7, 5), script, editor=chosen).last.targets
    assert (list(stage.lists["log"]), twin.x, seen[1]) == (seen, -99, "mine")


@pytest.mark.parametrize("function", [throttlecheck.run, throttlecheck.diff, throttlecheck.check])
@pytest.mark.parametrize(
    ("settings", "script", "cause"),
    [
        (Settings(hidden={"ball"}), [], "no sprite ball"),
        (Settings(), [Key(1, "left", True)], "left arrow"),
        (Settings(), [Key(0, "a", True)], "from 1"),
        (Settings(), [Mouse(1, (float("nan"), 0))], "two numbers"),
        (Settings(), [{"frame": 1}], "no entry"),
    ],
)
def test_the_api_checks_names_and_keys(function, settings, script, cause):
    with pytest.raises(ThrottleCheckError, match=cause):
        function(PONG, settings, script)


def test_a_game_and_settings_check_theirs():
    with throttlecheck.play(PONG) as game, pytest.raises(ThrottleCheckError, match="left arrow"):
        game.press("left")
    with pytest.raises(ThrottleCheckError, match="set of names"):
        Settings(hidden="Ball")
    with pytest.raises(ThrottleCheckError, match="no sprite ball"):
        throttlecheck.grade([], PONG, Settings(muted={"ball"}))


def test_the_api_writes_no_trace_over_its_project(tmp_path):
    (path := tmp_path / "game.sb3").write_bytes(PONG.read_bytes())
    with pytest.raises(ThrottleCheckError, match="one of the inputs"):
        throttlecheck.run(path, trace=path)


def test_a_limit_ends_the_work_and_spares_the_callers_processes(chosen):
    endless = loaded(flag(call("go")), define("go", forever(change("n")), warp=True))
    settings, limits = Settings(warp_budget=10**12), Limits(seconds=2)
    with subprocess.Popen(
        f'"{sys.executable}" -c "input()"', shell=True, stdin=subprocess.PIPE
    ) as own:
        with pytest.raises(ThrottleCheckError, match="time limit of 2 s"):
            throttlecheck.run(endless, settings, editor=chosen, limits=limits)
        own.communicate(b"\n")
    assert own.returncode == 0
    rules = [lambda game: game.step(), lambda game: None]
    grades = throttlecheck.grade(rules, endless, settings, limits=limits)
    assert [each.outcome for each in grades] == ["error", "pass"]
    assert throttlecheck.run(PONG, editor=chosen).last.number == 300
