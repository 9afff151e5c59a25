"""Goes back to a promising moment, plays on in some way, and keeps what runs new blocks."""

import math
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
from throttlecheck.searching.gestures import Repertoire, interest_in
from throttlecheck.searching.goals import BlockKey, Goal, goals_towards, goals_under, link_goals
from throttlecheck.searching.lingering import Lingerer
from throttlecheck.searching.playthrough import Moment, Playground, Playthrough
from throttlecheck.searching.schedule import Bench, Schedule, Start
from throttlecheck.searching.sets import blocks_run_by
from throttlecheck.searching.starts import obstacles
from throttlecheck.searching.tactics import Dice, Hands, Tactic
from throttlecheck.settings import Settings
from throttlecheck.values import clamp

WORK_PER_EFFORT = 20_000_000
MOST_FRAMES = 18_000
"""Ten minutes of play."""
_STEPS_BACK = (0, 0, 0, 4, 10, 25, 60, 150)
_PATIENCE = (45, 90, 90, 200, 600)
_FRAMES_PER_REPLAY_STEP = 60
_REST_FRAMES = 24
_LAST_FRAMES, _FRAMES_PER_LOOK = 30, 10
_FRAMES_PER_TACTIC = 60
_ALLOWANCES = (60_000, 150_000, 300_000, 600_000)
"""The work that a playthrough gets without good news."""
_MOST_FRUITLESS = 4000
_SHARE_FOR_AIMS = 0.5
_SMALL_PROJECT, _MOST_OVERTIME = 200, 3
"""With more stack blocks than the first, a search goes on for longer while it finds new ones, up to
so many times its work."""
_EXTENSIONS = (0, 0.3, 1, 1)
"""By the news: the share of its patience that a playthrough gets anew."""
_RESULTS = (0, 0.05, 0.2, 1)
_KEEPS_TACTIC = {
    Start.RESUME: 0.7,
    Start.GOAL: 0.5,
    Start.AFRESH: 0.4,
    Start.NOVEL: 0.4,
    Start.PLACE: 0.2,
}
_TRIES_FROM_ELSEWHERE = 0.3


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
        self._ground, self._dice = Playground(loaded, settings), Dice(settings.seed)
        self._can = Repertoire(loaded.project, goals)
        self._hands = Hands(self._can, self._dice)
        self._archive = Archive(self._ground, goals, self._can.avatars, self._dice)
        self._schedule, self._bench = Schedule(), Bench()
        self._seed, self._goals = settings.seed, goals
        self._work = self._limit = work
        size = sum(len(goal.blocks) for goal in goals) / _SMALL_PROJECT
        self._most_work = work * clamp(size, 1, _MOST_OVERTIME)

    def _has_work_left(self) -> bool:
        return self._ground.meter.spent < self._limit

    def run(self, first: SeededScript, aims: list[BlockKey]) -> list[SeededScript]:
        """`first` is kept whatever it runs. Any of the `aims` that are left at the end get more
        work, all to themselves."""
        archive = self._archive
        play = Playthrough(self._ground, Moment(first.seed, list(first.inputs), first.frames))
        while play.frame < first.frames:
            play.step(min(_FRAMES_PER_LOOK, first.frames - play.frame))
            archive.observe(play, None, None)
        given = set(np.nonzero(play.counts)[0].tolist())
        self._pause(play, None)
        self._explore()
        if missed := [each for each in aims if not archive.has_run(each)]:
            archive.focus_on(goals_towards(self._goals, missed))
            self._limit = self._most_work = self._ground.meter.spent + _SHARE_FOR_AIMS * self._work
            self._explore()
        return [first, *_fewest(archive.finds, given)]

    def _explore(self) -> None:
        archive, meter, fruitless = self._archive, self._ground.meter, 0
        while archive.open and self._has_work_left() and fruitless < _MOST_FRUITLESS:
            goal, before, news = archive.choose_goal(), meter.spent, News.NONE
            sources = {
                Start.RESUME: self._bench,
                Start.GOAL: goal,
                Start.AFRESH: True,
                Start.NOVEL: archive.novel,
                Start.PLACE: archive.places,
            }
            kind = self._schedule.choose(kind for kind, source in sources.items() if source)
            if goal:
                archive.leads[goal].tries += 1 if kind is Start.GOAL else _TRIES_FROM_ELSEWHERE
            try:
                play, last = self._start(kind, goal)
                keeps = last and self._dice.chance(_KEEPS_TACTIC[kind] * 0.5**play.dry_spells)
                tactic = (
                    self._hands.vary(last)
                    if last and keeps
                    else self._hands.choose(goal, kind is Start.PLACE)
                )
                news = self._play_on(play, tactic, goal, meter.spent - before)
            except LimitError:
                meter.overrun()
            fruitless = 0 if news else fruitless + 1
            self._schedule.charge(kind, meter.spent - before, _RESULTS[news])

    def _start(self, kind: Start, goal: Goal | None) -> tuple[Playthrough, Tactic | None]:
        """With the tactic that led there."""
        archive, dice = self._archive, self._dice
        if kind is Start.RESUME:
            paused = self._bench.take()
            paused.play.nearest = math.inf
            return paused.play, paused.tactic
        lead = archive.leads[goal] if goal else None
        if kind is Start.AFRESH:
            self._seed = (self._seed + 1) % 2**32
            play = Playthrough(self._ground, Moment(self._seed, [], 0))
            return play, lead.tactic if lead else None
        if kind is not Start.GOAL:
            lead = archive.choose_among(archive.novel if kind is Start.NOVEL else archive.places)
            lead.tries += 1
        assert lead
        back = dice.pick((*_STEPS_BACK, int(dice.share() * lead.moment.frame)))
        start = lead.moment._replace(frame=max(0, lead.moment.frame - back))
        play = Playthrough(self._ground, start)
        while play.frame < start.frame and self._has_work_left():
            play.step(min(_FRAMES_PER_REPLAY_STEP, start.frame - play.frame))
        return play, lead.tactic

    def _pause(self, play: Playthrough, tactic: Tactic | None) -> None:
        # A replay that ran out of work still has inputs to come.
        is_midway = bool(play.entries) and play.entries[-1].frame > play.frame
        is_over = play.frame >= MOST_FRAMES or (play.is_at_rest and play.dry_spells > 0)
        if not (is_midway or is_over):
            self._bench.pause(play, tactic)

    def _play_on(self, play: Playthrough, tactic: Tactic, goal: Goal | None, replay: float) -> News:
        """Returns the best news. `replay` is the work that it took to get here."""
        archive, dice, meter = self._archive, self._dice, self._ground.meter
        # The longer the way here, the more is tried at its end.
        patience = max(dice.pick(_PATIENCE), play.frame // 4)
        allowance = max(dice.pick(_ALLOWANCES), replay)
        last_frame, last_work = play.frame + patience, meter.spent + allowance
        switched = last_awake = play.frame
        wishes, best, backdrop = self._can.wishes(archive.open.values()), News.NONE, None
        while (
            self._has_work_left()
            and archive.open
            and play.frame < min(last_frame, MOST_FRAMES)
            and meter.spent < last_work
        ):
            if backdrop != play.view.stage.costume and play.frame:
                backdrop = play.view.stage.costume
                self._look_for_colors(play, backdrop)
            frames = self._hands.move(play, tactic, wishes) if play.frame else 1
            play.step(min(frames, MOST_FRAMES - play.frame))
            news = archive.observe(play, tactic, goal)
            # Blocks that are new only to this playthrough may still lead on to new ones.
            unfolds = np.count_nonzero(play.counts) > np.count_nonzero(play.before)
            best, share = max(best, news), max(_EXTENSIONS[news], 0.5 * unfolds)
            last_frame = max(last_frame, play.frame + int(share * patience))
            last_work = max(last_work, meter.spent + share * share * allowance)
            if news is News.FIND:
                wishes = self._can.wishes(archive.open.values())
                self._hands.credit(tactic)
                self._limit = clamp(meter.spent + self._work / 2, self._limit, self._most_work)
            if not (play.is_at_rest and (play.counts == play.before).all()):
                last_awake = play.frame
            elif play.frame - last_awake > _REST_FRAMES and dice.chance(0.3):
                break
            if news >= News.GOOD:
                switched = play.frame
            elif play.frame - switched > _FRAMES_PER_TACTIC and dice.chance(frames / 200):
                tactic, switched = self._hands.choose(goal, False), play.frame
        play.dry_spells = 0 if best >= News.GOOD else play.dry_spells + 1
        self._pause(play, tactic)
        return best

    def _look_for_colors(self, play: Playthrough, backdrop: int) -> None:
        # With boxes no colour is ever touched, and there is no picture to look at.
        colors = self._can.colors if self._ground.settings.sensing == "pixels" else ()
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
    # A computer's rounds would use the effort up in a few frames.
    settings = settings.with_rounds(settings.rounds)
    project, weights = loaded.project, block_weights(loaded.project)
    blocked = obstacles(project)
    tops = [(sprite, sprite.blocks[key], why) for (sprite, key), why in blocked.items()]
    goals = [goal for sprite, top, why in tops if not why for goal in goals_under(sprite, top)]
    link_goals(goals)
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
