"""Lowers stacks of blocks to IR, with the editor's rules for when a thread yields."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from typing import TYPE_CHECKING

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import (
    Body,
    Const,
    Do,
    Expr,
    Local,
    Nesting,
    Operation,
    Statement,
    Type,
    operation,
)
from throttlecheck.compiler.opcodes import HATS, OPS, WRITES, Op
from throttlecheck.compiler.procedures import Procedure
from throttlecheck.compiler.reporters import Reporters, argument, arithmetic
from throttlecheck.project.model import Block, Sprite

if TYPE_CHECKING:
    from throttlecheck.compiler.program import Program

_LEVELS_PER_FUNCTION = 15
_LONGEST_DIRECT_CHAIN = 50
"""Calls that may nest deeper than this go through the thread's own stack."""

_ONLY_TEST = {
    f"control_{name}"
    for name in ("if", "if_else", "forever", "repeat_until", "while", "wait_until")
}
_SETTLE = {
    *_ONLY_TEST,
    *(opcode for kind in ("position", "direction", "size", "costume") for opcode in WRITES[kind]),
    *WRITES["visibility"],
    *("data_setvariableto", "data_changevariableby", "data_showvariable", "data_hidevariable"),
    *("looks_seteffectto", "looks_changeeffectby", "looks_cleargraphiceffects"),
    *("looks_gotofrontback", "looks_goforwardbackwardlayers", "motion_setrotationstyle"),
    *("procedures_call", "event_broadcast"),
}
"""`engine/stillness.py` can see all that these change."""

_WARP, _CALLERS_WARP = Local("warp", Type.BOOLEAN), Local("callers_warp", Type.BOOLEAN)
_CALLS = Local("calls", is_fixed=True)
"""The numbers of the custom blocks on the stack, with None for each C-block."""
_AGAIN = Local("again", Type.NUMBER, is_fixed=True)
"""The number of a function that evaluates the call's inputs, or 0."""
_WOKE = Operation("thread.woke", type=Type.BOOLEAN)
_FORGET_WAKING = Do(Operation("thread.woke = False"), disturbs=False)
_BREAK = (ir.Break(),)
_READ_WORK_TIMER = ir.If(
    Operation("work.warp_is_over()", type=Type.BOOLEAN, noticeable=True), (ir.Exhaust(),)
)


