"""Fills and strokes, as Skia paints."""

import math
from collections.abc import Mapping
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.matrix import IDENTITY, onto, parse_transform
from throttlecheck.sensing.svg.numbers import length, numbers
from throttlecheck.sensing.svg.style import Cascade, Style, fraction, parse_color, referenced_id

_GRADIENTS = ("linearGradient", "radialGradient")
_CAPS = {
    "butt": skia.Paint.kButt_Cap,
    "round": skia.Paint.kRound_Cap,
    "square": skia.Paint.kSquare_Cap,
}
_JOINS = {
    "miter": skia.Paint.kMiter_Join,
    "round": skia.Paint.kRound_Join,
    "bevel": skia.Paint.kBevel_Join,
}
_SPREADS = {"reflect": skia.TileMode.kMirror, "repeat": skia.TileMode.kRepeat}
_BLACK = (0.0, 0.0, 0.0, 1.0)


class Paints:
    def __init__(self, by_id: Mapping[str, Element], cascade: Cascade, viewport: Box) -> None:
        self._by_id = by_id
        self._cascade = cascade
        self._viewport = viewport
        self._diagonal = math.hypot(viewport.width, viewport.height) / math.sqrt(2)

    def fill(self, style: Style, box: Box) -> skia.Paint | None:
        return self._paint(style, "fill", box)

    def stroke(self, style: Style, box: Box) -> skia.Paint | None:
        width = length(style["stroke-width"], self._diagonal)
        paint = self._paint(style, "stroke", box) if width else None
        if paint is None:
            return None
        paint.setStyle(skia.Paint.kStroke_Style)
        paint.setStrokeWidth(width)
        paint.setStrokeCap(_CAPS[style["stroke-linecap"]])
        paint.setStrokeJoin(_JOINS[style["stroke-linejoin"]])
        paint.setStrokeMiter([*numbers(style["stroke-miterlimit"]), 4.0][0])
        dashes = numbers(style["stroke-dasharray"])
        if any(dashes) and min(dashes) >= 0:
            offset = length(style["stroke-dashoffset"]) or 0.0
            if dashing := skia.DashPathEffect.Make(dashes * (1 + len(dashes) % 2), offset):
                paint.setPathEffect(dashing)
        return paint

    def _paint(self, style: Style, part: str, box: Box) -> skia.Paint | None:
        value, opacity = style[part], fraction(style[f"{part}-opacity"])
        paint = skia.Paint(AntiAlias=True)
        if value.startswith("url("):
            gradient = self._by_id.get(referenced_id(value))
            if gradient is not None and gradient.tag in _GRADIENTS:
                shader = self._shader(gradient, box)
                if shader is None:
                    return None
                paint.setShader(shader)
                paint.setDither(True)
                paint.setAlphaf(opacity)
                return paint
            value = value.partition(")")[2]
        color = parse_color(style["color"] if value == "currentColor" else value)
        if color is None:
            return None
        paint.setColor4f(skia.Color4f(*color[:3], color[3] * opacity))
        return paint

    def _lineage(self, gradient: Element | None) -> list[Element]:
        """The gradient, and those that it takes missing attributes and stops from."""
        lineage: list[Element] = []
        while gradient is not None and gradient not in lineage:
            lineage.append(gradient)
            gradient = self._by_id.get(gradient.get("href", "")[1:])
        return lineage

    def _shader(self, gradient: Element, box: Box) -> skia.Shader | None:
        lineage = self._lineage(gradient)
        attributes = {name: value for each in reversed(lineage) for name, value in each.items()}
        stops = next(filter(None, (each.findall("stop") for each in lineage)), [])
        in_box = attributes.get("gradientUnits") != "userSpaceOnUse"
        if not stops or (in_box and not (box.width and box.height)):
            return None
        offsets, colors = [0.0], []
        for stop in stops:
            style = self._cascade.style(stop)
            *color, alpha = parse_color(style.get("stop-color", "")) or _BLACK
            alpha *= fraction(style.get("stop-opacity"))
            colors.append(skia.Color4f(*color, alpha).toColor())
            offsets.append(max(offsets[-1], fraction(stop.get("offset"), 0.0)))

        def measure(name: str, default: str) -> float:
            viewport = self._viewport
            whole = (
                viewport.width
                if "x" in name
                else viewport.height
                if "y" in name
                else self._diagonal
            )
            given = length(attributes.get(name), 1 if in_box else whole)
            return (length(default, 1 if in_box else whole) or 0.0) if given is None else given

        matrix = (onto(box) if in_box else IDENTITY) @ parse_transform(
            attributes.get("gradientTransform")
        )
        spread = _SPREADS.get(attributes.get("spreadMethod", ""), skia.TileMode.kClamp)
        if len(colors) == 1:
            return skia.Shaders.Color(colors[0])
        ramp = colors, offsets[1:], spread, 0, matrix.to_skia()
        if gradient.tag == "linearGradient":
            ends = [
                (measure("x1", "0"), measure("y1", "0")),
                (measure("x2", "100%"), measure("y2", "0")),
            ]
            return skia.GradientShader.MakeLinear([skia.Point(*end) for end in ends], *ramp)
        centre = measure("cx", "50%"), measure("cy", "50%")
        focus = measure("fx", repr(centre[0])), measure("fy", repr(centre[1]))
        radius = max(0.0, measure("r", "50%"))
        if focus == centre:
            return skia.GradientShader.MakeRadial(centre, radius, *ramp)
        return skia.GradientShader.MakeTwoPointConical(focus, 0, centre, radius, *ramp)
