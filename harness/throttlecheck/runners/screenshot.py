"""The stage as a person sees it. Scratch lays monitors over the renderer's picture, in the page."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from throttlecheck.project.model import Project
from throttlecheck.runners.monitors import Monitors, MonitorView
from throttlecheck.runners.protocol import Run
from throttlecheck.sensing import helvetica
from throttlecheck.sensing.costumes import DRAWING
from throttlecheck.sensing.svg import load_drawing
from throttlecheck.values import Value, from_units, to_text

_PANEL, _RIM, _INK, _WHITE, _LIST = 0xFFE6F0FF, 0xFFC3CCD9, 0xFF575E75, 0xFFFFFFFF, 0xFFFF661A
_COLORS = {"data": 0xFFFF8C1A, "motion": 0xFF4C97FF, "looks": 0xFF9966FF, "sound": 0xFFCF63CF}
_FONT_SIZE, _LARGE_FONT_SIZE = 12, 16
_ROW, _READOUT, _PADDING, _NARROWEST_READOUT = 24, 16, 6, 40
_NARROWEST_SLIDER, _KNOB = 141, 12
_MOST_LETTERS = 80
"""More than fit across the stage."""


def _words(value: Value) -> str:
    """The editor rounds a number to six decimals."""
    shown = round(value, 6) if type(value) is float else value
    return from_units(to_text(shown))[:_MOST_LETTERS].replace("\n", " ")


class _Painter:
    def __init__(self, pixels: Any) -> None:
        load_drawing()
        import skia

        self._skia = skia
        self._canvas = skia.Canvas(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)

    def _box(self, x: float, y: float, width: float, height: float, color: int) -> None:
        rectangle = self._skia.Rect.MakeXYWH(x, y, width, height)
        self._canvas.drawRoundRect(rectangle, 4, 4, self._skia.Paint(AntiAlias=True, Color=color))

    def _panel(self, x: float, y: float, width: float, height: float) -> None:
        self._box(x, y, width, height, _RIM)
        self._box(x + 1, y + 1, width - 2, height - 2, _PANEL)

    def _text(self, text: str, x: float, middle: float, color: int, size: int = _FONT_SIZE) -> None:
        helvetica.draw(self._canvas, text, size, x, middle + 0.35 * size, color)

    def _centred(self, text: str, x: float, middle: float, color: int, size: int) -> None:
        self._text(text, x - helvetica.width(text, size) / 2, middle, color, size)

    def monitor(self, view: MonitorView) -> None:
        if isinstance(view.value, Sequence) and not isinstance(view.value, str):
            return self._list(view, view.value)
        x, y, text, color = view.x, view.y, _words(view.value), _COLORS[view.category]
        size = _FONT_SIZE if view.label is not None else _LARGE_FONT_SIZE
        readout = max(_NARROWEST_READOUT, helvetica.width(text, size) + 2 * _PADDING)
        if view.label is None:
            self._box(x, y, readout, _ROW, color)
            return self._centred(text, x + readout / 2, y + _ROW / 2, _WHITE, size)
        label = view.label[:_MOST_LETTERS]
        left = x + helvetica.width(label, size) + 2 * _PADDING
        width = left - x + readout + _PADDING
        if view.slider is None:
            self._panel(x, y, width, _ROW)
        else:
            self._slider(x, y, max(width, _NARROWEST_SLIDER), view.slider)
        self._text(label, x + _PADDING, y + _ROW / 2, _INK)
        self._box(left, y + (_ROW - _READOUT) / 2, readout, _READOUT, color)
        return self._centred(text, left + readout / 2, y + _ROW / 2, _WHITE, size)

    def _slider(self, x: float, y: float, width: float, share: float) -> None:
        track = width - 2 * _PADDING
        self._panel(x, y, width, _ROW + _KNOB + _PADDING)
        self._box(x + _PADDING, y + _ROW + _KNOB / 3, track, _KNOB / 3, _RIM)
        self._box(x + _PADDING + share * (track - _KNOB), y + _ROW, _KNOB, _KNOB, _INK)

    def _list(self, view: MonitorView, items: Sequence[Value]) -> None:
        assert view.size and view.label is not None
        x, y, (width, height) = view.x, view.y, view.size
        self._panel(x, y, width, height)
        self._canvas.save()
        self._canvas.clipRect(self._skia.Rect.MakeXYWH(x, y, width - 2, height))
        ends = {_ROW / 2: view.label[:_MOST_LETTERS], height - _ROW / 2: f"length {len(items)}"}
        for middle, text in ends.items():
            self._centred(text, x + width / 2, y + middle, _INK, _FONT_SIZE)
        for number, item in enumerate(items[: max(0, int(height // _ROW) - 2)], 1):
            top = y + number * _ROW
            self._text(str(number), x + _PADDING, top + _ROW / 2, _INK)
            self._box(x + _ROW, top + 1, width - _ROW - _PADDING, _ROW - 2, _LIST)
            self._text(_words(item), x + _ROW + _PADDING, top + _ROW / 2, _WHITE)
        self._canvas.restore()


def screenshot(project: Project, run: Run) -> bytes:
    """A PNG file. The run must have been started with `pixels`."""
    picture = Image.fromarray(run.pixels())
    if views := list(Monitors(project).shown_in(run.state())):
        pixels = np.array(picture.convert("RGBA"))
        with DRAWING:
            painter = _Painter(pixels)
            for view in views:
                painter.monitor(view)
        picture = Image.fromarray(pixels).convert("RGB")
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
