"""Run projects in the editor on the real clock, as a child's computer would."""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path

from throttlecheck.cli.batch import Row, chosen_editor, run_batch
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_run_options,
    check_run_options,
    count,
    script_for,
)
from throttlecheck.cli.words import change_words, counted, end_values, listed
from throttlecheck.errors import SettingsError

_MOST_SECONDS = 3600
_MOST_SLOWDOWN = 100


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--seconds",
        type=float,
        default=10,
        metavar="S",
        help="how long each run lasts (default: 10)",
    )
    add("--knob", action="append", choices=("hidden", "muted", "no-gate"), help="also run under it")
    add(
        "--repeats",
        type=count,
        default=3,
        metavar="N",
        help="reference runs, with a knob (default: 3)",
    )
    add("--cpu-slowdown", type=float, default=1, metavar="X", help="stand for a slower machine")
    add("--headed", action="store_true", help="show the browser's window")
    add(
        "--log",
        type=Path,
        metavar="FILE",
        help="write each frame of the first run as a line of JSON",
    )
    add_editor_options(parser)
    add_run_options(parser, real_clock=True)


def work(job: Job) -> Row:
    from throttlecheck.analysis.knobs import KNOBS
    from throttlecheck.analysis.native import native
    from throttlecheck.files import written_whole
    from throttlecheck.loading import load
    from throttlecheck.trace import trace_line

    options, editor = job.options, chosen_editor(job.options)
    log = job.output(options.log, ".jsonl")
    loaded = load(job.path, editor)
    script = script_for(loaded, options, job.output(options.save_input, ".json"))
    knobs = {name: KNOBS[name] for name in options.knob or ()}
    timing = {name: vars(options)[name] for name in ("seconds", "repeats", "cpu_slowdown")}
    report, first = native(loaded, options.settings, script, editor, knobs=knobs, **timing)
    if log:
        with written_whole(log) as file:
            for frame, work_ms in zip(first.frames, first.work_milliseconds, strict=True):
                line = trace_line(frame, last=frame is first.frames[-1]) | {
                    "work_ms": round(work_ms, 1)
                }
                file.write(json.dumps(line).encode() + b"\n")
    return report


def _run_words(run: Row) -> Iterator[str]:
    rounds = run["rounds"]
    yield f"{counted(run['frames'], 'frame')} at {run['frame_rate']} a second"
    yield "rounds per frame: " + ", ".join(f"{name} {rounds[name]:,.0f}" for name in rounds)
    yield "frames ended by " + ", ".join(
        f"{name} {frames}" for name, frames in run["exits"].items()
    )
    if enders := [
        f"{each['sprite']} ({each['kind']}, {each['frames']})" for each in run["ended_by"]
    ]:
        yield f"redraws asked by {listed(enders)}"


def _names(moved: list[Row]) -> str:
    return listed([f"{each['sprite']}'s {each['field']}" for each in moved]) or "nothing"


def describe(row: Row) -> Iterator[str]:
    first, predicted = row["references"][0], row["predicted"]
    headline, *details = _run_words(first)
    yield f"{row['project']}: {headline}"
    yield from (f"  {line}" for line in details)
    yield from end_values(row["end"])
    throttled = (
        f"{predicted['exits']['redraw']} throttled frames against {first['exits']['redraw']}"
    )
    agreement = f"same exit in {predicted['same_exit']:.0%}"
    yield f"  the engine at {predicted['rounds']} rounds: {throttled}; {agreement}"
    for name, knob in row["knobs"].items():
        references = counted(len(row["references"]), "reference run")
        yield f"  {name}: {knob['verdict']}, against {references}"
        yield from (f"    {line}" for line in _run_words(knob))
        yield from (f"    {change_words(change)}" for change in knob["moved"][:5])
        yield f"    the engine predicts a move in {_names(knob['predicted']['moved'])}"
    if slow := [
        run["frame_rate"]
        for run in (*row["references"], *row["knobs"].values())
        if not run["held_30"]
    ]:
        yield f"  warning: this machine could not hold 30 frames a second (as few as {min(slow)})"


def _moved(row: Row) -> bool:
    return any(knob["moved"] for knob in row["knobs"].values())


def summarise(rows: list[Row]) -> Iterator[str]:
    yield f"{counted(len(rows), 'project')} ran; a knob moved {sum(map(_moved, rows))}."


def main(options: argparse.Namespace) -> int:
    if not 0 < options.seconds <= _MOST_SECONDS:
        raise SettingsError(f"--seconds must be over 0 and at most {_MOST_SECONDS}")
    if not 1 <= options.cpu_slowdown <= _MOST_SLOWDOWN:
        raise SettingsError(f"--cpu-slowdown must be from 1 to {_MOST_SLOWDOWN}")
    # A browser's timer gives a frame every 33 ms, a little over 30 a second.
    options.frames = math.ceil(options.seconds * 1000 / 33)
    check_run_options(options)
    return run_batch(options, work, describe, summarise, _moved)
