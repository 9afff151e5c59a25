"""The whole renderer. This adds clicks, bubbles, the pen and screenshots to its questions."""

from collections.abc import Sequence

from throttlecheck.rules import Fixed, compilable
from throttlecheck.sensing import geometry
from throttlecheck.sensing.boxes import Boxes
from throttlecheck.sensing.costumes import CostumeCache
from throttlecheck.sensing.pixels.balloons import Balloon, Placement
from throttlecheck.sensing.pixels.look import Effects, Look, Silhouette
from throttlecheck.sensing.pixels.pen_layer import Stamp
from throttlecheck.sensing.pixels.questions import Questions
from throttlecheck.sensing.pixels.rasters import outline_of
from throttlecheck.sensing.protocol import Body, Bounds, Bubble, PenStyle, Picture, Point


def _is_drawn(body: Body | Bubble) -> bool:
    return isinstance(body, Bubble) or not body.visible or body.view.drawn_at == body.changes


class Pixels(Questions):
    _keeps_pen: Fixed[bool]

    def __init__(self, costumes: CostumeCache, keeps_pen: bool, follows_clicks: bool) -> None:
        """Without `keeps_pen`, nothing reads the pen layer."""
        super().__init__(costumes, follows_clicks)
        self._keeps_pen = self.wants_lines = keeps_pen

    def pick(self, screen: Point, among: Sequence[Body] | None = None) -> int:
        # A click brings rasters up to date, which matters even if it starts no script.
        if not (among or self._follows_clicks) and all(map(_is_drawn, self.layers)):
            return 0
        x, y = geometry.stage_point(screen)
        hit = None
        for body in reversed(among or self.layers[1:]):
            if isinstance(body, Bubble):
                is_asked = hit is None and self._follows_clicks
                if is_asked and self._balloon(body.owner).covers(x, y, body.kind):
                    hit = 0
            elif body.visible and Effects(*body.effects).ghost < 100:
                if not geometry.overlap(self._posed(body).bounds, Bounds(x, x, y, y)):
                    continue
                self._rasterise(body, body.size)
                if hit is None and self.touching_point(body, screen):
                    hit = body.serial
        return hit or 0

    def _balloon(self, body: Body) -> Balloon:
        view = body.view
        view.balloon = view.balloon or Balloon()
        return view.balloon

    def bubble_placed(self, bubble: Bubble) -> None:
        body = bubble.owner
        if (outline := self._trace_outline(body)) and self._follows_clicks:
            pose = geometry.pose_of(body, outline.skin.rectangle)
            self._balloon(body).place(Placement(outline, pose, (body.x, body.y), bubble.text))

    @compilable
    def pen_line(self, style: PenStyle, start: Point, end: Point) -> None:
        if self._keeps_pen:
            self.pen.add_line(style, start, end)

    @compilable
    def pen_stamp(self, body: Body) -> None:
        size = max(abs(body.size), 100.0)
        if self._keeps_pen or not self.has_raster(
            self.counts.growths, body.sprite, body.costume, size
        ):
            self._stamp(body)

    def _stamp(self, body: Body) -> None:
        self._rasterise(body, 100.0)
        if not self._keeps_pen and abs(body.size) <= 100:
            return
        if self._own_region(body):
            self._rasterise(body, body.size)
        if self._keeps_pen:
            view = self._posed(body)
            skin = self._costumes.worn_by(body)
            look = Look(Silhouette(skin, 0.0, Effects(*body.effects)), view.pose)
            self.pen.add_stamp(Stamp(look, outline_of(body)))

    def pen_clear(self) -> None:
        self.pen.clear()

    def pixels(self) -> Picture:
        from throttlecheck.sensing.pixels.screenshot import draw_stage

        layers = [
            (self._balloon(body.owner), body) if isinstance(body, Bubble) else self._look(body)
            for body in self.layers
            if isinstance(body, Bubble) or body.visible
        ]
        return draw_stage([layers[0], self.pen.look, *layers[1:]])


class DrawnBoxes(Pixels):
    """Answers as boxes do, and keeps what a screenshot needs."""

    reads_pixels = False

    bounds = Boxes.bounds
    _before_bounds = Boxes._before_bounds
    touching = Boxes.touching
    touching_point = Boxes.touching_point
    touching_color = Boxes.touching_color
    pick = Boxes.pick
