"""One run that a search steers, with its hands on the keys and the mouse."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from throttlecheck.compiler.prices import Prices
from throttlecheck.compiler.program import Program
from throttlecheck.engine.blocks.colors import to_color
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.thread import DONE
from throttlecheck.inputs import Input, Key, Mouse
from throttlecheck.runners.engine import EngineRun
from throttlecheck.runners.game import Game
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.searching.conditions import Point, View
from throttlecheck.searching.goals import BlockKey
from throttlecheck.searching.work import Meter
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame, TargetState
from throttlecheck.values import clamp, to_units

_REACH = 239, 179
_MOST_PLACES = 12


class Moment(NamedTuple):
    """A place in a playthrough, to which a later one can replay."""

    seed: int
    entries: list[Input]
    """The whole playthrough's. Those after `frame` do not count."""
    frame: int

    def script(self) -> list[Input]:
        return [entry for entry in self.entries if entry.frame <= self.frame]


class Playground:
    """What all of a search's playthroughs share."""

    def __init__(self, loaded: LoadedProject, settings: Settings) -> None:
        self.loaded, self.settings = loaded, settings
        # A program of its own, so that segments are numbered alike in every search.
        costs = settings.computer and settings.computer.costs
        prices = Prices(loaded.project, costs, loaded.costumes) if costs else None
        self.program = Program(loaded.project, prices=prices)
        self.meter = Meter(self.program)
        self.color_places: dict[tuple[int, str], list[Point]] = {}
        """By backdrop and colour."""


class Playthrough:
    def __init__(self, ground: Playground, start: Moment) -> None:
        self._ground, self.seed = ground, start.seed
        self.entries = start.script()
        settings = replace(ground.settings, seed=start.seed)
        self._runtime = Runtime(
            ground.program, settings, ground.loaded.sensing(settings.sensing), self.entries
        )
        run = EngineRun(ground.loaded, self._runtime, media=False)
        self._state = run.state()
        self._game = Game(ground.loaded.project, run, settings.clock, on_frame=self._keep)
        self.counts: NDArray[np.int64] = np.zeros(0, np.int64)
        """How often each segment has run."""
        self.before = self.counts
        """The same before the last step."""
        self.last_ask: BlockKey | None = None
        self.nearest = math.inf
        """How near it has come to the goal that it aims at."""
        self.dry_spells = 0
        """How many stretches of play in a row have brought no good news."""
        self.cells: dict[int, object] = {}
        """Where each avatar was last seen."""
        self.keys: list[str] = []
        self.mouse: Point = 0, 0
        self.is_pressing = False
        for entry in self.entries:
            self._follow(entry)
        ground.meter.start()
        self.view = self._look()

    def _keep(self, frame: Frame) -> None:
        self._state = frame

    def _follow(self, entry: Input) -> None:
        if isinstance(entry, Key):
            self.keys = [key for key in self.keys if key != entry.key] + [entry.key] * entry.down
        elif isinstance(entry, Mouse):
            self.mouse = entry.mouse
            self.is_pressing = self.is_pressing if entry.down is None else entry.down

    @property
    def frame(self) -> int:
        return self._game.frame

    @property
    def moment(self) -> Moment:
        return Moment(self.seed, self.entries, self.frame)

    @property
    def is_asking(self) -> bool:
        return self._runtime.questions.is_open

    @property
    def is_at_rest(self) -> bool:
        """No script is running, so only an input or a timer's hat can do anything more."""
        return all(thread.status == DONE for thread in self._runtime.sequencer.threads)

    def step(self, frames: int) -> None:
        self._game.step(frames, watch=False)
        self.before, self.counts = self.counts, np.array(self._runtime.segment_counts(), np.int64)
        if len(self.before) < len(self.counts):
            self.before = np.pad(self.before, (0, len(self.counts) - len(self.before)))
        meter, passes = self._ground.meter, self.counts - self.before
        meter.step(frames, passes, self._state, len(self._runtime.sequencer.threads))
        self.last_ask = next(
            (key for at, key in reversed(meter.asks) if at < len(passes) and passes[at]),
            self.last_ask,
        )
        self.view = self._look()

    def _look(self) -> View:
        families: dict[str, list[TargetState]] = {}
        stage, *others = self._state.targets
        for target in others:
            families.setdefault(target.name, []).append(target)
        known = self._ground.color_places
        return View(
            families,
            stage,
            self._runtime.clock.timer(),
            lambda color: known.get((stage.costume, color), ()),
            self.mouse,
        )

    def find_colors(self, colors: Iterable[str]) -> None:
        """Looks at the stage for where they are."""
        picture = self._game.pixels()[::3, ::3] >> 4
        self._ground.meter.look()
        for color in colors:
            wanted = [channel >> 4 for channel in to_color(color)]
            rows, columns = np.nonzero((picture == wanted).all(axis=2))
            chosen = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_PLACES)).astype(int)
            places = [(3.0 * int(columns[at]) - 240, 180 - 3.0 * int(rows[at])) for at in chosen]
            if places or (self.view.stage.costume, color) not in self._ground.color_places:
                self._ground.color_places[self.view.stage.costume, color] = places

    def send(self, entry: Input) -> None:
        self._game.send(entry)
        self.entries.append(entry)
        self._follow(entry)

    def hold(self, keys: Sequence[str], again: Iterable[str] = ()) -> None:
        """Has just these down. Those in `again` go up first, so that their hats start anew."""
        for key in [each for each in self.keys if each not in keys or each in again]:
            self.send(Key(self.frame + 1, key, False))
        for key in [each for each in keys if each not in self.keys]:
            self.send(Key(self.frame + 1, key, True, repeat=True))

    def point(self, place: Point | None = None, down: bool | None = None) -> None:
        x, y = (
            round(clamp(each, -most, most)) if each == each else 0
            for each, most in zip(place or self.mouse, _REACH, strict=True)
        )
        down = None if down == self.is_pressing else down
        if (x, y) != self.mouse or down is not None:
            self.send(Mouse(self.frame + 1, (x, y), down))

    def body_of(self, target: TargetState) -> tuple[Point, Point]:
        """The middle of its costume and half its size, as if it were upright."""
        loaded = self._ground.loaded
        sprite = self._runtime.sprites[to_units(target.name)].sprite
        width, height, x, y = (
            each * target.size / 100
            for each in loaded.costumes.skin(sprite, target.costume).rectangle
        )
        is_upright = target.direction == 90 or target.rotation_style != "all around"
        across, up = (width / 2 - x, y - height / 2) if is_upright else (0, 0)
        return (target.x + across, target.y + up), (width / 2, height / 2)
