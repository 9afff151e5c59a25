"""Grades the solutions of se2p/artifact-ase2020, by its suites and by the rules in ase2020/."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from measuring import HERE, command, find_projects, kept, save

OUTCOMES = ("pass", "fail", "rate-sensitive", "error")


def graded(rules: Path, paths: list[Path]) -> Iterator[dict[str, Any]]:
    started = sum(os.times()[2:4])
    rows = command("grade", rules, *paths, "--time-limit=900")
    seconds = (sum(os.times()[2:4]) - started) / sum(len(row["rules"]) for row in rows)
    for row in rows:
        for rule in row["rules"]:
            kind = "suite" if rules.suffix == ".js" else rule["name"].removeprefix("test_")
            yield {
                **{"project": row["project"], "rule": kind, "seconds": seconds},
                **{name: rule[name] for name in ("outcome", "as_saved")},
                "knob": rule["witness"] and rule["witness"]["knob"],
            }


def grading(folders: dict[str, Path], work: Path) -> None:
    tasks = {
        task.name: find_projects([task]) for task in sorted(folders["ase"].glob("solutions/sb3/*/"))
    }
    files = {
        "suites": lambda task: folders["ase"] / f"spec/whisker/{task}.js",
        "Python": lambda task: HERE / f"ase2020/{task}.py",
    }

    def run(kind: str) -> pd.DataFrame:
        parts = {
            task: pd.DataFrame(
                kept(
                    work / f"grade {task} {kind}.jsonl",
                    partial(graded, files[kind](task), paths),
                )
            )
            for task, paths in tasks.items()
        }
        return pd.concat(parts, names=["task"]).reset_index(level=0)

    whole = {kind: run(kind) for kind in files}
    rows = pd.concat(whole.values())
    suite = rows[rows.rule == "suite"].set_index("project").as_saved
    marks = {outcome: rows.outcome == outcome for outcome in OUTCOMES}
    marks |= {f"flipped_by_{knob}": rows.knob == knob for knob in ("muted", "budget", "slow")}
    marks["as_the_suite"] = rows.as_saved == rows.project.map(suite)
    table = (
        rows[["rule", "task"]]
        .assign(solutions=1, **marks)
        .groupby(["rule", "task"], as_index=False, sort=False)
    )
    print({kind: round(each.seconds.sum()) for kind, each in whole.items()}, "CPU seconds")
    save("grading", table.sum().sort_values("rule", kind="stable", ascending=False))
