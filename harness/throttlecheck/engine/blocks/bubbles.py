"""Say and think."""

from throttlecheck.engine.blocks import waits
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.sensing.protocol import Bubble
from throttlecheck.values import Value, from_units, js_number, to_fixed, to_text

_LONGEST_TEXT = 330


def _formatted(message: Value) -> str:
    if type(message) is float and 0.01 <= abs(message) < 2**53 and not message.is_integer():
        return to_fixed(message, 2)
    return from_units(to_text(message)[:_LONGEST_TEXT])


def say(target: Target, kind: str, message: Value) -> None:
    text = _formatted(message)
    target.saying = kind, text
    target.sayings += 1
    if text:
        target.runtime.said.append((target.name, text))
    refresh(target)
    target.spoke()


def say_for(thread: Thread, kind: str, message: Value, seconds: Value) -> Steps:
    target = thread.target
    say(target, kind, message)
    this_saying = target.sayings

    def finish() -> None:
        if target.sayings == this_saying:
            say(target, kind, "")
        target.runtime.sequencer.wake(thread)

    target.runtime.clock.after(1000 * js_number(seconds), finish, "block")
    return waits.park(thread)


def refresh(target: Target) -> None:
    kind, text = target.saying
    if not target.visible or not text:
        remove(target)
        return
    runtime = target.runtime
    if target.bubble:
        target.bubble.kind, target.bubble.text = kind, text
    else:
        target.bubble = Bubble(target, kind, text)
        runtime.layers.drawn.append(target.bubble)
    runtime.sensing.bubble_placed(target.bubble)
    target.request("bubble")


def remove(target: Target) -> None:
    if target.bubble:
        target.runtime.layers.drawn.remove(target.bubble)
        target.bubble = None
        target.request("bubble")
