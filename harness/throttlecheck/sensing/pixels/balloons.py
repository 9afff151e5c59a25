"""Where speech bubbles are. They matter to a run only because a click on one goes to the stage."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from throttlecheck.sensing import helvetica
from throttlecheck.sensing.geometry import RIGHT, TOP, Pose
from throttlecheck.sensing.pixels.look import Silhouette
from throttlecheck.sensing.protocol import Bounds, Point
from throttlecheck.sensing.svg import load_drawing
from throttlecheck.values import js_round

FONT_SIZE = 14
LINE_HEIGHT = 16
PADDING = 10
RIM = 2
TAIL = 12
_WIDEST_LINE = 170
_NARROWEST = 50
_LONGEST_QUEUE = 512

_BREAK = re.compile(r"(?<= )(?! )|(?<=\w-)(?=[^\W\d])")


def _width(text: str) -> float:
    return helvetica.width(text, FONT_SIZE)


def wrapped(text: str) -> list[str]:
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in _BREAK.split(paragraph):
            for piece in word if _width(word) > _WIDEST_LINE else [word]:
                if line and _width(line + piece) > _WIDEST_LINE:
                    lines.append(line)
                    line = ""
                line += piece
        lines.append(line)
    return lines


class Placement(NamedTuple):
    silhouette: Silhouette
    pose: Pose
    position: Point
    text: str


class Balloon:
    """One sprite's bubble. It stays on a side until it must flip, so its history counts."""

    def __init__(self) -> None:
        self.on_right = True
        self._body = Bounds(0, 0, 0, 0)
        self._queue: list[Placement] = []

    def place(self, placement: Placement) -> None:
        if not self._queue or self._queue[-1] != placement:
            self._queue.append(placement)
            if len(self._queue) > _LONGEST_QUEUE:
                self.body()

    def body(self) -> Bounds:
        """The rounded part, rim included. The tail hangs below it."""
        for placement in self._queue:
            self._body = self._follow(placement)
        self._queue.clear()
        return self._body

    def _follow(self, placement: Placement) -> Bounds:
        from throttlecheck.sensing.pixels.outline import top_slice

        silhouette, pose, (x, y), text = placement
        sprite = top_slice(silhouette, pose) or Bounds(x, x, y, y)
        lines = wrapped(text)
        width = max(_NARROWEST, *map(_width, lines)) + 2 * (PADDING + RIM)
        height = LINE_HEIGHT * len(lines) + 2 * (PADDING + RIM)
        fits_right, fits_left = sprite.right + width < RIGHT, sprite.left - width > -RIGHT
        if fits_right != fits_left:
            self.on_right = fits_right
        wanted = sprite.right if self.on_right else sprite.left - width
        left = js_round(max(-RIGHT, min(RIGHT - width, wanted)))
        top = js_round(min(TOP, sprite.bottom + height + TAIL))
        return Bounds(left, left + width, top - height, top)

    def covers(self, x: float, y: float, kind: str) -> bool:
        """The renderer reads the bubble's raster, as it does a costume's."""
        left, right, bottom, top = self.body()
        width, height = right - left, top - bottom + TAIL
        u, v = (x - left) / width, (top - y) / height
        if not (0 <= u <= 1 and 0 <= v <= 1):
            return False
        load_drawing()
        from throttlecheck.sensing.pixels.balloon_shapes import is_painted

        column, row = int(u * (math.ceil(width) - 1)), int(v * (height - 1))
        return is_painted(self, kind, column, row)
