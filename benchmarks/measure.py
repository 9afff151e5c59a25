"""Measures the tables in results/, whose README.md gives the methods.

Each step keeps its raw rows in the work folder and skips what is there, so a run can be resumed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import psutil

import throttlecheck
from causes import causes
from comparing import compare_harmless, compare_in_editor, compare_mutants
from computers import computers, typical
from costumes import costumes
from findings import claims, findings_in_editor, guarded, planted, real_faults, repairs
from grading import grading
from measuring import HERE, command, find_projects, for_each, kept, save
from page import write_page
from pages import pages
from races import order_in_editor, races
from real_clock import muted, predictions, recording_cost, replays
from repaired import repairs_for_real
from searching import neatest, search, search_and_check, search_in_editor, search_largest
from throttlecheck import Settings
from throttlecheck.diffing.compare import first_mismatch
from throttlecheck.editor.pins import known_pins, pinned_release
from throttlecheck.jit.heat import JIT_SETTING
from throttlecheck.linting.remarks import with_remarks
from throttlecheck.native.run import run_natively
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.runners.editor import EditorRunner
from throttlecheck.runners.loading import load
from throttlecheck.runners.players import script_for
from throttlecheck.sweep.results import read_rows
from throttlecheck.sweep.tables import tables, without_constants

FETCHED = {
    "more": "the games of more-games.csv",
    "unseen": "the projects of results/unseen-projects.csv",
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
PAPER_KNOBS = ("hidden", "muted", "budget", "no-gate")
LIMIT_SECONDS = 30
SHRINK_FRAMES = 90
SCALE_PROJECTS = 5000
BUDGETS = (24, 99, 399, 1599)
DIFFS = [
    ("games", {}),
    ("games", {"sensing": "boxes"}),
    ("stories", {}),
    ("odd", {}),
    ("more", {}),
    ("unseen", {}),
    ("games", {"seed": 2, "player": "keys"}),
    ("games", {"profile": "paper"}),
]


def agreement(folders, work):
    runs, answers, differences = [], [], []
    for corpus, options in DIFFS:
        arguments = [f"--{name}={value}" for name, value in options.items()]
        rows = kept(
            work / f"diff {corpus} {' '.join(arguments)}.jsonl",
            partial(command, "diff", folders[corpus], "--time-limit=3600", *arguments),
        )
        run = {"corpus": corpus, "options": " ".join(arguments)}
        ran = pd.DataFrame(row for row in rows if "error" not in row)
        runs.append(
            run
            | {
                "projects": len(rows),
                "editor_failed": len(rows) - len(ran),
                "equal_on_tape": (~ran.verdict.isin(["gate", "semantics"])).sum(),
                "match": (ran.verdict == "match").sum(),
                "median_coverage": round(ran.coverage.median(), 2),
                "lowest_coverage": round(ran.coverage.min(), 2),
            }
        )
        sensing = options.get("sensing", Settings.of(options.get("profile", "editor")).sensing)
        if options.get("profile") != "paper":
            answers += [
                {"sensing": sensing, **each} for row in rows for each in row.get("answers", ())
            ]
        for row in rows:
            if row.get("verdict") != "match" and sensing == "pixels":
                cause = row.get("error") or (row["question"] or row["difference"])["field"]
                found = {
                    "verdict": row.get("verdict", "error"),
                    "frame": row.get("frame"),
                    "cause": cause,
                }
                differences.append(run | {"project": Path(row["project"]).name} | found)
    save("agreement", runs)
    save("differences", pd.DataFrame(differences).convert_dtypes())
    table = pd.DataFrame(answers).fillna({"answer": ""}).astype({"answer": str})
    save("answers", table.groupby(["sensing", "kind", "answer"], as_index=False).sum())


def watched_and_not(path):
    """Whether logging changes the end state, a second run the trace, or the lint's copy either."""
    original, settings = throttlecheck.load(path), Settings()
    script = script_for(original, settings)
    copy = load(with_remarks(original.project, throttlecheck.lint(original, everything=True)))

    def frames(loaded, logs=True, **options):
        runner = EditorRunner(EditorChoice.of().shared(), logs)
        with runner.start(loaded, settings, script, **options) as run:
            return list(run.frames(settings.frames))

    first, unlogged = frames(original, tape=True), frames(original, logs=False)[-1]
    for name in ("rounds", "exit", "requests", "said"):
        setattr(unlogged, name, getattr(first[-1], name))
    return {
        "same_end_state_without_logs": first_mismatch(first[-1], unlogged) is None,
        "same_trace_twice": not any(map(first_mismatch, first, frames(original), strict=True)),
        "same_trace_when_annotated": not any(map(first_mismatch, first, frames(copy), strict=True)),
    }


