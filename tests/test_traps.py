"""Faults that users met in Scratch and its reimplementations, each run both ways.

The number in a test's name is its row in the list of traps that the project started from.
"""

import pytest

from throttlecheck import Answer, Key
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, drawing, sprite
from throttlecheck.sensing.pixels import color_test

B = 24
MOVER = sprite("Mover", flag(forever(turn(1))))
COUNT = flag(forever(change("n")))
X = block("motion_xposition")
SET_X = block("motion_setx", X=1000)


def logged(ways, *reporters, **options):
    return ways.both(flag(*map(log, reporters)), frames=1, **options)("log")


def test_1_broadcast_ping_pong_is_paced_until_another_thread_runs(ways):
    rally = [
        flag(broadcast("ping")),
        on_message("ping", change("n"), broadcast("pong")),
        on_message("pong", broadcast("ping")),
    ]
    assert ways.both(*rally, frames=4).over_time("n") == [1, 2, 3, 4]
    counts = ways.both(*rally, flag(wait(1)), frames=4).over_time("n")
    assert counts[3] - counts[2] == B


def test_2_a_stage_loop_throttles_an_empty_one(ways):
    counter = sprite("A", flag(repeat(600, change("n"))))
    assert ways.both(counter, frames=25).over_time("n")[-2:] == [576, 600]
    stage = sprite("Stage", flag(forever(block("looks_changeeffectby", EFFECT="color", CHANGE=1))))
    assert ways.both(counter, stage, frames=600).over_time("n")[-2:] == [599, 600]


def test_3_one_tap_counts_once_per_round(ways):
    poll = sprite("A", flag(forever(when(key_pressed("space"), change("n")))))
    tap = [Key(2, "space", True), Key(3, "space", False)]
    assert ways.both(poll, inputs=tap)("n") == B
    assert ways.both(poll, MOVER, inputs=tap)("n") == 1


def test_4_gravity_slows_once_something_moves(ways):
    late_mover = sprite("M", on_key("a", forever(turn(1))))
    seen = ways.both(
        sprite("A", flag(forever(change("dy", -1)))),
        late_mover,
        inputs=[Key(3, "a", True)],
        frames=4,
    )
    assert seen.over_time("dy") == [-B, -2 * B, -2 * B - 1, -2 * B - 2]


def test_6_and_7_a_loop_that_draws_nothing_uses_every_round(ways):
    seen = ways.both(COUNT, frames=10)
    assert {(frame.rounds, frame.exit) for frame in seen.frames} == {(B, "budget")}
    assert seen("n") == B * 10


def test_8_turbo_ignores_redraws(ways):
    assert ways.both(flag(forever(move(1), change("n"))), turbo=True)("n") == B * 5


@pytest.mark.parametrize(
    ("profile", "plain", "warped"), [("editor", 2, 2 * 100_001), ("paper", 2 * B, 2 * B * 501)]
)
def test_9_and_10_an_endless_warp_loop_returns_from_every_frame(ways, profile, plain, warped):
    seen = ways.both(
        flag(call("spin")),
        define("spin", forever(change("w")), warp=True),
        COUNT,
        frames=2,
        profile=profile,
    )
    assert (seen("n"), seen("w")) == (plain, warped)


def test_11_warp_reaches_into_ordinary_blocks(ways):
    seen = ways.both(
        flag(call("a")),
        define("a", call("b"), warp=True),
        define("b", repeat(10, move(1))),
        frames=1,
    )
    assert seen.target()["x"] == 10


def test_14_wait_zero_costs_a_frame(ways):
    assert ways.both(flag(wait(0), log("a")), flag(log("b")), frames=2).over_time("log") == [
        ["b"],
        ["b", "a"],
    ]


def test_15_every_clock_stands_still_within_a_frame(ways):
    read = repeat(100, log(block("sensing_timer")), log(block("sensing_dayssince2000"), "days"))
    seen = ways.both(flag(call("read")), define("read", read, warp=True), frames=1)
    assert seen("log") == [0.033] * 100
    assert seen("days") == [(8766.5 * 86_400_000 + 33) / 86_400_000] * 100


def test_16_equal_waits_stay_in_step(ways):
    script = flag(forever(wait(0.5), block("looks_nextcostume")))
    seen = ways.both(*(sprite(name, script, costumes=[box(), disc()]) for name in "AB"), frames=70)
    first, second = (
        [seen.target(name, frame)["costume"] for frame in range(1, 71)] for name in "AB"
    )
    assert first == second
    assert set(first) == {0, 1}


