"""Machine code must give what Python gives, and stop when Python would."""

import subprocess
import sys
import tracemalloc
from collections import Counter
from random import Random

import pytest

import throttlecheck
from machine_code import NEEDS_MACHINE_CODE, compare, generated_case, outcome, running
from support import EXAMPLES, in_engine
from throttlecheck import Limits, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, box, disc, drawing, pack, project, sprite
from throttlecheck.errors import LimitError, SettingsError
from throttlecheck.jit.heat import JIT_SETTING
from throttlecheck.runners.engine import ENGINE

pytestmark = NEEDS_MACHINE_CODE

TEXTS = ["", " ", "2", "2.5", "-0", "last", "NaN", "Infinity", "1e9", "true", "b", "B", "é", "😀"]
TEXTS += [
    "-12.50",
    ".5",
    "5.",
    "-",
    "0x1f",
    "12345678901234567",
    "一二",
    "ΑΣ",
    "false",
    "#f80",
    "random",
]
NUMBERS = [0, 1, 3, -7, 0.5, -0.5, 2.5, 0.49999999999999994, 1e21, 2**53, 180, -1234, 1e-7]
VALUES = [
    *TEXTS,
    *(operate("multiply", each, 1) for each in (*NUMBERS, "-0")),
    *(operate("divide", each, 0) for each in (0, 1, -1)),
    *(operate("lt", 1, each) for each in (0, 2)),
]
A, B, INDEX = argument("a"), argument("b"), variable("i")


EVERY_WAY = "plain", "optimised", "mixed"


def same_every_way(content, ways=EVERY_WAY, script=(), **settings):
    differing, compiled = compare(content, Settings(**{"frames": 3, **settings}), script, ways=ways)
    assert compiled
    assert not differing


def same_both_ways(*scripts, **settings):
    content = project(sprite("A", *scripts, own={"items": [1, "b", "3", 2.5, "É"]}))
    same_every_way(content, **settings)


def every_pair(*body):
    each = block("data_itemoflist", INDEX=INDEX, LIST="values")
    other = block("data_itemoflist", INDEX=variable("j"), LIST="values")
    inner = put("j", 0), repeat(len(VALUES), change("j"), call("try", a=each, b=other))
    scripts = (
        flag(*(log(value, "values") for value in VALUES), call("all")),
        define("all", put("i", 0), repeat(len(VALUES), change("i"), *inner), warp=True),
        define("try", *body, parameters=["a", "b"]),
    )
    own = {"items": [1, "b", "3", 2.5, "É"]}
    return project(sprite("A", *scripts, own=own, costumes=[box(), disc(), box(9, 300)]))


def of_every_pair(*body):
    same_every_way(every_pair(*body), warp_budget=300, frames=14)


def test_operators_on_every_pair_of_odd_values():
    names = "add", "subtract", "multiply", "divide", "mod", "lt", "gt", "equals", "join"
    of_every_pair(
        *(log(operate(name, A, B)) for name in names),
        *(log(operate(name, A, word)) for name in names[5:] for word in ("b", "2", "")),
        log(block("operator_letter_of", LETTER=A, STRING=B)),
        log(block("operator_length", STRING=A)),
        log(block("operator_round", NUM=A)),
        log(random(A, B)),
        log(operate("join", operate("join", A, operate("join", B, A)), B)),
        when(A, log("true")),
        *(
            log(block("operator_mathop", OPERATOR=name, NUM=A))
            for name in (
                "abs",
                "floor",
                "ceiling",
                "sqrt",
                "sin",
                "cos",
                "tan",
                "asin",
                "ln",
                "10 ^",
            )
        ),
    )


def test_lists_and_motion_on_every_pair_of_odd_values():
    of_every_pair(
        block("data_replaceitemoflist", INDEX=A, LIST="items", ITEM=B),
        log(block("data_itemoflist", INDEX=A, LIST="items")),
        *(log(block("data_itemnumoflist", ITEM=B, LIST=name)) for name in ("items", "values")),
        log(block("data_listcontainsitem", ITEM=B, LIST="items")),
        block("data_insertatlist", INDEX=A, LIST="items", ITEM=B),
        block("data_deleteoflist", INDEX=B, LIST="items"),
        log(block("data_listcontents", LIST="items")),
        go_to(A, B),
        block("looks_setsizeto", SIZE=B),
        block("looks_switchcostumeto", COSTUME=A),
        turn(A),
        move(B),
        bounce(),
        effect("ghost", A),
        *(log(block(f"motion_{name}")) for name in ("xposition", "yposition", "direction")),
    )


