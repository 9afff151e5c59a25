"""A budget of work in the place of rounds."""

import json
from dataclasses import replace

import pytest

import throttlecheck
from generated import FAILURES, compare
from machine_code import NEEDS_MACHINE_CODE, running
from support import EXAMPLES, in_engine, loaded
from throttlecheck import Limits, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.generated import generated
from throttlecheck.authoring.projects import box, project, sprite
from throttlecheck.computers import Computer, Costs, computer_named, dump_computer
from throttlecheck.experiments.paces import Pace, ends_alike
from throttlecheck.native import calibrate
from throttlecheck.runners.engine import ENGINE

HIDDEN_APPLE = EXAMPLES / "cat-and-hidden-apple.sb3"
FREE = Costs(*[1] * len(Costs._fields))
MILLISECOND = 10**6


def costing(**costs):
    return Computer("made up", FREE._replace(**costs))


def rounds_of(seen):
    return [(frame.rounds, frame.exit) for frame in seen.frames]


def test_a_frame_ends_once_its_blocks_have_cost_25_milliseconds(ways):
    computer = costing(block=MILLISECOND, reporter=MILLISECOND)
    script = flag(forever(put("n", operate("add", variable("n"), 1))))
    seen = ways.both(script, computer=computer, frames=2)
    assert (rounds_of(seen), seen("n")) == ([(9, "budget")] * 2, 18)
    assert rounds_of(ways.both(script, computer=computer, computer_speed=4))[0] == (34, "budget")


def test_waiting_threads_cost_their_turns_and_skipped_rounds_are_counted(ways):
    scripts = [flag(wait(9)), flag(forever(when(key_pressed("a"))))] * 2
    seen = ways.both(*scripts, computer=costing(turn=25_000), frames=2)
    assert rounds_of(seen) == [(1, "redraw"), (250, "budget")]
    assert [line["work"] for line in seen.lines] == [100_007, 25 * MILLISECOND]


def test_a_step_in_warp_mode_has_500_milliseconds_of_its_own(ways):
    spin = define("spin", forever(change("n")), warp=True)
    scripts = flag(call("spin")), flag(call("spin")), spin
    seen = ways.both(*scripts, computer=costing(block=MILLISECOND), frames=2)
    # The first step also pays for the call, which costs next to nothing here.
    assert (rounds_of(seen), seen.over_time("n")) == ([(1, "budget")] * 2, [1000, 2000])


