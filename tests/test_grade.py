import csv
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, drawing, project, sprite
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

    counter = loaded(flag(forever(change("n"))))
    (result,) = throttlecheck.grade([counts_slowly], counter, throttlecheck.Settings(rounds=99))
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
        cat = game.sprite("super-cat")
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
        ("猫1", ["狗", "猫 １"], "猫 １"),  # noqa: RUF001 - a wide digit
        (re.compile("(?i)bowl"), ["myBowl2", "Owl"], "myBowl2"),
    ],
)
def test_names_match_forgivingly(wanted, names, found):
    assert find_name("sprite", [wanted], names) == found


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("y speed", ["x speed"]),
        ("Player B", ["Player A"]),
        ("lives", ["likes"]),
        ("score", ["high score"]),
        ("level 1.5", ["level 15"]),
        ("かき", ["かぎ"]),
        ("x+", ["x"]),
        ("player1", ["Player 1", "player_1"]),
    ],
)
def test_a_near_miss_or_a_tie_fails_with_the_names(wanted, names):
    with pytest.raises(AssertionError) as caught:
        find_name("sprite", [wanted], names)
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
    assert (good["projectName"], good["error"], good["computer"]) == ("'=1+1.sb3", "3", "typical")
    assert broken["problem"] == done.rows[1]["error"]
    suites = ElementTree.parse(tmp_path / "g.xml").getroot()
    assert [suite.get("errors") for suite in suites] == ["3", "1"]
    tap = (tmp_path / "tap/=1+1.tap").read_text().splitlines()
    assert [line for line in tap if line.startswith("ok")] == [
        "ok 4 - test_skips # SKIP not today",
        "ok 6 - test_passes",
    ]
    unread = (tmp_path / "tap/broken.tap").read_text()
    assert "1..1\nnot ok 1 - opens" in unread and "Bail out!" not in unread
    page = (tmp_path / "g.html").read_text("utf-8")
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
    await t.wait(1);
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


ODD_RULES = """
import pytest
async def test_async_passes(game): game.step()
async def test_async_fails(game): assert game.frame
def test_returns_false(game): return game.frame == 1
def test_pytest_fail(game): pytest.fail("no")
def test_pytest_skip(game): pytest.skip("later")
def test_wraps_a_generator(game): return (game.step() for _ in "a")
class Base:
    def test_inherited(self, game): assert False
class TestClass(Base):
    def test_method(self, game): assert game.frame == 0
"""


def test_every_rule_really_runs(cli, tmp_path):
    (tmp_path / "rules.py").write_text(ODD_RULES)
    (row,) = cli("grade", "rules.py", RACE / "class/right.sb3", "--json").rows
    assert [(rule["name"].partition("test_")[2], rule["outcome"]) for rule in row["rules"]] == [
        *(("async_passes", "pass"), ("async_fails", "fail"), ("returns_false", "fail")),
        *(("pytest_fail", "fail"), ("pytest_skip", "skip"), ("wraps_a_generator", "error")),
        *(("inherited", "fail"), ("method", "pass")),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.py", "def test_odd(game): yield"),
        ("r.py", "import pytest\n@pytest.mark.skip\ndef test_odd(game): pass"),
        ("r.py", "import unittest\nclass Test_odd(unittest.TestCase):\n def test(self): pass"),
        ("r.py", "class Test_odd:\n def setup_method(self): pass\n def test(self, game): pass"),
        ("s.js", "module.exports = [{name: 'test_odd', tset: async () => {}}]"),
        ("s.js", "module.exports = [function* test_odd() {}]"),
    ],
)
def test_a_rule_that_cannot_run_is_refused_by_name(cli, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    done = cli("grade", name, RACE / "class")
    assert (done.returncode, done.stderr.count("\n"), "est_odd" in done.stderr) == (2, 1, True)


UNKNOWN = block("motion_jump")


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (flag(UNKNOWN), "unsupported"),
        (flag(when(UNKNOWN, move(1))), "unsupported"),
        ([block("event_whenShaken"), move(1)], "unsupported"),
        (on_key("a", UNKNOWN), "pass"),
        ([UNKNOWN, move(1)], "pass"),
    ],
)
def test_an_unknown_block_that_is_reached_is_no_plain_verdict(runner, script, outcome):
    (result,) = throttlecheck.grade([lambda game: game.step()], loaded(script), editor=runner)
    assert (result.outcome, result.as_saved.outcome) == (outcome, "pass")


def test_notes_and_unknown_blocks_reach_every_output(cli, tmp_path):
    odd = drawing(40, 40, '<text y="30" rotate="20">x</text>')
    game = project(sprite("A", flag(UNKNOWN, go_to(240, 0), bounce()), costumes=[odd]))
    for name in ("a", "b"):
        (tmp_path / f"{name}.sb3").write_bytes(game + name.encode())
    (tmp_path / "rules.py").write_text("def test_it(game): game.step()")
    files = "--csv=g.csv", "--junit=g.xml", "--tap=tap", "--html=g.html"
    both = "a.sb3", "b.sb3", "--jobs=1"
    texts = [cli("grade", "rules.py", *both, *files).stdout, cli("report", *both, "--json").stdout]
    cli("sweep", *both, "--out=out")
    written = "g.csv", "g.xml", "g.html", "out/results.csv", "throttlecheck-report/index.html"
    for text in texts + [(tmp_path / name).read_text("utf-8") for name in written]:
        assert min(text.count("motion_jump"), text.count("is turned")) >= 2
    assert "is turned" in (tmp_path / "tap/b.tap").read_text()
    assert '"outcome": "unsupported"' in texts[1]
    assert "motion_jump" in cli("lint", "a.sb3").stdout


@pytest.mark.parametrize(
    "source",
    [
        "def test_a(game): assert False\nasync def test_a(game): pass",
        "class TestB:\n def test_a(self, game): assert False\n def test_a(self, game): pass",
        "class TestA:\n def test_a(self, game): 0\nclass TestA:\n def test_b(self, game): pass",
    ],
)
def test_a_second_rule_of_one_name_is_refused(cli, tmp_path, source):
    (tmp_path / "rules.py").write_text(source)
    done = cli("grade", "rules.py", EXAMPLES / "pong.sb3")
    assert (done.returncode, "is defined twice, in lines" in done.stderr) == (2, True)


def test_a_sheet_with_chinese_names_says_that_it_is_utf_8(cli, tmp_path):
    (tmp_path / "rules.py").write_text("def test_a(game): pass")
    (tmp_path / "张三.sb3").write_bytes(project(sprite("A")))
    cli("grade", "rules.py", "张三.sb3", "--csv=g.csv")
    assert (tmp_path / "g.csv").read_text("utf-8").startswith("\ufeffprojectName,")
    assert "张三.sb3" in (tmp_path / "g.csv").read_text("utf-8")
