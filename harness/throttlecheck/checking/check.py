"""The rate check: does the project's result depend on the throttle, where, and why?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from throttlecheck.checking import blame, knobs
from throttlecheck.checking.changes import Change, can_be_seen, changes
from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.inputs import InputScript
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import require_sprites
from throttlecheck.runners.protocol import Runner
from throttlecheck.runners.summary import Summary
from throttlecheck.settings import Settings

_MOST_CHANGES_LISTED = 50


@dataclass(frozen=True)
class KnobResult:
    verdict: str
    """`unmoved`, `reconverged` or `rate-sensitive`."""
    frame: int | None
    """The first whose state differs."""
    settings: Settings
    sprites: list[str]
    """Those hidden or muted, whose own state is left out."""
    first: list[Change]
    end: list[Change]
    visible: bool
    """A player could see the difference at the end."""
    random_frame: int | None
    """Where the random stream shifted too, if it did."""
    cause: str | None
    """For `hidden`: `throttle`, `hiding` (lost touches and clicks) or `both`."""
    writer: dict[str, Any] | None
    pacers: dict[str, Any] | None

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "settings"}
        return fields | {
            "first": [change.to_json() for change in self.first[:_MOST_CHANGES_LISTED]],
            "end": [change.to_json() for change in self.end[:_MOST_CHANGES_LISTED]],
            "changed_at_end": len(self.end),
            "kinds": sorted({change.part.kind for change in self.end or self.first}),
        }


@dataclass(frozen=True)
class CheckResult:
    knobs: dict[str, KnobResult]
    summary: Summary
    """Of the reference run."""

    def to_json(self) -> dict[str, Any]:
        results = {name: result.to_json() for name, result in self.knobs.items()}
        return {"knobs": results, **self.summary.to_json()}


def _cause(hidden: Outcome, muted: Outcome) -> str | None:
    """Muting has the throttle's effect alone, so whatever else hiding does is hiding's."""
    if hidden.frame is None:
        return None
    by_hiding = {change.part for change in hidden.end or hidden.first}
    by_throttle = {change.part for change in (muted.end if hidden.end else muted.first)}
    if hidden.last is None or muted.last is None or by_hiding.isdisjoint(by_throttle):
        return "hiding"
    ends_alike = not any(changes(muted.last, hidden.last, hidden.left_out))
    return "throttle" if ends_alike else "both"


def check(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    chosen: Mapping[str, knobs.Knob],
    runner: Runner,
    explain: bool,
) -> CheckResult:
    project = loaded.project
    variants = {name: knob(project, settings) for name, knob in chosen.items()}
    muting = knobs.muted(project, settings)
    for turned in variants.values():
        require_sprites(project, turned)
    tried = list(variants.values())
    if explain and knobs.hidden in chosen.values():
        tried.append(muting)
    experiment = Experiment(loaded, settings, script, runner)
    outcomes = experiment.run(tried)

    def result(knob: knobs.Knob, outcome: Outcome) -> KnobResult:
        monitors = {*experiment.last.monitors, *(outcome.last.monitors if outcome.last else ())}
        finds_pacers = explain and knob is knobs.muted and outcome.end
        return KnobResult(
            verdict=outcome.verdict,
            frame=outcome.frame,
            settings=outcome.settings,
            sprites=sorted(outcome.left_out),
            first=outcome.first,
            end=outcome.end,
            visible=any(can_be_seen(project, change, monitors) for change in outcome.end),
            random_frame=outcome.random_frame,
            cause=_cause(outcome, outcomes[muting]) if explain and knob is knobs.hidden else None,
            writer=blame.writer(experiment, outcome) if explain else None,
            pacers=blame.pacers(experiment, outcome) if finds_pacers else None,
        )

    results = {name: result(knob, outcomes[variants[name]]) for name, knob in chosen.items()}
    summary = Summary.of(project, experiment.blocks_run, experiment.exits, experiment.notes)
    return CheckResult(results, summary)
