"""`lint --confirm` and `--fix`."""

import json
import sys
from pathlib import Path

import pytest

import throttlecheck
from support import EXAMPLES, ROOT, in_engine, loaded
from throttlecheck import Key, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, project, sprite
from throttlecheck.inputs import dump_inputs
from throttlecheck.linting import repair

sys.path.append(str(ROOT / "benchmarks"))
import loop_shapes

COUNT = change("n")
APPLE = sprite("Apple", flag(forever(turn(1))))
CAT = sprite("Cat", flag(forever(COUNT)))
SHORT = Settings(frames=40)
BORROWING = loop_shapes.BORROWING | loop_shapes.HELD_OUT_BORROWING
HARMLESS = loop_shapes.HARMLESS | loop_shapes.HELD_OUT_HARMLESS


def confirmed(game, settings=SHORT, inputs=(), **options):
    return [
        each for each in throttlecheck.confirm(game, settings, inputs, **options) if each.confirmed
    ]


def planted(shape):
    own = {loop_shapes.N: 0} if shape.own else {}
    host = sprite("Cat", *shape.scripts, own=own, visible=shape.host != "hidden")
    return loaded(project(host, APPLE, extensions=["pen"]))


@pytest.mark.parametrize("name", BORROWING)
def test_a_borrowing_loop_is_confirmed_and_repaired(name):
    game = planted(BORROWING[name])
    copy, findings = throttlecheck.repair(game, Settings(frames=130), [])
    (found,) = (each for each in findings if each.confirmed)
    assert loop_shapes.MARK in game.project.sprites[1].blocks[found.block].inputs
    assert (found.effect, found.pacers) == ("borrowed", ("Apple",))
    assert found.repair != "none"
    original, hidden = in_engine(game, frames=60), in_engine(copy, frames=60, hidden={"Apple"})
    assert [hidden.target(each) for each in ("Stage", "Cat")] == [
        original.target(each) for each in ("Stage", "Cat")
    ]


@pytest.mark.parametrize("name", HARMLESS)
def test_a_look_alike_is_not_confirmed(name):
    assert confirmed(planted(HARMLESS[name]), Settings(frames=130)) == []


@pytest.mark.parametrize(
    "shape",
    [
        *map(BORROWING.get, ("list", "in a clone", "by a receiver", "hidden patrol")),
        *map(BORROWING.get, ("circle of messages", "one time in twenty", "late entrance")),
        *map(HARMLESS.get, ("until a count", "recursion that ends")),
        loop_shapes.Shape([flag(call("a")), define("a", COUNT, call("a"))]),
    ],
)
def test_the_editor_gives_the_same_findings(editor, shape):
    game = planted(shape)
    ours, theirs = (
        throttlecheck.confirm(game, SHORT, [], editor=each, everything=True)
        for each in (None, editor)
    )
    assert ours == theirs != []


def test_the_sentence_names_the_loop_the_pacer_and_both_values():
    (found,) = confirmed(loaded(CAT, APPLE), Settings())
    assert found.sentence == (
        'Cat\'s "forever" loop is only slowed down by Apple: if Apple hides, '
        "after 10 seconds n is 7,200 instead of 300."
    )


def test_a_loop_that_nothing_holds_depends_on_the_machine():
    (found,) = confirmed(EXAMPLES / "cat-and-hidden-apple.sb3")
    slow, typical = found.value[-2:]
    assert (found.effect, found.value.frame, round(typical / slow)) == ("machine", 30, 6)
    assert "going from a slow computer to a typical one, after 1 second" in found.sentence
    assert "because Apple is hidden" in found.sentence


def test_fuel_that_burns_while_a_key_is_down_counts_though_it_runs_out():
    burning = operate("and", key_pressed("a"), operate("gt", variable("fuel"), 0))
    rocket = sprite("Rocket", flag(put("fuel", 100), forever(when(burning, change("fuel", -1)))))
    (found,) = confirmed(loaded(rocket, APPLE), inputs=[Key(5, "a", True), Key(25, "a", False)])
    assert found.value[-2:] == (80, 0)


def test_a_value_that_overflows_has_run_away():
    doubling = flag(put("n", 1), forever(put("n", operate("multiply", variable("n"), 2))))
    (found,) = confirmed(loaded(sprite("Cat", doubling), APPLE), Settings(frames=50))
    assert found.value[-2:] == (2**50, "Infinity")


def test_a_turn_that_goes_on_unseen_after_hiding_is_no_finding():
    gate = flag(forever(turn(8)))
    assert (
        confirmed(loaded(sprite("Gate", gate, flag(wait(0.2), block("looks_hide"))), APPLE)) == []
    )
    blink = flag(wait(0.2), block("looks_hide"), wait(0.3), block("looks_show"))
    assert len(confirmed(loaded(sprite("Gate", gate, blink), APPLE))) == 1


def test_a_stage_that_ends_every_frame_on_purpose_lends_no_time():
    def stage(amount):
        return sprite(
            "Stage", flag(forever(block("looks_changeeffectby", EFFECT="COLOR", CHANGE=amount)))
        )

    assert [len(confirmed(loaded(stage(amount), CAT))) for amount in (0, 5)] == [0, 1]


def test_a_repair_starts_no_backdrop_script():
    hat = [block("event_whenbackdropswitchesto", BACKDROP="costume1"), change("m")]
    copy, (found,) = throttlecheck.repair(loaded(CAT, APPLE, sprite("B", hat)), SHORT)
    seen = in_engine(copy, frames=9, hidden={"Apple", "Cat"})
    assert (found.repair, seen("n"), seen("m")) == ("broadcast", 9, 0)


