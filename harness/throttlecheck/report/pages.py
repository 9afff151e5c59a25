"""The pages of `diff`, `check`, `native` and the lint's findings, for one project each."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from throttlecheck.experiments.changes import changes, reading_of
from throttlecheck.experiments.commands import RunCommands
from throttlecheck.experiments.comparisons import Comparison
from throttlecheck.experiments.readings import DATA, Reading, same
from throttlecheck.linting.sentences import answer, loop_words, question
from throttlecheck.phrases import counted, listed
from throttlecheck.report import conclusions
from throttlecheck.report.focus import moment_of
from throttlecheck.report.playback import Fault, Link, Playback, RunsPage
from throttlecheck.report.readouts import in_step
from throttlecheck.report.reel import Reel, reel_of, window
from throttlecheck.report.words.check import check_words, knob_words
from throttlecheck.report.words.diff import diff_words
from throttlecheck.report.words.native import MOST_MOVED, native_knob_words, native_words
from throttlecheck.report.words.run import how_much_ran
from throttlecheck.report.words.terminal import Row, typeable
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings

if TYPE_CHECKING:
    from throttlecheck.checking.check import CheckResult
    from throttlecheck.diffing.diff import DiffResult
    from throttlecheck.diffing.reference import Reference
    from throttlecheck.linting.findings import Finding
    from throttlecheck.native.run import NativeRun


def title_of(project: str) -> str:
    """With its folder, which is often the pupil's name."""
    return "/".join(PurePath(project).parts[-2:]).lstrip("/")


def how_it_was_run(settings: Settings, where: str, commands: RunCommands | None = None) -> str:
    script = commands and commands.input
    player = f"the input script {script}" if script else f"the player {settings.player}"
    return (
        f"It was run {where}, as Scratch {settings.release}, for "
        f"{counted(settings.frames, 'frame')}{f' with {player}' if commands else ''}. "
        f"The seed was {settings.seed}, the budget {settings.budget_words}, "
        f"and the sensing {settings.sensing}."
    )


def _runner_words(trial: Trial) -> str:
    return "in the engine" if trial.runner is ENGINE else "in the editor"


def _filmed(
    label: str,
    trial: Trial,
    kept: Sequence[int],
    marked: int | None = None,
    readings: Iterable[Reading] = (),
) -> Reel:
    with trial.start(media=True) as run:
        return reel_of(label, run.frames(kept[-1]), kept, marked, readings)


def _labelled(
    labels: Sequence[str], found: Comparison | None, commands: RunCommands, when: str = ""
) -> dict[str, str]:
    sides = f"{labels[0]}{when}", f"{labels[1]}{when}"
    pair = found.reproduce(sides, commands) if found else {}
    return {label: typeable(command) for label, command in pair.items()}


def diff_page(
    row: Row, result: DiffResult, reference: Reference, links: Sequence[Link] = ()
) -> bytes:
    asked, difference = result.question, result.difference
    marked = asked.frame if asked else result.frame
    kept = window(reference.settings.frames, marked, result.frame)
    # A recording's engine can run only as far as the editor's frames have been read.
    frames = (frame for frame, _ in reference.taped_frames())
    theirs = reel_of("editor", frames, kept, marked)
    frames.close()
    ours = reel_of("engine", reference.own_run().frames(kept[-1]), kept, marked)
    places = [place for place in (asked, difference) if place]
    moment = asked and moment_of(reference, asked.frame, result.corrections)
    fault = Fault(
        result.frame,
        next((place.sprite for place in places if place.sprite), None),
        next(((place.sprite, place.block) for place in places if place.block), (None, None)),
        question=(asked, moment) if asked and moment else None,
        stated=places,
    )
    playback = Playback(reference.loaded)
    heading = f"Verdict: {next(diff_words(row))}"
    playback.add(heading, conclusions.diff_details(row), (theirs, ours), fault)
    conclusion = conclusions.diff_conclusion(row)
    how = how_it_was_run(reference.settings, "in the editor and in the engine")
    details = how, *how_much_ran(row)
    return playback.page(title_of(row["project"]), conclusion, details).render(links)


def check_page(
    row: Row, result: CheckResult, trial: Trial, commands: RunCommands, links: Sequence[Link] = ()
) -> bytes:
    """A section for each knob that moved anything, or else one for the first knob."""
    playback, as_saved = Playback(trial.loaded), dict[tuple[Any, ...], Reel]()
    quoted = {
        name: [each.quoted.reading for each in (knob.at_first, knob.at_end) if each]
        for name, knob in result.knobs.items()
    }
    for name in conclusions.knobs_by_weight(row) or list(result.knobs)[:1]:
        knob, labels = result.knobs[name], ("as saved", name)
        kept = tuple(window(trial.settings.frames, knob.frame))
        usual = trial.under(knob.at_first.quoted.settings[0]) if knob.at_first else trial
        if (key := (kept, usual.settings)) not in as_saved:
            as_saved[key] = _filmed(labels[0], usual, kept, knob.frame, chain(*quoted.values()))
        turned = _filmed(name, trial.under(knob.settings), kept, knob.frame, quoted[name])
        writer = knob.writer or knob.end_writer or {}
        script = writer.get("sprite"), writer.get("block")
        sprite = writer.get("sprite") or next((each.part.sprite for each in knob.first), None)
        first, end = (each and each.quoted for each in (knob.at_first, knob.at_end))
        racers = [
            (each["sprite"], each["script"]) for each in (knob.race.scripts if knob.race else ())
        ]
        playback.add(
            f"Under {name}: {knob.verdict}",
            knob_words(name, row["knobs"][name] | {"reproduce": None, "end_reproduce": None}),
            (as_saved[key], turned),
            Fault(knob.frame, sprite, script, quoted[name], other_scripts=racers),
            _labelled(labels, first, commands, ", to the first difference")
            | _labelled(labels, end, commands, ", to the end"),
        )
    details = [how_it_was_run(trial.settings, _runner_words(trial), commands), *check_words(row)]
    if any(
        knob.end_cause == "throttle" for name, knob in result.knobs.items() if name != "no-gate"
    ):
        fix = shlex.join(["throttlecheck", "lint", commands.path, "--fix", "-o", "repaired.sb3"])
        details.append(f"To look for a repair: {typeable(fix)}")
    conclusion = conclusions.check_conclusion(row)
    return playback.page(title_of(row["project"]), conclusion, details).render(links)


