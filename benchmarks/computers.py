"""How near a calibrated computer's rounds come to the editor's own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

import throttlecheck
from measuring import HERE, command, find_projects, kept, save
from throttlecheck import Settings, ThrottleCheckError
from throttlecheck.native.calibrate import calibrate
from throttlecheck.native.run import run_natively
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.players import script_for
from throttlecheck.settings import frames_in

Row = dict[str, Any]
SECONDS = 2
SETTINGS = Settings(frames=frames_in(SECONDS))
LEAST_FRAMES = 5
"""That use up their time in the editor, for a game to count."""
REAL_RUNS = {"editor": 1, "editor again": 1, "editor, 6 times slower": 6}
PREDICTIONS = {"engine": "editor", "engine, 6 times slower": "editor, 6 times slower"}
HIDDEN_APPLE = HERE.parent / "examples/cat-and-hidden-apple.sb3"


def real_frames(path: Path, slowdown: float) -> Iterator[Row]:
    try:
        loaded, editor = throttlecheck.load(path), EditorChoice.of().shared()
        script = script_for(loaded, SETTINGS)
        run = run_natively(editor, loaded.project, SETTINGS, script, SECONDS, slowdown)
    except ThrottleCheckError:
        yield {"frames": []}
    else:
        yield {"frames": [(frame.exit, frame.rounds) for frame in run.frames]}


def engine_frames(path: Path, computer: Path | str, speed: float, last: int) -> Iterator[Row]:
    loaded = throttlecheck.load(path)
    settings = replace(SETTINGS, computer=computer, computer_speed=speed)
    with ENGINE.start(loaded, settings, script_for(loaded, SETTINGS)) as run:
        yield {"frames": [(each.exit, each.rounds) for each in run.frames(last, False)]}


def median_rounds(frames: list[list[Any]], least: int) -> float | None:
    rounds = [frame[1] for frame in frames if frame[0] == "budget"]
    return median(rounds) if len(rounds) >= least else None


def game_row(path: Path, work: Path, calibration: Path) -> Row:
    real = {
        name: kept(work / name / f"{path.stem}.jsonl", partial(real_frames, path, slowdown))[0]
        for name, slowdown in REAL_RUNS.items()
    }
    row = {name: median_rounds(run["frames"], LEAST_FRAMES) for name, run in real.items()}
    for name, truth in PREDICTIONS.items():
        speed, last = 1 / REAL_RUNS[truth], len(real[truth]["frames"])
        measure = partial(engine_frames, path, calibration, speed, last)
        row[name] = median_rounds(kept(work / name / f"{path.stem}.jsonl", measure)[0]["frames"], 1)
    return {"game": path.stem, **row}


def nearness(rows: pd.DataFrame, name: str, truth: str) -> Row:
    """A game in which only the editor ran out of time is a miss."""
    rows = rows[rows[truth].notna()]
    factors = np.exp(np.abs(np.log(rows[name] / rows[truth]))).fillna(np.inf)
    return {
        "rounds_of": name,
        "against": truth,
        "games": len(rows),
        "within_3_times": (factors <= 3).sum(),
        "within_2_times": (factors <= 2).sum(),
        "median_factor": round(factors.median(), 2),
    }


def computers(folders: dict[str, Path], work: Path) -> None:
    """On a machine that does nothing else."""
    work /= "computers"
    for name in (*REAL_RUNS, *PREDICTIONS):
        (work / name).mkdir(parents=True, exist_ok=True)
    if not (calibration := work / "calibration.json").exists():
        calibration.write_bytes(calibrate(EditorChoice.of().shared()))
    rows = pd.DataFrame(
        game_row(each, work, calibration) for each in find_projects([folders["busy"]])
    )
    save("computer-games", rows)
    rows["24 rounds"] = SETTINGS.rounds
    pairs = [
        *PREDICTIONS.items(),
        ("editor again", "editor"),
        ("24 rounds", "editor"),
    ]
    save("computers", [nearness(rows, *pair) for pair in pairs])


def apple_counts() -> Iterator[Row]:
    loaded, editor = throttlecheck.load(HIDDEN_APPLE), EditorChoice.of().shared()
    real = run_natively(editor, loaded.project, Settings(), [], 10, logs=False).frames[-1]
    ours = throttlecheck.run(loaded, Settings(frames=real.number, computer="typical")).last
    names = "apple_in_editor", "apple_on_typical"
    yield dict(
        zip(names, (int(each.targets[0].variables["n"]) for each in (real, ours)), strict=True)
    )


def typical(folders: dict[str, Path], work: Path) -> None:
    (apple,) = kept(work / "apple on typical.jsonl", apple_counts)
    arguments = "diff", folders["games"], "--computer=typical", "--time-limit=3600"
    rows = kept(work / "diff games on typical.jsonl", partial(command, *arguments))
    matches = sum(row.get("verdict") == "match" for row in rows)
    save("typical", [{"games": len(rows), "match": matches, **apple}])
