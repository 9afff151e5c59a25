"""The pen layer. Strokes queue up, and are painted only when something reads the layer."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, NamedTuple

from throttlecheck.rules import compilable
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
LINE_NUMBERS = 9


class Stamp(NamedTuple):
    look: Look
    outline: Silhouette | None
    """If the editor knew the sprite's tight bounds, it cut the stamp to them."""


class PenLayer(Skin):
    __slots__ = ("_lines", "derived", "exists", "version")
    is_vector = False
    changes = True
    rectangle = Rectangle(2 * RIGHT, 2 * TOP, RIGHT, TOP)
    pose = Pose(shape_of(rectangle, 100.0, 90.0, "all around"), 0.0, 0.0)

    def __init__(self) -> None:
        super().__init__()
        self.exists = False
        """The editor makes the layer at the first pen block."""
        self.version = 0
        self._lines = array("d")
        """For each: red, green, blue, alpha, the diameter, the start and the end."""
        self._stamps: list[tuple[int, Stamp]] = []
        """Each with the number of lines before it."""
        self._canvas: Canvas | None = None
        self.look = Look(Silhouette(self, 1.0, Effects()), self.pose)

    @compilable
    def add_line(self, style: PenStyle, start: Point, end: Point) -> None:
        color, alpha, diameter = style
        self._changed()
        self._lines.fromlist([*color, alpha, diameter, *start, *end])
        if len(self._lines) > _LONGEST_QUEUE * LINE_NUMBERS:
            self._paint_queue()

    def add_stamp(self, stamp: Stamp) -> None:
        self._changed()
        self._stamps.append((len(self._lines) // LINE_NUMBERS, stamp))
        if len(self._stamps) > _LONGEST_QUEUE:
            self._paint_queue()

    def _forget_queue(self) -> None:
        del self._lines[:]
        self._stamps.clear()

    def clear(self) -> None:
        self._changed()
        self._forget_queue()
        self._canvas = None

    @compilable
    def _changed(self) -> None:
        self.exists = True
        self.version += 1
        if self.derived:
            self.derived.clear()

    def _draw(self, scale: float) -> Pixels:
        self._paint_queue()
        assert self._canvas
        return self._canvas.pixels

    def _paint_queue(self) -> None:
        import numpy as np

        from throttlecheck.sensing.pixels.outline import extent
        from throttlecheck.sensing.pixels.painting import Canvas
        from throttlecheck.sensing.pixels.strokes import paint

        canvas = self._canvas = self._canvas or Canvas(STAGE, 0)
        lines, drawn = np.array(self._lines).reshape(-1, LINE_NUMBERS), 0
        with np.errstate(all="ignore"):
            for before, (look, outline) in self._stamps:
                paint(canvas.pixels, lines[drawn:before])
                drawn, pose = before, look.pose
                if outline is None:
                    canvas.draw(look)
                elif within := on_stage(region_around(pose.around(extent(outline, pose.shape)))):
                    canvas.draw(look, within)
            paint(canvas.pixels, lines[drawn:])
        self._forget_queue()
