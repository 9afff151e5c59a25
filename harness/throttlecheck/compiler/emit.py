"""Writes IR as Python source."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import Const, Expr, Nesting, Type, type_of
from throttlecheck.values import Value, lower, to_text

_CAST_FUNCTIONS = {
    Type.NUMBER: "to_number",
    Type.NUMBER_OR_NAN: "comparable",
    Type.BOOLEAN: "to_boolean",
    Type.TEXT: "to_text",
}
_NOT_FINITE = {math.inf: "INFINITY", -math.inf: "(-INFINITY)"}
_CALLS = {Nesting.PLAIN: "", Nesting.DIRECT: "yield from ", Nesting.STACKED: "yield "}
_DIRECT_RECURSIONS = 32
"""One in this many of a recursion's calls goes through the thread's own stack."""
_SITE = "  # site "


def literal(value: Value) -> str:
    """The only way that anything from a project reaches the source."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return _NOT_FINITE.get(value, "NAN")
        return f"({value!r})" if math.copysign(1, value) < 0 else repr(value)
    return ascii(value)


class Source(NamedTuple):
    text: str

    def site_on(self, line: int) -> int | None:
        """The `Yield` that yields on that line, counting from 1."""
        before, _, number = self.text.split("\n", line)[line - 1].rpartition(_SITE)
        return int(number) if before.endswith("yield") and number.isdigit() else None


def emit(*functions: ir.Function) -> Source:
    return Source("\n".join(_Writer(function).source() for function in functions))


