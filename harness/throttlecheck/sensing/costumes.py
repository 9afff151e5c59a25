"""Costumes as the renderer holds them. Sizes are read on first use, and pixels later still."""

from __future__ import annotations

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from throttlecheck import limits
from throttlecheck.behaviours import OLDEST, Behaviour, behaviour_of
from throttlecheck.errors import LimitError
from throttlecheck.project.model import Costume, Project, Sprite
from throttlecheck.sensing.geometry import Rectangle, single
from throttlecheck.sensing.protocol import Body, Point

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    import numpy as np
    from numpy.typing import NDArray

    from throttlecheck.sensing.svg.drawing import Drawing

DRAWING = threading.RLock()
"""Held while a thread reads or draws a costume, or works out an answer that is not yet known. Runs
share those caches, and all projects share the fonts."""

_LARGEST_TEXTURE = 2048
_SMALLEST_SCALE = 2.0**-8
# The editor shows a grey square with a question mark for a costume that it cannot read.
_PLACEHOLDER = (
    '<svg viewBox="{}"><path d="M0 0H128V128H0Z" fill="#ccc"/>'
    '<text transform="translate(35.5 107)" font-size="128">?</text></svg>'
)
_PLACEHOLDER_SIZE = 128
_PLACEHOLDER_BOX = "-.5 -7.5 129 143"
"""The vector one is measured, with its text's line and half a stroke."""


def check_area(width: float, height: float) -> None:
    if not max(width, 1) * max(height, 1) <= limits.IMAGE_PIXELS:
        raise LimitError(f"a vector costume needs over {limits.IMAGE_PIXELS:,} pixels")


class Skin(ABC):
    rectangle: Rectangle
    is_vector: bool
    changes = False
    """True for the pen layer alone."""

    def __init__(self) -> None:
        self.derived: dict[Any, Any] = {}
        """Rasters, masks and outlines, for as long as the project is loaded."""
        self.notes: set[str] = set()

    @cached_property
    def overhang(self) -> float:
        return self.rectangle.overhang()

    @cached_property
    def can_ask(self) -> bool:
        """A sprite that wears a vector under a pixel across touches nothing."""
        return not self.is_vector or min(self.rectangle[:2]) >= 1

    @cached_property
    def radius(self) -> float:
        return self.rectangle.radius()

    def raster_scale(self, size: float) -> float:
        """The scale of the raster that is drawn at `size` percent; 0 if it would be empty."""
        return 1.0

    def raster(self, scale: float) -> NDArray[np.uint8]:
        """Premultiplied RGBA rows, from the top."""
        if scale not in self.derived:
            with DRAWING:
                self.derived[scale] = self._draw(scale)
        raster: NDArray[np.uint8] = self.derived[scale]
        return raster

    @abstractmethod
    def _draw(self, scale: float) -> NDArray[np.uint8]: ...


class BitmapSkin(Skin):
    is_vector = False

    def __init__(
        self, content: bytes, size: Point, resolution: float, center: Point | None
    ) -> None:
        super().__init__()
        self._content, self._size = content, size
        # The editor doubles the pixels at resolution 1, and takes any other for 2.
        self._zoom = 2 if resolution == 1 else 1
        x, y = center or (size[0] / 2, size[1] / 2)
        width, height, x, y = (each * self._zoom / 2 for each in (*size, x, y))
        self.rectangle = Rectangle(width, height, *single(x, y))

    def _draw(self, scale: float) -> NDArray[np.uint8]:
        from throttlecheck.sensing.bitmaps import decode

        pixels = decode(self._content)
        if pixels is None:
            if self._content:
                self.notes.add("a bitmap costume is damaged, so a grey square stands in")
            width, height = map(int, self._size)
            drawing = _placeholder(f"0 0 {_PLACEHOLDER_SIZE} {_PLACEHOLDER_SIZE}").drawing
            pixels = drawing.raster(width, height, max(width, height) / _PLACEHOLDER_SIZE)
        return pixels if self._zoom == 1 else pixels.repeat(2, 0).repeat(2, 1)


