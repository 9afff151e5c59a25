"""The tree of what a document shows, with each part's style, place and outline."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

import skia

from throttlecheck.errors import LimitError
from throttlecheck.sensing.svg.document import GRAPHICS, NOWHERE, SHAPES, Box, view_box
from throttlecheck.sensing.svg.matrix import (
    IDENTITY,
    Matrix,
    css_transform,
    fit,
    parse_transform,
    union,
)
from throttlecheck.sensing.svg.numbers import NUMBER, chromium_numbers, length
from throttlecheck.sensing.svg.shapes import Segment, path_from, segments, tight_box
from throttlecheck.sensing.svg.style import Cascade, Style, referenced_id

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.images import Embedded
    from throttlecheck.sensing.svg.text import Text

_GROUPS = ("g", "a", "svg", "switch", "symbol", "use")
_MOST_ELEMENTS = 200_000
_DEEPEST = 100
_ACROSS = {"x", "x1", "x2", "cx", "fx", "dx", "rx", "width", "refX", "markerWidth"}
_DOWN = {"y", "y1", "y2", "cy", "fy", "dy", "ry", "height", "refY", "markerHeight"}
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_HTML = "http://www.w3.org/1999/xhtml"
_ANIMATIONS = ("animate", "animateTransform", "animateMotion", "set")


def whole_for(name: str, viewport: Box) -> float:
    """What 100% is, in the attribute of that name."""
    if name in _ACROSS or name in _DOWN:
        return viewport.width if name in _ACROSS else viewport.height
    return math.hypot(viewport.width, viewport.height) / math.sqrt(2)


def position(text: str, box: Box) -> tuple[float, float]:
    """A CSS position such as `top right`, from the box's corner."""
    across, down = [*text.split(), "center", "center"][:2]
    if across in ("top", "bottom") or down in ("left", "right"):
        across, down = down, across
    x = length(_SIDES.get(across, across), box.width)
    return x or 0.0, length(_SIDES.get(down, down), box.height) or 0.0


class Node:
    """An element where it is shown. `use` can show one in many places."""

    def __init__(self, scene: Scene, element: Element, style: Style, viewport: Box) -> None:
        self.scene, self.element, self.tag = scene, element, element.tag
        self.style, self.viewport = style, viewport
        self.transform = IDENTITY
        self.scale = 1.0
        """How much larger it comes out in the picture. Text is laid out at that size."""
        self.children: list[Node] = []
        self.clip: Box | None = None
        """Where a nested viewport cuts its content off."""

    def length(self, name: str) -> float | None:
        text = self.style.get(name) or self.element.get(name)
        found = length(text, whole_for(name, self.viewport), self.style.font_size)
        if text and ((found is None and text != "auto") or text.endswith(("rem", "ex", "ch"))):
            self.scene.notes.add("a length in an SVG has a unit that is unknown or estimated")
        return found

    def lengths(self, *names: str) -> list[float]:
        return [self.length(name) or 0.0 for name in names]

    @cached_property
    def segments(self) -> list[Segment]:
        """Of the shapes that can have markers."""
        if self.tag == "line":
            return [("M", self.lengths("x1", "y1")), ("L", self.lengths("x2", "y2"))]
        if self.tag == "path":
            if styled := self.style.get("d"):
                return list(segments(styled.removeprefix("path(").strip("\"') "), True))
            moved = self.scene.moved.get(self.element)
            return list(segments(self.element.get("d", ""), True)) if moved is None else moved
        points = self.element.get("points", "")
        given = [] if NUMBER.sub("", points).strip(", \t\r\n") else chromium_numbers(points)
        pairs = enumerate(zip(given[::2], given[1::2], strict=False))
        parts = [("L" if at else "M", [x, y]) for at, (x, y) in pairs]
        return [*parts, ("Z", [])] if parts and self.tag == "polygon" else parts

    def _radii(self) -> tuple[float, float]:
        given = [
            each if each is not None and each >= 0 else None
            for each in map(self.length, ("rx", "ry"))
        ]
        across, down = (given[1 - at] if each is None else each for at, each in enumerate(given))
        return across or 0.0, down or 0.0

    @cached_property
    def path(self) -> skia.Path:
        path = skia.Path()
        if self.tag == "rect":
            box, (across, down) = Box(*self.lengths("x", "y", "width", "height")), self._radii()
            rectangle = skia.Rect.MakeXYWH(*box)
            if not box.is_empty() and across and down:
                radii = min(across, box.width / 2), min(down, box.height / 2)
                path.addRRect(skia.RRect.MakeRectXY(rectangle, *radii), skia.PathDirection.kCW, 0)
            elif not box.is_empty():
                path.addRect(rectangle)
        elif self.tag in ("circle", "ellipse"):
            x, y = self.lengths("cx", "cy")
            across, down = self.lengths("r", "r") if self.tag == "circle" else self._radii()
            if across > 0 and down > 0:
                path.addOval(skia.Rect.MakeXYWH(x - across, y - down, 2 * across, 2 * down))
        else:
            path = path_from(self.segments)
        return path

    @cached_property
    def text(self) -> Text:
        from throttlecheck.sensing.svg.text import Text

        return Text(self)

    @cached_property
    def image(self) -> Embedded:
        from throttlecheck.sensing.svg.images import Embedded

        return Embedded(self)

    @cached_property
    def box(self) -> Box | None:
        """In its own units, without strokes. None if it has nothing to show."""
        if self.tag in SHAPES:
            return None if self.path.isEmpty() else tight_box(self.path)
        if self.tag == "image":
            return None if self.image.place.is_empty() else self.image.place
        if self.tag == "text":
            return self.text.box
        return union(each.transform.around(each.box) for each in self.children if each.box)


