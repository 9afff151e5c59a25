"""Which part of the state a block writes."""

from collections.abc import Iterator
from typing import NamedTuple

from throttlecheck.compiler.opcodes import WRITES
from throttlecheck.project.model import Block, Field, Project, Sprite
from throttlecheck.project.scope import find
from throttlecheck.values import from_units, to_text

_KINDS = {
    opcode: [kind for kind, opcodes in WRITES.items() if opcode in opcodes]
    for group in WRITES.values()
    for opcode in group
}
_ONE_AXIS = {
    "motion_changexby": "x",
    "motion_setx": "x",
    "motion_changeyby": "y",
    "motion_sety": "y",
}
RELATIVE = {
    *("data_changevariableby", "data_addtolist", "data_insertatlist", "data_deleteoflist"),
    *("motion_movesteps", "motion_changexby", "motion_changeyby", "motion_turnright"),
    *("motion_turnleft", "looks_changesizeby", "looks_nextcostume", "looks_nextbackdrop"),
    "control_create_clone_of",
}
"""The blocks that build on the value that they write."""


class Part(NamedTuple):
    """A part of the state, with a sprite and its clones taken together."""

    sprite: str
    kind: str
    name: str = ""
    """For a variable or a list; or `x` or `y` for one axis of a position."""


def data_part(project: Project, sprite: Sprite, block: Block, kind: str) -> Part:
    """The variable or list that the block's field names."""
    field = block.fields.get(kind.upper(), Field(None))
    name = from_units(to_text(field.value))
    own, shared = (
        each.variables if kind == "variable" else each.lists for each in (sprite, project.stage)
    )
    place = find(field.id, name, own, shared)
    if place is None:
        return Part(sprite.name, kind, name)
    owner, scope = (project.stage, shared) if place.on_stage else (sprite, own)
    return Part(owner.name, kind, scope[place.slot].name)


def parts_written(project: Project, sprite: Sprite, block: Block) -> Iterator[Part]:
    for kind in _KINDS.get(block.opcode, ()):
        if kind in ("variable", "list"):
            yield data_part(project, sprite, block, kind)
        elif kind == "backdrop":
            yield Part(project.stage.name, "costume")
        else:
            other = sprite.constant(block, "CLONE_OPTION")
            yield Part(
                sprite.name if other in (None, "_myself_") else from_units(to_text(other)), kind
            )


def values_written(project: Project, sprite: Sprite, block: Block) -> Iterator[Part]:
    """As `parts_written`, but with a position as its axes."""
    for part in parts_written(project, sprite, block):
        names = _ONE_AXIS.get(block.opcode, "xy") if part.kind == "position" else [part.name]
        yield from (part._replace(name=name) for name in names)
