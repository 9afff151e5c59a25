import json

import pytest

import throttlecheck
from support import loaded
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, sprite
from throttlecheck.linting.remarks import with_remarks

COUNT = change("n")
TRUE = operate("equals", 1, 1)


def found(*parts, everything=False):
    return throttlecheck.lint(loaded(*parts), everything=everything)


@pytest.mark.parametrize(
    ("scripts", "flagged"),
    [
        ([flag(forever(COUNT))], 1),
        ([flag(repeat(600, COUNT))], 0),
        ([flag(repeat(1_000_000, COUNT))], 1),
        ([flag(until(operate("gt", variable("n"), 9), COUNT))], 0),
        ([flag(until(key_pressed("a"), COUNT))], 1),
        ([flag(forever(put("n", random(1, 6))))], 0),
        ([flag(forever(put("n", 0), repeat(3, COUNT)))], 0),
        ([flag(forever(put("m", operate("add", variable("n"), 1)), put("n", variable("m"))))], 1),
        ([flag(call("a")), define("a", COUNT, call("a"))], 1),
        (
            [
                flag(
                    forever(
                        COUNT,
                        block("looks_gotofrontback", FRONT_BACK="front"),
                        log(block("looks_size")),
                    )
                )
            ],
            1,
        ),
        ([flag(forever(block("control_wait_until", CONDITION=TRUE), COUNT))], 1),
        ([flag(forever(COUNT, move(1)))], 0),
        ([flag(forever(COUNT, when(TRUE, wait(1))))], 0),
        ([flag(forever(COUNT, block("sound_setvolumeto", VOLUME=1)))], 0),
        ([flag(forever(call("a"))), define("a", call("b")), define("b", COUNT)], 1),
        ([flag(forever(COUNT, call("a"))), define("a", call("b")), define("b", move(1))], 0),
        ([flag(call("a")), define("a", forever(COUNT))], 1),
        ([flag(call("a")), define("a", forever(COUNT), warp=True)], 0),
        ([flag(call("a")), define("a", call("b"), warp=True), define("b", forever(COUNT))], 0),
        ([flag(forever(call("a"))), define("a", repeat(9, COUNT), warp=True)], 1),
        ([flag(forever(COUNT, broadcast("m", True))), on_message("m", move(1))], 0),
        ([flag(forever(COUNT, broadcast("m", True))), on_message("m", log(1))], 1),
        ([[forever(COUNT)]], 0),
    ],
)
def test_which_loops_are_flagged(scripts, flagged):
    assert len(found(*scripts)) == flagged


def test_a_sprite_that_never_shows_holds_nothing_back():
    walk = flag(forever(move(1)))
    assert len(found(sprite("A", walk, visible=False))) == 1
    assert found(sprite("A", walk, flag(block("looks_show")), visible=False)) == []


def test_accumulating_ranks_first_and_the_rest_need_all():
    scripts = [
        flag(forever(body))
        for body in (
            when(TRUE),
            put("a", block("sensing_timer")),
            put("b", operate("add", variable("b"), 1)),
        )
    ]
    assert [each.habit for each in found(*scripts)] == ["accumulates"]
    assert [each.habit for each in found(*scripts, everything=True)] == [
        "accumulates",
        "sets",
        "polls",
    ]


def test_a_cycle_of_broadcasts_is_one_finding_unless_it_draws():
    ping = sprite("A", flag(broadcast("ping")), on_message("ping", broadcast("pong")))
    (finding,) = found(ping, sprite("B", on_message("pong", COUNT, broadcast("ping"))))
    assert (finding.kind, finding.sprite, finding.writes[0].name) == ("broadcast-cycle", "A", "n")
    assert found(ping, sprite("B", on_message("pong", COUNT, move(1), broadcast("ping")))) == []


def test_custom_blocks_that_all_call_each_other():
    names = [f"p{number}" for number in range(20)]
    tangle = [define(name, repeat(2, COUNT, *map(call, names))) for name in names]
    kinds = [each.kind for each in found(flag(call("p0")), *tangle, everything=True)]
    assert (kinds.count("loop"), kinds.count("recursion")) == (20, 1)


def annotate(content):
    game = loaded(content)
    return with_remarks(game.project, throttlecheck.lint(game))


def test_the_copy_keeps_comments_runs_alike_and_takes_no_more(ways):
    document, assets = assemble(sprite("A", flag(forever(COUNT)), flag(forever(change("m")))))
    own = {
        "blockId": "b2",
        "text": "mine \U0001f600",
        "x": 300,
        "y": 60,
        "width": 200,
        "height": 200,
    }
    document["targets"][1]["comments"] = {"c": own}
    document["targets"][1]["blocks"]["b2"]["comment"] = "c"
    original = pack(document, assets)
    copy = annotate(original)
    saved = json.loads(loaded(copy).project.archive.project_json())["targets"][1]
    kept, loose, attached = saved["comments"].values()
    assert (kept, saved["blocks"]["b2"]["comment"], loose["blockId"]) == (own, "c", None)
    assert loose["x"] > own["x"] + own["width"]
    assert saved["comments"][saved["blocks"][attached["blockId"]]["comment"]] == attached
    assert attached["text"].endswith("?")
    assert annotate(copy) == copy
    assert ways.both(copy).lines == ways.both(original).lines
