"""Translates a function's statements."""

from __future__ import annotations

import ast
import itertools
import linecache
from collections.abc import Sequence
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING

from throttlecheck.errors import SetupError
from throttlecheck.jit.subset import objects
from throttlecheck.jit.subset.expressions import Arm, Expressions
from throttlecheck.jit.subset.operands import (
    LLVM_TYPES,
    NOTHING,
    Operand,
    UnsupportedError,
    static,
    tuple_of,
)

if TYPE_CHECKING:
    from throttlecheck.jit.subset.writer import Writer


@cache
def _definition(function: FunctionType) -> ast.FunctionDef:
    """`inspect.getsource` takes twenty times as long."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)[code.co_firstlineno - 1 :]
    lines = list(itertools.dropwhile(lambda line: line.lstrip().startswith("@"), lines))
    if not lines or not lines[0].lstrip().startswith(f"def {code.co_name}("):
        raise SetupError(
            f"{code.co_filename} is missing or has changed; install ThrottleCheck again"
        )
    indent = lines[0].index("def")
    rest = itertools.takewhile(
        lambda line: line[indent : indent + 1] in " )\n" and not line[:indent].strip(), lines[1:]
    )
    found = ast.parse("".join(line[indent:] for line in (lines[0], *rest))).body[0]
    assert isinstance(found, ast.FunctionDef)
    return found


@cache
def _assigned_in(loop: ast.stmt) -> list[str]:
    names = (each for each in ast.walk(loop) if isinstance(each, ast.Name))
    return sorted({each.id for each in names if isinstance(each.ctx, ast.Store)})


class Statements(Expressions):
    """Each method that writes statements says whether the code goes on after them."""

    _latest: ast.stmt
    _returns: list[Arm]
    _loops: list[tuple[list[Arm], list[Arm]]]
    """The arms that leave each, and those that go round again."""

    @staticmethod
    def of_call(write: Writer, function: FunctionType, given: Sequence[Operand]) -> Operand:
        definition = _definition(function)
        parameters = [each.arg for each in definition.args.args]
        names = dict(zip(parameters, given, strict=False))
        if rest := definition.args.vararg:
            names[rest.arg] = tuple_of(given[len(parameters) :])
        statements = Statements(write, names, function.__globals__)
        try:
            return statements.result_of(definition.body)
        except UnsupportedError as error:
            line = ast.unparse(statements._latest).partition("\n")[0]
            raise UnsupportedError(f"in {function.__qualname__}, at `{line}`: {error}") from None

    def result_of(self, body: list[ast.stmt]) -> Operand:
        self._returns, self._loops = [], []
        if self._body(body):
            self._returns.append(Arm(self._out.block, {}))
        return self._join(self._returns)

    def _body(self, body: list[ast.stmt]) -> bool:
        return all(map(self._statement, body))

    def _statement(self, node: ast.stmt) -> bool:
        self._latest = node
        match node:
            case ast.Expr(inner):
                self.value(inner)
            case ast.Assign(places, inner):
                found = self.value(inner)
                for place in places:
                    self._assign(place, found)
            case ast.AnnAssign(place, _, ast.expr() as inner):
                self._assign(place, self.value(inner))
            case ast.AugAssign(place, symbol, inner):
                self._assign(place, self.value(ast.BinOp(place, symbol, inner)))
            case ast.Assert(test):
                assert self._static(test)
            case ast.Delete([ast.Subscript(holder, index)]):
                self._call(ast.Attribute(holder, "__delitem__"), [self.value(index)])
            case ast.If(test, then, otherwise):
                ends = []
                for arms, body in zip(self._test(test), (then, otherwise), strict=True):
                    if arms and self._join(arms) and self._body(body):
                        ends.append(self._arm())
                return bool(ends and self._join(ends))
            case ast.Return(inner):
                result = self.value(inner) if inner else NOTHING
                self._returns.append(Arm(self._out.block, {}, result))
                return False
            case ast.Break() | ast.Continue():
                self._loops[-1][isinstance(node, ast.Continue)].append(self._arm())
                return False
            case ast.While(test, body, []):
                return self._loop(test, body, _assigned_in(node))
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [*ends_given]), body, []):
                *start, stop = map(self.value, ends_given)
                return self._count(name, start[0] if start else static(0), stop, node)
            case ast.For(place, items, body, []):
                # A loop over a tuple is unrolled, so its items may be of unlike kinds.
                return all(
                    self._assign(place, each) and self._body(body) for each in self._items(items)
                )
            case _:
                raise UnsupportedError(f"the subset has no {type(node).__name__}")
        return True

    def _assign(self, place: ast.expr, value: Operand) -> bool:
        match place:
            case ast.Name(name):
                self._names[name] = value
            case ast.Tuple(places) if len(places) == len(value.items):
                for each, item in zip(places, value.items, strict=True):
                    self._assign(each, item)
            case ast.Attribute(holder, name):
                objects.set_attribute(self._write, self.value(holder), name, value)
            case ast.Subscript(holder, index):
                objects.set_item(self._write, self.value(holder), self.value(index), value)
            case _:
                raise UnsupportedError(f"it assigns to {ast.unparse(place)}")
        return True

    def _count(self, name: str, start: Operand, stop: Operand, node: ast.For) -> bool:
        """Writes it as a `while`, with two locals whose names no source can have."""
        counter, end = ast.Name(f"{name} next"), ast.Name(f"{name} end")
        self._names |= {counter.id: start, end.id: stop}
        steps = [
            ast.Assign([ast.Name(name)], counter),
            ast.AugAssign(counter, ast.Add(), ast.Constant(1)),
        ]
        test = ast.Compare(counter, [ast.Lt()], [end])
        return self._loop(test, [*steps, *node.body], [counter.id, *_assigned_in(node)])

    def _loop(self, test: ast.expr, body: list[ast.stmt], assigned: list[str]) -> bool:
        """Each local that the loop assigns keeps the kind that it had before. It gets a name now,
        and its phi once every arm that goes round again is known."""
        write, out = self._write, self._out
        carried = {
            name: write.dynamic(self._names[name]) for name in assigned if name in self._names
        }
        before, head = Arm(out.block, carried), out.new_block()
        inside = {name: each._replace(text=out.new_name()) for name, each in carried.items()}
        self._names |= inside
        out.block = head
        yes, no = self._test(test)
        self._loops.append((no, [before]))
        if yes and self._join(yes) and self._body(body):
            self._loops[-1][1].append(self._arm())
        leaving, coming = self._loops.pop()
        for name, like in inside.items():
            incoming = [
                f"[{write.text(names[name], like.kind)}, %{out.block[0]}]"
                for out.block, names, _ in coming
            ]
            head.insert(1, f"{like.text} = phi {LLVM_TYPES[like.kind]} {', '.join(incoming)}")
        for out.block, *_ in coming:
            out.jump(head)
        return bool(leaving and self._join(leaving))
