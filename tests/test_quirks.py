"""Habits of the editor's interpreter that a compiler would not have by itself, run both ways."""

from itertools import product

import pytest

import throttlecheck
from support import loaded
from throttlecheck import Answer, Key, Mouse, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, box, disc, pack, project, sprite

DICE = random(1, 6)
PARK = block("sound_setvolumeto", VOLUME=50)
BEEP = block("sound_playuntildone", SOUND_MENU="beep")


def draws(seen):
    return seen.frames[-1].random_draws


def test_repeat_evaluates_its_count_at_every_pass(ways):
    seen = ways.both(flag(repeat(random(3, 4), change("n"))))
    assert draws(seen) == seen("n") + 1


@pytest.mark.parametrize(
    "waiting",
    [
        wait(random(0.1, 0.2)),
        block("motion_glidesecstoxy", SECS=0.1, X=DICE, Y=0),
        block("motion_glideto", SECS=0.1, TO="_random_"),
        block("music_restForBeats", BEATS=random(0.1, 0.2)),
        broadcast(operate("join", "m", block("operator_letter_of", LETTER=DICE, STRING="")), True),
    ],
    ids=lambda node: node.opcode,
)
def test_a_waiting_block_evaluates_its_inputs_at_every_turn(ways, waiting):
    assert draws(ways.both(flag(waiting), on_message("m", repeat(5)), frames=8)) > 3


def test_stop_this_script_evaluates_the_call_again_with_the_callees_arguments(ways):
    inner = define("inner", stop("this script"), change("never"), parameters=["k"])
    outer = define(
        "outer",
        call("inner", k=random(1, operate("add", argument("k"), 1))),
        change("n"),
        parameters=["k"],
    )
    seen = ways.both(flag(call("outer", k=0), call("outer", k=9)), inner, outer)
    assert (seen("n"), seen("never"), draws(seen)) == (2, 0, 3)


def test_inputs_run_in_the_order_saved_and_both_sides_of_and_run(ways):
    backwards = block("operator_subtract", NUM2=random(1, 1000), NUM1=random(1, 1000))
    never = operate("and", operate("equals", 1, 2), operate("equals", DICE, 1))
    assert draws(ways.both(flag(put("n", backwards), when(never)))) == 3


def test_waking_at_the_end_of_a_loop_skips_its_yield(ways):
    seen = ways.both(
        flag(forever(change("n"), when(operate("equals", 1, 1), call("park")))),
        define("park", PARK),
    )
    assert seen.over_time("n") == [1, 2, 3, 4, 5]
    assert [frame.rounds for frame in seen.frames] == [1] * 5


def test_waking_at_the_top_of_a_warp_block_leaves_warp(ways):
    top = define("top", PARK, repeat(9, turn(1), change("n")), warp=True)
    nested = define(
        "nested", when(operate("equals", 1, 1), PARK, repeat(9, change("m"))), warp=True
    )
    seen = ways.both(flag(call("top")), flag(call("nested")), top, nested, frames=3)
    assert (seen("n"), seen("m")) == (2, 9)


def test_recursion_yields_only_within_six_frames(ways):
    def nest(depth, inner):
        return nest(depth - 1, when(operate("lt", variable("n"), 9), inner)) if depth else inner

    for depth, after_one_round in ((5, 1), (6, 9)):
        down = define("down", change("n"), nest(depth, call("down")))
        assert ways.both(flag(call("down")), down, rounds=1, frames=1)("n") == after_one_round


def test_mutual_recursion_reads_the_warp_timer_twice_per_ordinary_call(ways):
    blocks = (
        define("go", call("a"), warp=True),
        define("a", change("n"), call("b")),
        define("b", call("a")),
    )
    assert ways.both(flag(call("go")), *blocks, warp_budget=50, frames=1)("n") == 13


@pytest.mark.parametrize(
    "waiting",
    [
        wait(0),
        wait(0.1),
        block("control_wait_until", CONDITION=variable("go")),
        broadcast("m", True),
    ],
    ids=lambda node: node.opcode,
)
@pytest.mark.parametrize("profile", ["editor", "paper"])
def test_waiting_in_warp_spins(ways, waiting, profile):
    scripts = (
        flag(call("w")),
        define("w", waiting, change("n"), warp=True),
        on_message("m", repeat(3)),
    )
    assert (
        ways.both(
            *scripts, flag(repeat(3), put("go", 1)), profile=profile, warp_budget=900, frames=8
        )("n")
        == 1
    )


def test_stop_all_lets_the_later_threads_finish_the_round(ways):
    seen = ways.both(
        flag(clone(), say("hi"), stop("all")),
        flag(forever(change("n"), broadcast("m"))),
        on_message("m", log(1)),
    )
    assert (seen("n"), seen("log"), len(seen.frames[0].targets)) == (1, ["1"], 2)


def test_a_script_that_restarts_itself_runs_on_until_it_yields(ways):
    seen = ways.both(
        flag(broadcast("m")),
        on_message("m", broadcast("m"), change("n"), turn(1), repeat(2), change("never")),
    )
    assert (seen("n"), seen("never")) == (5, 0)