class Lowering:
    """Lowers one script, or one custom block if `procedure` is given."""

    def __init__(self, program: Program, sprite: Sprite, procedure: Procedure | None) -> None:
        self._program = program
        self._sprite = sprite
        self._procedure = procedure
        self._procedures = program.procedures(sprite)
        self._shared = program.shared_reporters(sprite)
        arguments = procedure.signature.argument_names if procedure else ()
        given = program.project, program.ops, sprite, self._shared
        self._reporters = Reporters(*given, arguments, can_wait=True)
        self._warp = _static_warp(procedure)
        self._warp_mode: Expr = _WARP if self._warp is None else Const(self._warp)
        self._depth = 0
        self._sites = itertools.count()
        self._passed = 0
        self.callees: set[str] = set()
        self.helpers: list[ir.Function] = []
        """What must be defined along with the function."""
        self._straight: dict[str, bool] = {}

    def script(self, name: str, hat: Block) -> ir.Function:
        return ir.Function(name, (), self._stack(hat.next), is_generator=True)

    def hat_test(self, name: str, hat: Block) -> ir.Function:
        inputs, test = self._reporters.in_lambda(can_wait=False).fill(
            hat, Op(HATS[hat.opcode].test)
        )
        return ir.Function(name, (), (ir.Return(inputs.before(test)),), is_generator=False)

    def procedure(self, name: str, procedure: Procedure) -> ir.Function:
        body = self._stack(procedure.definition.next)
        if procedure.warp and self._warp is None:
            body = (ir.Assign(_CALLERS_WARP, _WARP), ir.Assign(_WARP, Const(True)), *body)
        return ir.Function(name, parameters_of(procedure), body, self._can_yield(procedure))

    def _can_yield(self, procedure: Procedure) -> bool:
        # The caller's inputs, which it may evaluate again, could wait.
        return procedure.can_yield or self._program.waits_in_reporters

    def _stack(self, first: str | None) -> Body:
        statements: list[Statement] = []
        segment: list[str] | None = None
        previous = None
        blocks = list(self._sprite.stack(first))
        for at, block in enumerate(blocks):
            if previous and self._can_end_parked(previous):
                statements += self._after_waking()
            if segment is None:
                segment = []
                number = self._program.new_segment(self._sprite, segment)
                self._program.quiet.add(number)
                self._program.settling.add(number)
                statements += (ir.Count(number), *self._payment(self._segment_from(blocks, at)))
            segment.append(block.id)
            if block.opcode not in _ONLY_TEST or self._shared:
                self._program.quiet.discard(number)
            if block.opcode not in _SETTLE or self._shared:
                self._program.settling.discard(number)
            statements += self._with_calls_in_inputs(block)
            if not self._always_goes_on(block):
                segment = None
            previous = block
        if (previous.next if previous else first) is not None:
            # The editor ends a thread that runs into a block that is not there.
            statements.append(Do(Operation("raise ThreadEndedError")))
        return tuple(statements)

    def _segment_from(self, blocks: list[Block], start: int) -> Iterator[Block]:
        for at in range(start, len(blocks)):
            yield blocks[at]
            if not self._always_goes_on(blocks[at]):
                return

    def _payment(self, blocks: Iterable[Block]) -> Body:
        """No timer is read within a segment, so all of its blocks can pay at its start."""
        prices = self._program.prices
        cost = sum(prices.of(self._sprite, block) for block in blocks) if prices else 0
        return (_evaluate(operation("work.spent += {0}", Const(float(cost)))),) if cost else ()

    def _calls_in_inputs(self, block: Block) -> Iterator[Block]:
        """TurboWarp's custom reporters, in the order that the editor evaluates them."""
        for name in block.inputs if "procedures_return" in self._program.project.opcodes else ():
            if not name.startswith("SUBSTACK") and (held := self._sprite.input(block, name)):
                yield from self._calls_in_inputs(held)
                if held.opcode == "procedures_call":
                    yield held

    def _with_calls_in_inputs(self, block: Block) -> Iterator[Statement]:
        """Such a call reports nothing. The editor stacks it, and runs it after the block."""
        stacked, free = [], self._passed
        for call in self._calls_in_inputs(block):
            stacked.append((call, (yield from self._arguments(call))))
        yield from self._statement(block)
        for call, arguments in reversed(stacked):
            yield from self._call(call, arguments)
        self._passed = free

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
        return (ir.OutlinedBody(body),) if is_deep and body else body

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
            return (ir.If(_WOKE, (_FORGET_WAKING, ir.Assign(_WARP, _CALLERS_WARP))),)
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
            yield ir.Wait(filled) if op.waits else _action(block, filled)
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
                body: Body = (*self._yield(), *self._payment([block]))
                if self._warp is not False and not ir.is_noticeable(condition):
                    body = (ir.If(self._warp_mode, (ir.Exhaust(),)), *body)
                yield ir.Loop((ir.If(condition, _BREAK), *body))
            case "motion_glideto":
                inputs = self._reporters.in_lambda().inputs(block, ("SECS", "TO"))
                pair = inputs.before(ir.tuple_of(inputs.get("SECS", Type.NUMBER), inputs.get("TO")))
                glide = "motion.glide_to(thread, {0}, {1})"
                yield ir.Wait(operation(glide, self._warp_mode, ir.Lambda(pair)))
            case "control_stop":
                yield from self._stop(block)
            case "procedures_call":
                yield from self._call(block, (yield from self._arguments(block)))

    def _loop(self, block: Block) -> Iterator[Statement]:
        counter, times = Local(f"passes{self._depth}", Type.NUMBER), None
        before: Body = ()
        after: Body = ()
        match block.opcode:
            case "control_repeat_until":
                before = (ir.If(self._condition(block), _BREAK),)
            case "control_while":
                before = (ir.If(_negated(self._condition(block)), _BREAK),)
            case "control_repeat":
                times = self._input(block, "TIMES", Type.NUMBER)
                # The editor evaluates the count at every pass, though it keeps the first.
                after = tuple(map(Do, self._reporters.inputs(block).first))
            case "control_for_each":
                cell = self._reporters.variable(block, "VARIABLE", "cell")
                yield from (ir.Assign(counter, Const(0.0)), _evaluate(cell))
                last = self._input(block, "VALUE", Type.ANY)
                goes_on = operation("({0} < js_number({1}))", counter, last, type=Type.BOOLEAN)
                before = (
                    ir.If(_negated(goes_on), _BREAK),
                    ir.Assign(counter, arithmetic("operator_add", counter, Const(1.0))),
                    _assignment(cell, counter),
                )
        give_way = self._yield()
        if self._branch_can_end_parked(block):
            give_way = (ir.If(_WOKE, (_FORGET_WAKING,), give_way),)
        first_segment = len(self._program.segments)
        body = self._branch(block)
        if block.opcode not in _ONLY_TEST or self._shared:
            # A loop that counts changes its count, whatever its body does.
            if len(self._program.segments) == first_segment:
                body = (ir.Count(self._program.new_segment(self._sprite, [])), *body)
            self._program.quiet.discard(first_segment)
            self._program.settling.discard(first_segment)
        body = (*before, *body, *give_way, *self._payment([block]), *after)
        yield ir.Loop(body) if times is None else ir.Repeat(counter, times, body)

    def _yield(self, warp: Expr | None = None) -> Body:
        warp = warp or self._warp_mode
        return *self._before_timer_read(warp), ir.Yield(next(self._sites), warp)

    def _before_timer_read(self, warp: Expr) -> Body:
        """On a computer a thread's fuel never runs out by itself. The work timer takes it away."""
        if not self._program.prices or warp == Const(False):
            return ()
        return (_READ_WORK_TIMER if warp == Const(True) else ir.If(warp, (_READ_WORK_TIMER,)),)

    def _stop(self, block: Block) -> Iterator[Statement]:
        leave: Body = (ir.Return(),)
        if self._procedure:
            arguments = tuple(map(argument, range(len(self._procedure.signature.argument_ids))))
            nesting = Nesting.DIRECT if self._program.waits_in_reporters else Nesting.PLAIN
            again = ir.Call(_AGAIN, arguments, nesting)
            leave = (ir.If(ir.Comparison(">", _AGAIN, Const(0.0)), (again,)), *leave)
        others = (Do(Operation("control.stop_threads(target, thread)")),)
        ways: dict[str, Body] = {
            "all": (Do(Operation("control.stop_all(thread)")),),
            "this script": leave,
            "other scripts in sprite": others,
            "other scripts in stage": others,
        }
        option = self._input(block, "STOP_OPTION", Type.TEXT)
        if isinstance(option, Const):
            yield from ways.get(str(option.value), ())
            return
        yield ir.Assign(chosen := Local("option", Type.TEXT), option)
        for name, body in ways.items():
            yield ir.If(operation("({0} == {1})", chosen, Const(name), type=Type.BOOLEAN), body)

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
                # The arguments are fixed before the thread can yield.
                yield ir.Assign(passed := Local(f"passed{self._passed}"), value)
                value, self._passed = passed, self._passed + 1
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
            extras.append(
                arithmetic("operator_add", ir.DEPTH, Const(1.0)) if recurs else Const(1.0)
            )
        repeated = None
        if callee.tracks_calls:
            number, around = Const(float(callee.number)), Operation("()")
            if caller and caller.tracks_calls:
                around = operation(
                    "control.last_frames({0}, {1})", _CALLS, Const(float(self._depth))
                )
                if not callee.warp:
                    repeated = operation("({0} in {1})", number, around, type=Type.BOOLEAN)
            extras.append(operation("(*{0}, {1})", around, number))
        if callee.can_stop_early:
            extras.append(self._inputs_again(block, callee))
        yield from self._yield_before_call(repeated)

        nesting = Nesting.DIRECT
        if not self._can_yield(callee):
            nesting = Nesting.PLAIN
        elif recurs and self._depth < _LEVELS_PER_FUNCTION:
            nesting = Nesting.RECURSIVE
        elif callee.is_recursive or len(callee.reaches) > _LONGEST_DIRECT_CHAIN:
            nesting = Nesting.STACKED
        if recurs and nesting is Nesting.STACKED:
            yield Do(operation("control.check_depth({0})", ir.DEPTH))
        name = self._program.procedure_name(self._sprite, callee)
        self.callees.add(name)
        yield ir.Call(name, (*extras, *arguments), nesting)

    def _inputs_again(self, call: Block, callee: Procedure) -> Const:
        """After `stop this script` the editor evaluates the call's inputs once more, and they see
        the arguments of the block that stopped."""
        inputs = self._reporters.once_more(call, callee.signature.argument_names)
        if not inputs:
            return Const(0.0)
        name, waits = self._program.new_helper_name(), self._program.waits_in_reporters
        body = tuple(map(_evaluate, inputs))
        self.helpers.append(ir.Function(name, _argument_names(callee), body, waits))
        return Const(float(self._program.number(name)))

    def _yield_before_call(self, repeated: Expr | None) -> Body:
        """In warp mode a call reads the timer. A call among the last six frames yields."""
        recursion: Body = () if repeated is None else (ir.If(repeated, self._yield()),)
        if self._warp is False:
            return recursion
        if not recursion:
            give_way = self._yield(Const(True))
            return give_way if self._warp else (ir.If(_WARP, give_way),)
        return *self._before_timer_read(self._warp_mode), ir.ReadTimer(self._warp_mode, recursion)


