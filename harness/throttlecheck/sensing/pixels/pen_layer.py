"""The pen layer. Strokes queue up, and are painted only when and where something reads the layer.

A game may redraw the whole stage in each frame, and then ask about one small sprite. So the stage
is cut into tiles, and each tile knows how much of the queue it has had.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from throttlecheck.rules import Fixed, compilable
from throttlecheck.sensing.costumes import Skin
from throttlecheck.sensing.geometry import RIGHT, TOP, Pose, Rectangle, shape_of
from throttlecheck.sensing.pixels.look import (
    STAGE,
    Effects,
    Look,
    Region,
    Silhouette,
    on_stage,
    region_around,
    shared,
    spanning,
)
from throttlecheck.sensing.protocol import PenStyle, Point
from throttlecheck.structs import Floats, Struct, struct

if TYPE_CHECKING:
    from throttlecheck.sensing.pixels.painting import Canvas, Pixels

_LONGEST_QUEUE = 200_000
_SHORT_QUEUE = 16
"""Painting so few strokes everywhere costs no more than choosing among them."""
LINE_NUMBERS = 9
_TILE, _COLUMNS, _ROWS = 60, 8, 6
_STRAY = 2
"""Sampling reads a pixel up to so far from the point that is asked about."""


@compilable
def tiles_under(region: Region) -> Region:
    """Their first and last column and row."""
    left, right = region.left - STAGE.left - _STRAY, region.right - STAGE.left + _STRAY
    bottom, top = region.bottom - STAGE.bottom - _STRAY, region.top - STAGE.bottom + _STRAY
    return Region(
        int(max(left, 0) / _TILE),
        min(int(right / _TILE), _COLUMNS - 1),
        int(max(bottom, 0) / _TILE),
        min(int(top / _TILE), _ROWS - 1),
    )


def _tile(column: int, row: int) -> Region:
    left, bottom = STAGE.left + column * _TILE, STAGE.bottom + row * _TILE
    return Region(left, left + _TILE, bottom, bottom + _TILE)


_ALL_TILES = tiles_under(STAGE)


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
        self._painted: dict[tuple[int, int], tuple[int, int]] = {}
        """How many of the queue's lines and stamps each tile has had, if any."""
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
            self.raster_in(_ALL_TILES)
        else:
            more = min(lines.room + 64, _LONGEST_QUEUE - lines.room)
            lines.numbers = array("d", lines.numbers) + array("d", [0.0]) * (LINE_NUMBERS * more)
            lines.room += more

    def add_stamp(self, stamp: Stamp) -> None:
        self.lines.version += 1
        self._stamps.append((self.lines.count, stamp))
        if len(self._stamps) > _LONGEST_QUEUE:
            self.raster_in(_ALL_TILES)

    def _forget_queue(self) -> None:
        self.lines.count = 0
        self._stamps.clear()
        self._painted.clear()

    def clear(self) -> None:
        self.lines.version += 1
        self._forget_queue()
        self._canvas = None

    def _draw(self, scale: float) -> Pixels:
        return self.raster_in(_ALL_TILES)

    def raster_in(self, tiles: Region) -> Pixels:
        """The whole raster. It is up to date only in those tiles."""
        from throttlecheck.sensing.pixels.painting import Canvas

        canvas = self._canvas = self._canvas or Canvas(STAGE, 0)
        queued = self.lines.count, len(self._stamps)
        if not self._painted and (tiles == _ALL_TILES or sum(queued) <= _SHORT_QUEUE):
            self._paint(canvas, STAGE, 0, 0)
            self._forget_queue()
            return canvas.pixels
        behind: defaultdict[tuple[int, int], list[Region]] = defaultdict(list)
        for tile in product(range(tiles.left, tiles.right + 1), range(tiles.bottom, tiles.top + 1)):
            if (painted := self._painted.get(tile, (0, 0))) != queued:
                behind[painted].append(_tile(*tile))
                self._painted[tile] = queued
        for painted, parts in behind.items():
            span = spanning(parts)
            is_rectangle = span.width * span.height == len(parts) * _TILE**2
            for part in [span] if is_rectangle else parts:
                self._paint(canvas, part, *painted)
        if tiles == _ALL_TILES:
            self._forget_queue()
        return canvas.pixels

    def _paint(self, canvas: Canvas, part: Region, drawn: int, stamped: int) -> None:
        """What the queue has after so many lines and stamps."""
        import numpy as np

        from throttlecheck.sensing.pixels.outline import extent
        from throttlecheck.sensing.pixels.strokes import paint

        lines = np.asarray(self.lines.numbers).reshape(-1, LINE_NUMBERS)[: self.lines.count]
        with np.errstate(all="ignore"):
            for before, (look, outline) in self._stamps[stamped:]:
                pose = look.pose
                box = pose.around(extent(outline, pose.shape)) if outline else pose.box()
                if within := on_stage(shared(part, region_around(box))):
                    paint(canvas.pixels, lines[drawn:before], part)
                    canvas.draw(look, within)
                    drawn = before
            paint(canvas.pixels, lines[drawn:], part)
