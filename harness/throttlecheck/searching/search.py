"""Goes back to a promising moment, plays on in some way, and keeps what runs new blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from throttlecheck.compiler.census import block_weights, coverage
from throttlecheck.compiler.wording import script_words
from throttlecheck.errors import LimitError, SettingsError
from throttlecheck.inputs import SeededScript
from throttlecheck.linting.lint import all_loops
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import explore
from throttlecheck.runners.summary import caveats_of, share_of
from throttlecheck.searching.archive import Archive, Find, News
from throttlecheck.searching.gestures import Gesture, Repertoire, gesture_for, interest_in
from throttlecheck.searching.goals import BlockKey, Goal, goals_towards, goals_under, link_helpers
from throttlecheck.searching.lingering import Lingerer
from throttlecheck.searching.playthrough import Moment, Playground, Playthrough
from throttlecheck.searching.sets import blocks_run_by
from throttlecheck.searching.starts import obstacles
from throttlecheck.searching.tactics import Dice, Hands, Tactic
from throttlecheck.settings import Settings

WORK_PER_EFFORT = 20_000_000
MOST_FRAMES = 18_000
"""Ten minutes of play."""
_STEPS_BACK = (0, 0, 0, 4, 10, 25, 60, 150)
_PATIENCE = (45, 90, 90, 200, 600)
_FRAMES_PER_REPLAY_STEP = 60
_REST_FRAMES = 24
_LAST_FRAMES, _FRAMES_PER_LOOK = 30, 10
_FRAMES_PER_TACTIC = 60
_ALLOWANCES = (30_000, 60_000, 120_000, 300_000)
"""The work that a playthrough gets without good news."""
_MOST_FRUITLESS = 4000
_SHARE_FOR_AIMS = 0.5


@dataclass(frozen=True)
class Unrun:
    """A script with blocks that never ran."""

    sprite: str
    script: str
    block: str
    """The id of its first block."""
    cause: str
    """`cannot start`, `not reached`, or `in part` if it started."""
    reason: str | None
    """Why nothing can start it."""
    blocks: list[str]
    """The ids of the stack blocks that never ran."""


@dataclass(frozen=True)
class SearchResult:
    scripts: list[SeededScript]
    """That of the player `explore`, then those that add the most, and any that the lint needs."""
    ran: frozenset[BlockKey]
    blocks_run: int
    blocks: int
    blocks_that_cannot_start: int
    unrun: list[Unrun]
    caveats: dict[str, list[str]]

    @property
    def coverage(self) -> float:
        return share_of(self.blocks_run, self.blocks)

    def to_json(self) -> dict[str, Any]:
        return {
            "coverage": round(self.coverage, 4),
            "blocks_run": self.blocks_run,
            "blocks": self.blocks,
            "blocks_that_cannot_start": self.blocks_that_cannot_start,
            "scripts": [{"seed": each.seed, "frames": each.frames} for each in self.scripts],
            "unrun": list(map(asdict, self.unrun)),
            **self.caveats,
        }


class _Search:
    def __init__(
        self, loaded: LoadedProject, settings: Settings, goals: list[Goal], work: float
    ) -> None:
        self._ground, self._dice, self._work = (
            Playground(loaded, settings),
            Dice(settings.seed),
            work,
        )
        self._can = Repertoire(loaded.project, goals)
        self._hands = Hands(self._can, self._dice)
        self._archive = Archive(self._ground, goals, self._can.avatars, self._dice)
        self._seed, self._goals = settings.seed, goals

    def _has_work_left(self) -> bool:
        return self._ground.meter.spent < self._work

    def run(self, first: SeededScript, aims: list[BlockKey]) -> list[SeededScript]:
        """`first` is kept whatever it runs. Any of the `aims` that are left at the end get more
        work, all to themselves."""
        archive = self._archive
        play = Playthrough(self._ground, Moment(first.seed, list(first.inputs), first.frames))
        while play.frame < first.frames:
            play.step(min(_FRAMES_PER_LOOK, first.frames - play.frame))
            archive.observe(play, None, None)
        given = set(np.nonzero(play.counts)[0].tolist())
        self._explore()
        if missed := [each for each in aims if not archive.has_run(each)]:
            archive.focus_on(goals_towards(self._goals, missed))
            self._work = self._ground.meter.spent + _SHARE_FOR_AIMS * self._work
            self._explore()
        return [first, *_fewest(archive.finds, given)]

    def _explore(self) -> None:
        archive, dice, fruitless = self._archive, self._dice, 0
        while archive.open and self._has_work_left() and fruitless < _MOST_FRUITLESS:
            goal, lead, roams = archive.choose()
            tactic, known = self._hands.choose(goal, roams), archive.places_known
            if lead is None:
                self._seed = (self._seed + 1) % 2**32
                start = Moment(self._seed, [], 0)
            else:
                back = dice.pick((*_STEPS_BACK, int(dice.share() * lead.moment.frame)))
                start = lead.moment._replace(frame=max(0, lead.moment.frame - back))
            last = archive.leads.get(goal) if goal and not lead else lead
            if last and last.tactic and dice.chance(0.2 if roams else 0.5):
                tactic = self._hands.vary(last.tactic)
            try:
                fruitless = 0 if self._play_on(start, tactic, goal) else fruitless + 1
            except LimitError:
                self._ground.meter.overrun()
            if roams:
                # Roaming goes on for as long as it finds new places.
                wanted = 0.9 if archive.places_known > known else 0.1
                archive.roaming += 0.08 * (wanted - archive.roaming)

    def _play_on(self, start: Moment, tactic: Tactic, goal: Goal | None) -> bool:
        """Returns whether it got anywhere."""
        archive, dice = self._archive, self._dice
        spent_before = self._ground.meter.spent
        play = Playthrough(self._ground, start)
        while play.frame < start.frame and self._has_work_left():
            play.step(min(_FRAMES_PER_REPLAY_STEP, start.frame - play.frame))
        meter = self._ground.meter
        # The longer the replay, the more is tried at its end.
        patience = max(dice.pick(_PATIENCE), start.frame // 4)
        allowance = max(dice.pick(_ALLOWANCES), meter.spent - spent_before)
        last_frame, last_work = play.frame + patience, meter.spent + allowance
        switched = last_awake = play.frame
        untried, best, backdrop = self._untried(), News.NONE, None
        while (
            self._has_work_left()
            and archive.open
            and play.frame < min(last_frame, MOST_FRAMES)
            and meter.spent < last_work
        ):
            if backdrop != play.view.stage.costume and play.frame:
                backdrop = play.view.stage.costume
                self._look_for_colors(play, backdrop)
            frames = self._hands.move(play, tactic, untried) if play.frame else 1
            play.step(min(frames, MOST_FRAMES - play.frame))
            known = len(archive.open), len(archive.finds)
            news = archive.observe(play, tactic, goal)
            best, share = max(best, news), (0, 0.3, 1)[news]
            last_frame = max(last_frame, play.frame + int(share * patience))
            last_work = max(last_work, meter.spent + share * share * allowance)
            if known != (len(archive.open), len(archive.finds)):
                untried = self._untried()
            if not (play.is_at_rest and (play.counts == play.before).all()):
                last_awake = play.frame
            elif play.frame - last_awake > _REST_FRAMES and dice.chance(0.3):
                break
            if news is News.GOOD:
                switched = play.frame
            elif play.frame - switched > _FRAMES_PER_TACTIC and dice.chance(frames / 200):
                tactic, switched = self._hands.choose(goal, False), play.frame
        return best > News.NONE

    def _untried(self) -> list[Gesture]:
        wanted = (
            gesture_for(each, self._can.interests[each]) for each in self._archive.open.values()
        )
        return [each for each in wanted if any(each)]

    def _look_for_colors(self, play: Playthrough, backdrop: int) -> None:
        colors = self._can.colors
        if colors and (
            (backdrop, colors[0]) not in self._ground.color_places or self._dice.chance(0.05)
        ):
            play.find_colors(colors)


def _fewest(finds: list[Find], known: set[int]) -> Iterator[SeededScript]:
    """Greedily, and of equals the shortest. Each plays on a little, for its last blocks to show."""
    left = set[int]().union(*(each.segments for each in finds)) - known
    while left:
        moment, segments = max(
            finds, key=lambda each: (len(each.segments & left), -each.moment.frame)
        )
        moment = moment._replace(frame=moment.frame + _LAST_FRAMES)
        yield SeededScript(moment.seed, moment.frame, moment.script())
        left -= segments


def _playable(
    loaded: LoadedProject, settings: Settings, scripts: list[SeededScript]
) -> Iterator[tuple[SeededScript, frozenset[BlockKey]]]:
    """Those that pass no limit, each with the blocks that it runs."""
    for script in scripts:
        with suppress(LimitError):
            yield script, blocks_run_by(loaded, settings, [script])


def search(
    loaded: LoadedProject, settings: Settings, effort: float = 1, aims: Iterable[BlockKey] = ()
) -> SearchResult:
    """`aims` are stack blocks that get extra work if the search has not come to them."""
    if not 0 < effort < 1e6:
        raise SettingsError(f"effort must be a number over 0, not {effort}")
    project, weights = loaded.project, block_weights(loaded.project)
    blocked = obstacles(project)
    tops = [(sprite, sprite.blocks[key], why) for (sprite, key), why in blocked.items()]
    goals = [goal for sprite, top, why in tops if not why for goal in goals_under(sprite, top)]
    link_helpers(goals)
    # With the usual player's script among them, the set finds whatever that would.
    usual = SeededScript(settings.seed, settings.frames, explore(loaded, settings))
    # The lint cannot clear a loop until these have run.
    loops = all_loops(project)
    aims = [*aims, *(write[:2] for loop in loops for write in loop.suspects)]
    found = _Search(loaded, settings, goals, effort * WORK_PER_EFFORT).run(usual, aims)
    # What is reported is what the scripts give when they are played as anyone would play them.
    played = [(usual, blocks_run_by(loaded, settings, [usual]))]
    played += _playable(loaded, settings, found[1:])
    wanted = {(g.sprite.name, block.id): interest_in(g).keys for g in goals for block in g.blocks}
    lingering = list(Lingerer(loaded, settings).scripts_for(loops, played, wanted))
    played += _playable(loaded, settings, lingering)
    scripts, ran = [each for each, _ in played], frozenset().union(*(each for _, each in played))
    unrun, beyond = [], 0
    for sprite, top, why in tops:
        keys = [key for each in sprite.walk(top.next) if (key := (sprite.name, each.id)) in weights]
        if missed := [key for key in keys if key not in ran]:
            why = why if len(missed) == len(keys) else None
            cause = (
                "in part" if len(missed) < len(keys) else "cannot start" if why else "not reached"
            )
            unrun.append(
                Unrun(
                    sprite.name,
                    script_words(sprite, top),
                    top.id,
                    cause,
                    why,
                    [key[1] for key in missed],
                )
            )
            beyond += sum(map(weights.__getitem__, missed)) if why else 0
    caveats = caveats_of(project, ran, loaded.costumes.notes)
    return SearchResult(scripts, ran, *coverage(project, ran), beyond, unrun, caveats)
