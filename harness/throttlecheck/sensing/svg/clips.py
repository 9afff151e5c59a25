"""The outlines that `clip-path` stands for."""

import math
import re

import skia

from throttlecheck.sensing.svg.document import NOWHERE, SHAPES, Box
from throttlecheck.sensing.svg.matrix import Matrix
from throttlecheck.sensing.svg.numbers import length, words
from throttlecheck.sensing.svg.scene import Node, position, whole_for
from throttlecheck.sensing.svg.shapes import path_from, segments

_MOST_UNITED = 43
"""With more shapes than this, Chromium draws a mask."""
_BASIC_SHAPE = re.compile(r"(circle|ellipse|inset|polygon|path)\((.*)\)")


def with_rule(path: skia.Path, rule: str) -> skia.Path:
    path = skia.Path(path)
    kinds = skia.PathFillType
    path.setFillType(kinds.kEvenOdd if rule == "evenodd" else kinds.kWinding)
    return path


def clipping_parts(holder: Node) -> list[tuple[Node, Node]]:
    """Each child of a `clipPath` that counts, with the shape or text that it shows."""
    pairs = [
        (each, shown)
        for each in holder.children
        for shown in (each.children if each.tag == "use" else [each])
    ]
    return [
        (child, shown)
        for child, shown in pairs
        if shown.tag in (*SHAPES, "text") and shown.style["visibility"] == "visible"
    ]


def united_outline(holder: Node, matrix: Matrix) -> skia.Path | None:
    """None where the clip has to be drawn as a mask."""
    parts = clipping_parts(holder)
    styles = [holder.style, *(node.style for pair in parts for node in pair)]
    if any(style["clip-path"] != "none" for style in styles) or len(parts) > _MOST_UNITED:
        return None
    paths = []
    for child, shown in parts:
        if shown.tag == "text":
            return None
        paths.append(with_rule(shown.path, shown.style["clip-rule"]))
        paths[-1].transform(
            (child.transform if child is shown else child.transform @ shown.transform).to_skia()
        )
    united = paths[0] if paths else skia.Path()
    for path in paths[1:]:
        try:
            united = skia.Op(united, path, skia.PathOp.kUnion_PathOp)
        except RuntimeError:
            return None
    united.transform(matrix.to_skia())
    return united


def _reference_box(node: Node, value: str) -> Box:
    if "view-box" in value:
        return node.viewport
    box = node.box or NOWHERE
    if "fill-box" in value or node.style["stroke"] == "none" or node.tag not in SHAPES:
        return box
    width = length(node.style["stroke-width"], whole_for("", node.viewport)) or 0.0
    return Box(box.x - width / 2, box.y - width / 2, box.width + width, box.height + width)


def basic_shape(node: Node) -> skia.Path | None:
    """A CSS shape such as `circle(40%)`."""
    value = node.style["clip-path"]
    if not (match := _BASIC_SHAPE.search(value)):
        return None
    kind, inside = match.groups()
    box, path = _reference_box(node, value), skia.Path()
    sizes, _, rest = re.sub(r"\b(?:at|round)\b", "|", inside).partition("|")
    given = [each for each in words(sizes) if each not in ("evenodd", "nonzero")]
    if kind == "path":
        path = path_from(segments(re.sub("evenodd|nonzero|[\"']", "", inside).strip(" ,"), True))
    elif kind == "polygon":
        found = [length(each, box[2 + at % 2]) or 0.0 for at, each in enumerate(given)]
        path.addPoly(
            [skia.Point(*each) for each in zip(found[::2], found[1::2], strict=False)], True
        )
    elif kind == "inset" and given:
        four = [*given, *given, *given, *given][:4] if len(given) != 3 else [*given, given[1]]
        top, right, bottom, left = (
            length(each, box[3 - at % 2]) or 0.0 for at, each in enumerate(four)
        )
        corner = length([*rest.split(), "0"][0], box.width) or 0.0
        path.addRoundRect(
            skia.Rect(left, top, box.width - right, box.height - bottom), corner, corner
        )
    else:
        x, y = position(rest, box)
        gaps = [(abs(x), abs(box.width - x)), (abs(y), abs(box.height - y))]
        wholes = list(box[2:])
        if kind == "circle":
            given, wholes = given[:1] * 2, [math.hypot(*box[2:]) / math.sqrt(2)] * 2
            gaps = [(min(*gaps[0], *gaps[1]), max(*gaps[0], *gaps[1]))] * 2
        across, down = (
            length(text, whole) or (max if text == "farthest-side" else min)(gap)
            for text, whole, gap in zip([*given, "", ""], wholes, gaps, strict=False)
        )
        path.addOval(skia.Rect(x - across, y - down, x + across, y + down))
    path.offset(box.x, box.y)
    return with_rule(path, "evenodd" if "evenodd" in inside else "nonzero")
