"""The pen layer. Strokes queue up, and are painted only when something reads the layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from throttlecheck.sensing.costumes import Skin
from throttlecheck.sensing.geometry import RIGHT, TOP, Pose, Rectangle, shape_of
from throttlecheck.sensing.pixels.look import (
    STAGE,
    Effects,
    Look,
    Silhouette,
    on_stage,
    region_around,
)
from throttlecheck.sensing.protocol import PenStyle, Point

if TYPE_CHECKING:
    from throttlecheck.sensing.pixels.painting import Canvas, Pixels

_LONGEST_QUEUE = 200_000


class Line(NamedTuple):
    style: PenStyle
    start: Point
    end: Point


class Stamp(NamedTuple):
    look: Look
    outline: Silhouette | None
    """If the editor knew the sprite's tight bounds, it cut the stamp to them."""


class PenLayer(Skin):
    is_vector = False
    changes = True
    rectangle = Rectangle(2 * RIGHT, 2 * TOP, RIGHT, TOP)

    def __init__(self) -> None:
        super().__init__()
        self.exists = False
        """The editor makes the layer at the first pen block."""
        self.version = 0
        self._queue: list[Line | Stamp] = []
        self._canvas: Canvas | None = None
        pose = Pose(shape_of(self.rectangle, 100.0, 90.0, "all around"), 0.0, 0.0)
        self.look = Look(Silhouette(self, 1.0, Effects()), pose)

    def add(self, mark: Line | Stamp) -> None:
        self._changed()
        self._queue.append(mark)
        if len(self._queue) > _LONGEST_QUEUE:
            self._draw(1.0)

    def clear(self) -> None:
        self._changed()
        self._queue.clear()
        self._canvas = None

    def _changed(self) -> None:
        self.exists = True
        self.version += 1
        self.derived.clear()

    def _draw(self, scale: float) -> Pixels:
        import numpy as np

        from throttlecheck.sensing.pixels.outline import tight_bounds
        from throttlecheck.sensing.pixels.painting import Canvas

        canvas = self._canvas = self._canvas or Canvas(STAGE, 0)
        with np.errstate(all="ignore"):
            for mark in self._queue:
                if isinstance(mark, Line):
                    canvas.line(*mark)
                elif mark.outline is None:
                    canvas.draw(mark.look)
                elif within := on_stage(region_around(tight_bounds(mark.outline, mark.look.pose))):
                    canvas.draw(mark.look, within)
        self._queue.clear()
        return canvas.pixels
