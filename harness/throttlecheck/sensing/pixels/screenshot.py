"""Draws the whole stage."""

from collections.abc import Sequence

import numpy as np

from throttlecheck.sensing import helvetica
from throttlecheck.sensing.geometry import RIGHT, TOP
from throttlecheck.sensing.pixels import balloons
from throttlecheck.sensing.pixels.balloons import Balloon
from throttlecheck.sensing.pixels.look import STAGE, Look
from throttlecheck.sensing.pixels.painting import Canvas, Pixels
from throttlecheck.sensing.protocol import Bubble
from throttlecheck.sensing.svg import load_drawing

_TEXT_COLOR = 0xFF575E75


def draw_stage(back_to_front: Sequence[Look | tuple[Balloon, Bubble]]) -> Pixels:
    canvas = Canvas(STAGE, 255)
    with np.errstate(all="ignore"):
        for layer in back_to_front:
            if isinstance(layer, Look):
                canvas.draw(layer)
            else:
                _draw_balloon(canvas.pixels, *layer)
    return canvas.pixels[..., :3].copy()


def _draw_balloon(pixels: Pixels, balloon: Balloon, bubble: Bubble) -> None:
    load_drawing()
    import skia

    from throttlecheck.sensing.pixels.balloon_shapes import draw_shape

    canvas = skia.Canvas(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
    body, inset = balloon.body(), balloons.RIM + balloons.PADDING
    canvas.translate(body.left + RIGHT, TOP - body.top)
    draw_shape(canvas, balloon, bubble.kind)
    for number, line in enumerate(balloons.wrapped(bubble.text)):
        baseline = inset + balloons.LINE_HEIGHT * number + 0.9 * balloons.FONT_SIZE
        helvetica.draw(canvas, line, balloons.FONT_SIZE, inset, baseline, _TEXT_COLOR)
