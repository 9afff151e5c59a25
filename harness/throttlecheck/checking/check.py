"""The rate check: does the project's result depend on the throttle, where, and why?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

from throttlecheck.checking.causes import CAUSES, Cause, Inquiry, changes_only_pace
from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.checking.orders import Orders, Race
from throttlecheck.checking.pacers import Pacers, pace, pacers, why_idle
from throttlecheck.checking.traits import traits_of
from throttlecheck.checking.writers import end_writer, writer
from throttlecheck.experiments import knobs
from throttlecheck.experiments.changes import Change, can_be_seen, changes, monitored_parts
from throttlecheck.experiments.commands import RunCommands
from throttlecheck.experiments.comparisons import Comparison
from throttlecheck.experiments.movers import hidden_movers
from throttlecheck.inputs import InputScript
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import require_sprites
from throttlecheck.runners.protocol import Runner
from throttlecheck.runners.summary import Summary
from throttlecheck.settings import Settings

_MOST_CHANGES_LISTED = 50
_SIDES = "reference", "knob"


def _stated(comparison: Comparison, commands: RunCommands | None) -> dict[str, Any]:
    return comparison.to_json(_SIDES) | {"reproduce": comparison.reproduce(_SIDES, commands)}


class Parting(NamedTuple):
    """How two runs differ at one frame."""

    changes: list[Change]
    """The first is the one to quote."""
    quoted: Comparison
    causes: list[Cause]
    """Of the first changes, if causes were looked for."""

    @property
    def cause(self) -> str | None:
        return self.causes[0].name if self.causes else None

    def changes_json(self) -> list[dict[str, Any]]:
        pairs = zip_longest(self.changes[:_MOST_CHANGES_LISTED], self.causes)
        return [change.to_json() | {"cause": cause and cause.name} for change, cause in pairs]

    def tests_json(self, commands: RunCommands | None) -> dict[str, Any]:
        tests = self.causes[0].tests if self.causes else {}
        return {name: _stated(each, commands) for name, each in tests.items()}


def _parting(
    experiment: Experiment, outcome: Outcome, frame: int, found: list[Change], explain: bool
) -> Parting:
    """Quotes what a reader cares most about: a throttled value before one that differs by chance,
    and a variable before a clone's position."""
    found = sorted(found, key=lambda each: (each.clone, each.part.kind != "variable"))
    causes = []
    if explain and changes_only_pace(experiment.settings, outcome.settings):
        inquiry, listed = Inquiry(experiment, outcome, frame), found[:_MOST_CHANGES_LISTED]
        explained = [(change, inquiry.cause_of(change.reading)) for change in listed]
        explained.sort(key=lambda each: CAUSES.index(each[1].name))
        found[: len(listed)] = [change for change, _ in explained]
        causes = [cause for _, cause in explained]
    given = found[0].reading, frame, experiment.settings, outcome.settings
    return Parting(found, experiment.states.compare(*given), causes)


