"""The whole editor."""

import pytest

import throttlecheck
from support import EXAMPLES, Ways
from throttlecheck import Editor, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import sprite
from throttlecheck.linting.remarks import with_remarks
from throttlecheck.runners.editor import run_options


@pytest.fixture(scope="module")
def gui():
    with Editor(gui=True) as editor:
        yield editor


@pytest.mark.slow
def test_it_matches_the_engine(gui):
    assert throttlecheck.diff(EXAMPLES / "pong.sb3", editor=gui).verdict == "match"


def test_it_keeps_to_the_bare_bundles_clone_limit_and_monitors(gui):
    show = block("data_showvariable", VARIABLE="n")
    actor = sprite(
        "A", flag(wait(0.1), show, repeat(310, clone())), as_clone(change("n")), visible=False
    )
    seen = Ways(gui).both(actor, frames=20)
    assert (seen("n"), seen.frames[-1].rounds) == (300, 0)


@pytest.mark.slow
def test_a_lint_comment_is_on_screen_and_covers_no_block(gui):
    pong = throttlecheck.load(EXAMPLES / "pong.sb3")
    with gui.page(with_remarks(pong.project, throttlecheck.lint(pong))) as opened:
        options = run_options(pong.project, Settings(), [], logs=False)
        opened.start("native", options | {"seconds": 0.1})
        comment = opened.page.locator(".blocklyComment textarea")
        assert comment.input_value().startswith("Did you know")
        boxes = [
            comment.bounding_box(),
            opened.page.locator(".blocklyMainBackground").bounding_box(),
        ]
        boxes += [
            each.bounding_box() for each in opened.page.locator(".event_whenflagclicked").all()
        ]

    def shared_area(a, b):
        across = min(a["x"] + a["width"], b["x"] + b["width"]) - max(a["x"], b["x"])
        down = min(a["y"] + a["height"], b["y"] + b["height"]) - max(a["y"], b["y"])
        return max(across, 0) * max(down, 0)

    note, workspace, *scripts = boxes
    assert shared_area(note, workspace) == pytest.approx(note["width"] * note["height"])
    assert len(scripts) >= 2
    assert not any(shared_area(note, script) for script in scripts)
