"""SVG filters and CSS filter functions, as graphs of Skia's image filters."""

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import skia
from skia import ImageFilters

from throttlecheck.errors import LimitError
from throttlecheck.sensing.svg import filter_colors, filter_lights
from throttlecheck.sensing.svg.document import NOWHERE, Box
from throttlecheck.sensing.svg.matrix import Matrix, union
from throttlecheck.sensing.svg.numbers import NUMBER, fraction, length, numbers
from throttlecheck.sensing.svg.paints import MARGINS, blend_mode, region, to_skia
from throttlecheck.sensing.svg.properties import parse_color
from throttlecheck.sensing.svg.scene import Node

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.painter import Painter

_FUNCTION = re.compile(r"([\w-]+)\(((?:[^()]|\([^()]*\))*)\)")
_OPERATORS = {
    "in": "kSrcIn",
    "out": "kSrcOut",
    "atop": "kSrcATop",
    "xor": "kXor",
    "lighter": "kPlus",
}
_EDGES = {"wrap": skia.TileMode.kRepeat, "none": skia.TileMode.kDecal}
_IN_SRGB = ("feFlood", "feImage")
_SOURCES = (*_IN_SRGB, "feTurbulence")
_TWO_INPUTS = ("feBlend", "feComposite", "feDisplacementMap")
_WIDEST_REGION = 4096
_MOST_PRIMITIVES = 256
_LEAST_BOX_BLUR = 2
_WIDEST_MARGIN = 64


class _Result(NamedTuple):
    filter: skia.ImageFilter | None
    """None is the element itself."""
    is_linear: bool = False
    area: Box | None = None

    def converted(self, is_linear: bool) -> skia.ImageFilter | None:
        if is_linear == self.is_linear:
            return self.filter
        filters = skia.ColorFilters
        gamma = filters.SRGBToLinearGamma() if is_linear else filters.LinearToSRGBGamma()
        return ImageFilters.ColorFilter(gamma, self.filter)


def _cropped(inner: skia.ImageFilter | None, area: Box) -> skia.ImageFilter:
    """skia-python crops only to whole units. One large tile, cut to size, does it to any."""
    rectangle = skia.Rect.MakeXYWH(*(NOWHERE if area.is_empty() else area))
    margin = min(max(area.width, area.height), _WIDEST_MARGIN)
    return ImageFilters.Tile(rectangle.makeOutset(margin, margin), rectangle, inner)


def _flood(color: int) -> skia.ImageFilter:
    return ImageFilters.ColorFilter(skia.ColorFilters.Blend(color, skia.BlendMode.kSrc))


def _nothing() -> skia.ImageFilter:
    return _cropped(None, NOWHERE)


def _blur(
    painter: Painter, across: float, down: float, source: skia.ImageFilter | None
) -> skia.ImageFilter:
    """Chromium blurs with three boxes. Our Skia does so only from two pixels up."""
    total, large = painter.canvas.getTotalMatrix(), [max(across, 0), max(down, 0)]
    scales = (
        math.hypot(total.getScaleX(), total.getSkewY()),
        math.hypot(total.getSkewX(), total.getScaleY()),
    )
    for axis, scale in enumerate(scales):
        if (pixels := large[axis] * scale) >= _LEAST_BOX_BLUR:
            continue
        large[axis], window = 0, int(pixels * 3 * math.sqrt(2 * math.pi) / 4 + 0.5)
        if window > 1:
            box = np.ones(window)
            kernel = np.convolve(np.convolve(box, box), np.ones(window | 1))
            size, middle = [1, 1], [0, 0]
            size[axis], middle[axis] = len(kernel), len(kernel) // 2
            shape = skia.ISize(*size), kernel.tolist(), 1 / kernel.sum(), 0, skia.IPoint(*middle)
            source = ImageFilters.MatrixConvolution(*shape, skia.TileMode.kDecal, True, source)
    return ImageFilters.Blur(*large, skia.TileMode.kDecal, source)


def _shadow(
    blurred: skia.ImageFilter, *offset: float, color: int, source: skia.ImageFilter | None
) -> skia.ImageFilter:
    shadow = ImageFilters.DropShadowOnly(*offset, 0, 0, color, blurred)
    return ImageFilters.Merge([shadow, source or ImageFilters.Offset(0, 0)])