def repeatability(folders, work):
    rows = pd.DataFrame(
        kept(work / "repeatability.jsonl", partial(for_each, watched_and_not, folders["games"]))
    )
    save(
        "repeatability",
        [
            {"test": name, "games": len(rows), "passed": rows[name].sum()}
            for name in rows.columns[1:]
        ],
    )


def check(folders, work):
    arguments = "check", folders["games"], "--brief", *(f"--knob={knob}" for knob in PAPER_KNOBS)
    engine = kept(work / "check engine.jsonl", partial(command, *arguments))
    editor = kept(work / "check editor.jsonl", partial(command, *arguments, "--editor"))
    table = []
    for knob in PAPER_KNOBS:
        ours, theirs = (
            pd.DataFrame(row["knobs"][knob] for row in rows) for rows in (engine, editor)
        )
        same = ours.verdict == theirs.verdict
        same_frame = same & (ours.frame.fillna(0) == theirs.frame.fillna(0))
        verdicts = {
            each: (theirs.verdict == each).sum()
            for each in ("unmoved", "reconverged", "rate-sensitive")
        }
        table.append(
            {
                "knob": knob,
                "games": len(same),
                "same_verdict": same.sum(),
                "same_frame_too": same_frame.sum(),
                **verdicts,
            }
        )
    save("check", table)


def sweep(out, *arguments):
    """Projects that pass the time limit are the tables' exclusions."""
    call = "sweep", "--out", out, f"--time-limit={LIMIT_SECONDS}", *arguments
    subprocess.run([sys.executable, "-m", "throttlecheck", *map(str, call)], check=False)
    return {table.name: table.rows for table in tables(read_rows(out))}


def loops(folders, work):
    found = {
        corpus: sweep(work / f"loops {corpus}", folders[corpus], "--command=lint")["loops"]
        for corpus in ("games", "more")
    }
    parts = {corpus: without_constants(each)[0] for corpus, each in found.items()}
    save("loops", pd.concat(parts, names=["corpus"]).reset_index(level=0))


def study(folders, work):
    knobs = (f"--knob={knob}" for knob in PAPER_KNOBS)
    found = sweep(
        work / "study", folders["games"], "--profile=paper", "--players=idle,keys", *knobs
    )
    for name in ("divergence", "kinds", "free-running-frames", "views", "rounds", "subgroups"):
        save(name, without_constants(found[name])[0])


def budgets(folders, work):
    grid = "--frames=90", f"--budgets={','.join(map(str, BUDGETS))}"
    found = sweep(work / "budgets", folders["games"], "--knob=muted", *grid)
    save("budgets", without_constants(found["divergence"])[0])


def releases(folders, work):
    games = find_projects([folders["games"]])[::6]
    table = []
    for name in known_pins():
        rows = kept(
            work / f"validate {name}.jsonl", partial(command, "releases", "validate", name, *games)
        )
        row = {"release": name}
        for group, tried in (
            ("rules", [r for r in rows if r["probe"]]),
            ("games", [r for r in rows if not r["probe"]]),
        ):
            row |= {
                group: len(tried),
                f"{group}_unchanged": sum(r["outcome"] == "unchanged" for r in tried),
            }
        if pinned_release(name).gui:
            traces = [work / f"traces {name} {host}" for host in ("--editor", "--gui")]
            for folder, host in zip(traces, ("--editor", "--gui"), strict=True):
                kept(
                    Path(f"{folder}.jsonl"),
                    partial(command, "run", *games, host, "--release", name, "--trace", folder),
                )
            row["same_trace_in_gui"] = sum(
                file.read_bytes() == (traces[1] / file.name).read_bytes()
                for file in traces[0].iterdir()
            )
        table.append(row)
    save("releases", pd.DataFrame(table).convert_dtypes())


