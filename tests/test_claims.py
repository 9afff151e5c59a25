"""What we state comes from runs that the reader can repeat."""

import json
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

import claims
import throttlecheck
from support import EXAMPLES, ROOT, in_engine, loaded
from throttlecheck import Key, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.errors import SettingsError
from throttlecheck.report.conclusions import check_conclusion

sys.path.append(str(ROOT / "benchmarks"))
import cause_shapes
import causes
import findings
import loop_shapes
from loop_shapes import SHOW, X, walk

APPLE = sprite("Apple", flag(forever(turn(1))))
COUNT, PICK = change("n"), random(1, 10**6)
CAT = sprite("Cat", flag(forever(COUNT)))
DICE = sprite("Dice", flag(forever(when(operate("equals", PICK, 0), put("d", 1)))))
LATE = sprite("Cat", flag(until(operate("gt", X, 100), walk(0.5)), SHOW), visible=False)
SHORT = Settings(frames=40)


def only(game, settings=SHORT, inputs=()):
    (found,) = throttlecheck.confirm(game, settings, inputs)
    return found


@pytest.mark.slow
def test_every_stated_value_comes_out_of_its_command(tmp_path):
    ringer = flag(repeat(60), block("sound_play", SOUND_MENU="bell"))
    piler = as_clone(forever(change("mine"), log(PICK, "rolls")))
    games = {
        "late": project(LATE, APPLE),
        "-odd 'name'": project(sprite("a:b $c", ringer, sounds={"bell": 0.1}), APPLE),
        "clones": project(sprite("Cat", flag(clone()), piler, own={"mine": 0}), DICE, APPLE),
    }
    for name, content in games.items():
        (tmp_path / f"{name}.sb3").write_bytes(content)
    paths = tmp_path, EXAMPLES / "pong.sb3", EXAMPLES / "cat-and-hidden-apple.sb3"
    call = (
        sys.executable,
        claims.__file__,
        tmp_path / ".git",
        *paths,
        "--search-every=2",
        "--jobs=1",
    )
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert [(row["not_run"], row["values"] >= 10) for row in rows] == [(0, True)] * 3


def test_the_repeater_notices_a_wrong_value(cli):
    (row,) = cli("lint", EXAMPLES / "pong.sb3", "--confirm", "--json").rows
    (found,) = row["findings"]
    ran = cli(*shlex.split(found["reproduce"]["released"])[1:], "--json").rows[0]
    repeater = claims.Repeater()
    repeater.expect("lint", 0, claims.value_in(ran, found["value"]), "")
    assert repeater.wrong == [{"stated": 0, "found": 384, "command": ""}]


def test_an_unthrottled_loop_races_alone_in_both_runners(ways):
    other = sprite("Dog", flag(forever(change("m"))))
    seen = ways.both(CAT, other, APPLE, unthrottled={"Cat:1"})
    assert (seen("n"), seen("m"), seen.target("Apple")["direction"]) == (120, 5, 95)
    seen = ways.both(CAT, other, APPLE, unthrottled={"all"})
    assert (seen("n"), seen("m"), seen.target("Apple")["direction"]) == (120, 120, 95)


def test_a_poll_that_is_only_counted_has_its_questions_on_the_tape(ways):
    poll = sprite("Cat", flag(forever(when(touching("Apple"), COUNT))), x=-100)
    seen = ways.both(poll, sprite("Apple", flag(forever(walk(-20)))), unthrottled={"Cat:1"})
    assert [frame.rounds for frame in seen.frames] == [24] * 5
    assert seen.over_time("n")[:2] == [0, 0] != seen.over_time("n")[-2:]


def test_a_loop_that_is_not_there_is_named(cli):
    done = cli("run", EXAMPLES / "pong.sb3", "--unthrottle=Ball:9")
    assert done.returncode == 2
    assert "there is no loop Ball:9; there are: Ball:1, Ball:2, Paddle:1" in done.stderr


def test_with_the_same_picks_no_script_shifts_anothers(ways):
    picker = flag(repeat(2, clone())), as_clone(repeat(3, wait(0.05), log(PICK)))
    actors = sprite("A", *picker), DICE, APPLE
    usual = in_engine(*actors, frames=15)
    assert len(set(usual("log"))) == 6
    assert in_engine(*actors, frames=15, muted={"Apple"})("log") != usual("log")
    for pace in ({}, {"muted": {"Apple"}}, {"unthrottled": {"Dice:1"}}):
        assert ways.both(*actors, frames=15, same_picks=15, **pace)("log") == usual("log")
    fixed = ways.both(*actors, frames=15, fixed_picks=True)("log")
    assert (len(fixed), len(set(fixed))) == (6, 2)


def test_the_same_picks_hold_in_machine_code(monkeypatch):
    summer = flag(repeat(4, wait(0.05), call("sum"))), define("sum", repeat(50, change("n", PICK)))
    actors = sprite("A", *summer), DICE, APPLE
    settings = {"frames": 30, "muted": {"Apple"}, "same_picks": 300}
    lines = []
    for mode in ("never", "always"):
        monkeypatch.setenv("THROTTLECHECK_JIT", mode)
        lines.append(in_engine(*actors, **settings).lines)
    assert lines[0] == lines[1]


