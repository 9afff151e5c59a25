"""Blocks that hold their thread up.

The editor runs a waiting block again at every turn, inputs and all. `again` repeats the inputs
where that can be noticed, as with `pick random`; it is None elsewhere.
"""

from collections.abc import Callable
from types import GeneratorType
from typing import Any

from throttlecheck.engine.thread import EXHAUSTED, PARKED, RESTING, RUNNING, THREW, Steps, Thread
from throttlecheck.values import clamp

type Again = Callable[[], Any] | None


def evaluate(inputs: Any) -> Steps:
    """Takes what a lambda of inputs returned: their values, or steps if one of them waits."""
    return (yield from inputs) if type(inputs) is GeneratorType else inputs


def park(thread: Thread) -> Steps:
    """Sleeps until the sequencer is told to wake the thread."""
    thread.status = PARKED
    yield
    thread.woke = True


def until_next_frame(thread: Thread) -> Steps:
    thread.target.runtime.sequencer.wake(thread)
    return park(thread)


def _for(thread: Thread, warp: bool, again: Again, milliseconds: float, by_date: bool) -> Steps:
    """`wait` goes by the frame's time, and music by the date."""
    clock = thread.target.runtime.clock
    start = clock.read() if by_date else clock.now
    is_still = not again and (clock.stands_still or not by_date)
    thread.sleeping = is_still and not warp and milliseconds > 0
    while True:
        if not warp or thread.must_yield(warp):
            yield
        if again:
            yield from evaluate(again())
        if not (clock.read() if by_date else clock.now) - start < milliseconds:
            thread.sleeping = False
            return
        if warp and is_still:
            # Warp mode would only spin until its budget is spent.
            thread.fuel = EXHAUSTED


def seconds(thread: Thread, warp: bool, again: Again, duration: float) -> Steps:
    target = thread.target
    target.runtime.gate.request_for_wait(target.name)
    return _for(thread, warp, again, 1000 * duration, by_date=False)


def beats(thread: Thread, warp: bool, again: Again, count: float, is_note: bool) -> Steps:
    count = clamp(count, 0.0, 100.0)
    if count or not is_note:
        tempo = thread.target.runtime.tempo
        milliseconds = 60 / tempo * count * 1000 if tempo else float("inf")
        yield from _for(thread, warp, again, milliseconds, by_date=True)


def for_threads(thread: Thread, warp: bool, again: Again, started: list[Thread]) -> Steps:
    holds = thread.target.runtime.sequencer.holds
    while remaining := [each for each in started if holds(each)]:
        if any(each.status == RUNNING for each in remaining):
            if warp and not again:
                thread.fuel = EXHAUSTED
            if thread.must_yield(warp):
                yield
        else:
            thread.status = RESTING
            yield
        if again:
            yield from evaluate(again())


def for_backdrop_scripts(thread: Thread, warp: bool, again: Again, started: list[Thread]) -> Steps:
    if started:
        # The editor looks for these threads in the wrong stack frame, once.
        thread.status = THREW
        yield
        if again:
            yield from evaluate(again())
    yield from for_threads(thread, warp, again, started)
