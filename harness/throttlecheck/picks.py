"""Keeping one script's random picks from shifting another's. Both runners keep this contract.

All scripts draw from one stream. So a script that gets an extra round takes numbers that would have
gone to others, and every later pick changes. But the stream is a function of a position, and a run
can move to any position before each *turn*, which is one step of one thread.

A script's *key* is its sprite's name, a number and its hat's id, on three lines. The number is 0
for the sprite itself, and counts its clones in the order of their first draws.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

SPARE_STRIDE = 4099
"""Between the positions of two turns for which a plan has none."""


class PickPlan(NamedTuple):
    mode: str
    """`note` leaves the stream alone. `replay` starts each turn that draws where the same turn of
    that script began in `starts`. `fixed` starts all of a script's turns at one position."""
    starts: Mapping[str, Sequence[int]]
    """By key: the position at which each of its turns began, of those that drew."""


def spare_start(key: str) -> int:
    """A position of the script's own, far from where a run gets to."""
    position = 0
    for letter in key:
        position = (position * 31 + ord(letter)) % 2**31
    return 2**31 + position
