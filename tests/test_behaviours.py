"""Where the releases differ, the engine follows the one that it is told to."""

import pytest

import throttlecheck
from support import EXAMPLES
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, project, sprite
from throttlecheck.behaviours import NEWEST
from throttlecheck.editor.pins import known_pins
from throttlecheck.errors import SettingsError

TRANSLATES = flag(put("n", block("translate_getTranslate", WORDS="cat", LANGUAGE="de")))


def test_the_default_is_the_newest_pin_and_the_paper_keeps_its_own():
    assert (Settings().release, Settings.of("paper").release) == (list(known_pins())[-1], "5.0.300")
    with pytest.raises(SettingsError, match="a version such as"):
        Settings(release="newest")


@pytest.mark.slow
def test_translate_and_online(ways, old_ways):
    scripts = TRANSLATES, flag(when(block("sensing_online"), change("online")))
    new, old = ways.both(*scripts), old_ways.both(*scripts)
    assert [(seen("n"), seen("online")) for seen in (new, old)] == [("cat", 1), ("", 0)]
    game = project(sprite("A", *scripts))
    results = (throttlecheck.run(game, Settings(release=each)) for each in (NEWEST, "5.0.300"))
    assert [each.summary.unknown_opcodes for each in results] == [[], ["sensing_online"]]


def test_the_option_chooses_the_release_without_a_browser(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("THROTTLECHECK_CHROMIUM", "no such program")
    (tmp_path / "game.sb3").write_bytes(project(sprite("A", TRANSLATES)))
    options = (
        [],
        ["--release=5.0.300"],
        ["--profile=paper"],
        ["--profile=paper", "--release=14.1.0"],
    )
    rows = (cli("run", "game.sb3", "--frames=3", "--json", *each).rows[0] for each in options)
    assert [row["targets"][0]["variables"]["n"] for row in rows] == ["cat", "", "", "cat"]
    assert "not pinned" in cli("run", EXAMPLES / "pong.sb3", "--release=9.9.9").stderr


def test_undeclared_variables(ways, old_ways):
    first = sprite("A", flag(wait(0), change("n"), log("x")))
    document, assets = assemble(first, sprite("B", own={"n": 7}))
    document["targets"][0].update(variables={}, lists={})
    old, new = (each.both(pack(document, assets), frames=2) for each in (old_ways, ways))
    assert old.target(frame=1)["variables"] == {}
    assert (old.target()["variables"], old.target()["lists"]) == ({"n": 1}, {"log": ["x"]})
    assert (new.target()["variables"], new("n2"), new("log")) == ({}, 1, ["x"])


def test_a_message_is_known_by_its_id(ways, old_ways):
    document, assets = assemble(sprite("A", flag(broadcast("go")), on_message("go", change("n"))))
    for saved in document["targets"][1]["blocks"].values():
        saved["fields"].get("BROADCAST_OPTION", [""])[0] = "an older name"
    assert [each.both(pack(document, assets))("n") for each in (ways, old_ways)] == [1, 0]


def test_an_input_whose_value_is_lost(ways):
    document, assets = assemble(sprite("A", flag(change("n", 5), change("m", 9))))
    list(document["targets"][1]["blocks"].values())[-1]["inputs"]["VALUE"] = [1, "lost"]
    assert ways.both(pack(document, assets))("m") == 5


def test_with_no_camera_there_is_no_face(ways):
    seen = ways.both(
        flag(log(block("faceSensing_faceIsDetected")), log(block("faceSensing_faceSize"))),
        [block("faceSensing_whenFaceDetected"), log("seen")],
    )
    assert seen("log") == [False, 100]


def test_with_no_device_commands_still_take_their_time(each_release):
    tilt = block("microbit_getTiltAngle", DIRECTION="back")
    seen = each_release.both(
        flag(put("tilt", tilt), forever(block("microbit_displayClear"), change("n"))),
        [block("ev3_whenDistanceLessThan", DISTANCE=5), change("near")],
        frames=20,
    )
    assert (seen("tilt"), seen("n"), seen("near")) == (0, 4, 1)
