"""Which parts of the state the blocks read, and what for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from throttlecheck.compiler.writes import Part, data_part, parts_written
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.values import from_units, to_text

_POSES = (
    ("motion_xposition", "x position", "position", "x"),
    ("motion_yposition", "y position", "position", "y"),
    ("motion_direction", "direction", "direction", ""),
    ("looks_size", "size", "size", ""),
    ("looks_costumenumbername", "costume #", "costume", ""),
)
"""A reporter, the same in the menu of `of`, and the part's kind and name."""
_POSE_READERS = {opcode: part for opcode, _, *part in _POSES}
_PROPERTIES = {name: part for _, name, *part in _POSES} | {"costume name": ["costume", ""]}
_POSE_KINDS = {kind for _, _, kind, _ in _POSES}
_SPRITE_MENUS = ("TO", "TOWARDS", "DISTANCETOMENU", "CLONE_OPTION")
_ABOUT_ITSELF = (
    *("sensing_distanceto", "sensing_touchingobject", "sensing_touchingcolor"),
    "sensing_coloristouchingcolor",
)
"""These answer from their own sprite's pose. A hidden one still touches the edge and colours."""


def _reporters(sprite: Sprite, block: Block) -> Iterator[Block]:
    held = (each for name, each in block.inputs.items() if not name.startswith("SUBSTACK"))
    return (each for first in held for each in sprite.walk(first))


def _name_in(sprite: Sprite, block: Block, slot: str) -> str:
    return from_units(to_text(sprite.constant(block, slot)))


def read_by(project: Project, sprite: Sprite, block: Block) -> Iterator[Part]:
    """What the reporters in a block's inputs read."""
    for inner in _reporters(sprite, block):
        if inner.opcode == "data_variable":
            yield data_part(project, sprite, inner, "variable")
        elif "LIST" in inner.fields:
            yield data_part(project, sprite, inner, "list")
        elif inner.opcode in _POSE_READERS:
            yield Part(sprite.name, *_POSE_READERS[inner.opcode])
        elif inner.opcode.startswith("argument_reporter"):
            yield Part(sprite.name, "argument", to_text(sprite.constant(inner, "VALUE")))
        elif inner.opcode == "sensing_of":
            owner, name = (_name_in(sprite, inner, each) for each in ("OBJECT", "PROPERTY"))
            owner = project.stage.name if owner == "_stage_" else owner
            yield Part(owner, *_PROPERTIES.get(name, ("variable", name)))


def _poses_used(project: Project, sprite: Sprite, block: Block) -> Iterator[str]:
    """The sprites whose place a block depends on, though it has no reporter for it."""
    if block.opcode in _ABOUT_ITSELF and not _touches_a_sprite(sprite, block):
        yield sprite.name
    for slot in (each for each in _SPRITE_MENUS if each in block.inputs):
        if block.opcode == "operator_random":
            return
        if sprite.constant(block, slot) is None:
            yield from (each.name for each in project.sprites)
        name = _name_in(sprite, block, slot)
        yield sprite.name if name == "_myself_" else name


def _touches_a_sprite(sprite: Sprite, block: Block) -> bool:
    name = sprite.constant(block, "TOUCHINGOBJECTMENU")
    return name is not None and name not in ("_edge_", "_mouse_")


class Readers(NamedTuple):
    by_part: Mapping[Part, set[str]]
    """The sprites whose blocks depend on it. A whole pose is one part, of the kind `pose`."""
    steering: frozenset[Part]
    """The variables and lists that go into a pose, as a speed or a scroll does."""

    def of(self, part: Part) -> set[str]:
        return self.by_part.get(_whole(part), set())


def _whole(part: Part) -> Part:
    return Part(part.sprite, "pose") if part.kind in _POSE_KINDS else part


@lru_cache(maxsize=1)
def readers_of(project: Project) -> Readers:
    readers, steering = defaultdict(set), set[Part]()
    for sprite in project.sprites:
        for block in (each for top in sprite.scripts if top.next for each in sprite.walk(top.id)):
            read = set(read_by(project, sprite, block))
            poses = (Part(name, "pose") for name in _poses_used(project, sprite, block))
            for part in (*map(_whole, read), *poses):
                readers[part].add(sprite.name)
            if read and any(p.kind in _POSE_KINDS for p in parts_written(project, sprite, block)):
                steering |= read
    return Readers(readers, frozenset(steering))
