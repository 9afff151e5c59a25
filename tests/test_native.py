"""Real-clock runs. Nothing here asserts a speed, only what holds on any machine."""

import json

from support import EXAMPLES, in_engine, loaded
from throttlecheck import Key, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.native.measure import moved_values
from throttlecheck.native.run import run_natively


def test_hiding_the_apple_releases_the_count(cli, tmp_path):
    arguments = "--seconds=1", "--knob=hidden", "--repeats=2", "--log=log.jsonl", "--json"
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


def test_a_value_moves_only_when_it_leaves_the_references_spread():
    def states(*values):
        return [in_engine(flag(put("n", value)), frames=1).frames[0] for value in values]

    assert moved_values(states(300, 304), states(306, 307), ()) == []
    assert moved_values(states(300, 304), states(303, 900), ()) == []
    assert len(moved_values(states(300, 304), states(309, 310), ())) == 1
    assert len(moved_values(states("won", "won"), states("lost"), ())) == 1
    assert moved_values(states("red", "green"), states("blue"), ()) == []
