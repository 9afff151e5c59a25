"""The moments that are worth going back to: nearest to a goal, or first to show something new."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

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


class News(IntEnum):
    NONE = 0
    SLIGHT = 1
    """A new place, costume or value, or a small step nearer."""
    GOOD = 2
    """A new block, or a clear step nearer."""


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
        self._places: list[Lead] = []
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
        self._novel: list[Lead] = []
        self._turn = 0
        self.roaming = 0.4
        """The share of playthroughs that start from a rarely visited cell."""
        self.finds: list[Find] = []
        """Each ran a block that no earlier one had."""

    def _cover(self, play: Playthrough, segments: list[int]) -> None:
        for at in segments:
            name, ids = self._ground.program.segments[at]
            for key in ((name, each) for each in ids):
                self._segment_of[key] = at
                self.open |= {goal.key: goal for goal in self._waiting.pop(key, ())}
        self.open = {key: goal for key, goal in self.open.items() if key not in self._segment_of}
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
            self._novel.append(Lead(play.moment, tactic))
        slight = News(self._explore(play, tactic) or is_news)
        return max(self._approach(play, tactic, aim), News.GOOD if first else slight)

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
                self._places.append(self._cells.setdefault(cell, Lead(play.moment, tactic)))
                is_new = True
            elif cell != play.cells.get(me.serial):
                lead.tries += _TRIES_PER_VISIT
                if play.frame < 0.9 * lead.moment.frame:
                    lead.moment = play.moment
            play.cells[me.serial] = cell
        return is_new

    def _approach(self, play: Playthrough, tactic: Tactic | None, aim: Goal | None) -> News:
        goals = list(self.open.values())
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

    def choose(self) -> tuple[Goal | None, Lead | None, bool]:
        """With no lead, the next playthrough starts afresh. The last says whether to roam."""
        dice, goals = self._dice, [goal for goal in self.open.values() if goal in self.leads]
        goal = min(
            goals, key=lambda each: self.leads[each].tries * (1 + dice.share()), default=None
        )
        if goal:
            self.leads[goal].tries += 1
        if dice.chance(0.12):
            return goal, None, False
        roams = bool(self._places) and dice.chance(self.roaming)
        pool = self._places if roams else self._novel
        if not pool or (goal and not roams and dice.chance(0.75)):
            return goal, self.leads[goal] if goal else None, False
        rivals = (
            pool[int(len(pool) * (1 - dice.share() ** 2)) % len(pool)] for _ in range(_TOURNAMENT)
        )
        lead = min(rivals, key=lambda each: each.tries + each.moment.frame / 2000)
        lead.tries += 1
        return goal, lead, roams

    @property
    def places_known(self) -> int:
        return len(self._places)