def example_counts():
    """With and without logs in turn, so that a drift in the machine's speed falls on both."""
    with throttlecheck.Editor(gui=True) as editor:
        for name, logs in [
            ("cat-and-apple", True),
            *[("cat-and-hidden-apple", logs) for logs in (True, False, False, True, True, False)],
        ]:
            project = throttlecheck.load(HERE.parent / f"examples/{name}.sb3").project
            run = run_natively(editor, project, Settings(), [], 10, logs=logs)
            count = int(run.frames[-1].targets[0].variables["n"])
            yield {"example": name, "logs": logs, "frames": len(run.frames), "count": count}


def native(folders, work):
    save("native-example", kept(work / "native example.jsonl", example_counts))


def timed_sweep(folder, jobs):
    """The time, and the memory of the sweep and its workers at each quarter of a second."""
    with tempfile.TemporaryDirectory() as out:
        arguments = folder, "--out", out, "--command=run", "--frames=30", f"--jobs={jobs}"
        started, memory = time.perf_counter(), []
        process = psutil.Popen(
            [sys.executable, "-m", "throttlecheck", "sweep", *map(str, arguments)]
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                memory.append(
                    sum(each.memory_info().rss for each in (process, *process.children())) >> 20
                )
            time.sleep(0.25)
        seconds = round(time.perf_counter() - started, 1)
        quarters = {
            f"MiB_quarter_{number}": int(part.max())
            for number, part in enumerate(np.array_split(memory, 4), 1)
        }
        return {
            "jobs": jobs,
            "rows": len(throttlecheck.load_results(out)),
            "seconds": seconds,
            **quarters,
        }


def scale(folders, work):
    def measure():
        # The smallest games, each made different by a comment at the end of its archive.
        games = sorted(find_projects([folders["games"]]), key=lambda path: path.stat().st_size)[:10]
        with tempfile.TemporaryDirectory() as folder:
            for number in range(SCALE_PROJECTS):
                with zipfile.ZipFile(
                    shutil.copyfile(games[number % 10], f"{folder}/{number}.sb3"), "a"
                ) as copy:
                    copy.comment = str(number).encode()
            return [timed_sweep(folder, jobs) for jobs in (1, 2)]

    save("scale", kept(work / "scale.jsonl", measure))


def shrinking(folders, work):
    """The first ten games that `muted` flags within `SHRINK_FRAMES` frames."""
    options = f"--frames={SHRINK_FRAMES}", "--knob=muted"

    def measure():
        checked = command("check", folders["games"], "--brief", *options)
        flagged = [
            row["project"]
            for row in checked
            if row["knobs"]["muted"]["verdict"] == "rate-sensitive"
        ]
        rows = command("shrink", *flagged[:10], *options, "-o", work / "shrunk")
        again = command("check", *(row["copy"] for row in rows), "--brief", "--editor", *options)
        for row, confirmed in zip(rows, again, strict=True):
            yield {
                "game": Path(row["project"]).stem,
                **{name: row[name] for name in ("blocks_before", "blocks")},
                "verdict_in_editor": confirmed["knobs"]["muted"]["verdict"],
            }

    save("shrink", kept(work / "shrink.jsonl", measure))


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
        *(agreement, repeatability, check, loops, study, budgets, releases, scale, native),
        *(grading, generated, damaged, shrinking, replays, predictions, recording_cost, muted),
        *(claims, causes, guarded, computers, typical),
        *(compare_mutants, compare_harmless, compare_in_editor),
        *(races, order_in_editor, search_largest),
        *(planted, repairs, real_faults, findings_in_editor, repairs_for_real, pages),
        *(machine_code, costumes, search, neatest, search_in_editor, search_and_check),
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
