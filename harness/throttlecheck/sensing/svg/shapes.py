"""Path data and the basic shapes, as Skia paths."""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.geometry import single
from throttlecheck.sensing.svg.document import Box
from throttlecheck.sensing.svg.matrix import Matrix
from throttlecheck.sensing.svg.numbers import chromium_numbers, length, numbers

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")

_COMMAND = re.compile(r"([mlhvcsqtaz])([^mlhvcsqtaz]*)", re.IGNORECASE)
_ARITY = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}
_ARC_FLAGS = re.compile(r"(\s*(?:[-+]?[0-9]*\.?[0-9]+[\s,]*){3})([01])[\s,]*([01])")

Segment = tuple[str, list[float]]


def segments(data: str, by_chromium: bool) -> Iterator[Segment]:
    """Absolute M, L, C, Q, A and Z segments, up to the first mistake.

    Scratch's own code follows a path in 64 bits, and Chromium in 32.
    """
    read = chromium_numbers if by_chromium else numbers
    x = y = start_x = start_y = 0.0
    last: Segment = ("", [])
    for letter, text in _COMMAND.findall(data):
        kind = letter.upper()
        if kind == "Z":
            x, y = start_x, start_y
            last = ("Z", [])
            yield last
            continue
        if kind == "A" and len(numbers(text)) % 7:
            text = _ARC_FLAGS.sub(r"\1 \2 \3 ", text)
        given, arity = read(text), _ARITY[kind]
        for at in range(0, len(given) - arity + 1, arity):
            part = given[at : at + arity]
            if letter.islower():
                origin = {"H": [x], "V": [y], "A": [0, 0, 0, 0, 0, x, y]}.get(kind) or [x, y] * 3
                part = [value + base for value, base in zip(part, origin, strict=False)]
                part = single(*part).tolist() if by_chromium else part
            if kind in "ST":
                smooth = "C" if kind == "S" else "Q"
                control_x, control_y = last[1][-4:-2] if last[0] == smooth else (x, y)
                last = smooth, [2 * x - control_x, 2 * y - control_y, *part]
            elif kind in "HV":
                last = "L", [part[0], y] if kind == "H" else [x, part[0]]
            else:
                last = "L" if kind == "M" and at else kind, part
            x, y = last[1][-2:]
            if last[0] == "M":
                start_x, start_y = x, y
            yield last
        if not given or len(given) % arity:
            return


def transformed(segment: Segment, matrix: Matrix) -> Segment:
    """Rounded to four places, as Scratch writes it back."""
    kind, given = segment
    head = _transformed_ellipse(given, matrix) if kind == "A" else []
    given = given[len(head) :]
    for x, y in zip(given[::2], given[1::2], strict=True):
        head += matrix.apply(x, y)
    return kind, [round(value, 4) for value in head]


def _transformed_ellipse(arc: list[float], matrix: Matrix) -> list[float]:
    radius_x, radius_y, degrees, large, sweep = arc[:5]
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b, c, d, _, _ = matrix @ Matrix(
        radius_x * cos, radius_x * sin, -radius_y * sin, radius_y * cos
    )
    # The new axes are the singular vectors of the map from the unit circle.
    same, mirrored = math.hypot(a + d, b - c) / 2, math.hypot(a - d, b + c) / 2
    turn = math.degrees(math.atan2(b - c, a + d) + math.atan2(b + c, a - d)) / 2
    return [
        same + mirrored,
        abs(same - mirrored),
        turn,
        large,
        bool(sweep) != (matrix.determinant < 0),
    ]


def path_from(parts: Iterator[Segment]) -> skia.Path:
    path = skia.Path()
    add = {"M": path.moveTo, "L": path.lineTo, "C": path.cubicTo, "Q": path.quadTo, "Z": path.close}
    for kind, given in parts:
        if kind != "A":
            add[kind](*given)
            continue
        size = skia.Path.kLarge_ArcSize if given[3] else skia.Path.kSmall_ArcSize
        way = skia.PathDirection.kCW if given[4] else skia.PathDirection.kCCW
        path.arcTo(*given[:3], size, way, *given[5:])
    return path


def box_of(element: Element, viewport: Box) -> Box:
    """From the `x`, `y`, `width` and `height` attributes."""
    wholes = {
        "x": viewport.width,
        "y": viewport.height,
        "width": viewport.width,
        "height": viewport.height,
    }
    return Box(*(length(element.get(name), whole) or 0.0 for name, whole in wholes.items()))


def shape_path(element: Element, viewport: Box) -> skia.Path:
    def measure(name: str) -> float:
        whole = viewport.height if "y" in name else viewport.width
        return length(element.get(name), whole) or 0.0

    path = skia.Path()
    match element.tag:
        case "path":
            return path_from(segments(element.get("d", ""), by_chromium=True))
        case "rect":
            box = box_of(element, viewport)
            round_x = min(measure("rx" if "rx" in element.attrib else "ry"), box.width / 2)
            round_y = min(measure("ry" if "ry" in element.attrib else "rx"), box.height / 2)
            if box.width > 0 and box.height > 0:
                path.addRoundRect(skia.Rect.MakeXYWH(*box), max(round_x, 0), max(round_y, 0))
        case "circle" | "ellipse":
            x, y = measure("cx"), measure("cy")
            across, down = map(measure, ("r", "r") if element.tag == "circle" else ("rx", "ry"))
            if across > 0 and down > 0:
                path.addOval(skia.Rect.MakeXYWH(x - across, y - down, 2 * across, 2 * down))
        case "line":
            path.moveTo(measure("x1"), measure("y1")).lineTo(measure("x2"), measure("y2"))
        case _:
            given = chromium_numbers(element.get("points"))
            points = [skia.Point(x, y) for x, y in zip(given[::2], given[1::2], strict=False)]
            path.addPoly(points, element.tag == "polygon")
    return path


def tight_box(path: skia.Path) -> Box:
    bounds = path.computeTightBounds()
    return Box(bounds.left(), bounds.top(), bounds.width(), bounds.height())
