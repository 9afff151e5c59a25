"""A sprite's custom blocks, and who calls whom."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from throttlecheck.compiler.graphs import reachable
from throttlecheck.compiler.opcodes import DEFINITION, OPS, PROTOTYPE
from throttlecheck.project.model import Block, Signature, Sprite


class Procedure:
    def __init__(
        self, table: Procedures, number: int, definition: Block, signature: Signature, warp: bool
    ) -> None:
        self._table = table
        self.sprite = table.sprite
        self.number = number
        self.definition = definition
        self.signature = signature
        self.warp = warp

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self.sprite.walk(self.definition.next))

    @cached_property
    def callees(self) -> set[Procedure]:
        return {callee for block in self.blocks if (callee := self._table.called_by(block))}

    @cached_property
    def reaches(self) -> set[Procedure]:
        """Everything that it can call, however indirectly."""
        return reachable(self, lambda procedure: procedure.callees)

    @property
    def is_recursive(self) -> bool:
        return self in self.reaches

    @cached_property
    def tracks_calls(self) -> bool:
        """Whether it is on a cycle of calls where the editor yields at a repeated call."""
        return any(not other.warp and self in other.reaches for other in self.reaches)

    @cached_property
    def _parks_itself(self) -> bool:
        return any(OPS[block.opcode].parks for block in self.blocks if block.opcode in OPS)

    @cached_property
    def can_park(self) -> bool:
        return self._parks_itself or any(other._parks_itself for other in self.reaches)

    @cached_property
    def can_yield(self) -> bool:
        ops = [OPS[block.opcode] for block in self.blocks if block.opcode in OPS]
        return bool(self.callees) or any(op.waits or op.loops for op in ops)

    @cached_property
    def can_stop_early(self) -> bool:
        return any(block.opcode == "control_stop" for block in self.blocks)


class Procedures:
    def __init__(self, sprite: Sprite) -> None:
        self.sprite = sprite
        # Where a name is defined twice, the editor takes the first of each part.
        signatures: dict[str, Signature] = {}
        for block in sprite.blocks.values():
            if block.opcode == PROTOTYPE and block.signature:
                signatures.setdefault(block.signature.code, block.signature)
        self._by_code: dict[str, Procedure] = {}
        for block in sprite.blocks.values():
            prototype = sprite.input(block, "custom_block") if block.opcode == DEFINITION else None
            own = prototype.signature if prototype else None
            if own and own.code in signatures and own.code not in self._by_code:
                self._by_code[own.code] = Procedure(
                    self, len(self._by_code), block, signatures[own.code], own.warp
                )

    def __iter__(self) -> Iterator[Procedure]:
        return iter(self._by_code.values())

    def reached_from(self, blocks: Iterable[Block]) -> list[Procedure]:
        """Every custom block that `blocks` can call, however indirectly."""
        called = {callee for block in blocks if (callee := self.called_by(block))}
        reached = called.union(*(callee.reaches for callee in called))
        return sorted(reached, key=lambda procedure: procedure.number)

    def called_by(self, block: Block) -> Procedure | None:
        if block.opcode == "procedures_call" and block.signature:
            return self._by_code.get(block.signature.code)
        return None
