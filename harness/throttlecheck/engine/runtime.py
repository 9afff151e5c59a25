"""One run of a project, a frame at a time."""

import itertools
from collections.abc import Callable
from operator import add
from typing import Any

from throttlecheck import inputs
from throttlecheck.compiler.program import Program, Script
from throttlecheck.compiler.start_order import overtake, overtaking_pairs, start_order
from throttlecheck.engine.accelerator import Accelerator
from throttlecheck.engine.blocks import control
from throttlecheck.engine.blocks.makey import Makey
from throttlecheck.engine.blocks.questions import Questions
from throttlecheck.engine.chance import Chance
from throttlecheck.engine.clock import Clock
from throttlecheck.engine.gate import Gate
from throttlecheck.engine.keyboard import Keyboard
from throttlecheck.engine.layers import Layers
from throttlecheck.engine.maths import Maths
from throttlecheck.engine.media import MediaLog
from throttlecheck.engine.monitors import Monitors
from throttlecheck.engine.mouse import Mouse
from throttlecheck.engine.namespace import namespace_for
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.engine.stillness import Stillness
from throttlecheck.engine.target import Family, Target
from throttlecheck.engine.thread import DONE, Thread
from throttlecheck.engine.work import WorkTimer
from throttlecheck.errors import GameOverError
from throttlecheck.inputs import Input, InputScript
from throttlecheck.rules import Fixed
from throttlecheck.sensing.geometry import new_tuple
from throttlecheck.sensing.protocol import Point, Sensing
from throttlecheck.settings import CLOCKS, Settings
from throttlecheck.trace import Frame, TargetState
from throttlecheck.values import Value, to_text, to_units, upper