def test_17_counting_polls_depends_on_the_budget(ways):
    script = flag(until(operate("gt", block("sensing_timer"), 0.1), change("n")))
    assert [ways.both(script, rounds=rounds)("n") for rounds in (24, 99)] == [3 * 24, 3 * 99]


def test_18_scripts_start_from_the_front(ways):
    to_front = block("looks_gotofrontback", FRONT_BACK="front")
    back = sprite(
        "B", on_message("m", log("B")), flag(broadcast("m", True), to_front, broadcast("m"))
    )
    assert ways.both(back, sprite("A", on_message("m", log("A"))))("log") == ["A", "B", "B", "A"]


def test_19_the_original_runs_before_its_clone(ways):
    scripts = (
        flag(put("who", "clone"), clone(), put("who", "original"), broadcast("m")),
        on_message("m", log(variable("who"))),
    )
    assert ways.both(sprite("A", *scripts, own={"who": ""}))("log") == ["original", "clone"]


def test_20_a_repeated_broadcast_keeps_restarting(ways):
    assert (
        ways.both(flag(forever(broadcast("m"))), on_message("m", wait(1), put("b", 1)), frames=45)(
            "b"
        )
        == 0
    )


def test_22_stopping_other_scripts_closes_the_question(ways):
    ask = flag(block("sensing_askandwait", QUESTION="Name?"))
    other = flag(
        wait(0), stop("other scripts in sprite"), wait(0.1), put("got", block("sensing_answer"))
    )
    seen = ways.both(ask, other, inputs=[Answer(3, "late")], frames=8)
    assert [frame.targets[1].bubble for frame in seen.frames[:2]] == [("say", "Name?"), None]
    assert seen("got") == ""


def test_24_deep_recursion(ways):
    body = change("n"), when(operate("lt", variable("n"), 40_000), call("down"))
    assert ways.both(flag(call("down")), define("down", *body, warp=True), frames=1)("n") == 40_000


def test_26_all_sprites_share_300_clones(ways):
    makers = [
        sprite(name, flag(repeat(400, clone())), as_clone(change("n")), visible=False)
        for name in "AB"
    ]
    assert ways.both(*makers, frames=18)("n") == 300


def test_27_a_clone_sits_directly_behind_its_parent(ways):
    seen = ways.both(sprite("Back"), sprite("A", flag(clone())), sprite("Front"), frames=1)
    order = sorted(seen.frames[0].targets, key=lambda target: target.layer)
    assert [(each.name, each.clone) for each in order[1:]] == [
        ("Back", False),
        ("A", True),
        ("A", False),
        ("Front", False),
    ]


def test_28_a_clone_keeps_effects(ways):
    copy = ways.both(flag(effect("color", 50), clone()), frames=1).frames[0].targets[-1]
    assert (copy.clone, copy.effects[0]) == (True, 50)


@pytest.mark.parametrize("visible", [True, False])
def test_29_and_33_bouncing_stays_on_the_stage(ways, visible):
    seen = ways.both(sprite("A", flag(forever(move(10), bounce())), visible=visible), frames=90)
    states = [frame.targets[1] for frame in seen.frames]
    assert max(abs(state.x) for state in states) <= 240
    assert {state.direction for state in states} == {90, -90}


@pytest.mark.parametrize(("width", "fenced"), [(10, [240, 225]), (40, [245, 215])])
def test_30_and_32_the_fence_margin_is_shared_by_both_axes(ways, width, fenced):
    script = flag(SET_X, log(X), block("motion_sety", Y=1000), log(block("motion_yposition")))
    assert ways.both(sprite("A", script, costumes=[box(width, 100)]))("log") == fenced


def test_31_the_fence_uses_the_whole_rectangle(ways):
    margins = drawing(100, 100, '<rect x="40" y="40" width="20" height="20"/>')
    script = flag(SET_X, log(X), bounce(), SET_X, log(X))
    assert ways.both(sprite("A", script, costumes=[margins]))("log") == [275, 275]


def test_34_a_hidden_sprite_touches_colours_but_not_sprites(ways):
    asker = sprite("A", flag(log(touching_color("#ff0000")), log(touching("Red"))), visible=False)
    assert ways.both(sprite("Red", costumes=[box(color="#ff0000")]), asker)("log") == [True, False]