def test_a_repair_keeps_the_backdrop_and_the_editor_agrees(ways):
    stage = sprite("Stage", costumes=[box(9), box(10), box(11)], currentCostume=1)
    copy = throttlecheck.repair(loaded(stage, CAT, APPLE), SHORT).content
    seen = ways.both(copy, hidden={"Apple"})
    assert (seen("n"), seen.target("Stage")["costume"]) == (5, 1)


def test_a_repair_goes_beside_the_write_to_spare_a_loop_that_is_meant_to_be_fast():
    late = when(operate("gt", variable("ready"), 0), COUNT)
    loader = flag(repeat(10, change("loaded")), put("ready", 1), forever(turn(1)))
    game = loaded(sprite("Cat", flag(forever(late))), sprite("Apple", loader))
    copy, (found,) = throttlecheck.repair(game, SHORT)
    assert found.repair == "backdrop"
    assert (
        in_engine(copy, frames=20).lines[-1]["targets"]
        == in_engine(game, frames=20).lines[-1]["targets"]
    )


@pytest.mark.parametrize(
    "body", [[repeat(8, COUNT)], [COUNT, repeat(8, put("m", 1))]], ids=["writes", "delays"]
)
def test_a_repair_holds_inner_loops_though_the_pacer_shows_itself_again(body):
    apple = sprite("Apple", flag(block("looks_show"), forever(turn(1))))
    game = loaded(sprite("Cat", flag(forever(*body))), apple)
    copy = throttlecheck.repair(game, Settings(frames=90)).content
    assert in_engine(copy, frames=40, muted={"Apple"})("n") == in_engine(game, frames=40)("n")


def test_where_no_repair_passes_the_loop_is_left_alone():
    """The apple draws in every second round, so any repair would halve the count."""
    apple = sprite("Apple", flag(forever(repeat(1, put("m", 1)), turn(1))))
    game = loaded(CAT, apple)
    copy, (found,) = throttlecheck.repair(game, SHORT)
    assert (found.effect, found.repair, copy) == ("borrowed", "none", game.project.archive.content)


def test_a_repair_that_does_nothing_is_not_offered(monkeypatch):
    monkeypatch.setattr(repair, "edited", lambda project, *_: project.archive.content)
    assert throttlecheck.repair(loaded(CAT, APPLE), SHORT).findings[0].repair == "none"


def test_the_command(cli, tmp_path):
    original = project(CAT, APPLE)
    (tmp_path / "a.sb3").write_bytes(original)
    assert "-o COPY" in cli("lint", "a.sb3", "--fix").stderr
    assert cli("lint", "a.sb3", "--fix", "-o", "a.sb3").returncode == 2
    done = cli("lint", "a.sb3", "--fix", "-o", "b.sb3", "--frames=9", "--json")
    (found,) = done.rows[0]["findings"]
    assert (done.returncode, found["effect"], found["value"]["released"]) == (1, "borrowed", 216)
    assert (tmp_path / "a.sb3").read_bytes() == original
    cat = json.loads(throttlecheck.load(tmp_path / "b.sb3").project.archive.project_json())[
        "targets"
    ][1]
    assert (
        "ThrottleCheck added" in cat["comments"][cat["blocks"][found["block"]]["comment"]]["text"]
    )
    assert cli("lint", "b.sb3", "--confirm", "--frames=9").returncode == 0


def test_only_a_confirmed_finding_gives_status_1(cli, tmp_path):
    (tmp_path / "a.sb3").write_bytes(project(sprite("Cat", on_message("never", forever(COUNT)))))
    assert cli("lint", "a.sb3").returncode == 1
    done = cli("lint", "a.sb3", "--confirm", "--frames=9")
    assert (done.returncode, "might depend" in done.stdout) == (0, True)


def test_one_copy_repairs_what_each_script_of_a_set_shows(cli, tmp_path):
    loops = (flag(forever(when(key_pressed(key), change(key)))) for key in "ab")
    (tmp_path / "a.sb3").write_bytes(project(sprite("Cat", *loops), APPLE))
    (tmp_path / "plays").mkdir()
    for key in "ab":
        (tmp_path / f"plays/{key}.json").write_bytes(dump_inputs([Key(2, key, True)]))
    done = cli("lint", "a.sb3", "--fix", "-o", "b.sb3", "--input=plays", "--frames=9", "--json")
    found = [
        (Path(each["input"]).stem, each["value"]["name"], each["repair"])
        for each in done.rows[0]["findings"]
    ]
    assert found == [("a", "a", "metronome"), ("b", "b", "metronome")]
    (row,) = cli("report", "a.sb3", "--input=plays", "--json").rows
    assert [each["repair"] for each in row["findings"]] == ["metronome", "metronome"]


def test_a_watched_loop_may_run_hot_inside_a_no_refresh_block():
    """Hot custom blocks become machine code, where the watch's marks cannot go."""
    scripts = (
        flag(forever(call("fast"))),
        define("fast", call("work"), warp=True),
        define("work", repeat(20_000, COUNT)),
    )
    (found,) = confirmed(loaded(sprite("Cat", *scripts), APPLE), Settings(frames=12))
    assert found.value[-2:] == (12 * 20_000, 24 * 12 * 20_000)


def test_a_loop_that_never_began_is_not_cleared_by_another_caller_of_its_custom_block():
    counting = until(operate("gt", variable("n"), 500), call("count")), stop("all")
    scripts = define("count", COUNT), flag(call("count")), flag(wait(100), *counting)
    (found,) = throttlecheck.confirm(loaded(sprite("Cat", *scripts), APPLE), SHORT, everything=True)
    assert (found.status, found.reached) == ("might depend", False)
