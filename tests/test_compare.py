"""`compare`, the mutants, and the proof of repairs."""

import json
import random as chance
import shlex
import shutil
from collections import Counter

import pytest

import harmless
import throttlecheck
from support import EXAMPLES, loaded, slashed
from throttlecheck import Broadcast, Key, Settings, Slider
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.comparing.mutants import KINDS, mutants
from throttlecheck.errors import SettingsError
from throttlecheck.linting.confirm import confirmed_findings
from throttlecheck.linting.repair import repair
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.trial import Trial

SHORT = Settings(frames=30)
PONG, EDITED = EXAMPLES / "pong.sb3", EXAMPLES / "edits/pong-with-a.sb3"
HIDE, CLEAR, STAMP = block("looks_hide"), block("pen_clear"), block("pen_stamp")


def compare(old, new, inputs=None, **options):
    """Each is a sprite, a list of sprites or a file's bytes."""
    old, new = (loaded(*each) if isinstance(each, list) else loaded(each) for each in (old, new))
    return throttlecheck.compare(old, new, SHORT, inputs, **{"effort": 0.02} | options)


def cat(*body, **members):
    return sprite("Cat", flag(*body), **members)


def play(name):
    return block("sound_play", SOUND_MENU=name)


def monitor(name, mode="default"):
    shown = {"opcode": "data_variable", "mode": mode, "visible": True}
    return {"id": f"VARIABLE {name}", "params": {"VARIABLE": name}, **shown}


