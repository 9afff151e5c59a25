"""Draws the whole stage."""

from collections.abc import Sequence

import numpy as np

from throttlecheck.sensing import helvetica
from throttlecheck.sensing.geometry import RIGHT, TOP
from throttlecheck.sensing.pixels import balloons
from throttlecheck.sensing.pixels.balloons import Balloon
from throttlecheck.sensing.pixels.look import STAGE, Look
from throttlecheck.sensing.pixels.painting import Canvas, Pixels
from throttlecheck.sensing.svg import load_drawing

_RIM_COLOR = 0xFFD9D9D9
_TEXT_COLOR = 0xFF575E75


def draw_stage(back_to_front: Sequence[Look | tuple[Balloon, str]]) -> Pixels:
    canvas = Canvas(STAGE, 255)
    with np.errstate(all="ignore"):
        for layer in back_to_front:
            if isinstance(layer, Look):
                canvas.draw(layer)
            else:
                _draw_balloon(canvas.pixels, *layer)
    return canvas.pixels[..., :3].copy()


def _draw_balloon(pixels: Pixels, balloon: Balloon, text: str) -> None:
    load_drawing()
    import skia

    canvas = skia.Canvas(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
    left, right, bottom, top = balloon.body()
    body = skia.Rect(left + RIGHT, TOP - top, right + RIGHT, TOP - bottom).makeInset(
        balloons.RIM, balloons.RIM
    )
    tail = skia.Path().addPoly(
        [skia.Point(x + RIGHT, TOP - y - 1) for x, y in balloon.tail()], True
    )
    rounded = skia.Path().addRoundRect(body, balloons.CORNER, balloons.CORNER)
    outline = skia.Op(rounded, tail, skia.PathOp.kUnion_PathOp)
    rim = skia.Paint(
        AntiAlias=True, Color=_RIM_COLOR, Style=skia.Paint.kStroke_Style, StrokeWidth=4
    )
    canvas.drawPath(outline, rim)
    canvas.drawPath(outline, skia.Paint(AntiAlias=True, Color=skia.ColorWHITE))
    for number, line in enumerate(balloons.wrapped(text)):
        baseline = (
            body.top() + balloons.PADDING + balloons.LINE_HEIGHT * number + 0.9 * balloons.FONT_SIZE
        )
        left = body.left() + balloons.PADDING
        helvetica.draw(canvas, line, balloons.FONT_SIZE, left, baseline, _TEXT_COLOR)
