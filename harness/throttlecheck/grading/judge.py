"""Applies a rule as saved and under the knobs. A verdict that flips is the third outcome."""

import math
from collections.abc import Iterable, Mapping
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
from throttlecheck.grading.verdicts import History, TooBusyError, Verdict
from throttlecheck.grading.whisker_tests import WhiskerTest, fault_note
from throttlecheck.project.model import Project
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Runner
from throttlecheck.runners.summary import caveats_of
from throttlecheck.settings import Settings

_MOST_CHANGES_LISTED = 10
_MOST_BUSY_FRAMES = 150
_Witness = dict[str, Any]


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
    settings: Settings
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


class _Judge:
    def __init__(self, rule: Rule, loaded: LoadedProject, runner: Runner, strict: bool) -> None:
        self._rule, self._loaded, self._runner, self._strict = rule, loaded, runner, strict
        self.reached: set[tuple[str, str]] = set()
        self.notes: set[str] = set()

    def _apply(self, rule: Rule, settings: Settings, history: History) -> _Trial:
        start, driven = self._runner.start, rule.driven
        with start(self._loaded, settings, pixels=True, driven=driven, media=not driven) as run:
            verdict = rule.apply(self._loaded.project, run, settings, history)
            blocks_run = frozenset(run.blocks_run())
            self.reached.update(blocks_run)
            self.notes.update(run.notes())
            return _Trial(settings, verdict, history, blocks_run)

    def _trial(self, settings: Settings, keeps_frames: bool = False) -> _Trial:
        rule, keeps_frames = self._rule, keeps_frames or self._strict
        first = self._apply(rule, settings, History(keeps_frames))
        is_suspect = first.verdict.faults and first.verdict.outcome in ("fail", "error")
        if not (is_suspect and isinstance(rule, WhiskerTest)):
            return first
        again = self._apply(replace(rule, has_faults=False), settings, History(keeps_frames))
        return again._replace(in_whisker=first.verdict)

    def as_saved(self, settings: Settings) -> _Trial:
        saved = self._trial(settings)
        if saved.in_whisker and isinstance(self._rule, WhiskerTest):
            # A knob's run must differ from this one by the knob alone.
            self._rule = replace(self._rule, has_faults=False)
            if saved.in_whisker.outcome != saved.verdict.outcome:
                self.notes.add(fault_note(self._rule.name, saved.in_whisker))
        return saved

    def _muted_on_a_computer(self, saved: _Trial, muted: Settings) -> tuple[_Trial, _Trial]:
        """Muted, every moving sprite races, and a computer's rounds take long. So they are spent
        only on a verdict that a few rounds have already changed, and not without end."""
        rough = self._trial(muted.with_rounds(self._rule.rounds))
        if rough.verdict.agrees_with(saved.verdict) and not self._strict:
            return saved, rough
        control = self._trial(saved.settings.with_rounds(self._rule.rounds))
        can_fall_back = control.verdict.agrees_with(saved.verdict)
        history = History(True, _MOST_BUSY_FRAMES if can_fall_back else math.inf)
        try:
            return saved, self._apply(self._rule, muted, history)
        except TooBusyError:
            return control, rough

    def witness(self, knob: str, saved: _Trial, other: Settings) -> tuple[_Witness | None, bool]:
        """And whether the verdict flips. Only in strict mode can there be one without that."""
        if not could_matter(saved.history.paces, saved.settings, other):
            return None, False
        is_costly = knob == "muted" and other.computer
        pair = self._muted_on_a_computer(saved, other) if is_costly else (saved, self._trial(other))
        turned = pair[1].verdict
        if not ((flips := not turned.agrees_with(saved.verdict)) or self._strict):
            return None, False
        # Flips are rare, so it is quicker to run those again than to keep every frame.
        kept = (e if e.history.keeps_frames else self._trial(e.settings, True) for e in pair)
        difference = _first_difference(*kept)
        found = {"knob": knob, "outcome": turned.outcome, "message": turned.message, **difference}
        if pair[0] is not saved:
            found["rounds"] = pair[0].settings.rounds
        return found if flips or difference["first"] else None, flips


def flips_under(
    rule: Rule, loaded: LoadedProject, settings: Settings, runner: Runner, names: Iterable[str]
) -> dict[str, Any]:
    """For a study. It tries every named knob, where `judge` stops at the first that flips."""
    check_budget(type(rule), settings)
    trials = _Judge(rule, loaded, runner, strict=True)
    saved, results = trials.as_saved(settings), {}
    for name in names if saved.verdict.outcome != "error" else ():
        found, flips = trials.witness(name, saved, knobs.knob_named(name)(loaded.project, settings))
        results[name] = {
            "outcome": found["outcome"] if found else saved.verdict.outcome,
            "flips": flips,
            "in_own_run": bool(found and found["first"]),
        }
    return {"name": rule.name, "as_saved": saved.verdict.outcome, "knobs": results}


def judge(
    rule: Rule, loaded: LoadedProject, settings: Settings, runner: Runner, strict: bool
) -> Grade:
    check_budget(type(rule), settings)
    trials, name, witness = _Judge(rule, loaded, runner, strict), None, None
    try:
        saved = trials.as_saved(settings)
        for name, knob in knobs_for(settings).items() if saved.verdict.outcome != "error" else ():
            found, flips = trials.witness(name, saved, knob(loaded.project, settings))
            witness = found if flips else witness or found
            if flips:
                break
    except (LimitError, EditorError) as error:
        # A run that broke off says nothing about the rule, so it flips no verdict.
        return Grade.failed(rule, f"under {name}, {error}" if name else str(error))
    outcome = "rate-sensitive" if witness else saved.verdict.outcome
    caveats = caveats_of(loaded.project, trials.reached, trials.notes)
    if caveats["unknown_reached"] and outcome in ("pass", "partial", "fail"):
        outcome = "unsupported"
    ran = saved.history.length, saved.blocks_run
    return Grade(
        rule.name, outcome, saved.verdict, witness, *ran, caveats, saved.in_whisker, rule.weight
    )
