"""Watching loops pass by pass, and unthrottling them. Both runners keep this contract.

A *visit* is one thread's stay in one loop. The threads that a pass starts, by a broadcast or a
clone, belong to the visit until the next pass begins. A pass is *free* if none of the visit's
threads asked for a redraw or was parked during it.

An *unthrottled* loop gets extra rounds once a frame's own are over. Only its visits whose current
pass is still free take part, and nothing else runs. So whatever changes in those rounds is the
loop's own doing.
"""

from typing import NamedTuple


class Site(NamedTuple):
    """A loop to watch."""

    sprite: str
    block: str
    """The loop's own block, a hat on a cycle of broadcasts, or a recursive definition."""
    parts: tuple[tuple[str, str, str], ...] = ()
    """The `Part`s to read as each pass begins. A position is two, named `x` and `y`."""
    is_unthrottled: bool = False


class LoopWatch(NamedTuple):
    sites: tuple[Site, ...]
    rounds_after_budget: int = 0
    """Extra rounds fill a frame that used up its budget to this many rounds in all."""
    rounds_after_redraw: int = 0
    """The same for a frame that a redraw ended."""
    holds_lapse: bool = False
    """Each frame starts with every pass free again. So a loop also gains the frame that it would
    spend between one wait and the next."""


class VisitRecord(NamedTuple):
    """What one visit's free passes did in one frame. Each list has an entry for each part."""

    frame: int
    site: int
    visit: int
    """Visits are numbered as they begin."""
    passes: int
    """How many ended in this frame, but for those that lay wholly within the extra rounds."""
    idle_passes: int
    """Those among them that changed no part."""
    changes: list[int]
    """How many of them changed the part."""
    extra_changes: list[int]
    """The same for the passes within the extra rounds."""
    at_rest: list[bool]
    """There were such passes, and the last of them left the part alone."""
    ending: str
    """`left` if the visit ended during the extra rounds, so by its own doing. `held` if it asked
    for a redraw or was parked during them. Else empty."""
