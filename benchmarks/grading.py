"""Grades the solutions of se2p/artifact-ase2020, by its suites and by the rules in ase2020/."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from measuring import HERE, command, find_projects, kept, save

OUTCOMES = ("pass", "fail", "rate-sensitive", "error")
SAMPLE_EVERY = 40
"""Rules in Python cross to the editor twice a frame, which is too slow for all solutions."""
REPEATED = "task8_cat", 30


def graded(rules: Path, paths: list[Path], *options: str) -> Iterator[dict[str, Any]]:
    started = time.perf_counter()
    rows = command("grade", rules, *paths, "--time-limit=900", *options)
    seconds = (time.perf_counter() - started) / sum(len(row["rules"]) for row in rows)
    for row in rows:
        for rule in row["rules"]:
            kind = "suite" if rules.suffix == ".js" else rule["name"].removeprefix("test_")
            yield {
                **{"project": row["project"], "rule": kind, "seconds": seconds},
                **{name: rule[name] for name in ("outcome", "as_saved")},
                "knob": rule["witness"] and rule["witness"]["knob"],
            }


def repeats(rules: Path, paths: list[Path]) -> dict[str, Any]:
    call = [sys.executable, "-m", "throttlecheck", "grade", rules, *paths, "--json"]
    outputs = {
        subprocess.run([*call, f"--jobs={jobs}"], capture_output=True, check=False).stdout
        for jobs in (1, 2, 3, 4, 5) * 2
    }
    projects = sum("rules" in json.loads(line) for line in min(outputs).splitlines())
    return {
        "rules": rules.name,
        "projects": projects,
        "repeats": 10,
        "distinct_outputs": len(outputs),
    }


def grading(folders: dict[str, Path], work: Path) -> None:
    tasks = {
        task.name: find_projects([task]) for task in sorted(folders["ase"].glob("solutions/sb3/*/"))
    }
    files = {
        "suites": lambda task: folders["ase"] / f"spec/whisker/{task}.js",
        "Python": lambda task: HERE / f"ase2020/{task}.py",
    }

    def run(kind: str, every: int, *options: str) -> pd.DataFrame:
        parts = {
            task: pd.DataFrame(
                kept(
                    work / f"grade {task} {kind} {every} {''.join(options)}.jsonl",
                    partial(graded, files[kind](task), paths[::every], *options),
                )
            )
            for task, paths in tasks.items()
        }
        return pd.concat(parts, names=["task"]).reset_index(level=0)

    whole = {kind: run(kind, 1) for kind in files}
    rows = pd.concat(whole.values())
    suite = rows[rows.rule == "suite"].set_index("project").as_saved
    marks = {outcome: rows.outcome == outcome for outcome in OUTCOMES}
    marks |= {f"flipped_by_{knob}": rows.knob == knob for knob in ("muted", "budget")}
    marks["as_the_suite"] = rows.as_saved == rows.project.map(suite)
    table = (
        rows[["rule", "task"]]
        .assign(solutions=1, **marks)
        .groupby(["rule", "task"], as_index=False, sort=False)
    )
    save("grading", table.sum().sort_values("rule", kind="stable", ascending=False))

    table = []
    for kind, every in (("suites", 1), ("Python", SAMPLE_EVERY)):
        engine, editor = run(kind, every), run(kind, every, "--editor")
        ours, theirs = engine.seconds.sum(), editor.seconds.sum()
        table.append(
            {
                "rules": kind,
                "all_solutions_seconds": round(whole[kind].seconds.sum()),
                "verdicts_compared": len(engine),
                "same_verdict": (engine.outcome == editor.outcome).sum(),
                "engine_seconds": round(ours, 1),
                "editor_seconds": round(theirs, 1),
                "ratio": round(theirs / ours, 1),
            }
        )
    save("grading-runners", table)

    task, count = REPEATED
    save(
        "grading-repeats",
        kept(
            work / "grade repeats.jsonl",
            lambda: [repeats(file(task), tasks[task][:count]) for file in files.values()],
        ),
    )