class VectorSkin(Skin):
    is_vector = True

    def __init__(self, root: Element, center: Point | None, behaviour: Behaviour) -> None:
        from throttlecheck.sensing.svg.document import NOWHERE, view_box

        super().__init__()
        self._root, self._behaviour = root, behaviour
        box = (view_box(root) if root.get("viewBox") else self.drawing.box) or NOWHERE
        left, top, width, height = box if all(map(math.isfinite, box)) else (0.0,) * 4
        x, y = center or (width / 2, height / 2)
        self.rectangle = Rectangle(width, height, *single(x - left, y - top))
        self._largest_scale = 1.0
        self._last_scaled = math.nan, 0.0
        if not (width and height):
            self.rectangle = Rectangle(width, height, 0.0, 0.0)
        else:
            room = _LARGEST_TEXTURE // math.ceil(max(width, height))
            self._largest_scale = 2.0 ** max(0, room.bit_length() - 1)

    @cached_property
    def drawing(self) -> Drawing:
        from throttlecheck.sensing.svg import load_drawing

        return load_drawing().of_costume(self._root, self._behaviour, self.notes)

    def raster_scale(self, size: float) -> float:
        # Read once, since another thread may be asking about another size.
        if size != (last := self._last_scaled)[0]:
            last = self._last_scaled = size, self._raster_scale(size)
        return last[1]

    def _raster_scale(self, size: float) -> float:
        wanted = min(single(abs(size))[0] / 100, self._largest_scale)
        scale = 2.0 ** math.ceil(math.log2(wanted)) if wanted > _SMALLEST_SCALE else _SMALLEST_SCALE
        return scale if min(self.rectangle[:2]) * scale >= 1 else 0.0

    def _draw(self, scale: float) -> NDArray[np.uint8]:
        width, height = (side * scale for side in self.rectangle[:2])
        check_area(width, height)
        return self.drawing.raster(int(width), int(height), scale)


def _placeholder(box: str) -> VectorSkin:
    from throttlecheck.sensing.svg.document import load

    root = load(_PLACEHOLDER.format(box).encode(), sanitises=False)
    assert root is not None
    return VectorSkin(root, None, behaviour_of(OLDEST))


class _LazySkins(dict[int, Skin]):
    """One sprite's skins, each read when it is first looked up."""

    def __init__(self, sprite: Sprite, read: Callable[[Costume], Skin]) -> None:
        self._sprite, self._read = sprite, read

    def __missing__(self, index: int) -> Skin:
        with DRAWING:
            return self.setdefault(index, self._read(self._sprite.costumes[index]))


class CostumeCache:
    def __init__(self, project: Project) -> None:
        self._archive, self._behaviour = project.archive, project.behaviour
        self.skins = {sprite: _LazySkins(sprite, self._read) for sprite in project.sprites}
        self._by_content: dict[tuple[object, ...], Skin] = {}
        self._borrowed: dict[tuple[object, ...], Skin] = {}
        self.derived: dict[Any, Any] = {}
        """What sensing has worked out about several skins, for all of the project's runs."""

    @property
    def notes(self) -> set[str]:
        """Whatever we could not draw as the editor would, among the costumes used so far."""
        with DRAWING:
            used = (skin for skins in self.skins.values() for skin in skins.values())
            return {note for skin in used for note in skin.notes}

    def worn_by(self, body: Body) -> Skin:
        return self.skins[body.sprite][body.costume]

    def skin(self, sprite: Sprite, index: int) -> Skin:
        return self.skins[sprite][index]

    def borrow(self, other: CostumeCache) -> None:
        """A class's projects mostly wear the same costumes. One with notes is read again, since
        this project may never come to draw it."""
        self._borrowed = {key: skin for key, skin in other._by_content.items() if not skin.notes}

    def _read(self, costume: Costume) -> Skin:
        content = self._archive.read(costume.asset) or b""
        key = content, costume.is_vector, costume.resolution, costume.center, self._behaviour
        known = content and (self._by_content.get(key) or self._borrowed.get(key))
        skin = self._by_content[key] = known or self._skin_of(costume, content)
        return skin

    def _skin_of(self, costume: Costume, content: bytes) -> Skin:
        if costume.is_vector:
            from throttlecheck.sensing.svg.document import load

            if (root := load(content, self._behaviour.sanitises_svg)) is not None:
                return VectorSkin(root, costume.center, self._behaviour)
            skin: Skin = _placeholder(_PLACEHOLDER_BOX)
        else:
            from throttlecheck.sensing.bitmaps import size_of

            if size := size_of(content):
                return BitmapSkin(content, size, costume.resolution, costume.center)
            skin = BitmapSkin(b"", (_PLACEHOLDER_SIZE, _PLACEHOLDER_SIZE), costume.resolution, None)
        skin.notes.add(
            "the file holds no costumes, so every sprite is a grey square"
            if self._archive.is_bare
            else f"the costume {costume.name} is missing or unreadable, so a grey square stands in"
        )
        return skin
