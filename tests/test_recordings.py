"""Recording the real clock, and replaying it. Nothing here depends on the machine's speed."""

import io
import json
import random as chance
import zipfile

import pytest

import throttlecheck
from patched_releases import write_patched
from support import EXAMPLES, loaded
from test_planted_faults import plant
from throttlecheck import Answer, Editor, Key, Settings, ThrottleCheckError, recordings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import Picture, disc, project, sprite
from throttlecheck.diffing.recorded import Recorded
from throttlecheck.engine.gate import Gate
from throttlecheck.releases.probes import all_probes
from throttlecheck.sensing.tape import TapeDecoder

HIDDEN = EXAMPLES / "cat-and-hidden-apple.sb3"


def last_frame(recording):
    *_, (frame, _) = Recorded(recording, "pixels").taped_frames()
    return frame


def test_the_hidden_apple_replays_to_the_digit_with_no_browser(cli, tmp_path, monkeypatch):
    (row,) = cli("native", HIDDEN, "--seconds=0.3", "--record=apple", "--json").rows
    count = row["end"]["targets"][0]["variables"]["n"]
    monkeypatch.setenv("THROTTLECHECK_CHROMIUM", "none")
    assert cli("diff", "apple", "--out=out", "--json").rows[0]["verdict"] == "match"
    end = json.loads((tmp_path / "out/apple/engine.jsonl").read_text().splitlines()[-1])
    assert end["targets"][0]["variables"]["n"] == count > 24 * end["frame"]
    assert (tmp_path / "apple").stat().st_size < 100_000


@pytest.mark.parametrize(
    "rule",
    [
        *("rule: time", "rule: questions", "rule: hats that test", "rule: custom blocks"),
        *("rule: dragging, sliders and the wheel", "rule: backdrops", "rule: stopping"),
        "block: music",
    ],
)
@pytest.mark.slow(but_every=3)
def test_each_kind_of_reading_replays(editor, rule):
    recording = throttlecheck.record(*all_probes()[rule][:3], seconds=1.2, editor=editor)
    assert throttlecheck.diff(recording).difference is None


def test_warp_blocks_that_read_the_date_or_run_out_of_time(editor):
    days = block("sensing_dayssince2000")
    later = operate("gt", days, operate("add", variable("start"), 0.05 / 86400))
    body = (
        *(put("start", days), block("control_wait_until", CONDITION=later), log(days)),
        block("motion_glidesecstoxy", SECS=0.01, X=9, Y=9),
        *(block("music_restForBeats", BEATS=0.01), wait(0), wait(0.01), repeat(9, change("n"))),
    )
    game = loaded(flag(call("go"), log("end")), define("go", *body, warp=True))
    recording = throttlecheck.record(game, seconds=1.5, cpu_slowdown=2, editor=editor)
    assert throttlecheck.diff(recording).difference is None


@pytest.fixture(scope="module")
def turning(editor):
    hit = put("hit", touching("B"))
    steps = forever(turn(1), hit, change("n", block("operator_round", NUM=1.5)))
    content = project(
        sprite("A", flag(steps), costumes=[disc()]),
        sprite("B", flag(forever(change("m"))), costumes=[disc()], x=35, y=35),
    )
    return throttlecheck.record(content, Settings(player="idle"), seconds=0.2, editor=editor)


def test_a_wrong_gate_is_a_gate_fault(turning, monkeypatch):
    assert throttlecheck.diff(turning).verdict == "match"
    monkeypatch.setattr(Gate, "has_requests", lambda gate: False)
    assert throttlecheck.diff(turning).verdict == "gate"


def test_a_request_too_many_is_a_gate_fault(editor, monkeypatch):
    recording = throttlecheck.record(loaded(flag(forever(change("n")))), seconds=0.2, editor=editor)
    monkeypatch.setattr(Gate, "has_requests", lambda gate: True)
    assert throttlecheck.diff(recording).verdict == "gate"


def test_a_wrong_block_is_a_semantics_fault(turning, monkeypatch):
    plant(monkeypatch, "operator_round", "floor({NUM:number})")
    result = throttlecheck.diff(turning)
    assert (result.verdict, result.difference.field) == ("semantics", "variable n")


def test_other_sensing_is_a_sensing_difference(turning):
    result = throttlecheck.diff(turning, Settings(sensing="boxes"))
    assert (result.verdict, result.question.field) == ("sensing", "touching B")


