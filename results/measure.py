"""Measures the tables in this folder. See README.md here.

Each step keeps its raw rows in the work folder and skips what is there, so a run can be resumed.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from tqdm import tqdm

import throttlecheck
from throttlecheck import Settings
from throttlecheck.analysis.compare import first_mismatch
from throttlecheck.analysis.confirm import confirm
from throttlecheck.analysis.lint import all_loops
from throttlecheck.analysis.remarks import with_remarks
from throttlecheck.cli.batch import shared_editor
from throttlecheck.cli.jobs import find_projects
from throttlecheck.editor.lockstep import lockstep
from throttlecheck.editor.native import run_natively
from throttlecheck.editor.pins import known_pins, pinned_release
from throttlecheck.loading import Loaded
from throttlecheck.players import play
from throttlecheck.project.load import parse_project

HERE = Path(__file__).parent
PAPER_KNOBS = ("hidden", "muted", "budget", "no-gate")
LIMIT_SECONDS = 30
NATIVE_SECONDS = 5
BUDGETS = (24, 99, 399, 1599)
DIFFS = [
    *(
        (corpus, {"profile": profile, "player": player})
        for corpus, profile, player in product(
            ("games", "stories"), ("editor", "paper"), ("explore", "keys")
        )
    ),
    ("games", {"seed": 2}),
    ("games", {"seed": 3}),
    ("games", {"sensing": "boxes"}),
    ("games", {"frames": 1800}),
    ("odd", {}),
    ("more", {}),
]


def kept(path, measure):
    """The rows in `path`, measured first if they are not there."""
    if not path.exists():
        path.write_text("".join(json.dumps(row) + "\n" for row in measure()))
    return [json.loads(line) for line in path.read_text().splitlines()]


def for_each(function, folder):
    paths = find_projects([folder])
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        rows = tqdm(pool.map(function, paths), function.__name__, len(paths))
        return [{"project": path.name, **row} for path, row in zip(paths, rows, strict=True)]


def command(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "throttlecheck", *map(str, arguments), "--json"],
        stdout=subprocess.PIPE,
        check=False,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def save(name, rows):
    pd.DataFrame(rows).to_csv(HERE / f"{name}.csv", index=False)


def agreement(folders, work):
    runs, answers, differences = [], [], []
    for corpus, options in DIFFS:
        arguments = [f"--{name}={value}" for name, value in options.items()]
        rows = kept(
            work / f"diff {corpus} {' '.join(arguments)}.jsonl",
            partial(command, "diff", folders[corpus], *arguments),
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
    script = play(original, settings)
    copy = Loaded(
        parse_project(with_remarks(original.project, throttlecheck.lint(original, everything=True)))
    )

    def frames(loaded, **options):
        with lockstep(shared_editor(), loaded.project, settings, script, **options) as run:
            return list(run.frames(settings.frames))

    first, unlogged = frames(original, tape=True), frames(original, logs=False)[-1]
    for name in ("rounds", "exit", "requests", "said"):
        setattr(unlogged, name, getattr(first[-1], name))
    return {
        "same_end_state_without_logs": first_mismatch(first[-1], unlogged) is None,
        "same_trace_twice": not any(map(first_mismatch, first, frames(original))),
        "same_trace_when_annotated": not any(map(first_mismatch, first, frames(copy))),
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


def print_loops(path):
    loaded, settings = throttlecheck.load(path), Settings()
    loops = confirm(all_loops(loaded.project), loaded, settings, play(loaded, settings))
    print(json.dumps([vars(loop) for loop in loops]))


def within_limit(*arguments):
    """A process of its own, since a pen engine with no gate can run for an hour."""
    try:
        return subprocess.run(
            [sys.executable, *arguments], capture_output=True, timeout=LIMIT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return None


def judged_loops(path):
    done = within_limit(__file__, "--loops-of", path)
    return {"loops": done and json.loads(done.stdout)}


def lint(folders, work):
    table = []
    for corpus in ("games", "more"):
        rows = kept(work / f"lint {corpus}.jsonl", partial(for_each, judged_loops, folders[corpus]))
        judged = [row for row in rows if row["loops"] is not None]
        loops = pd.DataFrame(
            {"project": row["project"], **loop} for row in judged for loop in row["loops"]
        )
        lists = {"default": loops.free_runs & (loops.habit != "polls"), "--all": loops.free_runs}
        for (name, flagged), unit in product(lists.items(), ("loop", "project")):
            units = pd.DataFrame({"flagged": flagged, "true": loops.confirmed})
            units = units if unit == "loop" else units.groupby(loops.project).any()
            hits = (units.flagged & units.true).sum()
            counts = {"flagged": units.flagged.sum(), "true": units.true.sum(), "both": hits}
            rates = {
                "precision": round(hits / counts["flagged"], 3),
                "recall": round(hits / counts["true"], 3),
            }
            table.append(
                {
                    "corpus": corpus,
                    "projects": len(judged),
                    "timed_out": len(rows) - len(judged),
                    "list": name,
                    "unit": unit,
                    **counts,
                    **rates,
                }
            )
    save("lint", table)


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


def budgeted_verdicts(path):
    """Whether muting moves the game at each budget, or None if that takes too long to find."""
    verdicts = {}
    for rounds in BUDGETS:
        options = f"--frames={30 * NATIVE_SECONDS}", f"--rounds={rounds}", "--knob=muted", "--brief"
        done = within_limit("-m", "throttlecheck", "check", path, *options)
        verdicts[str(rounds)] = done and {0: False, 1: True}[done.returncode]
    return verdicts


def native(folders, work):
    save("native-example", kept(work / "native example.jsonl", example_counts))
    arguments = f"--seconds={NATIVE_SECONDS}", "--knob=muted", "--repeats=2"
    rows = kept(work / "native.jsonl", partial(command, "native", folders["games"], *arguments))
    budgeted = kept(
        work / "native budgets.jsonl", partial(for_each, budgeted_verdicts, folders["games"])
    )
    games = pd.DataFrame(
        {
            "project": engine["project"],
            "frame_rate": real["references"][0]["frame_rate"],
            "same_exit": real["predicted"]["same_exit"],
            "moved_native": bool(real["knobs"]["muted"]["moved"]),
            **{f"moved_{rounds}": engine[str(rounds)] for rounds in BUDGETS},
        }
        for real, engine in zip(rows, budgeted, strict=True)
    )
    save("native-games", games)
    table = []
    for rounds in BUDGETS:
        known = games.dropna(subset=f"moved_{rounds}")
        moved = known[f"moved_{rounds}"].astype(bool)
        table.append(
            {
                "rounds": rounds,
                "games": len(known),
                "moved_native": known.moved_native.sum(),
                "moved_budgeted": moved.sum(),
                "same_verdict": (moved == known.moved_native).sum(),
            }
        )
    save("native-budgets", table)


STEPS = {step.__name__: step for step in (agreement, repeatability, check, lint, releases, native)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=HERE.parents[1] / "shared/corpus")
    parser.add_argument("--more", type=Path, help="a folder with the games of more-games.csv")
    parser.add_argument("--work", type=Path, help="a folder for the raw rows")
    parser.add_argument("--only", choices=STEPS, action="append")
    parser.add_argument("--loops-of", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.loops_of:
        return print_loops(options.loops_of)
    if not (options.more and options.work):
        parser.error("--more and --work are required")
    options.work.mkdir(parents=True, exist_ok=True)
    folders = {name: options.corpus / name for name in ("games", "stories", "odd")} | {
        "more": options.more
    }
    for name in options.only or STEPS:
        STEPS[name](folders, options.work)
    return None


if __name__ == "__main__":
    main()
