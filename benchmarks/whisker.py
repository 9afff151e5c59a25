"""Compares `grade` with a built Whisker, test by test, and times both on a class."""

import argparse
import hashlib
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from measuring import command, kept, save
from whisker_reference import ACCELERATION, Reference, pages
from whisker_suites import SETS, ase2020

FRAMES = 10_000
_GRADE = f"--frames={FRAMES}", "--time-limit=600", "--jobs=1"


def _theirs(
    references: Iterator[Reference],
    suite: Path,
    project: Path,
    work: Path,
    acceleration: int = ACCELERATION,
) -> Any:
    name = hashlib.sha256(suite.read_bytes() + project.read_bytes()).hexdigest()[:16]
    return kept(
        work / f"whisker {name} {acceleration}.jsonl",
        lambda: [next(references).verdicts(suite, project, FRAMES, False, acceleration)],
    )[0]


def _with_faults(rule: dict[str, Any]) -> dict[str, Any]:
    """What we say that Whisker says."""
    verdict = rule["in_whisker"]
    return rule | verdict | {"as_saved": verdict["outcome"]} if verdict else rule


def _ours(suite: Path, project: Path) -> list[dict[str, Any]]:
    rows = command("grade", suite, project, *_GRADE)
    return [_with_faults(rule) for row in rows for rule in row.get("rules", ())]


def _compared(name: str, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    with pages(options.reference) as references:
        for suite, project in SETS[name](options.sources):
            theirs = _theirs(references, suite, project, options.work)
            where = {
                "set": name,
                "suite": "/".join(suite.parts[-2:]),
                "project": project.name,
            }
            if isinstance(theirs, str):
                yield where | {"whisker": "none"}
                continue
            ours = _ours(suite, project) or [{"as_saved": "none", "message": ""}] * len(theirs)
            for number, (test, rule) in enumerate(zip(theirs, ours, strict=True), 1):
                row = where | {"test": number, "ours": rule["as_saved"], "whisker": test["outcome"]}
                if row["ours"] != row["whisker"]:
                    slow = _theirs(references, suite, project, options.work, acceleration=1)
                    row["unaccelerated"] = (
                        "none" if isinstance(slow, str) else slow[number - 1]["outcome"]
                    )
                yield row


def agreement(options: argparse.Namespace) -> None:
    rows = pd.DataFrame(
        row
        for name in SETS
        for row in kept(options.work / f"compared {name}.jsonl", partial(_compared, name, options))
    )
    ran, same = rows.whisker != "none", rows.whisker == rows.ours
    marks = {
        "tests": ran,
        "whisker_passes": rows.whisker == "pass",
        "same_verdict": same,
        "suites_without_verdicts": ~ran,
    }
    table = rows[["set"]].assign(**marks).groupby("set", as_index=False, sort=False).sum()
    save("whisker", pd.concat([table, pd.DataFrame([dict(table.sum(), set="all")])]))
    save("whisker-differences", rows[~same].drop(columns="set").convert_dtypes())


def speed(options: argparse.Namespace) -> None:
    """Both start afresh, and Whisker draws its stage as it does for its users."""
    pairs = [pair for pair in ase2020(options.sources) if pair[0].stem == options.task]
    suite, projects = pairs[0][0], [project for _, project in pairs]
    started = time.perf_counter()
    with pages(options.reference) as references:
        page = next(references)
        theirs = [page.verdicts(suite, each, FRAMES, True)[0]["outcome"] for each in projects]
    between = time.perf_counter()
    ours = [
        _with_faults(row["rules"][0])["as_saved"]
        for row in command("grade", suite, *projects, *_GRADE)
    ]
    their_seconds, our_seconds = between - started, time.perf_counter() - between
    row = {
        **{"suite": suite.name, "projects": len(projects), "acceleration": ACCELERATION},
        "same_verdict": sum(one == other for one, other in zip(ours, theirs, strict=True)),
        **{"whisker_seconds": round(their_seconds, 1), "our_seconds": round(our_seconds, 1)},
        "ratio": round(their_seconds / our_seconds, 1),
    }
    save("whisker-speed", [row])


def main() -> None:
    steps = {"agreement": agreement, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("step", choices=steps)
    add("reference", type=Path, help="a folder whose index.html has Whisker as `window.Whisker`")
    add("sources", type=Path, help="a folder with the repositories that whisker_suites.py names")
    add("--work", type=Path, required=True, help="keeps the verdicts, so that a run can resume")
    add("--task", default="task7_elephant", help="the class to time")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    steps[options.step](options)


if __name__ == "__main__":
    main()
