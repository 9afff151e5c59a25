"""The knob `order`: does the result depend on which sprite's scripts start first?"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations
from typing import Any, NamedTuple

from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.compiler.census import block_weights
from throttlecheck.compiler.opcodes import CLICK_HATS
from throttlecheck.compiler.start_order import ScriptKey, script_names, start_order
from throttlecheck.compiler.wording import script_words
from throttlecheck.experiments.changes import changes
from throttlecheck.experiments.comparisons import Comparison, with_same_picks
from throttlecheck.experiments.readings import Reading
from throttlecheck.settings import Settings

Order = tuple[str, ...]
"""Names of sprites, from the first to start."""
_FEW_SPRITES = 4
_RUNS_AT_ONCE = 4
"""Each is a page of the browser, in the editor."""
_FOR_ONE_TARGET = (*CLICK_HATS, "control_start_as_clone")


def other_orders(usual: Order) -> list[Order]:
    """All of them for a few sprites. For more, enough to have any three in each of their six.

    The reverse comes first, since it turns every pair round. Then each bit of a sprite's number
    splits the sprites in two. One group falling before the other rising puts the lowest of any
    three in the middle, if the bit parts the other two. The opposite does so for the highest.
    """
    found = [usual[::-1]]
    if len(usual) <= _FEW_SPRITES:
        found += permutations(usual)
    else:
        for bit in range((len(usual) - 1).bit_length()):
            low, high = (
                tuple(name for at, name in enumerate(usual) if at >> bit & 1 == side)
                for side in (0, 1)
            )
            for each in (low[::-1] + high, low + high[::-1]):
                found += each, each[::-1]
    return [each for each in dict.fromkeys(found) if each != usual]


def _path(start: Order, end: Order) -> list[Order]:
    """From one to the other, with two neighbours trading places in each step."""
    path, now = [start], list(start)
    for place, name in enumerate(end):
        for at in range(now.index(name), place, -1):
            now[at - 1], now[at] = now[at], now[at - 1]
            path.append(tuple(now))
    return path


class Race(NamedTuple):
    sprites: list[str]
    """The one that starts first in the first run of `value`, and the other."""
    scripts: list[dict[str, Any]]
    """One of each, or none if the order of no two scripts accounts for the value."""
    value: Comparison
    """The runs differ only in which of the two starts first."""


class Reordering(NamedTuple):
    experiment: Experiment
    outcome: Outcome
    """Under the order that says most."""
    order: Order | None
    """That order, if it moved anything."""
    tried: int
    tried_all: bool


class Orders:
    def __init__(self, saved: Experiment) -> None:
        """`saved` has been run."""
        self._saved, self._project = saved, saved.loaded.project
        self._has_chance = saved.last.random_draws > 0
        self._reference = self._fair(saved.settings)
        self._all = start_order(self._project, saved.settings.order)
        sprites = {sprite.name: sprite for sprite in self._project.sprites[1:]}
        ran = [key for key in block_weights(self._project) if key in saved.blocks_run]
        active = {name for name, _ in ran}
        # A sprite that runs nothing cannot race, but it counts as a layer for one that passes it.
        if any(
            sprites[name].blocks[key].opcode == "looks_goforwardbackwardlayers"
            for name, key in ran
            if name in sprites
        ):
            active = set(sprites)
        self.usual = tuple(name for name in self._all if name in active)

    def _fair(self, settings: Settings) -> Settings:
        """Two scripts that only trade their random numbers do not race."""
        return with_same_picks(settings) if self._has_chance else settings

    def _under(self, order: Order) -> Settings:
        """Names only the sprites that are not in their saved places, to keep commands short."""
        chosen = iter(order)
        whole = (next(chosen) if name in order else name for name in self._all)
        pairs = zip(whole, start_order(self._project), strict=True)
        moved = tuple(name for name, saved in pairs if name != saved)
        return self._fair(replace(self._saved.settings, order=moved))

    def _outcomes(self, orders: Sequence[Order]) -> Iterator[tuple[Experiment, Outcome, Order]]:
        loaded, _, script, runner = self._saved.trial
        left, size = iter(orders), 1
        # The first order is the likeliest to matter, so it runs alone.
        while batch := {self._under(each): each for each in islice(left, size)}:
            experiment, size = Experiment(loaded, self._reference, script, runner), _RUNS_AT_ONCE
            for settings, outcome in experiment.run(batch).items():
                yield experiment, outcome, batch[settings]

    def try_others(self, narrow: bool) -> Reordering:
        """Stops at the first that changes the end. To `narrow` is to go back from there towards
        the usual order, to one in which a last swap of two neighbours makes the difference."""
        orders, is_all = other_orders(self.usual), len(self.usual) <= _FEW_SPRITES
        saved, parted = self._saved, None
        for tried, (experiment, outcome, order) in enumerate(self._outcomes(orders), 1):
            if outcome.end:
                found = experiment, outcome, order
                if narrow and (nearer := self._nearest(experiment, order)) != order:
                    found = next(self._outcomes([nearer]))
                return Reordering(*found, tried, is_all and tried == len(orders))
            if outcome.frame and not parted:
                parted = experiment, outcome, order
        if parted:
            return Reordering(*parted, len(orders), is_all)
        unmoved = Outcome(saved.settings, frozenset(), rounds=saved.rounds)
        return Reordering(saved, unmoved, None, len(orders), is_all)

    def _nearest(self, experiment: Experiment, order: Order) -> Order:
        def ends_otherwise(each: Order) -> bool:
            end = experiment.states.at(self._under(each), self._reference.frames)
            return any(changes(experiment.last, end))

        path = _path(self.usual, order)
        return path[bisect_left(path, True, 1, len(path) - 1, key=ends_otherwise)]

    def race(self, found: Reordering, reading: Reading) -> Race:
        """Takes a narrowed order, and a value that it changes. Makes its last swap one pair of
        scripts at a time, and so finds the pair at which the value changes."""
        assert found.order
        before = _path(self.usual, found.order)[-2]
        first, second = (a for a, b in zip(before, found.order, strict=True) if a != b)
        names, pairs = script_names(self._project), self._rivals(found, first, second)
        usual = replace(self._saved.settings, order=self._under(before).order)

        def swapping(count: int) -> Settings:
            swaps = {f"{names[b]}>{names[a]}" for a, b in pairs[:count]}
            return self._fair(replace(usual, overtakes=usual.overtakes | swaps))

        def compare(a: Settings, b: Settings) -> Comparison:
            return found.experiment.states.compare(reading, usual.frames, a, b)

        at = bisect_left(
            range(len(pairs)), True, key=lambda at: compare(swapping(0), swapping(at + 1)).differs
        )
        if at == len(pairs):
            return Race([first, second], [], compare(swapping(0), found.outcome.settings))
        scripts = [self._script_json(key) | {"name": names[key]} for key in pairs[at]]
        return Race([first, second], scripts, compare(swapping(at), swapping(at + 1)))

    def _rivals(self, found: Reordering, *names: str) -> list[tuple[ScriptKey, ScriptKey]]:
        """The scripts of two sprites that one event starts, in an order in which each pair are
        neighbours once those before it have swapped. The flag's come first, since no block can
        have changed a layer by then."""
        loaded, release = found.experiment.loaded, self._reference.release
        hats = {sprite.name: each for sprite, each in loaded.under(release).program().hats.items()}
        ran = {*found.experiment.blocks_run, *found.outcome.blocks_run}
        first, second = (hats[name] for name in names)
        return [
            (a.key, b.key)
            for event in sorted(first, key=lambda each: each[0] != "event_whenflagclicked")
            if event[0] not in _FOR_ONE_TARGET
            and any((names[0], each.hat.next) in ran for each in first[event])
            for b in second.get(event, ())
            for a in reversed(first[event])
        ]

    def _script_json(self, key: ScriptKey) -> dict[str, Any]:
        sprite = next(each for each in self._project.sprites[1:] if each.name == key[0])
        return {
            "sprite": key[0],
            "script": key[1],
            "hat": script_words(sprite, sprite.blocks[key[1]]),
        }
