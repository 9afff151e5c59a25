"""The pages, opened from disk in a browser."""

import shutil
from contextlib import contextmanager
from urllib.parse import unquote

import pytest

import throttlecheck
from support import CORPUS, EXAMPLES
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import disc, project, sprite

HOSTILE = "<script>alert(1)</script>'\"&"


@pytest.fixture
def opened(editor, tmp_path):
    """Fails on a script's error, a dialog, a broken picture, or a request for any other file."""

    @contextmanager
    def open_page(name):
        trouble = []
        address = (tmp_path / name).as_uri()
        page = editor._start()[1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        yield page
        page.close()
        assert trouble == []

    return open_page


@pytest.fixture
def hostile(tmp_path):
    count = sprite(
        HOSTILE, flag(forever(change(HOSTILE), put("hit", touching("=1+1")))), costumes=[disc()]
    )
    (tmp_path / "<i>.sb3").write_bytes(
        project(count, sprite("=1+1", flag(forever(turn(1))), costumes=[disc()], x=35, y=35))
    )
    return "<i>.sb3"


def shows_both_runs(page):
    assert page.locator("h1").inner_text() == "<i>.sb3"
    section = page.locator("section").last
    assert (section.locator(".chart").count(), section.locator(".stage").count()) == (1, 2)
    assert HOSTILE in section.locator(".stage text").all_text_contents()
    assert "forever" in section.locator(".blocks svg").text_content()
    assert "=1+1" in section.locator("td").all_inner_texts()


def test_the_diff_page(cli, opened, hostile):
    cli("diff", hostile, "--sensing=boxes", "--frames=5", "--html=page.html")
    with opened("page.html") as page:
        shows_both_runs(page)
        assert "touching =1+1: editor false, engine true" in page.inner_text("body")


def test_the_check_page(cli, opened, hostile):
    cli("check", hostile, "--knob=muted", "--frames=5", "--html=page.html")
    with opened("page.html") as page:
        shows_both_runs(page)
        assert f"variable {HOSTILE} is 120, not 5" in page.inner_text("body")


def test_the_native_page(cli, opened, hostile):
    cli("native", hostile, "--knob=muted", "--seconds=1", "--repeats=1", "--html=page.html")
    with opened("page.html") as page:
        shows_both_runs(page)
        assert "engine, 24 rounds" in page.inner_text("body")


def test_the_sweep_index_sorts(cli, opened, hostile):
    cli("sweep", hostile, EXAMPLES, "--out=out", "--frames=100", "--html=page.html")
    with opened("page.html") as page:
        headings = page.locator("#index th").all_inner_texts()
        column = page.locator(f"#index td:nth-child({headings.index('redraw_frames') + 1})")
        before = list(map(int, column.all_inner_texts()))
        page.locator("#index th", has_text="redraw_frames").click()
        assert before != list(map(int, column.all_inner_texts())) == sorted(before)
        assert hostile in page.locator("#index td").all_inner_texts()


def test_the_teachers_page(cli, opened, hostile, tmp_path):
    (tmp_path / "class").mkdir()
    files = [*EXAMPLES.glob("*.sb3"), tmp_path / hostile, *(CORPUS / "odd").glob("*")]
    files += sorted((CORPUS / "games").glob("*"), key=lambda path: path.stat().st_size)[:7]
    for file in files:
        shutil.copy(file, tmp_path / "class")
    (tmp_path / "class/zz.sb3").touch()
    done = cli("report", "class", "--time-limit=20", "--json")
    assert len(done.rows) == len(files) + 1 == (30 if CORPUS.exists() else 7)
    with opened("throttlecheck-report/index.html") as page:
        rows = page.locator("tr")
        usable = [row for row in done.rows if "error" not in row]
        assert (rows.count(), page.locator("tr img").count()) == (len(done.rows), len(usable))
        assert len(usable) >= len(files) - 1
        assert f"The variable {HOSTILE} ends as 7,200, not 300" in rows.first.inner_text()
        assert "could not be checked" in rows.last.inner_text()
        copy = (
            tmp_path
            / "throttlecheck-report"
            / unquote(rows.first.locator("a").get_attribute("href"))
        )
    assert b"Did you know" in throttlecheck.load(copy).project.archive.project_json()
