"""The sound blocks. Nothing is heard, so a sound matters only to a thread that waits for it."""

import math

from throttlecheck.engine.blocks import waits
from throttlecheck.engine.target import Family, Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.values import Value, clamp, leading_integer


def _find(family: Family, wanted: Value) -> int | None:
    names = family.sound_names
    if wanted in names:
        return names.index(wanted)
    number = leading_integer(wanted)
    return int(number - 1) % len(names) if names and math.isfinite(number) else None


def _end(family: Family, index: int) -> None:
    if waiter := family.sound_waiters.pop(index, None):
        waiter.target.runtime.sequencer.wake(waiter)


def _start(target: Target, wanted: Value) -> int | None:
    index = _find(target.family, wanted)
    if index is not None:
        _end(target.family, index)
        if media := target.runtime.media:
            media.sound_started(target, index)
    return index


def play(target: Target, wanted: Value) -> None:
    if target.family.sound_waiters or target.runtime.media:
        _start(target, wanted)


def play_until_done(thread: Thread, wanted: Value) -> Steps:
    target = thread.target
    family, runtime = target.family, target.runtime
    index = _start(target, wanted)
    if index is None or not runtime.settings.sounds_wait:
        return
    family.sound_waiters[index] = thread
    still_waiting = True

    def finish() -> None:
        if still_waiting and family.sound_waiters.get(index) is thread:
            _end(family, index)

    runtime.clock.after(
        target.sprite.sounds[index].milliseconds / 2 ** (target.pitch / 120), finish
    )
    yield from waits.park(thread)
    still_waiting = False


def stop_for(target: Target) -> None:
    for index, waiter in list(target.family.sound_waiters.items()):
        if waiter.target is target:
            _end(target.family, index)


def stop_all(targets: list[Target]) -> None:
    for target in targets:
        stop_for(target)


def adjust_effect(thread: Thread, name: str, amount: float, relative: bool) -> Steps:
    target, name = thread.target, name.lower()
    if name == "pitch":
        target.pitch = clamp(amount + target.pitch if relative else amount, -360.0, 360.0)
    elif name == "pan":
        target.pan = clamp(amount + target.pan if relative else amount, -100.0, 100.0)
    if name in ("pitch", "pan"):
        yield from waits.until_next_frame(thread)


def clear_effects(target: Target) -> None:
    target.pitch = target.pan = 0.0


def set_volume(thread: Thread, volume: float) -> Steps:
    thread.target.volume = clamp(volume, 0.0, 100.0)
    return waits.until_next_frame(thread)
