"""Says why a loop that does harm is as fast as it is, and backs that with a pair of runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from throttlecheck.computers import SLOW, TYPICAL
from throttlecheck.experiments import knobs
from throttlecheck.experiments.bodies import draws_or_waits
from throttlecheck.experiments.movers import hidden_movers
from throttlecheck.experiments.readings import DATA
from throttlecheck.linting.evidence import Harm, Witness
from throttlecheck.linting.findings import CONFIRMED, SECOND, Finding
from throttlecheck.linting.probe import Lead, Probe
from throttlecheck.linting.racing import PILE

_RARE_PACER = 0.1


class _Case:
    def __init__(self, probe: Probe, lead: Lead) -> None:
        self._probe, self._harm, self._at = probe, lead.harm, lead.at
        self._loop, self._saved, self._finding = probe.loop, probe.saved, probe.loop.finding
        self._witness = Witness(probe.trial, media=lead.harm.part.kind == "sound")
        self._held = self._working_frames("redraw")

    def _working_frames(self, exit_: str, least: int = 1) -> list[int]:
        """The frames as saved, with that exit, in which the loop changed the part so often."""
        frames, at = self._saved.frames, self._at
        visits = [each for each in self._loop.visits if frames[each.frame - 1].exit == exit_]
        working = [e for e in visits if (e.passes if at is None else e.changes[at]) >= least]
        if not working and self._loop.has_long_passes and len(visits) >= least:
            working = visits
        return sorted({each.frame for each in working})

    def _pacers(self) -> tuple[str, ...]:
        held = (self._saved.frames[number - 1] for number in self._held)
        asked = Counter(name for frame in held for name in {name for name, _ in frame.requests})
        ranked = sorted(asked, key=lambda name: (-asked[name], name))
        return tuple(name for name in ranked if asked[name] >= _RARE_PACER * asked[ranked[0]])

    def _harm_by_stages(self, racing: list[int]) -> Iterator[Harm]:
        """Early frames come first: a real computer races sooner, and is slow to simulate."""
        harm = self._harm
        if harm.readings:
            yield harm
            return
        early = [min(racing[0] + SECOND - 1, racing[-1]), racing[0]]
        yield from (harm._replace(frames=each) for each in (early, [harm.frames[0], racing[-1]]))

    def _on_a_faster_machine(self) -> Finding | None:
        if not (racing := self._working_frames("budget", PILE)):
            return None
        trial, project = self._probe.trial, self._loop.project
        pair = [knobs.on_computer(name, trial.settings) for name in (SLOW, TYPICAL)]
        found = (self._witness.evidence(harm, *pair) for harm in self._harm_by_stages(racing))
        if not (value := next(filter(None, found), None)):
            return None
        ran, showing = trial.blocks_run_in(racing[-1]), self._saved.showing[racing[-1] - 1]
        movers = tuple(hidden_movers(project, ran, showing))
        return replace(self._finding, effect="machine", value=value, hidden_movers=movers)

    def _on_borrowed_time(self) -> Finding | None:
        pair = self._probe.trial.settings, self._probe.unthrottled
        value = self._held and self._witness.evidence(self._harm, *pair)
        if not value:
            return None
        value = self._witness.by_hiding(value, self._pacers()) or value
        return replace(self._finding, effect="borrowed", value=value)

    def verdict(self) -> Finding | None:
        found = self._on_a_faster_machine() or self._on_borrowed_time()
        if not found or not found.value:
            return None
        piled = None if self._at is None else found.piles[self._at]
        # A pass that moves a sprite is free only while that sprite is hidden.
        moves = piled is not None and piled.kind not in DATA and piled.sprite == found.sprite
        frames = (*self._held, *self._working_frames("budget"))
        is_hidden = moves or all(found.sprite not in self._saved.showing[at - 1] for at in frames)
        return replace(
            found,
            status=CONFIRMED,
            pacers=self._pacers(),
            while_hidden=is_hidden and draws_or_waits(self._loop.body),
            caught_up=self._witness.caught_up(found.value) if self._harm.is_sooner else None,
            piled=piled,
        )


def verdict(probe: Probe) -> Finding | None:
    """The finding as confirmed, or None if no harm was seen."""
    return next(filter(None, (_Case(probe, lead).verdict() for lead in probe.leads())), None)
