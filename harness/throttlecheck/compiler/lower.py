"""Lowers stacks of blocks to IR, with the editor's rules for when a thread gives way."""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import Body, Code, Const, Do, Expr, Statement, Type, code
from throttlecheck.compiler.opcodes import HATS, OPS, WRITES, Op
from throttlecheck.compiler.procedures import Procedure
from throttlecheck.compiler.reporters import Reporters, arithmetic
from throttlecheck.project.model import Block, Sprite

if TYPE_CHECKING:
    from throttlecheck.compiler.program import Program

_LEVELS_PER_FUNCTION = 15
_LONGEST_DIRECT_CHAIN = 50
"""Calls that may nest deeper than this go through the thread's own stack."""
_DIRECT_RECURSIONS = 32
"""So does one in this many of a recursion's calls."""

_ONLY_TEST = {
    f"control_{name}"
    for name in ("if", "if_else", "forever", "repeat_until", "while", "wait_until")
}

_WOKE = Code("thread.woke")
_FORGET_WAKING = Do(Code("thread.woke = False"), disturbs=False)
_BREAK = (Do(Code("break"), disturbs=False),)


class Lowering:
    """Lowers one script, or one custom block if `procedure` is given."""

    def __init__(self, program: Program, sprite: Sprite, procedure: Procedure | None) -> None:
        self._program = program
        self._sprite = sprite
        self._procedure = procedure
        self._procedures = program.procedures(sprite)
        self._shared = program.shared_reporters(sprite)
        arguments = procedure.signature.argument_names if procedure else ()
        self._reporters = Reporters(program.project, sprite, self._shared, arguments, can_wait=True)
        self._warp = _static_warp(procedure)
        self._warp_mode: Expr = Code("warp") if self._warp is None else Const(self._warp)
        self._depth = 0
        self._names = itertools.count()
        self._straight: dict[str, bool] = {}

    def script(self, name: str, hat: Block) -> ir.Function:
        return ir.Function(name, (), self._stack(hat.next), False, is_generator=True)

    def hat_test(self, name: str, hat: Block) -> ir.Function:
        inputs, test = self._reporters.in_lambda(can_wait=False).fill(
            hat, Op(HATS[hat.opcode].test)
        )
        body = (Do(code("return {0}", inputs.before(test))),)
        return ir.Function(name, (), body, False, is_generator=False)

    def procedure(self, name: str, procedure: Procedure) -> ir.Function:
        needed = {
            "depth": procedure.is_recursive,
            "calls": procedure.tracks_calls,
            "again": procedure.can_stop_early,
        }
        parameters = ["warp", *filter(needed.get, needed)]
        body = self._stack(procedure.definition.next)
        if procedure.warp and self._warp is None:
            body = (Do(Code("callers_warp, warp = warp, True")), *body)
        parameters += _argument_names(procedure)
        return ir.Function(name, tuple(parameters), body, self._warp, self._can_yield(procedure))

    def _can_yield(self, procedure: Procedure) -> bool:
        # The caller's inputs, which it may evaluate again, could wait.
        return procedure.can_yield or self._program.waits_in_reporters

    def _stack(self, first: str | None) -> Body:
        statements: list[Statement] = []
        segment: list[str] | None = None
        previous = None
        for block in self._sprite.stack(first):
            if previous and self._can_end_parked(previous):
                statements += self._after_waking()
            if segment is None:
                segment = []
                number = self._program.new_segment(self._sprite, segment)
                self._program.quiet.add(number)
                statements.append(self._count(number))
            segment.append(block.id)
            if block.opcode not in _ONLY_TEST or self._shared:
                self._program.quiet.discard(number)
            statements += self._with_calls_in_inputs(block)
            if not self._always_goes_on(block):
                segment = None
            previous = block
        if (previous.next if previous else first) is not None:
            # The editor ends a thread that runs into a block that is not there.
            statements.append(Do(Code("raise ThreadEndedError")))
        return tuple(statements)

    def _count(self, segment: int) -> Do:
        note = "+= 1" if self._program.counts else "= stamp"
        return Do(Code(f"ran[{segment}] {note}"), disturbs=False)

    def _calls_in_inputs(self, block: Block) -> Iterator[Block]:
        """TurboWarp's custom reporters, in the order that the editor evaluates them."""
        for name in block.inputs if "procedures_return" in self._program.project.opcodes else ():
            if not name.startswith("SUBSTACK") and (held := self._sprite.input(block, name)):
                yield from self._calls_in_inputs(held)
                if held.opcode == "procedures_call":
                    yield held

    def _with_calls_in_inputs(self, block: Block) -> Iterator[Statement]:
        """Such a call reports nothing. The editor stacks it, and runs it after the block."""
        stacked = []
        for call in self._calls_in_inputs(block):
            stacked.append((call, (yield from self._arguments(call))))
        yield from self._statement(block)
        for call, arguments in reversed(stacked):
            yield from self._call(call, arguments)

    def _always_goes_on(self, block: Block) -> bool:
        if any(self._calls_in_inputs(block)):
            return False
        if block.opcode in ("control_if", "control_if_else"):
            if block.id not in self._straight:
                branches = map(block.inputs.get, ("SUBSTACK", "SUBSTACK2"))
                self._straight[block.id] = all(map(self._stack_goes_on, branches))
            return self._straight[block.id] and not self._program.waits_in_reporters
        op = OPS.get(block.opcode, Op("None"))
        stops = op.code is None or op.waits or block.opcode == "control_delete_this_clone"
        return not stops and not self._program.waits_in_reporters

    def _stack_goes_on(self, first: str | None) -> bool:
        for block in self._sprite.stack(first):
            if not self._always_goes_on(block):
                return False
            first = block.next
        return first is None

    def _branch(self, block: Block, name: str = "SUBSTACK") -> Body:
        self._depth += 1
        body = self._stack(block.inputs.get(name))
        is_deep = self._depth % _LEVELS_PER_FUNCTION == 0
        self._depth -= 1
        return (ir.BodyApart(body),) if is_deep and body else body

    def _can_end_parked(self, block: Block) -> bool:
        """Whether the last thing that `block` does can be to wake from being parked."""
        if callee := self._procedures.called_by(block):
            return callee.can_park
        op = OPS.get(block.opcode)
        if op is None or op.loops:
            return False
        return op.parks or any(
            self._branch_can_end_parked(block, name)
            for name in block.inputs
            if name.startswith("SUBSTACK")
        )

    def _branch_can_end_parked(self, block: Block, name: str = "SUBSTACK") -> bool:
        blocks = list(self._sprite.stack(block.inputs.get(name)))
        return bool(blocks) and self._can_end_parked(blocks[-1])

    def _after_waking(self) -> Body:
        # On waking, the editor rebuilds the innermost stack frame from the one around it. At the
        # top of a no-refresh block that is the caller's, so the rest of the block leaves warp.
        if self._procedure and self._procedure.warp and self._depth == 0:
            return (ir.If(_WOKE, (_FORGET_WAKING, Do(Code("warp = callers_warp")))),)
        return (_FORGET_WAKING,)

    def _statement(self, block: Block) -> Iterator[Statement]:
        op = self._program.ops.get(block.opcode)
        if op is None:
            yield from map(Do, self._reporters.inputs(block).first)
        elif op.returns is not None:
            yield Do(self._reporters.value(block))
        elif op.code is not None:
            inputs, filled = self._reporters.fill(block, op, self._warp_mode)
            yield from map(_evaluate, inputs.first)
            yield Do(code("yield from {0}", filled)) if op.waits else _action(block, filled)
        elif op.loops:
            yield from self._loop(block)
        else:
            yield from self._structure(block)

    def _input(self, block: Block, name: str, wanted: Type) -> Expr:
        inputs = self._reporters.inputs(block, (name,))
        return inputs.before(inputs.get(name, wanted))

    def _condition(self, block: Block) -> Expr:
        return self._input(block, "CONDITION", Type.BOOLEAN)

    def _structure(self, block: Block) -> Iterator[Statement]:
        match block.opcode:
            case "control_if":
                yield ir.If(self._condition(block), self._branch(block))
            case "control_if_else":
                condition = self._condition(block)
                yield ir.If(condition, self._branch(block), self._branch(block, "SUBSTACK2"))
            case "control_all_at_once":
                yield from self._branch(block)
            case "control_wait_until":
                condition = self._condition(block)
                # Nothing changes while warp mode spins here, so go straight to the end of it.
                body: Body = (ir.GiveWay(),)
                if self._warp is not False and not ir.is_noticeable(condition):
                    body = (Do(code("if {0}: thread.fuel = 0", self._warp_mode)), *body)
                yield ir.Loop(Code("while True"), (ir.If(condition, _BREAK), *body))
            case "motion_glideto":
                inputs = self._reporters.in_lambda().inputs(block, ("SECS", "TO"))
                pair = inputs.before(ir.tuple_of(inputs.get("SECS", Type.NUMBER), inputs.get("TO")))
                glide = "yield from motion.glide_to(thread, {0}, {1})"
                yield Do(code(glide, self._warp_mode, ir.Lambda(None, pair)))
            case "control_stop":
                yield from self._stop(block)
            case "procedures_call":
                yield from self._call(block, (yield from self._arguments(block)))

    def _loop(self, block: Block) -> Iterator[Statement]:
        header = Code("while True")
        before: Body = ()
        after: Body = ()
        match block.opcode:
            case "control_repeat_until":
                before = (ir.If(self._condition(block), _BREAK),)
            case "control_while":
                before = (ir.If(code("not {0}", self._condition(block)), _BREAK),)
            case "control_repeat":
                times = self._input(block, "TIMES", Type.NUMBER)
                header = code(f"for _ in (passes{self._depth} := control.times({{0}}))", times)
                # The editor evaluates the count at every pass, though it keeps the first.
                after = tuple(map(Do, self._reporters.inputs(block).first))
            case "control_for_each":
                count = f"count{next(self._names)}"
                cell = self._reporters.variable(block, "VARIABLE", "cell")
                yield Do(code(f"{count} = 0.0; {{0}}", cell))
                last = self._input(block, "VALUE", Type.ANY)
                before = (
                    ir.If(code(f"not {count} < js_number({{0}})", last), _BREAK),
                    Do(code(f"{{0}} = {count} = {count} + 1.0", cell)),
                )
        give_way: Statement = ir.GiveWay(next(self._names) if self._warp else None)
        if self._branch_can_end_parked(block):
            give_way = ir.If(_WOKE, (_FORGET_WAKING,), (give_way,))
        first_segment = len(self._program.segments)
        body = self._branch(block)
        if block.opcode not in _ONLY_TEST or self._shared:
            # A loop that counts changes its count, whatever its body does.
            if len(self._program.segments) == first_segment:
                body = (self._count(self._program.new_segment(self._sprite, [])), *body)
            self._program.quiet.discard(first_segment)
        yield ir.Loop(header, (*before, *body, give_way, *after))

    def _stop(self, block: Block) -> Iterator[Statement]:
        leave: Body = (ir.Return(),)
        if self._procedure:
            arguments = ", ".join(_argument_names(self._procedure))
            again = f"again({arguments})"
            if self._program.waits_in_reporters:
                again = f"yield from waits.evaluate({again})"
            leave = (ir.If(Code("again"), (Do(Code(again)),)), *leave)
        others = (Do(Code("control.stop_threads(target, thread)")),)
        ways: dict[str, Body] = {
            "all": (Do(Code("control.stop_all(thread)")),),
            "this script": leave,
            "other scripts in sprite": others,
            "other scripts in stage": others,
        }
        option = self._input(block, "STOP_OPTION", Type.TEXT)
        if isinstance(option, Const):
            yield from ways.get(str(option.value), ())
            return
        yield Do(code("option = {0}", option))
        for name, body in ways.items():
            yield ir.If(code("option == {0}", Const(name)), body)

    def _arguments(self, block: Block) -> Generator[Statement, None, list[Expr]]:
        callee = self._procedures.called_by(block)
        signature = callee.signature if callee else None
        used = (signature.argument_ids, signature.argument_defaults) if signature else ((), ())
        inputs = self._reporters.inputs(block, *used)
        yield from map(_evaluate, inputs.first)
        if signature is None:
            return []
        arguments: list[Expr] = []
        defaults = itertools.chain(signature.argument_defaults, itertools.repeat(None))
        for argument_id, default in zip(signature.argument_ids, defaults, strict=False):
            value = inputs.values.get(argument_id, Const(default))
            if not isinstance(value, Const):
                # The arguments are fixed before the thread can give way.
                passed = Code(f"passed{next(self._names)}")
                yield _evaluate(code("{0} = {1}", passed, value))
                value = passed
            arguments.append(value)
        return arguments

    def _call(self, block: Block, arguments: list[Expr]) -> Iterator[Statement]:
        callee = self._procedures.called_by(block)
        if callee is None:
            return

        extras = [self._warp_mode]
        caller = self._procedure
        recurs = caller is not None and caller.is_recursive and callee.is_recursive
        if callee.is_recursive:
            extras.append(Code("depth + 1" if recurs else "1"))
        repeated = None
        if callee.tracks_calls:
            around = "()"
            if caller and caller.tracks_calls:
                around = f"(calls + (None,) * {self._depth})[-6:]"
                repeated = None if callee.warp else Code(f"{callee.number} in {around}")
            extras.append(Code(f"{around} + ({callee.number},)"))
        if callee.can_stop_early:
            # After `stop this script` the editor evaluates the call's inputs once more, and
            # they see the arguments of the block that stopped.
            again = self._reporters.once_more(block, callee.signature.argument_names)
            extras.append(
                Const(None) if again is None else ir.Lambda(_argument_names(callee), again)
            )
        yield from self._yield_before_call(repeated)

        name = self._program.procedure_name(self._sprite, callee)
        call = code(
            f"{name}{{0}}", ir.tuple_of(Code("target"), Code("thread"), *extras, *arguments)
        )
        if not self._can_yield(callee):
            yield Do(call)
        elif recurs:
            stacked = (Do(code("yield control.deeper(depth, {0})", call)),)
            if self._depth < _LEVELS_PER_FUNCTION:
                direct = (Do(code("yield from {0}", call)),)
                yield ir.If(Code(f"depth % {_DIRECT_RECURSIONS}"), direct, stacked)
            else:
                yield from stacked
        elif callee.is_recursive or len(callee.reaches) > _LONGEST_DIRECT_CHAIN:
            yield Do(code("yield {0}", call))
        else:
            yield Do(code("yield from {0}", call))

    def _yield_before_call(self, repeated: Expr | None) -> Body:
        """In warp mode a call reads the timer. A call among the last six frames gives way."""
        recursion: Body = () if repeated is None else (ir.If(repeated, (ir.GiveWay(),)),)
        if self._warp is False:
            return recursion
        if self._warp and not recursion:
            return (ir.GiveWay(),)
        read = Do(code("if {0}: thread.fuel -= 1", self._warp_mode))
        return read, ir.If(
            code("{0} and thread.fuel < 0", self._warp_mode), (Do(Code("yield")),), recursion
        )


def _evaluate(expr: Expr) -> Do:
    return Do(expr, disturbs=False)


def _action(block: Block, filled: Code) -> Statement:
    """A block that cannot wait, with what it does to variables and lists made plain."""
    place, *values = filled.operands or (None,)
    if not isinstance(place, ir.Place) or block.opcode == "data_replaceitemoflist":
        return _evaluate(filled)
    if block.opcode == "data_setvariableto":
        return ir.Assign(place, *values)
    if block.opcode == "data_changevariableby":
        return ir.Assign(place, arithmetic("operator_add", *values))
    return Do(filled, place if block.opcode in WRITES["list"] else False)


def _static_warp(procedure: Procedure | None) -> bool | None:
    if procedure is None:
        return False
    return True if procedure.warp and not procedure.can_park else None


def _argument_names(procedure: Procedure) -> tuple[str, ...]:
    return tuple(f"argument{slot}" for slot in range(len(procedure.signature.argument_ids)))
