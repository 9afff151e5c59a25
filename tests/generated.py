"""Compares generated projects, and makes a long run of them.

python tests/generated.py COUNT FOLDER

The long run saves each project that does not match in FOLDER, with what went wrong.
The folder's name is the seed.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import throttlecheck
from throttlecheck import Editor, Limits
from throttlecheck.authoring.generated import generated
from throttlecheck.compiler.census import opcodes_reached
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.errors import EditorError, LimitError
from throttlecheck.inputs import dump_inputs
from throttlecheck.runners.engine import ENGINE
from throttlecheck.shrinking.shrink import size_in_blocks

FAILURES = ("gate", "semantics", "only_the_engine_stopped")


def compare(case, editor, limits=Limits(seconds=6)):  # noqa: B008 - it is a tuple
    """The verdict and its cause. A project that the editor cannot finish has nothing to match."""
    try:
        result = throttlecheck.diff(*case, editor=editor, limits=limits)
    except EditorError as error:
        return "editor_crashed", error
    except LimitError as error:
        try:
            throttlecheck.run(*case, editor=editor, limits=limits)
        except LimitError, EditorError:
            return "past_a_limit", error
        return "only_the_engine_stopped", error
    return result.verdict, result.question or result.difference


def opcodes_run(case):
    loaded = throttlecheck.load(case.content)
    with ENGINE.start(loaded, *case[1:]) as run:
        run.run_to(case.settings.frames)
        ran = run.blocks_run()
    sprites = loaded.project.sprites
    hats = {top.opcode for each in sprites for top in each.scripts if (each.name, top.next) in ran}
    return (opcodes_reached(loaded.project, ran) - HATS.keys()) | hats


def long_run(count, folder, editor):
    tally, opcodes = Counter(dict.fromkeys(("match", "sensing", *FAILURES), 0)), set()
    for number in range(count):
        case = generated(f"{folder.name} {number}")
        verdict, cause = compare(case, editor)
        tally.update({verdict: 1, "blocks": size_in_blocks(throttlecheck.load(case[0]).project)})
        if verdict == "match":
            opcodes |= opcodes_run(case)
            continue
        path = folder / f"{verdict}-{number}.sb3"
        path.write_bytes(case.content)
        path.with_suffix(".json").write_bytes(dump_inputs(case.script))
        path.with_suffix(".txt").write_text(f"{cause}\n{case.settings!r}\n", "utf-8")
    known = {*OPS, *HATS}
    covered = {"opcodes": len(known), "opcodes_not_run": sorted(known - opcodes)}
    return {"programs": count, **tally, **covered}


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    with Editor() as browser:
        found = long_run(int(sys.argv[1]), Path(sys.argv[2]), browser)
    print(json.dumps(found))
    sys.exit(any(found[each] for each in FAILURES))