def _negated(condition: Expr) -> Expr:
    return operation("(not {0})", condition, type=Type.BOOLEAN)


def _assignment(cell: Expr, value: Expr) -> Statement:
    if isinstance(cell, ir.Place):
        return ir.Assign(cell, value)
    # A variable that was never declared is made when it is first used, after the value.
    assert isinstance(cell, Operation)
    return Do(operation(f"{cell.template} = {{{len(cell.operands)}}}", *cell.operands, value))


def _evaluate(expr: Expr) -> Do:
    return Do(expr, disturbs=False)


def _action(block: Block, filled: Operation) -> Statement:
    """A block that cannot wait, with what it does to variables and lists made plain."""
    place, *values = filled.operands or (None,)
    if place and block.opcode == "data_setvariableto":
        return _assignment(place, *values)
    if place and block.opcode == "data_changevariableby":
        return _assignment(place, arithmetic("operator_add", *values))
    changes_length = block.opcode in WRITES["list"] and block.opcode != "data_replaceitemoflist"
    return Do(filled, place if changes_length and isinstance(place, ir.Place) else False)


def _static_warp(procedure: Procedure | None) -> bool | None:
    if procedure is None:
        return False
    return True if procedure.warp and not procedure.can_park else None


def parameters_of(procedure: Procedure) -> tuple[str, ...]:
    needed = {
        _WARP.name: True,
        ir.DEPTH.name: procedure.is_recursive,
        _CALLS.name: procedure.tracks_calls,
        _AGAIN.name: procedure.can_stop_early,
    }
    return *filter(needed.get, needed), *_argument_names(procedure)


def _argument_names(procedure: Procedure) -> tuple[str, ...]:
    return tuple(argument(slot).name for slot in range(len(procedure.signature.argument_ids)))