def test_the_pen_on_every_pair_of_odd_values():
    strokes = (
        block("pen_setPenColorToColor", COLOR=A),
        block("pen_changePenColorParamBy", COLOR_PARAM="brightness", VALUE=B),
        block("pen_penDown"),
        block("pen_setPenColorParamTo", COLOR_PARAM="color", VALUE=B),
        block("pen_setPenSizeTo", SIZE=A),
        block("pen_changePenShadeBy", SHADE=B),
        go_to(A, B),
    )
    differing, segments = compare(every_pair(*strokes), Settings(frames=3), (), media=True)
    assert segments
    assert not differing


def test_text_grows_at_both_ends_and_is_shared():
    text, other = variable("text"), variable("other")
    grow = put("text", operate("join", text, INDEX)), put("other", operate("join", "é", other))
    fork = log(operate("join", text, "一")), log(operate("join", "x", other))
    same_both_ways(
        flag(call("p")),
        define("p", repeat(400, change("i"), *grow, *fork), warp=True),
        warp_budget=90,
        frames=6,
    )


@pytest.mark.parametrize("budget", [1, 7, 10_000])
def test_it_yields_in_a_recursion_and_goes_on(budget):
    less = [call("p", a=operate("subtract", A, step)) for step in (1, 2)]
    body = log(A), when(operate("gt", A, 1), less[0], repeat(2, change("i")), less[1])
    same_both_ways(
        flag(call("p", a=7), log("done")),
        flag(forever(log(INDEX))),
        define("p", *body, parameters=["a"], warp=True),
        frames=30,
        rounds=4,
        warp_budget=budget,
    )


def test_a_recursion_deeper_than_its_stack():
    body = when(operate("gt", A, 0), call("p", a=operate("subtract", A, 1)), change("i", A))
    scripts = flag(call("p", a=5000)), define("p", body, parameters=["a"], warp=True)
    same_both_ways(*scripts, ways=EVERY_WAY[:2])


def test_an_endless_recursion_is_refused():
    content = project(sprite("A", flag(call("p")), define("p", call("p"), warp=True)))
    seen, segments = outcome("plain", content, Settings(frames=20))
    assert segments
    assert seen[-1].endswith("1,000,000 deep")


def test_loops_nested_deeper_than_one_function_holds():
    body = change("i")
    for level in range(45):
        body = repeat(2 if level % 9 == 0 else 1, body, log(INDEX))
    same_both_ways(flag(call("p")), define("p", body, warp=True), warp_budget=50, frames=40)


@pytest.mark.parametrize("first", range(0, 40, 5))
@pytest.mark.slow(but_every=2)
def test_generated_projects(first):
    for seed in range(first, first + 5):
        ways = EVERY_WAY[:: 1 if seed < 8 else 2]
        assert not compare(*generated_case(seed), ways=ways, media=seed % 3 == 0)[0], seed


def scenery(seed):
    """A probe that asks every question all over a stage of turned, tinted and drawn things."""
    dice = Random(seed)
    colors = "#2266cc", "#dd2222", "#22aa44"
    ring = '<circle cx="30" cy="20" r="14" fill="none" stroke="#22aa44" stroke-width="5"/>'
    costumes = [box(37, 21, colors[0]), disc(25, colors[1]), drawing(61, 40, ring)]

    def posed(spread):
        return (
            go_to(random(-spread, spread + 0.5), random(-spread, spread)),
            block(
                "motion_pointindirection",
                DIRECTION=operate("multiply", 45, random(0, dice.choice([2, 8.1]))),
            ),
            block("looks_setsizeto", SIZE=operate("multiply", 50, random(1, 3))),
            block("looks_nextcostume"),
        )

    tints = [
        effect("ghost", 30),
        effect("color", 70),
        effect("brightness", -20),
        effect("whirl", 90),
    ]
    pen = (
        block("pen_setPenColorToColor", COLOR=colors[1]),
        block("pen_penDown"),
        move(50),
        block("pen_penUp"),
    )
    questions = (
        *map(touching, ("Thing", "Probe", "_mouse_", "_edge_")),
        *map(touching_color, (*colors, "#ffffff", "#6494db")),
        block("sensing_coloristouchingcolor", COLOR=colors[0], COLOR2=colors[1]),
    )
    return project(
        sprite(
            "Thing",
            flag(repeat(5, *posed(60), clone()), *pen * (seed % 2), forever(turn(15))),
            as_clone(when(operate("gt", random(1, 3), 1), tints[seed % 4])),
            costumes=costumes,
        ),
        sprite(
            "Probe",
            flag(forever(call("ask"))),
            define(
                "ask", repeat(25, *posed(70), *map(log, questions), *map(log, questions)), warp=True
            ),
            costumes=costumes,
        ),
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sensing", ["pixels", "boxes"])
def test_questions(seed, sensing):
    same_every_way(scenery(seed), ("plain", "mixed"), frames=16, sensing=sensing, seed=seed)


def calls_of_python(content, frames):
    """In the frames after the first twenty."""
    loaded, calls = throttlecheck.load(content), []
    with running("plain"), ENGINE.start(loaded, Settings()) as run:
        run.run_to(20)
        sys.setprofile(
            lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name)
        )
        try:
            run.run_to(20 + frames)
        finally:
            sys.setprofile(None)
    return Counter(calls)


