import re
from dataclasses import replace

import pytest

import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, project, sprite
from throttlecheck.experiments import knobs, paces
from throttlecheck.sweep.tables import tables

COUNTER = sprite("Cat", flag(forever(change("n"))))
SPIN = flag(forever(turn(1)))
SHORT = Settings(frames=20)


def verdicts(result):
    return {name: knob.verdict for name, knob in result.knobs.items()}


def muted(*actors):
    return throttlecheck.check(loaded(*actors), SHORT, knobs=["muted"]).knobs["muted"]


def test_pongs_score_is_released_by_muting_and_finds_nothing_when_hidden():
    result = throttlecheck.check(EXAMPLES / "pong.sb3").knobs
    (under_muted,), (under_hidden,) = result["muted"].end, result["hidden"].end
    assert under_muted.turned > under_muted.reference > int(under_hidden.turned) == 0
    assert (result["muted"].sprites, result["muted"].pacers["sprites"]) == (
        ["Ball", "Paddle"],
        ["Ball"],
    )
    assert (result["hidden"].cause, result["muted"].cause) == ("hiding", "throttle")


def test_a_hidden_pen_keeps_pacing():
    result = verdicts(throttlecheck.check(EXAMPLES / "lava-stopwatch.sb3"))
    assert [name for name in result if result[name] != "unmoved"] == ["no-gate"]


def test_the_runners_lives_change_by_hiding_and_not_by_the_throttle():
    result = throttlecheck.check(EXAMPLES / "runner.sb3").knobs
    assert (result["hidden"].verdict, result["hidden"].cause) == ("rate-sensitive", "hiding")
    assert (result["muted"].verdict, result["muted"].end) == ("reconverged", [])


@pytest.mark.parametrize("name", ["pong", "runner", "cat-and-apple"])
@pytest.mark.slow(but_every=3)
def test_the_editor_gives_the_same_report(editor, name):
    reports = [
        throttlecheck.check(
            EXAMPLES / f"{name}.sb3",
            Settings(frames=110),
            knobs=["hidden", "muted", "budget"],
            editor=runner,
        )
        for runner in (None, editor)
    ]
    assert reports[0].to_json() == reports[1].to_json()


def test_the_witness_names_the_script_and_its_passes():
    knob = muted(COUNTER, sprite("Apple", SPIN))
    assert (knob.frame, knob.first[0].field, knob.first[0].reference, knob.first[0].turned) == (
        1,
        "variable n",
        1,
        24,
    )
    assert (knob.writer["sprite"], knob.writer["hat"]) == ("Cat", "when flag clicked")
    assert knob.writer["passes"] == {"reference": 1, "knob": 24}
    assert (knob.visible, knob.random_frame) == (False, None)


def test_every_sprite_that_holds_the_pace_is_named_and_no_other():
    still = sprite("Tree", flag(go_to(1, 1)))
    knob = muted(COUNTER, still, sprite("A", SPIN), sprite("B", SPIN))
    assert knob.pacers == {"sprites": ["A", "B"], "proved_smallest": True}


def test_a_monitor_makes_a_variable_visible_and_random_draws_shift():
    monitor = {
        "id": "VARIABLE n",
        "opcode": "data_variable",
        "params": {"VARIABLE": "n"},
        "visible": True,
    }
    roller = sprite("Cat", flag(forever(change("n", random(1, 6)))))
    knob = muted(project(roller, sprite("Apple", SPIN), monitors=[monitor]))
    assert (knob.visible, knob.random_frame) == (True, 1)


def test_a_muted_sprites_own_state_and_clones_are_left_out():
    own = sprite("A", flag(forever(turn(1), change("mine"), clone())), own={"mine": 0})
    assert muted(own).verdict == "unmoved"


def test_a_finite_loop_reconverges():
    assert (
        muted(sprite("Cat", flag(repeat(10, change("n")))), sprite("A", SPIN)).verdict
        == "reconverged"
    )


def test_drawing_sprites_count_reporters_and_loose_blocks():
    actors = (
        sprite("Stage", SPIN),
        sprite("Loose", [block("motion_xposition")]),
        sprite("Hidden", SPIN, visible=False),
        COUNTER,
    )
    assert knobs.drawing_sprites(loaded(*actors).project) == {"Loose"}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.sb3")), ids=lambda path: path.stem)
def test_skipping_runs_that_cannot_matter_changes_no_report(monkeypatch, path):
    quick = throttlecheck.check(path, Settings(frames=110)).to_json()
    monkeypatch.setattr(paces, "ends_alike", lambda *_: False)
    assert throttlecheck.check(path, Settings(frames=110)).to_json() == quick


