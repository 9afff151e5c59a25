"""Scratch's rewriting of an SVG: transforms move off groups and into the points of paths.

That changes the picture. A stretched path keeps an even stroke, and a clip on a group stays put.
"""

import copy
import math
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.protocol import Point
from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, onto, parse_transform
from throttlecheck.sensing.svg.numbers import numbers
from throttlecheck.sensing.svg.shapes import SHAPES, path_from, segments, tight_box, transformed
from throttlecheck.sensing.svg.style import referenced_id
from throttlecheck.values import js_number

_CONTAINERS = ("a", "defs", "g", "marker", "pattern", "svg", "switch", "symbol")
_GRAPHICS = (*SHAPES, "image", "text", "use")
_HANDED_DOWN = ("stroke-width", "fill", "stroke")


class Normalised:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.by_id = {
            each.attrib["id"]: each for each in reversed(list(root.iter())) if "id" in each.attrib
        }
        self.paths: dict[Element, skia.Path] = {}
        """The paths whose points were moved."""
        self._flatten(root, IDENTITY, {"stroke-width": "1"})

    def _flatten(self, element: Element, matrix: Matrix, inherited: dict[str, str]) -> None:
        attributes = element.attrib
        if element.tag not in _CONTAINERS and element.tag not in _GRAPHICS:
            return
        matrix @= parse_transform(attributes.pop("transform", None))
        inherited = inherited | {
            name: attributes.pop(name) for name in _HANDED_DOWN if name in attributes
        }
        if element.tag in _CONTAINERS:
            for child in element:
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

    def _move_points(self, element: Element, matrix: Matrix, stroke_width: float) -> None:
        parts = list(segments(element.attrib["d"], by_chromium=False))
        self.paths[element] = path_from(transformed(part, matrix) for part in parts)
        element.set("stroke-width", repr(stroke_width * matrix.mean_scale))
        for name in ("fill", "stroke"):
            gradient = self.by_id.get(referenced_id(element.get(name)))
            if gradient is not None:
                moved = self._moved_gradient(gradient, tight_box(path_from(iter(parts))), matrix)
                element.set(name, moved or element.attrib[name])

    def _moved_gradient(self, gradient: Element, box: Box, matrix: Matrix) -> str | None:
        """The paint to use in place of `gradient`, or None to keep it."""
        in_box = gradient.get("gradientUnits") != "userSpaceOnUse"
        to_user = onto(box) if in_box else IDENTITY

        def value(name: str, default: str = "0", percent_of_box: bool = not in_box) -> float:
            text = gradient.get(name, default)
            number = [*numbers(text), 0.0][0]
            whole = (box.width if "x" in name else box.height) if percent_of_box else 1
            return number / 100 * whole if text.rstrip().endswith("%") else number

        points: dict[tuple[str, str], Point] = {}
        moved = copy.copy(gradient)
        moved.attrib = gradient.attrib | {"gradientUnits": "userSpaceOnUse"}
        if gradient.tag == "radialGradient":
            points["cx", "cy"] = (matrix @ to_user).apply(value("cx", "50%"), value("cy", "50%"))
            if "fx" in gradient.attrib and "fy" in gradient.attrib:
                points["fx", "fy"] = (matrix @ to_user).apply(value("fx"), value("fy"))
            stretch = math.hypot(box.width, box.height) / math.sqrt(2) if in_box else 1
            moved.set("r", repr(round(value("r", "50%") * stretch * matrix.mean_scale, 4)))
        else:
            start, end = (value("x1"), value("y1")), (value("x2", "1"), value("y2"))
            if start == end:
                stops = gradient.findall("stop")
                return stops[-1].get("stop-color") if stops else None
            points["x1", "y1"], points["x2", "y2"] = _moved_axis(
                to_user.apply(*start), to_user.apply(*end), matrix
            )
        for names, point in points.items():
            moved.attrib.update(zip(names, (repr(round(axis, 4)) for axis in point), strict=True))
        name = f"moved gradient {len(self.by_id)}"
        self.by_id[name] = moved
        return f"url(#{name})"


def _moved_axis(start: Point, end: Point, matrix: Matrix) -> tuple[Point, Point]:
    """A linear gradient's axis must stay square to its bands, which the matrix may shear."""
    x, y = matrix.apply(*start)
    end_x, end_y = matrix.apply(*end)
    band_x, band_y = matrix._replace(e=0, f=0).apply(start[1] - end[1], end[0] - start[0])
    square = band_x * band_x + band_y * band_y
    along = ((end_y - y) * band_x - (end_x - x) * band_y) / square if square else 0.0
    return (x, y), (x - along * band_y, y + along * band_x)
