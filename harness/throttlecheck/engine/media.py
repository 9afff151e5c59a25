"""Notes what a run draws with the pen and which sounds it starts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from throttlecheck.sensing.protocol import PenStyle, Point
from throttlecheck.values import Value

if TYPE_CHECKING:
    from throttlecheck.engine.target import Target


class MediaLog:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.pen: list[list[Value]] = []
        self.sounds: list[list[Value]] = []

    def pen_line(self, style: PenStyle, start: Point, end: Point) -> None:
        (red, green, blue), alpha, size = style
        self.pen.append(["line", *start, *end, size, red / 255, green / 255, blue / 255, alpha])

    def pen_stamp(self, target: Target) -> None:
        pose = target.x, target.y, target.direction, target.size, float(target.costume)
        self.pen.append(["stamp", target.name, *pose, *target.effects])

    def pen_clear(self) -> None:
        self.pen.append(["clear"])

    def heard(self, target: Target, sound: str | None) -> None:
        """With no sound, the volume or effects change for those that are playing."""
        self.sounds.append([target.name, sound, target.volume, target.pitch, target.pan])
