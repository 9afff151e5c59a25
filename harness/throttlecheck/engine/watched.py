"""An engine that reports each change as it happens, for listeners that run in mid-frame."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.target import Target
from throttlecheck.engine.variables import Cell
from throttlecheck.trace import json_value
from throttlecheck.values import Value

Notify = Callable[..., None]


class _WatchedCell(Cell):
    def __init__(self, name: str, value: Value, notify: Notify) -> None:
        self._name, self._value, self._notify = name, value, notify

    @property
    def value(self) -> Value:
        return self._value

    @value.setter
    def value(self, new: Value) -> None:
        old, self._value = self._value, new
        self._notify("variable", self._name, json_value(old))


class WatchedTarget(Target):
    def __init__(self, runtime: Runtime, *rest: Any) -> None:
        assert isinstance(runtime, WatchedRuntime)
        self._notify = runtime.notify
        self.old: dict[str, Any] = {}
        super().__init__(runtime, *rest)
        variables = self.variables
        variables.cells[:] = (
            _WatchedCell(name, cell.value, self._notify)
            for (_, name), cell in zip(variables.cell_keys, variables.cells, strict=True)
        )

    def stamp(self) -> object:
        """Differs once anything that a test can read may have changed."""
        drawn = self.runtime.layers.drawn
        return self.changes, self.saying, self.volume, self in drawn and drawn.index(self)

    def changed(self, kind: str) -> None:
        Target.changed(self, kind)
        if self.visible and not kind.startswith("clone"):
            self._notify("looks", self.serial)

    def move_to(self, x: float, y: float) -> None:
        start = self.x, self.y
        Target.move_to(self, x, y)
        if not self.is_pinned:
            self.old["x"], self.old["y"] = start
            self._notify("moved", self.serial)

    def spoke(self) -> None:
        self._notify("said", self.serial)


class WatchedRuntime(Runtime):
    target_type = WatchedTarget
    listener: Notify
    wanted: frozenset[str] = frozenset()

    def notify(self, event: str, *details: Any) -> None:
        if event in self.wanted:
            self.listener(event, *details)
