"""What a project's blocks say that a player can do, and would want to."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from throttlecheck.inputs import is_key
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.searching.conditions import COMPARISONS, Reading, name_in, reading, uses
from throttlecheck.searching.goals import Goal, Guard
from throttlecheck.sensing.sliders import sliders_of

_MOUSE_MENUS = ("TO", "TOWARDS", "DISTANCETOMENU", "TOUCHINGOBJECTMENU")
_MOUSE_BLOCKS = ("sensing_mousex", "sensing_mousey", "sensing_mousedown", "event_whenstageclicked")
_KEY_SLOTS = ("KEY_OPTION", "KEY")


class Gesture(NamedTuple):
    """Inputs that are given together."""

    keys: tuple[str, ...] = ()
    point_at: str | None = None
    """A sprite's name."""
    clicks: bool = False
    region: tuple[tuple[Sprite, Block, bool], ...] = ()
    """Comparisons that the mouse's position should give these answers."""


@dataclass
class Interest:
    """What some conditions mention."""

    keys: list[str] = field(default_factory=list)
    sprites: list[str] = field(default_factory=list)
    colors: list[str] = field(default_factory=list)
    points_at_owner: bool = False
    clicks: bool = False
    region: list[tuple[Sprite, Block, bool]] = field(default_factory=list)


def key_of(sprite: Sprite, block: Block) -> str | None:
    name = next(
        (
            name_in(sprite, block, each).lower()
            for each in _KEY_SLOTS
            if sprite.constant(block, each)
        ),
        "",
    )
    name = {"any": "space", **{way: f"{way} arrow" for way in ("left", "right", "up", "down")}}.get(
        name, name
    )
    return name if is_key(name) else None


def interest_in(goal: Goal) -> Interest:
    sprite, found, top = goal.sprite, Interest(), goal.top
    found.keys += filter(None, [key_of(sprite, top)])
    if top.opcode == "event_whenthisspriteclicked" or top.opcode == "event_whenstageclicked":
        found.clicks, found.points_at_owner = True, not sprite.is_stage
    pending = [*goal.guards, Guard(top, True)]
    while pending:
        block, wanted = pending.pop()
        if block is None:
            continue
        if block.opcode in ("operator_not", "operator_and", "operator_or"):
            inner = (sprite.input(block, name) for name in block.inputs)
            pending += (Guard(each, wanted != (block.opcode == "operator_not")) for each in inner)
        elif block.opcode in COMPARISONS:
            if uses(sprite, block, "sensing_mousex", "sensing_mousey"):
                found.region.append((sprite, block, wanted))
            menus = (
                (each, name)
                for each in sprite.walk(block.id)
                for name in ("DISTANCETOMENU", "OBJECT")
            )
            found.sprites += (name_in(sprite, *each) for each in menus if each[1] in each[0].inputs)
        elif (wanted and block is not top) or (block is top and "touching" in top.opcode):
            _note(found, sprite, block)
    found.points_at_owner |= "_mouse_" in found.sprites
    return found


def _note(found: Interest, sprite: Sprite, block: Block) -> None:
    found.keys += filter(None, [key_of(sprite, block)])
    found.clicks |= block.opcode == "sensing_mousedown"
    if "TOUCHINGOBJECTMENU" in block.inputs:
        found.sprites.append(name_in(sprite, block, "TOUCHINGOBJECTMENU"))
    elif "COLOR" in block.inputs:
        found.colors.append(
            name_in(sprite, block, "COLOR2" if "COLOR2" in block.inputs else "COLOR")
        )


def gesture_for(goal: Goal, interest: Interest) -> Gesture:
    owner = goal.sprite.name if interest.points_at_owner else None
    return Gesture(
        tuple(dict.fromkeys(interest.keys)), owner, interest.clicks, tuple(interest.region)
    )


class Wishes(NamedTuple):
    """What the blocks that have not run are waiting for."""

    gestures: list[Gesture]
    sprites: tuple[str, ...]
    """Those that should touch, or be near."""


class Expected(NamedTuple):
    """Something that an answer is compared with."""

    sprite: Sprite
    value: Reading
    in_list: str | None = None


def _holds_answer(sprite: Sprite, block: Block | None, copies: set[str]) -> bool:
    return block is not None and any(
        each.opcode == "sensing_answer"
        or (each.opcode == "data_variable" and name_in(sprite, each, "VARIABLE") in copies)
        for each in sprite.walk(block.id)
    )