@dataclass(frozen=True)
class KnobResult:
    verdict: str
    """`unmoved`, `reconverged`, `rate-sensitive` or `order-sensitive`."""
    frame: int | None
    """The first whose state differs."""
    settings: Settings
    sprites: list[str]
    """Those hidden or muted, whose own state is left out."""
    at_first: Parting | None
    at_end: Parting | None
    visible: bool
    """A player could see the difference at the end."""
    random_frame: int | None
    """Where the random stream shifted too, if it did."""
    writer: dict[str, Any] | None
    end_writer: dict[str, Any] | None
    pace: dict[str, Any] | None
    fewest_pacers: Pacers | None
    idle: str | None
    """Why the knob had nothing to act on, if so."""
    mean_rounds: float
    views: dict[str, bool]
    """Whether the end differs on the `full_state`, and `without_drawing_sprites`."""
    orders: dict[str, Any] | None = None
    """For `order`: how many were tried, and which one these results are of."""
    race: Race | None = None

    @property
    def first(self) -> list[Change]:
        return self.at_first.changes if self.at_first else []

    @property
    def end(self) -> list[Change]:
        return self.at_end.changes if self.at_end else []

    @property
    def cause(self) -> str | None:
        """Why `first[0]` differs; one of `causes.CAUSES`."""
        return self.at_first.cause if self.at_first else None

    @property
    def end_cause(self) -> str | None:
        return self.at_end.cause if self.at_end else None

    @property
    def pacers(self) -> dict[str, Any] | None:
        if found := self.fewest_pacers:
            return {"sprites": sorted(found.sprites), "proved_smallest": found.proved_smallest}
        return None

    def to_json(self, commands: RunCommands | None = None) -> dict[str, Any]:
        """Without `commands`, each `reproduce` is null."""
        apart = ("settings", "at_first", "at_end", "fewest_pacers", "orders", "race")
        fields = {name: value for name, value in vars(self).items() if name not in apart}
        for name, prefix, parting in (("first", "", self.at_first), ("end", "end_", self.at_end)):
            fields |= {
                name: parting.changes_json() if parting else [],
                f"{prefix}cause": parting and parting.cause,
                f"{prefix}tests": parting.tests_json(commands) if parting else {},
                f"{prefix}reproduce": parting and parting.quoted.reproduce(_SIDES, commands),
            }
        if self.orders:
            race = self.race and self.race._asdict() | {"value": _stated(self.race.value, commands)}
            fields |= {"orders": self.orders, "race": race}
        few = self.fewest_pacers
        return fields | {
            "pacers": few and {**(self.pacers or {}), "value": _stated(few.value, commands)},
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

    def to_json(self, commands: RunCommands | None = None) -> dict[str, Any]:
        results = {name: result.to_json(commands) for name, result in self.knobs.items()}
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
    variants = {
        name: knob(project, settings) for name, knob in chosen.items() if knob is not knobs.order
    }
    for turned in variants.values():
        require_sprites(project, turned)
    experiment = Experiment(loaded, settings, script, runner)
    outcomes = experiment.run(variants.values())
    left_out = {
        "full_state": frozenset(),
        "without_drawing_sprites": knobs.drawing_sprites(project),
    }

    def result(
        knob: knobs.Knob, experiment: Experiment, outcome: Outcome, explain: bool
    ) -> KnobResult:
        monitors = {*experiment.last.monitors, *(outcome.last.monitors if outcome.last else ())}
        monitored = [part for key, part in monitored_parts(project).items() if key in monitors]
        first, end = (
            _parting(experiment, outcome, frame, found, explain) if frame and found else None
            for frame, found in ((outcome.frame, outcome.first), (settings.frames, outcome.end))
        )
        fewest = None
        if explain and end and knob is knobs.muted:
            fewest = pacers(experiment, outcome, end.quoted.reading)
        return KnobResult(
            verdict=outcome.verdict,
            frame=outcome.frame,
            settings=outcome.settings,
            sprites=sorted(outcome.left_out),
            at_first=first,
            at_end=end,
            visible=any(can_be_seen(change, monitored) for change in outcome.end),
            random_frame=outcome.random_frame,
            writer=writer(experiment, outcome, first.changes[0]) if explain and first else None,
            end_writer=end_writer(experiment, outcome, end.changes[0]) if explain and end else None,
            pace=pace(outcome) if explain else None,
            fewest_pacers=fewest,
            idle=why_idle(experiment, knob, outcome),
            mean_rounds=round(outcome.rounds / settings.frames, 2),
            views={
                view: outcome.last is not None
                and any(changes(experiment.last, outcome.last, names))
                for view, names in left_out.items()
            },
        )

    def reordered() -> KnobResult:
        orders = Orders(experiment)
        found = orders.try_others(narrow=explain)
        plain = result(knobs.order, found.experiment, found.outcome, explain=False)
        end = plain.at_end if explain else None
        return replace(
            plain,
            idle=None if found.tried else "fewer than two sprites ran a script",
            orders={
                "tried": found.tried,
                "tried_all": found.tried_all,
                "reference": list(orders.usual),
                "knob": found.order and list(found.order),
            },
            race=end and orders.race(found, end.quoted.reading),
        )

    results = {
        name: result(knob, experiment, outcomes[variants[name]], explain)
        if name in variants
        else reordered()
        for name, knob in chosen.items()
    }
    summary = Summary.of(project, experiment.blocks_run, experiment.exits, experiment.notes)
    movers = hidden_movers(project, experiment.blocks_run, experiment.ever_shown)
    return CheckResult(
        results,
        summary,
        round(experiment.rounds / settings.frames, 2),
        movers if experiment.exits["budget"] else [],
        traits_of(project),
    )
