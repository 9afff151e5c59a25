"""What the engine asks and tells the thing that stands in for Scratch's renderer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from throttlecheck.errors import SettingsError
from throttlecheck.project.model import Project, Sprite
from throttlecheck.rules import Fixed, compilable
from throttlecheck.sensing.view import View
from throttlecheck.structs import Floats

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

STAGE_WIDTH = 480
STAGE_HEIGHT = 360

NOWHERE = (2**29, -(2**29), 2**29, -(2**29))
"""A box that overlaps none."""

type Point = tuple[float, float]
type Color = tuple[int, int, int]
type Picture = "NDArray[np.uint8]"
"""The stage: 360 rows from the top, of 480 pixels, of red, green and blue."""


def senses_color(project: Project) -> bool:
    """If not, nothing in a run can depend on what the pen has drawn."""
    return not project.opcodes.isdisjoint({"sensing_touchingcolor", "sensing_coloristouchingcolor"})


class Bounds(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


class PenStyle(NamedTuple):
    color: tuple[float, float, float]
    """From 0 to 255, or NaN."""
    alpha: float
    diameter: float


class Body(Protocol):
    """The stage, a sprite or a clone, as far as sensing may look at it."""

    serial: int
    sprite: Sprite
    x: float
    y: float
    direction: float
    size: float
    rotation_style: str
    costume: int
    visible: bool
    effects: Floats
    changes: int
    """Goes up whenever any of the above may have changed."""
    shape_changes: int
    """Goes up whenever the editor would forget the body's outline."""
    view: View
    box: Any
    """Free for the sensing's own use. It holds only while `boxed_at` equals `changes`."""
    boxed_at: int


@dataclass(eq=False)
class Bubble:
    """A speech bubble on the stage. It takes a layer, and it can catch a click."""

    owner: Body
    kind: str
    text: str
    box: ClassVar = NOWHERE
    changes: ClassVar = 0
    boxed_at: ClassVar = 0


class Sensing(ABC):
    """Points named `screen` count pixels from the top left; all others are Scratch's."""

    layers: Sequence[Body | Bubble] = ()
    wants_lines: Fixed[bool] = False
    """Without it, `pen_line` is not called."""

    is_own: Fixed[bool] = False
    """Whether it is `Boxes` or `Pixels`, whose common questions machine code answers."""
    reads_pixels: Fixed[bool] = False

    def share_of_new_answers(self) -> float:
        """Roughly how many questions have had to be worked out from pixels."""
        return 0.0

    def watch(self, layers: Sequence[Body | Bubble]) -> None:
        """Hands over the engine's own list of what is on the stage, from the back."""
        self.layers = layers

    @abstractmethod
    def fence(self, body: Body, x: float, y: float) -> Point:
        """Where a move to (x, y) ends, given that part of the costume stays on the stage."""

    @abstractmethod
    def costume_size(self, body: Body) -> Point: ...

    @abstractmethod
    def bounds(self, body: Body) -> Bounds: ...

    @compilable
    def edge_bounds(self, body: Body) -> Bounds:
        """The bounds, or any clear of the stage's edges if those are."""
        return self.bounds(body)

    @abstractmethod
    def touching(self, body: Body, others: Sequence[Body]) -> bool:
        """`others` is a sprite and its clones."""

    @abstractmethod
    def touching_point(self, body: Body, screen: Point) -> bool: ...

    @abstractmethod
    def touching_color(self, body: Body, color: Color, own_color: Color | None) -> bool: ...

    @abstractmethod
    def pick(self, screen: Point, among: Sequence[Body] | None = None) -> int:
        """The serial of the body that a click hits: 0, the stage, if it hits no sprite.

        `among` takes the place of the layers, so its last counts as the front.
        """

    def sound_length(self, owner: Body, index: int, own: Callable[[], float]) -> float:
        """The milliseconds of a sprite's sound, which `own` works out from its data."""
        return own()

    def maths(self, name: str, own: Callable[..., float]) -> Callable[..., float]:
        """The function to use for JavaScript's `Math[name]`."""
        return own

    def pixels(self) -> Picture:
        raise SettingsError("this run keeps no pixels; start it with pixels=True")

    def mark(self) -> None:
        """The engine may skip rounds that would repeat the one that starts now."""

    def repeat_since_mark(self, times: int) -> bool:
        """Whether the questions since the mark would get the same answers that many more times.
        If so, they count as asked."""
        return True

    def stage_drawn(self) -> None:
        """The editor would draw now."""

    def bubble_placed(self, bubble: Bubble) -> None:
        """The bubble moves to where its owner is now."""

    def pen_line(self, style: PenStyle, start: Point, end: Point) -> None:
        """A dot is a line that ends where it starts."""

    @compilable
    def pen_stamp(self, body: Body) -> None:
        """The body is copied to the pen layer, visible or not."""

    def pen_clear(self) -> None:
        """The pen layer is wiped."""