@pytest.mark.parametrize(
    ("question", "x", "pixels"),
    [
        (touching("B"), 200, 0),
        (touching("B"), 30, 10 * 40 // 8),
        (touching_color("#010203"), 0, 1600),
    ],
)
def test_a_question_costs_the_pixels_that_it_scans(ways, question, x, pixels):
    actors = sprite("A", flag(put("n", question))), sprite("B", costumes=[box()], x=x)
    seen = ways.both(*actors, computer=costing(touch_pixel=1000, color_pixel=1000), frames=1)
    assert seen.frames[0].work // 1000 == pixels


@pytest.mark.parametrize("body", [change("n"), when(touching("_edge_"))], ids=["counts", "polls"])
def test_an_unthrottled_loop_gets_the_rest_of_the_frames_work(ways, body):
    scripts = flag(forever(body)), flag(forever(turn(1)))
    seen = ways.both(*scripts, computer=costing(turn=50_000), unthrottled={"all"}, frames=2)
    assert rounds_of(seen) == [(250, "redraw")] * 2


def test_a_script_that_has_ended_gets_no_more_rounds(ways):
    seen = ways.both(flag(put("n", 1)), flag(forever(turn(1))), unthrottled={"all"}, frames=1)
    assert rounds_of(seen) == [(1, "redraw")]


HIDE, TO_FRONT = block("looks_hide"), block("looks_gotofrontback", FRONT_BACK="front")


@pytest.mark.parametrize(
    ("blocks", "is_skipped"),
    [
        ([forever(TO_FRONT, put("n", 5), go_to(9, 9), broadcast("go"))], True),
        ([block("motion_glidesecstoxy", SECS=1, X=90, Y=0)], True),
        ([forever(move(50))], True),
        ([forever(put("n", operate("multiply", variable("n"), -1)))], False),
        ([repeat(10**6, put("n", 5))], False),
        ([forever(log(1))], False),
    ],
    ids=["same again", "glide", "at the fence", "0 and -0", "counted", "list"],
)
def test_rounds_that_write_what_is_there_are_skipped(ways, blocks, is_skipped):
    game = loaded(flag(HIDE, *blocks), on_message("go", put("m", 1)))
    ways.both(game.project.archive.content, computer=costing(turn=50_000), frames=3)
    with ENGINE.start(game, Settings(computer=costing(turn=50_000))) as run:
        assert run.run_to(3).rounds > 400
        assert (run.runtime.sequencer.rounds_run < 40) == is_skipped


def small_cases(name, count):
    """On a computer so slow that frames and steps in warp mode run out."""
    for case in (generated(f"{name} {number}") for number in range(count)):
        settings = replace(case.settings, computer="typical", computer_speed=0.001, frames=8)
        yield case._replace(settings=settings)


def test_generated_projects_match_on_a_computer(editor):
    outcomes = [compare(case, editor, Limits(seconds=5)) for case in small_cases("computer", 15)]
    assert [each for each in outcomes if each[0] in FAILURES] == []
    assert sum(verdict == "match" for verdict, _ in outcomes) >= 12


def test_diff_sees_a_wrong_sum_even_where_the_rounds_are_right(ways, monkeypatch):
    monkeypatch.setattr("throttlecheck.engine.work.WorkTimer.overhead_of", lambda *_: 5.0)
    result = ways.diff(flag(forever(move(1))), computer=costing())
    assert (result.verdict, result.difference.field) == ("gate", "work")


class TestMachineCode:
    pytestmark = NEEDS_MACHINE_CODE

    def test_it_pays_as_python_does(self):
        game = project(
            sprite(
                "A",
                flag(forever(change("n"), when(touching("B"), change("hits")))),
                flag(wait(0.1), call("spin")),
                define("spin", repeat(10**5, change("m"), call("step")), warp=True),
                define("step", change("m", random(1, 3))),
            ),
            sprite("B", flag(wait(1)), x=30),
        )
        options = {"computer": "typical", "computer_speed": 0.02, "frames": 9}
        with running("never"):
            expected = in_engine(game, **options).frames
        with running("plain"):
            assert in_engine(game, **options).frames == expected
        assert {frame.rounds > 100 for frame in expected} == {True, False}


def test_slow_is_six_times_slower_and_the_knob_four_times_faster(cli):
    def count(*options):
        (row,) = cli("run", HIDDEN_APPLE, "--frames=2", "--json", *options).rows
        return row["targets"][0]["variables"]["n"]

    typical = count("--computer=typical")
    assert typical / count("--computer=slow") == pytest.approx(6, rel=0.01)
    arguments = "--frames=2", "--computer=typical", "--knob=budget", "--json"
    knob = cli("check", HIDDEN_APPLE, *arguments).rows[0]["knobs"]["budget"]
    assert knob["end"][0]["reference"] == typical
    assert knob["end"][0]["knob"] == count("--computer=typical", "--computer-speed=4")
    assert knob["end"][0]["knob"] / typical == pytest.approx(4, rel=0.01)


def test_a_slower_computer_can_matter_only_to_a_frame_that_would_run_out_on_it():
    typical, slow = Settings(computer="typical"), Settings(computer="slow")
    paces = [Pace(rounds, "idle", None, work * MILLISECOND) for rounds, work in ((9, 4), (9, 5))]
    assert [ends_alike(each, typical, slow) for each in paces] == [True, False]
    assert ends_alike(Pace(1, "redraw", None, 20 * MILLISECOND), typical, slow)
    assert not ends_alike(Pace(1, "redraw", None, 25 * MILLISECOND), typical, slow)


def adding_up(last):
    return loaded(flag(repeat(last, change("i"), change("sum", variable("i"))), say("done")))


@pytest.mark.parametrize(
    ("last", "outcome", "knob"), [(30_000, "pass", None), (400_000, "rate-sensitive", "slow")]
)
def test_rules_are_judged_on_a_typical_and_a_slow_computer(last, outcome, knob):
    def finishes(game):
        game.within(0.7, lambda: game.sprite("A").says)

    (grade,) = throttlecheck.grade([finishes], adding_up(last))
    assert (grade.outcome, grade.as_saved.outcome) == (outcome, "pass")
    assert (grade.witness or {}).get("knob") == knob
    assert (
        throttlecheck.grade([finishes], adding_up(last), Settings(rounds=99))[0].outcome == "fail"
    )


@pytest.mark.parametrize(("frames", "rounds"), [(5, None), (200, 99)])
def test_a_flip_under_muting_is_shown_on_the_computer_unless_that_takes_long(frames, rounds):
    def keeps_time(game):
        game.step(frames)
        assert game.number("n") == frames

    game = loaded(flag(forever(change("n"), turn(1))))
    (grade,) = throttlecheck.grade([keeps_time], game, Settings(computer=costing(turn=10**5)))
    assert (grade.outcome, grade.witness.get("rounds")) == ("rate-sensitive", rounds)
    assert grade.witness["first"][0]["knob"] != grade.witness["first"][0]["reference"]


def test_a_verdict_that_needs_a_computers_rounds_is_not_flipped_by_the_lack_of_them():
    def adds_up(game):
        game.within(1, lambda: game.number("i") == 20_000)

    game = loaded(flag(turn(1), wait(0), repeat(20_000, change("i"))), flag(repeat(3, turn(1))))
    assert throttlecheck.grade([adds_up], game)[0].outcome == "pass"


def test_a_machine_finding_quotes_those_two_computers(cli):
    (finding,) = cli("lint", HIDDEN_APPLE, "--confirm", "--json").rows[0]["findings"][:1]
    assert finding["effect"] == "machine"
    assert [each.split()[-1] for each in finding["reproduce"].values()] == [
        "--computer=slow",
        "--computer=typical",
    ]


def test_costs_are_recovered_from_the_times_that_they_would_give():
    probes, known = throttlecheck.load(calibrate.probe_project()), computer_named("typical").costs
    times = {name: calibrate.round_cost(probes, name, known) for name in Costs._fields}
    assert list(calibrate.costs_from(probes, times)) == pytest.approx(list(known), rel=0.05, abs=3)


@pytest.mark.slow
def test_a_calibration_writes_a_file_that_a_run_takes(editor, tmp_path, monkeypatch):
    monkeypatch.setattr(calibrate, "SECONDS", 10)
    monkeypatch.setattr(calibrate, "_FRAMES_PER_PROBE", 4)
    (path := tmp_path / "mine.json").write_bytes(calibrate.calibrate(editor))
    costs = Settings(computer=path).computer.costs
    assert costs.color_readback > 100 * costs.turn
    assert in_engine(flag(forever(change("n"))), computer=path, frames=1)("n") > 100


def altered(**members):
    return json.dumps(json.loads(dump_computer(FREE, {})) | members).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot use"),
        (b"[]", "it has no costs"),
        (altered(format=2), "of format 2; upgrade"),
        (altered(nanoseconds={"round": 1}), "'block' is missing"),
        (altered(nanoseconds=FREE._asdict() | {"turn": 0}), "turn must be a whole number from 1"),
        (altered(nanoseconds=FREE._asdict() | {"trun": 9}), "there is no cost 'trun'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_computer_is_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "mine.json").write_bytes(content)
    with pytest.raises(throttlecheck.ThrottleCheckError, match=message):
        Settings(computer=path)


def test_a_file_as_notepad_saves_it_is_the_same_computer(tmp_path):
    text = altered().decode().replace(",", ",\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (path := tmp_path / "mine.json").write_bytes(text.encode(encoding))
        assert computer_named(path).costs == FREE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "--computer=typical", "--rounds=9"), "--rounds does nothing with --computer"),
        (("run", "--computer=fast"), "use typical, slow or a file"),
        (("run", "--computer-speed=2"), "needs a computer"),
        (("lint", "--confirm", "--computer=slow"), "--computer does nothing in lint"),
        (("grade", EXAMPLES / "boat-race/suite.js", "--computer=slow"), "keeps Whisker's step"),
        (("native", "--calibrate=mine.json"), "leave the projects out"),
    ],
)
def test_a_computer_that_cannot_apply_is_refused(cli, arguments, message):
    done = cli(*arguments, HIDDEN_APPLE)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
