"""Time, sounds and input as a person meets them. The values are the real editor's."""

import pytest

import throttlecheck
from support import in_engine, loaded
from throttlecheck import Button, Editor, Key, Mouse, Settings, Slider, Wheel
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.errors import EditorError
from throttlecheck.inputs import parse_inputs
from throttlecheck.native.run import run_natively

CLICKED = block("event_whenthisspriteclicked")
X = block("motion_xposition")


@pytest.mark.parametrize(("clock", "frames", "count"), [("browser", 303, 76), ("ideal", 300, 100)])
def test_a_tenth_of_a_second_is_four_frames_in_a_browser(ways, clock, frames, count):
    assert (
        ways.both(flag(forever(change("n"), wait(0.1))), frames=frames, clock=clock)("n") == count
    )


def test_speech_takes_its_stated_time(ways):
    script = flag(
        block("text2speech_speakAndWait", WORDS="hello"), put("t", block("sensing_timer"))
    )
    assert ways.both(script, frames=30)("t") == 0.792


def test_an_extension_that_scratch_lacks_is_refused_by_the_editor(ways):
    script = flag(block("someExtension_jump"), change("n"))
    assert in_engine(script)("n") == 1
    with pytest.raises(EditorError, match="no extension called someExtension"):
        ways.diff(script)


@pytest.mark.parametrize(("repeat", "presses"), [(True, 16), (None, 1)])
def test_a_held_key_repeats_if_its_entry_says_so(ways, repeat, presses):
    script = [Key(2, "a", True, repeat), Key(32, "a", False)]
    assert ways.both(on_key("a", change("n")), inputs=script, frames=40)("n") == presses


def test_the_game_and_the_players_repeat_keys():
    game = loaded(on_key("a", change("n")))
    with throttlecheck.play(game) as played:
        played.tap("a", 30)
        assert played.number("n") == 16
    script = throttlecheck.runners.players.keys(game, Settings())
    presses = sum(entry.down for entry in script)
    assert throttlecheck.run(game, inputs=script).last.targets[0].variables["n"] > presses


def playground():
    monitor = {"id": "VARIABLE level", "opcode": "data_variable", "params": {"VARIABLE": "level"}}
    monitor |= {"mode": "slider", "visible": True, "x": 5, "y": 5, "value": 0, "spriteName": None}
    asks = on_key(
        "q", block("sensing_askandwait", QUESTION="?"), put("said", block("sensing_answer"))
    )
    stage = sprite(
        "Stage",
        [block("event_whenstageclicked"), change("stage clicks")],
        on_key("up arrow", change("ups"), put("held", key_pressed("up arrow"))),
        on_key("a", change("presses")),
        flag(change("flags"), change("level", 0)),
        asks,
    )
    return project(
        stage,
        sprite("A", [CLICKED, change("clicks")], draggable=True, x=-100),
        sprite("Fixed", x=0, y=-100),
        monitors=[monitor],
    )


GESTURES = [
    *(((-100, 0), True), ((-90, 0), None), ((50, 30), None), ((100, 0), None), ((100, 0), False)),
    *(((0, -100), True), ((40, -100), None), ((80, -100), None), ((80, -100), False)),
    *(((100, 0), True), ((100, 0), False)),
    *(((-221, 147), True), ((-169, 147), None), ((-169, 147), False)),
]
AFTERWARDS = {"level": 46, "clicks": 1, "stage clicks": 0, "ups": 1, "held": False}


def holds_afterwards(frame):
    stage, dragged, fixed = frame.targets
    assert {name: stage.variables[name] for name in AFTERWARDS} == AFTERWARDS
    assert (dragged.x, dragged.y, dragged.layer, fixed.x) == (100, 0, 2, 0)


def test_a_script_drags_slides_and_turns_the_wheel(ways):
    script = [Mouse(frame, *gesture) for frame, gesture in enumerate(GESTURES, 2)]
    script += Wheel(17, -1), Slider(19, "level", 999), Button(19, "flag")
    seen = ways.both(playground(), inputs=script, frames=19)
    holds_afterwards(seen.frames[17])
    assert (seen("level"), seen("flags")) == (100, 2)


def test_a_rule_can_drag():
    with throttlecheck.play(playground()) as game:
        game.drag(game.sprite("A"), (70, 20))
        game.turn_wheel(-1)
        game.step()
        assert (game.sprite("A").x, game.sprite("A").y, game.number("ups")) == (70, 20, 1)


@pytest.mark.slow
def test_hand_play_with_the_browsers_own_events_replays():
    def play(page):
        def frames_pass():
            now = page.evaluate("throttlecheck.run.recorder.frame")
            page.wait_for_function(f"throttlecheck.run.recorder.frame > {now + 2}")

        stage = page.locator("[class*=stage_stage_] canvas").first.bounding_box()
        page.locator("input[type=range]").wait_for()
        for (x, y), down in GESTURES:
            page.mouse.move(stage["x"] + 240 + x, stage["y"] + 180 - y)
            if down is not None:
                (page.mouse.down if down else page.mouse.up)()
            if (x, down) != (100, True):
                frames_pass()
        page.mouse.move(stage["x"] + 400, stage["y"] + 300)
        page.mouse.wheel(0, -100)
        page.evaluate("document.activeElement.blur()")
        for key in "aaaq":
            page.keyboard.down(key)
            frames_pass()
        page.locator("[class*=question] input").fill("typed")
        page.keyboard.press("Enter")
        frames_pass()
        page.locator("[class*=green-flag_green-flag]").first.click()
        frames_pass()
        page.evaluate("setTimeout(() => console.log('close'), 1500)")
        page.on("console", lambda message: message.text == "close" and page.close())

    game = loaded(playground())
    with Editor(gui=True) as gui:
        run = run_natively(gui, game.project, Settings(player="hand"), [], 200, meanwhile=play)
    holds_afterwards(run.frames[-1])
    values = run.frames[-1].targets[0].variables
    assert (values["presses"], values["said"], values["flags"]) == (3, "typed", 2)
    assert throttlecheck.diff(run.recording()).difference is None
    again = throttlecheck.run(game, Settings(len(run.frames)), parse_inputs(run.inputs))
    assert again.last.targets[0].variables == values
