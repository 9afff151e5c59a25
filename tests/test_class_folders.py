"""A class folder as people hand it in."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from urllib.parse import unquote

import pytest

import throttlecheck
from support import EVERY_COMMAND, EXAMPLES, RULES, link, slashed
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.batch.copies import is_replaceable
from throttlecheck.batch.manifest import note_written
from throttlecheck.batch.submissions import Search


def game(mark):
    return project(sprite("A", flag(put("mark", mark), forever(change("n")))))


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


SPRITE = zipped(**{"sprite.json": b"{}"})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def projects(done):
    return [slashed(row["project"]) for row in done.rows if not row.get("probe")]


@pytest.mark.parametrize("command", EVERY_COMMAND, ids=lambda call: call[0])
@pytest.mark.slow(but_every=4)
def test_every_submission_gets_a_row(cli, tmp_path, command):
    handed_in = zipped(**{"x/one.sb3": game(1), "__MACOSX/x/._one.sb3": b"", "essay.txt": b""})
    files = {"ann/game.sb3.zip": game(2), "bob/game": game(3), "cy.zip": handed_in}
    files["eve.sprite3"] = SPRITE
    others = {"ann/notes.docx": zipped(word=b""), "__MACOSX/bob/game.sb3": b"", ".DS_Store": b""}
    write(tmp_path / "class", files | others)
    write(tmp_path, {"elsewhere/di.sb3": game(4)})
    if not (
        link(tmp_path / "class/di", "../elsewhere") and link(tmp_path / "class/ann/back", "..")
    ):
        (tmp_path / "elsewhere").rename(tmp_path / "class/di")
    done = cli(*command, "class", "--json")
    assert projects(done) == [
        *("class/ann/game.sb3.zip", "class/bob/game", "class/cy.zip/x/one.sb3", "class/di/di.sb3"),
        "class/eve.sprite3",
    ]
    errors = [row["error"] for row in done.rows if "error" in row]
    assert errors == ["this is a single sprite, not a Scratch project"]
    assert slashed(done.stderr).startswith(
        "Passed over 2 other files, such as class/ann/notes.docx.\n"
    )


def test_unpacked_nested_and_damaged_submissions(tmp_path):
    with zipfile.ZipFile(io.BytesIO(game(1))) as archive:
        archive.extractall(tmp_path / "unpacked")
        parts = {name: archive.read(name) for name in archive.namelist()}
    two = {f"{who}/{name}": content for who in "ab" for name, content in parts.items()}
    files = {
        "cut.sb3.zip": game(2)[:-30],
        "deep.zip": zipped(**{"inner.zip": zipped(game=game(3))}),
        "folder.sb3": zipped(**{f"a/{name}": content for name, content in parts.items()}),
        "two.zip": zipped(**two),
    }
    write(tmp_path, files)
    if not link(tmp_path / "gone.sb3", "nowhere"):
        (tmp_path / "gone.sb3").touch()
    found = {
        slashed(each.path.relative_to(tmp_path)): each for each in Search([tmp_path]).submissions
    }
    assert list(found) == [
        *("cut.sb3.zip", "deep.zip/inner.zip/game", "folder.sb3", "gone.sb3"),
        *("two.zip/a", "two.zip/b", "unpacked"),
    ]
    for name, submission in found.items():
        if name in ("cut.sb3.zip", "gone.sb3"):
            with pytest.raises(throttlecheck.ThrottleCheckError):
                throttlecheck.load(submission.read())
        else:
            assert throttlecheck.run(submission.read()).summary.notes == []


def test_a_zip_that_nests_without_end_gets_one_error(cli, tmp_path):
    content = game(1)
    for _ in range(6):
        content = zipped(**{"again.zip": content})
    write(tmp_path, {"class.zip": content})
    (row,) = cli("run", "class.zip", "--json").rows
    assert "unpack it first" in row["error"]


def test_the_command_that_shows_a_finding_runs_as_printed(cli, tmp_path):
    # cmd has no way to write a control code.
    odd = "it's & ^ <1>" if os.name == "nt" else "it's\x1b"
    movers = (sprite(name, flag(forever(turn(1)))) for name in ("a\u3000b", odd))
    inner = project(sprite("Cat", flag(forever(change("n")))), *movers)
    write(tmp_path, {"class.zip": zipped(**{"Zoë/my game.sb3": inner, "other.sb3": game(1)})})
    printed = cli("check", "class.zip", "--knob=muted").stdout
    command = printed.partition("To see it: ")[2].splitlines()[0]
    done = subprocess.run(
        f'"{sys.executable}" -m {command}',
        shell=True,
        executable=None if os.name == "nt" else "bash",
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert "n = 24" in done.stdout


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        (["run", "--frames=1", "--trace"], ".jsonl"),
        (["check", "--frames=1", "--save-input"], ".json"),
        (["lint", "-o"], ".sb3"),
        (["grade", RULES, "--tap"], ".tap"),
    ],
)
@pytest.mark.slow(but_every=2)
def test_outputs_are_named_by_path(cli, tmp_path, command, suffix):
    long = "あ" * 83
    hostile = zipped(**{"../../up.sb3": game(1), "x" * 400: game(2)})
    files = {"bob/P.sb3": game(3), f"{long}.sb3": game(4), "z.zip": hostile}
    write(tmp_path / "class", files | {"G.sb3": game(5), "g": game(6)})

    def names(out):
        assert cli(*command, out, "class").returncode in (0, 1)
        return {
            each.relative_to(tmp_path / out) for each in (tmp_path / out).rglob(f"[!.]*{suffix}")
        }

    before = names("first")
    write(tmp_path, {"class/ann/P.sb3": game(7)})
    assert list(map(slashed, names("second") - before)) == [f"ann/P{suffix}"]
    assert len({str(name).casefold() for name in before}) == 6


def test_a_pupils_trace_stays_theirs(cli, tmp_path):
    write(tmp_path, {"class/ann/P.sb3": game("ann"), "class/bob/P.sb3": game("bob")})
    cli("run", "class/bob/P.sb3", "class/ann/P.sb3", "--frames=1", "--trace=out")
    for name in ("ann", "bob"):
        line = json.loads((tmp_path / f"out/{name}/P.jsonl").read_text())
        assert line["targets"][0]["variables"]["mark"] == name


@pytest.mark.parametrize(
    "writer",
    [["report"], ["report", "--out=."], ["lint", "-o", "copies"], ["shrink", "--knob=budget"]],
    ids=" ".join,
)
@pytest.mark.slow
def test_our_own_copies_are_not_graded(cli, tmp_path, writer):
    write(tmp_path, {"ann.sb3": game(1), "あ" * 80 + ".sb3": game(2)})
    for _ in range(2):
        assert cli(*writer, ".").returncode in (0, 1)
    assert len(list(tmp_path.rglob("*.sb3"))) == (6 if "report" in writer else 4)
    done = cli("grade", RULES, ".", "--json")
    assert (len(done.rows), done.stderr) == (2, "")


def test_a_folder_of_copies_can_be_named(cli):
    cli("lint", EXAMPLES / "boat-race/class", "-o", "copies")
    assert len(cli("run", "copies", "--json").rows) == 3


@pytest.mark.slow
def test_a_second_report_removes_only_the_first(cli, tmp_path):
    write(tmp_path, {"a/ann/x.sb3": game(1), "a/amy.sb3": game(2), "b/bob.sb3": game(3)})
    cli("report", "a", "--out=out")
    shutil.copy(EXAMPLES / "pong.sb3", tmp_path / "out/annotated/amy (comments).sb3")
    write(tmp_path, {"out/annotated/marks.txt": b"mine"})
    cli("report", "b", "--out=out")
    left = sorted(each.name for each in (tmp_path / "out/annotated").iterdir())
    assert left == ["amy (comments).sb3", "bob (comments).sb3", "marks.txt"]


def test_a_forged_list_of_our_files_deletes_nothing_outside(cli, tmp_path):
    write(tmp_path, {"a.sb3": game(1), "precious": b""})
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    forged = json.dumps({"files": {"../precious": empty, str(tmp_path / "precious"): empty}})
    write(tmp_path, {"out/.throttlecheck.json": forged.encode()})
    cli("report", "a.sb3", "--out=out")
    assert (tmp_path / "precious").exists()


def said(submission):
    try:
        throttlecheck.load(submission.read())
    except throttlecheck.ThrottleCheckError as error:
        return str(error).removeprefix("this is ").removesuffix(", not a Scratch project")
    return "a project"


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_pupil_with_no_project_gets_a_row_that_says_what_they_handed_in(tmp_path, is_zipped):
    pupils = {
        "ann/game.sb3": (game(1), "a project"),
        "bob.sb3": (game(2), "a project"),
        "cy/cat.sprite3": (SPRITE, "a single sprite"),
        "di.txt": ("我的作业".encode("gbk"), "a text file"),
        "ed.txt": ("hi".encode("utf-16"), "a text file"),
        "flo.url": (
            b"URL=https://scratch.mit.edu/projects/1",
            "a text file with a link to Scratch's website",
        ),
        "gus/shot 2.png": (b"\x89PNG\r\n\x1a\n", "a picture (PNG)"),
        "hal.pdf": (b"%PDF-1.4", "a document (PDF)"),
        "ida.zip": (zipped(essay=b"text"), "a zip file that holds no project.json"),
        "jo": (b"", "an empty file"),
        "kim.py": (b"print(1)", "a text file"),
    }
    noise = ["ann/notes.txt", "bob.png", "gus/shot 10.png", "README.md", "marks.csv", ".venv/x"]
    files = {name: content for name, (content, _) in pupils.items()} | dict.fromkeys(noise, b"x")
    files |= {"rules.py": RULES.read_bytes(), "__MACOSX/._di.txt": b""}
    files = {f"5b/{name}": content for name, content in files.items()}
    write(tmp_path, {"all.zip": zipped(**files)} if is_zipped else files)
    root = tmp_path / ("all.zip/5b" if is_zipped else "5b")
    found = Search([tmp_path]).submissions
    assert [(each.path, said(each)) for each in found] == [
        (root / name, kind) for name, (_, kind) in pupils.items()
    ]


def test_the_examples_hold_nothing_that_looks_handed_in():
    assert all(each.is_project for each in Search([EXAMPLES]).submissions)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_files_of_one_name_in_a_zip_are_two_rows(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, mark in (("P.sb3", "ann"), ("P.sb3", "bob"), ("P (2).sb3", "cy")):
            archive.writestr(name, game(mark))
    marks = {
        slashed(row["project"]): row["targets"][0]["variables"]["mark"]
        for path in ("class.zip", "class.zip/P (3).sb3")
        for row in cli("run", path, "--frames=1", "--json").rows
    }
    assert marks == {
        "class.zip/P.sb3": "ann",
        "class.zip/P (2).sb3": "cy",
        "class.zip/P (3).sb3": "bob",
    }


def test_names_sort_as_people_sort_them(tmp_path):
    names = ["adam", "Bea", "Émile", "Eva", "Łucja", "Mia", "pupil", "pupil 2", "Pupil 10", "Zoë"]
    files = {f"{name}.sb3": game(1) for name in reversed(names)}
    write(tmp_path, {f"class/{name}": each for name, each in files.items()})
    write(tmp_path, {"class.zip": zipped(**files)})
    for given in ("class", "class.zip"):
        assert [each.path.stem for each in Search([tmp_path / given]).submissions] == names


def edit(path):
    """As a zip tool does, which keeps the file's comment."""
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("mine", "work")
    return path.read_bytes()


