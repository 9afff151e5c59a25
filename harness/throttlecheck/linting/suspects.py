"""The blocks that must have run before a loop can be called harmless."""

from collections.abc import Iterator
from functools import cache

from throttlecheck.compiler.writes import Part, values_written
from throttlecheck.experiments.readings import DATA
from throttlecheck.linting.findings import COUNTED_LOOPS, SECOND, Write
from throttlecheck.linting.flow import Flows, never_shown, piling, writers_in
from throttlecheck.linting.readers import read_by, readers_of
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.values import to_number

_COMPARISONS = ("operator_equals", "operator_lt", "operator_gt")


def _rolls_dice(sprite: Sprite, block: Block) -> bool:
    test = sprite.input(block, "CONDITION")
    sides = (sprite.input(test, name) for name in test.inputs) if test else ()
    is_roll = any(each and each.opcode == "operator_random" for each in sides)
    return is_roll and test is not None and test.opcode in _COMPARISONS


def counts_passes(sprite: Sprite, loop: Block) -> bool:
    """Whether the number of passes alone decides when something happens, with no variable to show
    it: the loop repeats so many times, or rolls dice in every pass."""
    body = sprite.stack(loop.inputs.get("SUBSTACK"))
    return loop.opcode in COUNTED_LOOPS or any(_rolls_dice(sprite, b) for b in (loop, *body))


def _branch_with(sprite: Sprite, block: Block, wanted: Block) -> str | None:
    branches = (held for name, held in block.inputs.items() if name.startswith("SUBSTACK"))
    return next((held for held in branches if any(b is wanted for b in sprite.walk(held))), None)


def _blocks_before(sprite: Sprite, first: str | None, wanted: Block) -> Iterator[Block]:
    """Those that run on the way to it, without what side branches hold."""
    for block in sprite.stack(first):
        if block is wanted:
            return
        yield block
        if branch := _branch_with(sprite, block, wanted):
            yield from _blocks_before(sprite, branch, wanted)
            return


class Suspects:
    def __init__(self, project: Project, all_paths: Flows, free_paths: Flows) -> None:
        self._project, self._all_paths, self._free_paths = project, all_paths, free_paths
        self._never_shown = never_shown(project)
        self._while_hidden = cache(
            lambda sprite: Flows(project, True, {sprite, *self._never_shown})
        )
        self._shows = cache(lambda sprite: {b.id for b in _of_kind(sprite, "looks_show")})

    def _starts_hidden(self, sprite: Sprite, top: Block, loop: Block) -> bool:
        before = [each.opcode for each in _blocks_before(sprite, top.id, loop)]
        if switches := [each for each in before if each in ("looks_show", "looks_hide")]:
            return switches[-1] == "looks_hide"
        hides = any(
            each.opcode == "looks_hide"
            for hat in sprite.scripts
            if hat.opcode == "event_whenflagclicked"
            for each in sprite.stack(hat.next)
        )
        is_own = self._shows(sprite) <= {each.id for each in sprite.walk(top.id)}
        return (hides or not sprite.visible) and is_own

    def _can_matter(self, part: Part) -> bool:
        """The pose of a sprite that never shows matters only if a block reads it."""
        owners = (each for each in self._project.sprites if each.name == part.sprite)
        if part.kind in DATA or any(self._shows(each) or each.is_stage for each in owners):
            return True
        return bool(readers_of(self._project).of(part))

    def _is_brief(self, sprite: Sprite, loop: Block) -> bool:
        times = sprite.constant(loop, "TIMES") if loop.opcode in COUNTED_LOOPS else SECOND
        return times is None or to_number(times) < SECOND

    def _limits_itself(self, sprite: Sprite, loop: Block, first: str | None, write: Block) -> bool:
        guards = [
            each
            for each in (loop, *_blocks_before(sprite, first, write))
            if each.opcode == "control_wait_until" or _branch_with(sprite, each, write)
        ]
        written = {*(self._all_paths.of_stack(sprite, first) or ())}
        if any(part in written for each in guards for part in read_by(self._project, sprite, each)):
            return True
        tests = {b.opcode for each in guards for b in sprite.walk(each.inputs.get("CONDITION"))}
        if "sensing_timer" in tests:
            return any(each.opcode == "sensing_resettimer" for each in sprite.walk(first))
        senses = any("touching" in each or each == "sensing_distanceto" for each in tests)
        return senses and any(part.kind not in (*DATA, "argument") for part in written)

    def of(self, sprite: Sprite, top: Block, loop: Block, first: str | None) -> Iterator[Write]:
        """The writes that build on their own value, on a path through the loop that nothing holds
        up. If only the passes count, the loop's first block stands for them."""
        is_hidden = not sprite.is_stage and self._starts_hidden(sprite, top, loop)
        flows = self._while_hidden(sprite) if is_hidden else self._free_paths
        flow = flows.of_stack(sprite, first)
        if flow is None or self._is_brief(sprite, loop):
            return
        if counts_passes(sprite, loop) and (loop.next or loop.opcode not in COUNTED_LOOPS):
            yield Write(sprite.name, first or loop.id, ())
        piles, own = piling(flow), {each.id for each in sprite.walk(first)}
        for owner, block in writers_in(self._project, flow):
            parts = (p for p in values_written(self._project, owner, block) if p in piles)
            is_own = owner is sprite and block.id in own
            following = owner.stack(block.next) if is_own else ()
            is_last = any(owner.constant(b, "STOP_OPTION") == "this script" for b in following)
            if (mattering := tuple(filter(self._can_matter, parts))) and not is_last:
                limited = not is_own or self._limits_itself(sprite, loop, first, block)
                yield Write(owner.name, block.id, mattering, limited)


def _of_kind(sprite: Sprite, opcode: str) -> Iterator[Block]:
    return (block for block in sprite.blocks.values() if block.opcode == opcode)
