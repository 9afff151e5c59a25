"""Turns frames into what `stage.js` draws. A page holds each costume once, and no video."""

import base64
import io
import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, cast

from PIL import Image

from throttlecheck.errors import LimitError
from throttlecheck.phrases import for_people
from throttlecheck.report.reel import Excerpt
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.monitors import Monitors
from throttlecheck.sensing.costumes import Skin
from throttlecheck.sensing.geometry import Pose, pose_of
from throttlecheck.sensing.protocol import Body
from throttlecheck.trace import EFFECTS, Frame, TargetState, json_value
from throttlecheck.values import Value, from_units

_LONGEST_SIDE = 960
_MOST_PIXELS = 12_000_000
"""In all of a page's pictures together, which keeps them to about 2 MB."""
_SMALL = 160
"""A costume under this size is drawn twice as fine, for zooming."""
_DRAWN_EFFECTS = [EFFECTS.index(name) for name in ("ghost", "brightness", "color")]


def short(number: Any, decimals: int = 2) -> float:
    """For JSON, which has no infinity."""
    if not math.isfinite(number):
        return 0
    return int(rounded) if (rounded := round(float(number), decimals)).is_integer() else rounded


def _text(value: Value) -> str:
    shown = json_value(value)
    return shown[:40] if isinstance(shown, str) else for_people(shown)[0].replace(",", "")


class Scenery:
    """Collects the costumes that the frames it is given wear."""

    def __init__(self, loaded: LoadedProject, beside: Scenery | None = None) -> None:
        """A project that is `beside` another on a page adds its costumes to that one's."""
        self._loaded = loaded
        project = loaded.project
        self._sprites = {sprite.name: sprite for sprite in project.sprites[1:]}
        self._places: dict[Skin, int] = beside._places if beside else {}
        self._sizes: dict[Skin, float] = beside._sizes if beside else {}
        self._shown = Monitors(project)

    def skin(self, target: TargetState) -> Skin:
        stage = self._loaded.project.stage
        sprite = self._sprites[target.name] if target.serial else stage
        return self._loaded.costumes.skin(sprite, target.costume)

    def pose(self, target: TargetState) -> Pose:
        return pose_of(cast(Body, SimpleNamespace(**target._asdict())), self.skin(target).rectangle)

    def _item(self, target: TargetState) -> list[Any]:
        """Picture, x, y, degrees, scale (negative if mirrored), ghost, brightness and colour."""
        skin, style = self.skin(target), target.rotation_style
        self._sizes[skin] = max(self._sizes.get(skin, 0), short(target.size))
        mirror = -1 if style == "left-right" and target.direction < 0 else 1
        angle = target.direction - 90 if style == "all around" else 0
        effects = (target.effects[at] for at in _DRAWN_EFFECTS)
        place = self._places.setdefault(skin, len(self._places))
        pose = short(target.x, 0), short(target.y, 0), short(angle, 1)
        item = [place, *pose, short(mirror * target.size / 100, 3), *map(short, effects)]
        return item if any(item[5:]) else item[:5]

    def _pen_call(self, call: Sequence[Any], frame: Frame) -> list[Any]:
        if call[0] != "stamp":
            return [call[0], *map(short, call[1:])]
        name, x, y, direction, size, costume, *effects = call[1:]
        sprite = next(each for each in frame.targets[1:] if each.name == from_units(name))
        pose = {"x": x, "y": y, "direction": direction, "size": size, "costume": int(costume)}
        return ["stamp", *self._item(sprite._replace(effects=tuple(effects), **pose))]

    def _monitors(self, frame: Frame) -> list[list[Any]]:
        """Each is x, y, a label or None for a large readout, and a text or a list's texts."""
        return [
            [x, y, label, [*map(_text, value), f"length {value.length}"]]
            if isinstance(value, Excerpt)
            else [x, y, label, [] if size else _text(cast(Value, value))]
            for x, y, label, value, _, size, _ in self._shown.shown_in(frame)
        ]

    def scene(self, frame: Frame) -> dict[str, Any]:
        showing = sorted((each for each in frame.targets if each.visible), key=lambda t: t.layer)
        bubbles = [
            [short(box.right), short(box.top), from_units(each.bubble[1])[:60]]
            for each in showing
            if each.bubble and (box := self.pose(each).box())
        ]
        return {
            "items": list(map(self._item, showing)),
            "pen": [self._pen_call(call, frame) for call in frame.pen],
            "bubbles": bubbles,
            "monitors": self._monitors(frame),
        }

    def pictures(self) -> list[list[Any]]:
        """Once all scenes are made: each costume's rectangle, and its picture if it has one."""
        zooms = {skin: self._zoom(skin) for skin in self._places}
        pixels = sum(math.prod(skin.rectangle[:2]) * zoom**2 for skin, zoom in zooms.items())
        shrink = min(1.0, math.sqrt(_MOST_PIXELS / max(pixels, 1)))
        return [
            [*map(short, skin.rectangle), _encoded(skin, zoom * shrink)]
            for skin, zoom in zooms.items()
        ]

    def _zoom(self, skin: Skin) -> float:
        side, zoom = max(*skin.rectangle[:2], 1), self._sizes[skin] / 100
        return min(zoom * (2 if side * zoom < _SMALL else 1), _LONGEST_SIDE / side)


def _encoded(skin: Skin, zoom: float) -> str | None:
    scale = skin.raster_scale(100 * zoom)
    try:
        raster = skin.raster(scale) if scale else None
    except LimitError:
        return None
    if raster is None or not raster.size:
        return None
    picture = Image.frombytes("RGBa", (raster.shape[1], raster.shape[0]), raster.tobytes())
    width, height = (max(1, math.ceil(side * zoom)) for side in skin.rectangle[:2])
    if width < picture.width:
        picture = picture.resize((width, height))
    file = io.BytesIO()
    picture.convert("RGBA").save(file, "WEBP", quality=80, method=1)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
