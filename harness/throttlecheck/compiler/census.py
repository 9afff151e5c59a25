"""Counts a project's blocks: how many ran, and which the engine does not know."""

from collections.abc import Collection, Iterator

from throttlecheck.compiler.opcodes import DEFINITION, HATS, OPS, PROTOTYPE
from throttlecheck.project.model import Block, Project, Sprite


def _stack_blocks(sprite: Sprite) -> Iterator[Block]:
    """Those under a hat or a definition. Loose ones can never run."""
    pending = [top.next for top in sprite.scripts if top.opcode in HATS or top.opcode == DEFINITION]
    while pending:
        for block in sprite.stack(pending.pop()):
            yield block
            pending += [held for name, held in block.inputs.items() if name.startswith("SUBSTACK")]


def _with_reporters(sprite: Sprite, block: Block) -> int:
    inputs = [held for name, held in block.inputs.items() if not name.startswith("SUBSTACK")]
    return 1 + sum(inner.opcode in OPS for held in inputs for inner in sprite.walk(held))


def block_weights(project: Project) -> dict[tuple[str, str], int]:
    """For each stack block that could run, how many blocks it counts for, with its reporters."""
    return {
        (sprite.name, block.id): _with_reporters(sprite, block)
        for sprite in project.sprites
        for block in _stack_blocks(sprite)
        if block.opcode in OPS
    }


def coverage(project: Project, ran: Collection[tuple[str, str]]) -> tuple[int, int]:
    """How many blocks ran, and how many could."""
    weights = block_weights(project)
    return sum(weight for key, weight in weights.items() if key in ran), sum(weights.values())


def unknown_opcodes(project: Project) -> list[str]:
    known = {*OPS, *HATS, DEFINITION, PROTOTYPE}
    blocks = [block for sprite in project.sprites for block in sprite.blocks.values()]
    used = {block.opcode for block in blocks if not block.shadow}
    return sorted(each for each in used if each not in known or project.behaviour.lacks(each))


def opcodes_reached(project: Project, ran: Collection[tuple[str, str]]) -> set[str]:
    """The stack blocks that ran, with their reporters; and every hat that is over some block."""
    reached = set()
    for sprite in project.sprites:
        for block in sprite.blocks.values():
            if (sprite.name, block.id) in ran:
                held = (each for name, each in block.inputs.items() if "SUBSTACK" not in name)
                reached.add(block.opcode)
                reached.update(inner.opcode for first in held for inner in sprite.walk(first))
        # Nothing but its name tells an unknown hat from a loose block.
        tops = (top.opcode for top in sprite.scripts if top.next)
        reached.update(opcode for opcode in tops if "when" in opcode.lower())
    return reached


def custom_reporters(project: Project) -> bool:
    """Whether a custom block sits in an input, as only TurboWarp allows."""
    return any(
        (held := sprite.input(block, name)) is not None and held.opcode == "procedures_call"
        for sprite in project.sprites
        for block in sprite.blocks.values()
        for name in block.inputs
        if not name.startswith("SUBSTACK")
    )
