"""Rewrites a custom block's IR to run faster: common cases inline, and nothing worked out twice.

Each fast path falls back on the engine's own function, so no rule is stated here.
"""

import itertools

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import (
    Body,
    Const,
    Do,
    Expr,
    Operation,
    Type,
    cast,
    operation,
    type_of,
)
from throttlecheck.values import comparable

type _Kept = dict[Expr, tuple[Expr, frozenset[Expr]]]
"""For an expression, the local that holds its value, and the places that it was read from."""

_INLINE_CASTS = {
    Type.NUMBER_OR_NAN: "({1} if type({0}) is float else parsed[{1}])",
    Type.TEXT: "({1} if type({0}) is str else to_text({1}))",
}
_SLOT = "({temp} if 1.0 <= {0} < 1e9 and ({temp} := trunc({1}) - 1) < len({2}) else -1)"


def tune(function: ir.Function) -> ir.Function:
    return function._replace(body=_Tuner().body(function.body))


def _sources(expr: Expr) -> frozenset[Expr] | None:
    """The places that alone decide its value. None if something else does too."""
    match expr:
        case Const():
            return frozenset()
        case ir.Place():
            return frozenset([expr])
        case ir.Local(is_fixed=True):
            return frozenset()
        case ir.Cast(operand):
            return _sources(operand)
        case Operation(pure=True):
            parts = list(map(_sources, expr.operands))
            return None if None in parts else frozenset[Expr]().union(*filter(None, parts))
    return None


