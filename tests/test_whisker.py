import json
from dataclasses import replace
from pathlib import Path

import pytest

import throttlecheck
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, project, sprite
from throttlecheck.behaviours import OLDEST
from throttlecheck.editor.browser import Editor
from throttlecheck.grading.rules import usual_settings
from throttlecheck.grading.whisker_tests import WhiskerTest

CALLS = Path(__file__).with_name("whisker_calls.js")
DONE = put("done", 1)


def say_for(message, seconds):
    return block("looks_sayforsecs", MESSAGE=message, SECS=seconds)


def play(sound):
    return block("sound_playuntildone", SOUND_MENU=sound)


GAME = project(
    sprite(
        "Stage",
        [block("event_whenbackdropswitchesto", BACKDROP="costume1"), wait(1)],
        [block("event_whengreaterthan", WHENGREATERTHANMENU="LOUDNESS", VALUE=50), DONE],
    ),
    sprite("Wall", on_key("j", *[clone()] * 12), x=150),
    sprite(
        "Cat",
        on_key("a", wait(0.1), DONE),
        on_key("b", say_for("hi", 0.25), DONE),
        on_key("c", block("sound_seteffectto", EFFECT="PITCH", VALUE=120), play("hum"), DONE),
        on_key("d", play("nothing"), DONE),
        on_key("e", block("looks_switchbackdroptoandwait", BACKDROP="costume1"), DONE),
        on_key("f", put("n", block("sensing_timer"))),
        on_key("g", block("motion_glidesecstoxy", SECS=1, X=90, Y=0)),
        on_key("h", say("hi"), clone(), put("n", random(1, 10**6))),
        on_key(
            "i",
            say_for(random(1, 9), 0.1),
            block("motion_glideto", SECS=0.1, TO="_random_"),
            wait(random(0.1, 0.3)),
            DONE,
        ),
        on_key("k", block("pen_penDown"), wait(0), go_to(0, 100)),
        on_key("l", log("a")),
        on_key("m", block("data_deletealloflist", LIST="log"), log("b")),
        on_key(
            "n", block("sensing_askandwait", QUESTION="Who?"), put("n", block("sensing_answer"))
        ),
        on_key("o", put("n", block("sensing_loudness"))),
        on_key("p", stop("all")),
        on_message("go", put("n", "gone")),
        costumes=[box(), box(color="#00ff00")],
        sounds={"hum": 0.25},
        own={"own": 5},
        draggable=True,
    ),
)


@pytest.fixture(scope="module")
def editor():
    with Editor(OLDEST) as browser:
        yield browser


@pytest.fixture(params=["engine", "editor"])
def runner(request):
    return request.getfixturevalue("editor") if request.param == "editor" else None


@pytest.fixture
def verdicts(tmp_path):
    def grade(*bodies, editor=None, **changes):
        tests = (body if body[0] == "{" else f"async (t) => {{{body}}}" for body in bodies)
        (tmp_path / "suite.js").write_text(f"module.exports = [{','.join(tests)}]")
        settings = replace(usual_settings(WhiskerTest), **changes)
        grades = throttlecheck.grade(tmp_path / "suite.js", GAME, settings, editor=editor)
        return [each.as_saved for each in grades]

    return grade


def test_each_call_answers_as_whisker_did(runner):
    grades = throttlecheck.grade(CALLS, GAME, editor=runner)
    answers = {
        each.name: each.as_saved.message or json.loads(each.as_saved.log[-1]) for each in grades
    }
    assert answers == json.loads(CALLS.with_suffix(".json").read_text("utf-8"))


LACKS = {
    "t.vm.runtime.threads": "vm.runtime.threads",
    "t.vm.renderer": "vm.renderer",
    "t.vmWrapper.stepper": "vmWrapper.stepper",
    "cat._target.drawableID": "target.drawableID",
    "cat.getCostumes()[0].skinId": "costume.skinId",
    "try { cat._target.makeClone() } catch {}": "target.makeClone",
    "t.vm.runtime.turboMode = true": "change vm.runtime.turboMode",
    "cat._target.sprite.name = 'Dog'": "change target.sprite.name",
    "t.vm.runtime.targets.pop()": "change vm.runtime.targets",
    "Object.values(cat._target.blocks._blocks)[0].next = null": "change a block",
    "cat._target.currentCostume = 9": "target.currentCostume",
    "t.setGlobalVariable('n', {})": "objects",
    "t.logCoverage()": "t.logCoverage",
    "t.assert.unequal(1, 2)": "t.assert.unequal",
    "cat.isOnFire()": "sprite.isOnFire",
    "require('fs')": "require",
}


def test_what_we_lack_is_an_error_that_names_it(verdicts):
    found = verdicts(*(f"const cat = t.getSprite('Cat'); {line}" for line in LACKS))
    for verdict, name in zip(found, LACKS.values(), strict=True):
        assert (verdict.outcome, name in verdict.message) == ("error", True), verdict


