"""Lists the edits that turn OLD into NEW, and builds OLD with only some of them."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain
from typing import Any, NamedTuple

from throttlecheck.comparing.pairing import Clues, paired, runnable, text_of
from throttlecheck.compiler.opcodes import PROTOTYPE
from throttlecheck.compiler.program import room_to_nest
from throttlecheck.compiler.wording import script_words
from throttlecheck.experiments.changes import monitored_parts
from throttlecheck.project.archive import Archive
from throttlecheck.project.model import Block, Project, Sprite

type Stack = Sequence[Block]
_SAVED = (
    *("x", "y", "direction", "size", "costumes", "costume", "sounds"),
    *("visible", "draggable", "rotation_style", "volume"),
)
_NEW = "new "
"""Keeps the ids of NEW's blocks apart from OLD's."""


class Edit(NamedTuple):
    """Names are OLD's."""

    kind: str
    """`blocks`, `sprite added`, `sprite removed`, `saved`, `script order`, `layers` or
    `monitors`."""
    sprite: str | None = None
    part: str | None = None
    """The script for `blocks`, and what was saved for `saved`."""
    old: Stack = ()
    """The stack blocks and hats that went or changed, with any that they hold."""
    new: Stack = ()

    def to_json(self) -> dict[str, Any]:
        sides = {"old": self.old, "new": self.new}
        return self._asdict() | {
            side: [{"block": each.id, "opcode": each.opcode} for each in blocks]
            for side, blocks in sides.items()
        }


def branches_of(block: Block) -> dict[str, str]:
    return {name: held for name, held in block.inputs.items() if name.startswith("SUBSTACK")}


def with_branches(sprite: Sprite, stack: Stack) -> list[Block]:
    """The blocks and those inside them, but no reporters, from the top down."""
    found, pending = [], list(reversed(stack))
    while pending:
        found.append(block := pending.pop())
        for first in reversed(branches_of(block).values()):
            pending += reversed(list(sprite.stack(first)))
    return found


def _line(sprite: Sprite, block: Block) -> str:
    """All that a block says by itself and by its reporters, but not in its branches."""
    fields = sorted((name, text_of(field)) for name, field in block.fields.items())
    if block.opcode == PROTOTYPE and block.signature:
        return repr((block.signature.code, block.signature.warp))
    if block.shadow and len(fields) == 1 and not block.inputs:
        return repr(fields[0][1])
    inputs = (
        f"{name}={_line(sprite, held)}"
        for name in sorted(block.inputs.keys() - branches_of(block))
        if (held := sprite.input(block, name))
    )
    return f"{block.opcode}({block.signature and block.signature.code!r}{fields}{' '.join(inputs)})"


def _script_clues(sprite: Sprite, top: Block) -> Clues:
    hat, *body = (_line(sprite, each) for each in with_branches(sprite, [*sprite.stack(top.id)]))
    return (hat, *body, top.id), (hat, *body), (hat, top.id), tuple(body), (hat, *body[:1]), hat


class _BothArchives(Archive):
    def __init__(self, old: Archive, new: Archive) -> None:
        super().__init__(old.content)
        self._new = new

    def read(self, name: str) -> bytes | None:
        return super().read(name) or self._new.read(name)


