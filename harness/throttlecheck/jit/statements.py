"""Compiles one custom block's generated Python to a function that can be suspended.

The function takes the run, its frame of locals and a site. Site 0 is its start; any other is a
place where it gave way. It returns true if it has been suspended, or if Python has raised.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from throttlecheck import limits
from throttlecheck.engine.target import Target
from throttlecheck.engine.variables import Variables
from throttlecheck.jit.expressions import Expressions
from throttlecheck.jit.layout import slot_offset
from throttlecheck.jit.machine import MOST_LOCALS, address
from throttlecheck.jit.writer import Number, Objects, Operand, UnsupportedError, Writer

_SPARE = 2
"""Places before each frame, for what goes to Python with it."""
_ENDED = iter(())
_VARIABLES = slot_offset(Target, "variables")
_OWN = {name: slot_offset(Variables, name) for name in ("cells", "lists")}


class Compiled(NamedTuple):
    text: str
    locals: list[str]
    loop_sites: dict[int, int]
    """By the loop's number: where the function can take over from Python."""


class Statements:
    def __init__(
        self, source: str, unit: int, unit_of: Callable[[str], int], objects: Objects
    ) -> None:
        *parts, self._main = (
            each for each in ast.parse(source).body if isinstance(each, ast.FunctionDef)
        )
        self._unit, self._unit_of = unit, unit_of
        self._parameters = [each.arg for each in self._main.args.args[2:]]
        self._write = Writer(objects)
        self._values = Expressions(
            self._write, self._parameters, {each.name: each for each in parts}
        )
        self._sites: list[str] = []
        """The label at which each goes on, from site 1."""
        self._loop_sites: dict[int, int] = {}
        self._loop_ends: list[str] = []
        self._most_passed = 0

    def compiled(self) -> Compiled:
        self._body(self._main.body)
        self._write.do("br label %end")
        count, sites = len(self._values.locals), list(enumerate(self._sites, 1))
        cases = " ".join(f"i64 {at}, label %{label}" for at, label in sites)
        origins = "".join(f", [{at}.0, %suspend{at}]" for at, _ in sites)
        lines = (
            f"define i1 @unit{self._unit}(ptr %run, ptr %frame, i64 %site) {{",
            *self._prologue(count),
            f"switch i64 %site, label %fresh [{cases}]\nfresh:",
            *(
                f"store %Value zeroinitializer, ptr %local{at}"
                for at in range(len(self._parameters), count)
            ),
            "br label %body\nbody:",
            *self._write.lines,
            *(f"suspend{at}:\nbr label %suspend" for at, _ in sites),
            "failed:\nbr label %suspend\nsuspend:",
            f"%stopped_at = phi double [0.0, %failed]{origins}",
            self._suspension(count, "%stopped_at"),
            "end:",
            *(f"call void @release(ptr %local{at})" for at in range(count)),
            "%has_failed = call i1 @has_failed(ptr %run)\nret i1 %has_failed\n}",
        )
        return Compiled("\n".join(lines), list(self._values.locals), self._loop_sites)

    def _suspension(self, count: int, site: str) -> str:
        where = f"double {self._unit}.0, double {site}"
        return f"call void @suspend(ptr %run, ptr %frame, i64 {count}, {where})\nret i1 true"

    def _prologue(self, count: int) -> list[str]:
        fields = {
            "objects": 8,
            "compiled": 16,
            "target": 24,
            "thread": 32,
            "stack_end": 40,
            "stamp": 56,
        }
        return [
            *(
                f"%{name} = call ptr @field(ptr %run, i64 {offset})"
                for name, offset in fields.items()
            ),
            f"%variables = call ptr @field(ptr %target, i64 {_VARIABLES})",
            *(
                f"%own_{name} = call ptr @field(ptr %variables, i64 {offset})"
                for name, offset in _OWN.items()
            ),
            *(f"%local{at} = getelementptr %Value, ptr %frame, i64 {at}" for at in range(count)),
            f"%callee = getelementptr %Value, ptr %frame, i64 {count + _SPARE}",
            f"%needed = getelementptr %Value, ptr %callee, i64 {self._most_passed}",
            "%is_full = icmp ugt ptr %needed, %stack_end",
            "br i1 %is_full, label %full, label %dispatch\nfull:",
            f"call void @wait_for(ptr %run, ptr {address(_ENDED)})",
            self._suspension(len(self._parameters), "0.0"),
            "dispatch:",
        ]

    def _suspend_if(self, test: str) -> None:
        """It goes on from just here."""
        self._sites.append(after := self._write.label())
        self._write.branch(test, f"suspend{len(self._sites)}", after, after)

    def _yield(self, signal: str) -> None:
        self._write.do(f"call void @wait_for(ptr %run, ptr {signal})")
        self._suspend_if("true")

    def _check(self) -> None:
        self._write.leave_if(self._write.get("call i1 @has_failed(ptr %run)"), "failed")

    def _body(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            # The `yield` after a bare `return` is only there to make a generator.
            if isinstance(statement, ast.Return) and statement.value is None:
                return
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        write, values = self._write, self._values
        match node:
            case ast.Pass() | ast.Assign([ast.Name("own_cells" | "own_lists")]):
                pass
            case ast.Assign([ast.Subscript(ast.Name("ran"), ast.Constant(int(segment)))]):
                ran = write.object("ran")
                write.do(f"call void @mark(ptr %run, ptr {ran}, i64 {segment}, ptr %stamp)")
            case ast.AugAssign(ast.Subscript(ast.Name("ran"), ast.Constant(int(segment)))):
                write.do(f"call void @count(ptr %run, ptr {write.object('ran')}, i64 {segment})")
            case ast.AugAssign(ast.Attribute(ast.Name("thread"), "fuel")):
                write.do("call void @burn(ptr %run)")
            case ast.Assign([ast.Attribute(ast.Name("thread"), "fuel")], ast.Constant(0)):
                write.do("store i64 0, ptr %run")
            case ast.AugAssign(place, operator, amount):
                self._statement(ast.Assign([place], ast.BinOp(place, operator, amount)))
            case ast.Assign([ast.Tuple(places)], ast.Tuple(given)):
                for each, found in zip(places, list(map(values.value, given)), strict=True):
                    self._assign(each, found)
            case ast.Assign(places, given_value):
                found = values.value(given_value)
                for each in places:
                    self._assign(each, found)
            case ast.If(
                ast.NamedExpr(_, ast.Call(ast.Name("take_over"), [ast.Constant(int(loop))]))
            ):
                self._loop_sites[loop] = len(self._sites)
            case ast.If(
                ast.Call(ast.Name(name)) | ast.YieldFrom(ast.Call(ast.Name(name))), [ast.Return()]
            ) if name in values.parts and self._is_a_body(name):
                self._body(values.parts[name].body)
            case ast.If(condition, then, otherwise):
                first, second, after = write.label(), write.label(), write.label()
                write.branch(values.test(condition), first, second, first)
                self._body(then)
                write.go_to(after, second)
                self._body(otherwise)
                write.go_to(after, after)
            case ast.While(ast.Constant(True), body):
                self._loop(None, body)
            case ast.For(_, ast.NamedExpr(ast.Name(name), ast.Call(_, [times])), body):
                count = write.get(
                    f"call double @js_round(double {write.number(values.value(times))})"
                )
                values.assign(name, Number(count))
                self._loop(name, body)
            case ast.Break():
                write.go_to(self._loop_ends[-1])
            case ast.Return():
                write.go_to("end")
            case ast.Expr(inner):
                self._expression_statement(inner)
            case _:
                raise UnsupportedError

    def _is_a_body(self, part: str) -> bool:
        """And not a long condition."""
        return not any(
            isinstance(each, ast.Return) and each.value and not isinstance(each.value, ast.Constant)
            for each in self._values.parts[part].body
        )

    def _assign(self, place: ast.expr, value: Operand) -> None:
        write, values = self._write, self._values
        if slot := values.cell_slot(place):
            write.do(f"call void @write(ptr %run, ptr {slot}{write.passed(value)})")
        elif isinstance(place, ast.Name):
            values.assign(place.id, value)
        elif isinstance(place, ast.Attribute):
            write.call(
                address(setattr), values.value(place.value), write.constant(place.attr), value
            )
        else:
            raise UnsupportedError

    def _loop(self, counter: str | None, body: list[ast.stmt]) -> None:
        write, head, end = self._write, self._write.label(), self._write.label()
        write.go_to(head, head)
        if counter:
            left = write.number(self._values.value(ast.Name(counter)))
            write.leave_if(write.get(f"fcmp ult double {left}, 1.0"), end)
            self._values.assign(counter, Number(write.get(f"fsub double {left}, 1.0")))
        self._loop_ends.append(end)
        self._body(body)
        self._loop_ends.pop()
        write.go_to(head, end)

    def _expression_statement(self, node: ast.expr) -> None:
        write, values = self._write, self._values
        match node:
            case ast.Yield(None):
                self._yield(address(None))
            case ast.Yield(ast.Call(ast.Attribute(_, "deeper"), [depth, ast.Call() as call])):
                self._check_depth(depth)
                self._call(call, "{}")
            case ast.Yield(ast.Call() as call):
                self._call(call, "{}")
            case ast.YieldFrom(ast.Call(ast.Name(name)) as call) if name.startswith("procedure"):
                self._call(call, "begin({})")
            case ast.Call(ast.Name(name)) if (
                name.startswith("procedure") and name not in values.parts
            ):
                self._call(node, "{} and None")
            case ast.YieldFrom(steps):
                write.do("call void @save_fuel(ptr %run)")
                rest = write.call(write.object("begin"), values.value(steps))
                self._suspend_if(write.get(f"call i1 @after_steps(ptr %run, ptr {rest.p})"))
            case ast.Tuple(items):
                for item in items:
                    values.value(item)
            case _:
                values.value(node)
                self._check()

    def _check_depth(self, depth: ast.expr) -> None:
        is_deep = ast.Compare(depth, [ast.Gt()], [ast.Constant(float(limits.CALL_DEPTH))])
        refusal = ast.Call(
            ast.Attribute(ast.Name("control"), "deeper"), [depth, ast.Constant(None)], []
        )
        self._statement(ast.If(is_deep, [ast.Expr(refusal)], []))

    def _call(self, call: ast.Call, in_python: str) -> None:
        """`in_python` says how to start the callee while it is not compiled."""
        write, name, given = self._write, ast.unparse(call.func), call.args[2:]
        if len(given) > MOST_LOCALS:
            raise UnsupportedError
        self._most_passed = max(self._most_passed, len(given))
        for at, node in enumerate(given):
            is_depth = isinstance(node, ast.Constant) and type(node.value) is int
            value = self._values.value(ast.Constant(1.0) if is_depth else node)
            place = write.get(f"getelementptr %Value, ptr %callee, i64 {at}")
            write.do(f"call void @pass(ptr {place}{write.passed(value)})")
        other = write.object(f"lambda *given: {in_python.format(f'{name}(*given)')}")
        operands = f"i64 {self._unit_of(name)}, ptr %callee, i64 {len(given)}, ptr {other}"
        self._suspend_if(write.get(f"call i1 @invoke(ptr %run, ptr %compiled, {operands})"))
