"""A sprite's blocks in the form that scratch-vm gives them, which some Whisker tests read."""

from typing import Any

from throttlecheck.project.blocks import COMPACT_BLOCKS
from throttlecheck.project.saved import members, safe_id

_VARIABLE_TYPES = {"BROADCAST_OPTION": "broadcast_msg", "VARIABLE": "", "LIST": "list"}
_ONLY_SHADOW, _NO_SHADOW = 1, 2


def _field(name: str, saved: list[Any]) -> dict[str, Any]:
    field = {"name": name, **dict(zip(("value", "id"), saved, strict=False))}
    if name in _VARIABLE_TYPES:
        field["variableType"] = _VARIABLE_TYPES[name]
        if isinstance(field.get("id"), str):
            field["id"] = safe_id(field["id"])
    return field


def vm_blocks(saved_blocks: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By id, in the VM's order. Its ids for the short lists are random, and ours are counted."""
    full: dict[str, dict[str, Any]] = {}
    compact: dict[str, dict[str, Any]] = {}

    def expanded(saved: Any, parent: str | None, is_shadow: bool) -> Any:
        if not isinstance(saved, list):
            return saved
        opcode, name = COMPACT_BLOCKS[saved[0]]
        block_id = f"#{len(compact)}"
        while block_id in saved_blocks:
            block_id += "#"
        block = compact[block_id] = {
            **{"id": block_id, "next": None, "parent": parent, "shadow": is_shadow},
            **{"inputs": {}, "opcode": opcode, "fields": {name: _field(name, saved[1:3])}},
        }
        if name not in _VARIABLE_TYPES or name == "BROADCAST_OPTION":
            block["topLevel"] = False
        elif len(saved) > 4:
            block |= {"topLevel": True, "x": saved[3], "y": saved[4]}
        return block_id

    def as_input(name: str, saved: list[Any], parent: str) -> dict[str, Any]:
        kind, first, second = [*saved, None, None, None][:3]
        held = shadow = expanded(first, parent, kind == _ONLY_SHADOW)
        if kind != _ONLY_SHADOW:
            shadow = None if kind == _NO_SHADOW else expanded(second, parent, True)
        return {"name": name, "block": held, "shadow": shadow}

    for block_id, saved in members(saved_blocks):
        if isinstance(saved, list):
            expanded(saved, None, False)
            continue
        inputs, fields = (members(saved.get(part) or {}) for part in ("inputs", "fields"))
        full[block_id] = saved | {
            "id": block_id,
            "inputs": {name: as_input(name, each, block_id) for name, each in inputs},
            "fields": {name: _field(name, each) for name, each in fields},
        }
    return full | compact
