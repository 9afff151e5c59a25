"""How much a run showed: a match on a title screen proves little."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from throttlecheck.compiler.census import coverage, custom_reporters, unknown_opcodes
from throttlecheck.project.model import Project
from throttlecheck.trace import EXITS


@dataclass(frozen=True)
class Summary:
    blocks_run: int
    blocks: int
    exits: dict[str, int]
    """How many frames each exit ended."""
    unknown_opcodes: list[str]
    notes: list[str]
    """What the engine could not draw or run as the editor would."""

    @staticmethod
    def of(
        project: Project,
        ran: Collection[tuple[str, str]],
        exits: Counter[str],
        runner_notes: Collection[str],
    ) -> "Summary":
        notes = list(runner_notes)
        if "procedures_return" in project.opcodes and custom_reporters(project):
            notes.append("TurboWarp's custom reporters report nothing, as in Scratch")
        if settings := project.turbowarp_settings:
            notes.append(f"as in Scratch, TurboWarp's settings are ignored: {', '.join(settings)}")
        counts = dict.fromkeys(EXITS, 0) | exits
        return Summary(*coverage(project, ran), counts, unknown_opcodes(project), sorted(notes))

    @property
    def coverage(self) -> float:
        return self.blocks_run / self.blocks if self.blocks else 1.0

    def to_json(self) -> dict[str, Any]:
        return {"coverage": round(self.coverage, 4), **vars(self)}
