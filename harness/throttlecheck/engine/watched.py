"""The engine as a Whisker test drives it. It reports each change at once, in mid-frame."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from throttlecheck.compiler.program import Program, Script
from throttlecheck.engine.chance import BorrowedChance
from throttlecheck.engine.mouse import Mouse
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.engine.steps import StepClock
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Thread
from throttlecheck.engine.variables import Cell
from throttlecheck.inputs import InputScript
from throttlecheck.sensing.protocol import Point, Sensing
from throttlecheck.settings import Settings
from throttlecheck.values import Value

Notify = Callable[..., Any]


class WatchedCell(Cell):
    def __init__(self, name: str, value: Value, notify: Notify) -> None:
        self._name, self.held, self._notify = name, value, notify

    @property
    def value(self) -> Value:
        return self.held

    @value.setter
    def value(self, new: Value) -> None:
        old, self.held = self.held, new
        self._notify("variable", self._name, old)


class WatchedTarget(Target):
    def __init__(self, runtime: Runtime, *rest: Any) -> None:
        assert isinstance(runtime, WatchedRuntime)
        self._notify = runtime.notify
        self.old: dict[str, Any] = {}
        super().__init__(runtime, *rest)
        self.clone_number = len(self.family.members) - 1
        self.has_bubble_state = not self.is_clone
        """The VM keeps none for a clone until it speaks, shows, hides or goes."""
        self.pen_is_cut = False
        """Whisker takes the pen's listener off a target that it meets, until the pen is lifted."""
        variables = self.variables
        variables.cells[:] = (
            WatchedCell(name, cell.value, self._notify)
            for (_, name), cell in zip(variables.cell_keys, variables.cells, strict=True)
        )
        self._living = runtime.living
        self._living[self.serial] = self
        if self.is_clone:
            self._notify("cloned", self.serial, self.family.members[0].serial)

    def changed(self, kind: str) -> None:
        Target.changed(self, kind)
        if kind == "visibility":
            self.has_bubble_state = True
        if kind != "position" and (self.visible or kind == "visibility"):
            self._notify("looks", self.serial)
        if kind == "clone-deleted":
            del self._living[self.serial]

    def move_to(self, x: float, y: float) -> None:
        start = self.x, self.y
        was_down = self.pen.is_down
        self.pen.is_down &= not self.pen_is_cut
        Target.move_to(self, x, y)
        self.pen.is_down = was_down
        if not self.is_pinned:
            self.old["x"], self.old["y"] = start
            self._notify("moved", self.serial)

    def spoke(self) -> None:
        self.has_bubble_state = True
        self._notify("said", self.serial)


class _BareMouse(Mouse):
    """Dragging and sliders belong to the editor's page, which Whisker lacks."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.sliders.layouts = []

    def _grab(self, screen: Point) -> None:
        pass


class _WatchedSequencer(Sequencer):
    stepped: list[Thread]
    """The threads of this frame, with those that ended in it, unless `stop all` ended them."""

    def run_frame(self, *given: Any) -> tuple[int, str]:
        self.stepped = self.threads
        return super().run_frame(*given)

    def forget_all(self) -> None:
        super().forget_all()
        self.stepped = self.threads


class WatchedRuntime(Runtime):
    target_type = WatchedTarget
    sequencer_type = _WatchedSequencer
    allows_machine_code = False
    sequencer: _WatchedSequencer
    listener: Notify
    wanted = frozenset[str]()
    is_running = False
    """Whether a script ran in the last frame."""

    def __init__(
        self, program: Program, settings: Settings, sensing: Sensing, script: InputScript = ()
    ) -> None:
        self.living: dict[int, WatchedTarget] = {}
        """By serial, from before a clone joins `targets` until after it has left."""
        self.started: set[Script] = set()
        super().__init__(program, settings, sensing, script)
        self.has_pen_layer = any(opcode.startswith("pen_") for opcode in self.project.opcodes)
        """Whisker loads a project twice, and the pen makes its layer in between."""
        self.steps = StepClock(self.clock)
        self.mouse = _BareMouse(self)
        self.chance = BorrowedChance(lambda: self.listener("draw"))
        self.namespace |= {"mouse": self.mouse, "chance": self.chance}
        if self.settings.clock == "ideal":
            self.namespace["clock"] = self.steps

    def notify(self, event: str, *details: Any) -> None:
        if event in self.wanted:
            self.listener(event, *details)

    def step(self, after_round: Callable[[int], None] | None = None) -> None:
        super().step(after_round)
        self.steps.step()
        self.is_running = any(
            thread.target.deleted or thread in thread.target.threads.values()
            for thread in self.sequencer.stepped
        )

    def _function(self, script: Script, name: str) -> Any:
        self.started.add(script)
        return super()._function(script, name)

    def empty(self, items: list[Value]) -> None:
        """The VM takes a new list, so a test that holds the old one still sees its items."""
        self.notify("emptied", items)
        items.clear()
