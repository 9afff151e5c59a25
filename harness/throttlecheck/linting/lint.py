"""Finds, without running, the loops whose speed something else decides."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from throttlecheck.compiler.census import unknown_opcodes
from throttlecheck.compiler.graphs import reachable
from throttlecheck.compiler.loops import is_loop, loop_names
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.compiler.wording import script_words
from throttlecheck.compiler.writes import Part, parts_written
from throttlecheck.experiments.bodies import with_calls
from throttlecheck.linting.findings import COUNTED_LOOPS, HABITS, HARMLESS, STATUSES, Finding
from throttlecheck.linting.flow import BROADCASTS, Flows, never_shown, piling
from throttlecheck.linting.readers import read_by
from throttlecheck.linting.suspects import Suspects, counts_passes
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.values import to_number

_ENDLESS_COUNT = 10_000
"""One pass a frame would take over five minutes, so such a `repeat` stands for `forever`."""


class _Stack(NamedTuple):
    sprite: Sprite
    first: str | None


class _Linter:
    def __init__(self, project: Project) -> None:
        self._project = project
        hidden = never_shown(project)
        self._all_paths, self._free_paths = (Flows(project, each, hidden) for each in (False, True))
        self._suspects = Suspects(project, self._all_paths, self._free_paths)
        self._names, self._unknown = loop_names(project), unknown_opcodes(project)
        self._procedures = self._all_paths.procedures
        self._blocks = cache(self._blocks_with_calls)

    def _blocks_with_calls(self, stack: _Stack) -> list[Block]:
        return with_calls(self._procedures(stack.sprite), stack.first)

    def _started_by(self, stack: _Stack, opcodes: tuple[str, ...] = BROADCASTS) -> Iterator[_Stack]:
        for block in (each for each in self._blocks(stack) if each.opcode in opcodes):
            for sprite, hat in self._all_paths.receivers(stack.sprite, block):
                yield _Stack(sprite, hat.next)

    def _free_runs(self, stack: _Stack) -> bool:
        """`broadcast and wait` holds a loop up only as long as its receivers take."""
        awaited = reachable(stack, lambda each: self._started_by(each, BROADCASTS[1:]))
        return not any(
            self._all_paths.holds(each.sprite, block)
            for each in {stack} | awaited
            for block in self._blocks(each)
        )

    def _finishes(self, sprite: Sprite, loop: Block, body: _Stack, piles: list[Part]) -> bool:
        """Whether it counts towards an end of its own, which it then reaches at any speed."""
        if loop.opcode in COUNTED_LOOPS:
            return to_number(sprite.constant(loop, "TIMES")) < _ENDLESS_COUNT
        tests = [loop]
        if not is_loop(loop):
            tests = [block for block in self._blocks(body) if "CONDITION" in block.inputs]
        read = {part for block in tests for part in read_by(self._project, sprite, block)}
        return any(part in piles or part.kind == "argument" for part in read)

    def _finding(self, sprite: Sprite, top: Block, block: Block, stacks: list[_Stack]) -> Finding:
        body = stacks[0]
        # `for each` writes its variable itself.
        writers = [(sprite, block), *((s.sprite, b) for s in stacks for b in self._blocks(s))]
        writes = [part for each in writers for part in parts_written(self._project, *each)]
        piles = piling(self._all_paths.of_stack(*body))
        # A walk that each pass starts afresh is still a walk, where a count reset is no count.
        walks = (
            part
            for inner in sprite.walk(body.first)
            if is_loop(inner)
            for part in piling(self._all_paths.of_stack(sprite, inner.inputs.get("SUBSTACK")))
            if part.kind == "position"
        )
        piles = list(dict.fromkeys([*piles, *walks]))
        piles_freely = piling(self._free_paths.of_stack(*body))
        free_runs = self._free_runs(body)
        if piles:
            habit = "finishes" if self._finishes(sprite, block, body, piles) else "accumulates"
        else:
            habit = "sets" if any(part.kind in ("variable", "list") for part in writes) else "polls"
        whole = [p._replace(name="") if p.kind == "position" else p for p in piles_freely + piles]
        tests = (each for held in block.inputs.values() for each in sprite.walk(held))
        opcodes = {each.opcode for each in (*tests, *(b for _, b in writers))}
        kinds = {"event_whenbroadcastreceived": "broadcast-cycle"}
        return Finding(
            sprite=sprite.name,
            block=block.id,
            opcode=block.opcode,
            kind=kinds.get(block.opcode, "recursion") if block is top else "loop",
            loop=self._names[sprite.name, block.id],
            script=script_words(sprite, top),
            habit=habit,
            writes=tuple(dict.fromkeys(whole + writes)),
            piles=tuple(piles),
            suspects=tuple(self._suspects.of(sprite, top, block, body.first)),
            counts_passes=is_loop(block) and counts_passes(sprite, block),
            free_runs=free_runs,
            listed=habit == "accumulates" and bool(piles_freely) and free_runs,
            unknown_opcodes=tuple(each for each in self._unknown if each in opcodes),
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
            recursive = {p.definition.id: p for p in self._procedures(sprite) if p.is_recursive}
            for top in self._scripts_outside_warp(sprite):
                for block in sprite.walk(top.next):
                    if is_loop(block):
                        body = _Stack(sprite, block.inputs.get("SUBSTACK"))
                        yield self._finding(sprite, top, block, [body])
                if procedure := recursive.get(top.id):
                    yield self._finding(sprite, top, top, [_Stack(sprite, top.next)])
                    # Custom blocks that call each other in a circle are one finding.
                    for other in (each for each in procedure.reaches if procedure in each.reaches):
                        del recursive[other.definition.id]

    def broadcast_cycles(self) -> Iterator[Finding]:
        hats = {
            _Stack(sprite, top.next): top
            for sprite in self._project.sprites
            for top in sprite.scripts
            if top.opcode == "event_whenbroadcastreceived"
        }
        quick = [
            stack
            for stack in hats
            if not any(
                (op := OPS.get(block.opcode)) and op.waits and not op.polls
                for block in stack.sprite.stack(stack.first)
            )
        ]
        starts = {stack: set(self._started_by(stack)).intersection(quick) for stack in quick}
        reaches = {stack: reachable(stack, starts.__getitem__) for stack in quick}
        for stack in quick:
            cycle = [each for each in quick if each in reaches[stack] and stack in reaches[each]]
            if cycle and cycle[0] == stack:
                yield self._finding(stack.sprite, hats[stack], hats[stack], cycle)


def all_loops(project: Project) -> list[Finding]:
    """Every loop outside warp mode, flagged or not, with recursions and cycles of broadcasts."""
    linter = _Linter(project)
    return [*linter.loops(), *linter.broadcast_cycles()]


def worth_reporting(loops: list[Finding], everything: bool = False) -> list[Finding]:
    """Most serious first."""
    chosen = [
        each
        for each in loops
        if each.status not in (None, HARMLESS) or each.listed or (everything and each.free_runs)
    ]
    order = (*STATUSES, None)
    return sorted(chosen, key=lambda each: (order.index(each.status), HABITS.index(each.habit)))


def lint(project: Project, everything: bool = False) -> list[Finding]:
    return worth_reporting(all_loops(project), everything)