class Runtime:
    """Making one presses the green flag."""

    target_type: type[Target] = Target
    sequencer_type: type[Sequencer] = Sequencer
    allows_machine_code = True
    """A subclass that swaps a `Fixed` part in mid-run, or that watches variables, turns it off."""

    # What machine code may read. It reaches any other attribute only by calling Python.
    sensing: Fixed[Sensing]
    sequencer: Fixed[Sequencer]
    media: Fixed[MediaLog | None]
    clock: Fixed[Clock]
    chance: Fixed[Chance]
    maths: Fixed[Maths]
    keyboard: Fixed[Keyboard]
    mouse: Fixed[Mouse]
    stage: Fixed[Target]
    layers: Fixed[Layers]
    work: Fixed[WorkTimer | None]
    tempo: float
    counter: float
    loudness: float

    def __init__(
        self, program: Program, settings: Settings, sensing: Sensing, script: InputScript = ()
    ) -> None:
        self.program = program
        self.project = project = program.project
        self.settings = settings
        self.sensing = sensing
        self.media = None
        self.gate = Gate(settings, [sprite.name for sprite in project.sprites])
        self.work = WorkTimer(program.prices, settings.work_limits()) if program.prices else None
        self.sequencer = self.sequencer_type(settings, self.gate, self.work)
        self._stillness = Stillness(self)
        self.clock = self._new_clock()
        self.chance = Chance(settings.seed)
        self.maths = Maths(sensing)
        self.keyboard = Keyboard(self)
        self.mouse = Mouse(self)
        self.makey = Makey(self)
        self.questions = Questions()
        self.monitors = Monitors(self)
        self.tempo = project.tempo
        self.counter = 0.0
        self.loudness = -1.0
        self.said: list[tuple[str, str]] = []
        self.ran: list[int] = []
        """How often each of the program's segments has run in Python."""
        self.frame_number = 0
        self._script = inputs.by_frame(script)
        self._is_frame_open = self._is_mid_frame = False
        self.outcome = 0, "idle"
        """The last frame's rounds and exit."""

        self.serials = itertools.count()
        self.targets = [
            self.target_type(self, sprite, Family(sprite, program.hats[sprite]))
            for sprite in project.sprites
        ]
        """The originals come first, in the project's order."""
        self.stage = self.targets[0]
        self.sprites = {to_units(target.name): target for target in self.targets[1:]}
        self.layers = Layers(self.targets, start_order(project, settings.order))
        self._overtakes = overtaking_pairs(project, settings.overtakes)
        self.namespace = namespace_for(self)
        self.accelerator = Accelerator()

        sensing.watch(self.layers.drawn)
        sensing.stage_drawn()
        for target in self.targets:
            if target.name in settings.hidden:
                target.set_visible(False)
        self.start_hats("event_whenflagclicked")

    def open_frame(self) -> None:
        """Takes the next frame as far as its scripted inputs, so that more can follow them."""
        if not self._is_frame_open:
            self._is_frame_open = True
            self.said = []
            if self.media:
                self.media.clear()
            self._pass_time(self.frame_number + 1)

    def _new_clock(self) -> Clock:
        return Clock(CLOCKS[self.settings.clock])

    def _pass_time(self, frame: int) -> None:
        """What happens between the last frame and this one."""
        self.clock.advance_to(frame)
        self.sequencer.settle()
        for entry in self._script.get(frame, ()):
            self.deliver(entry)

    def step(self, after_round: Callable[[int], None] | None = None) -> None:
        """Runs the next frame. `after_round` is also called with 0, before the first round."""
        # An exception ends the generators that it passes through, so those scripts cannot go on.
        if self._is_mid_frame:
            raise GameOverError
        self._is_mid_frame, sequencer = True, self.sequencer
        self.open_frame()
        self.frame_number += 1
        self._is_frame_open = False
        self.keyboard.repeat(self.frame_number)
        self.questions.answer_if_open()
        sequencer.settle()
        sequencer.drop_killed()
        for opcode in self.program.edge_hats:
            self.start_hats(opcode)
        self.gate.clear()
        self.monitors.start()
        self.clock.stepped_at = self.clock.now
        if after_round:
            after_round(0)
        self.accelerator.before_frame()
        self.outcome = sequencer.run_frame(self._stillness, after_round)
        if self.outcome[1] != "error":
            self.sensing.stage_drawn()
        sequencer.settle()
        self._is_mid_frame = False

    def accelerate(self, accelerator: Accelerator) -> None:
        """Before the first frame."""
        self.accelerator, self.sequencer.on_work = accelerator, accelerator.worked

    def deliver(self, entry: Input) -> None:
        match entry:
            case inputs.Key():
                self.keyboard.post(entry.key, entry.down, bool(entry.repeat))
            case inputs.Mouse():
                self.mouse.post(entry.mouse, entry.down)
            case inputs.Answer():
                self.questions.typed_ahead.append(entry.answer)
            case inputs.Wheel():
                self.mouse.turn_wheel(entry.wheel)
            case inputs.Slider():
                self.mouse.sliders.move(entry.slider, entry.value)
            case inputs.Button():
                (control.restart if entry.button == "flag" else control.halt)(self)
            case inputs.Broadcast():
                control.broadcast(self.stage, upper(to_units(entry.broadcast)))
            case inputs.Place() if target := self.target_numbered(entry.target):
                target.drag_to(*map(float, entry.place))
            case inputs.SetVariable() if target := self.target_numbered(entry.target):
                target.variables.assign(entry.variable, entry.value)

    def target_numbered(self, serial: int) -> Target | None:
        return next((each for each in self.targets if each.serial == serial), None)

    def position_of(self, name: Value) -> Point | None:
        """Where the mouse or the sprite called `name` is."""
        found = self.mouse if name == "_mouse_" else self.sprites.get(to_text(name))
        return None if found is None else (found.x, found.y)

    def start_hats(
        self, opcode: str, option: Value = None, only: Target | None = None
    ) -> list[Thread]:
        key = opcode, option
        if key not in self.program.hat_keys:
            return []
        started = []
        sequencer = self.sequencer
        starts = [
            (target, script)
            for target in ((only,) if only else reversed(self.layers.scripted))
            for script in target.family.hats.get(key, ())
        ]
        if pairs := self._overtakes:
            overtake(starts, lambda a, b: (a[1].key, b[1].key) in pairs)
        for target, script in starts:
            old = target.threads.get(script)
            if old and not sequencer.holds(old):
                old = None
            if old and not script.restarts and old.status != DONE:
                continue
            thread = target.threads[script] = Thread(target)
            if old and script.restarts:
                sequencer.replace(old, thread)
            else:
                sequencer.add(thread)
            started.append(thread)
            if script.is_edge_triggered and not self._has_risen(script, thread):
                thread.status = DONE
            else:
                thread.steps = self._function(script, script.name)(target, thread)
        return started

    def _has_risen(self, script: Script, thread: Thread) -> bool:
        target = thread.target
        before = target.edge_values.get(script)
        now = target.edge_values[script] = self._function(script, script.test_name)(target, thread)
        return bool(now and not before)

    def _function(self, script: Script, name: str) -> Any:
        """The script's own, or its hat's test."""
        if name not in self.namespace:
            self.program.define(script.name, self.namespace, self._defined)
        return self.namespace[name]

    def function(self, name: str) -> Any:
        """Scripts are compiled when they first start, since many never do."""
        if name not in self.namespace:
            self.program.define(name, self.namespace, self._defined)
        return self.namespace[name]

    def _defined(self, name: str) -> None:
        self.accelerator.defined(name)

    def record(self, with_state: bool = True) -> Frame:
        """The frame that ran last."""
        frame = Frame(
            self.frame_number,
            *self.outcome,
            requests=self.gate.requests(),
            said=self.said.copy(),
            random_draws=self.chance.draws,
            monitors=self.monitors.shown_variables(),
            targets=self._states() if with_state else [],
            work=self.sequencer.work_done,
        )
        if self.media:
            frame.pen, frame.sounds = self.media.pen.copy(), self.media.sounds.copy()
        return frame

    def _states(self) -> list[TargetState]:
        layers = {item: place for place, item in enumerate(self.layers.drawn)}
        script_orders = {item: place for place, item in enumerate(self.layers.scripted)}
        return [
            new_tuple(
                TargetState,
                (
                    target.serial,
                    target.name,
                    target.is_clone,
                    target.x,
                    target.y,
                    target.direction,
                    target.size,
                    target.costume,
                    target.visible,
                    target.rotation_style,
                    target.volume,
                    tuple(target.effects),
                    target.saying if target.bubble else None,
                    layers[target],
                    script_orders[target],
                    target.variables.values_by_name() if target.variables.cells else {},
                    target.variables.lists_by_name() if target.variables.lists else {},
                ),
            )
            for target in self.targets
        ]

    def segment_counts(self) -> list[int]:
        """How often each of the program's segments has run. The list may be short of the last."""
        more = self.accelerator.segment_counts()
        return (
            [*map(add, self.ran, more, strict=False), *self.ran[len(more) :]]
            if more
            else self.ran.copy()
        )

    def blocks_run(self) -> dict[tuple[str, str], int]:
        segments = zip(self.program.segments, self.segment_counts(), strict=False)
        return {
            (name, block): runs for (name, blocks), runs in segments if runs for block in blocks
        }
