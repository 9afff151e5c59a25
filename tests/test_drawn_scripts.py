"""Scripts as pages draw them."""

import pytest

from support import loaded
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, sprite
from throttlecheck.report.search import write_search_page
from throttlecheck.sweep.results import state_of


@pytest.fixture
def drawn(editor, tmp_path):
    def draw(content, *opcodes):
        """The words of the script, and those in each outline."""
        project = loaded(content).project
        blocks = [key for key, each in project.sprites[1].blocks.items() if each.opcode in opcodes]
        unrun = {"sprite": "A", "cause": "in part", "reason": None, "blocks": blocks}
        row = {"project": "a", "scripts": [], "blocks": 0, "unrun": [unrun]}
        write_search_page(tmp_path / "page.html", row, project)
        with editor.page() as opened:
            opened.page.goto((tmp_path / "page.html").as_uri())
            words = "all => all.map(g => [...g.querySelectorAll('text')].map(t => t.textContent))"
            found = opened.page.locator(".blocks > svg, g:has(> .sb3-diff-ins)").evaluate_all(words)
        return [" ".join(each) for each in found]

    return draw


def test_unknown_blocks_are_drawn_by_their_opcodes(drawn):
    inner = block("robot_drive", SPEED=block("robot_distance"))
    script = [block("robot_whenBumped"), block("robot_twice", SUBSTACK=[inner, move(3)]), turn(4)]
    whole, marked = drawn(pack(*assemble(sprite("A", script))), "motion_movesteps")
    assert whole.startswith("robot whenBumped robot twice robot drive robot distance move 3 steps")
    assert (whole.endswith("4 degrees"), marked) == (True, "move 3 steps")


def test_a_saved_zero_and_odd_texts_are_shown(drawn):
    texts = ["a] v", "#ff0000", "x :: y // z", "(<{@"]
    document, assets = assemble(sprite("A", flag(move(1), *(put("end", each) for each in texts))))
    document["targets"][1]["blocks"]["b2"]["inputs"]["STEPS"] = [1, [4, 0]]
    whole, marked = drawn(pack(document, assets), "motion_movesteps")
    assert marked == "move 0 steps"
    assert whole.endswith(" ".join(f"set end to {each}" for each in texts))


def test_every_block_that_never_ran_is_outlined(drawn):
    script = flag(move(1), move(2), turn(3), repeat(4, turn(5), move(6)), move(7))
    _, *marked = drawn(pack(*assemble(sprite("A", script))), "motion_movesteps")
    assert marked == ["move 1 steps move 2 steps", "move 6 steps", "move 7 steps"]


def test_a_sweep_counts_only_the_engines_faults_of_diff():
    rows = ({"error": None, "result": {"verdict": each}} for each in ("sensing", "numeric", "gate"))
    assert list(map(state_of, rows)) == ["clear", "clear", "finding"]
