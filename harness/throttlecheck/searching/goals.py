"""What stands between a run and each block that it has not reached."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from throttlecheck.compiler.graphs import reachable
from throttlecheck.compiler.opcodes import DEFINITION, OPS, WRITES
from throttlecheck.project.model import Block, Sprite
from throttlecheck.searching.conditions import (
    Distance,
    View,
    comparison,
    distance_of,
    name_in,
    reading,
)

type BlockKey = tuple[str, str]
_MOST_CLONES = 6
_NEAREST_GUARDS = 4
_MOST_CAUSES = 8
_MOST_HELPERS, _HELPERS_SHARE = 2, 0.01
_ENTERS_WHEN = {
    "control_if": True,
    "control_if_else": True,
    "control_while": True,
    "control_repeat_until": False,
}
_ENDS_WHEN = {"control_repeat_until": True, "control_wait_until": True, "control_while": False}
_CALLED = (
    *(DEFINITION, "event_whenbroadcastreceived"),
    *("control_start_as_clone", "event_whenbackdropswitchesto"),
)


class Guard(NamedTuple):
    condition: Block | None
    wanted: bool


@dataclass(eq=False)
class Goal:
    """A block that may not run just because the one before it did."""

    sprite: Sprite
    block: Block
    top: Block
    after: Block | None
    """The block that holds it or comes before it. None under a hat."""
    guards: tuple[Guard, ...]
    """Outer ones first."""
    blocks: list[Block] = field(default_factory=list)
    """Those that run with it."""
    helpers: list[Goal] = field(default_factory=list)
    """Those whose blocks write what its guards read, or send what starts it."""
    opens: list[Goal] = field(default_factory=list)
    """Those that come in sight once it has run."""

    @property
    def key(self) -> BlockKey:
        return self.sprite.name, self.block.id

    @property
    def is_called(self) -> bool:
        """Another block starts it, so the way to it is that block."""
        return self.after is None and self.top.opcode in _CALLED

    @property
    def is_branch(self) -> bool:
        return self.after is not None and self.after.opcode in ("control_if", "control_if_else")

    @cached_property
    def _distances(self) -> list[Distance]:
        sprite, top = self.sprite, self.top
        if self.after is None and name_in(sprite, top, "WHENGREATERTHANMENU").lower() == "timer":
            return [comparison(lambda view, me: view.timer, reading(sprite, top, "VALUE"), 1, True)]
        if self.after is None and top.opcode == "event_whenthisspriteclicked":
            return [lambda view, me: 0.0 if me.visible else 1.0]
        return [distance_of(sprite, *guard) for guard in self.guards[-_NEAREST_GUARDS:]]

    def distance(self, view: View) -> float:
        """Of two moments that are as near, the better is nearer to changing what is tested."""
        own = self._own_distance(view)
        if not own or not self._guarded_helpers:
            return own
        nearest = min(each._own_distance(view) for each in self._guarded_helpers)
        return own + _HELPERS_SHARE * nearest / (1 + nearest)

    @cached_property
    def _guarded_helpers(self) -> list[Goal]:
        return [each for each in self.helpers if each.guards][:_MOST_HELPERS]

    def _own_distance(self, view: View) -> float:
        parts = self._distances
        family = view.families.get(self.sprite.name, [view.stage])
        if self.top.opcode == "control_start_as_clone":
            family = family[1:][-_MOST_CLONES:] or family
        elif self.top.opcode == "event_whenflagclicked":
            family = family[:1]
        return min(sum(part(view, me) for part in parts) for me in family[-_MOST_CLONES:])


def goals_under(sprite: Sprite, top: Block) -> Iterator[Goal]:
    pending: list[tuple[str | None, Block | None, tuple[Guard, ...]]] = [(top.next, None, ())]
    while pending:
        first, before, guards = pending.pop()
        own, may_stop = guards, True
        for block in sprite.stack(first):
            if may_stop and block.opcode in OPS:
                yield (goal := Goal(sprite, block, top, before, own))
            if block.opcode in OPS:
                goal.blocks.append(block)
            condition = sprite.input(block, "CONDITION")
            for name in (each for each in block.inputs if each.startswith("SUBSTACK")):
                enters = _ENTERS_WHEN.get(block.opcode)
                inner = (
                    () if enters is None else (Guard(condition, enters == (name == "SUBSTACK")),)
                )
                pending.append((block.inputs[name], block, (*guards, *inner)))
            ends, op = _ENDS_WHEN.get(block.opcode), OPS.get(block.opcode)
            own = guards if ends is None else (Guard(condition, ends),)
            before, may_stop = block, op is None or op.code is None or op.waits


def _written(goal: Goal) -> Iterator[tuple[str, object]]:
    """Setting a variable to a constant under the flag only starts it off."""
    sprite = goal.sprite
    for block in goal.blocks:
        if block.opcode in (*WRITES["variable"], *WRITES["list"]) and (
            goal.guards or goal.top.opcode != "event_whenflagclicked"
        ):
            yield "data", next((field.value for field in block.fields.values()), None)
        elif block.opcode.startswith("event_broadcast"):
            yield "message", name_in(sprite, block, "BROADCAST_INPUT").upper()
        elif block.opcode == "procedures_call" and block.signature:
            yield "call", (sprite.name, block.signature.code)
        elif block.opcode in WRITES["backdrop"]:
            yield "data", "backdrop"
            yield "backdrop", name_in(sprite, block, "BACKDROP").upper()
        elif block.opcode == "control_create_clone_of":
            name = name_in(sprite, block, "CLONE_OPTION")
            yield "clone", sprite.name if name == "_myself_" else name


def _started_by(goal: Goal) -> tuple[str, object]:
    if (prototype := goal.sprite.input(goal.top, "custom_block")) and prototype.signature:
        return "call", (goal.sprite.name, prototype.signature.code)
    if goal.top.opcode == "control_start_as_clone":
        return "clone", goal.sprite.name
    if goal.top.opcode == "event_whenbackdropswitchesto":
        return "backdrop", name_in(goal.sprite, goal.top, "BACKDROP").upper()
    return "message", name_in(goal.sprite, goal.top, "BROADCAST_OPTION").upper()


def _writers(goals: list[Goal]) -> dict[tuple[str, object], list[Goal]]:
    writers: dict[tuple[str, object], list[Goal]] = {}
    for goal in goals:
        for key in dict.fromkeys(_written(goal)):
            writers.setdefault(key, []).append(goal)
    return writers


def _homes(goals: list[Goal]) -> dict[BlockKey, Goal]:
    return {(goal.sprite.name, block.id): goal for goal in goals for block in goal.blocks}


def goals_towards(goals: list[Goal], wanted: Collection[BlockKey]) -> set[Goal]:
    """Those that hold one of the blocks, and all that must or may run before them."""
    homes, before = _homes(goals), {goal: list(goal.helpers) for goal in goals}
    for goal in goals:
        for each in goal.opens:
            before[each].append(goal)
    aims = {homes[key] for key in wanted if key in homes}
    return aims.union(*(reachable(each, before.__getitem__) for each in aims))


def link_goals(goals: list[Goal]) -> None:
    """Fills in `opens` and `helpers`."""
    writers, homes = _writers(goals), _homes(goals)
    for goal in goals:
        if goal.after is None:
            openers = writers.get(_started_by(goal), [])
        else:
            openers = list(filter(None, [homes.get((goal.sprite.name, goal.after.id))]))
        for each in openers:
            each.opens.append(goal)

    def causes(goal: Goal, depth: int = 2) -> Iterator[Goal]:
        if goal.guards or not depth or _started_by(goal) not in writers:
            yield goal
        else:
            for sender in writers[_started_by(goal)][:_MOST_CAUSES]:
                yield from causes(sender, depth - 1)

    for goal in goals:
        tested = (
            each
            for guard in goal.guards[-2:]
            if guard.condition
            for each in goal.sprite.walk(guard.condition.id)
        )
        read = (
            "backdrop" if each.opcode == "looks_backdropnumbername" else field.value
            for each in tested
            for name, field in each.fields.items()
            if name in ("VARIABLE", "LIST", "PROPERTY", "NUMBER_NAME")
        )
        direct = [each for name in dict.fromkeys(read) for each in writers.get(("data", name), ())]
        # A block that counts on does more for a comparison than one that resets.
        direct.sort(
            key=lambda each: all(block.opcode != "data_changevariableby" for block in each.blocks)
        )
        found = (cause for each in direct[:_MOST_CAUSES] for cause in causes(each))
        goal.helpers = [each for each in dict.fromkeys(found) if each is not goal]


def mode_variables(goals: list[Goal]) -> list[str]:
    """Those that most goals want at some exact value, such as a level or a room."""
    tests = (
        (goal.sprite, each)
        for goal in goals
        for guard in goal.guards[-1:]
        if guard.condition
        for each in goal.sprite.walk(guard.condition.id)
        if each.opcode == "operator_equals"
    )
    sides = ((sprite, sprite.input(test, slot)) for sprite, test in tests for slot in test.inputs)
    names = Counter(
        name_in(sprite, side, "VARIABLE")
        for sprite, side in sides
        if side and side.opcode == "data_variable"
    )
    return [name for name, count in names.most_common(2) if count > 2]