def test_an_edge_hat_fires_once_and_reads_the_last_frames_timer(ways):
    hat = block("event_whengreaterthan", WHENGREATERTHANMENU="TIMER", VALUE=0.05)
    assert ways.both([hat, change("n")]).over_time("n") == [0, 0, 1, 1, 1]


def test_a_visible_monitor_is_a_thread_and_declares_its_variable(ways):
    monitor = {
        "id": "lost",
        "opcode": "data_variable",
        "params": {"VARIABLE": "ghost"},
        "visible": True,
    }
    seen = ways.both(project(sprite("A"), monitors=[monitor]))
    assert (seen.frames[-1].rounds, seen.target()["variables"]) == (1, {"ghost": 0})
    assert ways.both(sprite("A")).frames[-1].rounds == 0


def test_a_clone_takes_its_pen_from_the_original_and_full_volume(ways):
    first_only = when(operate("equals", variable("n"), 1), block("pen_penDown"), clone())
    seen = ways.both(
        flag(PARK, clone()),
        as_clone(change("n"), first_only, move(1), log(block("sound_volume"))),
        frames=2,
    )
    assert (seen.frames[-1].requests["A", "pen"], seen("log")) == (2, [100, 100])


def test_bubbles_take_a_layer_but_no_place_among_scripts(ways):
    forward = block("looks_goforwardbackwardlayers", FORWARD_BACKWARD="forward", NUM=1)
    to_front = block("looks_gotofrontback", FRONT_BACK="front")
    seen = ways.both(
        sprite("A", flag(say("hi"), wait(0), forward)), sprite("B", flag(wait(0), to_front))
    )
    a, b = seen.frames[-1].targets[1:]
    assert (a.layer < b.layer, a.script_order < b.script_order) == (True, False)


@pytest.mark.parametrize(("profile", "ends"), [("editor", [8, 17]), ("paper", [2, 1])])
def test_a_sound_lasts_its_length_at_its_pitch(ways, profile, ends):
    high = sprite(
        "A",
        flag(block("sound_seteffectto", EFFECT="PITCH", VALUE=120), BEEP, change("a")),
        sounds={"beep": 0.39},
    )
    plain = sprite("B", flag(BEEP, change("b")), sounds={"beep": 0.5})
    seen = ways.both(high, plain, profile=profile, frames=20)
    # Setting the pitch takes a frame of its own.
    assert [seen.over_time("a").index(1) + 1, seen.over_time("b").index(1) + 1] == ends


def test_starting_a_sound_again_ends_the_wait(ways):
    scripts = flag(BEEP, change("n")), flag(wait(0), block("sound_play", SOUND_MENU="1"))
    assert ways.both(sprite("A", *scripts, sounds={"beep": 9})).over_time("n") == [0, 0, 1, 1, 1]


def test_questions_queue_and_take_one_answer_a_frame(ways):
    asks = [
        sprite(name, flag(block("sensing_askandwait", QUESTION=name), log(block("sensing_answer"))))
        for name in "AB"
    ]
    seen = ways.both(*asks, inputs=[Answer(1, "x"), Answer(1, "\U0001f600")], frames=3)
    assert seen.over_time("log") == [[], ["x"], ["x", "\U0001f600"]]
    assert [line["said"] for line in seen.lines] == [[["B", "B"]], [["A", "A"]], []]


def test_a_draggable_sprite_is_clicked_on_release_and_a_bubble_hands_the_click_to_the_stage(ways):
    clicked = [block("event_whenthisspriteclicked"), log("sprite")]
    stage = sprite("Stage", [block("event_whenstageclicked"), log("stage")])
    behind = sprite("Wall", clicked, costumes=[box(300, 300)], draggable=True)
    clicks = [Mouse(2, (-99, -99), True), Mouse(3, (-99, -99), False), Mouse(4, (50, 45), True)]
    seen = ways.both(stage, behind, sprite("A", flag(say("hello"))), inputs=clicks)
    assert seen.over_time("log") == [[], [], ["sprite"], ["sprite", "stage"], ["sprite", "stage"]]


