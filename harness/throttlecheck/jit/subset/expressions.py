"""Translates expressions. A condition gives its two ways on, each as a list of arms."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from throttlecheck.jit import memory
from throttlecheck.jit.kernels import numbers
from throttlecheck.jit.subset import objects, primitives
from throttlecheck.jit.subset.builder import Block
from throttlecheck.jit.subset.operands import (
    FLOAT,
    NOTHING,
    OBJECT,
    POINTER,
    STATIC,
    TUPLE,
    VALUE,
    Operand,
    UnsupportedError,
    static,
    tuple_of,
)

if TYPE_CHECKING:
    from throttlecheck.jit.subset.writer import Writer


class Arm(NamedTuple):
    """A block that has not been ended yet, with what is known there."""

    block: Block
    names: dict[str, Operand]
    result: Operand = NOTHING


class Part(NamedTuple):
    """Among the globals, a fixed part of the runtime."""

    path: str


class Expressions:
    """Locals are never in memory. `_names` has each one's operand, and where arms meet, phis."""

    def __init__(self, write: Writer, names: dict[str, Operand], known: Mapping[str, Any]) -> None:
        """`known` has the globals."""
        self._write, self._out, self._names, self._known = write, write.out, names, known

    def _arm(self, result: Operand = NOTHING) -> Arm:
        return Arm(self._out.block, self._names.copy(), result)

    def _join(self, arms: Sequence[Arm]) -> Operand:
        """Goes on from where they meet."""
        if len(arms) == 1:
            self._out.block, self._names, result = arms[0]
            return result
        join, self._names = self._out.new_block(), {}
        result = self._write.common([(arm.block, arm.result) for arm in arms], join)
        for name in arms[0].names:
            # A name that means unlike things on the arms cannot be used afterwards.
            with suppress(KeyError, UnsupportedError):
                given = [(arm.block, arm.names[name]) for arm in arms]
                self._names[name] = self._write.common(given, join)
        for self._out.block, *_ in arms:
            self._out.jump(join)
        self._out.block = join
        return result

    def _fork(self, flag: Operand, result: Operand = NOTHING) -> tuple[list[Arm], list[Arm]]:
        if flag.kind is STATIC:
            return ([self._arm(result)], []) if flag.about else ([], [self._arm(result)])
        yes, no = self._out.new_block(), self._out.new_block()
        self._out.branch(flag.text, yes, no, is_likely=flag.about is True)
        return [Arm(yes, self._names.copy(), result)], [Arm(no, self._names.copy(), result)]

    def _test(self, node: ast.expr, keeps_result: bool = False) -> tuple[list[Arm], list[Arm]]:
        """The arms where it holds, and those where it does not. Either list is empty if that is
        known now, and the code on that side is then never translated."""
        match node:
            case ast.UnaryOp(ast.Not(), inner) if not keeps_result:
                return self._test(inner)[::-1]
            case ast.BoolOp(logic, [*parts]):
                # `or` is `and` with the two sides swapped.
                order, decided = 1 if isinstance(logic, ast.And) else -1, []
                for part in parts:
                    undecided, more = self._test(part, keeps_result)[::order]
                    decided += more
                    if not undecided or part is parts[-1]:
                        break
                    self._join(undecided)
                return (undecided, decided)[::order]  # type: ignore[return-value]
        found = self.value(node)
        yes, no = self._fork(
            primitives.truth(self._write, found), found if keeps_result else NOTHING
        )
        # On the arms where `type(name) is float` holds, the name is a number.
        match node:
            case ast.Compare(
                ast.Call(ast.Name("type"), [ast.Name(name)]), [symbol], [ast.Name("float")]
            ):
                if self._names[name].kind is VALUE:
                    for arm in yes if isinstance(symbol, ast.Is) else no:
                        arm.names[name] = arm.names[name]._replace(kind=FLOAT)
        return yes, no

    def value(self, node: ast.expr) -> Operand:
        write = self._write
        match node:
            case ast.Name(name):
                return self._names.get(name) or self._global(name)
            case ast.Constant(constant):
                return static(constant)
            case ast.Call(function, given, keywords):
                arguments = [*given, *(each.value for each in keywords)]
                return self._call(function, list(self._spread(arguments)))
            case ast.Attribute(holder, name):
                return objects.attribute(write, self.value(holder), name)
            case ast.BinOp(left, symbol, right):
                return primitives.arithmetic(write, type(symbol), *map(self.value, (left, right)))
            case ast.Compare(ast.Call(ast.Name("type"), [inner]), [symbol], [kind]):
                found = primitives.is_instance(write, self.value(inner), self.value(kind))
                return found if isinstance(symbol, ast.Is) else primitives.negated(write, found)
            case ast.Compare(first, symbols, rest):
                # A chain evaluates every side, with no branch.
                pairs = pairwise(map(self.value, (first, *rest)))
                flags = (
                    primitives.comparison(write, type(order), *pair)
                    for order, pair in zip(symbols, pairs, strict=True)
                )
                return reduce(partial(primitives.arithmetic, write, ast.BitAnd), flags)
            case ast.Subscript(holder, index):
                return objects.item(write, self.value(holder), self.value(index))
            case ast.Slice(lower, upper, None):
                return static(slice(*(each and self._static(each) for each in (lower, upper))))
            case ast.UnaryOp(ast.Not(), inner):
                return primitives.negated(write, primitives.truth(write, self.value(inner)))
            case ast.UnaryOp(ast.USub(), inner):
                return primitives.negative(write, self.value(inner))
            case ast.BoolOp():
                yes, no = self._test(node, keeps_result=True)
                return self._join(yes + no)
            case ast.IfExp(test, then, otherwise):
                ends = []
                for arms, part in zip(self._test(test), (then, otherwise), strict=True):
                    if arms:
                        self._join(arms)
                        ends.append(self._arm(self.value(part)))
                return self._join(ends)
            case ast.NamedExpr(ast.Name(name), inner):
                found = self.value(inner)
                self._names[name] = found
                return found
            case ast.Tuple(items) | ast.List(items):
                return tuple_of(self._spread(items), tuple if isinstance(node, ast.Tuple) else list)
            case ast.GeneratorExp(body, [ast.comprehension(ast.Name(name), items_node, [])]):
                return tuple_of(self.value(body) for self._names[name] in self._items(items_node))
            case ast.JoinedStr(parts):
                return static("".join(map(self._static, parts)))
            case ast.FormattedValue(inner):
                return self.value(inner)
        raise UnsupportedError(f"the subset has no {type(node).__name__}")

    def _static(self, node: ast.expr) -> Any:
        if (found := self.value(node)).kind is not STATIC:
            raise UnsupportedError(f"{ast.unparse(node)} is not known while translating")
        return found.about

    def _items(self, node: ast.expr) -> tuple[Operand, ...]:
        if (found := self.value(node)).kind is not TUPLE:
            raise UnsupportedError(f"{ast.unparse(node)} is not a tuple")
        return found.items

    def _spread(self, nodes: Sequence[ast.expr]) -> Iterator[Operand]:
        for node in nodes:
            yield from (
                self._items(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
            )

    def _global(self, name: str) -> Operand:
        if name == "IN_MACHINE_CODE":
            return static(True)
        if name not in self._known and not hasattr(builtins, name):
            raise UnsupportedError(f"{name} has no one type here, or is unknown")
        found = self._known[name] if name in self._known else getattr(builtins, name)
        if isinstance(found, Part):
            return objects.fixed(self._write, found.path)
        return self._write.run if found is memory.run else static(found)

    def _call(self, function: ast.expr, given: list[Operand]) -> Operand:
        """Keywords must be in the order of the parameters."""
        write = self._write
        if not isinstance(function, ast.Attribute):
            return write.call(self._static(function), *given)
        holder, name = self.value(function.value), function.attr
        if holder.kind is STATIC:
            return write.call(getattr(holder.about, name), *given)
        if holder.kind is FLOAT and name == "is_integer":
            return write.call(numbers.is_integer, holder)
        if objects.is_fixed(holder, name):
            part = objects.attribute(write, holder, name)
            if part.kind is STATIC:
                return write.call(part.about, *given)
            return write.call(part.about.__call__, part, *given)
        if holder.kind not in (POINTER, OBJECT, TUPLE) or not hasattr(holder.about, name):
            raise UnsupportedError(f"it calls .{name} of an object whose class is not known")
        return write.call(getattr(holder.about, name), holder, *given)