@pytest.mark.parametrize(
    ("patch", "step", "verdict"),
    [
        ("round-floors", change("n", block("operator_round", NUM=1.5)), "semantics"),
        ("hide-redraws", block("looks_hide"), "gate"),
    ],
)
def test_a_changed_vm_shows_in_its_recording(tmp_path, patch, step, verdict):
    with Editor(write_patched(patch, tmp_path)) as changed:
        game = loaded(flag(forever(step, change("m"))))
        recording = throttlecheck.record(game, seconds=0.2, editor=changed)
    assert throttlecheck.diff(recording).verdict == verdict


def rewritten(recording, name, change_it):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(recording)) as old, zipfile.ZipFile(file, "w") as new:
        for each in old.namelist():
            new.writestr(each, change_it(old.read(each)) if each == name else old.read(each))
    return file.getvalue()


def without_a_line(content):
    return content.partition(b"\n")[2]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda whole: whole[: len(whole) // 2], "cut short or damaged"),
        (lambda whole: whole[:-400] + bytes(50) + whole[-350:], "cut short or damaged"),
        (lambda whole: rewritten(whole, recordings.FRAMES, without_a_line), "frames"),
        (
            lambda whole: rewritten(
                whole, recordings.FRAMES, lambda x: b"[]" + x[x.index(b"\n") :]
            ),
            "damaged",
        ),
        (lambda whole: rewritten(whole, recordings.HEADER, lambda _: b'{"format": 3}'), "upgrade"),
    ],
)
def test_a_damaged_recording_gets_one_line(cli, tmp_path, turning, damage, words):
    (tmp_path / "bad").write_bytes(damage(turning))
    done = cli("diff", "bad")
    assert (done.returncode, done.stderr.count("\n"), words in done.stderr) == (2, 1, True)


def test_a_recordings_inputs_play_in_any_command(cli, tmp_path, editor):
    asks = on_key("a", block("sensing_askandwait", QUESTION=""), log(block("sensing_answer")))
    (tmp_path / "game.sb3").write_bytes(project(sprite("A", asks)))
    script = [Answer(1, "yes"), Key(2, "a", True)]
    recording = throttlecheck.record(tmp_path / "game.sb3", inputs=script, seconds=1, editor=editor)
    (tmp_path / "played").write_bytes(recording)
    assert throttlecheck.read_inputs(tmp_path / "played") == [script[1], Answer(3, "yes")]
    (row,) = cli("run", ".", "--input=played", "--json").rows
    assert row["targets"][0]["lists"]["log"] == ["yes"]
    assert "give it to `diff`" in cli("run", "played").stderr
    assert "--seed does nothing" in cli("diff", "played", "--seed=2").stderr


def test_diff_records_and_replays_in_one_call(cli, tmp_path):
    call = "diff", EXAMPLES / "pong.sb3", "--real-clock", "--seconds=0.5", "--out=out", "--json"
    assert cli(*call).rows[0]["verdict"] == "match"
    assert last_frame((tmp_path / "out/pong/run.recording").read_bytes()).number > 0


def test_a_person_needs_the_real_clock():
    with pytest.raises(ThrottleCheckError, match="real clock"):
        throttlecheck.run(HIDDEN, Settings(player="hand"))


def test_repeats_give_back_every_entry(editor):
    source = chance.Random(1)
    loops = (
        [source.choice([0.0, -0.0, 1.0, 2.5]) for _ in range(source.randint(1, 9))]
        for _ in range(300)
    )
    frames = [loop * source.choice([1, 2, 7, 1500]) for loop in loops]
    encode = """async (text) => {
      const { Repeats, next } = await import("./repeats.js");
      const { encode } = await import("./encode.js");
      const repeats = new Repeats();
      return encode(JSON.parse(text).map((frame) => {
        for (const number of frame) {
          next.set([number, 0, 0, 0]);
          repeats.add(0, null);
        }
        return repeats.take();
      }));
    }"""
    with editor.page() as opened:
        sent = json.loads(opened.page.evaluate(encode, json.dumps(frames)), parse_int=float)
    decoder = TapeDecoder()
    assert repr([[entry[1] for entry in decoder.decode(each)] for each in sent]) == repr(frames)


def test_an_error_that_the_vm_survives_does_not_end_the_tape(editor):
    empty = Picture(b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 0 0"/>', (0, 0))
    speaker = sprite("Empty", flag(say("hi")), costumes=[empty])
    game = project(speaker, sprite("A", flag(wait(0), log(touching("_mouse_")))))
    recording = throttlecheck.record(game, seconds=0.4, editor=editor)
    assert throttlecheck.diff(recording).verdict == "match"
