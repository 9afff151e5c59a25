import csv
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, project, sprite
from throttlecheck.runners.names import find_name

RACE = EXAMPLES / "boat-race"


@pytest.fixture(params=["engine", "editor"])
def runner(request):
    return request.getfixturevalue("editor") if request.param == "editor" else None


def outcomes(rows):
    return [[rule["outcome"] for rule in row["rules"]] for row in rows]


def test_the_worked_example_gets_all_three_outcomes_with_any_jobs(cli):
    one, two = (
        cli("grade", RACE / "window_rules.py", RACE / "class", "--json", f"--jobs={jobs}")
        for jobs in (1, 2)
    )
    assert (one.returncode, one.stdout) == (1, two.stdout)
    assert outcomes(one.rows) == [
        ["pass", "pass", "rate-sensitive"],
        ["pass", "pass", "pass"],
        ["fail", "fail", "pass"],
    ]
    flipped = one.rows[0]["rules"][2]
    assert (flipped["as_saved"], flipped["witness"]["outcome"]) == ("pass", "fail")
    assert flipped["witness"]["first"][0]["field"] == "variable Time"


def test_an_instant_or_strictness_flags_the_right_project():
    right = RACE / "class/right.sb3"
    assert throttlecheck.grade(RACE / "instant_rules.py", right)[0].outcome == "rate-sensitive"
    strict = throttlecheck.grade(RACE / "window_rules.py", right, strict=True)[0]
    assert (strict.outcome, strict.witness["outcome"]) == ("rate-sensitive", "pass")


def test_a_faster_machine_can_flip_a_verdict():
    def counts_slowly(game):
        game.step()
        assert game.number("n") < 200

    (result,) = throttlecheck.grade([counts_slowly], loaded(flag(forever(change("n")))))
    assert (result.outcome, result.witness["knob"]) == ("rate-sensitive", "budget")


def test_a_rule_can_steer_and_read(runner):
    game = loaded(
        sprite("Wall", costumes=[box(color="#0000ff")], x=100),
        sprite(
            "Super Cat",
            on_key("space", go_to(70, 0), clone(), log("jumped")),
            as_clone(wait(0.1), block("control_delete_this_clone")),
            [
                block("event_whenthisspriteclicked"),
                block("sensing_askandwait", QUESTION="Who?"),
                say(block("sensing_answer")),
            ],
            flag(put("Score", "0")),
        ),
    )

    def rule(game):
        cat = game.sprite("cat")
        assert not cat.touches("wall") and not cat.touches_color("#0000ff")
        game.tap("space")
        (twin,) = cat.clones
        assert (cat.x, game.variable("score"), game.items("log")) == (70, 0, ["jumped"])
        game.within(1, lambda: not twin.exists)
        assert cat.touches("wall") and cat.touches_color("#0000ff") and not cat.touches("edge")
        game.click(cat)
        assert cat.says == "Who?" and cat.touches("mouse")
        game.answer("Ada")
        game.within(0.1, lambda: ("Super Cat", "Ada") in game.said)
        game.always(1, lambda: game.frame < 20, "reached the end")

    (result,) = throttlecheck.grade([rule], game, editor=runner)
    assert (result.outcome, result.as_saved.message) == ("fail", "reached the end")


@pytest.mark.parametrize(
    ("wanted", "names", "found"),
    [
        ("cat", ["Cat", "cat"], "cat"),
        ("high score", ["Score", "HighScore"], "HighScore"),
        ("apfel", ["Äpfel", "Banane"], "Äpfel"),
        ("bowl", ["myBowl2", "Owl"], "myBowl2"),
        ("banana", ["Bananna"], "Bananna"),
        ("猫", ["狗", "猫 1"], "猫 1"),
    ],
)
def test_names_match_forgivingly(wanted, names, found):
    assert find_name("sprite", [wanted], names) == found


@pytest.mark.parametrize("names", [["player2"], ["Red player 1", "Blue player 1"]])
def test_a_miss_or_a_tie_lists_the_names(names):
    with pytest.raises(AssertionError) as caught:
        find_name("sprite", ["player1"], names)
    assert all(name in str(caught.value) for name in names)


BAD_RULES = """
print("loading")
def test_raises(game): 1 / 0
def test_never_ends(game): game.step(10**9)
def test_hangs(game):
    while True: pass
def test_skips(game): game.skip("not today")
def test_names(game): assert False, game.sprites[0].name
def test_passes(game): print("noise")
"""