def _drawn(area: Box, draw: Callable[[skia.Canvas], object]) -> skia.ImageFilter:
    recorder, bounds = skia.PictureRecorder(), skia.Rect.MakeXYWH(*area)
    draw(recorder.beginRecording(bounds))
    return ImageFilters.Picture(recorder.finishRecordingAsPicture(), bounds)


class Primitive:
    """One `fe` element, as its builder reads it."""

    def __init__(self, element: Element, node: Node, in_box: bool) -> None:
        self.element, self.node, self.in_box = element, node, in_box
        self.style = node.scene.style_of(element)
        is_linear = self.style["color-interpolation-filters"] == "linearrgb"
        self.is_linear = is_linear and element.tag not in _IN_SRGB
        self.units = (node.box or NOWHERE) if in_box else Box(0, 0, 1, 1)

    def number(self, name: str, default: float = 0) -> float:
        return filter_colors.number(self.element, name, default)

    def pair(self, name: str, default: float = 0) -> tuple[float, float]:
        given = numbers(self.element.get(name))
        return (given[0], given[-1]) if len(given) in (1, 2) else (default, default)

    def scaled(self, across: float, down: float) -> tuple[float, float]:
        return across * self.units.width, down * self.units.height

    def color(self, name: str) -> int:
        opacity = fraction(self.style["flood-opacity"]) if name == "flood-color" else 1.0
        red, green, blue, alpha = self.style.color(self.style[name])
        if self.is_linear:
            red, green, blue = map(filter_colors.to_linear, (red, green, blue))
        return int(to_skia((red, green, blue, alpha), opacity).toColor())


