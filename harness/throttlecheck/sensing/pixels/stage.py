"""The renderer's bookkeeping: which rasters and outlines it has, and so what a question reads.

NumPy is imported at the first question whose boxes overlap.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from throttlecheck.project.model import Sprite
from throttlecheck.rules import IN_MACHINE_CODE, compilable, remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.boxes import Boxes
from throttlecheck.sensing.costumes import CostumeCache
from throttlecheck.sensing.pixels.balloons import Balloon, Placement
from throttlecheck.sensing.pixels.look import (
    STAGE,
    Effects,
    Look,
    Region,
    Scene,
    Silhouette,
    on_stage,
    region_around,
    shared,
    spanning,
)
from throttlecheck.sensing.pixels.pen_layer import PenLayer, Stamp
from throttlecheck.sensing.pixels.scans import WHITE, Scan, coarse
from throttlecheck.sensing.protocol import (
    NOWHERE,
    Body,
    Bounds,
    Bubble,
    Color,
    PenStyle,
    Picture,
    Point,
)

if TYPE_CHECKING:
    from throttlecheck.sensing.pixels.answers import Answers

_MOST_LOOKS = 4096
_NO_POSE: Any = None


class _View:
    """What the renderer remembers about one body, and what we worked out from it."""

    __slots__ = (
        *(
            "outline",
            "outline_at",
            "tracing",
            "traced_size",
            "drawn_at",
            "posed_at",
            "asked_at",
            "pose",
        ),
        *("bounded", "bounds", "region", "on_stage", "look", "look_at", "balloon"),
    )

    def __init__(self) -> None:
        self.outline: Silhouette | None = None
        self.outline_at = -1
        """The body's `shape_changes` when the outline was traced."""
        self.tracing, self.traced_size = 0, 0.0
        self.drawn_at = self.posed_at = self.asked_at = -1
        """The body's `changes` when it was last drawn, posed and the asker of a question."""
        self.pose: geometry.Pose = _NO_POSE
        self.bounded: Silhouette | None = None
        """The outline that `bounds` goes round."""
        self.bounds = geometry.NO_EXTENT
        """Those that the renderer has at hand: tight only while it has an outline."""
        self.region: Region | None = None
        self.on_stage: Region | None = None
        self.look: Look | None = None
        self.look_at = -1
        """How many times any raster had grown when `look` was made."""
        self.balloon: Balloon | None = None


def _view(body: Body) -> _View:
    view: _View = body.view or _View()
    body.view = view
    return view


@compilable
def _outline(body: Body) -> Silhouette | None:
    view: _View = body.view
    return view.outline if view and view.outline_at == body.shape_changes else None


def _is_drawn(body: Body | Bubble) -> bool:
    return isinstance(body, Bubble) or not body.visible or _view(body).drawn_at == body.changes


def _searched(region: Region, near: list[Body]) -> Region:
    return shared(region, spanning([other.box for other in near])) or region


