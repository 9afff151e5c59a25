"""Starts, suspends and resumes compiled functions.

A function that must stop saves its locals and returns true, and so does each of its callers in
turn. To resume, `step` calls the innermost with its saved frame, and when that ends, the next.
"""

from __future__ import annotations

from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import address, at, call_function, is_below, noinline, on_stack
from throttlecheck.jit.kernels.foreign import memcmp
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.memory import ENDED, FALLS_BACK, FRAME_HEADER, PAUSED, YIELDED, Values, run
from throttlecheck.structs import Floats, Ints, struct
from throttlecheck.values import Value

_STACK_BYTES = 2**17
"""A chain of calls that needs more is suspended, and goes on from an empty stack."""


@struct
class Stack(Items):
    """The saved frames of one call from Python. The innermost is last."""

    # Addresses, which the generator that steps it keeps alive.
    thread: int
    target: int
    own: int


@noinline
def save(function: int, site: int, count: int) -> Values:
    """Returns where the locals go."""
    stack = at(Stack, run.stack)
    stack.reserve(FRAME_HEADER + count)
    top = at(Values, address(stack.values) + 8 * stack.length)
    top[0], top[1], top[2] = function, site, count
    stack.length += FRAME_HEADER + count
    place: Values = at(Values, address(top) + 8 * FRAME_HEADER)
    return place


def fall_back(function: int, frame: int, *arguments: Value) -> bool:
    """What is called in the place of a function that is not compiled."""
    for index, each in enumerate(arguments):
        run.passed[index] = each
    run.why, run.callee = FALLS_BACK, function
    return True


@noinline
def call_numbered(function: int) -> bool:
    """With all of its arguments in `run.passed`."""
    if not is_below(function, run.function_count):
        return fall_back(function, 0)
    given = run.passed
    return call_function(function, 0, given[0], given[1], given[2], given[3], given[4], given[5])


@noinline
def step(stack: Stack, fuel: int, function: int) -> int:
    """Starts that function, or with 0 goes on. Returns why it stopped."""
    run.target, run.own = at(Target, stack.target), at(Values, stack.own)
    run.thread, run.stack = at(object, stack.thread), address(stack)
    run.fuel, run.reserve, run.why = fuel, 0, ENDED
    run.stack_end = address(on_stack(Ints, 1)) - _STACK_BYTES
    kept, stops = 0, function != 0 and call_numbered(function)
    while not stops and stack.length:
        top = at(Floats, address(stack.values) + 8 * stack.length)
        kept = stack.length = stack.length - FRAME_HEADER - int(top[-FRAME_HEADER])
        stops = call_function(int(top[-1]), address(top))
    # The new frames were saved from the innermost outwards, so they are turned round.
    last, values = stack.length - 1, stack.values
    while kept < last:
        values[kept], values[last] = values[last], values[kept]
        kept, last = kept + 1, last - 1
    if run.why:
        return run.why
    if stops:
        return YIELDED if run.fuel + run.reserve < 0 else PAUSED
    return PAUSED if run.allowance < 0 else ENDED


def _has_requests() -> bool:
    """The counts are all 0 if the first is, and each equals the next."""
    start, size = address(run.requests), run.request_bytes
    return size != 0 and (run.requests[0] != 0 or memcmp(start, start + 8, size - 8) != 0)


def resume_in_turn(stacks: Ints, count: int, fuel: int, most: int) -> int:
    """Stops after a step that does more than yield, and returns why that one stopped. The sequencer
    chose the threads, and decides all else. `run.rounds` and `run.turn` say how far it got."""
    runtime = at(Target, at(Stack, stacks[0]).target).runtime
    sequencer, work = runtime.sequencer, runtime.work
    changes, run.rounds = sequencer.changes, 0
    while True:
        for turn in range(count):
            run.turn, run.has_called = turn, False
            if work:
                work.start_step()
            why = step(at(Stack, stacks[turn]), fuel, 0)
            if (why != YIELDED) | (run.fuel + run.reserve != fuel) | (run.allowance < 0):
                return why
            if run.has_called and sequencer.changes != changes:
                return why
        run.turn = count
        if run.rounds == most or _has_requests():
            return ENDED
        if work:
            if work.spent + work.overhead >= work.limit:
                return ENDED
            work.spent += work.overhead
        run.rounds += 1
