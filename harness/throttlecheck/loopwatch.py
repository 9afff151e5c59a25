"""Watching loops pass by pass, and releasing them. Both runners keep this contract.

A *visit* is one thread's stay in one loop. The threads that a pass starts, by a broadcast or a
clone, belong to the visit until the next pass begins. A pass is *free* if none of the visit's
threads asked for a redraw or was parked during it.

To *release* a loop is to give it more rounds once a frame's own are over. Only visits whose current
pass is still free take part, and nothing else runs. So whatever changes in those rounds is the
loop's own doing. A visit drops out after `idle_passes` passes in a row that changed nothing, unless
the release has drawn random numbers.
"""

from typing import NamedTuple

from throttlecheck.compiler.writes import Part


class Site(NamedTuple):
    """A loop to watch."""

    sprite: str
    block: str
    """The loop's own block, a hat on a cycle of broadcasts, or a recursive definition."""
    parts: tuple[Part, ...]
    """What to read as each pass begins. A position is two parts, named `x` and `y`."""


class LoopWatch(NamedTuple):
    sites: tuple[Site, ...]
    rounds_after_redraw: int = 0
    """A release, whose rounds count among the frame's, fills up to this many after a redraw."""
    rounds_after_budget: int = 0
    """The same for a frame that used up its budget."""
    idle_passes: int = 3


class VisitRecord(NamedTuple):
    """What one visit did in one frame.

    A pass is given as the places in `parts` whose values its own steps changed.
    """

    frame: int
    site: int
    passes: list[list[int]]
    """The free passes that ended in this frame, but for those in `released`."""
    released: list[list[int]]
    """The free passes that lay wholly within this frame's release."""
    left: bool
    """The visit ended during the release, so by its own doing."""
    was_held: bool
    """Some pass of the visit, in this frame or before, was not free."""