def test_the_real_clock_refuses_to_steer_scripts(editor):
    with pytest.raises(SettingsError, match="real clock"):
        throttlecheck.record(loaded(CAT), Settings(unthrottled={"Cat:1"}), editor=editor)


@pytest.mark.parametrize("name", [*cause_shapes.TUNED, *cause_shapes.HELD_OUT])
def test_a_planted_difference_gets_its_cause_and_its_block(name):
    shape = (cause_shapes.TUNED | cause_shapes.HELD_OUT)[name]
    rows = [causes.judged(project(), shape, knob) for knob in shape.knobs]
    assert {row["named"] for row in rows if row} == {shape.cause}
    assert not any(row["block"] is False for row in rows if row)


def test_a_glide_of_random_length_is_chance_and_is_named():
    glide = block("motion_glidesecstoxy", SECS=random(1.0, 9.5), X=200, Y=0)
    back = block("motion_glidesecstoxy", SECS=0.2, X=-9, Y=0)
    game = loaded(sprite("Fruit", flag(back, wait(0.5), glide)), DICE)
    knob = throttlecheck.check(game, SHORT, knobs=["budget"]).knobs["budget"]
    assert (knob.cause, knob.end_cause) == ("chance", "chance")
    assert knob.writer["words"] == "glide (pick random) secs to x: 200 y: 0"


@pytest.mark.parametrize("knob", ["hidden", "muted", "no-gate"])
def test_every_knob_names_who_set_the_pace(knob):
    found = throttlecheck.check(loaded(CAT, APPLE), SHORT, knobs=[knob]).knobs[knob]
    rounds = {"reference": 1, "knob": 24}
    assert found.pace == {"frame": 1, "rounds": rounds, "exit": "redraw", "sprites": ["Apple"]}


def test_a_page_blames_speed_only_for_a_value_that_speed_changed():
    def conclusion(game, knob, explain=True):
        return check_conclusion(throttlecheck.check(game, knobs=[knob], explain=explain).to_json())

    # The hidden run first differs by a count that ends alike, and at the end by a lost touch.
    toucher = sprite("Cat", flag(repeat(9, COUNT), wait(1), when(touching("Apple"), put("hit", 1))))
    result = throttlecheck.check(loaded(toucher, APPLE), knobs=["hidden"]).knobs["hidden"]
    assert (result.cause, result.end_cause) == ("throttle", "hiding")
    assert conclusion(loaded(toucher, APPLE), "hidden").endswith("a hidden sprite loses.")
    assert conclusion(loaded(CAT, APPLE), "budget").startswith("This says nothing about speed")
    assert conclusion(loaded(CAT, APPLE), "hidden").startswith("Speed changes")
    assert conclusion(loaded(CAT, APPLE), "hidden", explain=False) == (
        "It ends differently under hidden. Under hidden, Stage's variable n is 7,200, not 300."
    )


def test_hiding_is_stated_only_of_a_run_in_which_the_pacer_hid():
    assert "if Apple hides" in only(loaded(CAT, APPLE)).sentence
    comes_back = sprite("Apple", flag(SHOW, forever(turn(1))))
    assert "Apple: left to race, " in only(loaded(CAT, comes_back)).sentence
    assert (
        "left to race, after 10 seconds score is 384"
        in only(EXAMPLES / "pong.sb3", Settings(), None).sentence
    )


def test_an_entrance_that_comes_seconds_sooner_is_a_finding():
    assert only(loaded(LATE, APPLE), Settings()).sentence.endswith(
        "if Apple hides, Cat appears after 0.3 seconds instead of 6.7 seconds."
    )


@pytest.mark.parametrize("name", loop_shapes.GUARDED)
def test_a_loop_whose_write_never_ran_is_not_cleared(name):
    content, _, marked = findings.with_loop(project(APPLE), loop_shapes.GUARDED[name], 0)
    statuses = {each.block: each.status for each in throttlecheck.confirm(content, SHORT, [])}
    assert statuses[marked[0]] == "might depend"


def test_an_untried_loop_gets_a_comment_in_both_copies(cli, tmp_path):
    unhit = sprite("Dog", flag(forever(when(touching("Apple"), change("lives", -1)))), x=150)
    (tmp_path / "a.sb3").write_bytes(project(CAT, unhit, APPLE))
    for option in ("--confirm", "--fix"):
        said = cli("lint", "a.sb3", option, "-o", "b.sb3", "--frames=9").stdout
        assert "1 loop confirmed, 1 might depend" in said
        dog = throttlecheck.load(tmp_path / "b.sb3").project.archive.document()["targets"][2]
        assert len(dog["comments"]) == 1


