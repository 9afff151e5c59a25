"""Applies a rule as saved and under the knobs. A verdict that flips is the third outcome."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from throttlecheck.analysis import knobs
from throttlecheck.analysis.changes import changes
from throttlecheck.errors import EditorError, LimitError
from throttlecheck.grading.rules import Rule, Verdict
from throttlecheck.grading.sessions import session
from throttlecheck.loading import Loaded
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor

_MOST_CHANGES_LISTED = 10
# A knob can change a run only through a frame that had this exit.
_KNOBS = {"muted": (knobs.muted, "redraw"), "budget": (knobs.budget, "budget")}


@dataclass(frozen=True)
class Grade:
    name: str
    outcome: str
    """`pass`, `fail`, `rate-sensitive`, `skip` or `error`."""
    as_saved: Verdict
    witness: dict[str, Any] | None = None
    frames: int = 0
    blocks_run: frozenset[tuple[str, str]] = frozenset()

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **asdict(self.as_saved),
            "outcome": self.outcome,
            "as_saved": self.as_saved.outcome,
            "witness": self.witness,
            "frames": self.frames,
        }


class _Trial(NamedTuple):
    verdict: Verdict
    length: int = 0
    exits: Sequence[str] = ()
    frames: Sequence[Frame] = ()
    blocks_run: frozenset[tuple[str, str]] = frozenset()


def _try(
    rule: Rule, loaded: Loaded, settings: Settings, editor: Editor | None, keeps_frames: bool
) -> _Trial:
    kept = None if keeps_frames else rule.frames_read
    try:
        with session(loaded, settings, editor, rule.listens, kept) as running:
            verdict = rule.apply(loaded.project, running, settings)
            length, exits = running.call("progress")
            ran = frozenset(map(tuple, running.call("blocks_run")))
            return _Trial(verdict, length, exits, running.frames(), ran)
    except (LimitError, EditorError) as error:
        return _Trial(Verdict("error", str(error)))


def _first_difference(saved: _Trial, turned: _Trial) -> dict[str, Any]:
    """In the full state: a rule may read the muted sprites' own."""
    for before, after in zip(saved.frames, turned.frames, strict=False):
        if found := list(islice(changes(before, after), _MOST_CHANGES_LISTED)):
            return {"frame": before.number, "first": [change.to_json() for change in found]}
    return {"frame": None, "first": []}


def judge(
    rule: Rule, loaded: Loaded, settings: Settings, editor: Editor | None, strict: bool
) -> Grade:
    saved = _try(rule, loaded, settings, editor, strict)
    witness = None
    for name, (knob, needed_exit) in _KNOBS.items() if saved.verdict.outcome != "error" else ():
        # With one round, a frame that a request ended has used up its budget as well.
        if needed_exit not in saved.exits or (name == "muted" and settings.rounds == 1):
            continue
        other = knob(loaded.project, settings)
        turned = _try(rule, loaded, other, editor, strict)
        flips = turned.verdict.outcome != saved.verdict.outcome
        if flips or (strict and not witness):
            # Flips are rare, so it is quicker to run those again than to keep every frame.
            again = (_try(rule, loaded, each, editor, True) for each in (settings, other))
            difference = _first_difference(*((saved, turned) if strict else again))
            if flips or difference["first"]:
                verdict = {"outcome": turned.verdict.outcome, "message": turned.verdict.message}
                witness = {"knob": name, **verdict, **difference}
        if flips:
            break
    outcome = "rate-sensitive" if witness else saved.verdict.outcome
    return Grade(rule.name, outcome, saved.verdict, witness, saved.length, saved.blocks_run)
