"""Cut a project that `diff` or `check` flags down to a small one with the same verdict."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.cli.batch import Row, chosen_editor, run_batch
from throttlecheck.cli.jobs import Job, refuse_inputs
from throttlecheck.cli.options import (
    add_editor_options,
    add_run_options,
    check_run_options,
    script_for,
)
from throttlecheck.errors import SettingsError
from throttlecheck.words import counted

if TYPE_CHECKING:
    from throttlecheck.loading import Loaded

_MOST_TELLING_FIRST = ("muted", "hidden", "budget", "no-gate", "paced")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o", dest="copy", type=Path, metavar="FILE", help="default: NAME-small.sb3, in this folder"
    )
    add("--knob", metavar="NAME", help="keep `check`'s verdict under this knob, with no browser")
    add_editor_options(parser)
    add_run_options(parser)


def _flag(loaded: Loaded, options: argparse.Namespace) -> tuple[Row, Callable[[Loaded], bool]]:
    """What is flagged, and the test for it. The player plays each smaller project afresh."""
    from throttlecheck import api

    given = options.settings, options.script

    def diff(candidate: Loaded) -> str:
        return api.diff(candidate, *given, editor=chosen_editor(options)).verdict

    def moves(candidate: Loaded, knob: str) -> bool:
        return bool(api.check(candidate, *given, knobs=[knob], explain=False).knobs[knob].end)

    if not options.knob and (verdict := diff(loaded)) != "match":
        return {"verdict": verdict, "knob": None}, lambda candidate: diff(candidate) == verdict
    knobs = [options.knob] if options.knob else _MOST_TELLING_FIRST
    knob = next((each for each in knobs if moves(loaded, each)), None)
    if knob is None:
        who = f"the knob {options.knob} does not flag" if options.knob else "nothing flags"
        raise SettingsError(f"{who} it with these options, so there is no verdict to keep")
    return {"verdict": "rate-sensitive", "knob": knob}, lambda candidate: moves(candidate, knob)


def work(job: Job) -> Row:
    from tqdm import tqdm

    from throttlecheck.analysis.shrink import shrink, size_in_blocks
    from throttlecheck.files import write_whole
    from throttlecheck.loading import load

    options, loaded = job.options, load(job.path)
    copy = job.output(options.copy, ".sb3") or Path(f"{job.name}-small.sb3")
    refuse_inputs(copy, job.inputs)
    script_for(loaded, options, None)
    flagged, holds = _flag(loaded, options)
    named = {*options.hide, *options.mute}

    def still_flagged(candidate: Loaded) -> bool:
        progress.update()
        return named <= {sprite.name for sprite in candidate.project.sprites} and holds(candidate)

    with closing(tqdm(unit=" tries", leave=False, disable=not job.alone)) as progress:
        small = shrink(loaded, still_flagged)
    write_whole(copy, small.project.archive.content)
    script_for(small, options, job.output(options.save_input, ".json"))
    sizes = {
        "blocks_before": size_in_blocks(loaded.project),
        "blocks": size_in_blocks(small.project),
    }
    return flagged | sizes | {"copy": str(copy)}


def describe(row: Row) -> Iterator[str]:
    verdict = (
        f"rate-sensitive under {row['knob']}" if row["knob"] else f"`{row['verdict']}` in diff"
    )
    sizes = f"{row['blocks']:,} of {counted(row['blocks_before'], 'block')}"
    yield f"{row['project']}: {row['copy']} keeps {sizes}, and is still {verdict}"


def main(options: argparse.Namespace) -> int:
    from throttlecheck.analysis.knobs import knob_named

    check_run_options(options)
    if options.knob:
        knob_named(options.knob)
    return run_batch(options, work, describe, lambda rows: ())