def note_game():
    """The note hides at a hit. A key that goes down in mid-touch so scores just once."""
    hit = operate("and", touching("Note"), key_pressed("w"))
    fall = forever(go_to(0, 100), SHOW, repeat(20, block("motion_changeyby", DY=-7)))
    vanish = forever(when(operate("and", touching("Pad"), key_pressed("w")), block("looks_hide")))
    note = sprite("Note", flag(vanish), flag(fall))
    return loaded(note, sprite("Pad", flag(forever(when(hit, COUNT)))), APPLE)


def test_a_write_that_ran_only_as_its_touch_ended_is_untried():
    game = note_game()
    brushed = [Key(13, "w", True), Key(15, "w", False)]
    assert in_engine(game, inputs=brushed, frames=40)("n") == 1
    assert only(game, inputs=brushed).status == "might depend"
    assert only(game, inputs=[Key(1, "w", True)]).status == "confirmed"


def test_search_aims_for_a_write_until_it_has_raced():
    game = note_game()
    # With no work to spend, only what it does for the lint can get there.
    scripts = throttlecheck.search(game, replace(SHORT, frames=4), effort=1e-9).scripts
    statuses = [only(game, each.applied_to(SHORT), each.inputs).status for each in scripts]
    assert statuses == ["might depend", "confirmed"]


def test_a_verdict_that_rests_on_unknown_blocks_is_not_fully_checked(cli, tmp_path):
    camera = sprite("Cat", flag(forever(COUNT, block("camera_pan"))))
    (tmp_path / "a.sb3").write_bytes(project(camera, APPLE))
    done = cli("lint", "a.sb3", "--confirm", "--frames=9")
    assert (done.returncode, "nothing confirmed, not fully checked" in done.stdout) == (0, True)
    assert cli("report", "a.sb3", "--player=idle", "--json").rows[0]["outcome"] == "unsupported"
    assert "not fully checked" in cli("check", "a.sb3", "--frames=9").stdout


def test_one_repair_serves_several_loops():
    loops = (flag(forever(change(name))) for name in "abc")
    game = loaded(sprite("Cat", *loops), APPLE)
    copy, found = throttlecheck.repair(game, SHORT)
    assert [each.repair for each in found] == ["metronome"] * 3
    added = [len(each.project.sprites[0].blocks) for each in (game, loaded(copy))]
    assert loaded(copy).project.sprites[1].blocks.keys() == game.project.sprites[1].blocks.keys()
    assert (added[0], in_engine(copy, frames=9, hidden={"Apple"})("c")) == (0, 9)


@pytest.mark.parametrize(
    ("files", "conclusion"),
    [
        ([b"no game"], "No project could be checked."),
        (
            [project(sprite("A", on_key("a", wait(9), *[COUNT] * 9)))],
            "could be checked in full, so",
        ),
        ([project(APPLE), b"no game"], "in 1 of 2 projects. The other could not be checked"),
    ],
    ids=["none", "too little", "some"],
)
def test_a_class_page_speaks_only_of_what_was_checked(cli, tmp_path, files, conclusion):
    (tmp_path / "class").mkdir()
    for number, content in enumerate(files):
        (tmp_path / f"class/{number}.sb3").write_bytes(content)
    cli("report", "class", "--player=idle", "--out=out", "--jobs=1")
    assert conclusion in (tmp_path / "out/index.html").read_text("utf-8")


def test_all_scripts_unthrottled_gain_the_frame_between_two_waits(ways):
    ticker = sprite("Dog", flag(forever(wait(0.05), change("m"))), on_message("go", turn(1)))
    relay = sprite("Eel", flag(wait(0.1), broadcast("go", True), forever(change("k"), turn(1))))
    usual = in_engine(ticker, relay, APPLE, frames=12)
    raced = ways.both(ticker, relay, APPLE, frames=12, unthrottled={"all"})
    assert (usual("m"), raced("m"), raced("k")) == (4, 5, usual("k"))


def test_hidden_motion_that_another_sprite_reads_is_never_cleared():
    walker = sprite("Cat", flag(forever(move(3), bounce())), visible=False)
    place = block("sensing_of", PROPERTY="x position", OBJECT="Cat")

    def status(limit):
        reader = sprite("Dog", flag(forever(when(operate("gt", place, limit), say("Hello")))))
        return only(loaded(walker, reader, APPLE)).status

    assert (status(200), status(9999)) == ("confirmed", "might depend")
    assert only(loaded(walker, APPLE)).status == "no harm seen"


def test_where_a_random_wanderer_shows_again_is_no_finding():
    def statuses(degrees):
        fish = sprite(
            "Fish", *loop_shapes.then_shown(forever(move(3), turn(degrees)))[0], visible=False
        )
        return [
            each.status
            for each in throttlecheck.confirm(loaded(fish, APPLE), SHORT, everything=True)
        ]

    assert (statuses(5), statuses(random(-30, 30))) == (["confirmed"], [])


def test_a_count_that_the_end_of_the_game_wipes_is_still_a_finding():
    counter = sprite(
        "Cat", flag(clone(), wait(0.5), stop("all")), as_clone(forever(COUNT)), own={"n": 0}
    )
    found = only(loaded(counter, APPLE))
    assert (found.status, found.value.clone) == ("confirmed", True)
