"""Does a project run differently in another Scratch release?"""

from dataclasses import asdict
from typing import Any

from throttlecheck.diffing.compare import first_mismatch, request_mismatches
from throttlecheck.diffing.diff import diff
from throttlecheck.diffing.difference import Describer, Difference
from throttlecheck.editor.browser import Editor
from throttlecheck.errors import EditorError
from throttlecheck.inputs import InputScript
from throttlecheck.runners.editor import EditorRunner
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.settings import Settings

PROBE_SETTINGS = Settings(frames=4, warp_budget=1000, player="idle")


def _outcome(
    difference: Difference | None, question: Difference | None, sides: tuple[str, str]
) -> dict[str, Any]:
    """`sides` names what the differences call `editor` and `engine`."""
    return {
        "outcome": "changed" if difference else "unchanged",
        "frame": difference and difference.frame,
        "difference": difference and asdict(difference),
        "question": difference and question and asdict(question),
        "sides": sides,
    }


def compare(
    loaded: LoadedProject, settings: Settings, script: InputScript, old: Editor, new: Editor
) -> dict[str, Any]:
    """Editor against editor. A project that only the new release fails on has changed."""
    describer = Describer(loaded.project)
    sides = old.release.name, new.release.name
    question = None
    given = loaded, settings, script
    with EditorRunner(old).start(*given, tape=True) as before:
        frames_before = before.taped_frames(settings.frames)
        number = 0
        try:
            with EditorRunner(new).start(*given, tape=True) as after:
                for frame_after, tape_after in after.taped_frames(settings.frames):
                    frame, tape = next(frames_before)
                    number = frame.number
                    describer.learn(frame)
                    answered = describer.other_answer(number, tape, tape_after)
                    question = question or answered
                    # Other requests lead to another state, so they come first, as the cause.
                    requests = (
                        None if answered else next(request_mismatches(frame, frame_after), None)
                    )
                    if found := requests or first_mismatch(frame, frame_after):
                        return _outcome(describer.mismatch(frame, found), question, sides)
        except EditorError as error:
            failure = str(error)
        else:
            return _outcome(None, None, sides)
    # If the old release fails as well, this raises, and the file is simply unusable.
    with EditorRunner(old).start(*given) as again:
        again.run_to(settings.frames)
    return _outcome(Difference(number + 1, "the run", "works", failure), None, sides)


def validate_probe(loaded: LoadedProject, editor: Editor) -> dict[str, Any]:
    """The engine stands for the documented rules."""
    result = diff(loaded, PROBE_SETTINGS, [], editor)
    return _outcome(result.difference, result.question, (editor.release.name, "the rule"))


def validate_project(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    editor: Editor,
    reference: Editor,
) -> dict[str, Any]:
    """Where the engine differs, the reference release tells Scratch's change from our own error."""
    try:
        verdict = diff(loaded, settings, script, editor).verdict
    except EditorError:
        verdict = None
    if verdict == "match":
        return _outcome(None, None, (editor.release.name, "engine")) | {"verdict": verdict}
    return compare(loaded, settings, script, reference, editor) | {"verdict": verdict}
