"""`check --knob order`, and the settings with which its runs are repeated."""

import shlex
from itertools import permutations

import pytest

import claims
import throttlecheck
from support import in_engine, loaded
from throttlecheck import Mouse, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.checking.orders import other_orders
from throttlecheck.errors import SettingsError
from throttlecheck.sweep.results import read_rows
from throttlecheck.sweep.tables import tables

SHORT = Settings(frames=6)
PICK = random(1, 10**6)
TO_FRONT = block("looks_gotofrontback", FRONT_BACK="front")
RACE = [
    sprite("A", flag(change("m")), on_message("other", log(1)), on_message("go", put("n", 1))),
    sprite("Idle"),
    sprite("B", on_message("go", change("m")), on_message("go", put("n", PICK)), flag(change("m"))),
    sprite("C", flag(put("k", PICK), broadcast("go"))),
]


def order_of(*actors, settings=SHORT, **options):
    return throttlecheck.check(loaded(*actors), settings, knobs=["order"], **options).knobs["order"]


def racers(result):
    return [each["name"] for each in result.race.scripts]


def test_an_order_starts_scripts_and_leaves_what_is_clicked(each_release):
    clicked = block("event_whenthisspriteclicked")
    actors = [
        sprite(name, flag(log(name)), [clicked, put("clicked", name)]) for name in ("A", "B", "C")
    ]
    click = [Mouse(2, (0, 0), True), Mouse(3, (0, 0), False)]
    seen = each_release.both(*actors, inputs=click, order=("A", "C"))
    assert (seen("log"), seen("clicked")) == (["A", "B", "C"], "C")


def test_a_script_overtakes_only_those_named(each_release):
    actors = [
        sprite("A", on_message("other", log(0)), on_message("go", log("a")), flag(broadcast("go"))),
        sprite("B>", *(on_message("go", log(at)) for at in (1, 2)), on_message("other", log(0))),
    ]
    assert each_release.both(*actors, overtakes={"A:2>B>:2"})("log") == ["1", "a", "2"]
    assert in_engine(*actors, overtakes={"A:2>B>:1"})("log") == ["1", "2", "a"]


@pytest.mark.parametrize("count", [2, 4, 5, 8, 11])
def test_any_three_sprites_are_tried_in_all_their_orders(count):
    usual = tuple("abcdefghijk"[:count])
    orders, size = [usual, *other_orders(usual)], count if count <= 4 else 3
    for chosen in permutations(usual, size):
        assert any(tuple(name for name in each if name in chosen) == chosen for each in orders)
    assert len(set(orders)) == len(orders) <= 24


def test_both_runners_name_the_two_scripts_that_race(editor):
    engine = order_of(*RACE)
    assert (engine.verdict, racers(engine)) == ("order-sensitive", ["B:2", "A:3"])
    assert [each.field for each in engine.end] == ["variable n"]
    assert order_of(*RACE, editor=editor).to_json() == engine.to_json()


def test_a_race_that_the_reverse_order_misses():
    def step(before):
        return flag(when(operate("equals", variable("n"), before), change("n")))

    ends = flag(wait(0), put("won", operate("equals", variable("n"), 3)), put("n", 0))
    others = [sprite(name, flag(change("m"))) for name in "XYZ"]
    result = order_of(
        sprite("A", step(1)), sprite("B", step(2), ends), *others, sprite("C", step(0))
    )
    assert (result.end[0].field, result.orders["tried"] > 1) == ("variable won", True)
    assert sorted(racers(result)) == ["A:1", "B:1"]


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([flag(change("n"))], [flag(change("n", 2))], "unmoved"),
        ([flag(forever(put("n", PICK)))], [flag(put("m", PICK))], "unmoved"),
        ([flag(put("n", 1), wait(0), put("n", 3))], [flag(put("n", 2))], "reconverged"),
        (
            [flag(TO_FRONT, broadcast("go")), on_message("go", put("n", 1))],
            [on_message("go", put("n", 2))],
            "unmoved",
        ),
    ],
)
@pytest.mark.parametrize("rounds", [24, 5])
def test_what_only_looks_like_a_race(first, second, verdict, rounds):
    actors = sprite("A", *first), sprite("B", *second)
    result = order_of(*actors, settings=Settings(frames=6, rounds=rounds))
    assert (result.verdict, result.race, result.orders["tried_all"]) == (verdict, None, True)


def test_it_is_idle_for_one_sprite_and_no_default():
    alone = sprite("Stage", flag(put("n", 1))), sprite("A", flag(put("n", 2))), sprite("B")
    assert order_of(*alone).idle == "fewer than two sprites ran a script"
    assert "order" not in throttlecheck.check(loaded(*RACE), SHORT).knobs


@pytest.mark.parametrize("pace", [[], ["--rounds=5"]])
def test_every_stated_value_comes_out_of_its_command(tmp_path, pace):
    (path := tmp_path / "race.sb3").write_bytes(project(*RACE))
    row, repeater = (
        claims.call("check", path, "--knob=order", "--frames=6", *pace),
        claims.Repeater(),
    )
    repeater.check(row)
    assert (repeater.wrong, repeater.counts["check"]) == ([], 6)
    a, b = map(shlex.split, row["knobs"]["order"]["race"]["value"]["reproduce"].values())
    assert [each for each in b if each not in a and "picks" not in each] == ["--overtake=A:3>B:2"]


def test_words_pages_and_sweeps_take_the_verdict(cli, tmp_path):
    (tmp_path / "race.sb3").write_bytes(project(*RACE))
    done = cli("check", "race.sb3", "--knob=order", "--frames=6", "--html=race.html")
    assert (done.returncode, "order: order-sensitive" in done.stdout) == (1, True)
    assert "B's script \"when I receive go\" (B:2) races with A's script" in done.stdout
    page = (tmp_path / "race.html").read_text("utf-8")
    assert "The order in which the scripts of B and A start changes" in page
    assert "The script, in A" in page and "The script, in B" in page
    options = "--command=check", "--knob=order", "--frames=6", "--out=out", "--html=all.html"
    cli("sweep", "race.sb3", *options, "--jobs=1")
    assert list(throttlecheck.load_results(tmp_path / "out").order) == ["order-sensitive"]
    assert "1 of 1 row has a finding" in (tmp_path / "all.html").read_text("utf-8")
    (divergence,) = (
        each for each in tables(read_rows(tmp_path / "out")) if each.name == "divergence"
    )
    assert list(divergence.rows["count"]) == [1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": ["A"]}, "two or more sprites"),
        ({"order": ["A", "A"]}, "each of them once"),
        ({"order": ["A", "Stage"]}, "there is no sprite Stage"),
        ({"overtakes": ["A:9>B:1"]}, "there are: A:1, A:2"),
    ],
)
def test_a_bad_order_is_refused(settings, message):
    with pytest.raises(SettingsError, match=message):
        throttlecheck.run(loaded(*RACE), Settings(**settings))
