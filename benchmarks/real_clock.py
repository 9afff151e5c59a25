"""Records the editor on the real clock, and measures what replays and predictions make of it."""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

import throttlecheck
from measuring import HERE, find_projects, kept, save
from throttlecheck import Limits, Settings, ThrottleCheckError
from throttlecheck.diffing.compare import state_mismatches
from throttlecheck.diffing.recorded import Recorded
from throttlecheck.experiments.knobs import KNOBS
from throttlecheck.native.pairs import paired
from throttlecheck.native.run import run_natively
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.players import script_for
from throttlecheck.settings import CLOCKS, frames_in

Row = dict[str, Any]
LIMITS = Limits(seconds=600, mebibytes=8192)
PREDICTED_SECONDS = 4
MUTED_SECONDS = 2
HIDDEN_APPLE = HERE.parent / "examples/cat-and-hidden-apple.sb3"
RUNS = {
    "games": ("games", 1, 1, False),
    "games, --cpu-slowdown 6": ("games", 1, 6, False),
    "every sixth game, --gui": ("games", 6, 1, True),
    "more": ("more", 1, 1, False),
}


def replayed(path: Path, file: Path, slowdown: float, gui: bool) -> Iterator[Row]:
    try:
        editor = EditorChoice.of(gui=gui).shared()
        recording = throttlecheck.record(path, cpu_slowdown=slowdown, editor=editor, limits=LIMITS)
        file.write_bytes(recording)
        started = time.perf_counter()
        row = throttlecheck.diff(recording, limits=LIMITS).to_json()
        row |= {"bytes": len(recording), "seconds": time.perf_counter() - started}
    except ThrottleCheckError as error:
        row = {"verdict": "error", "error": str(error)}
    yield {"project": path.name, **row}


def kept_replay(folder: Path, slowdown: float, gui: bool, path: Path) -> Row:
    measure = partial(replayed, path, folder / f"{path.stem}.recording", slowdown, gui)
    return kept(folder / f"{path.stem}.jsonl", measure)[0]


def replays(folders: dict[str, Path], work: Path) -> None:
    """Two at a time. A busy machine changes what is recorded, but not whether it replays."""
    table, misses = [], []
    for name, (corpus, every, slowdown, gui) in RUNS.items():
        (folder := work / name).mkdir(exist_ok=True)
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            paths = find_projects([folders[corpus]])[::every]
            rows = list(pool.map(partial(kept_replay, folder, slowdown, gui), paths))
        verdicts = [row["verdict"] for row in rows]
        counts = {each: verdicts.count(each) for each in ("match", "sensing", "error")}
        faults = len(rows) - sum(counts.values())
        seconds = round(median(row["seconds"] for row in rows if "seconds" in row), 2)
        table.append({"recorded": name, "projects": len(rows), **counts, "other": faults})
        table[-1]["median_seconds_to_replay"] = seconds
        for row in rows:
            if row["verdict"] != "match":
                cause = row.get("error") or (row["question"] or row["difference"])["field"]
                misses.append({"recorded": name, **{k: row[k] for k in ("project", "verdict")}})
                misses[-1]["cause"] = cause
        save("replays", table)
        save("replay-differences", misses)


def predicted(path: Path, folder: Path) -> Iterator[Row]:
    """The first frame in which a run with no recording leaves the real one, for each clock."""
    loaded, editor = throttlecheck.load(path), EditorChoice.of().shared()
    settings = Settings(frames=frames_in(PREDICTED_SECONDS))
    script = script_for(loaded, settings)
    run = run_natively(editor, loaded.project, settings, script, PREDICTED_SECONDS, record=True)
    (folder / f"{path.stem}.recording").write_bytes(recording := run.recording())
    row: Row = {"project": path.name, "frame_rate": run.frame_rate}
    if run.frame_rate < 28.5:
        plain = run_natively(
            editor, loaded.project, settings, script, PREDICTED_SECONDS, logs=False
        )
        row["plain_frame_rate"] = plain.frame_rate
    for clock in CLOCKS:
        real = (frame for frame, _ in Recorded(recording, "pixels").taped_frames())
        with ENGINE.start(loaded, replace(settings, clock=clock), script, media=True) as engine:
            pairs = zip(real, engine.frames(settings.frames), strict=False)
            found = ((a.number, each.field) for a, b in pairs for each in state_mismatches(a, b))
            row[clock] = next(found, None)
    yield row


def predictions(folders: dict[str, Path], work: Path) -> None:
    """One at a time, on a machine that does nothing else."""
    (folder := work / "predictions").mkdir(exist_ok=True)
    rows = [
        kept(folder / f"{path.stem}.jsonl", partial(predicted, path, folder))[0]
        for path in find_projects([folders["games"]])
    ]
    equal = {f"equal_with_clock_{clock}": sum(not row[clock] for row in rows) for clock in CLOCKS}
    rates = {
        "hold_30_when_recorded": sum(row["frame_rate"] >= 28.5 for row in rows),
        "hold_30_only_unrecorded": sum(row.get("plain_frame_rate", 0) >= 28.5 for row in rows),
    }
    save("predictions", [{"games": len(rows), **equal, **rates}])


def counts(work: Path) -> Iterator[Row]:
    """In turn, so that a drift in the machine's speed falls on both."""
    project, editor = throttlecheck.load(HIDDEN_APPLE).project, EditorChoice.of().shared()
    for record in (True, False, False, True, True, False):
        run = run_natively(editor, project, Settings(), [], 10, logs=record, record=record)
        row = {"recorded": record, "count": int(run.frames[-1].targets[0].variables["n"])}
        if record:
            row["bytes"] = (work / "hidden apple.recording").write_bytes(run.recording())
        yield row


def recording_cost(folders: dict[str, Path], work: Path) -> None:
    rows = pd.DataFrame(kept(work / "recording cost.jsonl", partial(counts, work)))
    plain, recorded = rows.groupby("recorded")["count"].median()

    def replay() -> Iterator[Row]:
        started = time.perf_counter()
        verdict = throttlecheck.diff(work / "hidden apple.recording").verdict
        yield {"replay": verdict, "seconds_to_replay": round(time.perf_counter() - started, 1)}

    last = rows[rows.recorded].iloc[-1]
    cost = {"count_unrecorded": int(plain), "count_recorded": int(recorded)}
    cost |= {"cost": f"{1 - recorded / plain:.0%}", "last_count": last["count"]}
    cost |= {"its_bytes": int(last.bytes), **kept(work / "hidden apple.jsonl", replay)[0]}
    save("recording-cost", [cost])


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
