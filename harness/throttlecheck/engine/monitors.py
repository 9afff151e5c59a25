"""Monitors. Each visible one is a thread that ends in its first step, so one stands for all."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from throttlecheck.engine.blocks import operators, senses
from throttlecheck.engine.thread import DONE, Steps, Thread
from throttlecheck.project.model import Monitor
from throttlecheck.values import to_units

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime
    from throttlecheck.engine.target import Target

_NOTICEABLE: dict[str, tuple[Callable[..., object], *tuple[str, ...]]] = {
    "operator_random": (lambda it, *ends: operators.random(it.runtime.chance, *ends), "FROM", "TO"),
    "sensing_touchingobject": (senses.touching, "TOUCHINGOBJECTMENU"),
    "sensing_touchingcolor": (senses.touching_color, "COLOR"),
    "sensing_coloristouchingcolor": (senses.color_touching_color, "COLOR", "COLOR2"),
}
"""The reporters that draw a random number or ask the renderer, with their arguments. Only a mod
has a checkbox for them, but the editor runs any monitor that a file has."""


class Monitors:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._saved = {monitor.id: monitor for monitor in runtime.project.monitors}
        self._visible = {key for key, monitor in self._saved.items() if monitor.visible}
        self._variables = sorted(
            key for key, saved in self._saved.items() if saved.opcode.startswith("data_")
        )
        self._noticeable = [
            saved for saved in self._saved.values() if saved.visible and saved.opcode in _NOTICEABLE
        ]
        self._never_read = dict(self._saved)
        self._thread: Thread | None = None

    def set_visible(self, variable_id: str | None, visible: bool) -> None:
        if variable_id in self._saved:
            (self._visible.add if visible else self._visible.discard)(variable_id)

    def shown_variables(self) -> list[str]:
        return [key for key in self._variables if key in self._visible]

    def start(self) -> None:
        # The last one is still there only if the editor's error cut a frame short before its turn.
        if self._visible and not (self._thread and self._is_pending(self._thread)):
            thread = self._thread = Thread(self._runtime.stage)
            thread.steps = self._read([key for key in self._never_read if key in self._visible])
            self._runtime.sequencer.add(thread)

    def _is_pending(self, thread: Thread) -> bool:
        return thread.status != DONE and self._runtime.sequencer.holds(thread)

    def _read(self, keys: list[str]) -> Steps:
        for key in keys:
            self._declare(self._never_read.pop(key))
        for monitor in self._noticeable:
            report, *names = _NOTICEABLE[monitor.opcode]
            report(self._owner(monitor), *map(monitor.arguments.get, names))
        yield from ()

    def _owner(self, monitor: Monitor) -> Target:
        """By default the first sprite, which the editor has selected."""
        runtime = self._runtime
        originals = runtime.targets[: len(runtime.project.sprites)]
        return runtime.sprites.get(to_units(monitor.sprite or "")) or originals[:2][-1]

    def _declare(self, monitor: Monitor) -> None:
        """Reading a variable that does not exist makes it."""
        runtime, owner = self._runtime, self._owner(monitor)
        if monitor.variable_name is None:
            return
        if monitor.opcode == "data_variable":
            owner.variables.cell_or_new(runtime.stage.variables, monitor.id, monitor.variable_name)
        elif monitor.opcode == "data_listcontents":
            owner.variables.list_or_new(runtime.stage.variables, monitor.id, monitor.variable_name)
