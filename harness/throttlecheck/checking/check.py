"""The rate check: does the project's result depend on the throttle, where, and why?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from throttlecheck.checking import blame, causes
from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.checking.traits import traits_of
from throttlecheck.experiments import knobs
from throttlecheck.experiments.changes import Change, can_be_seen, changes
from throttlecheck.experiments.movers import hidden_movers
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
    """Of the first difference; one of `causes.CAUSES`."""
    writer: dict[str, Any] | None
    pacers: dict[str, Any] | None
    idle: str | None
    """Why the knob had nothing to act on, if so."""
    mean_rounds: float
    views: dict[str, bool]
    """Whether the end differs on the `full_state`, and `without_drawing_sprites`."""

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
    """Of the reference run, as are the rest."""
    mean_rounds: float
    hidden_movers: list[str]
    """Sprites that moved but never showed, if any frame ran to the budget."""
    traits: dict[str, bool]
    """What puts a project in one of the paper's subgroups."""

    def to_json(self) -> dict[str, Any]:
        results = {name: result.to_json() for name, result in self.knobs.items()}
        own = {name: vars(self)[name] for name in ("mean_rounds", "hidden_movers", "traits")}
        return {"knobs": results, **own, **self.summary.to_json()}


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
    for turned in variants.values():
        require_sprites(project, turned)
    experiment = Experiment(loaded, settings, script, runner)
    outcomes = experiment.run(variants.values())
    left_out = {
        "full_state": frozenset(),
        "without_drawing_sprites": knobs.drawing_sprites(project),
    }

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
            cause=causes.cause(experiment, outcome) if explain else None,
            writer=blame.writer(experiment, outcome) if explain else None,
            pacers=blame.pacers(experiment, outcome) if finds_pacers else None,
            idle=causes.why_idle(experiment, knob, outcome),
            mean_rounds=round(outcome.rounds / settings.frames, 2),
            views={
                view: outcome.last is not None
                and any(changes(experiment.last, outcome.last, names))
                for view, names in left_out.items()
            },
        )

    results = {name: result(knob, outcomes[variants[name]]) for name, knob in chosen.items()}
    summary = Summary.of(project, experiment.blocks_run, experiment.exits, experiment.notes)
    movers = hidden_movers(project, experiment.blocks_run, experiment.ever_shown)
    return CheckResult(
        results,
        summary,
        round(experiment.rounds / settings.frames, 2),
        movers if experiment.exits["budget"] else [],
        traits_of(project),
    )
