"""The comparison can fail, and blames the right part."""

import math
from dataclasses import replace

import pytest

import throttlecheck
from support import loaded
from throttlecheck import Mouse, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, box, disc, pack, sprite
from throttlecheck.compiler.opcodes import OPS
from throttlecheck.diffing import lockstep
from throttlecheck.engine import maths
from throttlecheck.engine.gate import Gate
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.releases.probes.gate import GATE_PROBES, gate_probe
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.trace import REQUEST_KINDS


def plant(monkeypatch, opcode, code):
    monkeypatch.setitem(OPS, opcode, OPS[opcode]._replace(code=code, fast_code=None))


def test_every_kind_of_request_has_a_probe():
    assert set(GATE_PROBES) == set(REQUEST_KINDS)


@pytest.mark.parametrize("kind", REQUEST_KINDS)
def test_a_dropped_request_is_a_gate_fault(ways, monkeypatch, kind):
    assert any(("Probe", kind) in frame.requests for frame in ways.both(gate_probe(kind)).frames)
    counted = Gate.requests
    monkeypatch.setattr(
        Gate,
        "requests",
        lambda gate: {k: n for k, n in counted(gate).items() if k != ("Probe", kind)},
    )
    result = ways.diff(gate_probe(kind))
    found = result.difference
    assert (result.verdict, found.sprite, found.field, found.engine) == (
        "gate",
        "Probe",
        f"{kind} requests",
        0,
    )
    assert found.opcode


def test_a_request_too_many_is_a_gate_fault(ways, monkeypatch):
    plant(
        monkeypatch,
        "looks_hide",
        "target.request('visibility'); target.set_visible(False)",
    )
    result = ways.diff(flag(forever(block("looks_hide"), change("n"))))
    assert (result.verdict, result.difference.editor, result.difference.engine) == ("gate", 0, 1)


@pytest.mark.parametrize("rounds", [23, 25])
def test_a_wrong_budget_is_a_gate_fault(ways, monkeypatch, rounds):
    start = Sequencer.__init__
    monkeypatch.setattr(
        Sequencer,
        "__init__",
        lambda self, settings, *rest: start(self, replace(settings, rounds=rounds), *rest),
    )
    result = ways.diff(flag(forever(change("n"), when(touching("_edge_")))))
    assert (result.verdict, result.frame, result.difference.field) == ("gate", 1, "rounds")


@pytest.mark.parametrize(
    ("opcode", "code", "body", "field"),
    [
        (
            "operator_round",
            "floor({NUM:number})",
            put("n", block("operator_round", NUM=1.5)),
            "variable n",
        ),
        (
            "data_addtolist",
            "{LIST:list}.insert(0, {ITEM})",
            repeat(2, log(random(1, 99))),
            "item 1 of list log",
        ),
        (
            "motion_turnright",
            "target.point(target.direction - {DEGREES:number})",
            turn(5),
            "direction",
        ),
        ("motion_movesteps", "motion.move(target, 2.0)", move(1), "question to the renderer"),
        ("sensing_touchingobject", "False", when(touching("_edge_")), "question to the renderer"),
        ("looks_seteffectto", "target.set_effect(0, 1.0)", effect("ghost", 5), "color effect"),
        ("looks_say", "bubbles.say(target, 'think', {MESSAGE})", say("hi"), "bubble"),
        # The wrong branch also loses a redraw request, which must not be blamed on the gate.
        ("sensing_mousedown", "True", until(block("sensing_mousedown"), turn(1)), "direction"),
    ],
)
def test_a_wrong_block_is_a_semantics_fault(ways, monkeypatch, opcode, code, body, field):
    plant(monkeypatch, opcode, code)
    result = ways.diff(flag(wait(0), body))
    assert (result.verdict, result.frame, result.difference.field) == ("semantics", 2, field)


def test_a_difference_names_the_sprite_the_block_and_both_values(ways, monkeypatch):
    plant(monkeypatch, "operator_round", "floor({NUM:number})")
    script = flag(repeat(30), put("n", block("operator_round", NUM=1.5)))
    found = ways.diff(sprite("A", script, own={"n": 0})).difference
    assert (found.frame, found.round, found.sprite, found.opcode) == (
        2,
        7,
        "A",
        "data_setvariableto",
    )
    assert (found.editor, found.engine) == (2, 1)


def test_true_is_not_one(ways, monkeypatch):
    plant(monkeypatch, "sensing_mousedown", "0.0")
    for store in (put("n", block("sensing_mousedown")), log(block("sensing_mousedown"))):
        assert ways.diff(flag(store)).verdict == "semantics"


def test_boxes_get_the_sensing_verdict_with_the_question(ways, tmp_path):
    asker = sprite("A", flag(wait(0), put("hit", touching("B"))), costumes=[disc()])
    result = ways.diff(
        asker, sprite("B", costumes=[disc()], x=35, y=35), sensing="boxes", out=tmp_path
    )
    question = result.question
    assert (result.verdict, result.frame, result.difference.field) == ("sensing", 2, "variable hit")
    assert (question.sprite, question.field, question.editor, question.engine) == (
        "A",
        "touching B",
        False,
        True,
    )
    traces = [
        (tmp_path / f"{name}.jsonl").read_text() for name in ("editor", "engine-on-tape", "engine")
    ]
    assert traces[0] == traces[1] != traces[2]
    assert (tmp_path / "editor.png").read_bytes().startswith(b"\x89PNG")