def test_a_difference_has_a_page_and_a_command_that_repeats_it(cli, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    edit = "examples/pong.sb3", "examples/edits/pong-with-a.sb3"
    done = cli("compare", *edit, "--save-input=keys.json", "--html=pong.html")
    output = slashed(done.stdout)
    assert done.returncode == 1
    page = (tmp_path / "pong.html").read_text("utf-8")
    assert "in OLD&#39;s Paddle" in page and "in NEW&#39;s Paddle" in page
    again = cli(*shlex.split(output.partition("To see it: ")[2])[1:])
    assert slashed(again.stdout).splitlines()[:4] == output.splitlines()[:4]


def test_a_folder_gets_a_row_for_each_project(cli, tmp_path):
    (tmp_path / "class").mkdir()
    for name, content in {"a": EDITED.read_bytes(), "b": PONG.read_bytes(), "c": b"PK"}.items():
        (tmp_path / f"class/{name}.sb3").write_bytes(content)
    done = cli("compare", PONG, "class", "--json", "--jobs=1", "--html=pages", "--frames=40")
    assert [row.get("verdict") for row in done.rows] == ["differs", "same", None]
    assert (done.returncode, len(list((tmp_path / "pages").glob("*.html")))) == (2, 2)
    assert "OLD must be one project" in cli("compare", "class", PONG).stderr
    assert "c.sb3: the archive is damaged" in cli("compare", "class/c.sb3", PONG).stderr


def test_the_editor_repeats_a_difference(editor):
    result = throttlecheck.compare(PONG, EDITED, editor=editor)
    assert result.in_editor == result.difference == (10, "Paddle", False, "x", -6, 0)


def test_gestures_come_from_both_projects():
    old, new = cat(move(1)), sprite("Cat", flag(move(1)), on_key("q", turn(5)))
    for pair in ((old, new), (new, old)):
        result = compare(*pair)
        assert [each.key for each in result.input.inputs] == ["q"]
        assert result.difference.field == "direction"


def test_the_search_gets_to_an_edit_that_plain_play_misses():
    def game(steps):
        prize = when(operate("gt", variable("n"), 25), move(steps))
        return sprite("Cat", on_key("x", change("n"), prize))

    result = compare(game(1), game(2), effort=0.2)
    assert result.difference[3:] == ("x", 1, 2) and result.difference.frame > SHORT.frames


def test_a_lost_reset_shows_in_the_second_game():
    result = compare(cat(put("n", 0), change("n")), cat(change("n")))
    assert result.difference[3:] == ("variable n", 1, 2)
    assert [each.button for each in result.input.inputs] == ["flag"]


def test_a_key_that_is_down_from_the_start_is_tried():
    result = compare(cat(when(key_pressed("a"), move(1))), cat(when(key_pressed("a"), move(2))))
    assert result.difference[3:] == ("x", 1, 2)


def test_same_names_the_changed_blocks_that_never_ran():
    def game(steps, degrees):
        return cat(when(operate("equals", 1, 2), move(steps)), turn(degrees))

    result = compare(game(1, 0), game(2, 360))
    assert (result.verdict, len(result.edits)) == ("same", 2)
    assert [[b.opcode for b in e.old + e.new] for e in result.unrun] == [["motion_movesteps"] * 2]
    assert (result.old.blocks_run, result.old.blocks) == (3, 4)


def busy_game():
    count = define("count", change("own", argument("by")), log(variable("own")), parameters=["by"])
    seen = block("sensing_of", PROPERTY="own", OBJECT="Dog")
    dress = block("looks_switchcostumeto", COSTUME="costume2")
    return project(
        sprite(
            "Cat",
            flag(forever(move(random(1, 9)), when(touching("Dog"), broadcast("hit")))),
            on_key("a", put("left", seen), put("right", variable("speed")), clone("Dog")),
        ),
        sprite(
            "Dog",
            count,
            on_message("hit", call("count", by=2), play("bark"), dress, STAMP, say("ow")),
            as_clone(move(9)),
            costumes=[box(), disc()],
            sounds={"bark": 0.1},
            own={"own": 3},
        ),
        monitors=[monitor("speed", "slider")],
        extensions=["pen"],
    )


@pytest.mark.parametrize("edit", harmless.EDITS, ids=lambda edit: edit.__name__)
def test_a_harmless_edit_is_the_same(edit):
    old = busy_game()
    new = harmless.edited(loaded(old).project.archive, edit, chance.Random(1))
    result = compare(old, new, [Slider(2, "speed", 7), Key(3, "a", True), Broadcast(29, "hit")])
    assert (result.verdict, result.edits, result.old.coverage) == ("same", [], 1)
    assert result.new.coverage == 1


def test_twins_are_told_apart_when_all_names_and_ids_change():
    old = project(*(sprite(name, flag(change(name)), x=50 * at) for at, name in enumerate("abc")))
    document = json.loads(loaded(old).project.archive.project_json())
    harmless.all_together(document, chance.Random(1))
    stage = document["targets"][0]
    stage["variables"] = dict(reversed(stage["variables"].items()))
    result = compare(old, loaded(old).project.archive.with_document(document), [])
    assert (result.verdict, result.edits) == ("same", [])


def test_a_rename_that_misses_a_block_differs():
    chaser = cat(when(touching("Dog"), move(5)))
    result = compare([chaser, sprite("Dog")], [chaser, sprite("Hound")])
    assert [each.old[0].opcode for each in result.blame] == ["control_if"]
    assert result.renames == [("sprite", None, "Dog", "Hound")]


def test_no_edit_is_blamed_where_a_name_is_the_cause():
    def game(name):
        return cat(block("sound_play", SOUND_MENU=operate("join", "po", "p")), sounds={name: 0.1})

    result = compare(game("pop"), game("bang"))
    assert (result.difference[3:], result.blame) == (("sound started", "pop", None), [])


def test_only_the_edits_that_it_takes_are_blamed():
    old = cat(put("a", 0), turn(0), put("b", 0), move(0), wait(0), turn(0))
    gate = when(operate("equals", variable("a"), variable("b")), move(0))
    new = cat(put("a", "0.0"), turn(360), put("b", 0), gate, wait(0), turn(9))
    result = compare(old, new, observe="player")
    assert len(result.edits) == 4
    assert [(each.old[0].opcode, result.difference.new) for each in result.blame] == [
        ("motion_turnright", 99)
    ]
    both = compare(
        cat(put("a", 0), move(0)), cat(put("a", 5), move(variable("a"))), observe="player"
    )
    assert len(both.blame) == 2


DOG, FAR_DOG = sprite("Dog"), sprite("Dog", x=150)
RACERS = flag(put("v", 1)), flag(put("v", 2))
BLAMED = {
    "saved": (cat(move(1), x=0), cat(move(1), x=3), "x"),
    "picture": (cat(), cat(costumes=[box(color="#000")]), "picture of costume costume1"),
    "value": (cat(own={"v": 1}), cat(own={"v": 2}), "variable v"),
    "sprite added": (cat(), [cat(), FAR_DOG], "state"),
    "sprite removed": ([cat(), FAR_DOG], cat(), "state"),
    "script order": (sprite("Cat", *RACERS), sprite("Cat", *RACERS[::-1]), "variable v"),
    "layers": ([cat(), DOG], [DOG, cat()], "layer against Cat"),
    "monitors": (
        cat(change("v")),
        project(cat(change("v")), monitors=[monitor("v")]),
        "monitor of v",
    ),
}


@pytest.mark.parametrize("kind", BLAMED)
def test_an_edit_outside_the_blocks_is_blamed(kind):
    *pair, field = BLAMED[kind]
    result = compare(*pair, [])
    assert result.difference.field == field
    assert [each.kind for each in result.blame] == [
        kind.replace("picture", "saved").replace("value", "saved")
    ]


def watched(value):
    return project(cat(put("v", value), wait(0.1), put("v", 0)), monitors=[monitor("v")])


SOUNDS = {"sounds": {"a": 0.1, "b": 0.2}}
QUIET = block("sound_setvolumeto", VOLUME=20)
FACES = [box(), disc()]
OBSERVED = {
    "hidden variable": (cat(put("v", 1)), cat(put("v", 2)), "everything end"),
    "variable of one alone": (cat(), cat(put("v", 2)), "everything end"),
    "variable on a monitor": (watched(1), watched(2), "everything player"),
    "hidden motion": (cat(HIDE, move(1)), cat(HIDE, move(2)), "everything end"),
    "part of a pixel": (cat(move(1)), cat(move(1.2)), "everything end"),
    "detour": (cat(wait(0.1)), cat(move(9), wait(0.1), move(-9)), "everything player"),
    "clone": (cat(), cat(clone()), "everything player end"),
    "hidden clone": (cat(HIDE), cat(HIDE, clone()), "everything end"),
    "bubble": (cat(say("a")), cat(say("b")), "everything player"),
    "unseen words": (cat(HIDE, say("a")), cat(HIDE, say("b")), "everything"),
    "sound": (cat(play("a"), **SOUNDS), cat(play("b"), **SOUNDS), "everything player"),
    "volume": (cat(play("a"), **SOUNDS), cat(play("a"), QUIET, **SOUNDS), "everything player"),
    "stamp": (cat(STAMP), cat(), "everything player"),
    "wiping nothing": (cat(CLEAR, STAMP), cat(STAMP), ""),
    "layers apart": ([cat(), FAR_DOG], [FAR_DOG, cat()], ""),
    "costumes reordered": (cat(costumes=FACES), cat(costumes=FACES[::-1], currentCostume=1), ""),
    "picture saved again": (cat(), cat(costumes=[box(color="#f80")]), ""),
}


@pytest.mark.parametrize("case", OBSERVED)
def test_each_observer_tells_what_it_can(case):
    old, new, telling = OBSERVED[case]
    observers = "everything", "player", "end"
    told = [each for each in observers if compare(old, new, [], observe=each).difference]
    assert told == telling.split()


def test_a_shifted_random_stream_is_told_from_a_change():
    dice = flag(forever(go_to(random(1, 99), 0)))

    def game(*body):
        return [sprite("Dog", dice), cat(HIDE, *body)]

    waste = when(operate("gt", random(1, 9), 99), move(1))
    shifted = compare(game(), game(waste))
    assert (shifted.verdict, shifted.cause, shifted.difference.sprite) == (
        "differs",
        "chance",
        "Dog",
    )
    both = compare(game(), game(waste, wait(0.2), turn(5)))
    assert (both.cause, both.with_same_picks.field) == ("edit", "direction")
    wider = compare(cat(move(random(1, 9))), cat(move(random(1, 999))))
    assert (wider.cause, wider.with_same_picks) == ("edit", wider.difference)


def test_an_edit_that_no_frame_shows_gets_a_note():
    old, new = (cat(HIDE, block("sensing_askandwait", QUESTION=text)) for text in "ab")
    assert "sensing_askandwait block was edited" in compare(old, new, []).to_json()["notes"][0]


def test_a_wrong_call_is_refused():
    for options in ({"observe": "all"}, {"effort": 0}):
        with pytest.raises(SettingsError, match=next(iter(options))):
            compare(cat(), cat(), **options)


def test_each_kind_of_mutant_is_one_edit_that_shows():
    test = operate("and", key_pressed("a"), operate("lt", variable("n"), 5))
    body = put("far", 9), forever(when(test, change("n", operate("add", 1, 3))))
    game = project(sprite("Cat", flag(*body), [move(operate("add", 1, 1))]))
    every = mutants(loaded(game).project)
    assert Counter(each.kind for each in every) == dict.fromkeys(KINDS, 1) | {"SBD": 2, "NCM": 3}
    for mutant in every:
        result = compare(game, mutant.content())
        assert result.blame == result.edits and len(result.edits) == 1, mutant


def test_grade_lists_the_mutants_that_the_rules_miss(cli, tmp_path):
    model = sprite("Cat", on_key("a", move(5), turn(9), move(0)))
    (tmp_path / "model.sb3").write_bytes(project(model))
    (tmp_path / "rules.py").write_text(
        "def test_moves(game):\n    game.tap('a', 2)\n    assert game.sprite('Cat').x > 0\n"
        "def test_flies(game):\n    assert game.sprite('Cat').y > 0\n"
    )
    call = "grade", "rules.py", "model.sb3", "--mutants", "--jobs=1", "--effort=0.01"
    done = cli(*call, "--json")
    (row,) = done.rows
    assert [each["status"] for each in row["mutants"]] == [
        "caught",
        "caught",
        "missed",
        "same",
        "caught",
    ]
    assert (done.returncode, row["score"], row["left_out"]) == (1, 0.75, ["test_flies"])
    missed = row["mutants"][2]
    assert missed["fault"].endswith('"turn right (9) degrees" was removed')
    again = json.loads(cli(*shlex.split(missed["reproduce"])[1:], "--json").stdout)
    assert again["difference"] == missed["comparison"]["difference"]
    assert "--csv does nothing with --mutants" in cli(*call, "--csv=marks.csv").stderr


APPLE = sprite(
    "Apple",
    flag(forever(turn(5))),
    on_key("s", stop("other scripts in sprite"), put("off", 1), broadcast("go")),
)


def test_a_repair_that_changes_the_game_on_a_searched_input_is_dropped():
    """Once the apple has stopped, a redraw at the top of the cat's loop would slow the dog's."""
    counter = cat(forever(when(operate("equals", variable("off"), 0), change("n"))))
    game = loaded(counter, APPLE, sprite("Dog", on_message("go", repeat(200, change("m")))))
    trial = Trial(game, SHORT, [], ENGINE)
    unproved = repair(confirmed_findings(trial).loops, [trial], lambda *_: True).content
    assert throttlecheck.compare(game, unproved, SHORT).difference.field == "variable m"
    copy, (found, *_) = throttlecheck.repair(game, SHORT, [])
    assert found.repair == "backdrop"
    assert throttlecheck.compare(game, copy, SHORT, effort=0.02).verdict == "same"


def test_a_repair_is_kept_where_a_searched_input_lets_its_loop_race():
    game = loaded(cat(forever(change("n"))), APPLE)
    copy, (found,) = throttlecheck.repair(game, SHORT, [])
    assert (found.effect, found.repair) == ("borrowed", "backdrop")
    assert throttlecheck.compare(game, copy, SHORT).difference.field == "variable n"
