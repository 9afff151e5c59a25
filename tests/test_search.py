"""`search` gets into games that a blind player cannot, and its scripts play anywhere."""

import json

import pytest

import claims
import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck import Key, Mouse, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, box, pack, project, sprite
from throttlecheck.engine.runtime import Runtime
from throttlecheck.inputs import Answer, SeededScript
from throttlecheck.searching.playthrough import Moment, Playground, Playthrough
from throttlecheck.searching.work import Meter


def equals(left, right):
    return operate("equals", left, right)


def wait_until(condition):
    return block("control_wait_until", CONDITION=condition)


STEERING = forever(
    *(
        when(
            key_pressed(f"{way} arrow"), block(f"motion_change{axis}by", **{f"D{axis.upper()}": by})
        )
        for way, axis, by in (
            ("left", "x", -4),
            ("right", "x", 4),
            ("down", "y", -4),
            ("up", "y", 4),
        )
    )
)
ANYWHERE = go_to(random(-220, 220), random(-160, 160))
GAMES = {
    "quiz": [
        sprite(
            "Host",
            flag(
                repeat(
                    6,
                    put("a", random(100, 999)),
                    block("sensing_askandwait", QUESTION="Double it"),
                    when(
                        equals(block("sensing_answer"), operate("multiply", variable("a"), 2)),
                        change("right"),
                    ),
                ),
                when(equals(variable("right"), 6), put("won", 1)),
            ),
        )
    ],
    "coins": [
        sprite("Hero", flag(STEERING), costumes=[box(12, 12)]),
        sprite(
            "Coin",
            flag(ANYWHERE, forever(when(touching("Hero"), change("score"), ANYWHERE))),
            flag(wait_until(operate("gt", variable("score"), 7)), put("won", 1)),
            costumes=[box(12, 12)],
        ),
    ],
    "moving button": [
        sprite(
            "Button",
            flag(ANYWHERE),
            [
                block("event_whenthisspriteclicked"),
                change("hits"),
                ANYWHERE,
                when(equals(variable("hits"), 9), put("won", 1)),
            ],
            costumes=[box(10, 10)],
        )
    ],
    "long wait": [
        sprite("A", flag(wait_until(operate("gt", block("sensing_timer"), 45)), put("won", 1)))
    ],
}


@pytest.mark.parametrize("name", GAMES)
def test_it_wins_where_the_blind_player_does_not(editor, name):
    game = throttlecheck.load(project(*GAMES[name]))
    assert throttlecheck.run(game).last.targets[0].variables["won"] == 0
    found = throttlecheck.search(game, effort=0.2)
    assert (found.coverage, found.unrun) == (1, [])
    assert {type(entry) for each in found.scripts for entry in each.inputs} <= {Key, Mouse, Answer}
    ends = [
        throttlecheck.run(game, each.applied_to(Settings()), each.inputs, editor=editor).last
        for each in found.scripts
    ]
    assert any(end.targets[0].variables["won"] == "1" for end in ends)


STUCK = project(
    sprite(
        "A",
        flag(when(equals(variable("n"), "never"), broadcast("late"), move(1))),
        on_message("late", move(2)),
        on_message("<lost>", broadcast("lost too")),
        on_message("lost too", move(3)),
        as_clone(move(4)),
        define("unused", move(5)),
    )
)


def test_it_sits_out_waits_longer_than_its_patience():
    waves = [each for wave in range(3) for each in (wait(40), put("wave", wave))]
    game = loaded(sprite("Waves", flag(*waves)), sprite("Spinner", flag(forever(turn(1)))))
    assert throttlecheck.search(game, effort=0.1).coverage == 1


def test_it_moves_a_slider_where_there_is_nothing_else_to_do():
    document, assets = assemble(sprite("A", flag(wait_until(equals(variable("n"), 7)), move(1))))
    (key,) = document["targets"][0]["variables"]
    slider = {"id": key, "mode": "slider", "opcode": "data_variable", "params": {"VARIABLE": "n"}}
    document["monitors"] = [slider | {"visible": True, "sliderMin": 0, "sliderMax": 9}]
    assert throttlecheck.search(pack(document, assets), effort=0.1).coverage == 1


def test_it_searches_a_game_of_colours_with_boxes():
    game = loaded(sprite("A", flag(STEERING), flag(wait_until(touching_color("#ff0000")), move(1))))
    found = throttlecheck.search(game, Settings.of("paper"), effort=0.02)
    assert [len(each.blocks) for each in found.unrun] == [1]


def work_for(*actors):
    ground = Playground(loaded(*actors), Settings())
    Playthrough(ground, Moment(1, [], 0)).step(20)
    return ground.meter.spent


def test_work_is_counted_as_the_engine_spends_it():
    """Sprites that are not asked about cost a touch nothing, and hot loops are machine code."""
    asking, idle = (
        sprite("A", flag(forever(turn(1), *each))) for each in ([when(touching("B0"))], [])
    )
    few, many = ([sprite(f"B{at}") for at in range(count)] for count in (1, 60))
    assert work_for(asking, *many) - work_for(idle, *many) == pytest.approx(
        work_for(asking, *few) - work_for(idle, *few)
    )
    short, long = (
        work_for(define("draw", repeat(count, move(0)), warp=True), flag(forever(call("draw"))))
        for count in (20, 2000)
    )
    assert 2 * short < long < 20 * short


def test_a_search_plays_on_the_computer_that_it_is_given():
    game = loaded(flag(forever(change("n"), when(key_pressed("a")))))
    ground = Playground(game, Settings(computer="typical", frames=1))
    (play := Playthrough(ground, Moment(1, [], 0))).step(1)
    assert play.view.stage == throttlecheck.run(game, ground.settings).last.targets[0]