def _expected_in(sprite: Sprite, blocks: Iterable[Block], copies: set[str]) -> Iterator[Expected]:
    for block in blocks:
        if block.opcode in (*COMPARISONS, "operator_contains"):
            slots = [
                name
                for name in block.inputs
                if not _holds_answer(sprite, sprite.input(block, name), copies)
            ]
            if len(slots) == 1:
                yield Expected(sprite, reading(sprite, block, slots[0]))
        elif (
            "ITEM" in block.inputs
            and block.opcode != "data_addtolist"
            and _holds_answer(sprite, sprite.input(block, "ITEM"), copies)
        ):
            yield Expected(sprite, lambda view, me: None, name_in(sprite, block, "LIST"))


class Repertoire:
    def __init__(self, project: Project, goals: list[Goal]) -> None:
        blocks = [(sprite, block) for sprite in project.sprites for block in sprite.blocks.values()]
        names = [sprite.name for sprite in project.sprites[1:]]
        self.interests = {goal: interest_in(goal) for goal in goals}
        keyed = [(sprite, block, key) for sprite, block in blocks if (key := key_of(sprite, block))]
        self.keys = sorted({key for *_, key in keyed})
        self.hat_keys = {key for _, block, key in keyed if "when" in block.opcode}
        moused = [
            sprite.name
            for sprite, block in blocks
            if block.opcode in _MOUSE_BLOCKS
            or any(sprite.constant(block, each) == "_mouse_" for each in _MOUSE_MENUS)
        ]
        self.heeds_mouse = bool(moused)
        self.draggable = [sprite.name for sprite in project.sprites[1:] if sprite.draggable]
        self.draggable += sorted(
            {s.name for s, block in blocks if block.opcode == "sensing_setdragmode"}
            - {*self.draggable}
        )
        movers = {sprite.name for sprite, block in blocks if block.opcode.startswith("motion_")}
        steered = {sprite.name for sprite, *_ in keyed} & movers or set(moused)
        self.avatars = [name for name in names if name in steered and name in movers] or [
            name for name in names if name in movers
        ]
        """The sprites that the player may steer."""
        self.sliders = sliders_of(project)
        self.wanted = {goal: gesture_for(goal, each) for goal, each in self.interests.items()}
        unique = {
            (*each[:3], *(block.id for _, block, _ in each.region)): each
            for each in self.wanted.values()
            if any(each)
        }
        self.gestures = [
            *unique.values(),
            *(Gesture((key,)) for key in self.keys if ((key,), None, False) not in unique),
        ]
        self.gestures += [Gesture(), Gesture(clicks=True)] * self.heeds_mouse
        self.touched = sorted(
            {name for each in self.interests.values() for name in each.sprites if name in names}
        )
        self.touched += sorted(
            {
                goal.sprite.name
                for goal, each in self.interests.items()
                if each.sprites or each.colors
            }
            - {*self.touched}
        )
        self.colors = sorted({color for each in self.interests.values() for color in each.colors})
        self._read_questions(blocks)

    def wishes(self, goals: Collection[Goal]) -> Wishes:
        touching = (
            goal for goal in goals if set(self.interests[goal].sprites) - {"_mouse_", "_edge_"}
        )
        names = (
            name for goal in touching for name in (goal.sprite.name, *self.interests[goal].sprites)
        )
        gestures = [self.wanted[goal] for goal in goals if any(self.wanted[goal])]
        return Wishes(gestures, tuple(dict.fromkeys(names)))

    def _read_questions(self, blocks: list[tuple[Sprite, Block]]) -> None:
        asks = [(sprite, block) for sprite, block in blocks if block.opcode == "sensing_askandwait"]
        copies = {
            name_in(sprite, block, "VARIABLE")
            for sprite, block in (blocks if asks else ())
            if block.opcode == "data_setvariableto"
            and _holds_answer(sprite, sprite.input(block, "VALUE"), set())
        }
        self.expected = [
            each
            for sprite, block in (blocks if asks else ())
            for each in _expected_in(sprite, [block], copies)
        ]
        self.expected_after: dict[tuple[str, str], list[Expected]] = {}
        """For each `ask`, what its answer meets before the next one."""
        for sprite, ask in asks:
            following: list[Block] = []
            for block in sprite.stack(ask.next):
                if block.opcode == ask.opcode:
                    break
                following += [
                    block,
                    *(each for held in block.inputs.values() for each in sprite.walk(held)),
                ]
            self.expected_after[sprite.name, ask.id] = list(_expected_in(sprite, following, copies))
