"""The renderer's bookkeeping: which rasters and outlines it has, and so what a question reads."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from throttlecheck.project.model import Sprite
from throttlecheck.rules import IN_MACHINE_CODE, Fixed, compilable, remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.boxes import Boxes
from throttlecheck.sensing.costumes import CostumeCache
from throttlecheck.sensing.pixels.look import Effects, Look, Silhouette, region_around
from throttlecheck.sensing.protocol import Body, Bounds, Bubble
from throttlecheck.sensing.view import View
from throttlecheck.structs import Struct, struct

if TYPE_CHECKING:
    from throttlecheck.sensing.pixels.answers import Answers

_MOST_LOOKS = 4096


@struct
class Counts(Struct):
    growths: int
    """How often any costume has got a larger raster."""
    tracings: int
    """How many outlines have been traced."""
    __slots__ = (*__annotations__,)

    def __init__(self) -> None:
        self.growths = self.tracings = 0


@compilable
def outline_of(body: Body) -> Silhouette | None:
    view = body.view
    return view.outline if view.outline_at == body.shape_changes else None


class Rasters(Boxes):
    """The fence and the size limits are those of `Boxes`."""

    counts: Fixed[Counts]
    reads_pixels = True

    def __init__(self, costumes: CostumeCache, follows_clicks: bool) -> None:
        super().__init__(costumes, follows_clicks)
        self._look_of = costumes.derived.setdefault(Look, lru_cache(_MOST_LOOKS)(Look))
        self._same_outline = costumes.derived.setdefault(
            Silhouette, lru_cache(_MOST_LOOKS)(Silhouette)
        )
        self.counts = Counts()
        self._largest_size: dict[tuple[Sprite, int], float] = {}

    @cached_property
    def _answers(self) -> Answers:
        from throttlecheck.sensing.pixels.answers import Answers

        kept = self._costumes.derived
        answers: Answers = kept.get(Answers) or kept.setdefault(Answers, Answers(self._look_of))
        return answers

    def share_of_new_answers(self) -> float:
        answers = vars(self).get("_answers")
        return answers.share_of_new() if answers else 0.0

    def mark(self) -> None:
        self._marked = self.counts.growths, self.counts.tracings

    def repeat_since_mark(self, times: int) -> bool:
        """A question can make a raster or an outline, which can change the next answer."""
        return self._marked == (self.counts.growths, self.counts.tracings)

    def stage_drawn(self) -> None:
        for body in self.layers:
            if not isinstance(body, Bubble) and body.visible:
                view = body.view
                if view.drawn_at != body.changes:
                    view.drawn_at = body.changes
                    self._rasterise(body, body.size)

    def _rasterise(self, body: Body, size: float) -> None:
        """Only noted, so that a costume that is never sensed is never read."""
        key = body.sprite, body.costume
        if abs(size) > self._largest_size.get(key, 0.0):
            self._largest_size[key] = abs(size)
            self.counts.growths += 1

    @remembered
    def has_raster(self, growths: int, sprite: Sprite, costume: int, size: float) -> bool:
        return size <= self._largest_size.get((sprite, costume), 0.0)

    def _silhouette(self, body: Body) -> Silhouette:
        effects = geometry.new_tuple(Effects, body.effects)
        self._rasterise(body, max(abs(body.size), 100.0) if effects.pixelate else body.size)
        return self.largest_silhouette(body.sprite, body.costume, effects)

    def largest_silhouette(self, sprite: Sprite, costume: int, effects: Effects) -> Silhouette:
        skin, largest = self._skins[sprite][costume], self._largest_size.get((sprite, costume), 0.0)
        return geometry.new_tuple(Silhouette, (skin, skin.raster_scale(largest), effects))

    def _posed(self, body: Body) -> View:
        view = body.view
        if view.posed_at != body.changes:
            view.posed_at, view.asked_at, view.look = body.changes, -1, None
            pose, outline = self.pose(body), outline_of(body)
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
        if view.look is None or view.look_at != self.counts.growths:
            view.look = self._look_of(self._silhouette(body), view.pose)
            view.look_at = self.counts.growths
        return view.look

    def _trace_outline(self, body: Body) -> Silhouette | None:
        view = body.view
        if body.visible and view.outline_at != body.shape_changes:
            skin, scale, effects = self._silhouette(body)
            view.outline = self._same_outline(
                skin, scale, effects._replace(color=0.0, brightness=0.0, ghost=0.0)
            )
            view.tracing = self.counts.tracings = self.counts.tracings + 1
            view.outline_at, view.posed_at, body.boxed_at = body.shape_changes, -1, -1
        elif body.visible and view.outline and view.traced_size != body.size:
            # An outline of nothing is not kept, and a larger raster may have something.
            view.traced_size = body.size
            view.outline_at -= self._answers.is_empty(view.outline)
            return self._trace_outline(body)
        view.traced_size = body.size
        return view.outline if body.visible else None

    @compilable
    def _before_bounds(self, body: Body) -> None:
        view = body.view
        if view.traced_size != body.size or (
            body.visible and view.outline_at != body.shape_changes
        ):
            self._trace_outline(body)

    @compilable
    def bounds(self, body: Body) -> Bounds:
        self._before_bounds(body)
        if IN_MACHINE_CODE:
            return self.bounds_at_hand(body)
        bounds: Bounds = self._posed(body).bounds
        return bounds

    @compilable
    def bounds_at_hand(self, body: Body) -> Bounds:
        """Tight only while the renderer has an outline."""
        return self._bounds(outline_of(body), self.pose(body))
