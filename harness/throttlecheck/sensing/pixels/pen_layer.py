"""The pen layer. Strokes queue up, and are painted only when something reads the layer."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any, NamedTuple

from throttlecheck.rules import Fixed, compilable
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
from throttlecheck.structs import Floats, Struct, struct

if TYPE_CHECKING:
    from throttlecheck.sensing.pixels.painting import Canvas, Pixels

_LONGEST_QUEUE = 200_000
LINE_NUMBERS = 9


class Stamp(NamedTuple):
    look: Look
    outline: Silhouette | None
    """If the editor knew the sprite's tight bounds, it cut the stamp to them."""


@struct
class Lines(Struct):
    """Those that are yet to be painted."""

    numbers: Floats
    """For each: red, green, blue, alpha, the diameter, the start and the end."""
    count: int
    room: int
    version: int
    """Goes up with every change to the layer. The editor makes the layer at the first."""
    __slots__ = (*__annotations__,)

    def __init__(self) -> None:
        self.numbers = array("d")
        self.count = self.room = self.version = 0


class PenLayer(Skin):
    lines: Fixed[Lines]
    _derived: dict[Any, Any]
    is_vector = False
    changes = True
    rectangle = Rectangle(2 * RIGHT, 2 * TOP, RIGHT, TOP)
    pose = Pose(shape_of(rectangle, 100.0, 90.0, "all around"), 0.0, 0.0)

    def __init__(self) -> None:
        super().__init__()
        self.lines = Lines()
        self._derived_at = 0
        self._stamps: list[tuple[int, Stamp]] = []
        """Each with the number of lines before it."""
        self._canvas: Canvas | None = None
        self.look = Look(Silhouette(self, 1.0, Effects()), self.pose)

    @property
    def derived(self) -> dict[Any, Any]:
        """Only what was made from the layer as it is now."""
        if self._derived_at != self.lines.version:
            self._derived, self._derived_at = {}, self.lines.version
        return self._derived

    @derived.setter
    def derived(self, found: dict[Any, Any]) -> None:
        self._derived = found

    @compilable
    def add_line(self, style: PenStyle, start: Point, end: Point) -> None:
        (color, alpha, diameter), lines = style, self.lines
        if lines.count == lines.room:
            self._make_room()
        numbers, first = lines.numbers, lines.count * LINE_NUMBERS
        for index, number in enumerate((*color, alpha, diameter, *start, *end)):
            numbers[first + index] = number
        lines.count += 1
        lines.version += 1

    def _make_room(self) -> None:
        lines = self.lines
        if lines.room >= _LONGEST_QUEUE:
            self._paint_queue()
        else:
            more = min(lines.room + 64, _LONGEST_QUEUE - lines.room)
            lines.numbers = array("d", lines.numbers) + array("d", [0.0]) * (LINE_NUMBERS * more)
            lines.room += more

    def add_stamp(self, stamp: Stamp) -> None:
        self.lines.version += 1
        self._stamps.append((self.lines.count, stamp))
        if len(self._stamps) > _LONGEST_QUEUE:
            self._paint_queue()

    def _forget_queue(self) -> None:
        self.lines.count = 0
        self._stamps.clear()

    def clear(self) -> None:
        self.lines.version += 1
        self._forget_queue()
        self._canvas = None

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
        lines, drawn = np.asarray(self.lines.numbers).reshape(-1, LINE_NUMBERS), 0
        lines = lines[: self.lines.count].copy()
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
