"""The row and the page of `compare`."""

from typing import Any

from throttlecheck.comparing.compare import CompareResult
from throttlecheck.comparing.pair import Pair
from throttlecheck.diffing.compare import STATE_FIELDS
from throttlecheck.diffing.difference import Difference
from throttlecheck.inputs import SeededScript
from throttlecheck.report.pages import how_it_was_run, title_of
from throttlecheck.report.playback import Fault, Playback
from throttlecheck.report.reel import reel_of, window
from throttlecheck.report.words.compare import compare_words, difference_words, edit_words
from throttlecheck.report.words.terminal import Row, typeable

_FRAMES_AFTER = 90


def worded(result: CompareResult, pair: Pair) -> dict[str, Any]:
    """The result's JSON, with each edit that is to blame or never ran put into words."""
    row, projects = result.to_json(), (pair.sides[0].project, pair.renamed.project)
    for name in ("blame", "unrun"):
        for entry, edit in zip(row[name], vars(result)[name], strict=True):
            entry["words"] = edit_words(edit, projects, only_blocks=name == "unrun")
    return row


def _fault(result: CompareResult) -> Fault:
    found, edits = result.difference, result.blame if result.difference else result.unrun
    fault = Fault(found.frame, found.sprite) if found else Fault()
    if found and found.field not in STATE_FIELDS and not found.field.startswith("variable "):
        stated = Difference(found.frame, found.field, found.old, found.new, found.sprite)
        fault = fault._replace(stated=[stated])
    if edit := next((each for each in edits if each.old or each.new), None):
        old, new = ((edit.sprite, each[0].id if each else None) for each in (edit.old, edit.new))
        fault = fault._replace(script=old, other_scripts=[new])
    return fault


def compare_page(
    row: Row, old_name: str, result: CompareResult, pair: Pair, script: SeededScript
) -> bytes:
    """It plays `script`, and on a little past a difference."""
    fault = _fault(result)
    script = script._replace(frames=max(script.frames, (fault.frame or 0) + _FRAMES_AFTER))
    kept, (was, now) = window(script.frames, fault.frame), pair.trials(script)
    with was.start(media=True) as old, now.start(media=True) as new:
        renamed = map(pair.renaming.frame, new.frames(script.frames))
        reels = (
            reel_of("OLD", old.frames(script.frames), kept, fault.frame),
            reel_of("NEW", renamed, kept, fault.frame),
        )
    headline, *lines = compare_words({**row, "reproduce": None})
    commands = {"Both": typeable(row["reproduce"])} if row["reproduce"] else None
    playback = Playback(pair.sides[0], pair.renamed)
    playback.add(f"Verdict: {headline}", lines, reels, fault, commands)
    conclusion = (
        f"The two projects differ. In {difference_words(row['difference'])}."
        if row["difference"]
        else "No input that was tried tells the two projects apart. One of them plays below."
    )
    details = (
        f"OLD is {old_name}, and NEW is {row['project']}. What was renamed has OLD's name here.",
        how_it_was_run(was.settings, "in the engine"),
    )
    return playback.page(title_of(row["project"]), conclusion, details).render()
