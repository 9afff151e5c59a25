"""The hardware extensions, with no device connected. Their commands still take their time."""

from functools import partial

from throttlecheck.engine.blocks import waits
from throttlecheck.engine.thread import Steps, Thread
from throttlecheck.values import Value, clamp

_SENDING_MILLISECONDS = 100.0
_LONGEST_SCROLLED_TEXT = 19


def send(thread: Thread, milliseconds: float = _SENDING_MILLISECONDS) -> Steps:
    runtime = thread.target.runtime
    runtime.clock.after(milliseconds, partial(runtime.sequencer.wake, thread), "block")
    return waits.park(thread)


def scroll(thread: Thread, text: str) -> Steps:
    """A letter is six columns wide, and the text enters from six columns away."""
    return send(thread, 120.0 * 6 * (min(len(text), _LONGEST_SCROLLED_TEXT) + 1))


def turn(thread: Thread, seconds: float) -> Steps:
    return send(thread, clamp(1000 * seconds, 0.0, 15_000.0))


def beep(thread: Thread, seconds: float) -> Steps:
    if seconds > 0:
        yield from send(thread, min(1000 * seconds, 3000.0))


def tilt(direction: Value, *directions: str) -> Value:
    """Every other direction is the negative of the next, which shows if it is divided by."""
    return dict[Value, Value](zip(directions, (-0.0, 0.0, -0.0, 0.0), strict=True)).get(direction)


def distance_is(operator: Value, limit: float) -> bool:
    return (operator == "<" and limit > 0) or (operator == ">" and limit < 0)
