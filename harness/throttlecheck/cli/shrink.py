"""Cut a project that `diff` or `check` flags down to a small one with the same verdict."""

import argparse
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.batch.progress import progress_bar
from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_run_options,
    asks_for_editor,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted

if TYPE_CHECKING:
    from throttlecheck.runners.loading import LoadedProject

_MOST_TELLING_FIRST = ("muted", "hidden", "budget", "no-gate", "paced")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o", dest="copy", type=Path, metavar="FILE", help="default: NAME-small.sb3, in this folder"
    )
    add("--knob", metavar="NAME", help="keep `check`'s verdict under this knob, with no browser")
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser, usual=3600)


def _flag(
    loaded: LoadedProject, options: argparse.Namespace
) -> tuple[Row, Callable[[LoadedProject], bool]]:
    """What is flagged, and the test for it. The player plays each smaller project afresh."""
    from throttlecheck import api

    given = options.settings, options.script
    verdicts: dict[str, str] = {}

    def diff(candidate: LoadedProject) -> str:
        return api.diff(candidate, *given, editor=options.chosen_editor.shared()).verdict

    def moves(candidate: LoadedProject, knob: str) -> bool:
        result = api.check(candidate, *given, knobs=[knob], explain=False).knobs[knob]
        verdicts[knob] = result.verdict
        return bool(result.end)

    if not options.knob and (verdict := diff(loaded)) != "match":
        return {"verdict": verdict, "knob": None}, lambda candidate: diff(candidate) == verdict
    knobs = [options.knob] if options.knob else _MOST_TELLING_FIRST
    knob = next((each for each in knobs if moves(loaded, each)), None)
    if knob is None:
        who = f"the knob {options.knob} does not flag" if options.knob else "nothing flags"
        raise SettingsError(f"{who} it with these options, so there is no verdict to keep")
    return {"verdict": verdicts[knob], "knob": knob}, lambda candidate: moves(candidate, knob)


def work(job: Job) -> Row:
    from throttlecheck.batch.copies import refuse_to_replace, write_copy
    from throttlecheck.shrinking.shrink import shrink, size_in_blocks

    options, loaded, copy = job.options, job.load(), job.outputs["-o"]
    refuse_to_replace(copy)
    flagged, holds = _flag(loaded, options)
    named = options.settings.sprites_named
    tries = iter(progress_bar(itertools.count(), None if options.is_alone else 1, " tries"))

    def still_flagged(candidate: LoadedProject) -> bool:
        next(tries)
        return named <= {sprite.name for sprite in candidate.project.sprites} and holds(candidate)

    small = shrink(loaded, still_flagged)
    write_copy(copy, small.project.archive.content)
    job.script(small)
    sizes = {
        "blocks_before": size_in_blocks(loaded.project),
        "blocks": size_in_blocks(small.project),
    }
    return flagged | sizes | {"copy": str(copy)}


def describe(row: Row) -> Iterator[str]:
    verdict = (
        f"{row['verdict']} under {row['knob']}" if row["knob"] else f"`{row['verdict']}` in diff"
    )
    sizes = f"{row['blocks']:,} of {counted(row['blocks_before'], 'block')}"
    yield f"{row['project']}: {row['copy']} keeps {sizes}, and is still {verdict}"


def main(options: argparse.Namespace) -> int:
    from throttlecheck.experiments.knobs import knob_named

    if options.knob:
        knob_named(options.knob)
        if asks_for_editor(options):
            raise SettingsError("--knob needs no browser; leave --gui and your own pins out")
    settle_options(options, needs_editor=not options.knob)
    call = Call(options)
    with call.writing_copies(options.copy or Path(), ".sb3" if options.copy else "-small.sb3"):
        return run_batch(call, work, describe, lambda rows: ())
