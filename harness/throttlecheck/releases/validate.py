"""Does a project run differently in another Scratch release?"""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from throttlecheck.diffing.compare import first_mismatch, request_mismatches
from throttlecheck.diffing.diff import DiffResult, diff
from throttlecheck.diffing.difference import Describer, Difference
from throttlecheck.diffing.lockstep import Lockstep
from throttlecheck.diffing.recorded import Recorded
from throttlecheck.editor.browser import Editor
from throttlecheck.errors import EditorError
from throttlecheck.inputs import InputScript
from throttlecheck.native.run import run_natively
from throttlecheck.releases.constants import CONSTANTS, measure_constants
from throttlecheck.releases.probes.probe import INPUT, Probe
from throttlecheck.runners.editor import EditorRunner
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.settings import Settings
from throttlecheck.trace import json_value

Outcome = dict[str, Any]

_REAL_SECONDS = 1


def outcome_of(
    difference: Difference | None, question: Difference | None, sides: tuple[str, str]
) -> Outcome:
    """`sides` names what the differences call `editor` and `engine`."""
    return {
        "outcome": "changed" if difference else "unchanged",
        "frame": difference and difference.frame,
        "difference": difference and asdict(difference),
        "question": difference and question and asdict(question),
        "sides": sides,
    }


def compare(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    old: Editor,
    new: Editor,
    every_answer: bool = False,
) -> Outcome:
    """Editor against editor. A project that only the new release fails on has changed.

    With `every_answer`, so has one whose renderer answers otherwise, even to no effect.
    """
    describer = Describer(loaded.project)
    sides = old.release.name, new.release.name
    question, number, given = None, 0, (loaded, settings, script)
    with EditorRunner(old).start(*given, tape=True, media=True) as before:
        frames_before = before.taped_frames(settings.frames)
        try:
            with EditorRunner(new).start(*given, tape=True, media=True) as after:
                for frame_after, tape_after in after.taped_frames(settings.frames):
                    frame, tape = next(frames_before)
                    number = frame.number
                    describer.learn(frame)
                    answered = describer.other_answer(number, tape, tape_after)
                    question = question or answered
                    # Other requests lead to another state, so they come first, as the cause.
                    requests = () if answered else request_mismatches(frame, frame_after)
                    if found := next(iter(requests), None) or first_mismatch(frame, frame_after):
                        return outcome_of(describer.mismatch(frame_after, found), question, sides)
                    if every_answer and (
                        asked := answered or describer.other_question(number, tape, tape_after)
                    ):
                        return outcome_of(asked, None, sides)
        except EditorError as error:
            failure = str(error)
        else:
            return outcome_of(None, None, sides)
    # If the old release fails as well, this raises, and the file is simply unusable.
    with EditorRunner(old).start(*given) as again:
        again.run_to(settings.frames)
    return outcome_of(Difference(number + 1, "the run", "works", failure), None, sides)


def validate(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    editor: Editor,
    reference: Editor,
    every_answer: bool = False,
) -> Outcome:
    """The engine stands for the rules. Where it differs, the reference release tells a change in
    Scratch from an error of ours."""
    try:
        result = diff(Lockstep(loaded, settings, script, editor))
    except EditorError:
        verdict = None
    else:
        verdict = result.verdict
        agrees = not every_answer or all(each["agreed"] == each["asked"] for each in result.answers)
        if verdict == "match" and agrees:
            return outcome_of(None, None, (editor.release.name, "engine")) | {"verdict": verdict}
    compared = compare(loaded, settings, script, reference, editor, every_answer)
    return compared | {"verdict": verdict}


def _case(probe: Probe, loaded: LoadedProject, difference: Mapping[str, Any]) -> str | None:
    """What the probe was trying where it differs."""
    item = re.fullmatch(r"item (\d+) of list (.*)", difference["field"])
    if item and item[2] in probe.cases:
        return probe.cases[item[2]][int(item[1]) - 1]
    with ENGINE.start(loaded, probe.settings, probe.script) as run:
        targets = run.run_to(difference["frame"]).targets
    own = next((each.variables for each in targets if each.name == difference["sprite"]), {})
    return f"{difference['sprite']} ({json_value(own[INPUT])!r})" if INPUT in own else None


def try_probe(probe: Probe, old: Editor | None, new: Editor, reference: Editor) -> Outcome:
    """Against `old`, or without it against the rules."""
    loaded = load(probe.content)
    given = loaded, probe.settings, probe.script
    found = compare(*given, old, new, True) if old else validate(*given, new, reference, True)
    return found | {"case": found["difference"] and _case(probe, loaded, found["difference"])}


def try_real_clock(probe: Probe, old: Editor | None, new: Editor, reference: Editor) -> Outcome:
    """No two real-clock runs are alike, so each release's is set against the engine's replay."""

    def replayed(editor: Editor) -> DiffResult:
        given = load(probe.content).project, probe.settings, probe.script, _REAL_SECONDS
        return diff(Recorded(run_natively(editor, *given, record=True).recording(), "pixels"))

    sides = new.release.name, "the rule"
    try:
        result = replayed(new)
    except EditorError as error:
        return outcome_of(Difference(1, "the run", str(error), "works"), None, sides)
    is_scratchs = result.verdict != "match" and replayed(old or reference).verdict == "match"
    found = outcome_of(result.difference if is_scratchs else None, result.question, sides)
    return found | {"verdict": result.verdict}


def try_constant(name: str, old: Editor | None, new: Editor) -> Outcome:
    rule, expected = CONSTANTS[name]
    before = measure_constants(old)[name] if old else expected
    try:
        now: float | str = measure_constants(new)[name]
    except EditorError as error:
        now = str(error)
    difference = None if before == now else Difference(1, f"{rule}, in ms", before, now)
    return outcome_of(difference, None, (old.release.name if old else "the rule", new.release.name))
