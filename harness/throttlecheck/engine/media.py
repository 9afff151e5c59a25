"""Notes what a run draws with the pen and which sounds it starts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from throttlecheck.sensing.protocol import Body, PenStyle, Point, Sensing
from throttlecheck.values import Value

if TYPE_CHECKING:
    from throttlecheck.engine.target import Target


class MediaLog:
    """It listens in on the sensing's own methods, so a run without one pays nothing."""

    def __init__(self, sensing: Sensing) -> None:
        self.clear()
        line, stamp, clear = sensing.pen_line, sensing.pen_stamp, sensing.pen_clear

        def pen_line(style: PenStyle, start: Point, end: Point) -> None:
            (red, green, blue), alpha, size = style
            self.pen.append(["line", *start, *end, size, red / 255, green / 255, blue / 255, alpha])
            line(style, start, end)

        def pen_stamp(body: Body) -> None:
            pose = body.x, body.y, body.direction, body.size, float(body.costume)
            self.pen.append(["stamp", body.sprite.name, *pose, *body.effects])
            stamp(body)

        def pen_clear() -> None:
            self.pen.append(["clear"])
            clear()

        sensing.wants_lines = True
        heard: Any = sensing
        heard.pen_line, heard.pen_stamp, heard.pen_clear = pen_line, pen_stamp, pen_clear

    def clear(self) -> None:
        self.pen: list[list[Value]] = []
        self.sounds: list[list[Value]] = []

    def heard(self, target: Target, sound: str | None) -> None:
        """With no sound, the volume or effects change for those that are playing."""
        self.sounds.append([target.name, sound, target.volume, target.pitch, target.pan])
