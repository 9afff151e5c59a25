"""Measures the tables in results/, whose README.md gives the methods.

Each step keeps its raw rows in the work folder and skips what is there, so a run can be resumed.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pandas as pd

from causes import causes
from comparing import compare_harmless, compare_in_editor, compare_mutants
from computers import computers, typical
from costumes import costumes
from findings import claims, guarded, planted, real_faults, repairs
from grading import grading
from measuring import HERE, kept, save
from page import write_page
from races import order_in_editor, races
from real_clock import muted, recording_cost
from repaired import repairs_for_real
from searching import neatest, search_largest
from throttlecheck.jit.heat import JIT_SETTING

FETCHED = {
    "more": "the games of more-games.csv",
    "study": "the games of that set in results/study-games.csv, each under its name there",
    "further": "the same for that set",
    "searched": "the same for that set",
    "early": "the same for that set",
    "busy": "the games of results/computer-games.csv, each named by its row in study.csv",
    "largest": "the games of results/largest-games.csv, each under its name there",
    "ase": "a copy of se2p/artifact-ase2020",
    "neatest": "the games and RQ2-Dynamic.csv of FeldiPat/ASE22-Neatest-Artifact",
    "resvg": "the tests folder of linebender/resvg-test-suite",
    "pngsuite": "the files of PngSuite",
}
"""Other people's files. A step needs only those that it reads."""


def fuzzed(name, work, count, *arguments):
    """Half on each core, each half with its own seed."""

    def measure():
        calls = (
            [
                sys.executable,
                HERE.parent / f"tests/{name}.py",
                count // 2,
                work / f"{name} {half}",
                *arguments,
            ]
            for half in (1, 2)
        )
        runs = [subprocess.Popen(list(map(str, call)), stdout=subprocess.PIPE) for call in calls]
        return [json.loads(run.communicate()[0]) for run in runs]

    return kept(work / f"{name}.jsonl", measure)


def generated(folders, work):
    halves = fuzzed("generated", work, 2_000)
    counts = pd.DataFrame(halves).drop(columns=["opcodes", "opcodes_not_run"]).sum().astype(int)
    missed = set.intersection(*(set(half["opcodes_not_run"]) for half in halves))
    opcodes = {"opcodes": halves[0]["opcodes"], "opcodes_run": halves[0]["opcodes"] - len(missed)}
    save("generated", [dict(counts) | opcodes])


def machine_code(folders, work):
    def measure():
        script = sys.executable, HERE.parent / "tests/machine_code.py"
        corpora = (folders[name] for name in ("games", "stories", "odd", "more"))
        others = map(folders["games"].with_name, ("heavy", "conformance"))
        calls = {"generated": [0, 10_500], "corpora": [0, 0, *corpora, *others]}
        runs = {
            name: subprocess.Popen([*script, *map(str, call)], stdout=subprocess.PIPE)
            for name, call in calls.items()
        }
        return [{"set": name, **json.loads(run.communicate()[0])} for name, run in runs.items()]

    save("machine-code", kept(work / "machine code.jsonl", measure))


def damaged(folders, work):
    with mock.patch.dict(os.environ, {JIT_SETTING: "always"}):
        halves = fuzzed(
            "damaged", work, 2_000, *(folders[name] for name in ("games", "stories", "odd"))
        )
    save("damaged", [pd.DataFrame(halves).sum()])


STEPS = {
    step.__name__: step
    for step in (
        *(grading, generated, damaged, recording_cost, muted),
        *(claims, causes, guarded, computers, typical),
        *(compare_mutants, compare_harmless, compare_in_editor),
        *(races, order_in_editor, search_largest),
        *(planted, repairs, real_faults, repairs_for_real),
        *(machine_code, costumes, neatest),
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=HERE.parents[1] / "shared/corpus")
    for name, holds in FETCHED.items():
        parser.add_argument(f"--{name}", type=Path, metavar="DIR", help=holds)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the raw rows")
    parser.add_argument("--only", choices=STEPS, action="append")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    folders = {name: options.corpus / name for name in ("games", "stories", "odd")}
    for name in options.only or STEPS:
        STEPS[name](folders | {each: vars(options)[each] for each in FETCHED}, options.work)
    write_page()


if __name__ == "__main__":
    main()
