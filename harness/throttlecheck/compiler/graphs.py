"""Reachability, for calls and for broadcasts."""

from collections.abc import Callable, Hashable, Iterable


def reachable[T: Hashable](start: T, successors: Callable[[T], Iterable[T]]) -> set[T]:
    """All that is one or more steps from `start`, which is itself included only on a cycle."""
    reached: set[T] = set()
    pending = [start]
    while pending:
        fresh = set(successors(pending.pop())) - reached
        reached |= fresh
        pending += fresh
    return reached
