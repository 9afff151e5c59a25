"""Finds by running which loops will behave differently in plain Scratch.

One run as saved watches every loop that could build on something. Each that made a free pass which
changed something is then unthrottled in a run of its own. A loop is harmless only once all of its
suspect writes have been tried in that way.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.errors import SettingsError
from throttlecheck.linting.findings import CONFIRMED, HARMLESS, UNCHECKED, UNTRIED, Finding, Write
from throttlecheck.linting.history import History, history_of
from throttlecheck.linting.lint import all_loops, worth_reporting
from throttlecheck.linting.metronome import has_metronome
from throttlecheck.linting.probe import Probe, site_of
from throttlecheck.linting.racing import Loop
from throttlecheck.linting.verdict import verdict
from throttlecheck.loopwatch import LoopWatch
from throttlecheck.project.model import Project
from throttlecheck.runners.summary import Summary, caveats_of
from throttlecheck.runners.trial import Trial


def _inner_loops(outer: Finding, loops: Sequence[Finding], project: Project) -> list[Finding]:
    sprite, first = outer.locate(project)
    inside = {(sprite.name, block.id) for block in sprite.walk(first)}
    return [each for each in loops if (each.sprite, each.block) in inside]


def _is_echo(loop: Finding, loops: Sequence[Finding], project: Project) -> bool:
    """Of nested loops, one is to blame: the innermost, unless that only counts out a stretch."""
    confirmed = [each for each in loops if each.confirmed]
    if loop.is_counted and any(_inner_loops(each, [loop], project) for each in confirmed):
        return True
    return any(
        not each.is_counted and (loop.piled is None or loop.piled in each.piles)
        for each in _inner_loops(loop, confirmed, project)
    )


def _was_tried(write: Write, loop: Loop, saved: History, raced: History | None) -> bool:
    """It is not enough that the block ran. It may have added 0, or run only in passes that drew.
    Or another script may have ended its touch before the extra rounds began, this time."""
    if write[:2] not in saved.blocks_run:
        return False
    # With no free pass at all, the loop paces itself, or one pass outlasts the run.
    if not write.parts or not any(each.passes for each in loop.visits):
        return True
    places = [at for at, part in enumerate(loop.finding.piles) if part in write.parts]
    if raced is None or write.limits_itself or loop.has_long_passes:
        return any(each.changes[at] for each in loop.visits for at in places)
    return any(each.extra_changes[at] for each in raced.visits for at in places)


def _judge(loops: list[Finding], trial: Trial, number: int) -> tuple[list[Finding], History]:
    """Confirms what this play can, and crosses off the suspect writes that it tried."""
    project = trial.loaded.project
    watched = [each for each in loops if (each.piles or each.counts_passes) and not each.confirmed]
    parts = {part for each in watched for part in each.piles}
    saved = history_of(trial, parts, LoopWatch(tuple(map(site_of, watched))) if watched else None)
    # A stage that ends every frame on purpose lends no time: it is the clock.
    tick = has_metronome(project) and (project.stage.name, "effect")
    is_clocked = all(tick in frame.requests or frame.exit == "idle" for frame in saved.frames)
    visits = defaultdict(list)
    for visit in saved.visits:
        if tick not in saved.frames[visit.frame - 1].requests:
            visits[watched[visit.site]].append(visit)
    unknown = caveats_of(project, saved.blocks_run)["unknown_reached"]

    def judged(finding: Finding) -> tuple[Finding, Finding | None]:
        """With what was tried crossed off; and as confirmed, if it is."""
        loop = Loop(project, finding, visits[finding])
        probe = Probe(loop, trial, saved) if loop.is_suspect() else None
        start = finding.block if finding.kind == "loop" else finding.locate(project)[1]
        raced = probe.raced if probe else None
        # A write in a custom block may have run for another caller.
        began = (finding.sprite, start) in saved.blocks_run
        tried = {
            each for each in finding.suspects if began and _was_tried(each, loop, saved, raced)
        }
        left = [each for each in finding.suspects if each not in tried]
        left += probe.entrances_missed() if probe else ()
        noted = replace(
            finding,
            reached=bool(finding.reached) or began,
            suspects=() if tick and is_clocked else tuple(dict.fromkeys(left)),
            read_elsewhere=finding.read_elsewhere or (probe.read_elsewhere() if probe else None),
        )
        if not (found := probe and verdict(probe)):
            return noted, None
        # Any block that we cannot run might have ended the frames in which it raced.
        if doubts := found.unknown_opcodes or (tuple(unknown) if found.effect == "machine" else ()):
            return replace(noted, status=UNCHECKED, unknown_opcodes=doubts), None
        return noted, replace(found, reached=True, trial=number)

    pairs = [(each, None) if each.confirmed else judged(each) for each in loops]
    verdicts = [found or noted for noted, found in pairs]
    return [
        found if found and not _is_echo(found, verdicts, project) else noted
        for noted, found in pairs
    ], saved


def _settled(
    loop: Finding, loops: Sequence[Finding], project: Project, ran: Collection[tuple[str, str]]
) -> Finding:
    if loop.status in (CONFIRMED, UNCHECKED):
        return loop
    # Of nested loops, the innermost that is reported answers for a write.
    inner = _inner_loops(loop, loops, project) if loop.suspects or loop.read_elsewhere else ()
    taken = {write.block for each in inner for write in each.suspects}
    if any(each.confirmed for each in inner):
        sprite = loop.locate(project)[0]
        starts = (each.locate(project)[1] for each in inner if each.confirmed)
        taken.update(block.id for first in starts for block in sprite.walk(first))
    left = (each for each in loop.suspects if each.parts or each[:2] not in ran)
    suspects = tuple(each for each in left if each.block not in taken)
    if loop.unknown_opcodes and (suspects or loop.listed):
        return replace(loop, status=UNCHECKED)
    is_unreached = loop.listed and not loop.reached and not has_metronome(project)
    is_read = loop.read_elsewhere and not any(
        each.confirmed or each.read_elsewhere for each in inner
    )
    is_untried = suspects or is_unreached or is_read
    return replace(loop, status=UNTRIED if is_untried else HARMLESS, suspects=suspects)


class Confirmation(NamedTuple):
    loops: list[Finding]
    summary: Summary
    """Of the runs as saved."""


def confirm(loops: Iterable[Finding], *trials: Trial) -> Confirmation:
    """Gives each loop its status. With several runs, the first to confirm a loop decides."""
    if trials[0].settings.computer:
        raise SettingsError("the lint chooses its own computers; leave the computer out")
    loops, ran, notes = list(loops), set[tuple[str, str]](), set[str]()
    exits: Counter[str] = Counter()
    for number, trial in enumerate(trials):
        loops, saved = _judge(loops, trial, number)
        ran.update(saved.blocks_run)
        notes.update(saved.notes)
        exits.update(frame.exit for frame in saved.frames)
    project = trials[0].loaded.project
    settled = [_settled(each, loops, project, ran) for each in loops]
    return Confirmation(settled, Summary.of(project, ran, exits, notes))


def confirmed_findings(*trials: Trial, everything: bool = False) -> Confirmation:
    """The confirmed loops, those that could not be cleared, and what the plain lint lists."""
    loops, summary = confirm(all_loops(trials[0].loaded.project), *trials)
    return Confirmation(worth_reporting(loops, everything), summary)
