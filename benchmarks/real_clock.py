"""Measures what recording costs, and how well verdicts on the real clock repeat."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import throttlecheck
from measuring import HERE, find_projects, kept, save
from throttlecheck import Settings
from throttlecheck.experiments.knobs import KNOBS
from throttlecheck.native.pairs import paired
from throttlecheck.native.run import run_natively
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.runners.players import script_for
from throttlecheck.settings import frames_in

Row = dict[str, Any]
MUTED_SECONDS = 2
HIDDEN_APPLE = HERE.parent / "examples/cat-and-hidden-apple.sb3"


def counts() -> Iterator[Row]:
    """In turn, so that a drift in the machine's speed falls on both."""
    project, editor = throttlecheck.load(HIDDEN_APPLE).project, EditorChoice.of().shared()
    for record in (True, False, False, True, True, False):
        run = run_natively(editor, project, Settings(), [], 10, logs=record, record=record)
        yield {"recorded": record, "count": int(run.frames[-1].targets[0].variables["n"])}


def recording_cost(folders: dict[str, Path], work: Path) -> None:
    rows = pd.DataFrame(kept(work / "recording cost.jsonl", counts))
    plain, recorded = rows.groupby("recorded")["count"].median()
    cost = {"count_unrecorded": int(plain), "count_recorded": int(recorded)}
    save("recording-cost", [cost | {"cost": f"{1 - recorded / plain:.0%}"}])


def under_muted(path: Path) -> Iterator[Row]:
    loaded, settings = throttlecheck.load(path), Settings(frames=frames_in(MUTED_SECONDS))
    script, turned = script_for(loaded, settings), KNOBS["muted"](loaded.project, settings)
    editor = EditorChoice.of().shared()
    run = run_natively(editor, loaded.project, turned, script, MUTED_SECONDS, journal=True)
    pair = paired(loaded, settings, turned, run)
    asked = {key for frame in pair.without_knob for key in frame.requests}
    acts = not pair.without_knob or any(
        who in turned.muted and kind != "wait" for who, kind in asked
    )
    yield {"project": path.name, "verdict": pair.verdict, "has_nothing_to_act_on": not acts}


def save_muted(rows: pd.DataFrame) -> None:
    moved = rows.verdict == "rate-sensitive"
    counts = {
        "games": rows.project.notna(),
        "rate_sensitive": moved,
        "inconclusive": rows.verdict == "inconclusive",
        "nothing_to_act_on": rows.has_nothing_to_act_on,
        "moved_with_nothing_to_act_on": moved & rows.has_nothing_to_act_on,
    }
    save("muted", pd.DataFrame(counts).groupby(rows.run).sum().reset_index())
    verdicts = rows.pivot(index="project", columns="run", values="verdict")
    save("muted-differences", verdicts[verdicts.nunique(axis=1) > 1].reset_index())


def muted(folders: dict[str, Path], work: Path) -> None:
    """Start other work on every core once the third run begins."""
    (folder := work / "muted-pairs").mkdir(exist_ok=True)
    rows = [
        row | {"run": run}
        for run in (1, 2, 3)
        for path in find_projects([folders["games"]])
        for row in kept(folder / f"{path.stem}-{run}.jsonl", partial(under_muted, path))
    ]
    save_muted(pd.DataFrame(rows))
