"""The moments that are worth going back to: nearest to a goal, or first to show something new."""

import math
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from throttlecheck.compiler.graphs import reachable
from throttlecheck.searching.goals import BlockKey, Goal, mode_variables
from throttlecheck.searching.playthrough import Moment, Playground, Playthrough
from throttlecheck.searching.tactics import Dice, Tactic
from throttlecheck.values import Value

_CELL_PIXELS = 32
_MOST_VALUES = 40
_GOALS_PER_LOOK = 10
_MARGIN = 0.0002
_TOURNAMENT = 12
_CLEAR_STEP = 0.011
_TRIES_PER_VISIT = 0.5
_WORK_PER_GOAL = 20
_FRAMES_PER_TRY = 600
_NOT_TESTED = 1.0
"""Added to a distance while the condition is not being tested."""


class News(IntEnum):
    NONE = 0
    SLIGHT = 1
    """A new place, costume or value, or a small step nearer."""
    GOOD = 2
    """A clear step nearer."""
    FIND = 3
    """A new block."""


class Find(NamedTuple):
    moment: Moment
    segments: set[int]
    """All that had run by then."""


@dataclass
class Lead:
    moment: Moment
    tactic: Tactic | None
    distance: float = 0
    tries: float = 0

    @property
    def cost(self) -> float:
        return (1 + self.tries) * (self.moment.frame + _FRAMES_PER_TRY)


def _coarse(value: Value) -> Hashable:
    try:
        number = float(value or 0)
    except ValueError:
        return value
    return round(number) if abs(number) < 1e9 else None


