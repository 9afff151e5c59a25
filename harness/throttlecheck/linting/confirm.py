"""Finds by running which loops will behave differently in plain Scratch.

One run as saved watches every loop that could build on something. Each that made a free pass which
changed something is then judged in a run of its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.linting.findings import Finding
from throttlecheck.linting.history import History, history_of
from throttlecheck.linting.lint import all_loops, worth_reporting
from throttlecheck.linting.metronome import has_metronome
from throttlecheck.linting.verdict import Case, site_of
from throttlecheck.loopwatch import LoopWatch
from throttlecheck.project.model import Project
from throttlecheck.runners.summary import Summary
from throttlecheck.runners.trial import Trial


def _is_echo(outer: Finding, loops: Sequence[Finding], project: Project) -> bool:
    """A loop that holds a confirmed one is not to blame for the same value."""
    if outer.value is None:
        return False
    sprite, first = outer.locate(project)
    inside = {(sprite.name, block.id) for block in sprite.walk(first)}
    return any(
        each.value and (each.sprite, each.block) in inside and outer.value.part in each.piles
        for each in loops
    )


def _confirm(loops: list[Finding], trial: Trial) -> tuple[list[Finding], History]:
    project = trial.loaded.project
    watched = [each for each in loops if each.piles and not each.is_counted and not each.confirmed]
    parts = {part for each in watched for part in each.piles}
    saved = history_of(trial, parts, LoopWatch(tuple(map(site_of, watched))) if watched else None)
    # A stage that ends every frame on purpose lends no time: it is the clock.
    tick = has_metronome(project) and (project.stage.name, "effect")
    visits = defaultdict(list)
    for visit in saved.visits:
        if tick not in saved.frames[visit.frame - 1].requests:
            visits[watched[visit.site]].append(visit)

    def cleared(loop: Finding) -> Finding:
        start = loop.block if loop.kind == "loop" else loop.locate(project)[1]
        is_reached = loop.reached or (loop.sprite, start) in saved.blocks_run
        return replace(loop, confirmed=bool(loop.confirmed), reached=is_reached)

    def judged(loop: Finding) -> Finding:
        case = Case(cleared(loop), trial, saved, visits[loop])
        return case.verdict() if case.is_suspect() else cleared(loop)

    verdicts = list(map(judged, loops))
    return [
        cleared(loop) if _is_echo(verdict, verdicts, project) else verdict
        for loop, verdict in zip(loops, verdicts, strict=True)
    ], saved


class Confirmation(NamedTuple):
    loops: list[Finding]
    summary: Summary
    """Of the runs as saved."""


def confirm(loops: Iterable[Finding], *trials: Trial) -> Confirmation:
    """Gives each loop its verdict. With several runs, the first to confirm a loop decides."""
    loops, ran, notes = list(loops), set[tuple[str, str]](), set[str]()
    exits: Counter[str] = Counter()
    for number, trial in enumerate(trials):
        loops = [each if each.confirmed else replace(each, trial=number) for each in loops]
        loops, saved = _confirm(loops, trial)
        ran.update(saved.blocks_run)
        notes.update(saved.notes)
        exits.update(frame.exit for frame in saved.frames)
    return Confirmation(loops, Summary.of(trials[0].loaded.project, ran, exits, notes))


def confirmed_findings(*trials: Trial, everything: bool = False) -> Confirmation:
    """The confirmed loops, and then what the plain lint lists besides."""
    loops, summary = confirm(all_loops(trials[0].loaded.project), *trials)
    return Confirmation(worth_reporting(loops, everything), summary)
