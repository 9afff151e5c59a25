"""Colour questions that one sprite asks over and over while nothing changes.

A scanner tries thousands of colours on one spot. A sprite stuck at the fence tries one for ever.
"""

from collections.abc import Callable, Container

from throttlecheck.rules import compilable
from throttlecheck.sensing.protocol import Color

WHITE = _RED, _GREEN, _BLUE = 0b11111000, 0b11111000, 0b11110000
"""Its bits are those that the renderer compares."""
OWN_COLOR_BITS = 0b11111100, 0b11111100, 0b11111100
"""The same for the colour of the sprite that asks."""
WORTH_A_PALETTE = 32


@compilable
def coarse(color: Color) -> Color:
    return color[0] & _RED, color[1] & _GREEN, color[2] & _BLUE


@compilable
def place_of(color: Color) -> int:
    """Numbers the coarse colours."""
    red, green, blue = coarse(color)
    return red << 6 | green << 1 | blue >> 4


@compilable
def is_white(color: Color) -> bool:
    return place_of(color) == place_of(WHITE)


@compilable
def is_found_between_bodies(for_white: bool, pen_version: int) -> bool:
    """White is also found where there is nothing at all, and the pen's layer covers the stage."""
    return for_white or pen_version != 0


class Scan:
    def __init__(
        self, ask: Callable[[Color], bool], palette: Callable[[], Container[Color]]
    ) -> None:
        """`palette` gives every coarse colour that is touched, though it may be wrong on white."""
        self._ask, self._find_palette = ask, palette
        self._palette: Container[Color] | None = None
        self._answers: dict[Color, bool] = {}

    def touches(self, color: Color) -> bool:
        color = coarse(color)
        if self._palette is not None and color != WHITE:
            return color in self._palette
        if color not in self._answers:
            self._answers[color] = self._ask(color)
            if len(self._answers) == WORTH_A_PALETTE:
                self._palette = self._find_palette()
        return self._answers[color]
