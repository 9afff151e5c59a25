"""Scratch's rewriting of an SVG: transforms move off groups and into the points of paths.

That changes the picture. A stretched path keeps an even stroke, and in older releases a clip on
a group stays put.
"""

import copy
import math
import re
from xml.etree.ElementTree import Element

from throttlecheck.sensing.protocol import Point
from throttlecheck.sensing.svg.document import CONTAINERS, GRAPHICS, Box, transform_steps
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, onto, step
from throttlecheck.sensing.svg.numbers import NUMBER, numbers
from throttlecheck.sensing.svg.shapes import Segment, path_from, segments, tight_box, transformed
from throttlecheck.sensing.svg.style import referenced_id
from throttlecheck.values import js_number

_HANDED_DOWN = ("stroke-width", "fill", "stroke")
_ARGUMENTS = {"matrix": 6, "translate": 2, "scale": 2, "rotate": 3, "skewX": 1, "skewY": 1}


def _transform_of(element: Element) -> Matrix:
    """Scratch reads it more loosely than a browser does, and skips a step after a comma."""
    matrix = IDENTITY
    for name, _, inside in transform_steps(element.get("transform", "")):
        if count := _ARGUMENTS.get(name := name.strip()):
            found = [NUMBER.match(each) for each in re.split(r"[\s,]+", inside.lstrip())]
            given = [*(float(each[0]) if each else math.nan for each in found), *[math.nan] * 5]
            if name != "matrix":
                usual = given[0] if name == "scale" else 0.0
                given[1:] = (each if each and each == each else usual for each in given[1:])
            matrix @= step(name, given[:count]) or IDENTITY
    return matrix


class Normaliser:
    def __init__(self, root: Element, moves_clips: bool) -> None:
        self._root, self._moves_clips = root, moves_clips
        self._by_id = {each.get("id"): each for each in reversed(list(root.iter()))}
        self.moved: dict[Element, list[Segment]] = {}
        """The paths whose points were moved."""
        self._flatten(root, IDENTITY, {"stroke-width": "1"})
        for image in root.iter("image"):
            image.set("style", f"image-rendering: pixelated; {image.get('style', '')}")
            link = image.get("href", "")
            if link.startswith("data:img/png"):
                image.set("href", link.replace("img/", "image/", 1))

    def _flatten(self, element: Element, matrix: Matrix, inherited: dict[str, str]) -> None:
        attributes = element.attrib
        if element.tag not in CONTAINERS and element.tag not in GRAPHICS:
            return
        if "transform" in attributes:
            matrix @= _transform_of(element)
            del attributes["transform"]
        inherited = inherited | {
            name: attributes.pop(name) for name in _HANDED_DOWN if name in attributes
        }
        if element.tag in CONTAINERS:
            if self._moves_clips:
                self._move_clip(element, matrix)
            for child in list(element):
                self._flatten(child, matrix, inherited)
            return
        attributes.update(inherited)
        if matrix == IDENTITY:
            return
        width = js_number(inherited["stroke-width"])
        if element.tag == "path" and width and width == width and attributes.get("d"):
            self._move_points(element, matrix, width)
        else:
            attributes["transform"] = matrix.to_text()

    def _copy_for(self, original: Element, matrix: Matrix) -> tuple[str, Element | None]:
        """A reference to the copy, and the copy if it is new. Scratch names it after the matrix,
        less its first character, and uses it again for any path with that name."""
        name = f"{original.get('id')}-{matrix.to_text()[len('matrix(') + 1 : -1]}"
        if name in self._by_id:
            return f"url(#{name})", None
        self._by_id[name] = made = copy.deepcopy(original)
        made.set("id", name)
        self._root.append(made)
        return f"url(#{name})", made

    def _move_clip(self, element: Element, matrix: Matrix) -> None:
        clip = self._by_id.get(referenced_id(element.get("clip-path")))
        if clip is not None and clip.tag == "clipPath" and matrix != IDENTITY:
            element.attrib["clip-path"], made = self._copy_for(clip, matrix)
            if made is not None:
                made.set("transform", (matrix @ _transform_of(clip)).to_text())

    def _move_points(self, element: Element, matrix: Matrix, stroke_width: float) -> None:
        parts = list(segments(element.attrib["d"], by_chromium=False))
        is_finite = all(map(math.isfinite, matrix))
        self.moved[element] = [transformed(part, matrix) for part in parts if is_finite]
        element.set("stroke-width", repr(stroke_width * matrix.mean_scale))
        for name in ("fill", "stroke"):
            gradient = self._by_id.get(referenced_id(element.get(name)))
            if gradient is not None and gradient.tag.endswith("Gradient") and is_finite:
                moved = self._moved_gradient(gradient, tight_box(path_from(parts)), matrix)
                element.set(name, moved or element.attrib[name])

    def _moved_gradient(self, gradient: Element, box: Box, matrix: Matrix) -> str | None:
        """The paint to use in place of `gradient`, or None to keep it."""
        in_box = gradient.get("gradientUnits") != "userSpaceOnUse"
        to_user = onto(box) if in_box else IDENTITY

        def value(name: str, default: str = "0") -> float:
            text = gradient.get(name, default)
            number = [*numbers(text), 0.0][0]
            whole = 1 if in_box else box.width if "x" in name else box.height
            return number / 100 * whole if text.rstrip().endswith("%") else number

        points: dict[tuple[str, str], Point] = {}
        changes = {"gradientUnits": "userSpaceOnUse"}
        if gradient.tag == "radialGradient":
            points["cx", "cy"] = (matrix @ to_user).apply(value("cx", "50%"), value("cy", "50%"))
            if "fx" in gradient.attrib and "fy" in gradient.attrib:
                points["fx", "fy"] = (matrix @ to_user).apply(value("fx"), value("fy"))
            stretch = math.hypot(box.width, box.height) / math.sqrt(2) if in_box else 1
            changes["r"] = repr(round(value("r", "50%") * stretch * matrix.mean_scale, 4))
        else:
            start, end = (value("x1"), value("y1")), (value("x2", "1"), value("y2"))
            if start == end:
                stops = gradient.findall("stop")
                return stops[-1].get("stop-color") if stops else None
            points["x1", "y1"], points["x2", "y2"] = _moved_axis(
                to_user.apply(*start), to_user.apply(*end), matrix
            )
        for names, point in points.items():
            changes.update(zip(names, (repr(round(axis, 4)) for axis in point), strict=True))
        reference, made = self._copy_for(gradient, matrix)
        if made is not None:
            made.attrib.update(changes)
        return reference


def _moved_axis(start: Point, end: Point, matrix: Matrix) -> tuple[Point, Point]:
    """A linear gradient's axis must stay square to its bands, which the matrix may shear."""
    x, y = matrix.apply(*start)
    end_x, end_y = matrix.apply(*end)
    band_x, band_y = matrix._replace(e=0, f=0).apply(start[1] - end[1], end[0] - start[0])
    square = band_x * band_x + band_y * band_y
    along = ((end_y - y) * band_x - (end_x - x) * band_y) / square if square else 0.0
    return (x, y), (x - along * band_y, y + along * band_x)