@pytest.mark.parametrize(("opcode", "x"), [("looks_say", 0), ("looks_think", 200)])
def test_a_bubble_catches_clicks_up_to_its_corners_and_its_tail(editor, opcode, x):
    wall = sprite("Wall", [block("event_whenthisspriteclicked")], costumes=[box(480, 360)])
    speaker = sprite("A", flag(block(opcode, MESSAGE="Hello!")), costumes=[box(20, 20)], x=x)
    places = list(product(range(x // 2 + 6, x // 2 + 96, 3), range(-14, 62, 3)))
    clicks = [Mouse(2, place, is_down) for place in places for is_down in (True, False)]
    result = throttlecheck.diff(project(wall, speaker), Settings(frames=2), clicks, editor=editor)
    (picks,) = (each for each in result.answers if each["kind"] == "pick")
    # At up to four places on the rim, the two rasters still differ by a pixel.
    assert len(clicks) - 2 * 4 <= picks["agreed"] <= picks["asked"] == len(clicks)


def test_text_is_utf16(ways):
    face = "a\U0001f600"
    reporters = (
        block("operator_length", STRING=face),
        block("operator_letter_of", LETTER=2, STRING=face),
        operate("lt", "\uffff", face[1]),
    )
    assert ways.both(flag(*map(log, reporters)))("log") == [3, "\ud83d", False]


def test_the_outside_world_is_absent(ways):
    reporters = [
        *map(block, ("sensing_loudness", "sensing_username", "translate_getViewerLanguage")),
        block("videoSensing_videoOn", ATTRIBUTE="motion", SUBJECT="Stage"),
        block("sensing_current", CURRENTMENU="DAYOFWEEK"),
        operate("join", DICE, block("translate_getTranslate", WORDS="cat", LANGUAGE="de")),
    ]
    seen = ways.both(
        flag(*map(log, reporters), block("text2speech_speakAndWait", WORDS="hi"), log("spoke")),
        frames=3,
        sounds_wait=False,
    )
    assert seen("log")[:5] == [-1, "", "English", -1, 2]
    assert [len(items) for items in seen.over_time("log")] == [5, 6, 7]


def test_makey_makey_hats(ways):
    key = [block("makeymakey_whenMakeyKeyPressed", KEY="SPACE"), change("keys")]
    code = [block("makeymakey_whenCodePressed", SEQUENCE="LEFT UP"), change("codes")]
    presses = [Key(2, "space", True), Key(4, "left arrow", True), Key(5, "up arrow", True)]
    seen = ways.both(key, code, inputs=presses, frames=30)
    assert (seen("keys") > 3, seen("codes")) == (True, 1)


def test_unknown_and_legacy_blocks(ways):
    script = flag(
        block("motion_nosuch", A=DICE),
        put("undefined", block("motion_xscroll")),
        block("control_for_each", VARIABLE="i", VALUE=3, SUBSTACK=[block("control_incr_counter")]),
        block(
            "control_all_at_once",
            SUBSTACK=[log(block("control_get_counter")), log(block("looks_nosuch"))],
        ),
        block("control_while", CONDITION=operate("lt", variable("i"), 5), SUBSTACK=[change("i")]),
    )
    seen = ways.both(script)
    assert (seen.target("Stage")["variables"], seen("log"), draws(seen)) == ({"i": 5}, [3, None], 1)
    assert ways.diff(script).summary.unknown_opcodes == ["looks_nosuch", "motion_nosuch"]


def test_whole_numbers_as_block_ids_start_first(ways):
    document, assets = assemble(sprite("A", flag(log("first")), flag(log("second"))))
    blocks = document["targets"][1]["blocks"]
    blocks["7"] = blocks.pop("b3")
    blocks["b4"]["parent"] = "7"
    assert ways.both(pack(document, assets))("log") == ["second", "first"]


def test_duplicate_names_are_numbered():
    twins = loaded(sprite("A1"), sprite("A1", costumes=[disc()]))
    assert [each.name for each in twins.project.sprites] == ["Stage", "A1", "A2"]


def test_switch_backdrop_and_wait_throws_once_when_a_script_listens(ways):
    switch = block("looks_switchbackdroptoandwait", BACKDROP="costume2")
    listener = [block("event_whenbackdropswitchesto", BACKDROP="costume2"), log("heard")]
    stage = sprite("Stage", listener, costumes=[box(), disc()])
    seen = ways.both(stage, sprite("A", flag(switch, log("done")), flag(log("later"))), frames=2)
    assert [frame.exit for frame in seen.frames] == ["error", "idle"]
    assert seen.over_time("log") == [[], ["later", "heard", "done"]]


def test_a_sprite_that_is_nowhere_on_one_axis_is_fenced_on_neither(ways):
    seen = ways.both(flag(move("Infinity"), block("motion_setx", X=400)))
    assert (seen.target()["x"], seen.target()["y"]) == (400, "NaN")


TRANSLATED = block("translate_getTranslate", WORDS="1", LANGUAGE="de")


@pytest.mark.parametrize(
    "waiting",
    [
        wait(operate("divide", TRANSLATED, 9)),
        block("music_restForBeats", BEATS=operate("divide", TRANSLATED, 9)),
        block("motion_glideto", SECS=operate("divide", TRANSLATED, 9), TO="_random_"),
        block("motion_glidesecstoxy", SECS=0.1, X=TRANSLATED, Y=9),
        broadcast(operate("join", "go", TRANSLATED), and_wait=True),
        call("leave", k=TRANSLATED),
    ],
    ids=lambda node: node.opcode,
)
def test_an_input_that_waits_does_so_each_time_that_it_is_evaluated(ways, waiting):
    others = on_message("go1", wait(0)), define("leave", stop("this script"), parameters=["k"])
    seen = ways.both(flag(waiting, put("done", 1)), *others, frames=14)
    assert (seen("done", 2), seen("done")) == (0, "1")
