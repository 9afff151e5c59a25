"""Clones, broadcasts and stopping."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from throttlecheck import limits
from throttlecheck.engine.blocks import bubbles, sounds
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Thread, ThreadEndedError
from throttlecheck.errors import LimitError
from throttlecheck.values import js_round, lower

if TYPE_CHECKING:
    from throttlecheck.engine.runtime import Runtime

MOST_CLONES = 300


def times(count: float) -> Iterable[None]:
    if abs(count) < 2**53:
        return itertools.repeat(None, int(js_round(count)))
    return itertools.repeat(None) if count > 0 else ()


def check_depth(depth: float) -> None:
    """Before a recursion goes deeper."""
    if depth >= limits.CALL_DEPTH:
        raise LimitError(f"custom blocks recurse over {limits.CALL_DEPTH:,} deep")


def last_frames(calls: tuple[float | None, ...], c_blocks: float) -> tuple[float | None, ...]:
    """The editor looks for a recursion in six stack frames. A C-block takes one too."""
    return (calls + (None,) * int(c_blocks))[-6:]


def create_clone(creator: Target, name: str) -> None:
    runtime = creator.runtime
    parent = creator if name == "_myself_" else runtime.sprites.get(name)
    clones = len(runtime.targets) - len(runtime.project.sprites)
    if parent is None or parent.is_stage or clones >= MOST_CLONES:
        return
    clone = runtime.target_type(runtime, parent.sprite, parent.family, parent)
    runtime.start_hats("control_start_as_clone", only=clone)
    clone.changed("clone-created")
    runtime.targets.append(clone)
    runtime.layers.add_behind(clone, parent)


def _delete(clone: Target) -> None:
    runtime = clone.runtime
    stop_threads(clone)
    bubbles.remove(clone)
    clone.deleted = True
    runtime.targets.remove(clone)
    runtime.layers.remove(clone)
    clone.family.members.remove(clone)
    clone.changed("clone-deleted")
    # They point back to it, and it should be freed as soon as its last thread is.
    clone.threads.clear()


def delete_clone(thread: Thread) -> None:
    clone = thread.target
    if clone.is_clone and not clone.deleted:
        _delete(clone)
    if thread.killed:
        raise ThreadEndedError


def stop_threads(target: Target, spared: Thread | None = None) -> None:
    runtime = target.runtime
    sounds.stop_for(target)
    runtime.questions.withdraw(target)
    for thread in target.threads.values():
        if thread is not spared and runtime.sequencer.holds(thread):
            thread.kill()


def halt(runtime: Runtime) -> None:
    """The stop sign."""
    for target in runtime.targets:
        target.saying = "say", ""
        bubbles.remove(target)
        sounds.stop_for(target)
        target.pitch = target.pan = 0.0
    runtime.questions.withdraw_all()
    runtime.makey.recent_keys.clear()
    for target in runtime.targets.copy():
        target.clear_effects()
        if target.is_clone:
            _delete(target)
    runtime.sequencer.forget_all()


def stop_all(thread: Thread) -> None:
    halt(thread.target.runtime)
    thread.kill()
    raise ThreadEndedError


def restart(runtime: Runtime) -> None:
    """The green flag, in a run that is under way."""
    halt(runtime)
    runtime.questions.answer = ""
    runtime.clock.reset_timer()
    for target in runtime.targets:
        target.edge_values.clear()
    runtime.start_hats("event_whenflagclicked")


def broadcast(sender: Target, message: str | None) -> list[Thread]:
    """`message` is in upper case, as hats match it. None is a message that does not exist."""
    if message is None:
        return []
    return sender.runtime.start_hats("event_whenbroadcastreceived", message)


def message_named(sender: Target, name: str) -> str | None:
    return sender.runtime.program.messages_by_name.get(lower(name)) if name else None
