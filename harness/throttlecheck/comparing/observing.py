"""Finds where the frames of two projects differ, in what one of three observers can tell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from throttlecheck.diffing.compare import (
    Mismatch,
    is_plainly_same,
    media_mismatches,
    target_mismatches,
)
from throttlecheck.experiments.changes import monitored_parts
from throttlecheck.experiments.readings import shows
from throttlecheck.project.model import Sprite
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.sensing.costumes import Skin
from throttlecheck.sensing.geometry import pose_of
from throttlecheck.sensing.protocol import Body
from throttlecheck.trace import SOUND_FIELDS, Frame, TargetState, json_value, since_clear
from throttlecheck.values import Value, from_units, js_round

_STAMPED_COSTUME = 6


class Difference(NamedTuple):
    """Names are OLD's."""

    frame: int
    sprite: str | None
    clone: bool
    field: str
    old: Any
    new: Any


def _as_drawn(target: TargetState) -> TargetState:
    """The renderer draws at whole positions, and turns a sprite only as its style allows."""
    turns, style = target.direction, target.rotation_style
    is_mirrored = style == "left-right" and turns < 0
    return target._replace(
        x=js_round(target.x),
        y=js_round(target.y),
        direction=turns if style == "all around" else -90.0 if is_mirrored else 90.0,
        rotation_style="left-right" if is_mirrored else "all around",
        volume=100.0,
        variables={},
        lists={},
    )


class Version:
    """One of the two projects, with what its frames need in order to be read."""

    def __init__(self, loaded: LoadedProject) -> None:
        self._loaded = loaded
        self.sprites = {(each.name, each.is_stage): each for each in loaded.project.sprites}
        self.monitored = monitored_parts(loaded.project)
        self.content = cache(loaded.project.archive.read)

    def sprite_of(self, target: TargetState) -> Sprite:
        return self.sprites[target.name, not target.serial]

    def skin(self, sprite: Sprite, costume: int) -> Skin:
        return self._loaded.costumes.skin(sprite, costume)

    def on_show(self, family: Sequence[TargetState]) -> list[TargetState]:
        """By their looks, since a player cannot tell which clone is which."""
        shown = (
            each
            for each in family
            if each.bubble
            or not each.serial
            or (shows(each) and all(self.skin(self.sprite_of(each), each.costume).rectangle[:2]))
        )
        return sorted(map(_as_drawn, shown), key=lambda each: (*each[3:8], each.effects))

    def overlap(self, *targets: TargetState) -> bool:
        a, b = (
            pose_of(cast(Body, SimpleNamespace(**each._asdict())), skin.rectangle).box()
            for each in targets
            for skin in [self.skin(self.sprite_of(each), each.costume)]
        )
        return a.left < b.right and b.left < a.right and a.bottom < b.top and b.bottom < a.top


class _Media:
    """What one run's pen and sounds have left behind."""

    def __init__(self, version: Version) -> None:
        self._version, self._is_blank = version, True
        self.mixes: dict[str, Sequence[Value]] = {}
        """The volume, pitch and pan of each sprite that has started a sound."""

    def drawn(self, frame: Frame) -> list[Sequence[Value]]:
        """Without what the same frame wipes again, and without wiping a blank stage."""
        calls = since_clear(frame.pen)
        if calls:
            was_blank, self._is_blank = self._is_blank, calls[-1][0] == "clear"
            return calls[was_blank and calls[0][0] == "clear" :]
        return calls

    def started(self, frame: Frame) -> dict[tuple[str, bytes | None], tuple[str, str]]:
        """The name and file of each sound, by its sprite and its content."""
        found, sprites = {}, self._version.sprites
        for owner, name, *mix in frame.sounds:
            if name is not None:
                sprite = sprites.get((str(owner), False)) or sprites[str(owner), True]
                sound = next(each for each in sprite.sounds if each.name == name)
                found[sprite.name, self._version.content(sound.asset)] = sound.name, sound.asset
            if name is not None or owner in self.mixes:
                self.mixes[str(owner)] = mix
        return found