@pytest.mark.slow
def test_a_second_report_keeps_an_edited_copy_and_links_to_its_own(cli, tmp_path):
    write(tmp_path, {"class/ann/game.sb3": game(1), "class/bob/game.sb3": game(2)})
    call = "report", "class", "--out=out", "--player=idle", "--jobs=1", "--json"
    cli(*call)
    copy = tmp_path / "out/repaired/ann/ann - game (repaired).sb3"
    work = edit(copy)
    for _ in range(2):
        assert [unquote(row["repaired"]) for row in cli(*call).rows] == [
            "repaired/ann/ann - game (repaired) 2.sb3",
            "repaired/bob/bob - game (repaired).sb3",
        ]
        assert copy.read_bytes() == work
    write(tmp_path, {"out/index.html": b"my own page"})
    assert "out/index.html has been edited" in slashed(cli(*call).stderr)
    assert (tmp_path / "out/index.html").read_bytes() == b"my own page"


@pytest.mark.parametrize("command", [["lint"], ["shrink", "--knob=budget", "--frames=2"]])
def test_a_copy_replaces_only_an_untouched_copy(cli, tmp_path, command):
    write(tmp_path, {"a.sb3": game(1), "b.sb3": game(2)})
    for original in ("a.sb3", "b.sb3"):
        assert cli(*command, original, "-o", "copy.sb3").stderr == ""
    edit(tmp_path / "copy.sb3")
    for target in ("copy.sb3", "b.sb3"):
        before = (tmp_path / target).read_bytes()
        done = cli(*command, "a.sb3", "-o", target)
        assert (done.returncode, (tmp_path / target).read_bytes()) == (2, before)
        assert f"{target} has been edited, or was not written by" in done.stderr


def test_an_unsealed_copy_that_its_folder_lists_can_be_replaced(tmp_path):
    copy = tmp_path / "ann/game.sb3"
    write(tmp_path, {"ann/game.sb3": game(1)})
    assert not is_replaceable(copy)
    note_written(tmp_path, [copy])
    assert is_replaceable(copy)