class _SpriteMerge:
    """Walks both versions of a sprite. At each edit, `takes` says which side to go on with."""

    def __init__(self, old: Sprite, new: Sprite, takes: Callable[[Edit], bool]) -> None:
        self._old, self._new, self._takes = old, new, takes
        self._blocks = dict(old.blocks)
        for block in new.blocks.values():
            self._blocks[_NEW + block.id] = block._replace(
                id=_NEW + block.id,
                next=block.next and _NEW + block.next,
                inputs={name: _NEW + held for name, held in block.inputs.items()},
            )
        self._script = ""
        self.hats: dict[str, str] = {}

    def _choose(self, old: Stack, new: Stack, whole: bool) -> list[Block]:
        changed = (
            (with_branches(self._old, old), with_branches(self._new, new)) if whole else (old, new)
        )
        is_taken = self._takes(Edit("blocks", self._old.name, self._script, *changed))
        return [self._blocks[_NEW + each.id] for each in new] if is_taken else list(old)

    def _block(self, old: Block, new: Block) -> Block:
        is_same = _line(self._old, old) == _line(self._new, new)
        (block,) = [old] if is_same else self._choose([old], [new], whole=False)
        inputs = {
            name: block.inputs[name] for name in block.inputs if name not in branches_of(block)
        }
        for name in branches_of(old) | branches_of(new):
            if first := self._stack(old.inputs.get(name), new.inputs.get(name)):
                inputs[name] = first.id
        return block._replace(inputs=inputs)

    def _aligned(
        self, old: Stack, new: Stack, keys: Sequence[Callable[[Sprite, Block], Hashable]]
    ) -> Iterator[Block]:
        """Blocks that read the same pair off first, and between them those of one opcode."""
        if not keys:
            yield from self._choose(old, new, whole=True)
            return
        lines = [keys[0](self._old, each) for each in old], [keys[0](self._new, e) for e in new]
        for tag, a, a_end, b, b_end in SequenceMatcher(None, *lines, False).get_opcodes():
            if tag == "equal":
                yield from map(self._block, old[a:a_end], new[b:b_end], strict=False)
            else:
                yield from self._aligned(old[a:a_end], new[b:b_end], keys[1:])

    def _stack(self, old: str | None, new: str | None) -> Block | None:
        stacks = list(self._old.stack(old)), list(self._new.stack(new))
        below: Block | None = None
        for block in reversed(list(self._aligned(*stacks, (_line, lambda _, each: each.opcode)))):
            below = self._blocks[block.id] = block._replace(next=below.id if below else None)
        return below

    def _scripts(self) -> list[Block]:
        olds, news = runnable(self._old), runnable(self._new)
        clues = [_script_clues(self._old, top) for top in olds]
        places = paired(clues, [_script_clues(self._new, top) for top in news])
        self.hats = {olds[to].id: news[at].id for at, to in places.items()}
        partners = {to: at for at, to in places.items()}
        merged: list[tuple[int, Block]] = []
        for to, top in enumerate(olds):
            self._script, at = script_words(self._old, top), partners.get(to, 0)
            if first := self._stack(top.id, self.hats.get(top.id)):
                merged.append((at, first))
        for at, top in enumerate(news):
            self._script = script_words(self._new, top)
            if at not in places and (first := self._stack(None, top.id)):
                merged.append((at, first))
        # Only scripts that start on the same event can race.
        by_event = sorted(sorted(partners), key=lambda to: str(clues[to][-1]))
        moved = by_event != sorted(partners, key=lambda to: (str(clues[to][-1]), partners[to]))
        if moved and self._takes(Edit("script order", self._old.name)):
            merged.sort(key=lambda each: each[0])
        return [top for _, top in merged]

    def _data(self, member: str) -> tuple[Any, ...]:
        theirs = {each.name: each for each in getattr(self._new, member)}
        merged = []
        for own in getattr(self._old, member):
            value = theirs.pop(own.name, own)[2]
            edit = Edit("saved", self._old.name, f"{member[:-1]} {own.name}")
            is_taken = value != own[2] and self._takes(edit)
            merged.append(type(own)(*own[:2], value) if is_taken else own)
        return (*merged, *theirs.values())

    def merged(self) -> Sprite:
        old, new = self._old, self._new
        changes: dict[str, Any] = {member: self._data(member) for member in ("variables", "lists")}
        for name in _SAVED:
            edit = Edit("saved", old.name, name.replace("_", " "))
            if getattr(old, name) != getattr(new, name) and self._takes(edit):
                changes[name] = getattr(new, name)
        sprite = replace(old, scripts=tuple(self._scripts()), blocks=self._blocks, **changes)
        return replace(sprite, costume=min(sprite.costume, len(sprite.costumes) - 1))


class Merge:
    """`new` must be in OLD's names. `edits` is the same list whatever is `taken` of it."""

    def __init__(self, old: Project, new: Project, taken: Collection[int] = ()) -> None:
        self.edits: list[Edit] = []
        self.hats: dict[str, dict[str, str]] = {}
        """By sprite, the id in NEW of each of OLD's scripts."""
        self._old, self._new, self._taken = old, new, taken
        with room_to_nest():
            self._sprites = list(self._merged_sprites())
        self._monitors = old.monitors
        was, now = (
            {parts.get(each.id, each.opcode) for each in side.monitors if each.visible}
            for side in (old, new)
            for parts in [monitored_parts(side)]
        )
        if was != now and self._takes(Edit("monitors")):
            ids, parts = {v: k for k, v in monitored_parts(old).items()}, monitored_parts(new)
            self._monitors = tuple(
                each._replace(id=ids.get(parts[each.id], each.id)) if each.id in parts else each
                for each in new.monitors
            )

    def _takes(self, edit: Edit) -> bool:
        self.edits.append(edit)
        return len(self.edits) - 1 in self._taken

    def _alone(self, kind: str, sprite: Sprite) -> bool:
        blocks = with_branches(
            sprite, [b for top in runnable(sprite) for b in sprite.stack(top.id)]
        )
        sides = ((), blocks) if kind == "sprite added" else (blocks, ())
        return self._takes(Edit(kind, sprite.name, None, *sides))

    def _merged_sprites(self) -> Iterator[Sprite]:
        olds, news = (
            {(each.name, each.is_stage): each for each in side.sprites}
            for side in (self._old, self._new)
        )
        shared = [key for key in olds if key in news]
        was, now = (sorted(shared, key=lambda key: side[key].layer) for side in (olds, news))
        takes_layers = was != now and self._takes(Edit("layers"))
        for key, sprite in olds.items():
            if key in news:
                merge = _SpriteMerge(sprite, news[key], self._takes)
                yield replace(merge.merged(), layer=(news[key] if takes_layers else sprite).layer)
                self.hats[sprite.name] = merge.hats
            elif not self._alone("sprite removed", sprite):
                yield sprite
        for key, sprite in news.items():
            if key not in olds and self._alone("sprite added", sprite):
                yield sprite

    def project(self) -> Project:
        """Only the engine can run it, since it has no file."""
        old, new = self._old, self._new
        return replace(
            old,
            sprites=tuple(self._sprites),
            broadcasts=dict(chain(old.broadcasts.items(), new.broadcasts.items())),
            monitors=self._monitors,
            opcodes=old.opcodes | new.opcodes,
            archive=_BothArchives(old.archive, new.archive),
        )
