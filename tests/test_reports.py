"""The pages, opened from disk in a browser."""

import json
import re
import shutil
import sys
from contextlib import contextmanager
from datetime import date
from itertools import product
from urllib.parse import unquote

import pytest

import throttlecheck
from support import EXAMPLES
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.report import reel, sweep_index
from throttlecheck.report.rendering import write_page
from throttlecheck.report.words.grade import grade_words
from throttlecheck.report.words.run import caveat_words

HOSTILE = "<script>alert(1)</script>'\"&"
HOSTILE_FILE = "&lt;i&gt;.sb3" if sys.platform == "win32" else "<i>.sb3"
PHONE, PAPER = 390, 700
SPIN = flag(forever(turn(1)))
ORANGE, BLUE, WHITE = [255, 136, 0], [0, 0, 255], [255, 255, 255]
# What sticks out of the page, or is cut off behind a scroll bar.
CUT_OFF = """(tall) => [...document.querySelectorAll("html, body *:not(svg *)")].filter((each) => {
  const scrolls = getComputedStyle(each).overflowY === "auto";
  return each.getBoundingClientRect().right > innerWidth + 1
    || (scrolls && each.scrollWidth > each.clientWidth + 1)
    || (tall && scrolls && each.scrollHeight > each.clientHeight + 1);
}).map((each) => each.outerHTML.slice(0, 80))"""


def fits_a_phone_and_paper(page):
    for media, width in (("screen", PHONE), ("print", PAPER)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CUT_OFF, media == "print") == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture
def opened(editor, tmp_path):
    """Fails on a script's error, a dialog, a broken picture, a request for any other file, or a
    page that does not fit."""

    @contextmanager
    def open_page(name):
        trouble = []
        page = editor._start()[1].new_page()
        page.set_viewport_size({"width": 1200, "height": 900})
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda each: each.is_navigation_request() or trouble.append(each.url))
        page.goto((tmp_path / name).as_uri())
        wait_for_players(page)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        yield page
        fits_a_phone_and_paper(page)
        page.close()
        assert trouble == []

    return open_page


def wait_for_players(page):
    page.wait_for_load_state()
    if page.locator(".player").count():
        page.wait_for_selector("body[data-ready]")


def frame_shown(page):
    return int(page.locator(".frame").first.inner_text())


def color_at(page, side, x, y):
    read = "(canvas, at) => [...canvas.getContext('2d').getImageData(...at, 1, 1).data].slice(0, 3)"
    return page.locator("canvas").nth(side).evaluate(read, [2 * (240 + x), 2 * (180 - y)])


def is_near(color, wanted):
    return all(abs(a - b) < 12 for a, b in zip(color, wanted, strict=True))


def readout(page):
    return page.locator(".readouts tbody tr").first.locator("th, td").all_inner_texts()


@pytest.fixture
def hostile(tmp_path):
    count = sprite(
        HOSTILE, flag(forever(change(HOSTILE), put("hit", touching("=1+1")))), costumes=[disc()]
    )
    (tmp_path / HOSTILE_FILE).write_bytes(
        project(count, sprite("=1+1", SPIN, costumes=[disc()], x=35, y=35))
    )
    return HOSTILE_FILE


def shows_both_runs(page):
    assert page.locator("h1").inner_text() == HOSTILE_FILE
    section = page.locator("section").first
    assert (section.locator(".chart").count(), section.locator("canvas").count()) == (1, 2)
    assert HOSTILE in section.locator("canvas").first.get_attribute("aria-label")
    assert "forever" in section.locator(".blocks svg").text_content()
    assert section.locator(".blocks .sb3-diff-ins").count() == 1
    assert "=1+1" in section.locator("td").all_inner_texts()


