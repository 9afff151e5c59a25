"""Writes one of the IR's functions as LLVM's text, so that it can be suspended.

It takes the run, its own number, and 0 or the end of a frame that it saved. Then come its
arguments. It returns true if it has saved a frame.

Each place where it can be suspended is a *site*. All sites lead to one block, which saves the
locals and the site's number. Called with a frame, it loads them and jumps to just after that site.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from throttlecheck import limits
from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import Const, Nesting
from throttlecheck.compiler.program import Routine
from throttlecheck.engine.thread import EXHAUSTED
from throttlecheck.jit import intrinsics, memory
from throttlecheck.jit.kernels import threads
from throttlecheck.jit.library import PARAMETERS, Library
from throttlecheck.jit.operations import Operations, parts_of
from throttlecheck.jit.subset.builder import Block
from throttlecheck.jit.subset.operands import INT, VALUE, Operand, UnsupportedError, static
from throttlecheck.jit.subset.primitives import passing
from throttlecheck.jit.subset.writer import Context, Writer
from throttlecheck.jit.table import Table

_WAS_PAUSED = ir.Operation("thread.was_paused", type=ir.Type.BOOLEAN)
_CHECK_DEPTH = ir.If(
    ir.Comparison("<", ir.DEPTH, Const(float(limits.CALL_DEPTH))),
    (),
    (ir.Do(ir.operation("control.check_depth({0})", ir.DEPTH)),),
)


class Written(NamedTuple):
    text: str
    saved: list[str]
    """The locals that a frame has."""
    sites: dict[int, int]
    """For each `Yield`, the site from which the function goes on."""
    left_to_python: dict[str, str]
    """Why, by template."""


class FunctionWriter:
    def __init__(
        self,
        library: Library,
        table: Table,
        routine: Routine,
        number_of: Callable[[str], int],
        quick: Collection[int],
    ) -> None:
        """The `quick` segments are written to run quickly, and the others to be short."""
        optimises, self._quick = bool(quick), quick
        self._function, self._number_of, self._optimises = routine.function, number_of, optimises
        self._write = Writer(library, Context(None, optimises))
        self._out = self._write.out
        self._values = Operations(self._write, table, routine.sprite)
        self._assigned = dict.fromkeys(self._function.parameters)
        self._sites: list[tuple[Block, Block]] = []
        """Where each suspends, and where it goes on."""
        self._yields: dict[int, int] = {}
        self._loop_ends: list[Block] = []
        self._end, self._suspended = self._out.new_block(), self._out.new_block()

    def written(self) -> Written:
        out, function = self._out, self._function
        out.block = body = out.new_block()
        if any(isinstance(each, ir.Call) for each in parts_of(function.body)):
            # A deep recursion is suspended, and goes on from an empty stack.
            here = out.get(f"ptrtoint ptr {out.on_entry('alloca i8')} to i64")
            end = self._write.field("stack_end").text
            self._suspend_unless(out.get(f"icmp ugt i64 {here}, {end}"))
        self._body(function.body)
        out.jump(self._end)
        self._end.append("ret i1 false")
        self._suspended.append("ret i1 true")
        saved = [name for name in self._assigned if name in self._values.read]
        if max(len(saved), len(function.parameters)) > memory.MOST_LOCALS:
            raise UnsupportedError(f"it has over {memory.MOST_LOCALS} locals")
        self._prologue(saved, body)
        self._suspension(saved)
        parameters = ["ptr %run", *(each.typed for each in PARAMETERS)]
        text = out.definition("i1", function.name, parameters)
        return Written(text, saved, self._yields, self._values.left_to_python)

    def _passed(self, index: int) -> str:
        return self._out.word(self._values.field("passed"), index)

    def _copy(self, source: str, to: str) -> None:
        self._out.do(f"store double {self._out.get(f'load double, ptr {source}')}, ptr {to}")

    def _prologue(self, saved: list[str], body: Block) -> None:
        out, slot, parameters = self._out, self._values.slot, self._function.parameters
        out.block = out.first
        if self._sites:
            out.unless(out.get("icmp eq i64 %frame, 0"), resumed := out.new_block())
            fresh, out.block = out.block, resumed
            top = out.get("inttoptr i64 %frame to ptr")
            for at, name in enumerate(saved, memory.FRAME_HEADER + 1):
                self._copy(out.word(top, -at), slot(name))
            site = out.get(f"load double, ptr {out.word(top, -2)}")
            site = out.get(f"fptosi double {site} to i64")
            cases = (f"i64 {at}, label %{after[0]}" for at, (_, after) in enumerate(self._sites))
            out.do(f"switch i64 {site}, label %{self._end[0]} [{' '.join(cases)}]")
            out.block = fresh
        for name in saved:
            if name in parameters[: memory.IN_REGISTERS]:
                out.do(f"store double %argument{parameters.index(name)}, ptr {slot(name)}")
            elif name in parameters:
                self._copy(self._passed(parameters.index(name)), slot(name))
            else:
                out.do(f"store double 0.0, ptr {slot(name)}")
        out.jump(body)

    def _suspension(self, saved: list[str]) -> None:
        out, write = self._out, self._write
        if not self._sites:
            return
        common = out.new_block()
        for out.block, _ in self._sites:
            out.jump(common)
        out.block = common
        origins = ", ".join(f"[{at}, %{block[0]}]" for at, (block, _) in enumerate(self._sites))
        site = out.get(f"phi i64 {origins}")
        given = self._number_of(self._function.name), site, len(saved)
        room = write.call(threads.save, *(Operand(INT, str(each)) for each in given))
        for at, name in enumerate(saved):
            self._copy(self._values.slot(name), out.word(room.text, at))
        out.jump(self._suspended)

    def _new_site(self, after: Block) -> Block:
        """Returns the block to suspend from."""
        # Other threads may run meanwhile, so nothing that was read from a variable still holds.
        out, here, self._values.known = self._out, self._out.block, {}
        out.block = resumed = out.new_block()
        self._values.load_copies()
        out.jump(after)
        self._sites.append((out.new_block(), resumed))
        out.block = here
        return self._sites[-1][0]

    def _suspend_unless(self, test: str) -> None:
        after = self._out.new_block()
        self._out.branch(test, after, self._new_site(after), is_likely=True)
        self._out.block = after

    def _suspend(self, why: int, suspending: Block) -> None:
        self._write.set_field("why", static(why))
        self._out.jump(suspending)

    def _body(self, body: ir.Body) -> None:
        around = self._write.context
        for statement in body:
            self._statement(statement)
        self._write.context = around

    def _enter_segment(self, segment: int) -> None:
        if self._optimises:
            is_hot = segment in self._quick
            self._write.context = Context(None, optimises=is_hot, is_cold=not is_hot)

    def _leave_for(self, block: Block) -> None:
        self._out.jump(block)
        self._out.block = self._out.new_block()

    def _statement(self, statement: ir.Statement) -> None:
        out, write, values = self._out, self._write, self._values
        match statement:
            case ir.Assign(ir.Place() as place, value):
                values.assign(place, value)
            case ir.Assign(ir.Local() as local, value):
                self._assign(local, values.boxed(value))
            case ir.Count(segment):
                self._enter_segment(segment)
                count = out.word(values.field("counts"), segment)
                more = out.get(f"add i64 {out.get(f'load i64, ptr {count}')}, 1")
                out.do(f"store i64 {more}, ptr {count}")
            case ir.Do(ir.Operation() as operation, disturbs):
                values.operation(operation, is_used=False)
                if disturbs is True:
                    values.known = {}
            case ir.Do(action):
                values.value(action)
            case ir.If(condition, then, otherwise):
                first, second, after = out.new_block(), out.new_block(), out.new_block()
                is_likely = statement is _CHECK_DEPTH
                out.branch(values.flag(condition), first, second if otherwise else after, is_likely)
                # Afterwards, only what both branches left alone is still known.
                before = kept = values.known
                for block, body in ((first, then), (second, otherwise))[: 1 + bool(otherwise)]:
                    out.block, values.known = block, before.copy()
                    self._body(body)
                    out.jump(after)
                    kept = {key: x for key, x in kept.items() if values.known.get(key) is x}
                out.block, values.known = after, kept
            case ir.Loop() | ir.Repeat():
                self._loop(statement)
            case ir.Break():
                self._leave_for(self._loop_ends[-1])
            case ir.Return():
                self._leave_for(self._end)
            case ir.OutlinedBody(body):
                self._body(body)
            case ir.Yield():
                self._yield(statement)
            case ir.ReadTimer():
                self._read_timer(statement)
            case ir.Exhaust():
                write.set_field("fuel", static(EXHAUSTED))
            case ir.Wait(steps):
                out.do(f"store double {values.boxed(steps)}, ptr {self._passed(0)}")
                self._suspend(memory.WAITS, self._new_site(after := out.new_block()))
                out.block = after
            case ir.Call():
                self._call(statement)

    def _assign(self, local: ir.Local, value: str) -> None:
        self._assigned[local.name] = None
        self._values.forget(local)
        self._out.do(f"store double {value}, ptr {self._values.slot(local.name)}")

    def _loop(self, loop: ir.Loop | ir.Repeat) -> None:
        out, values, outer = self._out, self._values, self._values.copies
        head, end = out.new_block(), out.new_block()
        if isinstance(loop, ir.Repeat):
            self._assign(loop.counter, values.boxed(ir.operation("js_round({0})", loop.times)))
        if self._optimises and not outer:
            values.copies = {each: out.on_entry("alloca double") for each in _worth_copies(loop)}
            values.load_copies()
        out.jump(head)
        out.block, values.known = head, {}
        if isinstance(loop, ir.Repeat):
            left = values.value(loop.counter).text
            out.branch(out.get(f"fcmp oge double {left}, 1.0"), first := out.new_block(), end)
            out.block = first
            self._assign(loop.counter, out.get(f"fsub double {left}, 1.0"))
        self._loop_ends.append(end)
        # Its test comes before its first segment, and runs as often.
        around = self._write.context
        counted = (each for each in loop.body if isinstance(each, ir.Count))
        if first_count := next(counted, None):
            self._enter_segment(first_count.segment)
        self._body(loop.body)
        self._write.context = around
        self._loop_ends.pop()
        out.jump(head)
        out.block, values.copies, values.known = end, outer, {}

    def _burn(self) -> str:
        """Whether there is fuel left, apart from the reserve."""
        left = self._out.get(f"sub i64 {self._write.field('fuel').text}, 1")
        self._write.set_field("fuel", Operand(INT, left))
        return self._out.get(f"icmp sge i64 {left}, 0")

    def _yield(self, statement: ir.Yield) -> None:
        out, warp, after = self._out, statement.warp, self._out.new_block()
        self._yields[statement.site] = len(self._sites)
        suspending = self._new_site(after)
        if not isinstance(warp, Const):
            in_warp, outside = out.new_block(), out.new_block()
            out.branch(self._values.flag(warp), in_warp, outside)
            out.block = outside
            self._suspend(memory.YIELDED, suspending)
            out.block = in_warp
        if warp == Const(False):
            self._suspend(memory.YIELDED, suspending)
        else:
            out.branch(self._burn(), after, suspending, is_likely=True)
        out.block = after

    def _read_timer(self, statement: ir.ReadTimer) -> None:
        out, write = self._out, self._write
        # With no fuel left it suspends, at one of two sites. With a reserve, that was only a pause.
        # Without, time is up, unless the sequencer then says that only a slice was spent.
        in_warp, empty, spent, otherwise, after = (out.new_block() for _ in range(5))
        out.branch(self._values.flag(statement.warp), in_warp, otherwise)
        out.block = in_warp
        out.branch(self._burn(), otherwise, empty, is_likely=True)
        out.block = empty
        is_spent = out.get(f"icmp sle i64 {write.field('reserve').text}, 0")
        out.branch(is_spent, self._new_site(spent), self._new_site(otherwise))
        out.block = spent
        out.branch(self._values.flag(_WAS_PAUSED), otherwise, after)
        out.block = otherwise
        self._body(statement.otherwise)
        out.jump(after)
        out.block, self._values.known = after, {}

    def _call(self, call: ir.Call) -> None:
        out, write, values = self._out, self._write, self._values
        if len(call.arguments) > memory.MOST_LOCALS:
            raise UnsupportedError(f"a call has over {memory.MOST_LOCALS} arguments")
        if call.nesting is Nesting.RECURSIVE:
            self._statement(_CHECK_DEPTH)
        given = [Operand(VALUE, values.boxed(each)) for each in call.arguments]
        in_registers = 0 if isinstance(call.function, ir.Local) else memory.IN_REGISTERS
        for at, found in enumerate(given[in_registers:], in_registers):
            out.do(f"store {found.typed}, ptr {self._passed(at)}")
        for each in call.arguments:
            # Nothing reads it again, so it need not be kept in a register.
            if isinstance(each, ir.Local) and each.name.startswith("passed"):
                self._assign(each, "0.0")
        if isinstance(call.function, ir.Local):
            number = write.call(int, values.value(call.function))
            stops = write.call(threads.call_numbered, number).text
        else:
            operands = static(self._number_of(call.function)), static(0), *given[:in_registers]
            if call.function == self._function.name:
                stops = out.get(f"call i1 @{call.function}({passing(write, *operands)})")
            else:
                stops = write.call(intrinsics.call_function, *operands).text
        # If the callee has been suspended, so is this function.
        after = out.new_block()
        out.do(f"br i1 {stops}, label %{self._new_site(after)[0]}, label %{after[0]}, !prof !1")
        out.block = after


def _worth_copies(loop: ir.Loop | ir.Repeat) -> list[ir.Expr]:
    """The variables that it uses, if only its own assignments can change them while it runs. And
    their casts to numbers, where keeping those up costs nothing."""
    parts = list(parts_of(loop.body))
    if any(
        isinstance(each, ir.Call) or (isinstance(each, ir.Do) and each.disturbs is True)
        for each in parts
    ):
        return []
    variables = sorted({each for each in parts if isinstance(each, ir.Place) and not each.is_list})
    mixed = {
        each.place
        for each in parts
        if isinstance(each, ir.Assign)
        and not isinstance(each.value, Const)
        and ir.type_of(each.value) not in (ir.Type.NUMBER, ir.Type.NUMBER_OR_NAN)
    }
    casts = {
        each for each in parts if isinstance(each, ir.Cast) and isinstance(each.operand, ir.Place)
    }
    numbers = (ir.Cast(each, ir.Type.NUMBER) for each in variables if each not in mixed)
    return [*variables, *filter(casts.__contains__, numbers)]
