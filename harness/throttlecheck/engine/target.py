"""The stage, a sprite or a clone, and the changes to it that ask for a redraw."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from throttlecheck.engine.blocks.pen import Pen
from throttlecheck.engine.gate import PLACE_OF_KIND
from throttlecheck.engine.roster import Roster
from throttlecheck.engine.variables import Variables
from throttlecheck.project.model import Sprite
from throttlecheck.rules import compilable
from throttlecheck.sensing.protocol import STAGE_HEIGHT, STAGE_WIDTH, Bubble, Point
from throttlecheck.sensing.view import View
from throttlecheck.structs import Floats, Ints, Struct, struct
from throttlecheck.trace import EFFECTS
from throttlecheck.values import Value, clamp, divide, js_round, to_units, wrap

if TYPE_CHECKING:
    from throttlecheck.compiler.program import Script
    from throttlecheck.engine.runtime import Runtime
    from throttlecheck.engine.thread import Thread

_ROTATION_STYLES = ("all around", "left-right", "don't rotate")
_SHAPE_EFFECTS = tuple(map(EFFECTS.index, ("fisheye", "whirl", "pixelate", "mosaic")))


@compilable
@lru_cache(maxsize=1024)
def _scale_limits(width: float, height: float) -> tuple[float, float]:
    return (
        min(1.0, max(divide(5.0, width), divide(5.0, height))),
        min(divide(1.5 * STAGE_WIDTH, width), divide(1.5 * STAGE_HEIGHT, height)),
    )


class Family:
    """What a sprite shares with its clones."""

    __slots__ = (
        "costume_indices",
        "costume_names",
        "hats",
        "members",
        "sound_names",
        "sound_waiters",
    )

    def __init__(self, sprite: Sprite, hats: dict[tuple[str, Value], list[Script]]) -> None:
        self.hats = hats
        self.members: Roster[Target] = Roster()
        """The original, then its clones."""
        self.costume_names = [to_units(costume.name) for costume in sprite.costumes]
        self.costume_indices = {name: index for index, name in enumerate(self.costume_names)}
        self.sound_names = [to_units(sound.name) for sound in sprite.sounds]
        self.sound_waiters: dict[int, Thread] = {}


@struct
class Target(Struct):
    x: float
    y: float
    direction: float
    size: float
    volume: float
    costume: int
    costume_count: int
    serial: int
    changes: int
    shape_changes: int
    visible: bool
    is_stage: bool
    is_pinned: bool
    """Blocks cannot move the stage, or a sprite that is being dragged."""
    rotation_style: str
    effects: Floats
    requests: Ints
    pen: Pen
    view: View
    sprite: Sprite
    family: Family
    bubble: Bubble | None
    pose_cache: Ints | None
    """Room for machine code's notes on how it looks."""
    __slots__ = (
        *__annotations__,
        *("runtime", "name", "is_clone", "draggable", "variables", "edge_values", "pitch", "pan"),
        *("threads", "deleted", "saying", "sayings", "box", "boxed_at"),
    )

    def __init__(
        self, runtime: Runtime, sprite: Sprite, family: Family, parent: Target | None = None
    ) -> None:
        self.runtime = runtime
        self.sprite = sprite
        self.family = family
        self.name = sprite.name
        self.requests = runtime.gate.requests_of(sprite.name)
        self.is_stage = self.is_pinned = sprite.is_stage
        self.costume_count = len(sprite.costumes)
        self.is_clone = parent is not None
        self.serial = next(runtime.serials)
        like = parent or sprite
        self.x = like.x
        self.y = like.y
        self.direction = like.direction
        self.size = like.size
        self.costume = like.costume
        self.visible = like.visible
        self.draggable: bool = like.draggable
        self.rotation_style = like.rotation_style
        if parent:
            # The editor copies effects through JSON, which has no infinity. It takes the pen
            # and the sound effects from the original, not the parent, and leaves the volume behind.
            self.effects = [e if math.isfinite(e) else 0.0 for e in parent.effects]
            self.variables: Variables = parent.variables.copy()
            self.edge_values: dict[Script, bool] = parent.edge_values.copy()
            self.pen = family.members[0].pen.copy()
            self.pitch: float = family.members[0].pitch
            self.pan: float = family.members[0].pan
            self.volume = 100.0
        else:
            self.effects = [0.0] * len(EFFECTS)
            self.variables = Variables.saved_in(sprite)
            self.edge_values = {}
            self.pen = Pen()
            self.pitch = self.pan = 0.0
            self.volume = sprite.volume
        self.threads: dict[Script, Thread] = {}
        """The latest thread of each script."""
        self.saying: tuple[str, str] = "say", ""
        """Kept while the sprite is hidden, when `bubble` is None."""
        self.sayings = 0
        self.bubble = self.pose_cache = None
        self.changes = self.shape_changes = 0
        self.view = View()
        self.box: Any = None
        self.boxed_at = -1
        self.deleted: bool = False
        family.members.append(self)

    @property
    def costume_number(self) -> float:
        return self.costume + 1.0

    @property
    def costume_name(self) -> str:
        return self.family.costume_names[self.costume]

    @compilable
    def changed(self, kind: str) -> None:
        self.changes += 1
        if self.visible:
            if self.bubble:
                self.runtime.sensing.bubble_placed(self.bubble)
                self.request("bubble")
            self.requests[PLACE_OF_KIND[kind]] += 1

    @compilable
    def request(self, kind: str) -> None:
        """Asks for a redraw."""
        self.requests[PLACE_OF_KIND[kind]] += 1

    def spoke(self) -> None:
        """For a subclass that watches."""

    @compilable
    def move_to(self, x: float, y: float) -> None:
        if self.is_pinned:
            return
        if self.pen.is_down:
            start = self.x, self.y
            self.x, self.y = end = self.runtime.sensing.fence(self, x, y)
            self.changed("position")
            self.draw_line(start, end)
        else:
            self.x, self.y = self.runtime.sensing.fence(self, x, y)
            self.changed("position")

    @compilable
    def draw_line(self, start: Point, end: Point) -> None:
        runtime = self.runtime
        if runtime.media:
            runtime.media.pen_line(self.pen.style(), start, end)
        if runtime.sensing.wants_lines:
            runtime.sensing.pen_line(self.pen.style(), start, end)
        self.request("pen")

    def drag_to(self, x: float, y: float) -> None:
        """A move from outside the project, which draws no line."""
        before = self.pen.is_down, self.is_pinned
        self.pen.is_down, self.is_pinned = False, self.is_stage
        self.move_to(x, y)
        self.pen.is_down, self.is_pinned = before

    @compilable
    def point(self, direction: float) -> None:
        if not self.is_stage and math.isfinite(direction):
            self.direction = (
                direction if -179.0 < direction < 180.0 else wrap(direction, -179.0, 180.0)
            )
            self.changed("direction")

    def set_rotation_style(self, style: Value) -> None:
        if isinstance(style, str) and style in _ROTATION_STYLES:
            self.rotation_style = style
        self.changed("rotation-style")

    @compilable
    def resize(self, size: float) -> None:
        if self.is_stage:
            return
        smallest, largest = _scale_limits(*self.runtime.sensing.costume_size(self))
        self.size = clamp(size / 100, smallest, largest) * 100
        self.changed("size")

    def set_visible(self, visible: bool) -> None:
        if not self.is_stage:
            self.shape_changes += visible != self.visible
            self.visible = visible
            self.changed("visibility")

    @compilable
    def wear(self, index: float) -> None:
        count = self.costume_count
        if type(index) is not int:
            # Past 2**53 the editor's wrapping rounds, and can even miss the range.
            wrapped = wrap(js_round(index), 0.0, count - 1.0)
            index = int(wrapped % count) if math.isfinite(wrapped) else 0
        costume = index % count
        self.shape_changes += costume != self.costume
        self.costume = costume
        self.changed("costume")

    @compilable
    def set_effect(self, index: int, amount: float) -> None:
        self.effects[index] = amount
        self.shape_changes += index in _SHAPE_EFFECTS
        self.changed("effect")

    def clear_effects(self) -> None:
        self.effects = [0.0] * len(EFFECTS)
        self.shape_changes += 1
        self.changed("clear-effects")