ODD_ARGUMENTS = """
const odd = [NaN, undefined, null, Infinity, -1, 2 ** 31, 2 ** 70, 0.5, "", "\\ud800", [NaN], {}];
const cat = t.getSprite("Cat"), names = (it) => Object.getOwnPropertyNames(it);
const methods = [[t, names(t)], [cat, names(Object.getPrototypeOf(cat))],
  [cat._target, names(cat._target)], [t.vm.runtime, names(t.vm.runtime)]];
let calls = 0;
for (const [owner, all] of methods) for (const name of all) for (const value of odd) {
  if (/^(run|wait|log|on|add|reAdd|register|detect)/.test(name)) continue;
  for (const given of [[value, value, value], ["Cat", value, value], ["n", value]]) {
    try {
      if (typeof owner[name] === "function") calls += 1, owner[name](...given);
      else owner[name] = value;
    } catch {}
  }
  try { await t.runForSteps(1); } catch { t.cancelRun(); }
}
t.log(calls);
"""


def test_no_argument_crashes_the_engine(verdicts):
    (verdict,) = verdicts(ODD_ARGUMENTS)
    assert int(verdict.log[-1]) > 3000


def test_a_suite_has_its_own_time(verdicts, runner):
    found = verdicts(
        "let rang; setTimeout(() => (rang = true), 990); const start = Date.now();"
        "await t.runUntil(() => rang); t.log(t.getRunStepsExecuted(), Date.now() - start)",
        "await new Promise(() => {})",
        "setInterval(() => {}, 1000); await new Promise(() => {})",
        "{timeout: 100, test: (t) => t.runForTime(900)}",
        "{timeout: 100, test: (t) => t.runForTime(1100)}",
        editor=runner,
        frames=100,
    )
    assert found[0].log == ["30 1000"]
    assert [each.outcome for each in found] == ["pass", "error", "error", "pass", "fail"]


def test_a_failure_outside_a_run_is_not_lost(verdicts, runner):
    found = verdicts(
        "t.onSpriteMoved(() => t.assert.fail()); t.getSprite('Cat')._target.setXY(1, 1)",
        "t.runUntil(() => false); await 0; await 0; t.assert.equal(t.getRunStepsExecuted(), 0)",
        editor=runner,
    )
    assert [each.outcome for each in found] == ["fail", "pass"]


def test_the_browser_clock_gives_a_suite_scratchs_time(verdicts, runner):
    body = "await t.wait(29); t.keyPress('f'); await t.wait(1); t.log(t.getGlobalVariable('n'))"
    assert verdicts(body, editor=runner, clock="browser")[0].log == ["0.99"]


def test_a_given_seed_overrules_the_tests_own(cli, tmp_path):
    (tmp_path / "game.sb3").write_bytes(GAME)
    draws = "{seed: %s, test: (t) => t.log(Math.random())}"
    (tmp_path / "suite.js").write_text(f"module.exports = [{draws % 2**31}, {draws % 5}]")
    own, given = (
        [
            rule["log"]
            for rule in cli("grade", "suite.js", "game.sb3", "--json", *seed).rows[0]["rules"]
        ]
        for seed in ([], [f"--seed={2**31}"])
    )
    assert own[1] != own[0] == given[0] == given[1]


def graded(tmp_path, game, body, runner):
    (tmp_path / "suite.js").write_text(f"module.exports = [async function it(t) {{{body}}}]")
    return throttlecheck.grade(tmp_path / "suite.js", game, editor=runner)[0]


DRAW = block("pen_setPenSizeTo", SIZE=20), wait(0.1), go_to(200, 0)
LINE_IS_SEEN = """await t.runForSteps(2); t.getSprite("Pen"); await t.runForSteps(9);
t.assert.equal(t.getSprite("Probe").isTouchingColor([0, 0, 255]), %s)"""


@pytest.mark.parametrize(
    "scripts",
    [
        [flag(block("pen_penDown"), *DRAW)],
        [flag(wait(0.1), block("pen_penDown"), clone()), as_clone(*DRAW[:1], DRAW[2])],
    ],
    ids=["original", "clone"],
)
def test_whiskers_pen_fault_fails_no_right_project(tmp_path, runner, scripts):
    game = project(sprite("Pen", *scripts), sprite("Probe", x=100))
    right = graded(tmp_path, game, LINE_IS_SEEN % "true", runner)
    assert (right.outcome, right.in_whisker.outcome) == ("pass", "fail")
    assert "Whisker, which would say fail" in right.caveats["notes"][0]
    wrong = graded(tmp_path, game, LINE_IS_SEEN % "'never'", runner)
    assert (wrong.outcome, wrong.caveats["notes"]) == ("fail", [])
    generated = graded(tmp_path, game, LINE_IS_SEEN % "false", runner)
    assert (generated.outcome, generated.in_whisker) == ("pass", None)


def test_whiskers_id_fault_fails_no_right_project(tmp_path, runner):
    game = project(sprite("Cat", flag(repeat(40, clone()))))
    body = """await t.runForSteps(45); t.assert.equal(new Set(t.getSprites()).size, 41)"""
    grade = graded(tmp_path, game, body, runner)
    assert (grade.outcome, grade.in_whisker.faults) == ("pass", ["id"])


def test_a_test_function_that_is_defined_twice_is_refused(tmp_path):
    one = "async function a(t) {}\n"
    (tmp_path / "suite.js").write_text(f"{one}module.exports = [a, a]")
    assert len(throttlecheck.grade(tmp_path / "suite.js", GAME)) == 2
    (tmp_path / "suite.js").write_text(f"{one}{one}module.exports = [a, a]")
    with pytest.raises(throttlecheck.ThrottleCheckError, match="a is defined twice"):
        throttlecheck.grade(tmp_path / "suite.js", GAME)
