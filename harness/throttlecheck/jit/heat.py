"""Notices which of a run's functions are hot, and has them compiled.

It goes by counts, not by the clock. Machine code gives the same results, so nothing here can show
in a trace.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection
from itertools import zip_longest
from math import inf
from typing import TYPE_CHECKING, Any

from throttlecheck.engine.accelerator import Accelerator
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Steps
from throttlecheck.errors import SettingsError
from throttlecheck.jit import dump, worth

if TYPE_CHECKING:
    from throttlecheck.jit.link import Link

JIT_SETTING = "THROTTLECHECK_JIT"
_MODES = ("hot", "always", "never")
_SEGMENTS_BETWEEN_LOOKS, _MOST_FRAMES_BETWEEN_LOOKS = 10_000, 16
_LEAST_SEGMENTS = 300
"""Until so many have run, there is nothing to see."""
_FORESIGHT, _FIRST_FORESIGHT = {False: 60, True: 15}, 4
"""How many times as long again a function is expected to run: if it is steady, for each tier; and
if it is not."""


def why_not_here() -> str | None:
    """Machine code is written for the calling conventions and the C libraries of these systems."""
    if sys.implementation.name != "cpython" or "t" in getattr(sys, "abiflags", ""):
        return "machine code needs CPython with its global lock"
    if sys.platform == "win32":
        # The other builds are called 3.15-32, 3.15-arm64 and 3.15t.
        is_known = sys.winver.replace(".", "").isdecimal()
    else:
        known = ("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64")
        is_known = (sys.platform, os.uname().machine) in known and sys.maxsize > 2**32
    return (
        None
        if is_known
        else "machine code needs Linux or Windows on x86-64, or Linux or macOS on ARM64"
    )


def _why_never(runtime: Runtime, mode: str) -> str | None:
    if mode == "never":
        return f"{JIT_SETTING} is never"
    if reason := why_not_here():
        return reason
    if not (runtime.allows_machine_code and runtime.target_type is Target):
        return "this kind of run does not allow it"
    return None if runtime.program.is_plain else "the project has a reporter that waits"


def accelerate(runtime: Runtime, is_sound: Callable[[], bool]) -> None:
    """Lets a run use machine code. Its `Fixed` parts must be in place. `is_sound` is the self-test,
    which is left until there is something to compile."""
    mode = os.environ.get(JIT_SETTING) or _MODES[0]
    if mode not in _MODES:
        raise SettingsError(f"{JIT_SETTING} must be one of {', '.join(_MODES)}, not {mode!r}")
    if reason := _why_never(runtime, mode):
        dump.note(f"all stays in Python: {reason}")
    else:
        runtime.accelerate((Forced if mode == "always" else Heat)(runtime, is_sound))


class Heat(Accelerator):
    """Of one run. Now and then it *looks* at how often each segment has run. From that it knows
    what machine code would have saved, and it compiles once it expects that to repay the cost."""

    def __init__(self, runtime: Runtime, is_sound: Callable[[], bool]) -> None:
        self._runtime, self._program, self._is_sound = runtime, runtime.program, is_sound
        self._worth = worth.Worth.of(runtime.program)
        self._worth.runs += 1
        self._link: Link | None = None
        self._next_frame, self._last_frame = 0, 0
        self._passes = self._all_passes = self._next_passes = self._ran_in_python = 0
        self._seen: list[int] = []
        self._recent: dict[tuple[str, bool], float] = {}
        """The savings since the last look between frames."""
        self._rates: dict[tuple[str, bool], float] = {}
        """The same for each frame before that."""

    def segment_counts(self) -> list[int]:
        return self._link.counts.tolist() if self._link else []

    def skipped(self, segment: int, count: int) -> None:
        self._seen += [0] * (segment + 1 - len(self._seen))
        self._seen[segment] += count
        self._ran_in_python += count

    def _is_python_busy(self) -> bool:
        return sum(self._runtime.ran) - self._ran_in_python > _SEGMENTS_BETWEEN_LOOKS

    def before_frame(self) -> None:
        done = self._runtime.frame_number - 1
        if done >= self._next_frame or self._is_python_busy():
            self._next_frame = done + min(1 + done // 3, _MOST_FRAMES_BETWEEN_LOOKS)
            self._look(done)

    def worked(self, passes: int) -> None:
        self._passes += passes
        self._all_passes += min(passes, self._runtime.sequencer.slice)
        if self._passes > _SEGMENTS_BETWEEN_LOOKS:
            self._passes = 0
            if self._is_python_busy() or self._all_passes > self._next_passes:
                self._next_frame, self._next_passes = 0, 2 * self._all_passes
                self._look(None)

    def _note_savings(self) -> None:
        counts = self._runtime.segment_counts()
        if sum(counts) - sum(self._seen) < _LEAST_SEGMENTS:
            return
        new = [now - before for now, before in zip_longest(counts, self._seen, fillvalue=0)]
        self._ran_in_python = sum(self._runtime.ran)
        self._seen, known, link = counts, self._worth, self._link
        # A copy, since a run in another thread may add to them.
        for name, routine in self._program.routines.copy().items():
            fallbacks = link.fallbacks.pop(name, 0) if link else 0
            if fallbacks or any(new[routine.segments.start : routine.segments.stop]):
                quick = link.code.quick_segments(name) if link else ()
                plain, optimised = known.note(name, new, self._runtime, quick)
                for tier, saving in (
                    (False, plain + fallbacks * worth.FALLBACK),
                    (True, optimised),
                ):
                    if saving > 0 and (link is None or link.code.can_improve(name, tier)):
                        known.so_far[name, tier] += saving
                        self._recent[name, tier] = self._recent.get((name, tier), 0) + saving

    def _expected(self, frames_done: int | None) -> dict[tuple[str, bool], float]:
        """The past counts too, since a project that has run long is likely to run again."""
        known, done = self._worth, self._runtime.frame_number
        left = max(0, self._runtime.settings.frames - done)
        again = 1 if known.runs > 1 or frames_done is None else min(1, left / done)
        expected = {key: known.so_far[key] * again for key in self._recent}
        if frames_done is not None and frames_done > self._last_frame:
            frames = frames_done - self._last_frame
            rates = {key: saving / frames for key, saving in self._recent.items()}
            for key, rate in rates.items():
                ahead = min(left, _FORESIGHT[key[1]] * frames_done)
                steady = min(rate, self._rates.get(key, 0)) * ahead
                expected[key] += max(steady, rate * min(ahead, _FIRST_FORESIGHT * frames))
            self._recent, self._rates, self._last_frame = {}, rates, frames_done
        return expected

    def _look(self, frames_done: int | None) -> None:
        """Between two frames, or with None between two steps."""
        if self._worth.codes and (self._link is None or self._link.is_behind):
            self._compile((), optimises=False)
        self._note_savings()
        if self._recent:
            self._compile_what_repays(frames_done)
        if dump.is_on() and not isinstance(self, Forced):
            self._explain()
        if self._link:
            for thread in self._runtime.sequencer.threads:
                self._link.take_over(thread)

    def _compile_what_repays(self, frames_done: int | None) -> None:
        known, link, lately = self._worth, self._link, self._recent
        gains: tuple[dict[str, float], ...] = {}, {}
        for (name, tier), saving in self._expected(frames_done).items():
            is_left = link is None or link.code.can_improve(name, tier)
            if is_left and (gain := saving - known.cost(name, tier)) > 0:
                gains[tier][name] = gain
        plain, optimised = gains
        if sum(optimised.values()) < worth.TO_OPTIMISE_RULES:
            optimised.clear()
        total = sum(plain.values()) + sum(optimised.values())
        if total and total > known.to_prepare():
            known.pay(inf)
            for names, optimises in ((optimised.keys(), True), (plain.keys() - optimised, False)):
                self._compile(sorted(names), optimises)
        elif frames_done:
            # A batch of small games comes to use machine code, though no one of them would.
            lost = sum(lately.get((name, False), 0) for name in plain)
            known.pay(min(lost, max(0.0, total - worth.FOR_A_BATCH)))

    def _explain(self) -> None:
        for name in self._runtime.namespace.keys() & self._program.routines.copy():
            if self._link is None or name not in self._link.code.compiled:
                why = self._worth.why_not(name)
                dump.note(f"{self._program.describe(name)} is in Python so far: {why}")

    def _compile(self, names: Collection[str], optimises: bool) -> None:
        """And links what any run has compiled. The first link hands the run over."""
        if not self._is_sound():
            return
        from throttlecheck.jit.code import ProgramCode
        from throttlecheck.jit.link import Link

        runtime = self._runtime
        code = self._link.code if self._link else ProgramCode.of(runtime, self._worth)
        if missing := [each for each in names if code.can_improve(each, optimises)]:
            code.compile(runtime, missing, optimises)
            for key in [(name, optimises) for name in missing]:
                self._recent.pop(key, None)
        if code.version:
            self._link = self._link or Link(runtime, code)
            self._link.catch_up()


class Forced(Heat):
    """Compiles each function when it first runs."""

    def __init__(self, runtime: Runtime, is_sound: Callable[[], bool]) -> None:
        super().__init__(runtime, is_sound)
        for name in runtime.namespace.keys() & self._program.routines.copy():
            self.defined(name)
        # The green flag has made its threads already, and none has begun.
        for thread in runtime.sequencer.threads:
            thread.steps = runtime.namespace[thread.steps.__name__](thread.target, thread)  # type: ignore

    def defined(self, name: str) -> None:
        namespace = self._runtime.namespace
        in_python = namespace[name]

        def first_call(*given: object) -> Any:
            if namespace[name] is proxy:
                namespace[name] = in_python
                self._compile([name], optimises=False)
            return namespace[name](*given)

        # A script can be started while machine code is running, when nothing may be linked.
        def first_step(*given: object) -> Steps:
            yield from first_call(*given)

        is_script = self._program.routines[name].is_script
        proxy = namespace[name] = first_step if is_script else first_call