def test_playback_opens_at_the_difference_plays_pauses_and_drags(cli, opened, tmp_path):
    """From frame 11 the cat counts, and the box goes as far to the right as the count."""
    monitor = {"id": "VARIABLE n", "opcode": "data_variable", "params": {"VARIABLE": "n"}}
    cat = sprite("Cat", flag(wait(0.3), forever(change("n", 0.1))), visible=False)
    follow = flag(forever(go_to(variable("n"), 0)))
    pen = flag(block("pen_setPenSizeTo", SIZE=9), wait(1), block("pen_penDown"))
    parts = (
        cat,
        sprite("Box", follow, costumes=[box(8, 8)]),
        sprite("Pen", pen, visible=False, y=-99),
    )
    monitors = [monitor | {"visible": True, "x": 0, "y": 0, "mode": "large"}]
    (tmp_path / "a.sb3").write_bytes(project(*parts, monitors=monitors, extensions=["pen"]))
    cli("check", "a.sb3", "--knob=muted", "--frames=60", "--html=page.html")
    with opened("page.html") as page:
        assert page.locator("h1 + p").inner_text().startswith("Speed changes how this project ends")
        terms = page.locator("dfn").all_inner_texts()
        assert {"muted", "frame", "round", "throttle"} <= set(terms)
        assert len(terms) == len(set(terms))
        assert (frame_shown(page), readout(page)) == (11, ["n", "0.1", "2.4"])
        assert is_near(color_at(page, 0, -205, 170), [255, 140, 26])
        assert not page.locator(".zoom").is_checked()

        page.get_by_text("End", exact=True).click()
        far = float(readout(page)[2])
        assert far > 100
        assert is_near(color_at(page, 1, round(far), 0), ORANGE)
        assert color_at(page, 0, round(far), 0) == WHITE
        assert color_at(page, 0, 0, -99) == BLUE

        chart = page.locator(".chart")
        chart.scroll_into_view_if_needed()
        area = chart.bounding_box()
        page.mouse.move(area["x"] + area["width"] * 0.9, area["y"] + 30)
        page.mouse.down()
        page.mouse.move(area["x"] + area["width"] * 0.25, area["y"] + 30, steps=3)
        page.mouse.up()
        assert frame_shown(page) in (15, 16)
        assert color_at(page, 0, 0, -99) == WHITE

        page.clock.install()
        page.clock.pause_at(4_000_000_000)
        page.get_by_text("Play", exact=True).click()
        page.clock.run_for(330)
        page.get_by_text("Pause", exact=True).click()
        page.clock.run_for(330)
        assert frame_shown(page) in (25, 26)


def test_a_difference_of_under_a_pixel_opens_zoomed(cli, opened, tmp_path):
    creep = sprite("A", flag(forever(block("motion_changexby", DX=0.01))))
    (tmp_path / "a.sb3").write_bytes(project(creep))
    cli("check", "a.sb3", "--knob=no-gate", "--frames=3", "--html=page.html")
    with opened("page.html") as page:
        # One of the box's edges is in the middle, so it fills one side of the stage.
        corners = list(product((-101, 101), (-99, 99)))
        assert sum(is_near(color_at(page, 0, *each), ORANGE) for each in corners) == 2
        page.locator(".zoom").uncheck()
        assert [color_at(page, 0, *each) for each in corners] == [WHITE] * 4


def test_the_diff_page_opens_at_the_question(cli, opened, hostile):
    cli("diff", hostile, "--sensing=boxes", "--frames=5", "--html=page.html")
    with opened("page.html") as page:
        shows_both_runs(page)
        assert page.locator(".pace").all_inner_texts() == ["answers false", "answers true"]
        # The discs are nearest on the diagonal, so the zoom is on the edge of the other one.
        assert page.locator(".zoom").is_checked()
        assert not is_near(color_at(page, 0, 41, 41), WHITE)
        assert is_near(color_at(page, 0, -27, -27), WHITE)
        page.get_by_text("First difference", exact=True).click()
        assert readout(page) == ["hit", "false", "true"]


def test_a_recording_plays_too(cli, opened, hostile):
    cli("native", hostile, "--seconds=0.5", "--record=a.recording")
    cli("diff", "a.recording", "--sensing=boxes", "--html=page.html")
    with opened("page.html") as page:
        page.get_by_text("End", exact=True).click()
        assert frame_shown(page) > 1
        assert readout(page) == ["hit", "false", "true"]


def test_the_check_page(cli, opened, hostile):
    cli("check", hostile, "--knob=muted", "--frames=5", "--html=page.html")
    with opened("page.html") as page:
        shows_both_runs(page)
        assert f"variable {HOSTILE} is 120, not 5" in page.inner_text("body")


