"""Fills and strokes, as Skia paints."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.svg.document import NOWHERE, Box, view_box
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, fit, onto
from throttlecheck.sensing.svg.numbers import fraction, length, words
from throttlecheck.sensing.svg.properties import Color
from throttlecheck.sensing.svg.scene import Node, Scene, styled_transform, whole_for
from throttlecheck.sensing.svg.style import Style

if TYPE_CHECKING:
    from throttlecheck.sensing.svg.painter import Painter

MARGINS = Box(-0.1, -0.1, 1.2, 1.2)
"""The usual region of a mask or a filter."""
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
_CHOICES = {
    **dict.fromkeys(
        ("gradientUnits", "patternUnits", "patternContentUnits"),
        ("userSpaceOnUse", "objectBoundingBox"),
    ),
    "spreadMethod": ("pad", *_SPREADS),
}
_SHARED = ("gradientUnits", "gradientTransform", "spreadMethod")
"""What one kind of gradient takes from the other."""
_BLEND_MODES = {"normal": "kSrcOver", "plus-lighter": "kPlus"}


class Context(NamedTuple):
    """The `use` or marked shape whose paints `context-fill` and `context-stroke` mean."""

    node: Node
    to_device: skia.Matrix
    outer: Context | None


def blend_mode(name: str) -> skia.BlendMode:
    known = _BLEND_MODES.get(name) or f"k{name.title().replace('-', '')}"
    return getattr(skia.BlendMode, known, skia.BlendMode.kSrcOver)


def to_skia(color: Color, opacity: float = 1) -> skia.Color4f:
    return skia.Color4f(*color[:3], color[3] * opacity)


def region(attributes: Mapping[str, str], in_box: bool, node: Node, usual: Box) -> Box:
    """From `x`, `y`, `width` and `height`. `usual` has fractions, for those that are missing."""

    def side(name: str, default: float) -> float:
        whole = 1 if in_box else whole_for(name, node.viewport)
        given = length(attributes.get(name), whole)
        return default * whole if given is None else given

    found = Box(*map(side, Box._fields, usual, strict=True))
    if not in_box:
        return found
    x, y, width, height = node.box or NOWHERE
    return Box(
        x + found.x * width, y + found.y * height, found.width * width, found.height * height
    )


def paint_for(painter: Painter, node: Node, style: Style, part: str) -> skia.Paint | None:
    """`part` is `fill` or `stroke`. In a text, `style` can be that of a span."""
    value, owner, context = style[part], node, painter.context
    to_own = None
    while value.startswith("context-"):
        if context is None:
            return None
        to_own = skia.Matrix()
        painter.canvas.getTotalMatrix().invert(to_own)
        to_own.preConcat(context.to_device)
        owner, context = context.node, context.outer
        value = owner.style[value.removeprefix("context-")]
    paint, opacity = skia.Paint(AntiAlias=True), fraction(style[f"{part}-opacity"])
    if value.startswith("url("):
        server = node.scene.referenced(value, *_GRADIENTS, "pattern")
        if server is not None and (shader := _shader(painter, server, owner)):
            paint.setShader(shader.makeWithLocalMatrix(to_own) if to_own else shader)
            paint.setDither(server.tag != "pattern")
            paint.setAlphaf(opacity)
            return paint
        value = value.partition(")")[2].strip() or "none"
    if value == "none":
        return None
    paint.setColor4f(to_skia(style.color(value), opacity))
    return paint


def set_stroke(paint: skia.Paint, node: Node, style: Style, scale: float = 1) -> bool:
    """Returns whether it has any width."""

    def measure(text: str) -> float:
        return (length(text, whole_for("", node.viewport), style.font_size) or 0.0) * scale

    paint.setStyle(skia.Paint.kStroke_Style)
    paint.setStrokeWidth(measure(style["stroke-width"]))
    paint.setStrokeCap(_CAPS[style["stroke-linecap"]])
    paint.setStrokeJoin(_JOINS[style["stroke-linejoin"]])
    paint.setStrokeMiter(length(style["stroke-miterlimit"]) or 0)
    dashes = list(map(measure, words(style["stroke-dasharray"])))
    if any(dashes):
        stretch, stated = 1.0, length(node.element.get("pathLength"))
        if stated and stated > 0 and node.tag != "text":
            stretch = sum(contour_lengths(node.path)) / stated
        intervals = [each * stretch for each in dashes] * (1 + len(dashes) % 2)
        if dashing := skia.DashPathEffect.Make(
            intervals, measure(style["stroke-dashoffset"]) * stretch
        ):
            paint.setPathEffect(dashing)
    return bool(paint.getStrokeWidth() > 0)


def contour_lengths(path: skia.Path) -> list[float]:
    measure = skia.PathMeasure(path, False)
    lengths = [measure.getLength()]
    while measure.nextContour():
        lengths.append(measure.getLength())
    return lengths


def _lineage(scene: Scene, server: Element) -> list[Element]:
    """It, and those that it takes missing attributes and content from."""
    lineage, kinds = [server], ("pattern",) if server.tag == "pattern" else _GRADIENTS
    while (linked := scene.linked(lineage[-1], *kinds)) is not None and linked not in lineage:
        lineage.append(linked)
    return lineage


def _shader(painter: Painter, server: Element, node: Node) -> skia.Shader | None:
    if not node.scene.is_displayed(server):
        return None
    lineage = _lineage(node.scene, server)
    attributes = {
        name: value
        for each in reversed(lineage)
        for name, value in each.items()
        if value in _CHOICES.get(name, (value,)) and (each.tag == server.tag or name in _SHARED)
    }
    if server.tag == "pattern":
        return _pattern(painter, lineage, attributes, node)
    return _gradient(lineage, attributes, node)


def _own_transform(server: Element, text: str | None, node: Node) -> Matrix:
    return styled_transform(node.scene.style_of(server), text, node.viewport._replace(x=0, y=0))


def _gradient(lineage: list[Element], attributes: dict[str, str], node: Node) -> skia.Shader | None:
    in_box, box = attributes.get("gradientUnits") != "userSpaceOnUse", node.box or NOWHERE
    if in_box and box.is_empty():
        return None
    offsets, colors = [0.0], []
    for stop in next(filter(None, (each.findall("stop") for each in lineage)), []):
        style = node.scene.style_of(stop)
        color = to_skia(style.color(style["stop-color"]), fraction(style["stop-opacity"]))
        colors.append(color.toColor())
        offsets.append(max(offsets[-1], fraction(stop.get("offset"), 0.0)))
    if len(colors) < 2:
        return skia.Shaders.Color(colors[0] if colors else 0)

    def measure(name: str, default: str = "0") -> float:
        whole = 1 if in_box else whole_for(name, node.viewport)
        given = length(attributes.get(name), whole)
        return (length(default, whole) or 0.0) if given is None else given

    if node.scene.style_of(lineage[0])["color-interpolation"] == "linearrgb":
        node.scene.notes.add("a gradient in linear RGB is drawn in sRGB")
    matrix = (onto(box) if in_box else IDENTITY) @ _own_transform(
        lineage[0], attributes.get("gradientTransform"), node
    )
    if not matrix.determinant:
        return skia.Shaders.Color(0)
    spread = _SPREADS.get(attributes.get("spreadMethod", ""), skia.TileMode.kClamp)
    ramp = [colors[0], *colors, colors[-1]], [*offsets, 1.0], spread, 0, matrix.to_skia()
    if lineage[0].tag == "linearGradient":
        ends = (measure("x1"), measure("y1")), (measure("x2", "100%"), measure("y2"))
        shader = skia.GradientShader.MakeLinear([skia.Point(*end) for end in ends], *ramp)
    else:
        centre = measure("cx", "50%"), measure("cy", "50%")
        focus = measure("fx", repr(centre[0])), measure("fy", repr(centre[1]))
        inner, outer = max(0.0, measure("fr")), max(0.0, measure("r", "50%"))
        if focus == centre and not inner:
            shader = skia.GradientShader.MakeRadial(centre, outer, *ramp)
        else:
            shader = skia.GradientShader.MakeTwoPointConical(focus, inner, centre, outer, *ramp)
    return shader or skia.Shaders.Color(colors[-1])


def _pattern(
    painter: Painter, lineage: list[Element], attributes: dict[str, str], node: Node
) -> skia.Shader | None:
    in_box, box = attributes.get("patternUnits") != "userSpaceOnUse", node.box or NOWHERE
    tile = region(attributes, in_box, node, NOWHERE)
    holder = next((each for each in lineage if len(each)), None)
    if holder is None or tile.is_empty() or painter.would_recur(holder, node):
        return None
    size, inner = Box(0, 0, *tile[2:]), view_box(Element("pattern", attributes))
    content = IDENTITY
    if inner and inner.is_empty():
        return None
    if inner:
        content = fit(inner, size, attributes.get("preserveAspectRatio"))
    elif attributes.get("patternContentUnits") == "objectBoundingBox":
        content = Matrix(a=box.width, d=box.height)
    scale = node.scale * math.hypot(*content[:4]) / math.sqrt(2)
    picture = painter.recorded(
        holder, node.scene.holder(holder, node.viewport, scale), content, size
    )
    matrix = _own_transform(lineage[0], attributes.get("patternTransform"), node) @ Matrix(
        e=tile.x, f=tile.y
    )
    repeat = skia.TileMode.kRepeat
    return picture.makeShader(
        repeat, repeat, skia.FilterMode.kLinear, matrix.to_skia(), skia.Rect.MakeXYWH(*size)
    )
