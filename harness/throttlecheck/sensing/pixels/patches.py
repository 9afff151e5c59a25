"""Keeps arrays over the stage for whatever is asked about often enough to repay making them."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

from numpy.typing import NDArray

from throttlecheck.sensing.pixels.look import Region

_CALL_COST = 4000
"""The fixed cost of working out any region, in pixels."""
_MOST_BYTES = 64 * 2**20
_MOST_KEYS = 4096


def _cost(region: Region) -> int:
    return (region[1] - region[0] + 1) * (region[3] - region[2] + 1) + _CALL_COST


def window(whole: Region, part: Region) -> tuple[slice, slice]:
    """Into an array that covers `whole`, with rows from the bottom."""
    left, _, bottom, _ = whole
    part_left, part_right, part_bottom, part_top = part
    return slice(part_bottom - bottom, part_top - bottom + 1), slice(
        part_left - left, part_right - left + 1
    )


class Patches[K: Hashable]:
    """Works out just the part that is asked for, until those parts have cost as much as the whole.

    So a backdrop is sampled once, and a large sprite on the move only where it is touched.
    """

    def __init__(self, work_out: Callable[[K, Region], NDArray[Any]]) -> None:
        self._work_out = work_out
        self._entries: OrderedDict[K, int | NDArray[Any]] = OrderedDict()
        self._bytes = 0

    def get(self, key: K, whole: Region, part: Region) -> NDArray[Any]:
        entries = self._entries
        entry = entries.setdefault(key, 0)
        entries.move_to_end(key)
        if isinstance(entry, int):
            entry += _cost(part)
            if entry >= _cost(whole) - _CALL_COST:
                entry = self._work_out(key, whole)
                self._bytes += entry.nbytes
            entries[key] = entry
            while self._bytes > _MOST_BYTES or len(entries) > _MOST_KEYS:
                self._bytes -= getattr(entries.popitem(last=False)[1], "nbytes", 0)
        return self._work_out(key, part) if isinstance(entry, int) else entry[window(whole, part)]
