"""What the renderer remembers about one body, and what a sensing has worked out from that."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from throttlecheck.structs import Struct, struct

if TYPE_CHECKING:
    from throttlecheck.sensing.pixels.balloons import Balloon
    from throttlecheck.sensing.pixels.look import Look, Region, Silhouette


@struct
class View(Struct):
    outline: Silhouette | None
    outline_at: int
    """The body's `shape_changes` when the outline was traced."""
    tracing: int
    """The number of that tracing in the run, or 0."""
    traced_size: float
    __slots__ = (
        *__annotations__,
        *("drawn_at", "posed_at", "asked_at", "pose", "bounded", "bounds", "region", "on_stage"),
        *("look", "look_at", "balloon"),
    )

    def __init__(self) -> None:
        self.outline, self.outline_at = None, -1
        self.tracing, self.traced_size = 0, 0.0
        self.drawn_at = self.posed_at = self.asked_at = -1
        """The body's `changes` when it was last drawn, posed and the asker of a question."""
        self.pose: Any = None
        self.bounded: Silhouette | None = None
        """The outline that `bounds` goes round."""
        self.bounds: Any = None
        """Those that the renderer has at hand: tight only while it has an outline."""
        self.region: Region | None = None
        self.on_stage: Region | None = None
        self.look: Look | None = None
        self.look_at = -1
        """How many times any raster had grown when `look` was made."""
        self.balloon: Balloon | None = None
