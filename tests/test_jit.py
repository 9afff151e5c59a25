"""Machine code must give what Python gives, and stop when Python would."""

import platform
import subprocess
import sys
import tracemalloc

import pytest

import throttlecheck
from machine_code import compare, moved
from support import EXAMPLES, in_engine
from throttlecheck import Limits, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.errors import LimitError, SettingsError
from throttlecheck.jit.heat import JIT_SETTING

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="it stays in Python here"
)

TEXTS = ["", " ", "2", "2.5", "-0", "last", "NaN", "Infinity", "1e9", "true", "b", "B", "é", "😀"]
NUMBERS = [0, 1, 3, -7, 0.5, -0.5, 2.5, 0.49999999999999994, 1e21, 2**53]
VALUES = [
    *TEXTS,
    *(operate("multiply", each, 1) for each in (*NUMBERS, "-0")),
    *(operate("divide", each, 0) for each in (0, 1, -1)),
    *(operate("lt", 1, each) for each in (0, 2)),
]
A, B, INDEX = argument("a"), argument("b"), variable("i")


def same_both_ways(*scripts, **settings):
    content = project(sprite("A", *scripts, own={"items": [1, "b", "3", 2.5, "É"]}))
    is_same, compiled = compare(content, Settings(**{"frames": 3, **settings}), ())
    assert compiled
    assert is_same


def of_every_pair(*body):
    each = block("data_itemoflist", INDEX=INDEX, LIST="values")
    other = block("data_itemoflist", INDEX=variable("j"), LIST="values")
    inner = put("j", 0), repeat(len(VALUES), change("j"), call("try", a=each, b=other))
    same_both_ways(
        flag(*(log(value, "values") for value in VALUES), call("all")),
        define("all", put("i", 0), repeat(len(VALUES), change("i"), *inner), warp=True),
        define("try", *body, parameters=["a", "b"]),
    )


def test_operators_on_every_pair_of_odd_values():
    names = "add", "subtract", "multiply", "divide", "mod", "lt", "gt", "equals", "join"
    of_every_pair(
        *(log(operate(name, A, B)) for name in names),
        *(log(operate(name, A, word)) for name in names[5:] for word in ("b", "2", "")),
        log(block("operator_letter_of", LETTER=A, STRING=B)),
        log(block("operator_length", STRING=A)),
        log(block("operator_round", NUM=A)),
        log(random(A, B)),
        *(
            log(block("operator_mathop", OPERATOR=name, NUM=A))
            for name in ("abs", "floor", "ceiling", "sqrt", "sin", "cos")
        ),
    )


def test_lists_and_motion_on_every_pair_of_odd_values():
    of_every_pair(
        block("data_replaceitemoflist", INDEX=A, LIST="items", ITEM=B),
        log(block("data_itemoflist", INDEX=A, LIST="items")),
        *(log(block("data_itemnumoflist", ITEM=B, LIST=name)) for name in ("items", "values")),
        log(block("data_listcontainsitem", ITEM=B, LIST="items")),
        go_to(A, B),
        log(block("motion_xposition")),
    )


def test_a_number_that_two_variables_hold_is_not_changed_in_both():
    body = change("i"), put("j", INDEX), log(INDEX), change("i"), log(variable("j"))
    same_both_ways(flag(call("p")), define("p", repeat(5, *body), warp=True))


@pytest.mark.parametrize("budget", [1, 7, 10_000])
def test_it_gives_way_in_a_recursion_and_goes_on(budget):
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
    same_both_ways(flag(call("p", a=5000)), define("p", body, parameters=["a"], warp=True))


def test_loops_nested_deeper_than_one_function_holds():
    body = change("i")
    for level in range(45):
        body = repeat(2 if level % 9 == 0 else 1, body, log(INDEX))
    same_both_ways(flag(call("p")), define("p", body, warp=True), warp_budget=50, frames=40)


@pytest.mark.parametrize("seed", range(40))
def test_generated_projects(seed):
    assert compare(*moved(seed), counts=seed % 2 == 1)[0]


def test_a_loop_that_is_under_way_is_taken_over(monkeypatch):
    for name in ("_SECONDS_TO_START", "_SECONDS_TO_COMPILE_A_BLOCK"):
        monkeypatch.setattr(f"throttlecheck.jit.heat.{name}", 0)
    counting = repeat(30, repeat(20_000, change("i", A)), log(INDEX))
    scripts = flag(call("p", a=2)), define("p", counting, parameters=["a"], warp=True)
    game = throttlecheck.load(project(sprite("A", *scripts)))
    assert in_engine(game, frames=9)("log") == [40_000 * each for each in range(1, 31)]
    assert any(game.program(False, False).units.compiled.values())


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
    assert held < 1_000_000, "of 100,000 texts"


def test_a_small_game_does_not_import_llvm():
    game = next((EXAMPLES / "boat-race").rglob("*.sb3"))
    check = "import sys, throttlecheck as t; t.run(sys.argv[1]); print('llvmlite' in sys.modules)"
    found = subprocess.run([sys.executable, "-c", check, game], capture_output=True, text=True)
    assert found.stdout == "False\n"


def test_an_unknown_mode_is_refused(monkeypatch):
    monkeypatch.setenv(JIT_SETTING, "sometimes")
    with pytest.raises(SettingsError, match="hot, always, never"):
        in_engine(flag(change("i")))
