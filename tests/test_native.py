"""Real-clock runs. Nothing here asserts a speed, only what holds on any machine."""

import json
from functools import partial

import pytest

from support import EXAMPLES, loaded
from throttlecheck import Key, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import sprite
from throttlecheck.experiments.knobs import muted
from throttlecheck.native.pairs import agreed, paired
from throttlecheck.native.run import run_natively


def test_hiding_the_apple_releases_the_count(cli, tmp_path):
    arguments = "--seconds=1", "--knob=hidden", "--log=log.jsonl", "--json"
    done = cli("native", EXAMPLES / "cat-and-apple.sb3", *arguments)
    (row,) = done.rows
    first, hidden = row["references"][0], row["knobs"]["hidden"]
    assert (
        row["end"]["targets"][0]["variables"]["n"]
        == row["end"]["frame"]
        == first["exits"]["redraw"]
    )
    assert first["ended_by"][0] == {
        "sprite": "Apple",
        "kind": "position",
        "frames": first["frames"],
    }
    assert (done.returncode, hidden["exits"]["budget"], row["predicted"]["same_exit"]) == (
        1,
        hidden["frames"],
        1,
    )
    assert [each["field"] for each in hidden["moved"] + hidden["predicted"]["moved"]] == [
        "variable n"
    ] * 2
    log = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert (len(log), log[0]["rounds"], "work_ms" in log[0]) == (first["frames"], 1, True)


def test_rounds_are_counted_exactly_and_inputs_arrive_in_their_frame(editor):
    game = loaded(on_key("a", forever(change("n"))))
    run = run_natively(editor, game.project, Settings(), [Key(2, "a", True)], 1.5, cpu_slowdown=2)
    assert (run.frames[0].rounds, run.frames[1].exit) == (0, "budget")
    assert run.frames[-1].targets[0].variables["n"] == sum(frame.rounds for frame in run.frames)


def pair_under_muted(editor, *sprites):
    game, settings = loaded(*sprites), Settings()
    turned = muted(game.project, settings)
    run = run_natively(editor, game.project, turned, [], 1, journal=True)
    return run, partial(paired, game, settings, turned, run)


APPLE = sprite("Apple", flag(forever(turn(1))))
RACING = flag(forever(change("n"), put("now", block("sensing_timer"))))
HUM = block("sound_playuntildone", SOUND_MENU="hum")


def test_a_knob_with_nothing_to_act_on_moves_nothing_though_no_two_runs_are_alike(editor):
    run, judge = pair_under_muted(editor, sprite("A", RACING))
    assert (judge().verdict, run.frames[-1].exit) == ("unmoved", "budget")


def test_what_goes_by_the_clocks_is_not_moved_by_a_knob_that_acts(editor):
    speaking = block("looks_sayforsecs", MESSAGE="", SECS=0.066)
    scripts = (flag(*[each, log(block("sensing_timer"))] * 4) for each in (speaking, HUM))
    run, judge = pair_under_muted(
        editor, sprite("A", *scripts, sounds={"hum": 0.1}, visible=False), APPLE
    )
    pair = judge()
    assert (pair.verdict, len(run.frames[-1].targets[0].lists["log"]) > 1) == ("unmoved", True)
    assert (pair.without_knob[-1].exit, run.frames[-1].exit) == ("redraw", "budget")


def test_a_pair_has_equal_frames_and_times(editor):
    run, judge = pair_under_muted(editor, sprite("A", RACING), APPLE)
    (change,) = judge().moved
    assert (change.field, change.reference) == ("variable n", len(run.frames))


def test_a_replay_that_is_not_exact_is_inconclusive(editor):
    run, judge = pair_under_muted(editor, sprite("A", RACING), APPLE)
    decided = judge()
    run.frames[1].targets[0].variables["n"] = -1.0
    undecided = judge()
    assert (undecided.verdict, undecided.moved) == ("inconclusive", ())
    assert "leaves the real run in frame 2, at variable n" in undecided.reason
    assert agreed([decided, decided]) == decided
    assert agreed([decided, undecided]).reason == "its 2 runs gave rate-sensitive, inconclusive"


@pytest.mark.slow
def test_a_sweep_takes_native(cli):
    examples = (EXAMPLES / f"{name}.sb3" for name in ("cat-and-apple", "cat-and-hidden-apple"))
    call = "sweep", *examples, "--command=native", "--frames=9", "--out=out"
    assert "native has no knob budget" in cli(*call, "--knob=budget").stderr
    done = cli(*call, "--knob=muted", "--html=index.html", "--json")
    assert [row["knobs"]["muted"]["verdict"] for row in done.rows] == ["rate-sensitive", "unmoved"]
    assert "under each knob, on the real clock" in cli("tables", "out").stdout
