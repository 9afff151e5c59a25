"""Lays out `<text>` as Chromium does: at the size that it has in the finished picture."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.numbers import length
from throttlecheck.sensing.svg.style import Cascade, Style
from throttlecheck.sensing.svg.typefaces import SCRATCH_FONTS, typeface

_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}
_LARGEST_SIZE = 10_000


@dataclass
class Line:
    """Glyphs of one style. Lengths are in user units times the layout's scale."""

    style: Style
    font: skia.Font
    glyphs: list[int]
    advances: list[float]
    x: float
    y: float

    def blob(self) -> skia.TextBlob:
        builder = skia.TextBlobBuilder()
        starts = list(itertools.accumulate(self.advances[:-1], initial=self.x))
        builder.allocRunPosH(self.font, self.glyphs, starts, self.y)
        return builder.make()

    def box(self, scale: float) -> Box:
        metrics = self.font.getMetrics()
        ascent, descent = round(-metrics.fAscent), round(metrics.fDescent)
        parts = self.x, self.y - ascent, sum(self.advances), ascent + descent
        return Box(*(part / scale for part in parts))


def _spans(
    element: Element, style: Style, cascade: Cascade
) -> Iterator[tuple[Element | None, Style, str]]:
    """Each stretch of text, with the element that starts there, if one does."""
    yield element, style, element.text or ""
    for child in element:
        inner = cascade.style(child, style)
        if child.tag in ("tspan", "a") and inner.get("display") != "none":
            yield from _spans(child, inner, cascade)
        yield None, style, child.tail or ""


def _stand_in(family: str) -> str:
    """The editor would take a system font, which differs from one machine to the next."""
    return "Sans Serif" if re.search("sans-serif|helvetica|arial", family.lower()) else "Serif"


def lay_out(
    element: Element, style: Style, cascade: Cascade, scale: float, notes: set[str]
) -> list[Line]:
    chunks: list[list[Line]] = [[]]
    x = y = 0.0
    after_space = True
    spans = list(_spans(element, style, cascade))
    last_words = max((at for at, span in enumerate(spans) if span[2].strip()), default=-1)
    for at, (start, own, text) in enumerate(spans):
        size = float(own["font-size"])
        text = re.sub(r"[\t\r\n]", " ", text)
        if own["xml:space"] != "preserve" and not own["white-space"].startswith("pre"):
            text = re.sub(" +", " ", text.lstrip(" ") if after_space else text)
            text = text.rstrip(" ") if at >= last_words else text
        if start is not None and (text or len(start)):
            given = [
                length([*start.get(name, "").split(), ""][0], 0, size)
                for name in ("x", "y", "dx", "dy")
            ]
            if given[0] is not None or given[1] is not None:
                chunks.append([])
            x = (x if given[0] is None else given[0] * scale) + (given[2] or 0) * scale
            y = (y if given[1] is None else given[1] * scale) + (given[3] or 0) * scale
        if not text:
            continue
        after_space = text.endswith(" ")
        line = _line(own, text, min(size * scale, _LARGEST_SIZE), x, y, notes)
        if start is element and own.get("alignment-baseline") == "text-before-edge":
            line.y += round(-line.font.getMetrics().fAscent)
        chunks[-1].append(line)
        x += sum(line.advances)
    for chunk in filter(None, chunks):
        width = chunk[-1].x + sum(chunk[-1].advances) - chunk[0].x
        shift = width * _ANCHORS[chunk[0].style["text-anchor"]]
        for line in chunk:
            line.x -= shift
    return [line for chunk in chunks for line in chunk]


def _line(style: Style, text: str, size: float, x: float, y: float, notes: set[str]) -> Line:
    family = style["font-family"]
    name = family if family in SCRATCH_FONTS else _stand_in(family)
    if name != family and text.strip():
        notes.add(f"the font {family or '(unnamed)'} is not one of Scratch's, so {name} stands in")
    elif name == "Serif" and text.strip():
        notes.add("browsers draw the font Serif with a system font, so its shapes may differ")
    face = typeface(name)
    font = face.font(math.floor(size * 100) / 100)  # Chromium keeps two places of a font size.
    weight = style["font-weight"]
    font.setEmbolden(weight in ("bold", "bolder", "600", "700", "800", "900"))
    font.setSkewX(-0.25 if style["font-style"] in ("italic", "oblique") else 0)
    glyphs, advances = face.shape(text, font)
    if 0 in glyphs:
        notes.add(f"the font {name} lacks some letters, so boxes stand in for them")
    return Line(style, font, glyphs, advances, x, y)