class Scene:
    def __init__(
        self, root: Element, moved: Mapping[Element, list[Segment]], notes: set[str]
    ) -> None:
        self.root, self.moved, self.notes = root, moved, notes
        self.cascade = Cascade(root)
        self._by_id = {each.get("id"): each for each in reversed(list(root.iter()))}
        self._styles: dict[Element, Style] = {}
        self._open: list[Element] = []
        self._work = 0
        self.has_all_fonts = False
        """Scratch measures in its page, which has all seven. A picture has only those it names."""
        if any(each.tag in _ANIMATIONS for each in root.iter()):
            notes.add("an SVG's animations are not run")

    def start_work(self) -> None:
        self._work = 0

    def count_work(self, depth: int = 0) -> None:
        self._work += 1
        if self._work > _MOST_ELEMENTS or depth > _DEEPEST:
            raise LimitError(
                f"a vector costume shows over {_MOST_ELEMENTS:,} elements, or nests too deep"
            )

    def referenced(self, value: str, *tags: str) -> Element | None:
        found = self._by_id.get(referenced_id(value) or " ")
        return found if found is not None and (not tags or found.tag in tags) else None

    def linked(self, element: Element, *tags: str) -> Element | None:
        link = element.get("href", "").strip()
        return self.referenced(f"url({link})", *tags) if link.startswith("#") else None

    @cached_property
    def _parents(self) -> dict[Element, Element]:
        return {child: parent for parent in self.root.iter() for child in parent}

    @cached_property
    def named_fonts(self) -> set[str | None]:
        return {each.get("font-family") for each in self.root.iter()}

    def style_of(self, element: Element) -> Style:
        """Where it stands in the document, whatever refers to it."""
        if element not in self._styles:
            outer = Style() if element is self.root else self.style_of(self._parents[element])
            self._styles[element] = self.cascade.style(element, outer)
        return self._styles[element]

    def text_lines_around(self, element: Element) -> str:
        """A group's `text-decoration` is not inherited, yet it rules the texts inside."""
        if element is self.root:
            return ""
        parent = self._parents[element]
        own = self.style_of(parent).get("text-decoration", "")
        return f"{own} {self.text_lines_around(parent)}".strip()

    def is_displayed(self, element: Element) -> bool:
        if element is self.root:
            return True
        is_shown = self.style_of(element)["display"] != "none" and (
            element.tag != "defs" or is_for_us(element)
        )
        return is_shown and self.is_displayed(self._parents[element])

    def holder(self, element: Element, viewport: Box, scale: float) -> Node:
        """The root, or a mask, marker or the like, with what it holds."""
        node = Node(self, element, self.style_of(element), viewport)
        self._fill(node, list(element), viewport, scale)
        return node

    def alone(self, element: Element, viewport: Box, scale: float = 1) -> Node:
        node = Node(self, element, self.style_of(element), viewport)
        self._place(node, None, scale)
        return node

    def _fill(self, node: Node, children: list[Element], viewport: Box, scale: float) -> None:
        self._open.append(node.element)
        if node.tag == "switch":
            children = [each for each in children if "}" not in each.tag and is_for_us(each)][:1]
        for child in children:
            is_known = child.tag in GRAPHICS or child.tag in _GROUPS or child.tag == "foreignObject"
            if (
                not is_known
                or not is_for_us(child)
                or (child.tag == "symbol" and node.tag != "use")
            ):
                continue
            self.count_work(len(self._open) // 2)
            inner = Node(self, child, self.cascade.style(child, node.style), viewport)
            if inner.style["display"] != "none" or child.tag == "symbol":
                self._place(inner, node, scale)
                node.children.append(inner)
        self._open.pop()

    def _place(self, node: Node, parent: Node | None, scale: float) -> None:
        element, viewport = node.element, node.viewport
        children, inner = list(element) if node.tag in _GROUPS else [], IDENTITY
        if node.tag == "use":
            used = self.linked(element)
            is_circular = used is None or used in self._open or element in used.iter()
            children = [] if used is None or is_circular else [used]
            inner = Matrix(1, 0, 0, 1, *node.lengths("x", "y"))
        elif node.tag in ("svg", "symbol"):
            inner, viewport = _nested_viewport(node, parent)
        elif node.tag == "foreignObject":
            self.notes.add("HTML inside an SVG is left out")
        if node.style["animation"] != "none" or node.style["animation-name"] != "none":
            self.notes.add("an SVG's animations are not run")
        own = styled_transform(
            node.style, element.get("transform"), node.viewport._replace(x=0, y=0)
        )
        node.scale = scale * math.hypot(*(own @ inner)[:4]) / math.sqrt(2)
        self._fill(node, children, viewport, node.scale)
        if node.style["transform-box"] not in ("view-box", "border-box"):
            own = styled_transform(node.style, element.get("transform"), node.box or NOWHERE)
        node.transform = own @ inner


def is_for_us(element: Element) -> bool:
    """A picture has no language, so none matches."""
    extensions = element.get("requiredExtensions", _HTML)
    return "systemLanguage" not in element.attrib and _HTML in extensions


def styled_transform(style: Style, attribute: str | None, reference: Box) -> Matrix:
    matrix = css_transform(style["transform"], reference) if "transform" in style else None
    matrix = matrix or parse_transform(attribute)
    for name in ("scale", "rotate", "translate"):
        if style[name] != "none":
            matrix = (css_transform(f"{name}({style[name]})", reference) or IDENTITY) @ matrix
    if "transform-origin" not in style and "transform-box" not in style:
        return matrix
    x, y = position(style.get("transform-origin", "0 0"), reference)
    x, y = x + reference.x, y + reference.y
    return Matrix(e=x, f=y) @ matrix @ Matrix(e=-x, f=-y)


def _nested_viewport(node: Node, parent: Node | None) -> tuple[Matrix, Box]:
    def side(name: str) -> float:
        given = parent.length(name) if parent and parent.tag == "use" else None
        given = node.length(name) if given is None else given
        return whole_for(name, node.viewport) if given is None else given

    x, y = node.lengths("x", "y")
    place, inner = Box(x, y, side("width"), side("height")), view_box(node.element)
    matrix = Matrix(e=x, f=y)
    if inner and not inner.is_empty():
        matrix = fit(inner, place, node.element.get("preserveAspectRatio"))
    if node.style.get("overflow") not in ("visible", "auto"):
        node.clip = NOWHERE if place.is_empty() else matrix.inverse().around(place)
    return matrix, inner if inner and not inner.is_empty() else place
