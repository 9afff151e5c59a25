"""What the lint reports about a loop."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.project.model import Project, Sprite

COUNTED_LOOPS = ("control_repeat", "control_for_each")
HABITS = ("accumulates", "finishes", "sets", "polls")
"""What a loop does with its passes, most serious first."""


class Evidence(NamedTuple):
    """One value at one frame, in two runs. For a list or for clones, it is how many there are."""

    part: Part
    clone: bool
    frame: int
    as_saved: Any
    released: Any
    """With nothing to hold the loop back, or for `machine` on a computer four times as fast."""

    def to_json(self) -> dict[str, Any]:
        return self.part._asdict() | {k: v for k, v in self._asdict().items() if k != "part"}


@dataclass(frozen=True)
class Finding:
    sprite: str
    block: str
    opcode: str
    kind: str
    """`loop`; `broadcast-cycle`, whose block is a hat on the cycle; or `recursion`, whose block is
    a definition."""
    script: str
    habit: str
    writes: tuple[Part, ...]
    piles: tuple[Part, ...]
    """The parts that its passes could build on."""
    free_runs: bool
    """Nothing in it can end a frame or hold it up."""
    listed: bool
    """Reading alone gives reason enough to report it."""
    confirmed: bool | None = None
    reached: bool | None = None
    effect: str | None = None
    """If confirmed: `machine` or `borrowed`."""
    pacers: tuple[str, ...] = ()
    """The sprites whose redraws held it back, the most constant first."""
    while_hidden: bool = False
    """It draws, and would hold itself back, but its sprite was hidden."""
    hidden_movers: tuple[str, ...] = ()
    """For `machine`: sprites that would have held it back, had they been showing."""
    value: Evidence | None = None
    trial: int = 0
    """Of several runs, the one that confirmed it."""
    repair: str | None = None
    """After `repair`, for a confirmed finding: the kind of repair that passed, or `none`."""

    def locate(self, project: Project) -> tuple[Sprite, str | None]:
        """Its sprite, and the id of the block that starts each pass."""
        # A sprite may be called Stage too.
        sprite = next(
            s for s in project.sprites if s.name == self.sprite and self.block in s.blocks
        )
        block = sprite.blocks[self.block]
        return sprite, block.inputs.get("SUBSTACK") if self.kind == "loop" else block.next

    @property
    def is_counted(self) -> bool:
        """It makes the same number of passes at any speed, and soon."""
        return self.opcode in COUNTED_LOOPS and self.habit == "finishes"

    @property
    def sentence(self) -> str:
        from throttlecheck.linting.sentences import sentence

        return sentence(self)

    def to_json(self) -> dict[str, Any]:
        fields = {
            name: value for name, value in vars(self).items() if name not in ("piles", "trial")
        }
        return fields | {
            "writes": [part._asdict() for part in self.writes],
            "value": self.value and self.value.to_json(),
            "sentence": self.sentence,
        }
