"""A project as the editor holds it once loaded.

Names are ordinary text. Values, those of block fields included, follow `values.py`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from throttlecheck.behaviours import Behaviour
from throttlecheck.project.archive import Archive
from throttlecheck.values import Value


class Field(NamedTuple):
    value: Value
    id: str | None = None


class Signature(NamedTuple):
    """What a custom block's prototype or call says about it."""

    code: str
    argument_ids: tuple[str, ...]
    argument_names: tuple[str, ...]
    argument_defaults: tuple[Value, ...]
    warp: bool


class Block(NamedTuple):
    id: str
    opcode: str
    fields: Mapping[str, Field]
    inputs: Mapping[str, str]
    """The id of the block in each input, in the order that the editor evaluates them."""
    next: str | None = None
    shadow: bool = False
    signature: Signature | None = None


class Costume(NamedTuple):
    name: str
    asset: str
    is_vector: bool
    resolution: float
    center: tuple[float, float] | None


class Sound(NamedTuple):
    name: str
    asset: str


class Variable(NamedTuple):
    id: str
    name: str
    value: Value


class ListVariable(NamedTuple):
    id: str
    name: str
    items: tuple[Value, ...]


class Monitor(NamedTuple):
    id: str
    opcode: str
    sprite: str | None
    variable_name: str | None
    visible: bool
    slider: SavedSlider | None
    arguments: Mapping[str, Value]


class SavedSlider(NamedTuple):
    x: float
    """Pixels from the stage's left to the monitor's."""
    y: float
    low: float
    high: float
    step: float


@dataclass(frozen=True, eq=False)
class Sprite:
    """A sprite or the stage, as saved."""

    name: str
    is_stage: bool
    blocks: Mapping[str, Block]
    scripts: tuple[Block, ...]
    """The top block of every script, loose ones included."""
    variables: tuple[Variable, ...]
    lists: tuple[ListVariable, ...]
    costumes: tuple[Costume, ...]
    sounds: tuple[Sound, ...]
    x: float
    y: float
    direction: float
    size: float
    costume: int
    visible: bool
    draggable: bool
    rotation_style: str
    volume: float
    layer: float

    def stack(self, first: str | None) -> Iterator[Block]:
        """The blocks from `first` downwards."""
        while first is not None and (block := self.blocks.get(first)):
            yield block
            first = block.next

    def input(self, block: Block, name: str) -> Block | None:
        held = block.inputs.get(name)
        return None if held is None else self.blocks.get(held)

    def constant(self, block: Block, name: str) -> Value:
        """What is typed or chosen in an input or field; None if a reporter covers it."""
        held = self.input(block, name)
        if held is None:
            return block.fields[name].value if name in block.fields else None
        return next(iter(held.fields.values())).value if held.shadow and held.fields else None

    def walk(self, first: str | None) -> Iterator[Block]:
        """The blocks from `first` downwards, and all that they hold."""
        pending = [first]
        while pending:
            first = pending.pop()
            while first is not None and (block := self.blocks.get(first)):
                yield block
                pending += block.inputs.values()
                first = block.next


@dataclass(frozen=True, eq=False)
class Project:
    sprites: tuple[Sprite, ...]
    """The stage comes first."""
    broadcasts: Mapping[str, str]
    """Message names by id."""
    monitors: tuple[Monitor, ...]
    tempo: float
    opcodes: frozenset[str]
    archive: Archive
    turbowarp_settings: tuple[str, ...]
    behaviour: Behaviour
    """Of the release that loaded it."""

    @property
    def stage(self) -> Sprite:
        return self.sprites[0]