def _first_difference(reels: tuple[Reel, Reel], readings: Iterable[Reading]) -> int | None:
    """Of the kept frames, the first in which one of the quoted values differs."""
    series = [in_step(*(reel.quoted[each] for reel in reels)) for each in readings]
    for at, frame in enumerate(reels[0].frames):
        if not all(same(*values[at]) for values in series):
            return frame.number
    return None


def native_page(row: Row, runs: Mapping[str, NativeRun], trial: Trial) -> bytes:
    """The runs must hold the state of every frame."""
    quoted = {
        name: [reading_of(each["sprite"], each["field"]) for each in knob["moved"][:MOST_MOVED]]
        for name, knob in row["knobs"].items()
    }
    readings = list(chain(*quoted.values()))
    real, *turned = (
        reel_of(label, run.frames, window(len(run.frames)), None, readings)
        for label, run in runs.items()
    )
    playback = Playback(trial.loaded)
    for reel in turned:
        knob = row["knobs"][reel.label]
        writer = knob["predicted"]["writer"] or {}
        sprite = writer.get("sprite") or next((each["sprite"] for each in knob["moved"]), None)
        script = writer.get("sprite"), writer.get("block")
        other, frames = real, runs[reel.label].without_knob
        if frames:
            other = reel_of("engine, without it", frames, window(len(frames)), None, readings)
        frame = _first_difference((other, reel), quoted[reel.label])
        heading = f"Under {reel.label}: {knob['verdict']}"
        fault = Fault(frame, sprite, script, quoted[reel.label])
        playback.add(heading, native_knob_words(knob), (other, reel), fault)
    kept = [frame.number for frame in real.frames]
    predicted = _filmed(f"engine, {trial.settings.budget_words}", trial, kept)
    pairs = zip(real.frames, predicted.frames, strict=False)
    parted = next(((a.number, c.part.sprite) for a, b in pairs for c in changes(a, b)), ())
    playback.add(
        "The real clock and the engine's prediction", [], (real, predicted), Fault(*parted)
    )
    how = how_it_was_run(replace(trial.settings, frames=kept[-1]), "in the editor on its own clock")
    conclusion = conclusions.native_conclusion(row)
    return playback.page(title_of(row["project"]), conclusion, (how, *native_words(row))).render()


def _labels(finding: Finding) -> tuple[str, str]:
    assert finding.value
    if finding.effect == "machine":
        return "on a slow computer", "on a typical computer"
    hidden = finding.value.hidden
    return "as saved", f"{listed(hidden, 2)} hidden" if hidden else "left to race"


def findings_page(
    title: str,
    findings: Sequence[Finding],
    trials: Sequence[Trial],
    commands: Mapping[int, RunCommands],
    coverage: float,
) -> RunsPage:
    """A section for each of some confirmed findings. `commands` are by a trial's number."""
    playback = Playback(trials[0].loaded)
    readings = [each.value.comparison.reading for each in findings if each.value]
    films: dict[tuple[Any, ...], Reel] = {}
    for finding in findings:
        assert finding.value
        trial, value = trials[finding.trial], finding.value.comparison
        later = finding.caught_up and finding.caught_up.frame
        kept = tuple(window(trial.settings.frames, value.frame, later))
        labels = _labels(finding)
        keys = [(finding.trial, kept, settings) for settings in value.settings]
        for key, label, settings in zip(keys, labels, value.settings, strict=True):
            if key not in films:
                films[key] = _filmed(label, trial.under(settings), kept, value.frame, readings)
        reels, quoted = (films[keys[0]], films[keys[1]]), [value.reading]
        pose = value.reading.part.kind not in DATA and value.reading.part.sprite
        place = pose or finding.sprite, (finding.sprite, finding.block)
        fault = Fault(_first_difference(reels, quoted), *place, quoted, value.frame)
        lines = finding.sentence, f"To ask: {question(finding)}", f"The answer: {answer(finding)}"
        repeats = _labelled(labels, value, commands[finding.trial])
        playback.add(loop_words(finding), lines, reels, fault, repeats)
    played = dict.fromkeys(each.trial for each in findings)
    details = [
        *(
            how_it_was_run(trials[at].settings, _runner_words(trials[at]), commands[at])
            for at in played
        ),
        f"All {counted(len(trials), 'play')} together ran {coverage:.0%} of its blocks."
        if trials[1:]
        else f"That ran {coverage:.0%} of its blocks.",
    ]
    conclusion = f"Speed changes what {counted(len(findings), 'loop')} in this project will do."
    return playback.page(title, conclusion, details)
