"""What a file is, and that a copy of a project means what its original does."""

import io
import json
import zipfile

import pytest

import throttlecheck
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, project, sprite
from throttlecheck.project.load import read_document
from throttlecheck.report.words.run import how_much_ran
from throttlecheck.sweep.results import flat

ODD = ["1e999", "-1e999", "-0", "9" * 5000, "12345678901234567890", r'"\"Infinity\ud83d\b"']


def zipped(*members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("options", [[], ["--fix"]])
@pytest.mark.parametrize("is_bare", [False, True])
def test_a_copy_keeps_what_json_in_python_would_alter(cli, tmp_path, ways, options, is_bare):
    document, assets = assemble(sprite("A", flag(forever(change("n")))))
    document["targets"][0]["lists"]["odd"] = ["odd", "HERE"]
    text = json.dumps(document).replace('"HERE"', f"[{','.join(ODD)}]").encode()
    (tmp_path / "a.sb3").write_bytes(
        text if is_bare else zipped(("project.json", text), *assets.items())
    )
    for _ in range(2):
        assert cli("lint", "a.sb3", "-o", "copy.sb3", *options).returncode == 1
    original, copy = (throttlecheck.load(tmp_path / name) for name in ("a.sb3", "copy.sb3"))
    before, after = (read_document(each.project.archive)["targets"] for each in (original, copy))
    assert repr(after[0]["lists"]) == repr(before[0]["lists"])
    assert after[1]["comments"]
    if not is_bare:
        assert ways.both(copy.project.archive.content, frames=1)("n")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_the_later_of_two_members_of_one_name_counts(ways):
    (old, assets), (new, _) = (assemble(sprite("A", flag(put("v", v)))) for v in ("old", "new"))
    saved = (("project.json", json.dumps(each)) for each in (old, new))
    assert ways.both(zipped(*saved, *assets.items()))("v") == "new"


def holding(value):
    document, assets = assemble(sprite("A"))
    document["targets"][0]["variables"]["v"] = ["v", value]
    return pack(document, assets)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (zipped(("sprite.json", "{}")), "a single sprite"),
        (json.dumps(assemble(sprite("A"))[0]["targets"][1]).encode(), "a single sprite"),
        (pack({"page0": assemble(sprite("A"))[0], "pageIndex": 0}, {}), "as Mind+ saves it"),
        (holding({"customType": True, "typeId": "jwVector"}), "a project for PenguinMod"),
        (holding([1]), "a project for a mod of Scratch"),
        (b"\xff\xd8\xff\xe0", "a picture (JPG)"),
        (b"[1]", "JSON with no list of targets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_says_what_a_file_is(content, kind):
    with pytest.raises(throttlecheck.ThrottleCheckError) as raised:
        throttlecheck.load(content)
    assert f"{kind}, not a Scratch project" in str(raised.value)


def test_a_project_in_which_nothing_can_start_has_no_coverage():
    row = throttlecheck.run(project(sprite("A", [put("v", 1)]))).to_json()
    assert (row["coverage"], row["blocks"]) == (0, 0)
    assert next(how_much_ran(row)).startswith("no block could start;")
    assert flat({"result": row | {"coverage": 1.0}})["coverage"] == 0


@pytest.mark.parametrize(
    ("opcode", "params"),
    [
        ("operator_random", {"FROM": "1", "TO": 10}),
        ("sensing_touchingobject", {"TOUCHINGOBJECTMENU": "_edge_"}),
        ("sensing_touchingcolor", {"COLOR": "#ffffff"}),
        ("sensing_coloristouchingcolor", {"COLOR": "#000000"}),
    ],
)
def test_a_monitor_that_only_a_mod_can_show_still_runs(ways, opcode, params):
    monitor = {"id": opcode, "opcode": opcode, "params": params, "mode": "default", "visible": True}
    game = project(sprite("A", flag(forever(log(random(1, 999)), move(1)))), monitors=[monitor])
    assert len(ways.both(game)("log")) == 5
