"""Pictures inside an SVG. Only those that it holds as data: nothing here opens a file or a URL."""

import base64
import binascii
from functools import cached_property
from urllib.parse import unquote_to_bytes

import skia

from throttlecheck.sensing.bitmaps import decode, size_of
from throttlecheck.sensing.svg.document import Box, parse
from throttlecheck.sensing.svg.drawing import Drawing
from throttlecheck.sensing.svg.matrix import fit
from throttlecheck.sensing.svg.scene import Node

_UNSIZED = 300.0, 150.0


def data_of(link: str) -> bytes:
    header, _, data = link.strip().partition(",")
    if not header.lower().startswith("data:"):
        return b""
    content = unquote_to_bytes(data)
    try:
        return base64.b64decode(content + b"==") if header.endswith("base64") else content
    except binascii.Error:
        return b""


class Embedded:
    """Of an `image` or an `feImage`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        link = node.element.get("href", "")
        self._content = data_of(link)
        root = parse(self._content) if link.strip().startswith("data:image/svg+xml") else None
        self._drawing = None if root is None else Drawing(root, {}, node.scene.notes)
        width, height = map(node.length, ("width", "height"))
        room = width or _UNSIZED[0], height or _UNSIZED[1]
        self._size: tuple[float, float] | None = size_of(self._content)
        if self._drawing:
            is_sized = (
                self._drawing.natural_size(0, 0) != (0, 0)
                or "none" in node.element.get("preserveAspectRatio", "")
                or not (width and height)
            )
            self._size = self._drawing.natural_size(*room) if is_sized else room
        if link and not self._size:
            node.scene.notes.add(
                "a picture that an SVG names is missing or unreadable, and is left out"
            )

    @cached_property
    def place(self) -> Box:
        width, height = map(self._node.length, ("width", "height"))
        if self._size and min(self._size) > 0:
            ratio = self._size[0] / self._size[1]
            if width is None:
                width = self._size[0] if height is None else height * ratio
            height = width / ratio if height is None else height
        x, y = self._node.lengths("x", "y")
        return Box(x, y, width or 0.0, height or 0.0)

    def draw(self, canvas: skia.Canvas, place: Box) -> None:
        if not self._size or min(self._size) <= 0 or place.is_empty():
            return
        aspect = self._node.element.get("preserveAspectRatio", "")
        source = Box(0, 0, *self._size)
        whole = fit(source, place, aspect).around(source)
        shown = skia.Rect.MakeXYWH(*(place if "slice" in aspect else whole))
        if self._drawing:
            with skia.AutoCanvasRestore(canvas):
                canvas.clipRect(shown)
                canvas.translate(whole.x, whole.y)
                canvas.scale(whole.width / source.width, whole.height / source.height)
                self._drawing.draw(canvas, *self._size)
        elif (pixels := decode(self._content)) is not None:
            # Chromium's byte order. Skia samples the other with code that breaks ties otherwise.
            ordered = pixels.take((2, 1, 0, 3), axis=2)
            image = skia.Image.fromarray(ordered, skia.kBGRA_8888_ColorType, skia.kPremul_AlphaType)
            is_hard = self._node.style["image-rendering"] in ("pixelated", "crisp-edges")
            sampling = skia.SamplingOptions()
            if self._node.tag == "feImage":
                sampling = skia.SamplingOptions(skia.CubicResampler.Mitchell())
            elif not is_hard:
                sampling = skia.SamplingOptions(skia.FilterMode.kLinear, skia.MipmapMode.kNearest)
            part = (
                fit(source, place, aspect).inverse().around(place) if "slice" in aspect else source
            )
            canvas.drawImageRect(
                image, skia.Rect.MakeXYWH(*part), shown, sampling, skia.Paint(AntiAlias=True)
            )
