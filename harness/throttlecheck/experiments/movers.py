"""The sprites that would end frames, were they not hidden."""

from collections.abc import Collection

from throttlecheck.compiler.opcodes import OPS
from throttlecheck.experiments.bodies import loop_bodies
from throttlecheck.project.model import Project


def hidden_movers(
    project: Project, ran: Collection[tuple[str, str]], showing: Collection[str]
) -> list[str]:
    """Those not among `showing` that ran a motion or looks block inside a loop."""
    movers = (
        sprite.name
        for sprite, body in loop_bodies(project)
        if sprite.name not in showing and not sprite.is_stage
        for block in body
        if (sprite.name, block.id) in ran and block.opcode.startswith(("motion_", "looks_"))
        if block.opcode in OPS and OPS[block.opcode].redraws
    )
    return list(dict.fromkeys(movers))
