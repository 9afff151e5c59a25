"""Holds each of the lint's repairs to the original, on inputs that a search finds."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from throttlecheck.comparing.pair import Pair
from throttlecheck.experiments.changes import changes
from throttlecheck.inputs import SeededScript
from throttlecheck.linting.findings import Finding
from throttlecheck.linting.repair import Repaired, repair
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.trial import Trial
from throttlecheck.searching.search import SearchResult, search

_EFFORT = 0.25


def _raced(pair: Pair, script: SeededScript, frame: int, loops: Sequence[Finding]) -> bool:
    """Whether a repaired loop's own value is among the first to differ. A repair only asks for
    redraws, so on this input that loop races as saved, and is meant to change."""
    was, now = pair.trials(script)
    with was.start() as old, now.start() as new:
        parts = {each.part for each in changes(old.run_to(frame), new.run_to(frame))}
    return any(not parts.isdisjoint(each.piles) for each in loops)


class _Prover:
    def __init__(self, trial: Trial) -> None:
        self._original, self._settings = trial.loaded, trial.settings

    @cached_property
    def found(self) -> SearchResult:
        return search(self._original, self._settings, _EFFORT)

    def passes(self, copy: LoadedProject, loops: Sequence[Finding]) -> bool:
        """Where a repair is meant to change the pace, it must change nothing else. So the two are
        compared at one round a frame, where nothing can race."""
        as_saved, paced = (
            Pair(self._original, copy, settings, "everything")
            for settings in (self._settings, self._settings.with_rounds(1))
        )
        keeps_pace = all(each.effect == "borrowed" for each in loops)
        for script in self.found.scripts:
            if keeps_pace:
                if not (difference := as_saved.play(script)):
                    continue
                if not _raced(as_saved, script, difference.frame, loops):
                    return False
            if paced.play(script):
                return False
        return True


def proved_repair(
    findings: Iterable[Finding], *trials: Trial
) -> tuple[Repaired, dict[str, Any] | None]:
    """With how far the searched inputs got, if any repair was kept."""
    prover = _Prover(trials[0])
    repaired = repair(findings, trials, prover.passes)
    if all(each.repair in (None, "none") for each in repaired.findings):
        return repaired, None
    found = prover.found
    return repaired, {"plays": len(found.scripts), "coverage": round(found.coverage, 4)}