@pytest.mark.slow
def test_the_native_page(cli, opened, hostile):
    cli("native", hostile, "--knob=muted", "--seconds=1", "--repeats=1", "--html=page.html")
    with opened("page.html") as page:
        shows_both_runs(page)
        assert frame_shown(page) == 1
        assert "engine, 24 rounds" in page.inner_text("body")
        page.get_by_text("End", exact=True).first.click()
        _, usual, muted = readout(page)
        assert f"variable {HOSTILE} is {muted}, not {usual}" in page.inner_text(".conclusion")


def test_a_long_run_keeps_the_frames_around_its_difference_and_its_end():
    assert reel.window(300, 200) == list(range(1, 301))
    for marked in (1, 5000, 9999):
        kept = reel.window(10_000, marked)
        assert (len(kept) <= reel.MOST_FRAMES, marked in kept, kept[-1]) == (True, True, 10_000)


def test_the_end_of_a_long_run_shows_the_quoted_value(cli, opened, tmp_path):
    """Nine variables part before it does, and all of them end alike."""
    early = flag(repeat(30, *(change(f"early {number}") for number in range(9))))
    late = flag(wait(2), forever(log(1, "quoted")))
    (tmp_path / "a.sb3").write_bytes(project(sprite("A", early, late), sprite("B", SPIN)))
    (row,) = cli("check", "a.sb3", "--knob=muted", "--frames=1000", "--html=a.html", "--json").rows
    (end,) = row["knobs"]["muted"]["end"]
    with opened("a.html") as page:
        page.get_by_text("End", exact=True).click()
        cells = page.locator(".readouts tr", has_text="quoted").locator("td").all_inner_texts()
        assert (frame_shown(page), cells) == (1000, [f"{end['reference']:,}", f"{end['knob']:,}"])
        assert "for 1,000 frames with the player explore" in page.inner_text("body")
        assert row["knobs"]["muted"]["end_reproduce"]["knob"] in page.text_content(".commands")


def names_shown(page):
    return page.locator("#index tbody tr:visible a").all_inner_texts()


def test_the_sweep_index_sorts_filters_and_links(cli, opened, hostile, tmp_path):
    for name in ("pong", "lava-stopwatch"):
        shutil.copy(EXAMPLES / f"{name}.sb3", tmp_path)
    (tmp_path / "empty.sb3").touch()
    paths = hostile, "pong.sb3", "lava-stopwatch.sb3", "empty.sb3"
    knobs = "--knob=muted", "--knob=budget"
    cli("sweep", *paths, *knobs, "--out=out", "--frames=9", "--jobs=1", "--html=page.html")
    with opened("page.html") as page:
        headings = page.locator("#index thead th")
        assert headings.all_inner_texts() == ["project", "muted", "budget", "coverage"]
        assert "2 of 4 rows have a finding" in page.locator(".conclusion").inner_text()
        assert names_shown(page) == sorted(paths) != list(paths)
        headings.first.click()
        headings.first.click()
        assert names_shown(page) == sorted(paths, reverse=True)
        headings.first.click()
        page.select_option("#choice", "finding")
        assert names_shown(page) == [hostile, "pong.sb3"]
        for knob, names in (("budget", []), ("muted", [hostile, "pong.sb3"])):
            page.select_option("#knob", knob)
            assert names_shown(page) == names
        page.fill("#text", "PONG")
        assert (names_shown(page), page.inner_text("#shown")) == (["pong.sb3"], "1")
        fits_a_phone_and_paper(page)
        page.get_by_text("pong.sb3").click()
        wait_for_players(page)
        assert (page.inner_text("h1"), readout(page)[0]) == ("pong.sb3", "score")
    with opened("page-pages/lava-stopwatch.html") as page:
        assert "no knob had anything to act on" in page.inner_text(".conclusion")


def test_a_sweep_of_each_command_prints_every_row_and_verdict(cli, opened, tmp_path):
    commands = (f"--command={name}" for name in ("run", "check", "lint"))
    pong = EXAMPLES / "pong.sb3"
    cli(
        "sweep",
        pong,
        *commands,
        "--confirm",
        "--out=out",
        "--frames=40",
        "--jobs=1",
        "--html=a.html",
    )
    with opened("a-pages/pong-3.html") as page:
        assert "only slowed down by" in page.inner_text("section")
    rows = [json.loads(line) for line in (tmp_path / "out/results.jsonl").open()] * 20
    entries = list(map(sweep_index.index_entry, rows))
    (tmp_path / "a.html").write_bytes(sweep_index.index_page(entries, ["#"] * 60, iter(rows)))
    with opened("a.html") as page:
        fits_a_phone_and_paper(page)
        assert len(names_shown(page)) == 60
        assert page.locator("#index td:visible", has_text="1 finding").count() == 20


