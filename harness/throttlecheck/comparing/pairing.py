"""Works out which of NEW's sprites, variables and other named things are which of OLD's."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from throttlecheck.compiler.opcodes import DEFINITION, HATS
from throttlecheck.project.model import Block, Field, Project, Signature, Sprite
from throttlecheck.project.scope import find
from throttlecheck.values import from_units, to_text

type Clues = Sequence[Hashable]
"""Ways to recognise a thing, the surest first. One that is empty or None says nothing."""
DATA = {"VARIABLE": "variables", "LIST": "lists"}
"""The member of a sprite that declares what each field names."""
MESSAGE = "BROADCAST_OPTION"
_TYPED = ("text", "math_number")


def paired(olds: Sequence[Clues], news: Sequence[Clues]) -> dict[int, int]:
    """The place in `olds` of each in `news` that has one. Equals pair off in their order."""
    pairs: dict[int, int] = {}
    for rank in range(len(olds[0]) if olds else 0):
        taken, waiting = set(pairs.values()), defaultdict(list)
        for at, clues in reversed(list(enumerate(olds))):
            if at not in taken and clues[rank]:
                waiting[clues[rank]].append(at)
        for at, clues in enumerate(news):
            if at not in pairs and waiting[clues[rank]]:
                pairs[at] = waiting[clues[rank]].pop()
    return pairs


def text_of(field: Field) -> str:
    return from_units(to_text(field.value))


def runnable(sprite: Sprite) -> list[Block]:
    return [top for top in sprite.scripts if top.opcode in HATS or top.opcode == DEFINITION]


def signature_of(sprite: Sprite, top: Block) -> Signature | None:
    prototype = sprite.input(top, "custom_block") if top.opcode == DEFINITION else None
    return prototype.signature if prototype else None


def declaration_of(
    project: Project, sprite: Sprite, kind: str, field: Field
) -> tuple[Sprite, int] | None:
    """The owner of the variable or list that a field names, and its place there."""
    scopes = (getattr(each, DATA[kind]) for each in (sprite, project.stage))
    place = find(field.id, text_of(field), *scopes)
    return place and (project.stage if place.on_stage else sprite, place.slot)


def _shape(sprite: Sprite, top: Block) -> int:
    """A script with its names left out."""
    parts = (
        (block.opcode, *map(text_of, block.fields.values() if block.opcode in _TYPED else ()))
        for block in sprite.walk(top.id)
    )
    return hash(tuple(parts))


class Named(NamedTuple):
    name: str
    clues: Clues


class Inventory:
    """A project's named things. The editor keeps an id when it renames, but a project that was
    generated or built again has new ones. So a thing is also known by where it is used."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._shapes = {
            (sprite, top.id): _shape(sprite, top)
            for sprite in project.sprites
            for top in runnable(sprite)
        }
        self._uses: dict[Hashable, set[tuple[str, int, int, float]]] = defaultdict(set)
        for (sprite, top), shape in self._shapes.items():
            for at, block in enumerate(sprite.walk(top)):
                for kind, field in block.fields.items():
                    if kind in DATA:
                        key: Hashable = kind, declaration_of(project, sprite, kind, field)
                    else:
                        key = kind, text_of(field)
                    self._uses[key].add((block.opcode, shape, at, sprite.layer))

    def _by_use(self, key: Hashable, name: str, saved_id: str, value: Hashable = None) -> Named:
        # Twin sprites have the same scripts, and only their layers tell whose use it is.
        exact, uses, opcodes = (frozenset(use[:n] for use in self._uses[key]) for n in (4, 3, 1))
        sure = (saved_id, name), (saved_id, uses, value), name
        return Named(name, (*sure, (exact, value), (uses, value), uses and saved_id, opcodes))

    def sprites(self) -> Iterator[Named]:
        for sprite in self._project.sprites[1:]:
            scripts = frozenset(self._shapes[sprite, top.id] for top in runnable(sprite))
            pictures = frozenset(each.asset for each in sprite.costumes)
            whole, name = (scripts, pictures), sprite.name
            place = sprite.x, sprite.y
            sure = (name, whole), (whole, place, sprite.layer), name
            likely = (whole, place), (pictures, place), (whole, sprite.layer), whole
            yield Named(name, (*sure, *likely, scripts, pictures))

    def messages(self) -> Iterator[Named]:
        for saved_id, name in self._project.broadcasts.items():
            yield self._by_use((MESSAGE, name), name, saved_id)

    def data(self, sprite: Sprite, kind: str) -> Iterator[Named]:
        for at, (saved_id, name, value) in enumerate(getattr(sprite, DATA[kind])):
            yield self._by_use((kind, (sprite, at)), name, saved_id, value)

    def assets(self, sprite: Sprite, member: str) -> Iterator[Named]:
        """`member` is `costumes` or `sounds`."""
        for each in getattr(sprite, member):
            yield Named(each.name, ((each.name, each.asset), each.asset, each.name))

    def procedures(self, sprite: Sprite) -> Iterator[Named]:
        for top in sprite.scripts:
            if signature := signature_of(sprite, top):
                code, shape = signature.code, self._shapes[sprite, top.id]
                same_id = top.id, len(signature.argument_ids)
                yield Named(code, ((code, shape), (top.id, shape), code, shape, same_id))
