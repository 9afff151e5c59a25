"""Reads one sprite's blocks."""

import json
from typing import Any

from throttlecheck import limits
from throttlecheck.errors import LimitError, ProjectError
from throttlecheck.project.model import Block, Field, Signature
from throttlecheck.project.saved import expect, members, optional, safe_id, scalar
from throttlecheck.values import from_units, to_text

# The kinds of block that project.json writes as a short list: opcode and field.
COMPACT_BLOCKS = {
    4.0: ("math_number", "NUM"),
    5.0: ("math_positive_number", "NUM"),
    6.0: ("math_whole_number", "NUM"),
    7.0: ("math_integer", "NUM"),
    8.0: ("math_angle", "NUM"),
    9.0: ("colour_picker", "COLOUR"),
    10.0: ("text", "TEXT"),
    11.0: ("event_broadcast_menu", "BROADCAST_OPTION"),
    12.0: ("data_variable", "VARIABLE"),
    13.0: ("data_listcontents", "LIST"),
}
_NO_MEMBERS: dict[str, Any] = {}
_REPORTERS = ("data_variable", "data_listcontents")


class BlockReader:
    def __init__(self, saved_blocks: dict[str, Any], mends_shadows: bool) -> None:
        self._mends_shadows = mends_shadows
        self.blocks: dict[str, Block] = {}
        self.scripts: list[Block] = []
        self._saved = saved_blocks
        for block_id, saved in members(saved_blocks):
            try:
                self._read(block_id, saved)
            except ProjectError as error:
                raise ProjectError(f"block {block_id!r}: {error}") from None
        self._check_shape()

    def _read(self, block_id: str, saved: Any) -> None:
        if isinstance(saved, list):
            self.scripts.append(self._read_compact(block_id, saved))
            return
        expect(saved, dict, "it")
        opcode = expect(saved.get("opcode"), str, "opcode")
        fields = optional(saved, "fields", _NO_MEMBERS)
        block = self.blocks[block_id] = Block(
            block_id,
            opcode,
            {name: _field(name, field) for name, field in members(fields)} if fields else {},
            self._read_inputs(opcode, optional(saved, "inputs", {})),
            optional(saved, "next", "") or None,
            optional(saved, "shadow", False),
            _signature(saved) if opcode in ("procedures_call", "procedures_prototype") else None,
        )
        if saved.get("topLevel"):
            self.scripts.append(block)

    def _read_inputs(self, opcode: str, saved_inputs: dict[str, Any]) -> dict[str, str]:
        inputs = {}
        for name, saved in members(saved_inputs):
            # After the kind come the block in the input and the shadow that it may cover.
            if type(saved) is not list:
                expect(saved, list, f"input {name}")
            held = list(map(self._held, saved[1:3]))
            if self._mends_shadows and held and self._has_lost_shadow(saved, held):
                held[0] = self._held(self._value_like(opcode, name))
            if held and held[0]:
                inputs[name] = held[0]
        return inputs

    def _has_lost_shadow(self, saved: list[Any], held: list[str | None]) -> bool:
        """Whether the input names a shadow, and neither that nor any block over it is there."""
        if held[0] in self.blocks or held[0] in self._saved:
            return False
        shadow = held[0] if saved[0] == 1 else held[-1] if saved[0] == 3 else None
        return bool(shadow) and shadow not in self.blocks and shadow not in self._saved

    def _value_like(self, opcode: str, name: str) -> list[Any]:
        """What the first block of the same kind has typed there, or else empty text."""
        for _, peer in members(self._saved):
            if isinstance(peer, dict) and peer.get("opcode") == opcode:
                match optional(peer, "inputs", dict[str, Any]()).get(name):
                    case [1, list(value)] | [3, _, list(value)]:
                        return value
        return [10.0, ""]

    def _held(self, saved: Any) -> str | None:
        if saved is None or type(saved) is str:
            return saved
        if not isinstance(saved, list):
            return expect(saved, str, "a block id")
        block_id = f"#{len(self.blocks)}"
        while block_id in self._saved:
            block_id += "#"
        return self._read_compact(block_id, saved).id

    def _read_compact(self, block_id: str, saved: list[Any]) -> Block:
        if not saved or not isinstance(saved[0], float) or saved[0] not in COMPACT_BLOCKS:
            raise ProjectError(f"{saved!r:.40} is no kind of value that Scratch knows")
        opcode, name = COMPACT_BLOCKS[saved[0]]
        # The kinds of number differ only in what the editor lets one type.
        opcode = "math_number" if name == "NUM" else opcode
        fields = {name: _field(name, saved[1:3])}
        is_shadow = opcode not in _REPORTERS
        block = self.blocks[block_id] = Block(block_id, opcode, fields, {}, None, is_shadow)
        return block

    def _check_shape(self) -> None:
        """Refuses scripts that would take for ever to walk, so that nothing later has to."""
        count = 0
        pending: list[tuple[str | None, int]] = [(block.id, 0) for block in self.scripts]
        while pending:
            block_id, depth = pending.pop()
            if depth > limits.NESTING:
                raise LimitError(
                    f"block {block_id!r} holds itself, or is nested over {limits.NESTING:,} deep"
                )
            above = set()
            while block_id is not None and (block := self.blocks.get(block_id)):
                if block_id in above:
                    raise ProjectError(f"block {block_id!r} comes after itself")
                above.add(block_id)
                count += not block.shadow or bool(block.inputs)
                if count > limits.BLOCKS:
                    raise LimitError(f"it has over {limits.BLOCKS:,} blocks")
                for held in block.inputs.values():
                    pending.append((held, depth + 1))
                block_id = block.next


def _field(name: str, saved: object) -> Field:
    parts = saved if type(saved) is list else expect(saved, list, f"field {name}")
    value, saved_id = parts if len(parts) == 2 else [*parts, None, None][:2]
    return Field(scalar(value, name), safe_id(saved_id) if isinstance(saved_id, str) else None)


def _signature(saved: dict[str, Any]) -> Signature:
    mutation: dict[str, Any] = optional(saved, "mutation", {})
    warp = mutation.get("warp")
    if warp is not None and not isinstance(warp, bool) and warp not in ("true", "false", "null"):
        raise ProjectError(f"warp must be true or false, not {warp!r:.40}")
    ids = tuple(from_units(to_text(each)) for each in _encoded_list(mutation, "argumentids"))
    return Signature(
        optional(mutation, "proccode", ""),
        ids,
        tuple(map(to_text, _encoded_list(mutation, "argumentnames")))[: len(ids)],
        tuple(
            0.0 if default is None else default
            for default in _encoded_list(mutation, "argumentdefaults")
        ),
        warp in (True, "true"),
    )


def _encoded_list(mutation: dict[str, Any], key: str) -> list[Any]:
    try:
        items = json.loads(optional(mutation, key, "[]"), parse_int=float)
    except (ValueError, RecursionError) as error:
        raise ProjectError(f"{key} is not JSON: {error}") from None
    return [scalar(item, key) for item in expect(items, list, key)]
