"""Draws a speech or thought bubble without its text."""

import math

import numpy as np
import skia

from throttlecheck.sensing.pixels.balloons import RIM, TAIL, Balloon

_CORNER = 16
_RIM_COLOR = skia.ColorSetARGB(38, 0, 0, 0)
_THOUGHTS = (-16, 0, 4), (-9.25, 7.25, 2.25), (-1.5, 9.5, 1.5)
"""The centre and radius of each circle, from where the tail begins."""


def _tail(kind: str) -> skia.Path:
    """It begins at the origin, and points down and to the right."""
    tail = skia.Path()
    if kind == "say":
        tail.moveTo(0, 0).cubicTo(0, 4, 4, 8, 4, 10).arcTo(4, 12, 2, 12, 2)
        tail.cubicTo(-1, 12, -11, 8, -16, 0).close()
    else:
        for circle in _THOUGHTS:
            tail.addCircle(*circle)
    return tail


def draw_shape(canvas: skia.Canvas, balloon: Balloon, kind: str) -> None:
    """With its top left corner at the canvas's origin."""
    left, right, bottom, top = balloon.body()
    width, height = right - left - 2 * RIM, top - bottom - 2 * RIM
    outline = skia.Path().addRoundRect(skia.Rect(width, height), _CORNER, _CORNER)
    outline.addPath(_tail(kind), width - _CORNER, height)
    rim = skia.Paint(
        AntiAlias=True, Color=_RIM_COLOR, Style=skia.Paint.kStroke_Style, StrokeWidth=2 * RIM
    )
    with skia.AutoCanvasRestore(canvas):
        canvas.translate(RIM, RIM)
        if balloon.on_right:
            canvas.translate(width, 0)
            canvas.scale(-1, 1)
        # The fill hides the rim's inner half, and where the tail meets the body.
        canvas.drawPath(outline, rim)
        canvas.drawPath(outline, skia.Paint(AntiAlias=True, Color=skia.ColorWHITE))


def is_painted(balloon: Balloon, kind: str, column: int, row: int) -> bool:
    left, right, bottom, top = balloon.body()
    pixels = np.zeros((int(top - bottom) + TAIL, math.ceil(right - left), 4), np.uint8)
    canvas = skia.Canvas(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
    draw_shape(canvas, balloon, kind)
    return bool(pixels[row, column, 3])
