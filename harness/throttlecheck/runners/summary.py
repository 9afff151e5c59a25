"""How much a run showed: a match on a title screen proves little."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from throttlecheck.compiler.census import (
    coverage,
    custom_reporters,
    opcodes_reached,
    unknown_opcodes,
)
from throttlecheck.project.model import Project
from throttlecheck.trace import EXITS

CAVEATS = ("unknown_opcodes", "unknown_reached", "notes")


def share_of(blocks_run: int, blocks: int) -> float:
    """A run in which no block could start has shown nothing."""
    return blocks_run / blocks if blocks else 0.0


def caveats_of(
    project: Project, ran: Collection[tuple[str, str]] | None = None, notes: Iterable[str] = ()
) -> dict[str, list[str]]:
    """What every output has to carry. `ran` is None without a run, and `notes` are a runner's."""
    notes = list(notes)
    if "procedures_return" in project.opcodes and custom_reporters(project):
        notes.append("TurboWarp's custom reporters report nothing, as in Scratch")
    if settings := project.turbowarp_settings:
        notes.append(f"as in Scratch, TurboWarp's settings are ignored: {', '.join(settings)}")
    unknown = unknown_opcodes(project)
    reached = opcodes_reached(project, ran) if unknown and ran is not None else set()
    found = unknown, [opcode for opcode in unknown if opcode in reached], sorted(notes)
    return dict(zip(CAVEATS, found, strict=True))


@dataclass(frozen=True)
class Summary:
    blocks_run: int
    blocks: int
    exits: dict[str, int]
    """How many frames each exit ended."""
    unknown_opcodes: list[str]
    unknown_reached: list[str]
    """Those among them that the run came to."""
    notes: list[str]
    """What the engine could not draw or run as the editor would."""
    ran: frozenset[tuple[str, str]] = field(default=frozenset(), compare=False, repr=False)
    """The stack blocks, by sprite name and id. It is not in the JSON."""

    @staticmethod
    def of(
        project: Project,
        ran: Collection[tuple[str, str]],
        exits: Counter[str],
        notes: Iterable[str],
    ) -> Summary:
        counts = dict.fromkeys(EXITS, 0) | exits
        blocks_run, blocks = coverage(project, ran)
        caveats = caveats_of(project, ran, notes)
        return Summary(blocks_run, blocks, counts, **caveats, ran=frozenset(ran))

    @property
    def coverage(self) -> float:
        return share_of(self.blocks_run, self.blocks)

    def caveats(self) -> dict[str, list[str]]:
        return {name: vars(self)[name] for name in CAVEATS}

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "ran"}
        return {"coverage": round(self.coverage, 4), **fields}