class _Tuner:
    def __init__(self) -> None:
        self._kept: _Kept = {}
        self._lines: list[ir.Statement] = []
        self._numbers = itertools.count()

    def body(self, body: Body) -> Body:
        outer, self._lines = self._lines, []
        for statement in body:
            self._lines.append(self._statement(statement))
        lines, self._lines = self._lines, outer
        return tuple(lines)

    def _statement(self, statement: ir.Statement) -> ir.Statement:
        match statement:
            case ir.Assign(ir.Local() as local, value):
                return ir.Assign(local, self._expression(value))
            case ir.Assign(place, value):
                value = self._expression(value)
                if not _is_simple(value) or isinstance(value, ir.Place):
                    value = self._stored(value)
                self._forget(place)
                self._kept[place] = value, frozenset((place,))
                return ir.Assign(place, value)
            case Do(action, disturbs):
                statement = Do(self._expression(action))
                if disturbs:
                    self._forget(None if disturbs is True else disturbs)
            case ir.If(condition, then, otherwise):
                condition, before = self._expression(condition), self._kept.copy()
                then = self.body(then)
                after_then, self._kept = self._kept, before
                statement = ir.If(condition, then, self.body(otherwise))
                self._kept = dict(self._kept.items() & after_then.items())
            case ir.Loop(body):
                return ir.Loop(self._loop_body(body))
            case ir.Repeat(counter, times, body):
                return ir.Repeat(counter, self._expression(times), self._loop_body(body))
            case ir.OutlinedBody(body):
                self._forget(None)
                return ir.OutlinedBody(_Tuner().body(body))
            case ir.Yield() | ir.ReadTimer() | ir.Wait() | ir.Call():
                self._forget(None)
        return statement

    def _loop_body(self, body: Body) -> Body:
        self._forget(None)
        before = self._kept.copy()
        body, self._kept = self.body(body), before
        return body

    def _forget(self, place: Expr | None) -> None:
        """Whatever was read from `place`, or with None from any place that can change."""
        self._kept = {
            key: (local, sources)
            for key, (local, sources) in self._kept.items()
            if not (place in sources if place else sources)
        }

    def _local(self, type: Type) -> ir.Local:
        return ir.Local(f"kept{next(self._numbers)}", type)

    def _stored(self, value: Expr) -> ir.Local:
        local = self._local(type_of(value))
        self._lines.append(ir.Assign(local, value))
        return local

    def _keep(self, expr: Expr, fast: Expr, sources: frozenset[Expr]) -> Expr:
        self._kept[expr] = self._stored(fast), sources
        return self._kept[expr][0]

    def _expression(self, expr: Expr) -> Expr:
        if isinstance(expr, ir.Comparison):
            return self._comparison(expr)
        match expr:
            case ir.Logic(is_and, is_lazy, left, right):
                return ir.Logic(is_and, is_lazy, self._expression(left), self._expression(right))
            case ir.Hold(local, value):
                return ir.Hold(local, self._expression(value))
            case ir.After(first, result):
                return ir.After(tuple(map(self._expression, first)), self._expression(result))
        if not isinstance(expr, Operation | ir.Cast | ir.Place):
            return expr
        sources = _sources(expr)
        if sources is not None and expr in self._kept:
            return self._kept[expr][0]
        if isinstance(expr, ir.Place):
            return expr
        fast = self._cast(*expr) if isinstance(expr, ir.Cast) else self._operation(expr)
        return fast if sources is None or _is_simple(fast) else self._keep(expr, fast, sources)

    def _cast(self, operand: Expr, wanted: Type) -> Expr:
        if wanted is Type.NUMBER and type_of(operand) is Type.ANY:
            return cast(self._expression(ir.Cast(operand, Type.NUMBER_OR_NAN)), wanted)
        operand = self._expression(operand)
        if type_of(operand) is Type.ANY and wanted in _INLINE_CASTS:
            return _inline_cast(*self._twice(operand), wanted)
        return cast(operand, wanted)

    def _twice(self, expr: Expr) -> tuple[Expr, Expr]:
        """Operation for its first use, and for later ones."""
        if _is_simple(expr):
            return expr, expr
        local = self._local(type_of(expr))
        return ir.Hold(local, expr), local

    def _as_number(self, expr: Expr) -> tuple[Expr, Expr]:
        """The number that a comparison sees, and the value itself for afterwards."""
        if isinstance(expr, Const):
            return Const(comparable(expr.value)), expr
        first, again = self._twice(self._expression(expr))
        if _sources(expr) is None:
            return _inline_cast(first, again, Type.NUMBER_OR_NAN), again
        return self._expression(ir.Cast(expr, Type.NUMBER_OR_NAN)), again

    def _comparison(self, comparison: ir.Comparison) -> Expr:
        symbol, sides = comparison.operator, comparison[1:]
        if any(map(ir.is_word, sides)):
            return ir.Comparison(
                symbol, *(self._expression(cast(side, Type.TEXT)) for side in sides)
            )
        (left, raw_left), (right, raw_right) = map(self._as_number, sides)
        if type_of(left) is type_of(right) is Type.NUMBER:
            return operation(f"({{0}} {symbol} {{1}})", left, right, type=Type.BOOLEAN)
        if not isinstance(right, Const) or type_of(right) is not Type.NUMBER:
            left, right = operation("({0} - {1})", left, right), Const(0.0)
        fast = f"({{1}} {symbol} {{2}} if {{0}} == {{1}} else compare({{3}}, {{4}}) {symbol} 0)"
        return operation(fast, *self._twice(left), right, raw_left, raw_right, type=Type.BOOLEAN)

    def _operation(self, expr: Operation) -> Expr:
        template, operands = expr.fast, expr.operands
        if template is None or ("{items}" in template and _sources(operands[0]) is None):
            return expr._replace(operands=tuple(map(self._expression, operands)))
        holes: dict[str, Expr] = {}
        if "{items}" in template:
            holes["items"] = self._expression(operands[0])
        if "{slot}" in template:
            slot, holes["again1"] = self._slot(*operands[:2])
            holes["slot"], holes["same_slot"] = self._twice(slot)
        for place, operand in enumerate(operands):
            if f"{{first{place}}}" in template:
                first = again = self._expression(operand)
                if f"{{again{place}}}" in template:
                    first, again = self._twice(first)
                holes |= {f"first{place}": first, f"again{place}": again}
        numbered = {name: f"{{{place}}}" for place, name in enumerate(holes)}
        return operation(
            template.format(temp="{temp}", **numbered), *holes.values(), type=expr.type
        )

    def _slot(self, items: Expr, position: Expr) -> tuple[Expr, Expr]:
        """The index from 0, or -1 unless the position is a number in range; and the position."""
        key = Operation(_SLOT, (position, position, items), pure=True)
        number, again = self._as_number(position)
        sources = _sources(key)
        if sources is not None and key in self._kept:
            return self._kept[key][0], again
        slot = operation(_SLOT, *self._twice(number), self._expression(items))
        return slot if sources is None else self._keep(key, slot, sources), again


def _is_simple(expr: Expr) -> bool:
    if isinstance(expr, Operation):
        return expr.template.isidentifier()
    return isinstance(expr, Const | ir.Place | ir.Local)


def _inline_cast(first: Expr, again: Expr, wanted: Type) -> Expr:
    if type_of(first) is not Type.ANY or isinstance(first, Const):
        return cast(first, wanted)
    return operation(_INLINE_CASTS[wanted], first, again, type=wanted)
