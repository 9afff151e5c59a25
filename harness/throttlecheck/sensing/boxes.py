"""The paper's geometry: every sprite is the upright box round its costume's rectangle."""

from collections.abc import Sequence

from throttlecheck.project.model import Sprite
from throttlecheck.rules import IN_MACHINE_CODE, compilable, remembered
from throttlecheck.sensing import geometry
from throttlecheck.sensing.costumes import CostumeCache, Skin
from throttlecheck.sensing.protocol import Body, Bounds, Bubble, Color, Point, Sensing

_MIDDLE = Bounds(0.0, 0.0, 0.0, 0.0)


class Boxes(Sensing):
    is_own = True

    def __init__(self, costumes: CostumeCache, follows_clicks: bool = True) -> None:
        """With no script that a click could start, what it hits need not be worked out."""
        self._costumes = costumes
        self._skins = costumes.skins
        self._follows_clicks = follows_clicks
        self._last_place: tuple[object, ...] = ()
        self._last_pose: geometry.Pose

    def skin(self, sprite: Sprite, costume: int) -> Skin:
        return self._skins[sprite][costume]

    @remembered
    def _rectangle(self, sprite: Sprite, costume: int) -> geometry.Rectangle:
        return self._skins[sprite][costume].rectangle

    @remembered
    def _overhang(self, sprite: Sprite, costume: int) -> float:
        return self._skins[sprite][costume].overhang

    @compilable
    def pose(self, body: Body) -> geometry.Pose:
        """The same object for as long as one sprite presses against the fence."""
        sprite, costume = body.sprite, body.costume
        if IN_MACHINE_CODE:
            return geometry.pose_of(body, self._rectangle(sprite, costume))
        place = body.x, body.y, body.direction, body.size, body.rotation_style, costume, sprite
        if place != self._last_place:
            self._last_pose = geometry.pose_of(body, self._rectangle(sprite, costume))
            self._last_place = place
        return self._last_pose

    @compilable
    def fence(self, body: Body, x: float, y: float) -> Point:
        overhang = self._overhang(body.sprite, body.costume) * abs(body.size)
        if abs(x) + overhang < geometry.FREE_ACROSS and abs(y) + overhang < geometry.FREE_UP:
            return x, y
        return geometry.fence(body, self.pose(body), x, y)

    @compilable
    def costume_size(self, body: Body) -> Point:
        return self._rectangle(body.sprite, body.costume)[:2]

    @compilable
    def bounds(self, body: Body) -> Bounds:
        if IN_MACHINE_CODE:
            return self.pose(body).box()
        if body.boxed_at != (changes := body.changes):
            body.box, body.boxed_at = self.pose(body).box(), changes
        box: Bounds = body.box
        return box

    @remembered
    def _radius(self, sprite: Sprite, costume: int) -> float:
        return self._skins[sprite][costume].radius

    @compilable
    def edge_bounds(self, body: Body) -> Bounds:
        self._before_bounds(body)
        # The renderer rounds the position.
        reach = self._radius(body.sprite, body.costume) * abs(body.size) + 1
        if abs(body.x) + reach < geometry.RIGHT and abs(body.y) + reach < geometry.TOP:
            return _MIDDLE
        return self.bounds(body)

    @compilable
    def _before_bounds(self, body: Body) -> None:
        """Whatever asking for them changes."""

    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        if not body.visible:
            return False
        left, right, bottom, top = body.box if body.boxed_at == body.changes else self.bounds(body)
        for other in others:
            if other.visible and other is not body:
                box = other.box if other.boxed_at == other.changes else self.bounds(other)
                if box[0] <= right and left <= box[1] and box[2] <= top and bottom <= box[3]:
                    return True
        return False

    def touching_point(self, body: Body, screen: Point) -> bool:
        x, y = geometry.stage_point(screen)
        return geometry.overlap(self.bounds(body), Bounds(x, x, y, y))

    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool:
        return False

    def pick(self, screen: Point, among: Sequence[Body] | None = None) -> int:
        for body in reversed(among or (self.layers if self._follows_clicks else ())):
            if not isinstance(body, Bubble) and body.visible and self.touching_point(body, screen):
                return body.serial
        return 0
