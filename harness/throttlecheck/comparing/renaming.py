"""Puts NEW's blocks, frames and inputs into OLD's names, so that renaming is no difference."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.comparing.pairing import (
    DATA,
    MESSAGE,
    Inventory,
    Named,
    declaration_of,
    paired,
    signature_of,
    text_of,
)
from throttlecheck.inputs import Broadcast, Input, InputScript, Slider
from throttlecheck.project.model import Block, Field, Monitor, Project, Signature, Sprite
from throttlecheck.sensing.sliders import sliders_of
from throttlecheck.trace import Frame, TargetState
from throttlecheck.values import to_units

_SPRITE_MENUS = ("TOUCHINGOBJECTMENU", "DISTANCETOMENU", "OBJECT", "CLONE_OPTION", "TOWARDS", "TO")
_KINDS = {"variables": "variable", "lists": "list", "costumes": "costume", "sounds": "sound"}
"""By the member of a sprite that holds them."""


class Rename(NamedTuple):
    kind: str
    sprite: str | None
    """The owner, as OLD calls it."""
    old: str
    new: str


class _Names(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return name


class Renaming:
    def __init__(self, old: Project, new: Project) -> None:
        self._old, self._new = old, new
        self.renames: list[Rename] = []
        self._names: dict[tuple[str, Sprite | None], _Names] = defaultdict(_Names)
        """From NEW's names to OLD's, by kind and by NEW's owner."""
        self._by_name = {each.name: each for each in new.sprites[1:]}
        was, now = Inventory(old), Inventory(new)
        self._pair("message", None, was.messages(), now.messages())
        places = self._pair("sprite", None, was.sprites(), now.sprites())
        self.sprite_names = self._names["sprite", None]
        self._originals = {new.stage: old.stage}
        self._originals |= {new.sprites[at + 1]: old.sprites[to + 1] for at, to in places.items()}
        for sprite, original in self._originals.items():
            for kind, member in DATA.items():
                self._pair(_KINDS[member], sprite, was.data(original, kind), now.data(sprite, kind))
            for member in ("costumes", "sounds"):
                assets = was.assets(original, member), now.assets(sprite, member)
                self._pair(_KINDS[member], sprite, *assets)
            self._pair("custom block", sprite, was.procedures(original), now.procedures(sprite))
        self.project = replace(
            new,
            sprites=tuple(map(self._sprite, new.sprites)),
            broadcasts={
                f"new {key}": self._names["message", None][name]
                for key, name in new.broadcasts.items()
            },
            monitors=tuple(map(self._monitor, new.monitors)),
        )
        """For reading and drawing. Runs are of the real NEW, where a name can matter."""

    def _pair(
        self, kind: str, owner: Sprite | None, was: Iterable[Named], now: Iterable[Named]
    ) -> dict[int, int]:
        olds, news = list(was), list(now)
        places = paired([each.clues for each in olds], [each.clues for each in news])
        if kind == "sprite" and len(olds) == len(news) == len(places) + 1:
            everyone = set(range(len(olds)))
            places[min(everyone - places.keys())] = min(everyone - set(places.values()))
        pairs = {news[at].name: olds[to].name for at, to in sorted(places.items())}
        # If NEW still uses a name that it gave up, that no longer means the same thing.
        self._names[kind, owner] |= {name: f"{name} (in NEW)" for name in pairs.values()} | pairs
        sprite = self._originals[owner].name if owner else None
        self.renames += (Rename(kind, sprite, to, name) for name, to in pairs.items() if name != to)
        return places

    def _name_of(self, sprite: Sprite) -> str:
        return self._old.stage.name if sprite.is_stage else self.sprite_names[sprite.name]

    def _sprite(self, sprite: Sprite) -> Sprite:
        theirs = self._signatures(self._originals.get(sprite, sprite))
        blocks = dict(sprite.blocks)
        for top in sprite.scripts:
            arguments = _Names()
            if (own := signature_of(sprite, top)) and (
                other := theirs.get(self._names["custom block", sprite][own.code])
            ):
                arguments |= zip(own.argument_names, other.argument_names, strict=False)
            for block in sprite.walk(top.id):
                if block.signature:
                    blocks[block.id] = self._call(sprite, block, theirs)
                elif block.fields:
                    fields = {
                        name: self._field(sprite, block, name, arguments) for name in block.fields
                    }
                    blocks[block.id] = block._replace(fields=fields)
        members: dict[str, Any] = {
            member: tuple(
                each._replace(name=self._names[kind, sprite][each.name])
                for each in getattr(sprite, member)
            )
            for member, kind in _KINDS.items()
        }
        scripts = tuple(blocks[top.id] for top in sprite.scripts)
        return replace(
            sprite, name=self._name_of(sprite), blocks=blocks, scripts=scripts, **members
        )

    @staticmethod
    def _signatures(sprite: Sprite) -> dict[str, Signature]:
        found = (signature_of(sprite, top) for top in sprite.scripts)
        return {each.code: each for each in found if each}

    def _call(self, sprite: Sprite, block: Block, theirs: dict[str, Signature]) -> Block:
        """A call or a prototype. Its arguments pair off by position."""
        assert block.signature
        code = self._names["custom block", sprite][block.signature.code]
        own = block.signature._replace(code=code)
        other = theirs.get(own.code)
        if other is None or len(other.argument_ids) != len(own.argument_ids):
            return block._replace(signature=own)
        ids = _Names(zip(own.argument_ids, other.argument_ids, strict=True))
        return block._replace(
            signature=other._replace(warp=own.warp),
            inputs={ids[name]: held for name, held in block.inputs.items()},
        )

    def _field(self, sprite: Sprite, block: Block, name: str, arguments: _Names) -> Field:
        field, stage = block.fields[name], self._new.stage
        if name in DATA and (found := declaration_of(self._new, sprite, name, field)):
            owner, member = found[0], DATA[name]
            label = self._names[_KINDS[member], owner][getattr(owner, member)[found[1]].name]
            declared = getattr(self._originals.get(owner, owner), member)
            saved_id = next((each.id for each in declared if each.name == label), field.id)
            return Field(to_units(label), saved_id)
        if name == MESSAGE:
            label = self._names["message", None][text_of(field)]
            return Field(to_units(label), field.id and f"new {field.id}")
        if name == "PROPERTY":
            holder = sprite.constant(block, "OBJECT")
            names = self._names["variable", self._by_name.get(text_of(Field(holder)), stage)]
        elif name in _SPRITE_MENUS:
            names = self.sprite_names
        elif name in ("COSTUME", "BACKDROP"):
            names = self._names["costume", sprite if name == "COSTUME" else stage]
        elif name == "SOUND_MENU":
            names = self._names["sound", sprite]
        else:
            names = arguments if block.opcode.startswith("argument_reporter") else _Names()
        return Field(to_units(names[text_of(field)])) if text_of(field) in names else field

    def _monitor(self, monitor: Monitor) -> Monitor:
        owner = self._by_name.get(monitor.sprite or "", self._new.stage)
        names = self._names["list" if "list" in monitor.opcode else "variable", owner]
        return monitor._replace(
            sprite=monitor.sprite and self.sprite_names[monitor.sprite],
            variable_name=monitor.variable_name and names[monitor.variable_name],
        )

    def _target(self, target: TargetState) -> TargetState:
        sprite = self._by_name[target.name] if target.serial else self._new.stage
        variables, lists = self._names["variable", sprite], self._names["list", sprite]
        return target._replace(
            name=self._name_of(sprite),
            variables={variables[name]: each for name, each in target.variables.items()},
            lists={lists[name]: each for name, each in target.lists.items()},
        )

    def _sound(self, name: str, sound: str | None, *mix: Any) -> list[Any]:
        sprite = self._by_name.get(name, self._new.stage)
        return [self._name_of(sprite), sound and self._names["sound", sprite][sound], *mix]

    def frame(self, frame: Frame) -> Frame:
        if not self.renames and self._old.stage.name == self._new.stage.name:
            return frame
        names = self.sprite_names
        sounds: Sequence[Any] = frame.sounds
        return replace(
            frame,
            targets=list(map(self._target, frame.targets)),
            requests={(names[name], kind): count for (name, kind), count in frame.requests.items()},
            said=[(names[name], text) for name, text in frame.said],
            sounds=[self._sound(*each) for each in sounds],
            pen=[
                ["stamp", names[str(call[1])], *call[2:]] if call[0] == "stamp" else call
                for call in frame.pen
            ],
        )

    def inputs(self, script: InputScript, for_new: bool) -> InputScript:
        """The same input for NEW as for OLD, or the other way. It can name sliders and messages."""
        step = 1 if for_new else -1
        sides = [[each.label for each in sliders_of(one)] for one in (self.project, self._new)]
        labels = _Names(zip(*sides[::step], strict=True))
        sent = [list(one.broadcasts.values()) for one in (self.project, self._new)]
        messages = _Names(zip(*sent[::step], strict=True))

        def renamed(entry: Input) -> Input:
            if isinstance(entry, Broadcast):
                return entry._replace(broadcast=messages[entry.broadcast])
            return (
                entry._replace(slider=labels[entry.slider]) if isinstance(entry, Slider) else entry
            )

        return list(map(renamed, script))
