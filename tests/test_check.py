from dataclasses import replace

import pytest

import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.checking import knobs, paces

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
    assert result["hidden"].cause == "both"


def test_a_hidden_pen_keeps_pacing():
    result = verdicts(throttlecheck.check(EXAMPLES / "lava-stopwatch.sb3"))
    assert [name for name in result if result[name] != "unmoved"] == ["no-gate"]


def test_the_runners_lives_change_by_hiding_and_not_by_the_throttle():
    result = throttlecheck.check(EXAMPLES / "runner.sb3").knobs
    assert (result["hidden"].verdict, result["hidden"].cause) == ("rate-sensitive", "hiding")
    assert (result["muted"].verdict, result["muted"].end) == ("reconverged", [])


@pytest.mark.parametrize("name", ["pong", "runner", "cat-and-apple"])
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