def test_another_maths_library_gets_the_numeric_verdict(ways, monkeypatch):
    monkeypatch.setattr(maths, "HAS_OWN_ANGLES", False)
    monkeypatch.setitem(maths.FUNCTIONS, "cos", lambda angle: math.nextafter(math.cos(angle), 0))
    monkeypatch.setattr(lockstep, "differing_maths", lockstep.differing_maths.__wrapped__)
    result = ways.diff(flag(say("hi"), forever(turn(7), move(3))))
    assert (result.verdict, result.question.field[:3]) == ("numeric", "cos")


ARTIST = sprite(
    "A",
    flag(
        block("pen_setPenColorToColor", COLOR="#ff0000"),
        block("pen_setPenSizeTo", SIZE=4),
        block("pen_penDown"),
        move(9),
        block("pen_stamp"),
        block("sound_seteffectto", EFFECT="PAN", VALUE=20),
        block("sound_play", SOUND_MENU="pop"),
    ),
    sounds={"pop": 1},
)


@pytest.mark.parametrize(
    ("opcode", "code", "field"),
    [
        ("pen_setPenColorToColor", "None", "red of pen call 1"),
        ("pen_setPenSizeTo", "None", "size of pen call 1"),
        ("pen_penDown", "target.request('pen'); target.request('pen')", "pen call 1"),
        ("pen_stamp", "target.request('pen')", "pen call 3"),
        ("sound_play", "None", "sound 1"),
        ("sound_seteffectto", "waits.until_next_frame(thread)", "sound 1"),
    ],
)
def test_what_is_drawn_and_heard_is_compared(ways, monkeypatch, opcode, code, field):
    seen = ways.both(ARTIST)
    assert seen.lines[0]["pen"][1] == ["line", 0, 0, 9, 0, 4, 1, 0, 0, 1]
    assert seen.lines[1]["sounds"] == [["A", "pop", 100, 0, 20]]
    plant(monkeypatch, opcode, code)
    result = ways.diff(ARTIST)
    assert (result.verdict, result.difference.field) == ("semantics", field)


def pixelated_and_clicked():
    hit = when(touching("B"), change("hits"))
    row = put("x", -9), repeat(19, go_to(variable("x"), variable("y")), hit, change("x"))
    cleared = block("looks_cleargraphiceffects")
    return (
        sprite(
            "B", flag(effect("pixelate", 10), wait(0.1), cleared), costumes=[disc(130)], size=10
        ),
        sprite(
            "A",
            flag(wait(0.2), put("y", -9), call("scan")),
            define("scan", repeat(19, *row, change("y")), warp=True),
            costumes=[box(1, 1)],
            x=99,
        ),
    )


def test_a_click_that_starts_no_script_still_redraws_a_sprite(ways, monkeypatch):
    options = {"inputs": [Mouse(2, (0, 0), True)], "frames": 9}
    hits = ways.both(*pixelated_and_clicked(), **options)("hits")
    monkeypatch.setattr(LoadedProject, "_clicks_matter", False)
    game = loaded(*pixelated_and_clicked())
    wrong = throttlecheck.run(game, Settings(9), options["inputs"]).last.targets[0].variables
    assert wrong["hits"] != hits
    assert ways.diff(*pixelated_and_clicked(), **options).verdict == "semantics"


def test_sensing_names_the_answer_that_caused_the_difference(ways):
    # The boxes differ from the discs in a click, a harmless touch, the cause and a later touch.
    steps = when(touching("B")), wait(0), put("hit", touching("C")), when(touching("B"))
    others = (sprite(name, costumes=[disc()], x=x, y=35) for name, x in (("B", 35), ("C", -35)))
    result = ways.diff(
        sprite("A", flag(*steps), costumes=[disc()]),
        *others,
        inputs=[Mouse(1, (19, -19), True)],
        sensing="boxes",
    )
    assert (result.question.frame, result.question.field) == (2, "touching C")


@pytest.mark.parametrize(
    "script",
    [
        lambda: flag(repeat(3, change("n", operate("add", 1, 1)), change("n", random(5, 9)))),
        lambda: flag(repeat(2, log(operate("join", variable("n"), variable("n"))), change("n"))),
        lambda: flag(
            repeat(
                2,
                call("p", k=operate("add", variable("n"), 1)),
                change("n"),
                log(0),
                move(operate("add", 0, 0)),
            )
        ),
    ],
)
def test_a_reporter_with_two_parents_reports_to_the_later(ways, script):
    document, assets = assemble(
        sprite("A", script(), define("p", log(argument("k")), parameters="k"))
    )
    blocks = document["targets"][1]["blocks"].values()
    slots = [
        slot
        for each in blocks
        for name, slot in each["inputs"].items()
        if slot[0] == 2 and name in ("VALUE", "STRING1", "STRING2", "k", "STEPS")
    ]
    alone = ways.both(pack(document, assets)).lines[-1]["targets"][0]
    slots[1][1] = slots[0][1]
    shared = ways.both(pack(document, assets)).lines[-1]["targets"][0]
    assert shared != alone
