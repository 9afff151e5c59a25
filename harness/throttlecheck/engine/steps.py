"""Whisker's clock, on which a wait is a number of steps. `instrumentation/steps.js` is its twin."""

from collections.abc import Callable
from math import inf

from throttlecheck.engine.blocks import bubbles, motion, sounds
from throttlecheck.engine.blocks.waits import Again, evaluate
from throttlecheck.engine.clock import Clock
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import EXHAUSTED, Steps, Thread
from throttlecheck.project.sounds import sound_milliseconds
from throttlecheck.sensing.protocol import Point
from throttlecheck.values import Value

_STEP_MILLISECONDS = 1000 / 30
_TIMER_SECONDS_PER_STEP = 0.075


def _hold(
    thread: Thread,
    warp: bool,
    again: Again,
    seconds: float,
    at_share: Callable[[float], None] | None = None,
) -> Steps:
    runtime = thread.target.runtime
    start, steps = runtime.frame_number, 1000 * seconds / _STEP_MILLISECONDS
    is_still = not again and steps > 0
    thread.sleeping = is_still and not warp
    while True:
        if warp and is_still:
            # Warp mode would only spin until its budget is spent.
            thread.fuel = EXHAUSTED
        if thread.must_yield(warp):
            yield
        if again:
            yield from evaluate(again())
        if runtime.frame_number - start >= steps:
            thread.sleeping = False
            return
        if at_share:
            at_share((runtime.frame_number - start) / steps)


class StepClock:
    """It stands in for `clock` in the blocks. The flag and the timer's hat still use that."""

    def __init__(self, clock: Clock) -> None:
        self.current, self.days_since_2000 = clock.current, clock.days_since_2000
        self._timer = 0.0
        self._glide_starts: dict[int, list[float]] = {}

    def step(self) -> None:
        self._timer += _TIMER_SECONDS_PER_STEP

    def timer(self) -> float:
        return self._timer

    def reset_timer(self) -> None:
        self._timer = 0.0

    def wait(self, thread: Thread, warp: bool, again: Again, seconds: float) -> Steps:
        thread.target.runtime.gate.request_for_wait(thread.target.name)
        return _hold(thread, warp, again, seconds)

    def say_for(
        self, thread: Thread, warp: bool, again: Again, kind: str, message: Value, seconds: float
    ) -> Steps:
        """It clears the bubble even if another block has filled it since."""
        bubbles.say(thread.target, kind, message)
        yield from _hold(thread, warp, again, seconds)
        bubbles.say(thread.target, "say", "")

    def play(self, thread: Thread, warp: bool, again: Again, wanted: Value) -> Steps:
        """Neither the pitch nor a stop shortens it, and a sound that is not there never ends."""
        target, seconds = thread.target, inf
        if (index := sounds.start(target, wanted)) is not None:
            archive = target.runtime.project.archive
            seconds = sound_milliseconds(archive, target.sprite.sounds[index].asset) / 1000
        if target.runtime.settings.sounds_wait:
            yield from _hold(thread, warp, again, seconds)

    def glide(
        self, thread: Thread, warp: bool, again: Again, seconds: float, x: float, y: float
    ) -> Steps:
        target = thread.target

        def move(share: float) -> None:
            target.move_to(start[0] + share * (x - start[0]), start[1] + share * (y - start[1]))

        if seconds > 0:
            start = self._glide_starts[target.serial] = [target.x, target.y]
            yield from _hold(thread, warp, again, seconds, move)
        target.move_to(x, y)

    def glide_to(
        self, thread: Thread, warp: bool, again: Again, seconds: float, name: Value
    ) -> Steps:
        def look_again() -> Steps:
            if again:
                yield from evaluate(again())
            motion.place_of(thread.target, name)

        if end := motion.place_of(thread.target, name):
            repeated = look_again if again or name == "_random_" else None
            yield from self.glide(thread, warp, repeated, seconds, *end)

    def restart_glide(self, target: Target, start: Point) -> None:
        """A sprite that a test drags goes on as if it had set out from there."""
        self._glide_starts.get(target.serial, [])[:] = start