def test_the_grades_page_shows_30_pupils_and_20_rules(opened, tmp_path):
    names = [f"the boat does what step {number} of the tutorial says" for number in range(20)]

    def row(pupil):
        outcomes = ["pass"] * (pupil % 21) + ["fail"] * 20
        rules = [
            {"name": name, "outcome": outcome, "as_saved": outcome, "message": "", "witness": None}
            | {"marks": int(outcome == "pass"), "weight": 1}
            for name, outcome in zip(names, outcomes, strict=False)
        ]
        caveats = {"unknown_reached": [], "unknown_opcodes": [], "notes": []}
        total = {"marks": pupil % 21, "out_of": 20, "unsettled": 0}
        return {"project": f"class/pupil {pupil}/game.sb3", "rules": rules, **total, **caveats}

    values = {"names": names, "rows": list(map(row, range(30))), "note": "Budget 99."}
    words = {"words": grade_words, "caveats": caveat_words}
    write_page(tmp_path / "page.html", "grades.html", title="Grades", **values, **words)
    with opened("page.html") as page:
        assert "1 of 30 passed every rule" in page.inner_text(".conclusion")
        eighth = page.locator("#grades tbody tr").nth(7)
        assert eighth.locator("th, .total").all_inner_texts() == ["pupil 7/game.sb3", "7 of 20"]
        assert len({each.bounding_box()["y"] for each in eighth.locator(".mark").all()}) == 1
        eighth.locator("a").first.click()
        assert page.inner_text(":target") == "pupil 7/game.sb3"


def test_the_teachers_page(cli, opened, hostile, tmp_path):
    unreached = on_message("never", *[change("n")] * 9)
    files = {
        "ann/game.sb3": (tmp_path / hostile).read_bytes(),
        "bob/game.sb3": project(sprite("A", SPIN)),
        "cem/game.sb3": project(sprite("A", SPIN, unreached)),
        "dee/game.sb3": project(sprite("A", SPIN, on_message("never", forever(change("n"))))),
        "eli/game.sb3": b"not a game",
    }
    for name, content in files.items():
        (tmp_path / "Class 5b" / name).parent.mkdir(parents=True)
        (tmp_path / "Class 5b" / name).write_bytes(content)
    done = cli("report", "Class 5b", "--json", "--jobs=1", "--out=out")
    assert [row["outcome"] for row in done.rows] == [
        "depends",
        "steady",
        "untried",
        "might",
        "unusable",
    ]
    with opened("out/index.html") as page:
        assert page.inner_text("h1").startswith("Class 5b")
        text = page.inner_text("body")
        assert f"{date.today():%B %Y}" in text
        assert not re.search("Expecting value|every speed|Steady", text)
        ann, bob, eli = (
            page.locator("article", has_text=f"{name}/game") for name in ("ann", "bob", "eli")
        )
        assert f"{HOSTILE} is 7,200 instead of 300" in ann.inner_text()
        assert re.search("Ask the pupil.*The answer: No block does", ann.inner_text(), re.DOTALL)
        assert "forever" in ann.locator(".blocks svg").text_content()
        assert bob.locator("a").count() == 0
        assert "Save to your computer" in eli.inner_text()
        commented, repaired = (
            throttlecheck.load(tmp_path / "out" / unquote(link.get_attribute("href")))
            for link in ann.locator(".links a").all()
        )
        fits_a_phone_and_paper(page)
        page.emulate_media(media="screen")
        ann.get_by_text("Watch the difference").click()
        wait_for_players(page)
        assert (page.inner_text("h1"), readout(page)) == ("ann/game", [HOSTILE, "300", "7,200"])
        link = page.get_by_text("Repaired copy").get_attribute("href")
        assert (tmp_path / "out/watch/ann" / unquote(link)).is_file()
        page.get_by_text("Back to the class").click()
        assert page.inner_text("h1").startswith("Class 5b")
    assert b"How fast should" in commented.project.archive.project_json()
    assert [bool(throttlecheck.confirm(each)) for each in (commented, repaired)] == [True, False]