class _Writer:
    def __init__(self, function: ir.Function) -> None:
        self._function = function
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
        lines = self._body(body)
        lines[:0] = (f"    own_{kind} = target.variables.{kind}" for kind in sorted(self._uses))
        self._uses = outer_uses
        if is_generator:
            # Makes it a generator even if nothing above yields.
            lines += ["    return", "    yield"]
        call = f"{name}({', '.join(('target', 'thread', *self._function.parameters))})"
        self._definitions.append("\n".join([f"def {call}:", *lines, ""]))
        return call

    def _outlined(self, body: ir.Body, is_generator: bool) -> str:
        name = f"{self._function.name}_part{next(self._numbers)}"
        call = self._define(name, body, is_generator)
        return f"(yield from {call})" if is_generator else call

    def _body(self, body: ir.Body) -> list[str]:
        lines = ["    " + line for statement in body for line in self._statement(statement)]
        return lines or ["    pass"]

    def _statement(self, statement: ir.Statement) -> Iterator[str]:
        write = self._expression
        match statement:
            case ir.Do(action):
                yield from write(action).split("\n")
            case ir.Assign(place, value):
                yield f"{write(place)} = {write(value)}"
            case ir.Count(segment):
                yield f"ran[{segment}] += 1"
            case ir.If(condition, then, otherwise):
                yield from (f"if {write(condition)}:", *self._body(then))
                yield from ("else:", *self._body(otherwise)) if otherwise else ()
            case ir.Loop(body):
                yield from ("while True:", *self._body(body))
            case ir.Repeat(counter, times, body):
                yield f"for _ in ({counter.name} := control.times({write(times)})):"
                yield from self._body(body)
            case ir.Break():
                yield "break"
            case ir.Yield(site, Const(False)):
                yield f"yield{_SITE}{site}"
            case ir.Yield(site, Const(True)):
                yield from ("thread.fuel -= 1", f"if thread.fuel < 0: yield{_SITE}{site}")
            case ir.Yield(site, warp):
                yield f"if {write(warp)}: thread.fuel -= 1"
                yield f"if not {write(warp)} or thread.fuel < 0: yield{_SITE}{site}"
            case ir.ReadTimer(warp, otherwise):
                yield f"if {write(warp)}: thread.fuel -= 1"
                is_up = f"{write(warp)} and thread.fuel < 0"
                yield f"if not ({is_up}) or (yield) or thread.was_paused:"
                yield from self._body(otherwise)
            case ir.Exhaust():
                yield "thread.fuel = EXHAUSTED"
            case ir.Wait(steps):
                yield f"yield from {write(steps)}"
            case ir.Call():
                yield from self._call(statement)
            case ir.Return(value):
                yield f"return {write(value)}"
            case ir.OutlinedBody(body):
                yield f"if {self._outlined(body, self._function.is_generator)}: return True"

    def _call(self, call: ir.Call) -> Iterator[str]:
        function = call.function
        name = function if isinstance(function, str) else f"numbered({function.name})"
        source = f"{name}(target, thread, {', '.join(map(self._expression, call.arguments))})"
        if call.nesting is Nesting.RECURSIVE:
            yield f"if depth % {_DIRECT_RECURSIONS}.0: yield from {source}"
            yield f"else: control.check_depth(depth); yield {source}"
        else:
            yield _CALLS[call.nesting] + source

    def _temp(self) -> str:
        return f"_{next(self._numbers)}"

    def _expression(self, expr: Expr) -> str:
        write = self._expression
        match expr:
            case ir.Operation(template, operands):
                return template.format(*map(write, operands), temp=self._temp())
            case Const(value):
                return literal(value)
            case ir.Local(name):
                return name
            case ir.Place(is_list, on_stage, slot):
                kind, suffix = ("list", "") if is_list else ("cell", ".value")
                if on_stage:
                    return f"stage_{kind}{slot}{suffix}"
                self._uses.add(f"{kind}s")
                return f"own_{kind}s[{slot}]{suffix}"
            case ir.Cast(operand, wanted):
                return self._cast(operand, wanted)
            case ir.Comparison():
                return self._comparison(expr)
            case ir.Logic(is_and, is_lazy, left, right):
                lazy, eager = ("and", "&") if is_and else ("or", "|")
                return f"({write(left)} {lazy if is_lazy else eager} {write(right)})"
            case ir.Hold(local, value):
                return f"({local.name} := {write(value)})"
            case ir.After(first, result):
                return f"{write(ir.tuple_of(*first, result))}[-1]"
            case ir.Lambda(body):
                return f"(lambda: {write(body)})"
            case ir.Outlined(operand, waits):
                return self._outlined((ir.Return(operand),), waits)

    def _cast(self, operand: Expr, wanted: Type) -> str:
        source = self._expression(operand)
        if wanted is not Type.NUMBER or type_of(operand) is not Type.NUMBER_OR_NAN:
            return f"{_CAST_FUNCTIONS[wanted]}({source})"
        if source.isidentifier():
            return f"({source} if {source} == {source} else 0.0)"
        temp = self._temp()
        return f"({temp} if ({temp} := {source}) == {temp} else 0.0)"

    def _comparison(self, comparison: ir.Comparison) -> str:
        """Python's own operator where both sides are text, or numbers other than NaN."""
        symbol, sides = comparison.operator, comparison[1:]
        if any(map(ir.is_word, sides)):
            left, right = map(self._expression, _in_lower_case(comparison))
        elif all(isinstance(side, Const) or type_of(side) is Type.NUMBER for side in sides):
            left, right = (self._expression(ir.cast(side, Type.NUMBER)) for side in sides)
        else:
            left, right = f"compare({', '.join(map(self._expression, sides))})", "0"
        return f"({left} {symbol} {right})"


def _in_lower_case(comparison: ir.Comparison) -> list[Expr]:
    texts = [ir.cast(side, Type.TEXT) for side in comparison[1:]]
    # Python's own `lower` differs from ours only where the result is not ASCII.
    is_plain = comparison.operator == "==" and any(
        isinstance(text, Const) and to_text(text.value).isascii() for text in texts
    )
    return [
        Const(lower(to_text(text.value)))
        if isinstance(text, Const)
        else ir.operation("{0}.lower()" if is_plain else "lower({0})", text)
        for text in texts
    ]