def test_most_questions_need_no_python():
    calls = calls_of_python(scenery(0), frames=4)
    assert calls["touching"] + calls["touching_color"] < 4 * 25 * 20 / 10


@pytest.mark.parametrize(
    "body",
    [
        (
            move(300),
            bounce(),
            turn(7),
            go_to(random(-900, 900), 0),
            put("i", block("motion_xposition")),
        ),
        (
            block("pen_penDown"),
            block("pen_setPenColorToColor", COLOR=random(1, 9999)),
            move(1),
            log(touching_color("#123456")),
        ),
        (
            block("pen_changePenHueBy", HUE=3),
            block("looks_nextcostume"),
            effect("ghost", 5),
            block("looks_setsizeto", SIZE=80),
        ),
        (
            put("i", block("operator_mathop", OPERATOR="sin", NUM=random(1, 360))),
            log(key_pressed("a")),
        ),
        (
            put("i", operate("join", random(1, 99), ".5")),
            change("i"),
            log(operate("equals", INDEX, "word")),
        ),
        (
            log(1),
            block("data_deleteoflist", INDEX="last", LIST="log"),
            put("i", block("sensing_of", PROPERTY="x position", OBJECT="A")),
        ),
    ],
)
def test_what_games_do_in_loops_needs_no_python(body):
    """A rule that can no longer be translated would only be slow, so nothing else would notice."""
    scripts = (
        flag(forever(call("p"))),
        define("p", repeat(3000, *body[:3]), *body[3:], repeat(3000, *body[-1:]), warp=True),
    )
    assert calls_of_python(project(sprite("A", *scripts)), frames=1).total() < 2000


def test_a_loop_that_is_under_way_is_taken_over():
    counting = repeat(30, repeat(200_000, change("i", A)), log(INDEX))
    scripts = flag(call("p", a=2)), define("p", counting, parameters=["a"], warp=True)
    game = throttlecheck.load(project(sprite("A", *scripts)))
    with ENGINE.start(game, Settings(), counts=True) as run:
        last = run.run_to(70)
    assert last.targets[0].lists["log"] == [400_000 * each for each in range(1, 31)]
    assert sum(run.runtime.ran) < 1_000_000 < sum(run.blocks_run().values())


def test_a_run_takes_up_what_another_has_compiled():
    scripts = [flag(forever(call(name))) for name in "pq"]
    late = when(operate("gt", block("sensing_timer"), 1), repeat(30_000, change("j")))
    loops = define("p", repeat(30_000, change("i")), warp=True), define("q", late, warp=True)
    game = throttlecheck.load(project(sprite("A", *scripts, *loops)))
    settings = Settings(rounds=1)
    with ENGINE.start(game, settings) as first, ENGINE.start(game, settings) as second:
        for frame in (20, 100):
            first.run_to(frame)
            second.run_to(frame)
    assert sum(second.runtime.ran) < 100_000


def test_rounds_outside_warp_mode():
    """Threads end, wait, ask for a redraw and use warp mode in the middle of a long frame."""

    def at(count, *body):
        return when(operate("equals", operate("mod", INDEX, 1000), count), *body)

    counting = forever(
        change("i"), at(150, clone()), at(300, call("p")), at(450, broadcast("m")), at(999, move(1))
    )
    scripts = (
        flag(counting),
        as_clone(block("looks_hide"), repeat(77, change("j")), block("control_delete_this_clone")),
        on_message("m", repeat(33, log(INDEX)), wait(0.05), repeat(9, log(variable("j")))),
        flag(forever(when(operate("gt", INDEX, 9000), stop("all")))),
        define("p", repeat(50, change("j")), warp=True),
    )
    same_both_ways(*scripts, frames=40, rounds=700)


@pytest.mark.slow
def test_the_tape_is_checked_in_machine_code(cli, tmp_path):
    """It must count the same answers, and see the same faults, as Python."""
    recording = tmp_path / "apple.recording"
    cli(
        "native",
        EXAMPLES / "cat-and-hidden-apple.sb3",
        "--seconds=1",
        "--cpu-slowdown=6",
        "--record",
        recording,
    )
    found = []
    for way in ("never", "plain"):
        with running(way):
            found.append(throttlecheck.diff(recording).to_json())
    assert found[0] == found[1]
    assert found[0]["verdict"] == "match"


