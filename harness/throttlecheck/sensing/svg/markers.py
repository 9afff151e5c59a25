"""Where a shape's markers go."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.protocol import Point
from throttlecheck.sensing.svg.document import Box, view_box
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, fit, rotation
from throttlecheck.sensing.svg.numbers import angle, length
from throttlecheck.sensing.svg.scene import Node, whole_for
from throttlecheck.sensing.svg.shapes import Segment, path_from


@dataclass
class _Vertex:
    point: Point
    arriving: float | None = None
    leaving: float | None = None

    @property
    def direction(self) -> float:
        if self.arriving is None or self.leaving is None:
            return self.arriving or self.leaving or 0.0
        turns_back = abs(self.arriving - self.leaving) >= 180
        return (self.arriving + self.leaving + (360 if turns_back else 0)) / 2


def _directions(points: list[Point]) -> tuple[float, float]:
    """At both ends of a curve with these control points."""
    (first_x, first_y), (last_x, last_y) = points[0], points[-1]
    x, y = next((each for each in points if each != points[0]), points[0])
    back_x, back_y = next((each for each in reversed(points) if each != points[-1]), points[-1])
    leaving, arriving = (
        math.atan2(y - first_y, x - first_x),
        math.atan2(last_y - back_y, last_x - back_x),
    )
    return math.degrees(leaving), math.degrees(arriving)


def _vertices(segments: list[Segment]) -> list[_Vertex]:
    vertices: list[_Vertex] = []
    for kind, given in segments:
        if kind == "M" or not vertices:
            vertices.append(start := _Vertex((given[-2], given[-1]) if given else (0.0, 0.0)))
            continue
        last = vertices[-1]
        points = [last.point, *zip(given[::2], given[1::2], strict=False)]
        if kind == "A":
            arc: skia.Path = path_from([("M", list(last.point)), (kind, given)])
            points = [tuple(arc.getPoint(at)) for at in range(arc.countPoints())]
        elif kind == "Z":
            points.append(start.point)
        last.leaving, arriving = _directions(points)
        if kind == "Z" and last.point == start.point and last.arriving is not None:
            last.leaving = arriving = last.arriving
        vertices.append(_Vertex(points[-1], arriving))
        if kind == "Z":
            start.arriving, vertices[-1].leaving = arriving, start.leaving
    return vertices


def placed_markers(node: Node) -> Iterator[tuple[Element, Matrix, Box | None]]:
    """Each marker, with its transform and its clip."""
    chosen = [
        node.scene.referenced(node.style[f"marker-{each}"], "marker")
        for each in ("start", "mid", "end")
    ]
    if chosen == [None] * 3:
        return
    vertices = _vertices(node.segments)
    groups = vertices[:1] if len(vertices) > 1 else [], vertices[1:-1], vertices[-1:]
    for marker, group in zip(chosen, groups, strict=True):
        if marker is None or not group:
            continue
        own = Node(node.scene, marker, node.scene.style_of(marker), node.viewport)
        given = map(own.length, ("markerWidth", "markerHeight"))
        size, inner = (
            Box(0, 0, *(3.0 if each is None else each for each in given)),
            view_box(marker),
        )
        if size.is_empty() or (inner and inner.is_empty()):
            continue
        content = fit(inner, size, marker.get("preserveAspectRatio")) if inner else IDENTITY
        x, y = content.apply(*own.lengths("refX", "refY"))
        scale = (
            length(node.style["stroke-width"], whole_for("", node.viewport), node.style.font_size)
            or 0.0
        )
        scale = 1.0 if marker.get("markerUnits") == "userSpaceOnUse" else scale
        clip = (
            None
            if own.style.get("overflow") in ("visible", "auto")
            else content.inverse().around(size)
        )
        orient = marker.get("orient", "0")
        for vertex in group:
            turn = vertex.direction if orient.startswith("auto") else angle(orient) or 0.0
            turn += 180 if orient == "auto-start-reverse" and group is groups[0] else 0
            place = Matrix(1, 0, 0, 1, *vertex.point) @ rotation(turn) @ Matrix(a=scale, d=scale)
            yield marker, place @ Matrix(e=-x, f=-y) @ content, clip
