"""The two orders of the sprites.

The editor keeps one for drawing and one for starting scripts. Bubbles take a place only in the
first, so the two can drift apart.
"""

from throttlecheck.engine.roster import Roster
from throttlecheck.engine.target import Target
from throttlecheck.rules import Fixed
from throttlecheck.sensing.protocol import Bubble
from throttlecheck.values import clamp


class Layers:
    __slots__ = ("drawn", "scripted", "shifts")
    drawn: Fixed[Roster[Target | Bubble]]
    shifts: int

    def __init__(self, originals: list[Target], start_order: list[str]) -> None:
        stage, *sprites = originals
        self.drawn = Roster(stage, *sorted(sprites, key=lambda target: target.sprite.layer))
        by_name = {target.name: target for target in sprites}
        self.scripted = [stage, *map(by_name.__getitem__, reversed(start_order))]
        self.shifts = 0

    def shift(self, target: Target, places: float) -> None:
        """Moves towards the front, or the back if `places` is negative."""
        if target.is_stage or target.deleted:
            return
        if places > 0 and self.drawn[-1] is target is self.scripted[-1]:
            return
        self.shifts += 1
        old = self.drawn.index(target)
        del self.drawn[old]
        self.drawn.insert(int(clamp(old + places, 1, len(self.drawn))), target)
        old = self.scripted.index(target)
        del self.scripted[old]
        self._script_at(target, old + places)

    def _script_at(self, target: Target, place: float) -> None:
        # A place between 0 and 1 slips past the editor's guard, and lands behind the stage.
        if place <= 0:
            place = self.scripted[0].is_stage
        self.scripted.insert(int(min(place, len(self.scripted))), target)

    def add_behind(self, clone: Target, parent: Target) -> None:
        self.drawn.insert(1 if parent.deleted else self.drawn.index(parent), clone)
        self._script_at(clone, 0 if parent.deleted else self.scripted.index(parent))

    def remove(self, clone: Target) -> None:
        self.drawn.remove(clone)
        self.scripted.remove(clone)
