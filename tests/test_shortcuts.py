"""What is done only for speed must change nothing."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from support import EXAMPLES, in_engine, loaded
from throttlecheck import Key, Settings, load
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, drawing, sprite
from throttlecheck.diffing.compare import first_mismatch
from throttlecheck.diffing.long_lists import LongLists
from throttlecheck.engine import chance
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.runners.editor import EditorRunner
from throttlecheck.runners.engine import ENGINE
from throttlecheck.sensing.pixels.hints import Hints
from throttlecheck.sensing.pixels.look import STAGE, Region
from throttlecheck.sensing.pixels.pen_layer import tiles_under

INDEX = variable("i")
ODD = ["", " ", "2", "last", "random", "NaN", "Infinity", "-0", "2.9", "0.5", "1e9", "true", "b"]


def item(position):
    return block("data_itemoflist", INDEX=position, LIST="items")


def test_a_custom_block_sees_each_write_and_each_odd_value(ways):
    uses = (
        log(item(INDEX)),
        log(block("operator_letter_of", LETTER=INDEX, STRING="abc")),
        log(operate("mod", INDEX, -2)),
        *(log(operate(name, INDEX, item(INDEX))) for name in ("lt", "equals", "gt")),
        *(log(operate("gt", item(1), other)) for other in (INDEX, argument("k"))),
    )
    writes = (
        put("i", argument("k")),
        block("data_replaceitemoflist", INDEX=INDEX, LIST="items", ITEM=INDEX),
        block("data_deleteoflist", INDEX=1, LIST="items"),
        log(argument("k"), "items"),
        when(operate("gt", INDEX, 1), change("i")),
        call("elsewhere"),
        repeat(2, log(item(INDEX)), change("i", -1)),
        put("i", "b"),
    )
    body = [each for write in writes for each in (write, *uses)]
    scripts = (
        flag(*(call("try", k=value) for value in ODD)),
        define("try", *body, parameters=["k"], warp=True),
        define("elsewhere", put("i", 3)),
    )
    seen = ways.both(sprite("A", *scripts, own={"items": [1, "b", "3"]}), frames=1)
    assert len(seen("log")) == len(ODD) * (len(writes) * len(uses) + 2)


def test_a_recursion_that_runs_out_of_warp_goes_on_where_it_was(ways):
    down = call("down", n=operate("subtract", argument("n"), 1))
    body = when(operate("gt", argument("n"), 0), down, log(argument("n")))
    scripts = flag(call("down", n=100)), define("down", body, parameters=["n"], warp=True)
    assert ways.both(*scripts, warp_budget=17, frames=8)("log") == [*range(1, 100), "100"]


def rounds_really_run(monkeypatch, *scripts):
    counted, run_round = [], Sequencer._run_round
    monkeypatch.setattr(
        Sequencer,
        "_run_round",
        lambda *given, **named: counted.append(1) or run_round(*given, **named),
    )
    assert {frame.rounds for frame in in_engine(*scripts, frames=3).frames[1:]} == {24}
    return len(counted)


@pytest.mark.parametrize(
    ("body", "is_still"),
    [
        (forever(when(key_pressed("a"), change("n")), when(touching("_edge_"))), True),
        (wait(5), True),
        (forever(change("n", 0)), False),
        (repeat(1000), False),
        (repeat(1000, when(key_pressed("a"))), False),
        (forever(when(operate("gt", random(1, 9), 10))), False),
        (forever(until(key_pressed("a"))), True),
        (block("motion_glidesecstoxy", SECS=5, X=0, Y=9), False),
    ],
)
def test_only_rounds_that_change_nothing_are_skipped(ways, monkeypatch, body, is_still):
    actor = sprite("A", flag(body), visible=False)
    ways.both(actor, inputs=[Key(4, "a", True)], frames=6)
    assert (rounds_really_run(monkeypatch, actor) < 10) == is_still


def test_skipped_rounds_count_as_run():
    game = loaded(flag(forever(when(key_pressed("a")))))
    with ENGINE.start(game, Settings(), [], counts=True) as run:
        list(run.frames(3))
        assert sorted(run.blocks_run().values()) == [1, 3 * 24]


def test_random_numbers_are_the_same_in_bulk(monkeypatch):
    def stream():
        source = chance.Chance(2**32 - 1)
        numbers = [source.draw() for _ in range(9000)]
        return [*numbers, source.draw(), source.draws]

    one_by_one = stream()
    monkeypatch.setattr(chance, "_WORTH_NUMPY", 20)
    assert stream() == one_by_one


def test_hints_change_no_touch(monkeypatch):
    wedge = drawing(50, 20, '<path d="M0 0 L50 4 L3 20Z" fill="#00f"/>')
    jump = (
        block("looks_nextcostume"),
        block("looks_setsizeto", SIZE=random(20, 200)),
        turn(random(0, 359)),
        go_to(random(-30, 30), random(-30, 30)),
    )
    costumes = [disc(30), wedge, box(3, 40), disc(9), box(1, 1)]
    asker = sprite("A", flag(forever(*jump, log(touching("B")))), costumes=costumes)
    actors = asker, sprite("B", flag(forever(*jump)), costumes=costumes[:4])

    def answers():
        return in_engine(*actors, frames=1500).frames[-1].targets[0].lists["log"]

    hinted = answers()
    for name, no_hint in (("overlap", 1.0), ("surely_touches", False), ("grazes", None)):
        monkeypatch.setattr(Hints, name, lambda *_, no_hint=no_hint: no_hint)
    assert answers() == hinted
    assert 150 < sum(hinted) < 1350


def test_a_sprite_at_the_fence_feels_each_change(ways):
    push = repeat(3, block("motion_changexby", DX=300), log(block("motion_xposition")))
    changes = (
        block("looks_nextcostume"),
        block("looks_setsizeto", SIZE=150),
        turn(40),
        block("motion_setrotationstyle", STYLE="don't rotate"),
    )
    body = [each for one in changes for each in (one, push)]
    scripts = flag(call("press")), define("press", push, *body, warp=True)
    actor = sprite("A", *scripts, costumes=[box(40, 40), box(120, 50)])
    assert len(set(ways.both(actor, frames=1)("log"))) >= 4


@pytest.mark.parametrize("side", [6, 200], ids=["on the CPU", "partly on the GPU"])
@pytest.mark.slow(but_every=2)
def test_a_colour_scan_sees_each_change(ways, side):
    stripes = '<path d="M0 0H480V180H0Z" fill="#001000"/><path d="M0 0H240V360H0Z" fill="#003000"/>'
    green = block("sensing_touchingcolor", COLOR=operate("multiply", INDEX, 1024))
    one = when(green, log(INDEX)), change("i"), block("motion_changexby", DX=0)
    scan = put("i", 0), repeat(150, *one), log(touching_color("#ffffff"))
    steps = block("motion_changexby", DX=-3), block("pen_stamp"), block("pen_clear")
    scanner = sprite(
        "A",
        flag(go_to(4, 0), *(each for step in steps * 2 for each in (call("scan"), step, wait(0)))),
        define("scan", *scan, warp=True),
        costumes=[box(side, side, "#007000")],
    )
    blinks = forever(block("looks_hide"), wait(0.1), block("looks_show"), wait(0.1))
    seen = ways.both(
        sprite("Stage", costumes=[drawing(480, 360, stripes)]),
        scanner,
        sprite("B", flag(blinks), costumes=[box(4, 40, "#00a000")]),
        frames=8,
    )
    assert {4, 12, 28, 40} <= set(seen("log"))


def test_a_warm_page_keeps_nothing_of_its_last_run(editor):
    pong, settings = load(EXAMPLES / "pong.sb3"), Settings(frames=40)

    def frames(project, settings):
        with EditorRunner(editor).start(project, settings) as run:
            return list(run.frames(settings.frames))

    editor.close()
    fresh = frames(pong, settings)
    busy = flag(block("videoSensing_videoToggle"), forever(clone(), say(random(1, 9)), wait(0)))
    frames(loaded(busy), Settings(frames=20, seed=9, gate=False))
    assert not any(map(first_mismatch, fresh, frames(pong, settings), strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_a_pen_that_is_painted_tile_by_tile_has_the_same_pixels(seed):
    stroke = (
        block("pen_setPenSizeTo", SIZE=random(1, 40)),
        block("pen_setPenColorToColor", COLOR=random(1, 2**32 - 1)),
        go_to(random(-250, 250), random(-190, 190)),
        when(operate("lt", random(1, 8), 2), turn(40), block("pen_stamp")),
    )
    scripts = (
        flag(block("pen_penDown"), forever(call("draw"))),
        define("draw", repeat(25, *stroke), warp=True),
    )
    game, chance = loaded(sprite("A", *scripts, costumes=[disc(50)])), Random(seed)
    starts = (ENGINE.start(game, Settings(seed=seed), pixels=True) for _ in range(2))
    with next(starts) as whole, next(starts) as tiled:
        for frame in range(1, 7):
            whole.run_to(frame), tiled.run_to(frame)
            expected = whole.runtime.sensing.pen.raster(1.0)
            left, bottom = chance.randrange(-240, 140), chance.randrange(-180, 80)
            region = Region(left, left + chance.randrange(99), bottom, bottom + 70)
            found = tiled.runtime.sensing.pen.raster_in(tiles_under(region))
            rows = slice(STAGE.top - region.top, STAGE.top - bottom)
            window = rows, slice(left - STAGE.left, region.right - STAGE.left)
            assert np.array_equal(found[window], expected[window])
            assert not np.array_equal(found, expected)
        assert np.array_equal(tiled.pixels(), whole.pixels())


@pytest.mark.parametrize("wrong", [True, 2.0, "b"])
def test_a_long_list_that_has_agreed_is_still_compared(wrong):
    items, lists = [1.0] * 300, LongLists()
    (frame,) = in_engine(flag(), frames=1).frames

    def mismatch(own):
        theirs, ours = (
            replace(frame, targets=[frame.targets[0]._replace(lists={"log": each})])
            for each in (items, own)
        )
        lists.share(theirs, ours)
        return first_mismatch(theirs, ours), ours.targets[0].lists["log"] is items

    assert [mismatch(items.copy()) for _ in range(3)] == [(None, False), (None, True), (None, True)]
    assert mismatch([*items[1:], wrong])[0].field == "item 300 of list log"
