"""Notices which custom blocks are hot, and puts machine code in their place."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from types import FunctionType
from typing import TYPE_CHECKING, Any

from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.errors import SettingsError

if TYPE_CHECKING:
    from throttlecheck.compiler.program import Program
    from throttlecheck.engine.target import Target
    from throttlecheck.jit.statements import Compiled
    from throttlecheck.jit.units import Link

JIT_SETTING = "THROTTLECHECK_JIT"
_MODES = ("hot", "always", "never")
# Loading LLVM takes about as long as this much Python. It is loaded once that much has been spent.
_FUEL_TO_START, _SECONDS_TO_START = 20_000, 0.1
_LEAST_FUEL_A_SECOND = 20_000
"""With less, the time goes elsewhere than to warp mode."""
_SECONDS_TO_COMPILE_A_BLOCK = 0.0004
_CALLS_WITH_LOOPS, _CALLS_WITHOUT = 2, 200
_DEEPEST_NESTING = 8


class Heat:
    """Of one run. Machine code gives the same results, so nothing here can show in a trace."""

    def __init__(self, program: Program, namespace: dict[str, Any]) -> None:
        self._program, self._namespace = program, namespace
        mode = os.environ.get(JIT_SETTING) or _MODES[0]
        if mode not in _MODES:
            raise SettingsError(f"{JIT_SETTING} must be one of {', '.join(_MODES)}, not {mode!r}")
        self._is_off, self._is_forced = mode == "never" or not program.is_plain, mode == "always"
        self._started_at = time.thread_time()
        self._fuel, self._compiling_seconds = 0, 0.0
        self._link: Link | None = None
        self._in_python: dict[str, Callable[..., Any]] = {}
        self._compiled: dict[str, Compiled | None] = {}
        namespace["take_over"] = self.take_over

    def add(self, fuel: int) -> None:
        """Takes the passes and calls that a step made in warp mode."""
        self._fuel += fuel
        if self._is_off or (self._link and len(self._in_python) == self._namespace["defined"]):
            return
        is_worth_it = self._fuel >= _FUEL_TO_START and (
            _SECONDS_TO_START < self._seconds() < self._fuel / _LEAST_FUEL_A_SECOND
        )
        if self._link or is_worth_it or self._is_forced or self._program.units:
            self._watch()

    def _seconds(self) -> float:
        return time.thread_time() - self._started_at

    def _watch(self) -> None:
        if self._link is None:
            from throttlecheck.jit.layout import is_as_expected

            self._is_off = not is_as_expected()
            if self._is_off:
                return
            from throttlecheck.jit.units import Link, Units

            self._program.units = self._program.units or Units(self._program)
            self._link = Link(self._program.units, self._namespace)
        for name in self._program.lowered:
            function = self._namespace.get(name)
            if name not in self._in_python and isinstance(function, FunctionType):
                self._in_python[name] = function
                self._namespace[name] = self._counting(name, function)

    def _counting(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        has_loops = self._program.lowered[name].is_generator
        left = 0 if self._is_forced else _CALLS_WITH_LOOPS if has_loops else _CALLS_WITHOUT

        def call(*given: Any) -> Any:
            nonlocal left
            left -= 1
            if left < 0 and (given[2] or self._program.lowered[name].warp or self._is_forced):
                self._compile(name)
            return (self._namespace[name] if name in self._compiled else function)(*given)

        return call

    def _compile(self, name: str) -> Compiled | None:
        """Unless compiling would then have taken over half of the run so far."""
        program, link = self._program, self._link
        assert link and program.units
        if name in self._compiled:
            return self._compiled[name]
        if name not in program.units.compiled and not self._is_forced:
            cost = program.sizes[name] * _SECONDS_TO_COMPILE_A_BLOCK
            if self._compiling_seconds + cost > self._seconds() / 2:
                return None
            self._compiling_seconds += cost
        compiled = self._compiled[name] = link.add(name)
        self._namespace[name] = self._calling(name, link) if compiled else self._in_python[name]
        return compiled

    def _calling(self, name: str, link: Link) -> Callable[..., Any]:
        function, in_python = self._program.lowered[name], self._in_python[name]
        is_worth_it = function.warp or self._is_forced

        start = link.start(name, 0, ())

        def call(target: Target, thread: Thread, *given: Any) -> None:
            # With no loop or recursion, there is no count to convert and no depth to watch.
            link.run(target, thread, *start, *given)

        def steps(target: Target, thread: Thread, *given: Any) -> Steps:
            if (is_worth_it or given[0]) and link.nesting < _DEEPEST_NESTING:
                yield from link.steps(target, thread, link.start(name, 0, given))
            else:
                yield from in_python(target, thread, *given)

        return steps if function.is_generator else call

    def take_over(self, loop: int) -> Steps | None:
        """Generated code calls this when a loop goes on after its warp budget ran out."""
        frame = sys._getframe(1)
        name, known = frame.f_code.co_name, frame.f_locals
        if (
            self._link is None
            or name not in self._in_python
            or not (compiled := self._compile(name))
        ):
            return None
        values = [known.get(each, 0.0) for each in compiled.locals]
        start = self._link.start(name, compiled.loop_sites[loop], values)
        return self._link.steps(known["target"], known["thread"], start)
