"""Names a project's loops, as `--unthrottle` takes them."""

from collections import Counter
from collections.abc import Iterator

from throttlecheck.compiler.opcodes import OPS
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.project.model import Block, Project, Sprite


def is_loop(block: Block) -> bool:
    return block.opcode in OPS and OPS[block.opcode].loops


def _repeating(sprite: Sprite) -> Iterator[Block]:
    """Loops first, so that a sprite's only loop is number 1. Then what can repeat without a loop:
    custom blocks that call themselves, and receivers, which can lie on a cycle of broadcasts."""
    procedures = Procedures(sprite)
    unrefreshed = {each.definition.id for each in procedures if each.warp}
    tops = [top for top in sprite.scripts if top.id not in unrefreshed]
    yield from (block for top in tops for block in sprite.walk(top.id) if is_loop(block))
    yield from (each.definition for each in procedures if each.is_recursive and not each.warp)
    yield from (top for top in tops if top.opcode == "event_whenbroadcastreceived")


def loop_names(project: Project) -> dict[tuple[str, str], str]:
    """Such as `Cat:2`, by sprite name and block id. An id would be awkward to type in a shell."""
    keys = dict.fromkeys(
        (sprite.name, block.id) for sprite in project.sprites for block in _repeating(sprite)
    )
    names, seen = {}, Counter[str]()
    for sprite_name, block in keys:
        seen[sprite_name] += 1
        names[sprite_name, block] = f"{sprite_name}:{seen[sprite_name]}"
    return names
