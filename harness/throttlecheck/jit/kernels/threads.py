"""Starts, suspends and resumes compiled functions."""

from __future__ import annotations

from typing import Any

from throttlecheck.engine.thread import DONE, RUNNING, THREW, Thread
from throttlecheck.jit.kernels import cpython
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.memory import (
    DETOURS,
    ENDED,
    FRAME_HEADER,
    GAVE_WAY,
    PAUSED,
    Floats,
    Object,
    Objects,
    Values,
    Wholes,
    address,
    apart,
    at,
    call_function,
    is_below,
    on_stack,
    run,
)
from throttlecheck.values import Value

_STACK_BYTES = 2**17
"""A chain of calls that needs more is suspended, and goes on from an empty stack."""


class Stack(Items):
    """The saved frames of one call from Python. The innermost is last."""

    target: Object
    own: Values
    pending: int
    """Why a step that ran ahead of the sequencer stopped, until Python has heard."""
    fuel: int


@apart
def save(function: int, site: int, count: int) -> Values:
    """Returns where the locals go. The frames are reversed once all have been saved."""
    stack = at(Stack, run.frames)
    if not stack.has_room(FRAME_HEADER + count):
        return run.passed
    top = at(Values, address(stack.values) + 8 * stack.length)
    top[0], top[1], top[2] = function, site, count
    stack.length += FRAME_HEADER + count
    place: Values = at(Values, address(top) + 8 * FRAME_HEADER)
    return place


def detour(function: int, frame: int, *arguments: Value) -> bool:
    """What is called in the place of a function that is not compiled."""
    for index, each in enumerate(arguments):
        run.passed[index] = each
    run.why, run.callee = DETOURS, function
    return True


@apart
def call_numbered(function: int) -> bool:
    """With all of its arguments in `run.passed`."""
    if not is_below(function, run.function_count):
        return detour(function, 0)
    given = run.passed
    return call_function(function, 0, given[0], given[1], given[2], given[3], given[4], given[5])


@apart
def step(stack: Stack, thread: Object, fuel: int, function: int) -> int:
    """Starts that function, or with 0 goes on. Leaves the thread's fuel in `stack.fuel`."""
    run.target, run.own, run.thread, run.frames = stack.target, stack.own, thread, address(stack)
    run.fuel, run.reserve, run.why = fuel, 0, ENDED
    run.stack_end = address(on_stack(Wholes, 1)) - _STACK_BYTES
    run.is_running = 1
    kept, stops = 0, function != 0 and call_numbered(function)
    while not stops and stack.length:
        top = at(Floats, address(stack.values) + 8 * stack.length)
        kept = stack.length = stack.length - FRAME_HEADER - int(top[-FRAME_HEADER])
        stops = call_function(int(top[-1]), address(top))
    last, values = stack.length - 1, stack.values
    while kept < last:
        values[kept], values[last] = values[last], values[kept]
        kept, last = kept + 1, last - 1
    stack.fuel, run.is_running = run.fuel + run.reserve, 0
    if run.why:
        return run.why
    if stops:
        return GAVE_WAY if stack.fuel < 0 else PAUSED
    return PAUSED if run.allowance < 0 else ENDED


def _stack_of(thread: Thread) -> Any:
    """Its stand-in in Python starts with the address, as any of ctypes' structures does."""
    return at(Stack, at(Object, address(thread.frames)).size)


def _is_asking(requests: Object) -> bool:
    for index in range(requests.size):
        if requests.items[index].size:
            return True
    return False


def run_rounds(
    threads: Object, requests: Object, stepped: Objects, fuel: int, most: int
) -> tuple[int, int, bool]:
    """As `Sequencer.run_ahead`. It stops at any step that does more than give way.

    `stepped` holds the thread of the latest step, since a thread can take itself off the list.
    """
    rounds = 0
    while True:
        position, any_running = 0, False
        while position < threads.size:
            thread: Thread = threads.items[position]
            status = thread.status
            if status in (DONE, THREW) or thread.killed:
                return rounds, position, any_running
            if status == RUNNING and not thread.sleeping:
                if thread.frames is None:
                    return rounds, position, any_running
                stack = _stack_of(thread)
                cpython.put(stepped, threads.items[position])
                why = step(stack, stepped[0], fuel, 0)
                if (
                    (why != GAVE_WAY)
                    | (stack.fuel != fuel)
                    | (run.failed != 0)
                    | (run.allowance < 0)
                ):
                    stack.pending = 1 + why
                    return rounds, position, any_running
            position, any_running = position + 1, any_running | (status == RUNNING)
        if rounds == most or not any_running or _is_asking(requests):
            return rounds, position, any_running
        rounds += 1