class _Graph:
    def __init__(self, painter: Painter, node: Node, element: Element, source: _Result) -> None:
        self._painter, self._node, self._element = painter, node, element
        self._in_box = element.get("primitiveUnits") == "objectBoundingBox"
        self._area = region(
            element.attrib, element.get("filterUnits") != "userSpaceOnUse", node, MARGINS
        )
        alpha = skia.ColorFilters.Matrix([0.0] * 18 + [1.0, 0.0])
        self._last = source = source._replace(area=None)
        self._named = {
            "SourceGraphic": source,
            "SourceAlpha": source._replace(filter=ImageFilters.ColorFilter(alpha, source.filter)),
        }

    def result(self) -> _Result:
        primitives = [each for each in self._element if each.tag.startswith("fe")]
        if any(each.get("in", "").startswith("Background") for each in primitives):
            self._node.scene.notes.add("an SVG filter that reads the background may differ")
        if max(self._area.width, self._area.height) > _WIDEST_REGION:
            self._node.scene.notes.add("Chromium draws a huge SVG filter more coarsely")
        if not primitives or self._area.is_empty():
            return _Result(_nothing())
        if len(primitives) > _MOST_PRIMITIVES:
            raise LimitError(f"a vector costume has a filter of over {_MOST_PRIMITIVES} steps")
        for element in primitives:
            self._last = self._add(Primitive(element, self._node, self._in_box))
            if (name := element.get("result")) and name not in ("SourceGraphic", "SourceAlpha"):
                self._named[name] = self._last
        return self._last

    def _inputs(self, element: Element) -> list[_Result]:
        if element.tag == "feMerge":
            names = [each.get("in") for each in element.findall("feMergeNode")]
        else:
            count = 0 if element.tag in _SOURCES else 2 if element.tag in _TWO_INPUTS else 1
            names = [element.get("in"), element.get("in2")][:count]
        return [self._named.get(name or "", self._last) for name in names]

    def _add(self, primitive: Primitive) -> _Result:
        element, inputs = primitive.element, self._inputs(primitive.element)
        usual = self._area
        if element.tag != "feTile":
            usual = union(each.area or self._area for each in inputs) or usual
        stated = region(element.attrib, self._in_box, self._node, Box(0, 0, 1, 1))
        parts = zip(Box._fields, stated, usual, strict=True)
        area = Box(*(given if name in element.attrib else other for name, given, other in parts))
        common = skia.Rect.MakeXYWH(*area)
        if area.is_empty() or not common.intersect(skia.Rect.MakeXYWH(*self._area)):
            return _Result(_nothing(), area=area)
        if element.tag == "feTile":
            tile = skia.Rect.MakeXYWH(*(inputs[0].area or self._area))
            made = ImageFilters.Tile(tile, common, inputs[0].converted(primitive.is_linear))
        else:
            made = self._build(
                primitive, area, *(each.converted(primitive.is_linear) for each in inputs)
            )
        crop = Box(common.left(), common.top(), common.width(), common.height())
        return _Result(_cropped(made, crop), primitive.is_linear, area)

    def _build(
        self, primitive: Primitive, area: Box, *inputs: skia.ImageFilter | None
    ) -> skia.ImageFilter | None:
        element, number = primitive.element, primitive.number
        match element.tag, inputs:
            case "feFlood", ():
                return _flood(primitive.color("flood-color"))
            case "feImage", ():
                return self._image(primitive, area)
            case "feTurbulence", ():
                return _turbulence(primitive, area)
            case "feMerge", _:
                return ImageFilters.Merge([each or ImageFilters.Offset(0, 0) for each in inputs])
            case "feOffset", (source,):
                return ImageFilters.Offset(*primitive.scaled(number("dx"), number("dy")), source)
            case "feGaussianBlur", (source,):
                return _blur(
                    self._painter, *primitive.scaled(*primitive.pair("stdDeviation")), source
                )
            case "feDropShadow", (source,):
                blurred = _blur(
                    self._painter, *primitive.scaled(*primitive.pair("stdDeviation", 2)), source
                )
                offset = primitive.scaled(number("dx", 2), number("dy", 2))
                return _shadow(
                    blurred, *offset, color=primitive.color("flood-color"), source=source
                )
            case "feMorphology", (source,):
                grow = (
                    ImageFilters.Dilate
                    if element.get("operator") == "dilate"
                    else ImageFilters.Erode
                )
                return grow(
                    *(max(each, 0) for each in primitive.scaled(*primitive.pair("radius"))), source
                )
            case "feColorMatrix" | "feComponentTransfer", (source,):
                return ImageFilters.ColorFilter(filter_colors.of_primitive(element), source)
            case "feConvolveMatrix", (source,):
                return _convolution(primitive, source)
            case "feDiffuseLighting" | "feSpecularLighting", (source,):
                return filter_lights.lighting(primitive, source) or _nothing()
            case "feBlend", (top, bottom):
                return ImageFilters.Xfermode(blend_mode(element.get("mode", "normal")), bottom, top)
            case "feComposite", (top, bottom) if element.get("operator") == "arithmetic":
                factors = map(number, ("k1", "k2", "k3", "k4"))
                return ImageFilters.Arithmetic(
                    *factors, True, bottom or ImageFilters.Offset(0, 0), top
                )
            case "feComposite", (top, bottom):
                mode = _OPERATORS.get(element.get("operator", ""), "kSrcOver")
                return ImageFilters.Xfermode(getattr(skia.BlendMode, mode), bottom, top)
            case "feDisplacementMap", (source, shifts):
                names = (element.get(f"{axis}ChannelSelector", "A") for axis in "xy")
                channels = (
                    getattr(skia.ColorChannel, f"k{each}", skia.ColorChannel.kA) for each in names
                )
                itself, scale = ImageFilters.Offset(0, 0), number("scale") * primitive.units.width
                return ImageFilters.DisplacementMap(
                    *channels, scale, shifts or itself, source or itself
                )
        return _nothing()

    def _image(self, primitive: Primitive, area: Box) -> skia.ImageFilter:
        node, element = self._node, primitive.element
        shown = node.scene.linked(element)
        if shown is None:
            image = Node(node.scene, element, primitive.style, node.viewport).image
            return _drawn(area, lambda canvas: image.draw(canvas, area))
        if not node.scene.is_displayed(shown):
            return _nothing()
        holder = Node(node.scene, element, primitive.style, node.viewport)
        holder.children = [node.scene.alone(shown, node.viewport, node.scale)]
        picture = self._painter.recorded(self._element, holder, Matrix(e=area.x, f=area.y), area)
        return ImageFilters.Picture(picture, skia.Rect.MakeXYWH(*area))


