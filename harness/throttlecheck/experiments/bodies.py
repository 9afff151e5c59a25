"""What a project's loops hold."""

from collections.abc import Iterable, Iterator

from throttlecheck.compiler.loops import is_loop
from throttlecheck.compiler.opcodes import OPS
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.project.model import Block, Project, Sprite

_RANDOM_CHOICES = ("_random_", "random", "random backdrop")


def with_calls(procedures: Procedures, first: str | None) -> list[Block]:
    """The blocks from `first` downwards, and those of the custom blocks that they can call."""
    own = list(procedures.sprite.walk(first))
    return own + [block for each in procedures.reached_from(own) for block in each.blocks]


def loop_bodies(project: Project) -> Iterator[tuple[Sprite, list[Block]]]:
    for sprite in project.sprites:
        procedures = Procedures(sprite)
        for loop in filter(is_loop, sprite.blocks.values()):
            yield sprite, with_calls(procedures, loop.inputs.get("SUBSTACK"))


def draws_or_waits(blocks: Iterable[Block]) -> bool:
    ops = (OPS.get(block.opcode) for block in blocks)
    return any(op and (op.redraws or (op.waits and not op.polls)) for op in ops)


def picks_at_random(sprite: Sprite, block: Block) -> bool:
    inputs = (held for name, held in block.inputs.items() if not name.startswith("SUBSTACK"))
    return any(
        inner.opcode == "operator_random"
        or any(field.value in _RANDOM_CHOICES for field in inner.fields.values())
        for held in inputs
        for inner in sprite.walk(held)
    )