class Archive:
    def __init__(
        self, ground: Playground, goals: list[Goal], avatars: list[str], dice: Dice
    ) -> None:
        self._ground, self._dice, self._avatars = ground, dice, avatars[:3]
        self._modes = mode_variables(goals)
        self._cells: dict[Hashable, Lead] = {}
        self.places: list[Lead] = []
        """One for each cell of the stage that an avatar has been in, at each level."""
        self._waiting: dict[BlockKey | None, list[Goal]] = {}
        """By the block that must run before a goal is in sight."""
        for goal in goals:
            self._waiting.setdefault(goal.after and (goal.sprite.name, goal.after.id), []).append(
                goal
            )
        self.open = {goal.key: goal for goal in self._waiting.pop(None, ())}
        """The goals that are in sight."""
        self._segment_of: dict[BlockKey, int] = {}
        self._most_passes = np.zeros(0, np.int64)
        self.leads: dict[Goal, Lead] = {}
        self._seen: set[Hashable] = set()
        self._values: dict[Hashable, set[Hashable]] = {}
        self.novel: list[Lead] = []
        self._turn = 0
        self._prizes: dict[Goal, int] = {}
        self.finds: list[Find] = []
        """Each ran a block that no earlier one had."""

    def _cover(self, play: Playthrough, segments: list[int]) -> None:
        for at in segments:
            name, ids = self._ground.program.segments[at]
            for key in ((name, each) for each in ids):
                self._segment_of[key] = at
                self.open |= {goal.key: goal for goal in self._waiting.pop(key, ())}
        self.open = {key: goal for key, goal in self.open.items() if key not in self._segment_of}
        self._prizes.clear()
        if self.finds and self.finds[-1].moment.entries is play.entries:
            self.finds.pop()
        self.finds.append(Find(play.moment, set(np.nonzero(play.counts)[0].tolist())))

    def _features(self, play: Playthrough) -> Iterator[Hashable]:
        view = play.view
        for name, (me, *clones) in view.families.items():
            yield name, me.costume, me.visible, len(clones).bit_length(), view.stage.costume
        for owner in (view.stage, *(family[0] for family in view.families.values())):
            for name, value in owner.variables.items():
                known = self._values.setdefault((owner.serial, name), set())
                if len(known) < _MOST_VALUES and value not in known:
                    known.add(value if value == value else None)
                    yield owner.serial, name, _coarse(value)

    def observe(self, play: Playthrough, tactic: Tactic | None, aim: Goal | None) -> News:
        counts, most = play.counts, self._most_passes
        if len(most) < len(counts):
            most = self._most_passes = np.pad(most, (0, len(counts) - len(most)))
        # Twice as many passes as ever before is news, as a fuzzer counts.
        doubled = np.nonzero(counts > 2 * most[: len(counts)])[0]
        first = doubled[most[doubled] == 0].tolist()
        is_news = bool((counts[doubled] < _MOST_VALUES).any()) if len(doubled) else False
        most[doubled] = counts[doubled]
        if first:
            self._cover(play, first)
        known = len(self._seen)
        self._seen.update(self._features(play))
        if (
            (is_news := is_news or bool(first) or len(self._seen) > known) and not play.is_at_rest
        ) or first:
            self.novel.append(Lead(play.moment, tactic))
        slight = News(self._explore(play, tactic) or is_news)
        return max(self._approach(play, tactic, aim), News.FIND if first else slight)

    def _explore(self, play: Playthrough, tactic: Tactic | None) -> bool:
        view, is_new = play.view, False
        level = (
            view.stage.costume,
            *(_coarse(view.stage.variables.get(each)) for each in self._modes),
        )
        for me in (view.families[name][0] for name in self._avatars):
            if not (me.visible and abs(me.x) + abs(me.y) < 1e4):
                continue
            cell = me.serial, level, me.x // _CELL_PIXELS, me.y // _CELL_PIXELS
            if (lead := self._cells.get(cell)) is None:
                self.places.append(self._cells.setdefault(cell, Lead(play.moment, tactic)))
                is_new = True
            elif cell != play.cells.get(me.serial):
                lead.tries += _TRIES_PER_VISIT
                if play.frame < 0.9 * lead.moment.frame:
                    lead.moment = play.moment
            play.cells[me.serial] = cell
        return is_new

    def _approach(self, play: Playthrough, tactic: Tactic | None, aim: Goal | None) -> News:
        goals = [goal for goal in self.open.values() if not goal.is_called]
        if len(goals) > _GOALS_PER_LOOK:
            self._turn = (self._turn + _GOALS_PER_LOOK) % len(goals)
            goals = (goals * 2)[self._turn : self._turn + _GOALS_PER_LOOK] + [
                each for each in goals if each is aim
            ]
        news = News.NONE
        for goal in goals:
            at = self._segment_of[goal.sprite.name, goal.after.id] if goal.after else None
            if at is not None and (
                at >= len(play.counts)
                or not play.counts[at]
                or (play.is_at_rest and play.counts[at] == play.before[at])
            ):
                continue
            distance, lead = goal.distance(play.view), self.leads.get(goal)
            self._ground.meter.spent += _WORK_PER_GOAL
            if at is not None and goal.is_branch and play.counts[at] == play.before[at]:
                distance += _NOT_TESTED
            if goal is aim and distance < play.nearest - _MARGIN:
                step = News.GOOD if distance < play.nearest - _CLEAR_STEP else News.SLIGHT
                play.nearest, news = distance, max(news, step)
            if lead is None or distance < lead.distance - _MARGIN:
                is_clear = lead is None or distance < lead.distance - _CLEAR_STEP
                tries = lead.tries * (0.5 if is_clear else 0.97) if lead else 0
                self.leads[goal] = Lead(play.moment, tactic, distance, tries)
                news = max(news, News.GOOD if is_clear else News.SLIGHT)
            elif distance <= lead.distance and play.frame < 0.8 * lead.moment.frame:
                lead.moment, lead.tactic = play.moment, tactic
        return news

    def has_run(self, key: BlockKey) -> bool:
        return key in self._segment_of

    def focus_on(self, goals: Collection[Goal]) -> None:
        """Gives up all others."""
        self.open = {key: goal for key, goal in self.open.items() if goal in goals}
        self._waiting = {
            key: [goal for goal in waiting if goal in goals]
            for key, waiting in self._waiting.items()
        }

    def _prize(self, goal: Goal) -> int:
        """How many blocks that have not run lie behind it."""
        if goal not in self._prizes:
            behind = reachable(
                goal, lambda each: (g for g in each.opens if not self.has_run(g.key))
            )
            self._prizes[goal] = sum(len(each.blocks) for each in behind | {goal})
        return self._prizes[goal]

    def choose_goal(self) -> Goal | None:
        """One with much behind it, which has been tried little and needs a short replay."""

        def cost(goal: Goal) -> float:
            lead = self.leads[goal]
            return lead.cost * (1 + self._dice.share()) / math.sqrt(self._prize(goal))

        goals = (goal for goal in self.open.values() if goal in self.leads)
        return min(goals, key=cost, default=None)

    def choose_among(self, leads: list[Lead]) -> Lead:
        """Later ones are likelier."""
        count, share = len(leads), self._dice.share
        rivals = (leads[int(count * (1 - share() ** 2)) % count] for _ in range(_TOURNAMENT))
        return min(rivals, key=lambda each: each.cost)
