"""Which variable or list a block means."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Place(NamedTuple):
    on_stage: bool
    slot: int


def find(
    id: str | None, name: str, own: Sequence[Sequence[Any]], stage: Sequence[Sequence[Any]]
) -> Place | None:
    """By id before by name, and the sprite's before the stage's. Entries start (id, name)."""
    for part, wanted in enumerate((id, name)):
        for scope in (own, stage):
            for slot, entry in enumerate(scope):
                if entry[part] == wanted and wanted is not None:
                    return Place(scope is stage, slot)
    return None
