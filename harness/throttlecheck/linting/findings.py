"""What the lint reports about a loop."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.experiments.commands import RunCommands
from throttlecheck.experiments.comparisons import Comparison
from throttlecheck.experiments.readings import Reading
from throttlecheck.project.model import Project, Sprite
from throttlecheck.settings import Settings

COUNTED_LOOPS = ("control_repeat", "control_for_each")
HABITS = ("accumulates", "finishes", "sets", "polls")
"""What a loop does with its passes, most serious first."""
CONFIRMED, UNCHECKED, UNTRIED, HARMLESS = STATUSES = (
    "confirmed",
    "not fully checked",
    "might depend",
    "no harm seen",
)
SECOND = 30
"""In frames. What happens less than this much sooner is no finding."""
_SIDES = "as_saved", "released"
_NOT_IN_JSON = ("piles", "suspects", "counts_passes", "read_elsewhere", "trial")


class Write(NamedTuple):
    """A block that builds on the value that it writes."""

    sprite: str
    block: str
    parts: tuple[Part, ...]
    """Empty where the block need only run: it stands for the loop's passes, or shows its sprite."""
    limits_itself: bool = True
    """The loop may undo the condition under which it runs, as by hiding after a touch."""


class Evidence(NamedTuple):
    """A `Comparison` of the run as saved with one in which the loop is faster."""

    part: Part
    member: int
    item: int | None
    settings: tuple[Settings, Settings]
    frame: int
    as_saved: Any
    """For `machine`, on a slow computer."""
    released: Any
    """With its pacers hidden or the loop unthrottled; for `machine`, on a typical computer."""

    @staticmethod
    def of(found: Comparison) -> Evidence:
        return Evidence(*found.reading, found.settings, found.frame, *found.values)

    @property
    def clone(self) -> bool:
        return self.member > 0

    @property
    def comparison(self) -> Comparison:
        reading = Reading(self.part, self.member, self.item)
        return Comparison(reading, self.frame, self.settings, (self.as_saved, self.released))

    @property
    def hidden(self) -> list[str]:
        """The sprites that hid for the second run."""
        return sorted(self.settings[1].hidden - self.settings[0].hidden)


@dataclass(frozen=True)
class Finding:
    sprite: str
    block: str
    opcode: str
    kind: str
    """`loop`; `broadcast-cycle`, whose block is a hat on the cycle; or `recursion`, whose block is
    a definition."""
    loop: str
    """Its name for `--unthrottle`."""
    script: str
    habit: str
    writes: tuple[Part, ...]
    piles: tuple[Part, ...]
    """The parts that its passes could build on."""
    suspects: tuple[Write, ...]
    """What has yet to run in a pass that could race, before the loop is tried."""
    counts_passes: bool
    """The number of its passes decides when something happens."""
    free_runs: bool
    """Nothing in it can end a frame or hold it up."""
    listed: bool
    """Reading alone gives reason enough to report it."""
    unknown_opcodes: tuple[str, ...]
    """The blocks that we cannot run, and on which its verdict would rest."""
    status: str | None = None
    """After a run, one of `STATUSES`."""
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
    caught_up: Evidence | None = None
    """If the value only comes sooner: the frame in which the run as saved has it too."""
    piled: Part | None = None
    """What ran away, if anything did. `value` may be something that it led to."""
    read_elsewhere: Part | None = None
    """What ran away with no harm seen, though another sprite reads it."""
    trial: int = 0
    """Of several runs, the one that confirmed it."""
    repair: str | None = None
    """After `repair`, for a confirmed finding: the kind of repair that passed, or `none`."""

    @property
    def confirmed(self) -> bool | None:
        return None if self.status is None else self.status == CONFIRMED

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
        return self.opcode in COUNTED_LOOPS and self.habit != "accumulates"

    @property
    def sentence(self) -> str:
        from throttlecheck.linting.sentences import sentence

        return sentence(self)

    def to_json(self, commands: RunCommands | None = None) -> dict[str, Any]:
        """Without `commands`, each `reproduce` is null."""
        fields = {name: value for name, value in vars(self).items() if name not in _NOT_IN_JSON}
        value, later = (each and each.comparison for each in (self.value, self.caught_up))
        untried = self.suspects if self.status == UNTRIED else ()
        return fields | {
            "confirmed": self.confirmed,
            "writes": [part._asdict() for part in self.writes],
            "piled": self.piled and self.piled._asdict(),
            "untried": [{"sprite": each.sprite, "block": each.block} for each in untried],
            "value": value and value.to_json(_SIDES),
            "reproduce": value and value.reproduce(_SIDES, commands),
            "caught_up": later
            and later.to_json(_SIDES) | {"reproduce": later.reproduce(_SIDES, commands)},
            "sentence": self.sentence,
        }
