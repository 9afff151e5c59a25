"""Finds the reporters that sit in more than one input.

The editor never saves these, but programs that write projects do. `engine/shared.py` runs them.
"""

from collections import Counter
from collections.abc import Iterator

from throttlecheck.compiler.opcodes import OPS
from throttlecheck.project.model import Block, Sprite

_MENUS_THAT_RUN = ("sound_sounds_menu",)


def held_by(sprite: Sprite, block: Block) -> Iterator[tuple[str, Block]]:
    """The inputs whose blocks are evaluated, which plain menus and typed values are not."""
    for name in block.inputs:
        held = None if name.startswith("SUBSTACK") else sprite.input(block, name)
        if held and (held.opcode in OPS or held.opcode in _MENUS_THAT_RUN):
            yield name, held


def shared_reporters(sprite: Sprite) -> frozenset[str]:
    every = [held for block in sprite.blocks.values() for held in block.inputs.values()]
    if len(every) == len(set(every)):
        return frozenset()
    uses = Counter(
        held.id for block in sprite.blocks.values() for _, held in held_by(sprite, block)
    )
    return frozenset(block_id for block_id, count in uses.items() if count > 1)
