"""Measures a vector picture and draws it on a Skia canvas."""

import copy
import math
from collections.abc import Mapping
from functools import cached_property
from xml.etree.ElementTree import Element

import numpy as np
import skia
from numpy.typing import NDArray

from throttlecheck.behaviours import Behaviour
from throttlecheck.sensing.geometry import single
from throttlecheck.sensing.svg.document import NOWHERE, Box, view_box
from throttlecheck.sensing.svg.matrix import IDENTITY, Matrix, fit
from throttlecheck.sensing.svg.normalise import Normaliser
from throttlecheck.sensing.svg.numbers import length
from throttlecheck.sensing.svg.painter import Painter
from throttlecheck.sensing.svg.paints import to_skia
from throttlecheck.sensing.svg.sanitise import cleaned
from throttlecheck.sensing.svg.scene import Scene
from throttlecheck.sensing.svg.shapes import Segment
from throttlecheck.values import js_number, js_round, to_text

_UNSIZED = Box(0, 0, 300, 150)


def _measured(root: Element, moved: Mapping[Element, list[Segment]], notes: set[str]) -> Box:
    """Scratch takes the bounds of a sanitised copy, and half of the widest stroke."""
    twin = copy.deepcopy(root)
    pairs = zip(root.iter(), twin.iter(), strict=True)
    moved = {other: moved[each] for each, other in pairs if each in moved}
    scene = Scene(cleaned(twin), moved, notes)
    scene.has_all_fonts = True
    sides = (length(root.get(name), whole) for name, whole in (("width", 300), ("height", 150)))
    viewport = Box(0, 0, *(side or usual for side, usual in zip(sides, _UNSIZED[2:], strict=True)))
    x, y, width, height = scene.holder(twin, viewport, 1).box or NOWHERE
    widths = [js_number(element.get("stroke-width", "0")) for element in root.iter()]
    widths += [1.0 for element in root.iter() if element.get("stroke")]
    stroke = max(each for each in (0.0, *widths) if each == each) if width and height else 0.0
    return Box(x - stroke / 2, y - stroke / 2, width + stroke, height + stroke)


class Drawing:
    def __init__(
        self, root: Element, moved: Mapping[Element, list[Segment]], notes: set[str]
    ) -> None:
        self._root, self._moved, self._notes = root, moved, notes
        self.box = view_box(root)

    @staticmethod
    def of_costume(root: Element, behaviour: Behaviour, notes: set[str]) -> Drawing:
        """After Scratch's rewriting, which changes `root`."""
        moved = Normaliser(root, behaviour.moves_clips).moved
        is_measured = not root.get("viewBox")
        if is_measured:
            root.set("viewBox", " ".join(map(to_text, _measured(root, moved, notes))))
        if is_measured or not root.get("width") or not root.get("height"):
            root.attrib["width"], root.attrib["height"] = map(repr, (view_box(root) or NOWHERE)[2:])
        return Drawing(root, moved, notes)

    @cached_property
    def _scene(self) -> Scene:
        return Scene(self._root, self._moved, self._notes)

    def natural_size(self, room_width: float, room_height: float) -> tuple[float, float]:
        """A picture that states no size fills the room that it is given, in its own shape."""
        style = self._scene.style_of(self._root)
        texts = (self._root.get(name, "") for name in ("width", "height"))
        width, height = (
            None if "%" in each else length(each, 0, style.font_size) for each in texts
        )
        if self.box and not self.box.is_empty():
            ratio = self.box.width / self.box.height
            if width is None:
                width = min(room_width, room_height * ratio) if height is None else height * ratio
            height = width / ratio if height is None else height
        found = single(
            room_width if width is None else width, room_height if height is None else height
        )
        return found[0], found[1]

    def raster(self, width: int, height: int, scale: float) -> NDArray[np.uint8]:
        """Premultiplied RGBA rows, from the top."""
        pixels = np.zeros((height, width, 4), np.uint8)
        # Chromium's byte order. Skia blends the other with code that rounds differently.
        canvas = skia.Canvas(pixels, skia.kBGRA_8888_ColorType, skia.kPremul_AlphaType)
        canvas.scale(scale, scale)
        self.draw(canvas, *self.natural_size(width, height))
        return pixels.take((2, 1, 0, 3), axis=2)

    def draw(self, canvas: skia.Canvas, *sides: float) -> None:
        if not all(0 < side < math.inf for side in sides) or (self.box and self.box.is_empty()):
            return
        # Chromium lays the picture out in 64ths of a pixel, stretches that to whole pixels, and
        # then squeezes it back. The rounding of each step decides edge pixels and hairlines.
        laid_out = Box(0, 0, *(max(1, math.floor(side * 64)) / 64 for side in sides))
        whole = [max(1, js_round(side)) for side in sides]
        excess = single(*(pixels / side for pixels, side in zip(whole, sides, strict=True)))
        source = single(*(side * ratio for side, ratio in zip(sides, excess, strict=True)))
        canvas.scale(sides[0] / source[0], sides[1] / source[1])
        canvas.clipRect(skia.Rect(0, 0, *whole))
        across, down = single(whole[0] / laid_out.width, whole[1] / laid_out.height)
        aspect = self._root.get("preserveAspectRatio")
        fitted = fit(self.box, laid_out, aspect) if self.box else IDENTITY
        scene, painter = self._scene, Painter(canvas)
        scene.start_work()
        root = scene.holder(
            self._root, self.box or laid_out, math.hypot(*fitted[:4]) / math.sqrt(2)
        )
        root.transform = Matrix(a=across, d=down) @ fitted
        if root.style["transform"] != "none" or root.style["filter"] != "none":
            self._notes.add("a transform or filter of a whole SVG may be drawn otherwise")
        background = to_skia(root.style.color(root.style["background-color"]))
        canvas.drawColor(background, skia.BlendMode.kSrcOver)
        scene.start_work()
        painter.draw(root)
