"""A sprite's scripts, as a rule or a program reads them."""

from collections.abc import Iterator

from throttlecheck.compiler.opcodes import DEFINITION, HATS, OPS
from throttlecheck.project import model
from throttlecheck.values import Value, from_units, to_text


def _text(value: Value) -> str:
    return "" if value is None else from_units(to_text(value))


class Block:
    """One block as saved."""

    def __init__(self, sprite: model.Sprite, block: model.Block) -> None:
        self._sprite, self._block = sprite, block
        self.id, self.opcode = block.id, block.opcode

    def __repr__(self) -> str:
        return f"<{self.opcode}>"

    @property
    def inputs(self) -> dict[str, str | Block | list[Block]]:
        """By Scratch's names: the text of a slot or a menu, a reporter, or a branch's blocks.

        A custom block's name is under `NAME`, and its arguments under their own names.
        """
        sprite, block = self._sprite, self._block
        if block.opcode == DEFINITION:
            prototype = sprite.input(block, "custom_block")
            return {"NAME": prototype.signature.code} if prototype and prototype.signature else {}
        found: dict[str, str | Block | list[Block]] = {
            name: _text(field.value) for name, field in block.fields.items()
        }
        names: dict[str, str] = {}
        if block.signature:
            found["NAME"], names = block.signature.code, self._argument_names(block.signature)
        for name, first in block.inputs.items():
            if name.startswith("SUBSTACK"):
                found[name] = [Block(sprite, each) for each in sprite.stack(first)]
            elif held := sprite.input(block, name):
                is_slot = held.opcode not in OPS and len(held.fields) == 1 and not held.inputs
                value = _text(*(each.value for each in held.fields.values())) if is_slot else None
                found[names.get(name, name)] = Block(sprite, held) if value is None else value
        return found

    def _argument_names(self, call: model.Signature) -> dict[str, str]:
        """By id. Only the definition has them."""
        for each in self._sprite.blocks.values():
            if (
                each.signature
                and each.signature.code == call.code
                and each.signature.argument_names
            ):
                pairs = each.signature.argument_ids, each.signature.argument_names
                return dict(zip(*pairs, strict=False))
        return {}


class Script(list[Block]):
    """A stack of blocks, from its top."""

    @property
    def has_hat(self) -> bool:
        """Without one it lies loose, and never runs."""
        return self[0].opcode in (*HATS, DEFINITION)

    def walk(self) -> Iterator[Block]:
        """All of its blocks in reading order, with those in branches and the reporters."""
        pending = self[::-1]
        while pending:
            yield (block := pending.pop())
            for held in reversed(block.inputs.values()):
                if not isinstance(held, str):
                    pending += held[::-1] if isinstance(held, list) else [held]


def scripts_of(sprite: model.Sprite) -> list[Script]:
    return [Script(Block(sprite, each) for each in sprite.stack(top.id)) for top in sprite.scripts]