def test_a_knob_of_the_users_own():
    def other_seed(project, settings):
        return replace(settings, seed=2)

    result = throttlecheck.check(loaded(flag(put("n", random(1, 1000)))), SHORT, knobs=[other_seed])
    assert verdicts(result) == {"other_seed": "rate-sensitive"}


def hidden(*actors):
    return throttlecheck.check(loaded(*actors), SHORT, knobs=["hidden"]).knobs["hidden"]


def test_a_lost_touch_is_no_throttle_though_muting_ends_alike():
    """Hidden, the ball misses its one touch. Muted, it skips past before the look."""
    look = flag(wait(0.1), when(touching("Ball"), change("n")))
    ball = sprite("Ball", flag(repeat(10, move(1)), go_to(200, 0)))
    result = throttlecheck.check(loaded(sprite("Bat", look), ball), SHORT).knobs
    assert result["hidden"].end == result["muted"].end != []
    assert (result["hidden"].cause, result["muted"].cause) == ("hiding", "motion")


def test_hiding_a_pacer_is_the_throttle_and_with_a_touch_it_is_both():
    assert hidden(COUNTER, sprite("A", SPIN)).cause == "throttle"
    both = sprite("Cat", flag(forever(change("n"), when(touching("A"), change("n", 5)))))
    assert hidden(both, sprite("A", SPIN)).cause == "both"


def test_a_loop_that_draws_for_itself_is_only_motion_under_muting():
    assert muted(sprite("A", flag(forever(turn(1), change("n"))))).cause == "motion"


def test_a_shifted_pick_is_chance_but_a_pile_of_picks_is_not():
    picker = sprite("Cat", flag(forever(put("n", random(1, 10**6)))))
    assert muted(picker, sprite("A", SPIN)).cause == "chance"
    piler = sprite("Cat", flag(forever(change("n", random(1, 6)))))
    assert muted(piler, sprite("A", SPIN)).cause == "throttle"


def test_the_words_name_the_hidden_apple_and_the_knobs_with_nothing_to_do(cli):
    said = cli("check", EXAMPLES / "cat-and-hidden-apple.sb3", "--frames=9").stdout
    assert "Apple moves but is hidden" in said
    assert "muted: unmoved, with nothing to act on: no visible sprite draws" in said
    assert "as saved 24, hidden 24, muted 24, budget 99, no-gate 24, paced 1" in said


def test_the_words_count_costumes_from_one_and_give_no_equal_counts(cli, tmp_path):
    dress = flag(forever(block("looks_nextcostume")))
    doll = sprite("Doll", dress, costumes=[box(9), box(10), box(11)], visible=False)
    late = flag(
        wait(0.1),
        put("m", operate("divide", block("sensing_of", PROPERTY="direction", OBJECT="A"), 7)),
    )
    (tmp_path / "a.sb3").write_bytes(project(sprite("B", late), sprite("A", SPIN)))
    (tmp_path / "b.sb3").write_bytes(project(doll, sprite("A", SPIN)))
    said = cli("check", "a.sb3", "b.sb3", "--knob=muted", "--frames=7", "--jobs=1").stdout
    assert re.search(r"variable m is -?\d+\.\d\d?, not \d+\.\d\d?\.", said)
    assert """It was written by B's script "when flag clicked", with "set m to (...)".""" in said
    assert "In frame 1, Doll's costume is 1, not 2." in said


def test_the_papers_other_views_and_subgroups():
    result = throttlecheck.check(loaded(sprite("A", SPIN)), SHORT).to_json()
    assert result["knobs"]["muted"]["views"] == {
        "full_state": True,
        "without_drawing_sprites": False,
    }
    roller = loaded(sprite("Cat", flag(forever(put("n", random(1, 10**6))))), sprite("A", SPIN))
    results = result, throttlecheck.check(roller, SHORT).to_json()
    setting = dict.fromkeys(
        ("runner", "profile", "sensing", "player", "rounds", "frames", "seed", "sha256"), 1
    )
    rows = [{"command": "check", "error": None, "result": each, **setting} for each in results]
    found = {table.name: table.rows for table in tables(rows)}
    assert found["views"][["knob", "count"]].values.tolist() == [["muted", 2], ["no-gate", 1]]
    assert found["rounds"].set_index("knob")["mean"][["as saved", "muted"]].tolist() == [1, 24]
    groups = found["subgroups"].set_index(["knob", "projects"])
    by_chance = groups.loc["muted", "with random numbers in a free-running loop"]
    assert (by_chance["count"], by_chance["of"]) == (1, 1)