def _turbulence(primitive: Primitive, area: Box) -> skia.ImageFilter:
    element, frequency = primitive.element, primitive.pair("baseFrequency")
    noise = skia.PerlinNoiseShader
    make = noise.MakeFractalNoise if element.get("type") == "fractalNoise" else noise.MakeTurbulence
    octaves = min(int(primitive.number("numOctaves", 1)), 9)
    tile = (
        skia.ISize(int(area.width), int(area.height))
        if element.get("stitchTiles") == "stitch"
        else None
    )
    shader = make(
        *(frequency if min(frequency) >= 0 else (0, 0)),
        max(octaves, 0),
        primitive.number("seed"),
        tile,
    )
    return _drawn(area, lambda canvas: canvas.drawPaint(skia.Paint(Shader=shader)))


def _convolution(primitive: Primitive, source: skia.ImageFilter | None) -> skia.ImageFilter:
    element, number = primitive.element, primitive.number
    columns, rows = map(int, primitive.pair("order", 3))
    kernel = numbers(element.get("kernelMatrix"))[::-1]
    x, y = int(number("targetX", columns // 2)), int(number("targetY", rows // 2))
    primitive.node.scene.notes.add("an SVG convolution may give other pixels")
    if len(kernel) != columns * rows or not (0 <= x < columns and 0 <= y < rows):
        return _nothing()
    return (
        ImageFilters.MatrixConvolution(
            skia.ISize(columns, rows),
            kernel,
            1 / (number("divisor") or round(sum(kernel), 6) or 1),
            255 * number("bias"),
            skia.IPoint(x, y),
            _EDGES.get(element.get("edgeMode", ""), skia.TileMode.kClamp),
            element.get("preserveAlpha") != "true",
            source,
        )
        or _nothing()
    )


def _function(
    painter: Painter, name: str, inside: str, node: Node, source: skia.ImageFilter | None
) -> skia.ImageFilter | None:
    """None if the browser would not read it."""
    if name not in ("blur", "drop-shadow"):
        colors = filter_colors.of_function(name, inside.strip())
        return colors and ImageFilters.ColorFilter(colors, source)
    parts = re.findall(r"[\w-]+\([^)]*\)|\S+", inside)
    colors = [each for each in parts if parse_color(each) or each.lower() == "currentcolor"]
    read = [length(each, 0, node.style.font_size) for each in parts if each not in colors]
    sizes = [each for each in read if each is not None]
    lengths = [each for each in parts if each not in colors]
    lacks_unit = name == "blur" and any(NUMBER.fullmatch(each) for each in lengths)
    if len(sizes) < len(read) or lacks_unit or "%" in "".join(lengths):
        return None
    if name == "blur":
        blur = [*sizes, 0.0][0]
        is_valid = len(parts) < 2 and not colors and blur >= 0
        return _blur(painter, blur, blur, source) if is_valid else None
    if len(sizes) not in (2, 3) or len(colors) > 1 or (blur := [*sizes, 0.0][2]) < 0:
        return None
    color = to_skia(node.style.color([*colors, "currentcolor"][0])).toColor()
    return _shadow(_blur(painter, blur, blur, source), *sizes[:2], color=color, source=source)


def start_filter(painter: Painter, node: Node) -> None:
    """What is drawn next, until the canvas is restored, goes through the node's filter."""
    result, functions = _Result(None), _FUNCTION.findall(node.style["filter"])
    for name, inside in functions:
        if name == "url":
            element = node.scene.referenced(f"url({inside})", "filter")
            if (
                element is not None
                and node.scene.is_displayed(element)
                and not painter.would_recur(element, node)
            ):
                result = _Graph(painter, node, element, result).result()
        elif made := _function(painter, name.lower(), inside, node, result.converted(False)):
            result = _Result(made)
        else:
            return
    if made := result.converted(False):
        if len(functions) > 1 or not painter.canvas.getTotalMatrix().isScaleTranslate():
            node.scene.notes.add("SVG filters that are turned or chained may give other pixels")
        painter.canvas.saveLayer(None, skia.Paint(ImageFilter=made))
