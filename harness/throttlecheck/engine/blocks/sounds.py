"""The sound blocks. Nothing is heard, so a sound matters only to a thread that waits for it."""

import math
from functools import partial

from throttlecheck.engine.blocks import waits
from throttlecheck.engine.target import Family, Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.project.sounds import sound_milliseconds
from throttlecheck.settings import SPEECH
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


def start(target: Target, wanted: Value) -> int | None:
    index = _find(target.family, wanted)
    if index is not None:
        _end(target.family, index)
        if media := target.runtime.media:
            media.heard(target, target.sprite.sounds[index].name)
    return index


def play(target: Target, wanted: Value) -> None:
    if target.family.sound_waiters or target.runtime.media:
        start(target, wanted)


def play_until_done(thread: Thread, wanted: Value) -> Steps:
    target = thread.target
    family, runtime = target.family, target.runtime
    index = start(target, wanted)
    if index is None or not runtime.settings.sounds_wait:
        return
    family.sound_waiters[index] = thread
    still_waiting = True

    def finish() -> None:
        if still_waiting and family.sound_waiters.get(index) is thread:
            _end(family, index)

    owner = family.members[0]
    own = partial(sound_milliseconds, runtime.project.archive, target.sprite.sounds[index].asset)
    length = partial(runtime.sensing.sound_length, owner, index, own)
    runtime.clock.after_sound(length, 2 ** (target.pitch / 120), finish, owner.serial, index)
    yield from waits.park(thread)
    still_waiting = False


def speak(thread: Thread, words: str) -> Steps:
    """There is no network, so speech takes a stated time."""
    runtime = thread.target.runtime
    length = SPEECH.delay + SPEECH.per_letter * min(len(words), SPEECH.most_letters)
    wake = partial(runtime.sequencer.wake, thread)
    runtime.clock.after(length if runtime.settings.sounds_wait else 0.0, wake, "block")
    return waits.park(thread)


def stop_for(target: Target) -> None:
    for index, waiter in list(target.family.sound_waiters.items()):
        if waiter.target is target:
            _end(target.family, index)


def stop_all(targets: list[Target]) -> None:
    for target in targets:
        stop_for(target)


def _changed(target: Target) -> None:
    if media := target.runtime.media:
        media.heard(target, None)


def adjust_effect(thread: Thread, name: str, amount: float, relative: bool) -> Steps:
    target, name = thread.target, name.lower()
    if name == "pitch":
        target.pitch = clamp(amount + target.pitch if relative else amount, -360.0, 360.0)
    elif name == "pan":
        target.pan = clamp(amount + target.pan if relative else amount, -100.0, 100.0)
    if name in ("pitch", "pan"):
        _changed(target)
        yield from waits.until_next_frame(thread)


def clear_effects(target: Target) -> None:
    target.pitch = target.pan = 0.0
    _changed(target)


def set_volume(thread: Thread, volume: float) -> Steps:
    thread.target.volume = clamp(volume, 0.0, 100.0)
    _changed(thread.target)
    return waits.until_next_frame(thread)
