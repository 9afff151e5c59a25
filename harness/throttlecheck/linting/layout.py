"""Estimates where scripts lie in the editor's workspace, erring on the large side."""

from typing import Any, NamedTuple

from throttlecheck.project.model import Block, Sprite
from throttlecheck.values import to_text

_ROW, _HAT, _ARM, _INDENT, _GAP = 48, 24, 32, 16, 30
_REPORTER_RIM = 8
_LETTER = 11
_WORDS = {"stack": 190, "reporter": 130, "operator": 60, "plain": 40}
_PLAIN = ("data_variable", "data_listcontents", "argument_")


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlaps(self, other: Area) -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height


def _saved_area(saved: dict[str, Any], width: float = 200, height: float = 200) -> Area:
    defaults = {"x": 0, "y": 0, "width": width, "height": height}
    return Area(
        *(
            saved[key] if type(saved.get(key)) in (int, float) else usual
            for key, usual in defaults.items()
        )
    )


class Layout:
    def __init__(self, sprite: Sprite, saved: dict[str, Any]) -> None:
        self._sprite = sprite
        self._rows: dict[str, Area] = {}
        self._taken = [
            _saved_area(each) for each in saved["comments"].values() if isinstance(each, dict)
        ]
        for top in sprite.scripts:
            block = saved["blocks"].get(top.id)
            if isinstance(block, list):
                block = dict(zip(("x", "y"), block[3:], strict=False))
            self._place_script(top, *_saved_area(block or {})[:2])

    def _place_script(self, top: Block, x: float, y: float) -> None:
        pending: list[tuple[str | None, float] | None] = [(top.id, x)]
        y -= _HAT
        while pending:
            entry = pending.pop()
            block = self._sprite.blocks.get(entry[0] or "") if entry else None
            if entry is None or block is None:
                y += _ARM * (entry is None)
                continue
            width, depth = self._size(block)
            row = Area(entry[1], y, width, _ROW + _REPORTER_RIM * depth + _HAT * (block is top))
            self._rows[block.id] = row
            self._taken.append(row)
            y += row.height
            pending.append((block.next, row.x))
            for name in sorted(block.inputs, reverse=True):
                if name.startswith("SUBSTACK"):
                    pending += [None, (block.inputs[name], row.x + _INDENT)]

    def _size(self, outer: Block) -> tuple[float, int]:
        """The width of one row, and how deep its reporters nest."""
        width, deepest, pending = 0, 0, [(outer, 0)]
        while pending:
            block, depth = pending.pop()
            if block.shadow or block.opcode.startswith(_PLAIN):
                kind = "plain"
            else:
                kind = (
                    "stack"
                    if not depth
                    else "operator"
                    if "operator_" in block.opcode
                    else "reporter"
                )
                deepest = max(deepest, depth)
            labels = [to_text(field.value) for field in block.fields.values()]
            labels += [block.signature.code] if block.signature else []
            width += _WORDS[kind] + _LETTER * sum(min(len(label), 60) for label in labels)
            held = (
                self._sprite.input(block, name) for name in block.inputs if "SUBSTACK" not in name
            )
            pending += [(inner, depth + 1) for inner in held if inner]
        return width, deepest

    def take_room_beside(self, block_id: str, width: float, height: float) -> Area:
        """The nearest free place to the right of the block."""
        row = self._rows.get(block_id, Area(0, 0, 0, 0))
        area = Area(row.x + row.width + _GAP, row.y, width, height)
        for other in sorted(self._taken):
            if area.overlaps(other):
                area = area._replace(x=other.x + other.width + _GAP)
        self._taken.append(area)
        return area
