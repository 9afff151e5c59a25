"""Hands a scene to Skia with the calls that Chromium makes, since edge pixels depend on which."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

import skia

from throttlecheck.sensing.svg.clips import basic_shape, clipping_parts, united_outline, with_rule
from throttlecheck.sensing.svg.document import NOWHERE, SHAPES, Box
from throttlecheck.sensing.svg.filters import start_filter
from throttlecheck.sensing.svg.markers import placed_markers
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, onto
from throttlecheck.sensing.svg.numbers import fraction
from throttlecheck.sensing.svg.paints import (
    MARGINS,
    Context,
    blend_mode,
    paint_for,
    region,
    set_stroke,
)
from throttlecheck.sensing.svg.properties import PROPERTIES
from throttlecheck.sensing.svg.scene import Node
from throttlecheck.sensing.svg.style import Style

_MARKED = ("path", "line", "polyline", "polygon")
_EFFECTS = ("opacity", "clip-path", "mask", "filter", "mix-blend-mode", "isolation")
_PARTS = ("fill", "stroke", "markers")


def _blends(node: Node) -> bool:
    return node.style["mix-blend-mode"] != "normal" or any(map(_blends, node.children))


def _is_plain(style: Style) -> bool:
    return all(style[name] == PROPERTIES[name].keywords[0] for name in _EFFECTS)


class Painter:
    def __init__(self, canvas: skia.Canvas) -> None:
        self.canvas = canvas
        self._base = canvas.getTotalMatrix()
        """From the picture's own pixels to the canvas's."""
        self.context: Context | None = None
        self._inside: list[Element] = []
        """The masks, patterns and the like that are being drawn. None can use itself."""
        self._is_clipping = False

    @property
    def is_raster(self) -> bool:
        """False while it records a picture."""
        return bool(self.canvas.imageInfo().colorType() != skia.kUnknown_ColorType)

    def would_recur(self, resource: Element, node: Node) -> bool:
        if resource in self._inside:
            node.scene.notes.add("a part of an SVG uses itself, and may be cut off elsewhere")
        return resource in self._inside

    @contextmanager
    def _within(
        self, resource: Element, matrix: Matrix, context: Context | None = None
    ) -> Iterator[None]:
        outer, self.context = self.context, context
        self._inside.append(resource)
        with skia.AutoCanvasRestore(self.canvas):
            self.canvas.concat(matrix.to_skia())
            yield
        self._inside.pop()
        self.context = outer

    def recorded(self, resource: Element, node: Node, matrix: Matrix, bounds: Box) -> skia.Picture:
        """The node's children, for a pattern or a filter."""
        recorder = skia.PictureRecorder()
        outer, self.canvas = self.canvas, recorder.beginRecording(skia.Rect.MakeXYWH(*bounds))
        with self._within(resource, matrix):
            self._draw_children(node)
        self.canvas = outer
        return recorder.finishRecordingAsPicture()

    def draw(self, node: Node, outer: Matrix = IDENTITY) -> None:
        canvas, style = self.canvas, node.style
        node.scene.count_work(len(self._inside))
        if not node.transform.determinant:
            return
        if node.children and not node.clip and node.tag != "use" and _is_plain(style):
            # Chromium multiplies such transforms in 64 bits. It decides ties in a glyph's place.
            for child in node.children:
                self.draw(child, outer @ node.transform)
            return
        depth = canvas.save()
        if (matrix := outer @ node.transform) != IDENTITY:
            canvas.concat(matrix.to_skia())
        masks: list[Callable[[], None]] = []
        if style["clip-path"] != "none":
            masks += self._clip(node)
        if style["mask"] != "none" and not self._is_clipping:
            masks += self._mask(node)
        opacity, blend = fraction(style["opacity"]), style["mix-blend-mode"]
        if self._is_clipping:
            opacity, blend = 1.0, "normal"
        isolates = (style["isolation"] == "isolate" or style["clip-path"] != "none") and _blends(
            node
        )
        if blend in ("color-burn", "color-dodge"):
            node.scene.notes.add("an SVG that burns or dodges colours may be a shade off")
        if opacity < 1 or masks or blend != "normal" or isolates:
            canvas.saveLayer(None, skia.Paint(Alphaf=opacity, BlendMode=blend_mode(blend)))
        content = canvas.save()
        if style["filter"] != "none" and not self._is_clipping:
            start_filter(self, node)
        self._draw_content(node)
        canvas.restoreToCount(content)
        for draw_mask in masks:
            draw_mask()
        canvas.restoreToCount(depth)

    def _draw_children(self, node: Node) -> None:
        for child in node.children:
            self.draw(child)

    def _draw_content(self, node: Node) -> None:
        if node.clip:
            self.canvas.clipRect(skia.Rect.MakeXYWH(*node.clip), node.tag != "marker")
        if node.tag == "use":
            outer = self.context
            self.context = Context(node, self.canvas.getTotalMatrix(), outer)
            self._draw_children(node)
            self.context = outer
        elif node.children:
            self._draw_children(node)
        elif node.tag == "text":
            node.text.draw(self)
        elif node.style["visibility"] != "visible":
            pass
        elif node.tag in SHAPES:
            self._draw_shape(node)
        elif node.tag == "image":
            node.image.draw(self.canvas, node.image.place)

    def paints(self, node: Node, style: Style, scale: float = 1) -> Iterator[skia.Paint | None]:
        """In their order. None stands for the markers."""
        if self._is_clipping:
            yield skia.Paint(AntiAlias=True)
            return
        first = [each for each in style["paint-order"].split() if each in _PARTS]
        for part in dict.fromkeys((*first, *_PARTS)):
            if part == "markers":
                yield None
            elif style[part] != "none":
                paint = paint_for(self, node, style, part)
                if paint and (part == "fill" or set_stroke(paint, node, style, scale)):
                    yield paint

    def _draw_shape(self, node: Node) -> None:
        canvas, style = self.canvas, node.style
        if node.path.isEmpty():
            return
        path = with_rule(node.path, style["clip-rule" if self._is_clipping else "fill-rule"])
        for paint in self.paints(node, style):
            if paint is None:
                if node.tag in _MARKED:
                    self._draw_markers(node)
                continue
            paint.setAntiAlias(style["shape-rendering"] not in ("crispedges", "optimizespeed"))
            is_stroke = paint.getStyle() == skia.Paint.kStroke_Style
            if is_stroke and style["vector-effect"] != "none":
                self._stroke_unscaled(path, paint)
            # Skia has other code for these, with other edges, and Chromium uses it.
            elif node.tag in ("circle", "ellipse") and not paint.refPathEffect():
                canvas.drawOval(path.getBounds(), paint)
            elif node.tag == "rect" and path.countVerbs() <= 5:
                canvas.drawRect(path.getBounds(), paint)
            else:
                canvas.drawPath(path, paint)

    def _stroke_unscaled(self, path: skia.Path, paint: skia.Paint) -> None:
        to_picture = skia.Matrix()
        self._base.invert(to_picture)
        to_picture.preConcat(self.canvas.getTotalMatrix())
        moved = skia.Path(path)
        moved.transform(to_picture)
        if shader := paint.refShader():
            paint.setShader(shader.makeWithLocalMatrix(to_picture))
        with skia.AutoCanvasRestore(self.canvas):
            self.canvas.setMatrix(self._base)
            self.canvas.drawPath(moved, paint)

    def _draw_markers(self, node: Node) -> None:
        holders: dict[Element, Node] = {}
        for marker, matrix, clip in placed_markers(node):
            if self.would_recur(marker, node):
                continue
            if marker not in holders:
                holders[marker] = node.scene.holder(
                    marker, node.viewport, node.scale * matrix.mean_scale
                )
            context = Context(node, self.canvas.getTotalMatrix(), self.context)
            with self._within(marker, matrix, context):
                holders[marker].clip = clip
                self.draw(holders[marker])

    def _resource(self, node: Node, name: str, tag: str) -> Element | None:
        found = node.scene.referenced(node.style[name], tag)
        is_usable = (
            found is not None
            and node.scene.is_displayed(found)
            and not self.would_recur(found, node)
        )
        return found if is_usable else None

    def _clip(self, node: Node, box: Box | None = None) -> list[Callable[[], None]]:
        """Clips the canvas, or else gives the masks to draw."""
        clip, box = self._resource(node, "clip-path", "clipPath"), box or node.box or NOWHERE
        if clip is None:
            if outline := basic_shape(node):
                self.canvas.clipPath(outline, True)
            return []
        matrix = node.scene.alone(clip, node.viewport).transform
        if clip.get("clipPathUnits") == "objectBoundingBox":
            matrix @= onto(box)
        holder = node.scene.holder(clip, node.viewport, node.scale * matrix.mean_scale)
        if (outline := united_outline(holder, matrix)) is not None:
            self.canvas.clipPath(outline, True)
            return []

        def draw_as_mask() -> None:
            if holder.style["clip-path"] != "none":
                node.scene.notes.add("the edges of a clip that is clipped may be a pixel off")
            with self._within(clip, IDENTITY):
                self.canvas.saveLayer(None, skia.Paint(BlendMode=skia.BlendMode.kDstIn))
                further = self._clip(holder, box)
                was_clipping, self._is_clipping = self._is_clipping, True
                with self._within(clip, matrix):
                    for child, _ in clipping_parts(holder):
                        self.draw(child)
                self._is_clipping = was_clipping
                for draw_mask in further:
                    draw_mask()

        return [draw_as_mask]

    def _mask(self, node: Node) -> list[Callable[[], None]]:
        mask = self._resource(node, "mask", "mask")
        if mask is None:
            if "gradient(" in node.style["mask"] or "data:" in node.style["mask"]:
                node.scene.notes.add("an SVG mask that is a CSS image is left out")
            return []

        def draw_mask() -> None:
            in_box = mask.get("maskContentUnits") == "objectBoundingBox"
            matrix = onto(node.box or NOWHERE) if in_box else IDENTITY
            holder = node.scene.holder(mask, node.viewport, node.scale * matrix.mean_scale)
            paint = skia.Paint(BlendMode=skia.BlendMode.kDstIn)
            if holder.style["mask-type"] == "luminance":
                luminance = skia.LumaColorFilter.Make()
                if holder.style["color-interpolation"] == "linearrgb":
                    node.scene.notes.add("an SVG mask in linear RGB may be a shade off")
                    luminance = luminance.makeComposed(skia.ColorFilters.SRGBToLinearGamma())
                paint.setColorFilter(luminance)
            area = region(mask.attrib, mask.get("maskUnits") != "userSpaceOnUse", node, MARGINS)
            with self._within(mask, IDENTITY):
                self.canvas.saveLayer(None, paint)
                self.canvas.clipRect(
                    skia.Rect.MakeXYWH(*(NOWHERE if area.is_empty() else area)), True
                )
                self.canvas.concat(matrix.to_skia())
                self._draw_children(holder)

        return [draw_mask]