ENDLESS = define("p", forever(put("i", operate("join", "a", random(1, 9)))), warp=True)


def test_it_obeys_the_time_limit(monkeypatch):
    monkeypatch.setenv(JIT_SETTING, "always")
    body = define("p", forever(change("i")), warp=True)
    with pytest.raises(LimitError):
        throttlecheck.run(
            project(sprite("A", flag(call("p")), body)),
            Settings(warp_budget=10**12),
            limits=Limits(seconds=2),
        )


def test_it_keeps_no_object(monkeypatch):
    monkeypatch.setenv(JIT_SETTING, "always")
    content = project(sprite("A", flag(call("p")), ENDLESS))
    with throttlecheck.play(content, Settings(warp_budget=5000)) as game:
        game.step(2)
        tracemalloc.start()
        game.step(20)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert held < 1_500_000, "of 100,000 texts"


@pytest.mark.elsewhere
def test_a_small_game_does_not_import_llvm():
    game = next((EXAMPLES / "boat-race").rglob("*.sb3"))
    check = "import sys, throttlecheck as t; t.run(sys.argv[1]); print('llvmlite' in sys.modules)"
    found = subprocess.run([sys.executable, "-c", check, game], capture_output=True, text=True)
    assert found.stdout == "False\n"


@pytest.mark.elsewhere
def test_an_unknown_mode_is_refused(monkeypatch):
    monkeypatch.setenv(JIT_SETTING, "sometimes")
    with pytest.raises(SettingsError, match="hot, always, never"):
        in_engine(flag(change("i")))


def test_one_long_step_is_compiled_midway():
    scripts = flag(call("p")), define("p", repeat(20_000_000, change("i")), warp=True)
    game = throttlecheck.load(project(sprite("A", *scripts)))
    with ENGINE.start(game, Settings(frames=1, warp_budget=10**9)) as run:
        assert run.run_to(1).targets[0].variables["i"] == 20_000_000
    assert sum(run.runtime.ran) < 5_000_000


def test_slices_of_fuel_change_nothing(monkeypatch):
    down = when(operate("gt", A, 0), log(A), call("q", a=operate("subtract", A, 1)), call("q", a=0))
    scripts = (
        flag(call("p"), log("done")),
        flag(forever(log("other"))),
        define("p", repeat(9, call("q", a=8)), wait(0.1), repeat(40, change("i")), warp=True),
        define("q", down, parameters=["a"]),
    )
    cases = [
        (project(sprite("A", *scripts)), Settings(20, warp_budget=budget), ())
        for budget in range(9, 25)
    ]
    expected = [outcome("never", *case)[0] for case in cases]
    monkeypatch.setattr("throttlecheck.engine.sequencer._FIRST_SLICE", 2)
    monkeypatch.setattr("throttlecheck.jit.link._SLICE", 3)
    for way in ("never", "plain"):
        found, segments = zip(*(outcome(way, *case) for case in cases), strict=True)
        assert list(found) == expected
    assert all(segments)


@pytest.mark.parametrize("and_wait", [False, True])
def test_a_script_that_restarts_itself_in_a_long_frame(and_wait):
    again = on_message(
        "m", log("start"), repeat(4, change("i")), broadcast("m", and_wait), repeat(2, log(INDEX))
    )
    same_both_ways(flag(broadcast("m"), forever(change("j"), log(variable("j")))), again, rounds=60)


def test_lists_and_variables_that_nothing_declares():
    """The oldest release makes them in mid-run, so they stay Python's, in clones too."""
    length = block("data_lengthoflist", LIST="late")
    body = log(INDEX, "late"), change("n"), log(length), log(variable("n"))
    scripts = flag(repeat(2, *body, clone())), as_clone(*body)
    document, assets = assemble(sprite("A", *scripts))
    for declared, name in (("lists", "late"), ("variables", "n")):
        stage = document["targets"][0]
        stage[declared] = {key: each for key, each in stage[declared].items() if each[0] != name}
    same_every_way(pack(document, assets), release="5.0.300")


def test_a_variable_of_another_sprite_is_followed():
    read = block("sensing_of", PROPERTY="own", OBJECT="B")
    count = on_message("m", forever(change("own"), move(0)))
    content = project(
        sprite(
            "A", flag(repeat(3, log(read), move(0)), broadcast("m"), forever(log(read), move(0)))
        ),
        sprite("B", count, own={"own": 5}),
    )
    same_every_way(content, ("plain", "again"), frames=8)
