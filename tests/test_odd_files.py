"""Files as people bring them."""

import io
import json
import zipfile

import pytest

import throttlecheck
from damaged import long_run, outcome
from support import EXAMPLES, in_engine, loaded
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import Picture, assemble, pack, project, sprite


def test_damaged_copies_run_or_are_refused(tmp_path):
    (folder := tmp_path / "seeded").mkdir()
    tally = long_run(160, folder, sorted(EXAMPLES.glob("*.sb3")))
    assert (tally["traceback"], tally["hung"]) == (0, 0)
    assert min(tally["ran"], tally["refused"]) > 30


def with_svg(text):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {text}</svg>'.encode()
    return project(sprite("A", flag(bounce()), costumes=[Picture(svg, (5, 5))]))


ONCE_A_TRACEBACK = {
    "endless width": with_svg('width="1e400" height="9" viewBox="0 0 9 9">'),
    "endless drawing": with_svg('><path d="M0 0L1e38 9L-3e38 1e38" transform="scale(1e38)"/>'),
    "endless stroke": with_svg(
        'viewBox="0 0 9 9"><path d="M0 0L9 9" stroke="red" stroke-dasharray="1e400"/>'
    ),
    "costume NaN": project(sprite("A", currentCostume=float("nan"))),
    "comments in a list": project(sprite("A", flag(forever(change("n"))), comments=[[]])),
}


@pytest.mark.parametrize("name", ONCE_A_TRACEBACK)
def test_what_fuzzing_found(tmp_path, name):
    kind, details = outcome(ONCE_A_TRACEBACK[name], tmp_path)
    assert kind in ("ran", "refused"), details


@pytest.mark.parametrize(("warp", "count"), [(True, 9), ("true", 9), (False, 1), ("false", 1)])
def test_warp_is_a_boolean_or_its_text(ways, warp, count):
    document, assets = assemble(sprite("A", flag(call("a")), define("a", repeat(9, move(1)))))
    for saved in document["targets"][1]["blocks"].values():
        saved.get("mutation", {})["warp"] = warp
    assert ways.both(pack(document, assets), frames=1).target()["x"] == count


def test_a_comment_on_a_numbered_block_stops_no_run():
    comments = {"c": {"blockId": 7, "text": "from Scratch 2"}}
    assert in_engine(sprite("A", flag(put("n", 1)), comments=comments))("n") == "1"


def test_a_subfolder_and_a_missing_costume_change_nothing_from_the_editor(ways):
    document, _ = assemble(sprite("Größe", flag(forever(move(60), bounce()))))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("Mein Spiel/project.json", json.dumps(document))
    assert ways.both(file.getvalue(), frames=8).target("Größe")["direction"] == -90


def test_foreign_names_run_and_an_unknown_block_is_reported():
    game = loaded(flag(call("größe")), define("größe", block("lego_fahre"), put("大小", 3)))
    result = throttlecheck.run(game, Settings(frames=1))
    assert result.last.targets[0].variables == {"大小": "3"}
    assert result.summary.unknown_opcodes == ["lego_fahre"]


def test_turbowarps_settings_are_named():
    saved = '{"framerate":60,"runtimeOptions":{"maxClones":Infinity,"fencing":true},"hq":false}'
    comments = {"c": {"text": f"Configuration\n{saved} // _twconfig_"}}
    game = loaded(sprite("Stage", comments=comments), sprite("A"))
    (note,) = throttlecheck.run(game, Settings(frames=1)).summary.notes
    assert note.endswith("ignored: maxClones Infinity, framerate 60")


def test_a_custom_reporter_runs_after_the_block_that_holds_it(ways):
    both = operate("join", call("tell", k=variable("n")), call("tell", k="second"))
    tell = define("tell", log(argument("k")), block("procedures_return"), parameters=["k"])
    seen = ways.both(flag(put("n", both), log("next")), tell, frames=1)
    assert (seen("log"), seen("n")) == (["second", 0, "next"], "undefinedundefined")


def test_a_scratch_2_variable_with_no_name(editor):
    script = [0, 0, [["whenGreenFlag"], ["changeVar:by:", "n", 2]]]
    variables = [{"name": None, "value": 7}, {"name": "n", "value": 1}]
    saved = {"objName": "Stage", "variables": variables, "scripts": [script], "children": []}
    costume = {"costumeName": "a", "baseLayerID": 0, "baseLayerMD5": f"{'0' * 32}.svg"}
    costume |= dict.fromkeys(("bitmapResolution", "rotationCenterX", "rotationCenterY"), 1)
    saved |= {"costumes": [costume], "currentCostumeIndex": 0, "tempoBPM": 60}
    saved["penLayerMD5"] = f"{'0' * 32}.png"
    result = throttlecheck.run(json.dumps(saved).encode(), editor=editor)
    assert result.last.targets[0].variables == {"null": 7, "n": 3}
