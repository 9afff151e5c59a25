"""Finds, without running, the loops whose speed something else decides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from throttlecheck.compiler.graphs import reachable
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.compiler.procedures import Procedures
from throttlecheck.compiler.reporters import message_of
from throttlecheck.compiler.wording import script_words
from throttlecheck.compiler.writes import Part, data_part, parts_written
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.values import to_text, upper

HABITS = ("accumulates", "sets", "polls")
"""What a loop does with its passes, most serious first."""

_ACCUMULATING = (
    *("data_changevariableby", "data_addtolist", "data_insertatlist", "data_deleteoflist"),
    "control_for_each",
)
_READERS = {"data_variable": "variable", "data_itemoflist": "list"}
_BROADCASTS = ("event_broadcast", "event_broadcastandwait")


@dataclass(frozen=True)
class Finding:
    sprite: str
    block: str
    opcode: str
    kind: str
    """`loop`, or `broadcast-cycle`, whose block is the hat of a script on the cycle."""
    script: str
    habit: str
    writes: tuple[Part, ...]
    body: str | None
    """The id of the block that starts each pass."""
    free_runs: bool
    """Nothing in it can end a frame or hold it up."""
    confirmed: bool | None = None

    def to_json(self) -> dict[str, Any]:
        fields = {
            name: value for name, value in vars(self).items() if name not in ("body", "free_runs")
        }
        return fields | {"writes": [part._asdict() for part in self.writes]}


class _Stack(NamedTuple):
    sprite: Sprite
    first: str | None


class _Linter:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._procedures = cache(Procedures)
        self._blocks = cache(self._blocks_with_calls)
        self._receivers: defaultdict[str | None, list[tuple[Sprite, Block]]] = defaultdict(list)
        for sprite in project.sprites:
            for top in sprite.scripts:
                if top.opcode == "event_whenbroadcastreceived":
                    message = upper(to_text(sprite.constant(top, "BROADCAST_OPTION")))
                    self._receivers[message].append((sprite, top))

    def _blocks_with_calls(self, stack: _Stack) -> list[Block]:
        own = list(stack.sprite.walk(stack.first))
        called = self._procedures(stack.sprite).reached_from(own)
        return own + [block for procedure in called for block in procedure.blocks]

    def _started_by(self, stack: _Stack, opcodes: tuple[str, ...]) -> Iterator[_Stack]:
        for block in self._blocks(stack):
            menu = stack.sprite.input(block, "BROADCAST_INPUT") if block.opcode in opcodes else None
            if menu and "BROADCAST_OPTION" in menu.fields:
                message = message_of(self._project, menu.fields["BROADCAST_OPTION"])
                yield from (
                    _Stack(sprite, hat.next) for sprite, hat in self._receivers.get(message, ())
                )

    def _free_runs(self, stack: _Stack) -> bool:
        """`broadcast and wait` holds a loop up only as long as its receivers take."""
        awaited = reachable(stack, lambda each: self._started_by(each, _BROADCASTS[1:]))
        ops = (OPS.get(block.opcode) for each in {stack} | awaited for block in self._blocks(each))
        return not any(op and (op.redraws or (op.waits and not op.polls)) for op in ops)

    def _accumulates(self, sprite: Sprite, block: Block, part: Part) -> bool:
        read = (inner for held in block.inputs.values() for inner in sprite.walk(held))
        return block.opcode in _ACCUMULATING or any(
            data_part(self._project, sprite, inner, _READERS[inner.opcode]) == part
            for inner in read
            if inner.opcode in _READERS
        )

    def _finding(self, sprite: Sprite, top: Block, block: Block, stacks: list[_Stack]) -> Finding:
        free_runs = self._free_runs(stacks[0])
        writes: dict[Part, bool] = {}
        for stack in stacks:
            # `for each` writes its variable itself.
            for inner in self._blocks(stack) + ([block] if stack is stacks[0] else []):
                for part in parts_written(self._project, stack.sprite, inner):
                    writes[part] = writes.get(part) or self._accumulates(stack.sprite, inner, part)
        data = [grows for part, grows in writes.items() if part.kind in ("variable", "list")]
        return Finding(
            sprite=sprite.name,
            block=block.id,
            opcode=block.opcode,
            kind="broadcast-cycle" if block is top else "loop",
            script=script_words(sprite, top),
            habit="accumulates" if any(data) else "sets" if data else "polls",
            writes=tuple(sorted(writes, key=lambda part: not writes[part])),
            body=stacks[0].first,
            free_runs=free_runs,
        )

    def _scripts_outside_warp(self, sprite: Sprite) -> Iterator[Block]:
        """Hats, and the custom blocks that they can reach without passing a no-refresh one."""
        hats = [top for top in sprite.scripts if top.opcode in HATS]
        table = self._procedures(sprite)

        def ordinary_callees(top: Block) -> list[str]:
            callees = (table.called_by(block) for block in sprite.walk(top.next))
            return [callee.definition.id for callee in callees if callee and not callee.warp]

        yield from hats
        called = {
            each
            for hat in hats
            for each in reachable(hat.id, lambda top: ordinary_callees(sprite.blocks[top]))
        }
        yield from (each.definition for each in table if each.definition.id in called)

    def loops(self) -> Iterator[Finding]:
        for sprite in self._project.sprites:
            for top in self._scripts_outside_warp(sprite):
                for block in sprite.walk(top.next):
                    if block.opcode in OPS and OPS[block.opcode].loops:
                        body = _Stack(sprite, block.inputs.get("SUBSTACK"))
                        yield self._finding(sprite, top, block, [body])

    def broadcast_cycles(self) -> Iterator[Finding]:
        hats = {
            _Stack(sprite, hat.next): hat
            for scripts in self._receivers.values()
            for sprite, hat in scripts
        }
        free = [stack for stack in hats if self._free_runs(stack)]
        starts = {
            stack: set(self._started_by(stack, _BROADCASTS)).intersection(free) for stack in free
        }
        reaches = {stack: reachable(stack, starts.__getitem__) for stack in free}
        for stack in free:
            cycle = [other for other in free if other in reaches[stack] and stack in reaches[other]]
            if cycle and cycle[0] == stack:
                yield self._finding(stack.sprite, hats[stack], hats[stack], cycle)


def all_loops(project: Project) -> list[Finding]:
    """Every loop outside warp mode, flagged or not, and every free-running cycle of broadcasts."""
    linter = _Linter(project)
    return [*linter.loops(), *linter.broadcast_cycles()]


def lint(project: Project, everything: bool = False) -> list[Finding]:
    findings = [
        each
        for each in all_loops(project)
        if each.free_runs and (everything or each.habit != "polls")
    ]
    return sorted(findings, key=lambda finding: HABITS.index(finding.habit))
