"""Touching, as the renderer asks it: who is near, and which part of the stage to search.

NumPy is imported at the first question whose boxes overlap.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from throttlecheck.rules import Fixed
from throttlecheck.sensing import geometry
from throttlecheck.sensing.costumes import CostumeCache
from throttlecheck.sensing.pixels.look import STAGE, Look, Region, Scene, on_stage, shared, spanning
from throttlecheck.sensing.pixels.pen_layer import PenLayer
from throttlecheck.sensing.pixels.rasters import Rasters
from throttlecheck.sensing.pixels.scans import Scan, is_found_between_bodies, is_white
from throttlecheck.sensing.protocol import NOWHERE, Body, Color, Point


def _searched(region: Region, near: list[Body]) -> Region:
    return shared(region, spanning([other.box for other in near])) or region


class Questions(Rasters):
    pen: Fixed[PenLayer]

    def __init__(self, costumes: CostumeCache, follows_clicks: bool) -> None:
        super().__init__(costumes, follows_clicks)
        self.pen = PenLayer()
        self._asker: list[object] = []
        self._surroundings: list[object] = []
        self._scan: Scan

    def _own_region(self, body: Body) -> Region | None:
        """The renderer starts each question by making the asker's raster at full size."""
        view = body.view
        if not view.asked_at == view.posed_at == body.changes:
            self._rasterise(body, 100.0)
            view, skin = self._posed(body), self._skins[body.sprite][body.costume]
            view.asked_at, view.on_stage = (
                body.changes,
                on_stage(view.region) if skin.can_ask else None,
            )
        region: Region | None = view.on_stage
        return region

    def _near(self, body: Body, region: Region, others: Sequence[Any]) -> list[Body]:
        """Runs for every pair of clones, so the common case makes no call."""
        left, right, bottom, top = region
        return [
            other
            for other in others
            if (box := other.box if other.boxed_at == other.changes else self._box(other, body))[0]
            <= right
            and left <= box[1]
            and box[2] <= top
            and bottom <= box[3]
            and other is not body
        ]

    def _box(self, other: Body, asker: Body) -> tuple[int, ...]:
        """The renderer brings each visible candidate's raster up to date."""
        if other is asker:
            return NOWHERE
        box: tuple[int, ...] = NOWHERE
        if other.visible:
            view = self._posed(other)
            view.drawn_at, box = other.changes, tuple(view.region or NOWHERE)
            self._rasterise(other, other.size)
        other.box, other.boxed_at = box, other.changes
        return box

    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        region = self._own_region(body)
        near = self._near(body, region, others) if region else []
        if not near or not body.visible or region is None:
            return False
        looks = tuple(map(self._look, near))
        return self._answers.touching(self._look(body), looks, _searched(region, near))

    def touching_point(self, body: Body, screen: Point) -> bool:
        look = self._look(body)
        x, y = geometry.stage_point(screen)
        point = Region(int(x), int(x), int(y), int(y))
        if shared(point, STAGE) and not shared(point, look.reach):
            return False
        return self._answers.touching_point(look, point)

    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool:
        # Not by `changes`, which also counts a move that ends where it began.
        asker = [body.x, body.y, body, own_color, body.direction, body.size, body.rotation_style]
        asker += body.shape_changes, *body.effects
        if asker != self._asker:
            self._asker, self._surroundings = asker, []
            return self._touches_color(body, own_color, color)
        surroundings: list[object] = [each.changes for each in self.layers if each is not body]
        surroundings += (
            self.pen.lines.version,
            self.counts.growths,
            self.counts.tracings,
            *self.layers,
        )
        if surroundings != self._surroundings:
            self._surroundings = surroundings
            self._scan = Scan(
                partial(self._touches_color, body, own_color),
                partial(self.palette, body, own_color),
            )
        return self._scan.touches(color)

    def _touches_color(self, body: Body, own_color: Color | None, color: Color) -> bool:
        search = self._color_search(body, for_white=is_white(color))
        return search is not None and self._answers.touching_color(*search, own_color, color)

    def palette(self, body: Body, own_color: Color | None) -> set[Color]:
        """Each coarse colour that is touched. It may be wrong on white."""
        search = self._color_search(body, for_white=False)
        return self._answers.palette(*search, own_color) if search else set()

    def _color_search(self, body: Body, for_white: bool) -> tuple[Look, Scene, Region] | None:
        region = self._own_region(body)
        if region is None:
            return None
        near = self._near(body, region, self.layers)
        looks = list(map(self._look, near))
        if self.pen.lines.version:
            looks.insert(bool(near and near[0].sprite.is_stage), self.pen.look)
        if not is_found_between_bodies(for_white, self.pen.lines.version):
            if not near:
                return None
            region = _searched(region, near)
        return self._look(body), Scene(tuple(reversed(looks)), self.pen.lines.version), region
