"""Players write input scripts from a project's blocks. They never see a run."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from throttlecheck.errors import SettingsError
from throttlecheck.inputs import (
    Answer,
    Input,
    InputScript,
    Key,
    Mouse,
    checked,
    is_key,
)
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.settings import Settings
from throttlecheck.system.plugins import built_in_or_imported
from throttlecheck.values import clamp, from_units, to_number, to_text

if TYPE_CHECKING:
    from throttlecheck.runners.loading import LoadedProject

type Player = Callable[["LoadedProject", Settings], InputScript]

_KEY_BLOCKS = ("event_whenkeypressed", "sensing_keypressed")
_HOLD_FRAMES = (1, 1, 2, 4, 8, 15, 25)
_PLAIN_ANSWERS = ("1", "2", "5", "10", "yes")
_FRAMES_PER_ANSWER = 15


def _blocks(project: Project, *opcodes: str) -> Iterator[tuple[Sprite, Block]]:
    for sprite in project.sprites:
        yield from ((sprite, block) for block in sprite.blocks.values() if block.opcode in opcodes)


def _in_turns[T](chance: random.Random, options: list[T]) -> Iterator[T]:
    """Each option once, in a new order, for ever."""
    while options:
        yield from sorted(options, key=lambda _: chance.random())


def _between(chance: random.Random, low: int, high: int) -> int:
    # Only `random()` is promised to give the same numbers in every Python version.
    return low + int(chance.random() * (high - low + 1))


def _keys_heeded(project: Project) -> list[str]:
    named = (
        sprite.constant(block, "KEY_OPTION") for sprite, block in _blocks(project, *_KEY_BLOCKS)
    )
    listened = {"space" if name == "any" else to_text(name).lower() for name in named}
    return sorted(filter(is_key, listened))


def _key_presses(project: Project, settings: Settings) -> Iterator[Input]:
    chance = random.Random(f"keys {settings.seed}")
    released: dict[str, int] = {}
    frame = 5
    for key in _in_turns(chance, _keys_heeded(project)):
        frame = max(frame, released.get(key, 0) + 1)
        if frame > settings.frames:
            return
        released[key] = frame + _HOLD_FRAMES[_between(chance, 0, len(_HOLD_FRAMES) - 1)]
        yield Key(frame, key, True, repeat=True)
        yield Key(released[key], key, False)
        frame += _between(chance, 4, 12)


def _answers_heeded(project: Project) -> list[str]:
    if "sensing_askandwait" not in project.opcodes:
        return []
    expected = set(_PLAIN_ANSWERS)
    for sprite, block in _blocks(project, "operator_equals", "operator_contains"):
        held = [sprite.input(block, name) for name in block.inputs]
        if any(each and each.opcode == "sensing_answer" for each in held):
            constants = (sprite.constant(block, name) for name in block.inputs)
            expected |= {from_units(to_text(value)) for value in constants if value is not None}
    return sorted(expected)


def _answers(project: Project, settings: Settings) -> Iterator[Input]:
    answers = _in_turns(random.Random(f"answers {settings.seed}"), _answers_heeded(project))
    yield from map(
        Answer,
        range(_FRAMES_PER_ANSWER, settings.frames + 1, _FRAMES_PER_ANSWER),
        answers,
        strict=False,
    )


def _heeds_mouse(sprite: Sprite) -> bool:
    return any(
        block.opcode == "event_whenthisspriteclicked"
        or sprite.constant(block, "TOUCHINGOBJECTMENU") == "_mouse_"
        for block in sprite.blocks.values()
    )


def _click_spots(loaded: LoadedProject) -> Iterator[tuple[int, int]]:
    """The middle of each sprite that heeds the mouse, where it is saved and where it first goes."""
    for sprite in filter(_heeds_mouse, loaded.project.sprites[1:]):
        places = [(sprite.x, sprite.y)]
        for block in sprite.blocks.values():
            x, y = sprite.constant(block, "X"), sprite.constant(block, "Y")
            if x is not None and y is not None and len(places) < 3:
                places.append((to_number(x), to_number(y)))
        width, height, center_x, center_y = loaded.costumes.skin(sprite, sprite.costume).rectangle
        across, up = (width / 2 - center_x) * sprite.size, (center_y - height / 2) * sprite.size
        for x, y in places:
            yield round(clamp(x + across / 100, -235, 235)), round(clamp(y + up / 100, -175, 175))


def _mouse_moves(loaded: LoadedProject, settings: Settings) -> Iterator[Input]:
    chance = random.Random(f"mouse {settings.seed}")
    spots = list(dict.fromkeys([*_click_spots(loaded), (0, 0)]))
    aims = _in_turns(chance, spots)
    frame = 8
    for turn in itertools.count():
        if frame > settings.frames:
            return
        anywhere = _between(chance, -230, 230), _between(chance, -170, 170)
        spot = anywhere if turn % 3 == 2 else next(aims)
        held = _between(chance, 1, 4)
        yield Mouse(frame, spot)
        yield Mouse(frame + 1, spot, True)
        yield Mouse(frame + 1 + held, spot, False)
        frame += held + _between(chance, 3, 8)


def _in_order(settings: Settings, *parts: Iterator[Input]) -> InputScript:
    entries = (entry for entry in itertools.chain(*parts) if entry.frame <= settings.frames)
    return sorted(entries, key=lambda entry: entry.frame)


def idle(loaded: LoadedProject, settings: Settings) -> InputScript:
    return []


def keys(loaded: LoadedProject, settings: Settings) -> InputScript:
    """Taps and holds the keys that the project listens to, and answers its questions."""
    project = loaded.project
    return _in_order(settings, _key_presses(project, settings), _answers(project, settings))


def explore(loaded: LoadedProject, settings: Settings) -> InputScript:
    """As `keys`, and clicks: two clicks in three at the middle or at a sprite that heeds them."""
    return _in_order(settings, iter(keys(loaded, settings)), _mouse_moves(loaded, settings))


PLAYERS: dict[str, Player] = {"idle": idle, "keys": keys, "explore": explore}
HAND = "hand"
"""A person, who can play only on the real clock."""
SEARCH = "search"
"""It gives a set of scripts, not one."""


def player_named(name: str) -> Player:
    if name == HAND:
        raise SettingsError("a person plays on the real clock; use `native` or `diff --real-clock`")
    if name == SEARCH:
        raise SettingsError(
            "the player `search` gives several runs, and this takes one; "
            "run `search` first, and give it one of the scripts"
        )
    return built_in_or_imported("player", name, PLAYERS)


def script_for(
    loaded: LoadedProject, settings: Settings, given: InputScript | None = None
) -> InputScript:
    """The `given` script, or else the player's. Checks it, and the sprites that settings name."""
    require_sprites(loaded.project, settings)
    # The plain run behind `same_picks` needs its input too.
    longest = replace(settings, frames=max(settings.frames, settings.same_picks))
    script = player_named(settings.player)(loaded, longest) if given is None else given
    return script if given is None and settings.player in PLAYERS else checked(script)


def require_sprites(project: Project, settings: Settings) -> None:
    names = [sprite.name for sprite in project.sprites[1:]]
    if unknown := settings.sprites_named.difference(names):
        raise SettingsError(f"there is no sprite {min(unknown)}; there are: {', '.join(names)}")
