"""The comparison can fail, and blames the right part."""

import math
from dataclasses import replace

import pytest

from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import disc, sprite
from throttlecheck.compiler.opcodes import OPS
from throttlecheck.diffing import diff as analysis
from throttlecheck.engine import maths
from throttlecheck.engine.gate import Gate
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.releases.probes import GATE_PROBES, gate_probe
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
        "target.requests['visibility'] += 1; target.set_visible(False)",
    )
    result = ways.diff(flag(forever(block("looks_hide"), change("n"))))
    assert (result.verdict, result.difference.editor, result.difference.engine) == ("gate", 0, 1)


@pytest.mark.parametrize("rounds", [23, 25])
def test_a_wrong_budget_is_a_gate_fault(ways, monkeypatch, rounds):
    start = Sequencer.__init__
    monkeypatch.setattr(
        Sequencer,
        "__init__",
        lambda self, settings, gate: start(self, replace(settings, rounds=rounds), gate),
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
    monkeypatch.setitem(maths.FUNCTIONS, "cos", lambda angle: math.nextafter(math.cos(angle), 0))
    monkeypatch.setattr(analysis, "differing_maths", analysis.differing_maths.__wrapped__)
    result = ways.diff(flag(say("hi"), forever(turn(7), move(3))))
    assert (result.verdict, result.question.field[:3]) == ("numeric", "cos")
