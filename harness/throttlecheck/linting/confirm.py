"""Checks the lint's findings by running."""

from collections.abc import Iterable
from dataclasses import replace

from throttlecheck.checking import knobs
from throttlecheck.checking.changes import changes
from throttlecheck.checking.experiment import Experiment
from throttlecheck.inputs import InputScript
from throttlecheck.linting.lint import Finding
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.settings import Settings


def confirm(
    findings: Iterable[Finding], loaded: LoadedProject, settings: Settings, script: InputScript
) -> list[Finding]:
    """A finding is confirmed if, under `muted` or `no-gate`, it ran more passes and something that
    it writes ended differently. The muted sprites' own state counts here."""
    findings = list(findings)
    if not findings:
        return []
    experiment = Experiment(loaded, settings, script, ENGINE)
    outcomes = experiment.run(
        knob(loaded.project, settings) for knob in (knobs.muted, knobs.no_gate)
    )
    evidence = [
        (outcome.blocks_run, {change.part for change in changes(experiment.last, outcome.last)})
        for outcome in outcomes.values()
        if outcome.last
    ]

    def holds(finding: Finding) -> bool:
        start = finding.sprite, finding.body or ""
        return any(
            counts.get(start, 0) > experiment.blocks_run.get(start, 0)
            and not moved.isdisjoint(finding.writes)
            for counts, moved in evidence
        )

    return [replace(finding, confirmed=holds(finding)) for finding in findings]
