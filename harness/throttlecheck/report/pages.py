"""The pages of `diff`, `check`, `native` and the lint's findings, for one project each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from throttlecheck.experiments import knobs
from throttlecheck.experiments.changes import changes
from throttlecheck.linting.sentences import loop_words, question
from throttlecheck.linting.verdict import release_of
from throttlecheck.loopwatch import LoopWatch
from throttlecheck.phrases import counted
from throttlecheck.report import conclusions
from throttlecheck.report.focus import moment_of
from throttlecheck.report.playback import Fault, Playback
from throttlecheck.report.reel import Reel, reel_of, window
from throttlecheck.report.words.check import check_words, knob_words
from throttlecheck.report.words.diff import diff_words
from throttlecheck.report.words.native import native_knob_words, native_words
from throttlecheck.report.words.run import how_much_ran
from throttlecheck.report.words.terminal import Row
from throttlecheck.runners.trial import Trial

if TYPE_CHECKING:
    from throttlecheck.checking.check import CheckResult
    from throttlecheck.diffing.diff import DiffResult
    from throttlecheck.diffing.reference import Reference
    from throttlecheck.linting.findings import Finding
    from throttlecheck.native.run import NativeRun


def title_of(project: str) -> str:
    """With its folder, which is often the pupil's name."""
    return "/".join(PurePath(project).parts[-2:]).lstrip("/")


def _filmed(
    label: str, trial: Trial, kept: range, marked: int | None, loops: LoopWatch | None = None
) -> Reel:
    with trial.start(media=True, loops=loops) as run:
        return reel_of(label, run.frames(kept[-1]), kept, marked)


def diff_page(row: Row, result: DiffResult, reference: Reference) -> bytes:
    asked, difference = result.question, result.difference
    marked = asked.frame if asked else result.frame
    kept = window(reference.settings.frames, marked)
    # A recording's engine can run only as far as the editor's frames have been read.
    frames = (frame for frame, _ in reference.taped_frames())
    theirs = reel_of("editor", frames, kept, marked)
    frames.close()
    ours = reel_of("engine", reference.own_run().frames(kept[-1]), kept, marked)
    places = [place for place in (asked, difference) if place]
    moment = asked and moment_of(reference, asked.frame, result.corrections)
    fault = Fault(
        result.frame if result.frame in kept else None,
        next((place.sprite for place in places if place.sprite), None),
        next(((place.sprite, place.block) for place in places if place.block), (None, None)),
        question=(asked, moment) if asked and moment else None,
    )
    playback = Playback(reference.loaded)
    heading = f"Verdict: {next(diff_words(row))}"
    playback.add(heading, conclusions.diff_details(row), (theirs, ours), fault)
    conclusion = conclusions.diff_conclusion(row)
    return playback.page(title_of(row["project"]), conclusion, how_much_ran(row))


def check_page(row: Row, result: CheckResult, trial: Trial) -> bytes:
    """A section for each knob that moved anything, or else one for the first knob."""
    moved = [name for name, knob in result.knobs.items() if knob.frame] or list(result.knobs)[:1]
    playback, as_saved = Playback(trial.loaded), dict[range, Reel]()

    def rank(name: str) -> tuple[bool, bool]:
        knob = result.knobs[name]
        return not knob.end, knob.cause in ("motion", "hiding", "chance")

    for name in sorted(moved, key=rank):
        knob, kept = result.knobs[name], window(trial.settings.frames, result.knobs[name].frame)
        if kept not in as_saved:
            as_saved[kept] = _filmed("as saved", trial, kept, knob.frame)
        reels = as_saved[kept], _filmed(name, trial.under(knob.settings), kept, knob.frame)
        fault = Fault(knob.frame, knob.first[0].part.sprite if knob.first else None)
        if writer := knob.writer:
            script, value = (writer["sprite"], writer["block"]), writer["wrote"]["field"]
            fault = Fault(knob.frame, writer["sprite"], script, value.partition(" ")[2])
        lines = knob_words(name, row["knobs"][name] | {"reproduce": None})
        playback.add(f"Under {name}: {knob.verdict}", lines, reels, fault)
    conclusion = conclusions.check_conclusion(row)
    return playback.page(title_of(row["project"]), conclusion, check_words(row))


def _first_difference(reels: tuple[Reel, Reel], wanted: set[tuple[str, str]]) -> int | None:
    """The first frame in which one of these sprites' fields differs."""
    for a, b in zip(reels[0].frames, reels[1].frames, strict=False):
        if any((each.part.sprite, each.field) in wanted for each in changes(a, b)):
            return a.number
    return None


def native_page(row: Row, runs: Mapping[str, NativeRun], trial: Trial) -> bytes:
    """The runs must hold the state of every frame."""
    kept = window(trial.settings.frames, None)
    real, *turned = (reel_of(label, run.frames, kept) for label, run in runs.items())
    playback = Playback(trial.loaded)
    for reel in turned:
        knob = row["knobs"][reel.label]
        moved = {(change["sprite"], change["field"]) for change in knob["moved"]}
        writer = knob["predicted"]["writer"] or {}
        sprite = writer.get("sprite") or next((each["sprite"] for each in knob["moved"]), None)
        script = writer.get("sprite"), writer.get("block")
        fault = Fault(_first_difference((real, reel), moved), sprite, script)
        heading = f"Under {reel.label}: {knob['verdict']}"
        playback.add(heading, native_knob_words(knob), (real, reel), fault)
    predicted = _filmed(f"engine, {trial.settings.rounds} rounds", trial, kept, None)
    pairs = zip(real.frames, predicted.frames, strict=False)
    parted = next(((a.number, c.part.sprite) for a, b in pairs for c in changes(a, b)), ())
    playback.add(
        "The real clock and the engine's prediction", [], (real, predicted), Fault(*parted)
    )
    conclusion = conclusions.native_conclusion(row)
    return playback.page(title_of(row["project"]), conclusion, native_words(row))


def findings_page(
    title: str, findings: Sequence[Finding], trials: Sequence[Trial], coverage: float
) -> bytes:
    """A section for each of some confirmed findings."""
    playback = Playback(trials[0].loaded)
    films: dict[tuple[int, range], Reel] = {}
    for finding in findings:
        assert finding.value
        trial = trials[finding.trial]
        kept = window(trial.settings.frames, finding.value.frame)
        if (finding.trial, kept) not in films:
            films[finding.trial, kept] = _filmed("as saved", trial, kept, None)
        as_saved = films[finding.trial, kept]
        if finding.effect == "machine":
            quick = trial.under(knobs.budget(trial.loaded.project, trial.settings))
            other = _filmed("on a faster computer", quick, kept, None)
        else:
            other = _filmed("left to race", trial, kept, None, release_of(finding, trial.settings))
        sprite, kind, name = finding.value.part
        fields = {name or kind, f"{kind} {name}", f"length of list {name}"}
        frame = _first_difference((as_saved, other), {(sprite, field) for field in fields})
        script = finding.sprite, finding.block
        fault = Fault(frame or finding.value.frame, finding.sprite, script, name or kind)
        lines = finding.sentence, f"To ask: {question(finding)}"
        playback.add(loop_words(finding), lines, (as_saved, other), fault)
    conclusion = f"Speed changes what {counted(len(findings), 'loop')} in this project will do."
    return playback.page(title, conclusion, [f"The try ran {coverage:.0%} of its blocks."])