def test_bad_rules_and_files_cost_only_their_own_cells(cli, tmp_path):
    (tmp_path / "rules.py").write_text(BAD_RULES)
    (tmp_path / "=1+1.sb3").write_bytes(project(sprite("<script>\nok 9")))
    (tmp_path / "broken.sb3").write_bytes(b"no project")
    files = "--csv=g.csv", "--junit=g.xml", "--tap=tap", "--html=g.html"
    limits = "--frames=50", "--time-limit=10"
    done = cli("grade", "rules.py", "=1+1.sb3", "broken.sb3", "--json", *limits, *files)
    assert done.returncode == 2
    assert outcomes(done.rows[:1]) == [["error", "error", "error", "skip", "fail", "pass"]]
    good, broken = csv.DictReader((tmp_path / "g.csv").read_text().splitlines())
    assert (good["projectName"], good["error"], good["rounds"]) == ("'=1+1.sb3", "3", "99")
    assert broken["problem"] == done.rows[1]["error"]
    suites = ElementTree.parse(tmp_path / "g.xml").getroot()
    assert [suite.get("errors") for suite in suites] == ["3", "1"]
    tap = (tmp_path / "tap/=1+1.tap").read_text().splitlines()
    assert [line for line in tap if line.startswith("ok")] == ["ok 6 - test_passes"]
    page = (tmp_path / "g.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("r.py", "def (", "SyntaxError"), ("r.py", "", "no rule"), ("s.js", "let (", "SyntaxError")],
)
def test_rules_that_do_not_load_get_one_line(cli, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    done = cli("grade", name, RACE / "class")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_the_same_rules_run_under_pytest(tmp_path):
    command = [sys.executable, "-m", "pytest", RACE / "window_rules.py", "-pno:cacheprovider"]
    done = subprocess.run([*command, f"--scratch={RACE / 'class'}"], capture_output=True, text=True)
    assert "3 failed, 6 passed" in done.stdout
    assert "rate-sensitive. As saved, pass; under muted, fail" in done.stdout


SUITE = """
module.exports = [
  async function seesTheMiddleOfAFrame(t) {
    const a = t.getSprite("A"), n = t.getStage().getVariable("n");
    t.onSpriteMoved((who) => t.log(who === a, a.old.x, a.x, a.isTouchingSprite("Wall")));
    t.onVariableChange((name) => t.log(name, n.old.value, n.value));
    t.onSayOrThink((who) => t.log(who.sayText));
    t.log(await t.runForSteps(1), a.x, await t.runForTime(250) > 260, t.isProjectRunning());
    t.keyPress("Left", 2);
    await t.runUntil(() => !t.isKeyDown("left arrow"));
    t.log(t.getRunStepsExecuted(), a.getClones().length, t.getNewSprites().length);
    t.onSpriteMoved(null);
    t.greenFlag();
    t.log(a.getCloneCount(), a.sayText === "");
    t.end();
  },
  async function reseeds(t) {
    const draws = [];
    for (const seed of ["seed", 417, 418]) {
      t.seedScratch(seed);
      t.clickSprite("Wall");
      await t.wait(1);
      draws.push(t.getGlobalVariable("drawn"));
    }
    t.assert.ok(draws[0] === draws[1] && draws[1] !== draws[2]);
  },
  { name: "constraint", test: async (t) => {
    t.addConstraint(() => t.assert.less(t.getTotalStepsExecuted(), 3, "too", "late"), "early");
    await t.runForTime(1000);
  } },
  { name: "listener", test: async (t) => {
    t.onSpriteMoved(() => t.assert.fail("moved"));
    await t.wait(5);
  } },
  { name: "assumes", test: (t) => t.assume.equal(1, 2) },
  { name: "skipped", skip: true },
  { name: "mistaken", test: (t) => t.getSprite("nobody").x },
  { name: "random inputs", test: async (t) => {
    t.detectRandomInputs();
    await t.runUntil(() => t.getSprite("A").getCloneCount() > 0, 5000);
    t.assert.equal(t.getSprite("A").getCloneCount(), 1);
  } },
];
"""


def test_a_whisker_suite(runner, tmp_path):
    (tmp_path / "suite.js").write_text(SUITE, "utf-8-sig", newline="\r\n")
    click = block("event_whenthisspriteclicked")
    game = loaded(
        sprite("Wall", [click, put("drawn", random(1, 10**6))], x=100),
        sprite(
            "A",
            flag(go_to(100, 0), put("n", 7), say("hi 🙂"), go_to(-100, 0)),
            on_key("left arrow", clone()),
        ),
    )
    results = throttlecheck.grade(tmp_path / "suite.js", game, editor=runner)
    assert results[0].as_saved.log == [
        *("true 0 100 true", "n 0 7", "hi 🙂", "true 100 -100 false"),
        *("1 -100 true false", "3 1 4", "0 true"),
    ]
    assert [each.outcome for each in results] == [
        *("pass", "pass", "fail", "fail", "skip", "skip", "error", "pass")
    ]
    broken = results[2].as_saved
    assert (broken.message, broken.details["constraint"]) == ("too late", "early")


def test_the_example_suite_says_that_muting_did_not_apply(cli):
    done = cli("grade", RACE / "suite.js", RACE / "class/right.sb3")
    assert done.returncode == 0
    assert "Muting did not apply" in done.stdout
