"""Tries repaired copies on the real clock, and opens them in the whole editor."""

from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

import throttlecheck
from findings import fixed_rows
from measuring import kept, save
from throttlecheck import Editor, Settings
from throttlecheck.compiler.writes import Part
from throttlecheck.linting.history import history_of, values_in
from throttlecheck.native.run import run_natively
from throttlecheck.runners.editor import run_options
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.players import script_for
from throttlecheck.runners.trial import Trial

COPIES, SECONDS, SLOWDOWN = 10, 3, 6
LEAST_CHANGES = 10
SELECT = """(name) => {
  const { vm } = throttlecheck.run.recorder;
  vm.setEditingTarget(vm.runtime.targets.find((each) => each.getName() === name).id);
}"""
BOXES = """(id) => {
  const box = (element) => element.getBoundingClientRect().toJSON();
  const workspace = document.querySelector(".blocklyWorkspace");
  const notes = [...workspace.querySelectorAll(".blocklyComment")].filter((each) =>
    each.querySelector("textarea").value.startsWith("ThrottleCheck added"));
  const loop = workspace.querySelector(`g[data-id="${CSS.escape(id)}"]`);
  return [box(loop.querySelector(".blocklyPath")), notes.map(box)];
}"""


def _changes(series):
    return [at for at in range(1, len(series)) if series[at] != series[at - 1]]


def candidates(folders, work):
    """A repaired finding of each game whose value changes early, even with the pacers hidden."""
    for row in (row for corpus in ("games", "more") for row in fixed_rows(corpus, folders, work)):
        for found in (
            each for each in row.get("findings", ()) if each["repair"] not in (None, "none")
        ):
            original = throttlecheck.load(row["project"])
            copy = throttlecheck.load(work / "repaired" / Path(row["project"]).name)
            settings = Settings(hidden=set(found["pacers"]) - {"Stage"})
            script = script_for(original, Settings())
            part = Part(**found["piled"] or {name: found["value"][name] for name in Part._fields})
            early = Trial(copy, replace(settings, frames=25 * SECONDS), script, ENGINE)
            if len(_changes(history_of(early, [part]).values[part])) >= LEAST_CHANGES:
                yield Path(row["project"]).stem, found, part, original, early
                break


def runs_to_try(original, copy):
    """By group and name: a project, its settings and a slowdown."""
    hidden = copy.settings
    # Most pacers `show` themselves again, and muting keeps them as silent as hiding would.
    silent = replace(hidden, muted=hidden.hidden)
    return {
        "clock": {
            "original_hidden": (original, hidden, 1),
            "copy_hidden": (copy.loaded, hidden, 1),
            "copy_slowed": (copy.loaded, Settings(), SLOWDOWN),
        },
        "silent": {
            "original_silent": (original, silent, 1),
            "copy_silent": (copy.loaded, silent, 1),
        },
    }


def on_real_clock(part, script, runs):
    """The most rounds in a frame that changed the value. One round is one pass of the loop."""
    row = {}
    with Editor() as editor:
        for name, (loaded, settings, slowdown) in runs.items():
            given = editor, loaded.project, settings, script, SECONDS, slowdown
            frames = run_natively(*given, every_state=True).frames
            changed = _changes([values_in(frame, [part])[part] for frame in frames])
            row[name] = max((frames[at].rounds for at in changed), default=None)
    yield row


def in_whole_editor(found, copy):
    project = copy.loaded.project
    with Editor(gui=True) as editor, editor.page(project.archive.content) as opened:
        opened.start("native", run_options(project, Settings(), [], logs=False) | {"seconds": 0.1})
        opened.page.evaluate(SELECT, found["sprite"])
        opened.page.wait_for_selector(".blocklyComment textarea", state="attached")
        loop, notes = opened.page.evaluate(BOXES, found["block"])
    # Level with the loop, and to the right of where it starts.
    beside = (
        n["top"] < loop["bottom"] and n["bottom"] > loop["top"] and n["left"] > loop["left"]
        for n in notes
    )
    yield {"comment_beside_loop": any(beside)}


def repairs_for_real(folders, work):
    table = []
    for game, found, part, original, copy in islice(candidates(folders, work), COPIES):
        clock = {}
        for group, runs in runs_to_try(original, copy).items():
            measure = partial(on_real_clock, part, copy.script, runs)
            clock |= kept(work / f"{group} {game}.jsonl", measure)[0]
        (gui,) = kept(work / f"gui {game}.jsonl", partial(in_whole_editor, found, copy))
        table.append({"game": game, "value": part.name or part.kind, **clock, **gui})
    save("repairs-for-real", pd.DataFrame(table).convert_dtypes())
