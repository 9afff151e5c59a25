"""Compiles the expressions of generated Python."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable, Mapping, Sequence

from throttlecheck.engine.namespace import SHARED_NAMES
from throttlecheck.engine.target import Target
from throttlecheck.jit.intrinsics import intrinsic
from throttlecheck.jit.layout import OFFSETS, slot_offset
from throttlecheck.jit.machine import MOST_LOCALS
from throttlecheck.jit.writer import Dynamic, Flag, Number, Operand, UnsupportedError, Writer
from throttlecheck.values import comparable

_ARITHMETIC: dict[type, str] = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ORDERS: dict[type, str] = {ast.Lt: "olt", ast.Gt: "ogt", ast.Eq: "oeq"}
_BITS: dict[type, str] = {ast.BitAnd: "and", ast.BitOr: "or"}
_TARGETS_NUMBERS = {name: slot_offset(Target, name) for name in ("x", "y", "direction", "size")}
_PEN = slot_offset(Target, "pen")
_ALWAYS_NUMBERS = re.compile(r"depth|count\d+|passes\d+")


class Expressions:
    def __init__(
        self, writer: Writer, parameters: Sequence[str], parts: Mapping[str, ast.FunctionDef]
    ) -> None:
        """`parts` are the functions that were split off only because Python limits nesting."""
        self.writer, self.parts = writer, parts
        self.locals = {name: at for at, name in enumerate(parameters)}
        self._temporaries: dict[str, Operand] = {}
        """Those that are set and used within one expression."""

    def local(self, name: str) -> str:
        if (at := self.locals.setdefault(name, len(self.locals))) >= MOST_LOCALS:
            raise UnsupportedError
        return f"%local{at}"

    def assign(self, name: str, value: Operand) -> None:
        write = self.writer
        if name.startswith("_"):
            self._temporaries[name] = value
        elif _ALWAYS_NUMBERS.fullmatch(name):
            write.do(f"store double {write.number(value)}, ptr {self.local(name)}")
        else:
            write.do(f"call void @set_local(ptr {self.local(name)}{write.passed(value)})")

    def _name(self, name: str) -> Operand:
        write = self.writer
        if name in self._temporaries:
            return self._temporaries[name]
        if name in ("target", "thread"):
            return Dynamic("0.0", f"%{name}")
        if name in self.locals and _ALWAYS_NUMBERS.fullmatch(name):
            return Number(write.get(f"load double, ptr {self.local(name)}"))
        if name in self.locals:
            return write.unpacked(f"load %Value, ptr {self.local(name)}")
        if name in SHARED_NAMES:
            return write.constant(SHARED_NAMES[name])
        return Dynamic("0.0", write.object(name))

    def declared(self, node: ast.expr) -> str | None:
        """A variable's cell or a list that is certain to be there."""
        write = self.writer
        match node:
            case ast.Name(name) if name.startswith("stage_"):
                return write.object(name)
            case ast.Subscript(ast.Name("own_cells" | "own_lists" as name), ast.Constant(int(at))):
                return write.get(
                    f"load ptr, ptr {write.get(f'call ptr @item_slot(ptr %{name}, i64 {at})')}"
                )
        return None

    def cell_slot(self, node: ast.expr) -> str | None:
        if (
            isinstance(node, ast.Attribute)
            and node.attr == "value"
            and (cell := self.declared(node.value))
        ):
            return self.writer.get(f"getelementptr i8, ptr {cell}, i64 {OFFSETS['CELL']}")
        return None

    def test(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name) and node.id in ("warp", "callers_warp"):
            held = self.writer.dynamic(self.value(node)).p
            return self.writer.get(f"icmp eq ptr {held}, {self.writer.dynamic(Flag('true')).p}")
        return self.writer.truth(self.value(node))

    def value(self, node: ast.expr) -> Operand:
        write = self.writer
        if slot := self.cell_slot(node):
            return write.unpacked(f"call %Value @read(ptr {slot})")
        if held := self.declared(node):
            return Dynamic("0.0", held)
        match node:
            case ast.Constant(constant):
                return write.constant(constant)
            case ast.Name(name):
                return self._name(name)
            case ast.NamedExpr(ast.Name(name), inner):
                self.assign(name, found := self.value(inner))
                return found
            case ast.Attribute(ast.Name("target"), name) if name in _TARGETS_NUMBERS:
                slot = write.get(f"getelementptr i8, ptr %target, i64 {_TARGETS_NUMBERS[name]}")
                return Number(write.comparable(write.unpacked(f"call %Value @read(ptr {slot})")))
            case ast.UnaryOp(ast.Not(), inner):
                return Flag(write.get(f"xor i1 {self.test(inner)}, true"))
            case ast.UnaryOp(ast.USub(), ast.Constant(float()) | ast.Name("INFINITY") as inner):
                return Number(write.get(f"fneg double {write.number(self.value(inner))}"))
            case ast.BoolOp(operator, [first, *others]):
                rest = others[0] if len(others) == 1 else ast.BoolOp(operator, others)
                sides = (
                    (lambda: Flag(self.test(rest))),
                    (lambda: Flag(str(isinstance(operator, ast.Or)).lower())),
                )
                return self._either(
                    self.test(first), *sides[:: 1 if isinstance(operator, ast.And) else -1]
                )
            case ast.IfExp(
                ast.Compare(left, [ast.Eq()], [ast.Name(again)]), ast.Name(name), ast.Constant(0.0)
            ) if name == again:
                return Number(
                    write.get(f"call double @without_nan(double {write.number(self.value(left))})")
                )
            case ast.IfExp(condition, first, second):
                return self._either(
                    self.test(condition), lambda: self.value(first), lambda: self.value(second)
                )
            case ast.Subscript(ast.Tuple(items), ast.UnaryOp(ast.USub(), ast.Constant(1))):
                return [self.value(each) for each in items][-1]
            case ast.BinOp(left, operator, right) if type(operator) in _BITS:
                return Flag(
                    write.get(f"{_BITS[type(operator)]} i1 {self.test(left)}, {self.test(right)}")
                )
            case ast.BinOp(ast.Name("depth") as depth, ast.Mod(), ast.Constant(int(every))):
                whole = write.get(f"fptosi double {write.number(self.value(depth))} to i64")
                return Flag(write.get(f"icmp ne i64 {write.get(f'urem i64 {whole}, {every}')}, 0"))
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return self._arithmetic(
                    node, self._operand(left), self._operand(right), _ARITHMETIC[type(operator)]
                )
            case ast.Compare(left, [operator], [right]) if type(operator) in _ORDERS:
                return self._comparison(node, left, right, _ORDERS[type(operator)])
            case ast.Call():
                return self._call(node)
        return self.in_python(node)

    def _either(self, test: str, *sides: Callable[[], Operand]) -> Operand:
        write = self.writer
        labels, after, ends = (write.label(), write.label()), write.label(), []
        write.do(f"br i1 {test}, label %{labels[0]}, label %{labels[1]}")
        for label, side in zip(labels, sides, strict=True):
            write.start(label)
            found = side()
            ends.append((found, write.dynamic(found), write.block))
            write.do(f"br label %{after}")
        write.start(after)

        def joined(kind: str, names: Sequence[str]) -> str:
            return write.get(
                f"phi {kind} "
                + ", ".join(f"[{name}, %{end[2]}]" for name, end in zip(names, ends, strict=True))
            )

        for kind, name in ((Flag, "i1"), (Number, "double")):
            if all(isinstance(end[0], kind) for end in ends):
                return kind(joined(name, [end[0][0] for end in ends]))
        return Dynamic(
            joined("double", [end[1].d for end in ends]), joined("ptr", [end[1].p for end in ends])
        )

    def _operand(self, node: ast.expr) -> Operand | int:
        """A whole constant is left as it is, to become a float only beside one."""
        return (
            node.value
            if isinstance(node, ast.Constant) and type(node.value) is int
            else self.value(node)
        )

    def _arithmetic(
        self, node: ast.BinOp, left: Operand | int, right: Operand | int, instruction: str
    ) -> Operand:
        write = self.writer
        if isinstance(left, Number) or isinstance(right, Number):
            a, b = (
                write.number(write.constant(float(each)) if isinstance(each, int) else each)
                for each in (left, right)
            )
            return Number(write.get(f"{instruction} double {a}, {b}"))
        given = (write.constant(each) if isinstance(each, int) else each for each in (left, right))
        return self.applied(ast.BinOp(ast.Name("a0"), node.op, ast.Name("a1")), list(given))

    def _comparison(
        self, node: ast.Compare, left: ast.expr, right: ast.expr, order: str
    ) -> Operand:
        write = self.writer
        sides, with_a_word = None, False
        match left, right:
            case ast.Attribute(ast.Name("thread"), "fuel"), ast.Constant(0):
                return Flag(write.get(f"icmp slt i64 {write.get('load i64, ptr %run')}, 0"))
            case ast.Call(ast.Name("compare"), given), ast.Constant(0):
                sides = list(given)
            case ast.Call(ast.Attribute(text, "lower"), []), ast.Constant(str(word)) if math.isnan(
                comparable(word)
            ):
                # That is how the first back end spells `compare` with a word.
                is_cast = isinstance(text, ast.Call) and ast.unparse(text.func) == "to_text"
                sides = [text.args[0] if isinstance(text, ast.Call) and is_cast else text, right]
                with_a_word = True
        if sides:
            first, second = map(self.value, sides)
            # Beside a word, it does not matter which number a text spells.
            given_values = (
                f", double {write.dynamic(first).d}{write.passed(first)}"
                if with_a_word
                else write.with_number(first)
            ) + write.with_number(second)
            only_equality = str(order == "oeq").lower()
            apart = write.get(
                f"call double @compare({write.kept()}, i1 {only_equality}{given_values})"
            )
            return Flag(write.get(f"fcmp {order} double {apart}, 0.0"))
        first, second = self.value(left), self.value(right)
        if isinstance(first, Number) and isinstance(second, Number):
            return Flag(write.get(f"fcmp {order} double {first.d}, {second.d}"))
        return self.applied(
            ast.Compare(ast.Name("a0"), node.ops, [ast.Name("a1")]), [first, second]
        )

    def _call(self, node: ast.Call) -> Operand:
        name = ast.unparse(node.func)
        if part := self.parts.get(name):
            return self.value(
                next(
                    each.value for each in part.body if isinstance(each, ast.Return) and each.value
                )
            )
        if found := intrinsic(self, name, node.args):
            return found
        if re.fullmatch(r"target(\.pen)?\.\w+", name):
            owner, _, method = name.rpartition(".")
            return self._method(owner, method, node.args)
        owner, _, member = name.partition(".")
        function = (
            getattr(SHARED_NAMES.get(owner), member, None) if member else SHARED_NAMES.get(owner)
        )
        if function is None:
            return self.in_python(node)
        return self.writer.call(
            self.writer.dynamic(self.writer.constant(function)).p, *map(self.value, node.args)
        )

    def _method(self, owner: str, method: str, given: Sequence[ast.expr]) -> Dynamic:
        """Of the target or its pen. In one run, all have the class that the stage's has."""
        write = self.writer
        function = write.object(f"{owner.replace('target', 'stage')}.__class__.{method}")
        held = "%target"
        if owner != "target":
            held = write.get(f"call ptr @field(ptr %target, i64 {_PEN})")
        return write.call(function, Dynamic("0.0", held), *map(self.value, given))

    def in_python(self, node: ast.expr) -> Dynamic:
        """Works out the node's operands here, and leaves the node itself to Python."""
        operands: list[Operand] = []

        def named(inner: ast.expr) -> ast.expr:
            operands.append(self.value(inner))
            return ast.Name(f"a{len(operands) - 1}")

        def outer(inner: ast.expr) -> ast.expr:
            """A chain of attributes stays whole."""
            if isinstance(inner, ast.Attribute):
                return ast.Attribute(outer(inner.value), inner.attr)
            is_global = isinstance(inner, ast.Name) and inner.id not in (
                *self.locals,
                "target",
                "thread",
                *self._temporaries,
            )
            return inner if is_global or isinstance(inner, ast.Constant) else named(inner)

        match node:
            case ast.Call(function, given):
                return self.applied(
                    ast.Call(outer(function), list(map(outer, given)), []), operands
                )
            case ast.Attribute():
                return self.applied(outer(node), operands)
            case ast.Tuple(items):
                return self.applied(ast.Tuple(list(map(outer, items))), operands)
            case ast.Compare(left, operators, others):
                return self.applied(
                    ast.Compare(outer(left), operators, list(map(outer, others))), operands
                )
            case ast.UnaryOp(_, ast.Constant()):
                return self.applied(node, operands)
            case ast.Lambda():
                return self._closure(node)
        raise UnsupportedError

    def _closure(self, node: ast.Lambda) -> Dynamic:
        """Arguments never change, so it can take their values as they are now."""
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        if not used.isdisjoint(self.parts):
            raise UnsupportedError
        own = {each.arg for each in node.args.args}
        names = [
            "target",
            *sorted(each for each in used - own if each.startswith(("argument", "thread"))),
        ]
        own_variables = "target.variables.cells, target.variables.lists"
        source = f"(lambda own_cells, own_lists: {ast.unparse(node)})({own_variables})"
        function = self.writer.object(f"lambda {', '.join(names)}: {source}")
        return self.writer.call(function, *map(self._name, names))

    def applied(self, body: ast.expr, operands: Sequence[Operand]) -> Dynamic:
        """`body` calls the operands a0, a1 and so on."""
        names = ", ".join(f"a{at}" for at in range(len(operands)))
        return self.writer.call(
            self.writer.object(f"lambda {names}: {ast.unparse(body)}"), *operands
        )
