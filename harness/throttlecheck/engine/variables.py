"""Where a target keeps its variables and lists."""

from __future__ import annotations

from throttlecheck.project.model import Sprite
from throttlecheck.project.scope import find
from throttlecheck.values import Value, to_units


class Cell:
    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value


class Variables:
    """Declared ones come first, in the saved order, so compiled code finds them by index.

    When a run is handed over to machine code, `jit/stores.py` takes the place of each of these.
    """

    __slots__ = ("cell_keys", "cells", "list_keys", "lists")

    def __init__(
        self,
        cell_keys: list[tuple[str | None, str]],
        cells: list[Cell],
        list_keys: list[tuple[str | None, str]],
        lists: list[list[Value]],
    ) -> None:
        self.cell_keys = cell_keys
        self.cells = cells
        self.list_keys = list_keys
        self.lists = lists

    @staticmethod
    def saved_in(sprite: Sprite) -> Variables:
        return Variables(
            [(each.id, each.name) for each in sprite.variables],
            [Cell(each.value) for each in sprite.variables],
            [(each.id, each.name) for each in sprite.lists],
            [list(each.items) for each in sprite.lists],
        )

    def copy(self) -> Variables:
        return Variables(
            self.cell_keys.copy(),
            [Cell(cell.value) for cell in self.cells],
            self.list_keys.copy(),
            [items.copy() for items in self.lists],
        )

    def named(self, name: str) -> Cell | None:
        for slot, (_, own_name) in enumerate(self.cell_keys):
            if own_name == name:
                return self.cells[slot]
        return None

    def assign(self, name: str, value: Value) -> None:
        """From outside the project, so `value` may be an `int` or ordinary text."""
        if cell := self.named(name):
            value = float(value) if type(value) is int else value
            cell.value = to_units(value) if isinstance(value, str) else value

    def cell_or_new(self, stage: Variables, id: str | None, name: str) -> Cell:
        if found := find(id, name, self.cell_keys, stage.cell_keys):
            return (stage if found.on_stage else self).cells[found.slot]
        self.cell_keys.append((id, name))
        self.cells.append(Cell(0.0))
        return self.cells[-1]

    def list_or_new(self, stage: Variables, id: str | None, name: str) -> list[Value]:
        if found := find(id, name, self.list_keys, stage.list_keys):
            return (stage if found.on_stage else self).lists[found.slot]
        self.list_keys.append((id, name))
        self.lists.append([])
        return self.lists[-1]

    def values_by_name(self) -> dict[str, Value]:
        return {key[1]: cell.value for key, cell in zip(self.cell_keys, self.cells, strict=True)}

    def lists_by_name(self) -> dict[str, list[Value]]:
        return {key[1]: items.copy() for key, items in zip(self.list_keys, self.lists, strict=True)}
