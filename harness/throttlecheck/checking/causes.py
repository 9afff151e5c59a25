"""Why a value differs under a knob. Each cause is tested by the run that would remove it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.compiler.writes import RELATIVE, Part, values_written
from throttlecheck.experiments.bodies import draws_or_waits, loop_bodies, picks_at_random
from throttlecheck.experiments.comparisons import Comparison, with_same_picks
from throttlecheck.experiments.readings import Reading
from throttlecheck.settings import ALL_LOOPS, PACING, Settings

CAUSES = ("throttle", "both", "hiding", "motion", "chance", "unclear")
"""In the order in which a reader wants to hear of them."""
_RELAY_FRAMES = 2
"""A script that has drawn hears only a frame later what the others did in their extra rounds."""


class Cause(NamedTuple):
    name: str
    tests: dict[str, Comparison]
    """The pairs of runs that decided it, by what was changed in them. The last says most."""


def _gap(comparison: Comparison) -> float | None:
    try:
        return float(comparison.values[1]) - float(comparison.values[0])
    except TypeError, ValueError:
        return None


def changes_only_pace(usual: Settings, turned: Settings) -> bool:
    """A knob of the user's may change anything, and we cannot tell why that matters."""
    return replace(turned, **{name: vars(usual)[name] for name in PACING}) == usual


class Inquiry:
    """Finds causes for one knob at one frame. The values there share all of its runs."""

    def __init__(self, experiment: Experiment, outcome: Outcome, frame: int) -> None:
        self._experiment, self._outcome, self._frame = experiment, outcome, frame
        self._usual, self._turned = experiment.settings, outcome.settings
        states = (experiment.states.at(each, frame) for each in (self._usual, self._turned))
        self._has_chance = any(state.random_draws for state in states)

    def _compare(self, reading: Reading, a: Settings, b: Settings, later: int = 0) -> Comparison:
        """With the same picks on both sides, so that chance has no part in the answer."""
        pair = (each if self._experiment.can_matter(each) else self._usual for each in (a, b))
        a, b = map(with_same_picks, pair) if self._has_chance else pair
        return self._experiment.states.compare(reading, self._frame + later, a, b)

    @cached_property
    def _fresh_picks(self) -> set[Part]:
        """What some block sets to a random pick, and none builds on more often in one run."""
        project = self._experiment.loaded.project
        picked, built = set[Part](), set[Part]()
        for sprite in project.sprites:
            for block in sprite.blocks.values():
                key, parts = (sprite.name, block.id), values_written(project, sprite, block)
                usual, turned = (
                    each.blocks_run.get(key, 0) for each in (self._experiment, self._outcome)
                )
                if block.opcode in RELATIVE:
                    built.update(parts if usual != turned else ())
                elif (usual or turned) and picks_at_random(sprite, block):
                    picked.update(parts)
        return picked - built

    @cached_property
    def _piled_up(self) -> set[Part]:
        """What a loop that draws nothing built on in this frame, in passes that it gained."""
        project, trial = self._experiment.loaded.project, self._experiment.trial
        usual, turned = (
            trial.under(e).blocks_run_in(self._frame) for e in (self._usual, self._turned)
        )
        return {
            part
            for sprite, body in loop_bodies(project)
            if not draws_or_waits(body)
            for block in body
            if turned[sprite.name, block.id] > usual[sprite.name, block.id] + 1
            for part in values_written(project, sprite, block)
        }

    def _by_chance(self, reading: Reading, tests: dict[str, Comparison]) -> bool:
        tests["same picks"] = self._compare(reading, self._usual, self._turned)
        if not tests["same picks"].differs:
            return True
        if reading.part not in self._fresh_picks:
            return False
        # A loop that picks afresh in every pass ends on a later pick of its own if it races.
        fixed = (
            replace(each, same_picks=0, fixed_picks=True) for each in (self._usual, self._turned)
        )
        found = self._experiment.states.compare(reading, self._frame, *fixed)
        tests |= {} if found.differs else {"fixed picks": found}
        return not found.differs

    def _of_hiding(self, reading: Reading, tests: dict[str, Comparison]) -> str:
        usual, hidden = self._usual, self._turned
        found = self._compare(reading, usual, hidden)
        # At one round a frame nothing can race, so what hiding changes then is not the throttle.
        paced = tests["one round"] = self._compare(
            reading, usual.with_rounds(1), hidden.with_rounds(1)
        )
        needs_rounds = self._compare(reading, hidden, hidden.with_rounds(1)).differs
        if paced.differs:
            is_whole = _gap(paced) is not None and _gap(paced) == _gap(found)
            return "both" if needs_rounds and not is_whole else "hiding"
        # A touch may just come later at that pace. So keep the touches, and drop only the redraws.
        muted = replace(hidden, hidden=usual.hidden, muted=hidden.muted | self._outcome.left_out)
        touchable = tests["muted"] = self._compare(reading, usual, muted)
        if not touchable.differs:
            return "hiding"
        tests["one round"] = tests.pop("one round")
        is_alike = not self._compare(reading, hidden, muted).differs
        return "throttle" if needs_rounds or is_alike else "unclear"

    def _delays(self, reading: Reading) -> Iterator[int]:
        """How many frames later the throttle's own part may show."""
        left = self._usual.frames - self._frame
        yield from range(min(_RELAY_FRAMES, left) + 1)
        # Faster motion may only have brought on a touch, in which a racing loop piled the value up.
        if left > _RELAY_FRAMES and reading.part in self._piled_up:
            yield left

    def _of_muting(self, reading: Reading, tests: dict[str, Comparison]) -> str:
        """Unthrottled, a script that draws keeps its pace, as it always does in Scratch."""
        raced = replace(self._usual, unthrottled=frozenset({ALL_LOOPS}))
        for later in self._delays(reading):
            found = self._compare(reading, self._usual, raced, later)
            if found.differs or not later:
                tests["unthrottled"] = found
            if found.differs:
                return "throttle"
        return "motion"

    def cause_of(self, reading: Reading) -> Cause:
        tests: dict[str, Comparison] = {}
        if self._has_chance and self._by_chance(reading, tests):
            return Cause("chance", tests)
        if self._turned.hidden != self._usual.hidden:
            return Cause(self._of_hiding(reading, tests), tests)
        if self._turned.muted != self._usual.muted:
            return Cause(self._of_muting(reading, tests), tests)
        return Cause("throttle", tests)
