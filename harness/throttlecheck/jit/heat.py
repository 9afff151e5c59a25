"""Notices which of a run's functions are hot, and has them compiled.

It goes by counts, not by the clock. The costs are in nanoseconds of a usual machine. Machine code
gives the same results, so nothing here can show in a trace.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.errors import SettingsError

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime
    from throttlecheck.engine.target import Target
    from throttlecheck.jit.link import Link
    from throttlecheck.jit.units import Units

JIT_SETTING = "THROTTLECHECK_JIT"
_MODES = ("hot", "always", "never")

_TO_START = 120e6
"""Loading LLVM, and compiling the rules that most projects need."""
_FOR_A_BATCH = 8e6
_DETOUR = 1500
_PASSES_BETWEEN_LOOKS, _MOST_FRAMES_BETWEEN_LOOKS = 20_000, 16
_LEAST_PASSES = 5000
_FORESIGHT = 30
"""A run is expected to go on as it has, for at most this many times as long again."""
_LONGEST_FUNCTION = 20_000


class _Tier(NamedTuple):
    to_compile: float
    """A block."""
    saving: float
    """Each time that a block runs, against the tier before."""


_PLAIN, _OPTIMISED = _Tier(40e3, 45), _Tier(500e3, float(os.environ.get("SAVE", 1.5)))


class Heat:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._program = runtime, runtime.program
        mode = os.environ.get(JIT_SETTING) or _MODES[0]
        if mode not in _MODES:
            raise SettingsError(f"{JIT_SETTING} must be one of {', '.join(_MODES)}, not {mode!r}")
        self._is_off = mode == "never" or not self._program.is_plain
        self._is_forced = mode == "always"
        self._link: Link | None = None
        self._passes, self._next_look = 0, 0
        self._seen: list[int] = []
        self._looks = 0
        self._looked_at = 0.0

    def with_machine_code(self, ran: list[int]) -> list[int]:
        if self._link is None:
            return ran.copy()
        return [sum(pair) for pair in zip_longest(ran, self._link.counts[: len(ran)], fillvalue=0)]

    def defined(self, name: str) -> None:
        """The run has defined a function in Python, and is about to call it."""
        if self._is_forced and not self._is_off:
            namespace = self._runtime.namespace
            in_python = namespace[name]

            def compiled() -> Any:
                namespace[name] = in_python
                self._compile([name], optimises=False)
                return namespace[name]

            # A script can be defined while machine code is running.
            def script(target: Target, thread: Thread) -> Steps:
                yield from (compiled() if namespace[name] is script else namespace[name])(
                    target, thread
                )

            namespace[name] = script if name.startswith("script") else compiled()

    def before_frame(self) -> None:
        frame = self._runtime.frame_number
        if frame >= self._next_look and not self._is_off:
            self._next_look = frame + min(1 + frame // 2, _MOST_FRAMES_BETWEEN_LOOKS)
            self._look(frame - 1)

    def add(self, passes: int) -> None:
        self._passes += passes
        if self._passes >= _PASSES_BETWEEN_LOOKS and not self._is_off:
            frame = self._runtime.frame_number
            if self._link is None or self._link.counts is None or self._python_ran():
                self._look(frame)
            self._passes = 0

    def _python_ran(self) -> bool:
        return True

    def _look(self, frame: int) -> None:
        runtime, program = self._runtime, self._program
        if self._link is None and program.units:
            self._compile((), optimises=False)
        counts = self.with_machine_code(runtime.ran)
        new = [now - before for now, before in zip_longest(counts, self._seen, fillvalue=0)]
        if sum(new) < _LEAST_PASSES:
            return
        self._seen = counts
        frames, self._looked_at = max(frame - self._looked_at, 1), frame
        ahead = min(runtime.settings.frames - frame, _FORESIGHT * frame) / frames
        compiled = self._units.compiled if self._link else {}
        gains: dict[_Tier, dict[str, float]] = {_PLAIN: {}, _OPTIMISED: {}}
        for name, routine in program.routines.items():
            segments = routine.segments
            blocks = sum(
                new[at] * program.size_of(at) for at in segments if at < len(new) and new[at]
            )
            detours = self._link.detours.pop(name, 0) if self._link else 0
            unit = compiled.get(name)
            if not (blocks or detours) or (name in compiled and (not unit or unit.is_optimised)):
                continue
            size = 20 + sum(map(program.size_of, segments))
            program.heat[name] += blocks
            expected = program.heat[name] + blocks * max(ahead, 0)
            gain = expected * _OPTIMISED.saving - size * _OPTIMISED.to_compile - _FOR_A_BATCH
            plain = (
                0
                if unit
                else (expected * _PLAIN.saving + detours * _DETOUR * (1 + ahead))
                - size * _PLAIN.to_compile
            )
            if size < _LONGEST_FUNCTION:
                if gain > 0:
                    gains[_OPTIMISED][name] = gain + plain
                elif plain > 0:
                    gains[_PLAIN][name] = plain
        total = sum(gain for each in gains.values() for gain in each.values())
        if total > (_FOR_A_BATCH if self._link else _TO_START):
            for tier in (_OPTIMISED, _PLAIN):
                if gains[tier]:
                    self._compile(gains[tier], tier is _OPTIMISED)
        if self._link:
            for thread in runtime.sequencer.threads:
                self._link.take_over(thread)

    def _compile(self, names: Collection[str], optimises: bool) -> None:
        from throttlecheck.jit.layout import is_as_expected

        self._is_off = not is_as_expected()
        if self._is_off:
            return
        from throttlecheck.jit.link import Link
        from throttlecheck.jit.units import Units

        runtime = self._runtime
        if self._link is None:
            self._units: Units = Units.of(runtime)
        compiled = self._units.compiled
        missing = [each for each in names if optimises or each not in compiled]
        if missing:
            self._units.compile(runtime, missing, optimises)
        if compiled:
            self._link = link = self._link or Link(runtime, self._units)
            link.add(
                [
                    name
                    for name, unit in compiled.items()
                    if unit and link.linked.get(name) != unit.address
                ]
            )
            if runtime.sequencer.steps_every_thread and any(
                each.startswith("script") for each in link.linked
            ):
                runtime.sequencer.run_ahead = link.run_ahead