def test_36_only_the_top_bits_of_a_colour_count(ways):
    asker = sprite(
        "A",
        flag(log(touching_color("#07070f")), log(touching_color("#080000"))),
        costumes=[box(10, 10)],
    )
    assert ways.both(sprite("Floor", costumes=[box(color="#000000")]), asker)("log") == [
        True,
        False,
    ]


def test_37_an_empty_stage_is_white(ways):
    assert logged(ways, touching_color("#ffffff")) == [True]


def test_38_touching_follows_pixelate(ways):
    script = flag(log(touching("Dot")), effect("pixelate", 1000), log(touching("Dot")))
    dot = sprite("Dot", costumes=[box(4, 4)], x=44, y=44)
    assert ways.both(dot, sprite("A", script, costumes=[disc(100)]))("log") == [False, True]


def test_39_near_misses_are_judged_at_480_by_360(ways):
    creep = flag(until(touching("B"), block("motion_changexby", DX=1)), log(X))
    seen = ways.both(
        sprite("A", creep, costumes=[disc(33.3)], x=-50),
        sprite("B", costumes=[disc(41.7)], y=7),
        frames=30,
    )
    assert -40 < seen("log")[0] < -34


@pytest.mark.parametrize("side", [6, 300], ids=["cpu", "gpu"])
def test_40_both_paths_of_touching_colour(ways, monkeypatch, side):
    gpu_calls = []
    on_gpu = color_test._asking_on_gpu
    monkeypatch.setattr(
        color_test, "_asking_on_gpu", lambda *given: gpu_calls.append(1) or on_gpu(*given)
    )
    scan = flag(repeat(30, block("motion_changexby", DX=1), log(touching_color("#00ff00"))))
    scanner = sprite("A", scan, costumes=[box(side, side)], x=-side / 2 - 20, y=103 - side / 2)
    seen = ways.both(sprite("Spot", costumes=[disc(12, "#00ff00")], y=100), scanner, frames=30)
    assert set(seen("log")) == {False, True}
    assert bool(gpu_calls) == (side == 300)


def test_41_blank_text_is_not_zero(ways):
    assert logged(ways, operate("equals", " ", 0), operate("equals", "", 0)) == [False, False]


def test_42_infinity_equals_its_text(ways):
    assert logged(ways, operate("equals", operate("divide", 1, 0), "Infinity")) == [True]


def test_43_nan_equals_its_text_which_is_true(ways):
    reporters = (
        operate("equals", operate("divide", 0, 0), "NaN"),
        block("operator_not", OPERAND="NaN"),
    )
    assert logged(ways, *reporters) == [True, False]


def test_44_the_text_false_is_false(ways):
    first = block("data_itemoflist", INDEX=1, LIST="log")
    assert ways.both(flag(log("false"), until(first, change("n"))), frames=1)("n") == B


def test_45_javascripts_number_forms(ways):
    second = block("data_itemoflist", INDEX=2.9, LIST="log")
    numbers = [log(operate("add", text, 0)) for text in ("0xcafe", "0O10", "1e+2")]
    seen = ways.both(flag(*numbers, repeat(2.5, change("n")), log(second)))
    assert (seen("log"), seen("n")) == ([51966, 8, 100, 8], 3)


def test_46_costume_numbers_wrap_and_names_come_first(ways):
    number = block("looks_costumenumbername", NUMBER_NAME="number")
    script = [
        step
        for wanted in (0, 7, "costume3", "4")
        for step in (block("looks_switchcostumeto", COSTUME=wanted), log(number))
    ]
    costumes = [box(10 + index) for index in range(5)]
    assert ways.both(sprite("A", flag(*script), costumes=costumes))("log") == [5, 2, 3, 4]


def test_47_item_number_compares_as_equals_does(ways):
    finds = [
        log(block("data_itemnumoflist", ITEM=item, LIST="items"))
        for item in ("A", operate("add", 7, 0), "b")
    ]
    assert ways.both(sprite("A", flag(*finds), own={"items": ["a", "A", "7", 7]}))("log") == [
        1,
        3,
        0,
    ]


def test_48_last_and_random_still_work(ways):
    reads = [
        log(block("data_itemoflist", INDEX=word, LIST="items"))
        for word in ("last", "random", "any")
    ]
    seen = ways.both(sprite("A", flag(*reads), own={"items": ["a", "b"]}))
    assert (seen("log")[0], seen.frames[-1].random_draws) == ("b", 2)
