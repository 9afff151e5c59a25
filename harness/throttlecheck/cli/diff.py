"""Compare the engine with the real editor, or with a recording of it, frame by frame."""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job, as_row
from throttlecheck.cli.options import (
    RUN_OPTIONS,
    add_editor_options,
    add_limit_options,
    add_page_option,
    add_run_options,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.cli.real_clock import (
    REAL_CLOCK_OPTIONS,
    add_real_clock_options,
    settle_real_clock,
)
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted
from throttlecheck.recordings import is_recording
from throttlecheck.report.words.diff import against_words, diff_words
from throttlecheck.report.words.terminal import under_project
from throttlecheck.runners.choice import runner_for
from throttlecheck.system.files import write_whole

_SAVED_FILES = (
    "editor.jsonl",
    "engine.jsonl",
    "engine-on-tape.jsonl",
    "inputs.json",
    "editor.png",
    "run.recording",
)
_ONLY_IN_LOCKSTEP = (
    "against",
    "frames",
    "rounds",
    "computer",
    "clock",
    "warp_budget",
    "warp_ends_frame",
    "sounds_wait",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    help_text = "save the traces, the inputs and the editor's screenshot, in a folder per project"
    parser.add_argument("--out", type=Path, metavar="DIR", help=help_text)
    help_text = "compare this trace with the editor, in place of the engine's"
    parser.add_argument("--against", type=Path, metavar="TRACE", help=help_text)
    help_text = "record the editor on its own clock, and replay that"
    parser.add_argument("--real-clock", action="store_true", help=help_text)
    add_real_clock_options(parser)
    add_page_option(parser)
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser)


def _against(job: Job) -> Row:
    from throttlecheck.diffing.against import against, read_trace

    trace, loaded = read_trace(job.options.traces[job.project]), job.load()
    if late := job.options.frames and [each for each in trace if each > job.options.frames]:
        raise SettingsError(f"the trace has frame {late[0]}, which is past --frames")
    settings = replace(job.options.settings, frames=max(trace))
    with runner_for(job.editor).start(
        loaded, settings, job.script(loaded, settings), media=True
    ) as run:
        difference, fields = against(run, trace)
    return {
        "verdict": "differs" if difference else "match",
        "frame": difference and difference.frame,
        "difference": difference and asdict(difference),
        "fields": fields,
        "frames": len(trace),
    }


def _replay(job: Job) -> Row:
    from throttlecheck import api

    options, recording = job.options, job.content
    if not is_recording(recording):
        loaded = job.load()
        given = loaded, options.settings, job.script(loaded)
        timing = {name: vars(options)[name] for name in ("seconds", "cpu_slowdown")}
        recording = api.record(*given, editor=job.editor, **timing)
    elif options.not_for_recordings:
        name = options.not_for_recordings[0].replace("_", "-")
        raise SettingsError(f"--{name} does nothing to a recording; leave it out")
    out = job.outputs.get("--out")
    if out and options.real_clock:
        write_whole(out / "run.recording", recording)
    result = api.diff(recording, options.settings, out=out)
    row = as_row(job.project, result.to_json())
    if page := job.outputs.get("--html"):
        from throttlecheck.diffing.recorded import Recorded
        from throttlecheck.report.pages import diff_page

        write_whole(page, diff_page(row, result, Recorded(recording, options.settings.sensing)))
    return row


def work(job: Job) -> Row:
    from throttlecheck import api

    if job.options.real_clock or is_recording(job.content):
        return _replay(job)
    loaded = job.load()
    given = loaded, job.options.settings, job.script(loaded)
    result = api.diff(*given, editor=job.editor, out=job.outputs.get("--out"))
    job.on_summary(result.summary)
    row = as_row(job.project, result.to_json())
    if page := job.outputs.get("--html"):
        from throttlecheck.diffing.lockstep import Lockstep
        from throttlecheck.report.pages import diff_page

        assert job.editor
        write_whole(page, diff_page(row, result, Lockstep(*given, job.editor)))
    return row


def describe(row: Row) -> Iterator[str]:
    return under_project(row, against_words(row) if "fields" in row else diff_words(row))


def summarise(rows: list[Row]) -> Iterator[str]:
    from statistics import median

    verdicts = Counter(row["verdict"] for row in rows).most_common()
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts)
    yield f"{counted(len(rows), 'project')}: {tally}."
    if "coverage" in rows[0]:
        yield f"In the median project, {median(row['coverage'] for row in rows):.0%} of blocks ran."


def main(options: argparse.Namespace) -> int:
    if options.against:
        refuse(options, ["out", "html", "sensing"], "with --against")
    fixed = {*RUN_OPTIONS, "release", "gui", "real_clock"} - {"sensing"}
    options.not_for_recordings = sorted(name for name in fixed if vars(options)[name])
    if options.real_clock:
        refuse(options, _ONLY_IN_LOCKSTEP, "with --real-clock")
        settle_real_clock(options, replays=True)
    else:
        refuse(options, REAL_CLOCK_OPTIONS, "without --real-clock")
        settle_options(options, needs_editor=True)
    call = Call(options, recordings=not options.against)
    if options.against:
        traces = call.inputs_for_each(options.against, ".jsonl")
        options.traces = dict(zip(map(str, call.paths), traces, strict=True))
    call.claim_each("--html", options.html, ".html")
    for folder, name in product(call.claim_each("--out", options.out, ""), _SAVED_FILES):
        call.claim("--out", folder / name)
    return run_batch(
        call,
        _against if options.against else work,
        describe,
        summarise,
        lambda row: row["verdict"] in ("gate", "semantics", "differs"),
    )