class Pixels(Boxes):
    """The fence and the size limits are those of `Boxes`."""

    __slots__ = ("growths", "tracings")
    reads_pixels = True

    def __init__(self, costumes: CostumeCache, keeps_pen: bool, follows_clicks: bool) -> None:
        """Without `keeps_pen`, nothing reads the pen layer."""
        super().__init__(costumes, follows_clicks)
        self._keeps_pen = self.wants_lines = keeps_pen
        self._look_of = costumes.derived.setdefault(Look, lru_cache(_MOST_LOOKS)(Look))
        self._outline_of = costumes.derived.setdefault(
            Silhouette, lru_cache(_MOST_LOOKS)(Silhouette)
        )
        self.pen = PenLayer()
        self.growths = self.tracings = 0
        self._largest_size: dict[tuple[Sprite, int], float] = {}
        self._asker: list[object] = []
        self._surroundings: list[object] = []
        self._scan: Scan

    @cached_property
    def _answers(self) -> "Answers":
        from throttlecheck.sensing.pixels.answers import Answers

        kept = self._costumes.derived
        answers: Answers = kept.get(Answers) or kept.setdefault(Answers, Answers(self._look_of))
        return answers

    def share_of_new_answers(self) -> float:
        answers = vars(self).get("_answers")
        return answers.share_of_new() if answers else 0.0

    def mark(self) -> None:
        self._marked = self.growths, self.tracings

    def repeat_since_mark(self, times: int) -> bool:
        """A question can make a raster or an outline, which can change the next answer."""
        return self._marked == (self.growths, self.tracings)

    def stage_drawn(self) -> None:
        for body in self.layers:
            if not isinstance(body, Bubble) and body.visible:
                view = body.view or _view(body)
                if view.drawn_at != body.changes:
                    view.drawn_at = body.changes
                    self._rasterise(body, body.size)

    def _rasterise(self, body: Body, size: float) -> None:
        """Only noted, so that a costume that is never sensed is never read."""
        key = body.sprite, body.costume
        if abs(size) > self._largest_size.get(key, 0.0):
            self._largest_size[key] = abs(size)
            self.growths += 1

    def _silhouette(self, body: Body) -> Silhouette:
        effects = geometry.new_tuple(Effects, body.effects)
        self._rasterise(body, max(abs(body.size), 100.0) if effects.pixelate else body.size)
        return self.largest_silhouette(body.sprite, body.costume, effects)

    def largest_silhouette(self, sprite: Sprite, costume: int, effects: Effects) -> Silhouette:
        skin, largest = self._skins[sprite][costume], self._largest_size.get((sprite, costume), 0.0)
        return geometry.new_tuple(Silhouette, (skin, skin.raster_scale(largest), effects))

    def _posed(self, body: Body) -> _View:
        view = body.view or _view(body)
        if view.posed_at != body.changes:
            view.posed_at, view.asked_at, view.look = body.changes, -1, None
            pose, outline = self.pose(body), _outline(body)
            if pose is not view.pose or outline is not view.bounded:
                view.pose, view.bounded = pose, outline
                view.bounds = self._bounds(outline, pose)
                view.region = region_around(view.bounds)
        return view

    def extent(self, outline: Silhouette, shape: geometry.Shape) -> Bounds:
        return self._answers.extent(outline, shape)

    @compilable
    def _bounds(self, outline: Silhouette | None, pose: geometry.Pose) -> Bounds:
        return pose.around(self.extent(outline, pose.shape)) if outline else pose.box()

    def _look(self, body: Body) -> Look:
        view = self._posed(body)
        if view.look is None or view.look_at != self.growths:
            view.look = self._look_of(self._silhouette(body), view.pose)
            view.look_at = self.growths
        return view.look

    def _trace_outline(self, body: Body) -> Silhouette | None:
        view: _View = body.view or _view(body)
        if body.visible and view.outline_at != body.shape_changes:
            skin, scale, effects = self._silhouette(body)
            view.outline = self._outline_of(
                skin, scale, effects._replace(color=0.0, brightness=0.0, ghost=0.0)
            )
            view.tracing = self.tracings = self.tracings + 1
            view.outline_at, view.posed_at, body.box = body.shape_changes, -1, None
        elif body.visible and view.outline and view.traced_size != body.size:
            # An outline of nothing is not kept, and a larger raster may have something.
            view.traced_size = body.size
            view.outline_at -= self._answers.is_empty(view.outline)
            return self._trace_outline(body)
        view.traced_size = body.size
        return view.outline if body.visible else None

    @compilable
    def _before_bounds(self, body: Body) -> None:
        view: _View = body.view
        if (
            view is None
            or view.traced_size != body.size
            or (body.visible and view.outline_at != body.shape_changes)
        ):
            self._trace_outline(body)

    @compilable
    def bounds(self, body: Body) -> Bounds:
        self._before_bounds(body)
        if IN_MACHINE_CODE:
            return self.bounds_at_hand(body)
        return self._posed(body).bounds

    @compilable
    def tracing_of(self, body: Body) -> int:
        """The number of the body's last outline in the run, or 0."""
        view: _View = body.view
        return view.tracing if view else 0

    @compilable
    def bounds_at_hand(self, body: Body) -> Bounds:
        """Tight only while the renderer has an outline."""
        return self._bounds(_outline(body), self.pose(body))

    def _own_region(self, body: Body) -> Region | None:
        """The renderer starts each question by making the asker's raster at full size."""
        view = body.view
        if view is None or not view.asked_at == view.posed_at == body.changes:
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
            if (box := other.box or self._box(other, body))[0] <= right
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
        other.box = box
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
        surroundings += self.pen.version, self.growths, self.tracings, *self.layers
        if surroundings != self._surroundings:
            self._surroundings = surroundings
            self._scan = Scan(
                partial(self._touches_color, body, own_color),
                partial(self.palette, body, own_color),
            )
        return self._scan.touches(color)

    def _touches_color(self, body: Body, own_color: Color | None, color: Color) -> bool:
        search = self._color_search(body, for_white=coarse(color) == WHITE)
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
        if self.pen.exists:
            looks.insert(bool(near and near[0].sprite.is_stage), self.pen.look)
        # White is also found where there is nothing at all.
        elif not for_white:
            if not near:
                return None
            region = _searched(region, near)
        return self._look(body), Scene(tuple(reversed(looks)), self.pen.version), region

    def pick(self, screen: Point, among: Sequence[Body] | None = None) -> int:
        # A click brings rasters up to date, which matters even if it starts no script.
        if not (among or self._follows_clicks) and all(map(_is_drawn, self.layers)):
            return 0
        x, y = geometry.stage_point(screen)
        hit = None
        for body in reversed(among or self.layers[1:]):
            if isinstance(body, Bubble):
                if hit is None and self._follows_clicks and self._balloon(body.owner).covers(x, y):
                    hit = 0
            elif body.visible and Effects(*body.effects).ghost < 100:
                if not geometry.overlap(self._posed(body).bounds, Bounds(x, x, y, y)):
                    continue
                self._rasterise(body, body.size)
                if hit is None and self.touching_point(body, screen):
                    hit = body.serial
        return hit or 0

    def _balloon(self, body: Body) -> Balloon:
        view = _view(body)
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
        if self._keeps_pen or not self.has_raster(self.growths, body.sprite, body.costume, size):
            self._stamp(body)

    @remembered
    def has_raster(self, growths: int, sprite: Sprite, costume: int, size: float) -> bool:
        return size <= self._largest_size.get((sprite, costume), 0.0)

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
            self.pen.add_stamp(Stamp(look, _outline(body)))

    def pen_clear(self) -> None:
        self.pen.clear()

    def pixels(self) -> Picture:
        from throttlecheck.sensing.pixels.screenshot import draw_stage

        layers = [
            (self._balloon(body.owner), body.text) if isinstance(body, Bubble) else self._look(body)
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
