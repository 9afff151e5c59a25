"""Keeps Python's collector of cycles from slowing work that makes many objects and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_rarely() -> None:
    """From now on, for a process that is our own."""
    usual = gc.get_threshold()[0]
    # A threshold of 0 means that the caller has turned collecting off.
    gc.set_threshold(usual and max(usual, _OBJECTS_BETWEEN_COLLECTIONS))


@contextmanager
def collecting_rarely() -> Iterator[None]:
    usual = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*usual)
