"""Writes IR as Python source."""

import itertools
import math

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import Const, Expr, Type, type_of
from throttlecheck.values import Value

_CAST_FUNCTIONS = {
    Type.NUMBER: "to_number",
    Type.NUMBER_OR_NAN: "comparable",
    Type.BOOLEAN: "to_boolean",
    Type.TEXT: "to_text",
}
_NOT_FINITE = {math.inf: "INFINITY", -math.inf: "(-INFINITY)"}


def literal(value: Value) -> str:
    """The only way that anything from a project reaches the source."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return _NOT_FINITE.get(value, "NAN")
        return f"({value!r})" if math.copysign(1, value) < 0 else repr(value)
    return ascii(value)


def emit(function: ir.Function) -> str:
    return _Writer(function).source()


class _Writer:
    def __init__(self, function: ir.Function) -> None:
        self._function = function
        self._parameters = function.parameters
        self._definitions: list[str] = []
        self._numbers = itertools.count()
        self._uses: set[str] = set()

    def source(self) -> str:
        function = self._function
        self._define(function.name, function.body, function.is_generator)
        return "\n".join(self._definitions)

    def _define(self, name: str, body: ir.Body, is_generator: bool) -> str:
        """Adds a function to the source, and returns a call to it."""
        outer_uses, self._uses = self._uses, set()
        lines = self._body(body, 1)
        for kind in ("cells", "lists"):
            if f"own_{kind}" in self._uses:
                lines.insert(0, f"    own_{kind} = target.variables.{kind}")
        self._uses = outer_uses
        if is_generator:
            # Makes it a generator even if nothing above yields.
            lines += ["    return", "    yield"]
        call = f"{name}({', '.join(('target', 'thread', *self._parameters))})"
        self._definitions.append("\n".join([f"def {call}:", *lines, ""]))
        return call

    def _apart(self, body: ir.Body, is_generator: bool) -> str:
        name = f"{self._function.name}_part{next(self._numbers)}"
        call = self._define(name, body, is_generator)
        return f"(yield from {call})" if is_generator else call

    def _body(self, body: ir.Body, level: int) -> list[str]:
        lines = [line for statement in body for line in self._statement(statement, level)]
        return lines or ["    " * level + "pass"]

    def _statement(self, statement: ir.Statement, level: int) -> list[str]:
        indent = "    " * level
        match statement:
            case ir.Do(code):
                return [indent + line for line in self._expression(code).split("\n")]
            case ir.Assign(place, value):
                return [f"{indent}{self._expression(place)} = {self._expression(value)}"]
            case ir.If(condition, then, otherwise):
                lines = [f"{indent}if {self._expression(condition)}:", *self._body(then, level + 1)]
                if otherwise:
                    lines += [f"{indent}else:", *self._body(otherwise, level + 1)]
                return lines
            case ir.Loop(header, body):
                return [f"{indent}{self._expression(header)}:", *self._body(body, level + 1)]
            case ir.GiveWay(int(loop)):
                return [indent + line.format(loop) for line in _END_OF_A_WARP_PASS]
            case ir.GiveWay():
                return [indent + line for line in _GIVE_WAY[self._function.warp]]
            case ir.Return():
                return [f"{indent}return True"]
            case ir.BodyApart(body):
                return [f"{indent}if {self._apart(body, self._function.is_generator)}: return True"]

    def _temp(self) -> str:
        return f"_{next(self._numbers)}"

    def _expression(self, expr: Expr) -> str:
        match expr:
            case ir.Code(template, operands):
                return template.format(*map(self._expression, operands), temp=self._temp())
            case ir.Place(source):
                self._uses.add(source.partition("[")[0])
                return source
            case Const(value):
                return literal(value)
            case ir.Cast(operand, wanted):
                return self._cast(operand, wanted)
            case ir.Comparison():
                return self._comparison(expr)
            case ir.Lambda(parameters, body):
                outer = self._parameters
                self._parameters = outer if parameters is None else parameters
                source = f"(lambda {', '.join(parameters or ())}: {self._expression(body)})"
                self._parameters = outer
                return source
            case ir.Apart(operand, waits):
                return self._apart((ir.Do(ir.code("return {0}", operand)),), waits)

    def _cast(self, operand: Expr, wanted: Type) -> str:
        source = self._expression(operand)
        if wanted is not Type.NUMBER or type_of(operand) is not Type.NUMBER_OR_NAN:
            return f"{_CAST_FUNCTIONS[wanted]}({source})"
        if source.isidentifier():
            return f"({source} if {source} == {source} else 0.0)"
        temp = self._temp()
        return f"({temp} if ({temp} := {source}) == {temp} else 0.0)"

    def _comparison(self, comparison: ir.Comparison) -> str:
        """Python's own operator where both sides are numbers other than NaN."""
        symbol, sides = comparison.operator, comparison[1:]
        if all(isinstance(side, Const) or type_of(side) is Type.NUMBER for side in sides):
            left, right = (self._expression(ir.cast(side, Type.NUMBER)) for side in sides)
            return f"({left} {symbol} {right})"
        return f"(compare({', '.join(map(self._expression, sides))}) {symbol} 0)"


_END_OF_A_WARP_PASS = (
    "thread.fuel -= 1",
    "if thread.fuel < 0:",
    "    yield",
    "    if rest := take_over({}): return (yield from rest)",
)
_GIVE_WAY: dict[bool | None, tuple[str, ...]] = {
    False: ("yield",),
    True: ("thread.fuel -= 1", "if thread.fuel < 0: yield"),
    None: ("if warp: thread.fuel -= 1", "if not warp or thread.fuel < 0: yield"),
}
