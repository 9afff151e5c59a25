"""The paper's geometry: every sprite is the upright box round its costume's rectangle."""

from collections.abc import Sequence

from throttlecheck.sensing import geometry
from throttlecheck.sensing.costumes import Wardrobe
from throttlecheck.sensing.protocol import Body, Bounds, Bubble, Color, Point, Sensing


class Boxes(Sensing):
    def __init__(self, wardrobe: Wardrobe) -> None:
        self._wardrobe = wardrobe

    def fence(self, body: Body, x: float, y: float) -> Point:
        return geometry.fence(body, self._wardrobe.worn_by(body).rectangle, x, y)

    def costume_size(self, body: Body) -> Point:
        return self._wardrobe.worn_by(body).rectangle[:2]

    def bounds(self, body: Body) -> Bounds:
        return geometry.pose_of(body, self._wardrobe.worn_by(body).rectangle).box()

    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        if not body.visible:
            return False
        box = self.bounds(body)
        return any(
            other.visible and other is not body and geometry.overlap(box, self.bounds(other))
            for other in others
        )

    def touching_point(self, body: Body, screen: Point) -> bool:
        x, y = geometry.stage_point(screen)
        return geometry.overlap(self.bounds(body), Bounds(x, x, y, y))

    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool:
        return False

    def pick(self, screen: Point) -> int:
        for body in reversed(self.layers):
            if not isinstance(body, Bubble) and body.visible and self.touching_point(body, screen):
                return body.serial
        return 0