def test_a_set_runs_each_script_once(tmp_path, monkeypatch):
    (path := tmp_path / "game.sb3").write_bytes(
        project(sprite("A", *(on_key(key, move(1)) for key in "ab")))
    )
    (folder := tmp_path / "set").mkdir()
    for key in "ab":
        (folder / f"{key}.json").write_bytes(SeededScript(1, 3, [Key(1, key, True)]).dump())
    runs, start = [], Runtime.__init__
    monkeypatch.setattr(Runtime, "__init__", lambda *given: runs.append(start(*given)))
    assert (claims.call("run", path, "--input", folder)["coverage"], len(runs)) == (1, 2)


def test_it_tells_what_cannot_start_from_what_it_did_not_reach(cli, tmp_path, editor):
    (tmp_path / "stuck.sb3").write_bytes(STUCK)
    (row,) = cli("search", "stuck.sb3", "--effort=0.01", "--json", "--html=page.html").rows
    assert {each["script"]: each["cause"] for each in row["unrun"]} == {
        "when flag clicked": "in part",
        "when I receive late": "not reached",
        "when I receive <lost>": "cannot start",
        "when I receive lost too": "cannot start",
        "when I start as a clone": "cannot start",
        "define unused": "cannot start",
    }
    assert (row["blocks_run"], row["blocks_that_cannot_start"], row["blocks"]) == (3, 4, 10)
    with editor.page() as opened:
        opened.page.goto((tmp_path / "page.html").as_uri())
        assert opened.page.locator(".blocks > svg").count() == 6


def test_the_same_call_writes_the_same_scripts(cli, tmp_path, monkeypatch):
    (tmp_path / "games").mkdir()
    for name in ("coins", "quiz"):
        (tmp_path / f"games/{name}.sb3").write_bytes(project(*GAMES[name]))
    written = []
    for jobs in ("1", "2"):
        monkeypatch.setenv("PYTHONHASHSEED", jobs)
        cli("search", "games", "--effort=0.1", f"--jobs={jobs}", f"--out={jobs}")
        files = sorted((tmp_path / jobs).rglob("script*"))
        written.append({path.relative_to(tmp_path / jobs): path.read_bytes() for path in files})
    assert written[0] == written[1]
    assert len(written[0]) >= 4


# Only after the password does a hidden sprite count, at the pace of one that moves.
LOCKED = project(
    sprite(
        "Door",
        flag(
            put("word", random(1000, 9999)),
            block("sensing_askandwait", QUESTION="?"),
            when(
                equals(block("sensing_answer"), variable("word")),
                broadcast("open"),
                forever(turn(5)),
            ),
        ),
    ),
    sprite("Counter", on_message("open", forever(change("n"))), visible=False),
)


def test_commands_take_the_whole_set(cli, tmp_path):
    (tmp_path / "game.sb3").write_bytes(LOCKED)
    assert cli("check", "game.sb3", "--knob=hidden").returncode == 0
    assert cli("search", "game.sb3", "--out=set").returncode == 0
    for given in ("--input=set", "--player=search"):
        done = cli("check", "game.sb3", "--knob=hidden", given, "--json", "--save-input=worst.json")
        (row,) = done.rows
        assert (done.returncode, row["coverage"], row["inputs"]) == (1, 1, 2)
        assert row["input"].endswith("script-02.json")
        assert (tmp_path / "worst.json").read_bytes() == (
            tmp_path / "set/script-02.json"
        ).read_bytes()
    assert cli("diff", "game.sb3", "--input=set", "--json").rows[0]["verdict"] == "match"
    assert cli("lint", "game.sb3", "--confirm", "--input=set").returncode == 1
    (row,) = cli("sweep", "game.sb3", "--input=set", "--knob=hidden", "--out=sweep", "--json").rows
    assert (row["knobs"]["hidden"]["verdict"], row["coverage"]) == ("rate-sensitive", 1)
    saved = json.loads((tmp_path / "worst.json").read_text())
    assert (
        cli("run", "game.sb3", "--input=worst.json", "--json").rows[0]["frame"] == saved["frames"]
    )


def test_a_new_search_replaces_only_its_own_files(cli, tmp_path):
    (tmp_path / "game.sb3").write_bytes(LOCKED)
    cli("search", "game.sb3", "--out=set")
    cli("search", EXAMPLES / "cat-and-apple.sb3", "--out=set")
    assert [path.name for path in (tmp_path / "set").glob("script*")] == ["script-01.json"]
    (tmp_path / "set/script-01.json").write_text("[]")
    done = cli("search", "game.sb3", "--out=set")
    assert (done.returncode, (tmp_path / "set/script-01.json").read_text()) == (2, "[]")
    assert "takes one input script" in cli("native", "game.sb3", "--input=set").stderr
    (tmp_path / "empty").mkdir()
    assert "has no scripts" in cli("run", "game.sb3", "--input=empty").stderr


def test_a_play_that_passes_a_limit_costs_only_that_play(monkeypatch):
    overruns, count = [], Meter.overrun
    monkeypatch.setattr(Meter, "overrun", lambda meter: overruns.append(count(meter)))
    doubling = forever(put("text", operate("join", variable("text"), variable("text"))))
    trap = on_key("a", when(operate("gt", block("sensing_timer"), 12), put("text", "x"), doubling))
    game = loaded(trap)
    result = throttlecheck.search(game, effort=0.5)
    assert overruns
    for script in result.scripts:
        throttlecheck.run(game, script.applied_to(Settings()), script.inputs)
