"""Measures a vector costume and draws it on a Skia canvas."""

import base64
import binascii
import math
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

import numpy as np
import skia
from numpy.typing import NDArray

from throttlecheck.errors import LimitError
from throttlecheck.sensing.bitmaps import decode
from throttlecheck.sensing.geometry import single
from throttlecheck.sensing.svg import text
from throttlecheck.sensing.svg.document import Box, parse, view_box
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, fit, onto, parse_transform
from throttlecheck.sensing.svg.normalise import Normalised
from throttlecheck.sensing.svg.numbers import length
from throttlecheck.sensing.svg.paints import Paints
from throttlecheck.sensing.svg.shapes import SHAPES, box_of, shape_path, tight_box
from throttlecheck.sensing.svg.style import INITIAL, Cascade, Style, fraction, referenced_id
from throttlecheck.values import js_number, js_round

_GROUPS = ("g", "a", "svg", "switch")
_NOT_DRAWN = ("filter", "pattern", "marker", "textPath", "foreignObject")
_MOST_ELEMENTS = 200_000
_DEEPEST = 250
_DEFAULT_VIEWPORT = Box(0, 0, 300, 150)


class Drawing:
    def __init__(self, root: Element, notes: set[str]) -> None:
        self._notes = notes
        self._svg = Normalised(root)
        self._cascade = Cascade(root)
        self._ancestors: list[Element] = []
        self._visits = 0
        for tag in set(_NOT_DRAWN) & {element.tag for element in root.iter()}:
            notes.add(f"SVG {tag} elements are left out")
        self.box = _DEFAULT_VIEWPORT
        declared = view_box(root)
        self.box = declared or self._measured()
        sizes = [length(root.get(name)) for name in ("width", "height")]
        has_size = declared and None not in sizes
        self._natural = Box(0, 0, *(single(*sizes) if has_size else self.box[2:]))  # type: ignore[arg-type]
        self._paints = Paints(self._svg.by_id, self._cascade, self.box)

    def _measured(self) -> Box:
        """With no viewBox, Scratch takes the content's bounds and half of the widest stroke."""
        root = self._svg.root
        x, y, width, height = self._content_box(root, self._cascade.style(root), IDENTITY) or Box(
            0, 0, 0, 0
        )
        widths = [js_number(element.get("stroke-width", "0")) for element in root.iter()]
        widths += [1.0 for element in root.iter() if element.get("stroke")]
        stroke = max(each for each in (0.0, *widths) if each == each) if width and height else 0.0
        return Box(*single(x - stroke / 2, y - stroke / 2, width + stroke, height + stroke))

    def _children(self, element: Element, style: Style) -> Iterator[tuple[Element, Style, Matrix]]:
        """What `element` shows, each with its style and its own transform."""
        children = list(element)
        if element.tag == "use":
            used = self._svg.by_id.get(element.get("href", "")[1:])
            children = [] if used is None or used in self._ancestors else [used]
        self._visits += len(children)
        if self._visits > _MOST_ELEMENTS or len(self._ancestors) > _DEEPEST:
            raise LimitError(
                f"a vector costume shows over {_MOST_ELEMENTS:,} elements, or nests too deep"
            )
        self._ancestors.append(element)
        for child in children:
            own = self._cascade.style(child, style)
            if own.get("display") == "none" or (child.tag == "symbol" and element.tag != "use"):
                continue
            matrix = parse_transform(child.get("transform"))
            if child.tag in ("use", "svg", "symbol"):
                matrix @= self._placement(child, element)
            yield child, own, matrix
        self._ancestors.pop()

    def _placement(self, element: Element, parent: Element) -> Matrix:
        place, inner = box_of(element, self.box), view_box(element)
        if not (inner and inner.width and inner.height):
            return Matrix(e=place.x, f=place.y)
        outer = box_of(parent, self.box) if parent.tag == "use" else place
        size = (
            outer.width or place.width or self.box.width,
            outer.height or place.height or self.box.height,
        )
        return fit(inner, Box(place.x, place.y, *size), element.get("preserveAspectRatio"))

    def _path(self, element: Element) -> skia.Path:
        if element not in self._svg.paths:
            self._svg.paths[element] = shape_path(element, self.box)
        return self._svg.paths[element]

    def _lines(
        self, element: Element, style: Style, total: Matrix
    ) -> tuple[list[text.Line], float]:
        scale = math.hypot(*total[:4]) / math.sqrt(2) or 1.0
        return text.lay_out(element, style, self._cascade, scale, self._notes), scale

    def _content_box(self, element: Element, style: Style, total: Matrix) -> Box | None:
        """In the element's own units, without strokes."""
        if element.tag in SHAPES:
            path = self._path(element)
            return None if path.isEmpty() else tight_box(path)
        if element.tag == "image":
            return box_of(element, self.box)
        rectangles = []
        if element.tag == "text":
            lines, scale = self._lines(element, style, total)
            rectangles = [skia.Rect.MakeXYWH(*line.box(scale)) for line in lines]
        elif element.tag in (*_GROUPS, "use", "symbol"):
            for child, own, matrix in self._children(element, style):
                if box := self._content_box(child, own, total @ matrix):
                    rectangles.append(matrix.to_skia().mapRect(skia.Rect.MakeXYWH(*box)))
        if not rectangles:
            return None
        lefts, tops, rights, bottoms = zip(*rectangles, strict=True)
        return Box(
            *single(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
        )

    def raster(self, width: int, height: int, scale: float) -> NDArray[np.uint8]:
        """Premultiplied RGBA rows, from the top."""
        pixels = np.zeros((height, width, 4), np.uint8)
        # Chromium's byte order. Skia blends the other with code that rounds differently.
        canvas = skia.Canvas(pixels, skia.kBGRA_8888_ColorType, skia.kPremul_AlphaType)
        canvas.scale(scale, scale)
        self._draw_root(canvas, self._natural)
        return pixels.take((2, 1, 0, 3), axis=2)

    def _draw_root(self, canvas: skia.Canvas, natural: Box) -> None:
        root = self._svg.root
        if min(*natural[2:], *self.box[2:]) <= 0:
            return
        self._visits = 0
        # Chromium lays the picture out in 64ths of a pixel, stretches that to whole pixels, and
        # then squeezes it back. The rounding of each step decides edge pixels and hairlines.
        sides = natural[2:]
        laid_out = Box(0, 0, *(max(1, math.floor(side * 64)) / 64 for side in sides))
        whole = [max(1, js_round(side)) for side in sides]
        excess = single(*(pixels / side for pixels, side in zip(whole, sides, strict=True)))
        source = single(*(side * ratio for side, ratio in zip(sides, excess, strict=True)))
        canvas.scale(sides[0] / source[0], sides[1] / source[1])
        canvas.clipRect(skia.Rect(0, 0, *whole))
        across, down = single(whole[0] / laid_out.width, whole[1] / laid_out.height)
        fitted = fit(self.box, laid_out, root.get("preserveAspectRatio"))
        canvas.concat((Matrix(a=across, d=down) @ fitted).to_skia())
        self._draw(canvas, root, self._cascade.style(root), IDENTITY, fitted)

    def _draw(
        self, canvas: skia.Canvas, element: Element, style: Style, matrix: Matrix, total: Matrix
    ) -> None:
        total @= matrix
        with self._effects(canvas, element, style, matrix, total):
            if element.tag in (*_GROUPS, "use", "symbol"):
                for child, own, inner in self._children(element, style):
                    self._draw(canvas, child, own, inner, total)
            elif element.tag == "text":
                self._draw_text(canvas, element, style, total)
            elif style["visibility"] != "visible":
                pass
            elif element.tag in SHAPES:
                self._draw_shape(canvas, element, style)
            elif element.tag == "image":
                self._draw_image(canvas, element)

    @contextmanager
    def _effects(
        self, canvas: skia.Canvas, element: Element, style: Style, matrix: Matrix, total: Matrix
    ) -> Iterator[None]:
        """The element's transform, clip, opacity and mask."""
        depth = canvas.save()
        canvas.concat(matrix.to_skia())
        clip = self._svg.by_id.get(referenced_id(style.get("clip-path")))
        mask = self._svg.by_id.get(referenced_id(style.get("mask")))
        if clip is not None and clip.tag == "clipPath":
            units = self._units(clip, "clipPathUnits", element, style, total)
            canvas.clipPath(
                self._clip_path(clip, parse_transform(clip.get("transform")) @ units), True
            )
        opacity = fraction(style.get("opacity"))
        is_masked = mask is not None and mask.tag == "mask" and mask not in self._ancestors
        if opacity < 1 or is_masked:
            canvas.saveLayer(None, skia.Paint(Alphaf=opacity))
        yield
        if mask is not None and is_masked:
            luminance = skia.LumaColorFilter.Make()
            canvas.saveLayer(
                None, skia.Paint(BlendMode=skia.BlendMode.kDstIn, ColorFilter=luminance)
            )
            units = self._units(mask, "maskContentUnits", element, style, total)
            for child, own, inner in self._children(mask, self._cascade.style(mask)):
                self._draw(canvas, child, own, units @ inner, total)
        canvas.restoreToCount(depth)

    def _units(
        self, effect: Element, name: str, element: Element, style: Style, total: Matrix
    ) -> Matrix:
        if effect.get(name) != "objectBoundingBox":
            return IDENTITY
        return onto(self._content_box(element, style, total) or Box(0, 0, 0, 0))

    def _clip_path(self, element: Element, matrix: Matrix) -> skia.Path:
        union = skia.Path()
        for child, style, inner in self._children(element, self._cascade.style(element, INITIAL)):
            if child.tag == "use":
                part = self._clip_path(child, matrix @ inner)
            elif child.tag in SHAPES:
                part = _with_rule(self._path(child), style["clip-rule"])
                part.transform((matrix @ inner).to_skia())
            else:
                continue
            union = part if union.isEmpty() else skia.Op(union, part, skia.PathOp.kUnion_PathOp)
        return union

    def _draw_shape(self, canvas: skia.Canvas, element: Element, style: Style) -> None:
        path = _with_rule(self._path(element), style["fill-rule"])
        box = tight_box(path)
        for paint in (self._paints.fill(style, box), self._paints.stroke(style, box)):
            if paint is None or path.isEmpty():
                continue
            # Skia has other code for these, with other edges, and Chromium uses it.
            if element.tag in ("circle", "ellipse"):
                canvas.drawOval(path.getBounds(), paint)
            elif element.tag == "rect" and path.countVerbs() <= 5:
                canvas.drawRect(path.getBounds(), paint)
            else:
                canvas.drawPath(path, paint)

    def _draw_text(
        self, canvas: skia.Canvas, element: Element, style: Style, total: Matrix
    ) -> None:
        lines, scale = self._lines(element, style, total)
        box = self._content_box(element, style, total) or Box(0, 0, 0, 0)
        canvas.scale(1 / scale, 1 / scale)
        for line in lines:
            for paint in (self._paints.fill(line.style, box), self._paints.stroke(line.style, box)):
                if paint is None or not line.glyphs or line.style["visibility"] != "visible":
                    continue
                paint.setStrokeWidth(paint.getStrokeWidth() * scale)
                if shader := paint.getShader():
                    paint.setShader(shader.makeWithLocalMatrix(skia.Matrix.Scale(scale, scale)))
                canvas.drawTextBlob(line.blob(), 0, 0, paint)

    def _draw_image(self, canvas: skia.Canvas, element: Element) -> None:
        header, _, data = element.get("href", "").strip().partition(",")
        try:
            content = base64.b64decode(data + "==") if header.startswith("data:") else b""
        except (binascii.Error, ValueError):
            return
        pixels = decode(content)
        if pixels is None:
            if parse(content) is not None:
                self._notes.add("an SVG inside an SVG is left out")
            return
        source, place = Box(0, 0, pixels.shape[1], pixels.shape[0]), box_of(element, self.box)
        if "width" not in element.attrib or "height" not in element.attrib:
            ratio = place.width / source.width or place.height / source.height or 1
            place = Box(place.x, place.y, source.width * ratio, source.height * ratio)
        matrix = fit(source, place, element.get("preserveAspectRatio"))
        whole = matrix.to_skia().mapRect(skia.Rect.MakeXYWH(*source))
        if "slice" in element.get("preserveAspectRatio", ""):
            canvas.clipRect(skia.Rect.MakeXYWH(*place), True)
        image = skia.Image.fromarray(pixels, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
        # Scratch asks for hard pixels in embedded images.
        canvas.drawImageRect(image, whole, skia.SamplingOptions(), skia.Paint(AntiAlias=True))


def _with_rule(path: skia.Path, rule: str) -> skia.Path:
    path = skia.Path(path)
    path.setFillType(
        skia.PathFillType.kEvenOdd if rule == "evenodd" else skia.PathFillType.kWinding
    )
    return path