def _families(frame: Frame) -> dict[tuple[str, bool], list[TargetState]]:
    families = defaultdict(list)
    for target in frame.targets:
        families[target.name, not target.serial].append(target)
    return families


def _plain(value: Any) -> Any:
    """A bubble is its kind and its text."""
    return f"{value[0]} {from_units(value[1])}" if isinstance(value, tuple) else value


class Observer:
    """Both versions, and the frames that it is given, must be in OLD's names."""

    def __init__(self, old: Version, new: Version, observe: str) -> None:
        self._old, self._new, self._observe = old, new, observe
        self._look_alike = cache(self._have_one_picture)

    def first(self, frames: Iterator[tuple[Frame, Frame]]) -> Difference | None:
        media = _Media(self._old), _Media(self._new)
        for a, b in frames:
            for found in self._mismatches(a, b, *media):
                values = _plain(found.first), _plain(found.second)
                return Difference(a.number, found.sprite, found.clone, found.field, *values)
        return None

    def _mismatches(self, a: Frame, b: Frame, *media: _Media) -> Iterator[Mismatch]:
        ours, theirs = _families(a), _families(b)
        for key in ours | theirs:
            yield from self._family(key[0], ours[key], theirs[key])
        if self._observe == "end":
            return
        yield from self._monitors(a, b)
        yield from self._layers(a, b)
        if a.pen or b.pen:
            yield from self._pen(media[0].drawn(a), media[1].drawn(b))
        if a.sounds or b.sounds:
            yield from self._sounds(a, b, *media)
        if self._observe == "everything" and a.said != b.said:
            for name, text in sorted(set(a.said) ^ set(b.said)):
                said = (text if (name, text) in each.said else None for each in (a, b))
                yield Mismatch("text said", next(said), next(said), name)

    def _have_one_picture(self, key: tuple[str, bool], ours: int, theirs: int) -> bool:
        """Saving a project again can change a costume's file, and not its picture."""
        old, new = self._old.sprites[key], self._new.sprites[key]
        was, now = old.costumes[ours], new.costumes[theirs]
        if was[2:] == now[2:] and self._old.content(was.asset) == self._new.content(now.asset):
            return True
        a, b = self._old.skin(old, ours), self._new.skin(new, theirs)
        scale = a.raster_scale(100)
        return (a.rectangle, scale) == (b.rectangle, b.raster_scale(100)) and (
            not scale or np.array_equal(a.raster(scale), b.raster(scale))
        )

    def _costume(self, key: tuple[str, bool], ours: int, theirs: int) -> Iterator[Mismatch]:
        if not self._look_alike(key, ours, theirs):
            was = self._old.sprites[key].costumes[ours]
            now = self._new.sprites[key].costumes[theirs]
            noun = "backdrop" if key[1] else "costume"
            if was.name != now.name:
                yield Mismatch(f"{noun} name", was.name, now.name, key[0])
            elif was.center != now.center:
                centres = (
                    each.center and list(map(json_value, each.center)) for each in (was, now)
                )
                yield Mismatch(f"centre of {noun} {was.name}", next(centres), next(centres), key[0])
            else:
                yield Mismatch(f"picture of {noun} {was.name}", was.asset, now.asset, key[0])

    def _family(
        self, name: str, ours: list[TargetState], theirs: list[TargetState]
    ) -> Iterator[Mismatch]:
        if self._observe == "player" or not (ours and theirs):
            is_single = len(ours) < 2 and len(theirs) < 2
            ours, theirs = self._old.on_show(ours), self._new.on_show(theirs)
            if len(ours) != len(theirs) and is_single:
                seen = ["showing" if each else "not showing" for each in (ours, theirs)]
                yield Mismatch("state", seen[0], seen[1], name)
            elif len(ours) != len(theirs):
                yield Mismatch("number on show", len(ours), len(theirs), name)
        elif len(ours) != len(theirs):
            yield Mismatch("number of clones", len(ours) - 1, len(theirs) - 1, name)
        for a, b in zip(ours, theirs, strict=False):
            if not is_plainly_same(a, b):
                b_aligned = b._replace(
                    costume=a.costume, layer=a.layer, script_order=a.script_order
                )
                yield from self._target(a, b_aligned)
            for found in self._costume((name, not a.serial), a.costume, b.costume):
                yield found._replace(clone=a.clone)

    def _target(self, a: TargetState, b: TargetState) -> Iterator[Mismatch]:
        if a.variables.keys() != b.variables.keys() or a.lists.keys() != b.lists.keys():
            a, b = _less_idle(a, b, self._old), _less_idle(b, a, self._new)
        return target_mismatches(a, b, state_only=self._observe == "end")

    def _monitors(self, a: Frame, b: Frame) -> Iterator[Mismatch]:
        ours, theirs = (
            {version.monitored[each] for each in frame.monitors if each in version.monitored}
            for version, frame in ((self._old, a), (self._new, b))
        )
        for part in sorted(ours ^ theirs):
            yield Mismatch(f"monitor of {part.name}", part in ours, part in theirs, part.sprite)
        for sprite, kind, name in sorted(ours) if self._observe == "player" else ():
            one, other = (next(t for t in each.targets if t.name == sprite) for each in (a, b))
            for found in () if is_plainly_same(one, other) else target_mismatches(one, other):
                if found.source == (one.serial, f"{kind} {name}"):
                    yield found

    def _layers(self, a: Frame, b: Frame) -> Iterator[Mismatch]:
        """The order shows only where two sprites overlap."""
        if [(t.name, t.layer) for t in a.targets] == [(t.name, t.layer) for t in b.targets]:
            return
        ours, theirs = (
            {
                (each.name, js_round(each.x), js_round(each.y)): each
                for each in sorted(frame.targets[1:], key=lambda target: target.layer)
                if shows(each)
            }
            for frame in (a, b)
        )
        shared = [key for key in ours if key in theirs]
        for back, front in () if shared == list(theirs) else combinations(shared, 2):
            pair = ours[back], ours[front]
            if theirs[back].layer > theirs[front].layer and self._old.overlap(*pair):
                field = f"layer against {back[0]}"
                yield Mismatch(field, "in front", "behind", front[0], clone=pair[1].clone)

    def _pen(self, a: list[Sequence[Value]], b: list[Sequence[Value]]) -> Iterator[Mismatch]:
        at = _STAMPED_COSTUME
        for number, (one, other) in enumerate(zip(a, b, strict=False)):
            if one[0] == "stamp" and one[:2] == other[:2]:
                worn = int(cast(float, one[at])), int(cast(float, other[at]))
                yield from self._costume((str(one[1]), False), *worn)
                b[number] = [*other[:at], one[at], *other[at + 1 :]]
        yield from media_mismatches("pen call", a, b)

    def _sounds(self, a: Frame, b: Frame, *media: _Media) -> Iterator[Mismatch]:
        ours, theirs = media[0].started(a), media[1].started(b)
        for sprite in sorted({key[0] for key in ours.keys() ^ theirs.keys()}):
            was, now = (
                min((one[key] for key in one.keys() - other if key[0] == sprite), default=[None])
                for one, other in ((ours, theirs), (theirs, ours))
            )
            if was[0] == now[0]:
                yield Mismatch(f"file of sound {was[0]}", was[-1], now[-1], sprite)
            yield Mismatch("sound started", was[0], now[0], sprite)
        for sprite, mix in media[0].mixes.items():
            for name, *pair in zip(SOUND_FIELDS[2:], mix, media[1].mixes[sprite], strict=True):
                if pair[0] != pair[1]:
                    yield Mismatch(name, json_value(pair[0]), json_value(pair[1]), sprite)


def _less_idle(target: TargetState, other: TargetState, version: Version) -> TargetState:
    """A variable or list that the other project lacks counts once it leaves its saved value."""
    sprite = version.sprite_of(target)
    values = {each.name: each.value for each in sprite.variables}
    items = {each.name: list(each.items) for each in sprite.lists}
    return target._replace(
        variables={
            name: value
            for name, value in target.variables.items()
            if name in other.variables or value != values.get(name, 0.0)
        },
        lists={
            name: held
            for name, held in target.lists.items()
            if name in other.lists or held != items.get(name, [])
        },
    )
