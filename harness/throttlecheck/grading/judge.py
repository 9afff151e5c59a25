"""Applies a rule as saved and under the knobs. A verdict that flips is the third outcome."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from throttlecheck.computers import SLOW, TYPICAL
from throttlecheck.errors import EditorError, LimitError
from throttlecheck.experiments import knobs
from throttlecheck.experiments.changes import changes
from throttlecheck.experiments.paces import could_matter
from throttlecheck.grading.marks import UNSETTLED, plain
from throttlecheck.grading.rules import Rule, check_budget
from throttlecheck.grading.verdicts import History, Verdict
from throttlecheck.grading.whisker_tests import WhiskerTest, fault_note
from throttlecheck.project.model import Project
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Runner
from throttlecheck.runners.summary import caveats_of
from throttlecheck.settings import Settings

_MOST_CHANGES_LISTED = 10


def _slow(project: Project, settings: Settings) -> Settings:
    return knobs.on_computer(SLOW, settings)


def knobs_for(settings: Settings) -> dict[str, knobs.Knob]:
    """Those that a verdict must withstand. At one round a frame, muting can change nothing."""
    if settings == knobs.on_computer(TYPICAL, settings):
        return {"muted": knobs.muted, SLOW: _slow}
    can_mute = settings.computer or settings.rounds > 1
    return ({"muted": knobs.muted} if can_mute else {}) | {"budget": knobs.budget}


@dataclass(frozen=True)
class Grade:
    name: str
    outcome: str
    """`pass`, `partial`, `fail`, `rate-sensitive`, `unsupported`, `skip` or `error`."""
    as_saved: Verdict
    witness: dict[str, Any] | None = None
    frames: int = 0
    blocks_run: frozenset[tuple[str, str]] = frozenset()
    caveats: Mapping[str, list[str]] = field(default_factory=dict)
    """The project's `unknown_opcodes`, `unknown_reached` and `notes`."""
    in_whisker: Verdict | None = None
    """What Whisker would say, if the test did not pass after one of its faults struck."""
    weight: float = 1

    @staticmethod
    def failed(rule: Rule, message: str) -> Grade:
        return Grade(rule.name, "error", Verdict("error", message), weight=rule.weight)

    @property
    def marks(self) -> float:
        return 0 if self.outcome in UNSETTLED else plain(self.weight * self.as_saved.credit)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **asdict(self.as_saved),
            "outcome": self.outcome,
            "as_saved": self.as_saved.outcome,
            "marks": self.marks,
            "weight": plain(self.weight),
            "witness": self.witness,
            "frames": self.frames,
            "in_whisker": self.in_whisker and asdict(self.in_whisker),
        }


class _Trial(NamedTuple):
    verdict: Verdict
    history: History
    blocks_run: frozenset[tuple[str, str]]
    in_whisker: Verdict | None = None


def _first_difference(saved: _Trial, turned: _Trial) -> dict[str, Any]:
    """In the full state: a rule may read the muted sprites' own."""
    for before, after in zip(saved.history.frames, turned.history.frames, strict=False):
        if found := list(islice(changes(before, after), _MOST_CHANGES_LISTED)):
            return {"frame": before.number, "first": [change.to_json() for change in found]}
    return {"frame": None, "first": []}


def judge(
    rule: Rule, loaded: LoadedProject, settings: Settings, runner: Runner, strict: bool
) -> Grade:
    check_budget(type(rule), settings)
    reached: set[tuple[str, str]] = set()
    notes: set[str] = set()

    def apply(rule: Rule, chosen: Settings, keeps_frames: bool) -> _Trial:
        history = History(keeps_frames)
        driven = rule.driven
        with runner.start(loaded, chosen, pixels=True, driven=driven, media=not driven) as run:
            verdict = rule.apply(loaded.project, run, chosen, history)
            blocks_run = frozenset(run.blocks_run())
            reached.update(blocks_run)
            notes.update(run.notes())
            return _Trial(verdict, history, blocks_run)

    def trial(chosen: Settings, keeps_frames: bool) -> _Trial:
        first = apply(rule, chosen, keeps_frames)
        is_suspect = first.verdict.faults and first.verdict.outcome in ("fail", "error")
        if not (is_suspect and isinstance(rule, WhiskerTest)):
            return first
        again = apply(replace(rule, has_faults=False), chosen, keeps_frames)
        return again._replace(in_whisker=first.verdict)

    knob, witness = None, None
    try:
        saved = trial(settings, strict)
        if saved.in_whisker and isinstance(rule, WhiskerTest):
            # A knob's run must differ from this one by the knob alone.
            rule = replace(rule, has_faults=False)
            if saved.in_whisker.outcome != saved.verdict.outcome:
                notes.add(fault_note(rule.name, saved.in_whisker))
        chosen = knobs_for(settings) if saved.verdict.outcome != "error" else {}
        for knob in chosen:
            other = chosen[knob](loaded.project, settings)
            if not could_matter(saved.history.paces, settings, other):
                continue
            # Muted, every moving sprite races, and a computer's rounds take long. So they are
            # spent only on a verdict that a few rounds have already changed.
            few = knob == "muted" and settings.computer and other.with_rounds(rule.rounds)
            if few and not strict and trial(few, False).verdict.agrees_with(saved.verdict):
                continue
            turned = trial(other, strict)
            flips = not turned.verdict.agrees_with(saved.verdict)
            if flips or (strict and not witness):
                # Flips are rare, so it is quicker to run those again than to keep every frame.
                pair = (saved, turned) if strict else (trial(settings, True), trial(other, True))
                difference = _first_difference(*pair)
                if flips or difference["first"]:
                    verdict = {"outcome": turned.verdict.outcome, "message": turned.verdict.message}
                    witness = {"knob": knob, **verdict, **difference}
            if flips:
                break
    except (LimitError, EditorError) as error:
        # A run that broke off says nothing about the rule, so it flips no verdict.
        return Grade.failed(rule, f"under {knob}, {error}" if knob else str(error))
    outcome = "rate-sensitive" if witness else saved.verdict.outcome
    caveats = caveats_of(loaded.project, reached, notes)
    if caveats["unknown_reached"] and outcome in ("pass", "partial", "fail"):
        outcome = "unsupported"
    ran = saved.history.length, saved.blocks_run
    return Grade(
        rule.name, outcome, saved.verdict, witness, *ran, caveats, saved.in_whisker, rule.weight
    )
