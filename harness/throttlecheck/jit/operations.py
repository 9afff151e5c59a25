"""Writes the IR's expressions as LLVM's text."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from types import CodeType
from typing import Any

from throttlecheck.compiler import ir
from throttlecheck.compiler.emit import emit
from throttlecheck.compiler.ir import Const, Expr, Type, type_of
from throttlecheck.engine.namespace import SHARED_NAMES
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.thread import Thread
from throttlecheck.jit import memory
from throttlecheck.jit.kernels import calling, heap, texts
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.stores import place_in_store
from throttlecheck.jit.subset import objects, primitives
from throttlecheck.jit.subset.expressions import Part
from throttlecheck.jit.subset.operands import (
    BOOL,
    FLOAT,
    NOTHING,
    OBJECT,
    POINTER,
    VALUE,
    Operand,
    UnsupportedError,
    static,
)
from throttlecheck.jit.subset.statements import Statements
from throttlecheck.jit.subset.writer import Writer, fixed_value
from throttlecheck.jit.table import Table
from throttlecheck.project.model import Sprite
from throttlecheck.values import comparable

_KINDS = {Type.NUMBER: FLOAT, Type.NUMBER_OR_NAN: FLOAT, Type.BOOLEAN: BOOL}
_CASTS: dict[Type, Any] = {
    Type.NUMBER: texts.to_number,
    Type.NUMBER_OR_NAN: texts.comparable,
    Type.BOOLEAN: texts.to_boolean,
    Type.TEXT: texts.to_text,
}
_ORDERS = {"<": ast.Lt, "==": ast.Eq, ">": ast.Gt}
_PARTS = ("chance", "clock", "maths", "keyboard", "mouse", "stage", "work")
_GLOBALS = SHARED_NAMES | {name: Part(name) for name in _PARTS} | {"runtime": Part("")}


def parts_of(node: object) -> Iterator[object]:
    """The node, and all that is in it."""
    pending = [node]
    while pending:
        yield (each := pending.pop())
        if isinstance(each, tuple) and not isinstance(each, Const | ir.Place | ir.Local):
            pending += each


def _operand_names(count: int) -> list[str]:
    return [f"operand{at}" for at in range(count)]


def _source(template: str, count: int, is_used: bool) -> str:
    return "return " * is_used + template.format(*_operand_names(count))


@cache
def _parsed(template: str, count: int, is_used: bool) -> list[ast.stmt]:
    return ast.parse(_source(template, count, is_used)).body


@lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(source, "<operation>", "exec")


def _defined(name: str, code: CodeType, runtime: Runtime) -> object:
    """A Python function whose globals are that run's."""
    exec(code, runtime.namespace)
    return runtime.namespace.pop(name)


class Operations:
    def __init__(self, write: Writer, table: Table, sprite: Sprite) -> None:
        runtime = write.library.sample
        assert runtime
        self._write, self._out, self._table = write, write.out, table
        self._owners = {False: sprite, True: runtime.project.stage}
        self._fields: dict[str, str] = {}
        self.slots: dict[str, str] = {}
        """Of the locals."""
        self.read: set[str] = set()
        self.left_to_python: dict[str, str] = {}
        self.copies: dict[Expr, str] = {}
        """Slots that follow variables, or their casts, and that can be registers."""
        self.known: dict[Expr, Operand] = {}
        """The same for what has been worked out on every way to here."""

    def field(self, name: str) -> str:
        """One of the run's pointers that stay the same until the function returns."""
        if name not in self._fields:
            offset = memory.Run.fields[name].offset
            place = self._out.on_entry(f"getelementptr i8, ptr %run, i64 {offset}")
            self._fields[name] = self._out.on_entry(f"load ptr, ptr {place}")
        return self._fields[name]

    def slot(self, local: str) -> str:
        if local not in self.slots:
            self.slots[local] = self._out.on_entry("alloca double")
        return self.slots[local]

    def address(self, place: ir.Place) -> str:
        store = self.field("stage" if place.on_stage else "own")
        return self._out.word(store, place_in_store(self._owners[place.on_stage], place))

    def load_copies(self) -> None:
        copies, known, self.copies, self.known = self.copies, self.known, {}, {}
        for expr, copy in copies.items():
            self._out.do(f"store double {self.boxed(expr)}, ptr {copy}")
        self.copies, self.known = copies, known

    def forget(self, place: ir.Place | ir.Local) -> None:
        for expr in (place, ir.Cast(place, Type.NUMBER), ir.Cast(place, Type.TEXT)):
            self.known.pop(expr, None)

    def assign(self, place: ir.Place, value: Expr) -> None:
        """Always writes the variable itself, so a copy can be dropped at any time."""
        found, as_number = self.value(value), ir.Cast(place, Type.NUMBER)
        boxed = Operand(VALUE, self._write.text(found, VALUE))
        self.forget(place)
        new: dict[Expr, Operand] = {place: found if found.kind is FLOAT else boxed}
        if isinstance(value, Const):
            new[as_number] = self.value(ir.cast(value, Type.NUMBER))
        elif type_of(value) is Type.NUMBER:
            new[as_number] = found
        self.known |= new
        self._out.do(f"store {boxed.typed}, ptr {self.address(place)}")
        if as_number in self.copies and as_number not in new:
            new[as_number] = self._cast(place, Type.NUMBER)
        for expr in filter(self.copies.__contains__, new):
            self._out.do(f"store {new[expr].typed}, ptr {self.copies[expr]}")

    def _remembered(self, expr: Expr, work_out: Callable[[], Operand]) -> Operand:
        if expr not in self.known:
            copy = self.copies.get(expr)
            self.known[expr] = self._typed(self._load(copy), type_of(expr)) if copy else work_out()
        return self.known[expr]

    def boxed(self, expr: Expr) -> str:
        return self._write.text(self.value(expr), VALUE)

    def flag(self, expr: Expr) -> str:
        return self._write.text(self.value(expr), BOOL)

    def _typed(self, found: Operand, known: Type) -> Operand:
        kind = _KINDS.get(known, VALUE)
        if found.kind is VALUE:
            return Operand(kind, self._write.narrowed(found, Operand(kind)))
        return Operand(kind, self._write.text(found, kind))

    def _load(self, pointer: str) -> Operand:
        return Operand(VALUE, self._out.get(f"load double, ptr {pointer}"))

    def value(self, expr: Expr) -> Operand:
        match expr:
            case ir.Operation():
                return self.operation(expr, is_used=True)
            case Const(bool(flag)):
                return Operand(BOOL, str(int(flag)))
            case Const(constant):
                if text := fixed_value(constant):
                    return Operand(FLOAT if isinstance(constant, float) else VALUE, text)
                index = self._table.constant(constant)
                return self._load(self._out.word(self.field("program_table"), index))
            case ir.Place(is_list):
                if is_list:
                    return Operand(POINTER, self.address(expr), Items)
                return self._remembered(expr, lambda: self._load(self.address(expr)))
            case ir.Cast(
                ir.Place() | ir.Local(is_fixed=True) as place, Type.NUMBER | Type.TEXT as to
            ):
                return self._remembered(expr, lambda: self._cast(place, to))
            case ir.Cast(operand, wanted):
                return self._cast(operand, wanted)
            case ir.Local(name, known):
                self.read.add(name)
                return self._typed(self._load(self.slot(name)), known)
            case ir.Comparison():
                return self._comparison(expr)
            case ir.Logic():
                return self._logic(expr)
            case ir.Hold(local, inner):
                found = self.value(inner)
                boxed = self._write.text(found, VALUE)
                self._out.do(f"store double {boxed}, ptr {self.slot(local.name)}")
                return found
            case ir.After(first, result):
                for each in first:
                    self.value(each)
                return self.value(result)
            case ir.Outlined(operand):
                return self.value(operand)
            case ir.Lambda():
                return self._closure(expr)

    def _cast(self, operand: Expr, wanted: Type) -> Operand:
        found = self.value(operand)
        if wanted is Type.NUMBER and found.kind is FLOAT:
            if self._write.context.optimises:
                return self._write.call(texts.without_nan, found)
            is_number = self._out.get(f"fcmp ord {found.typed}, 0.0")
            number = self._out.get(f"select i1 {is_number}, {found.typed}, double 0.0")
            return Operand(FLOAT, number)
        return self._write.call(_CASTS[wanted], Operand(VALUE, self._write.text(found, VALUE)))

    def _comparison(self, comparison: ir.Comparison) -> Operand:
        write, symbol, sides = self._write, comparison.operator, comparison[1:]
        values = [Operand(VALUE, self.boxed(side)) for side in sides]
        has_word = any(map(ir.is_word, sides))
        if has_word and symbol == "==":
            return write.call(texts.is_word, *values[:: 1 if ir.is_word(sides[1]) else -1])
        numbers = [
            write.dynamic(static(comparable(side.value)))
            if isinstance(side, Const)
            else value._replace(kind=FLOAT)
            for side, value in zip(sides, values, strict=True)
        ]
        are_plain = [
            not ir.is_word(side) and (isinstance(side, Const) or type_of(side) is Type.NUMBER)
            for side in sides
        ]
        if all(are_plain):
            return primitives.comparison(write, _ORDERS[symbol], *numbers)
        # `a > b` is written as `b < a`.
        order = -1 if symbol == ">" else 1
        given = (each[::order] for each in (values, numbers, list(map(static, are_plain))))
        kernel = texts.is_equal if symbol == "==" else texts.is_less
        return write.call(kernel, *itertools.chain(*given))

    def _logic(self, logic: ir.Logic) -> Operand:
        out, left = self._out, self.flag(logic.left)
        if not logic.is_lazy:
            name = "and" if logic.is_and else "or"
            return Operand(BOOL, out.get(f"{name} i1 {left}, {self.flag(logic.right)}"))
        first, second, after = out.block, out.new_block(), out.new_block()
        out.branch(left, *((second, after) if logic.is_and else (after, second)))
        out.block, known = second, self.known.copy()
        right, second, self.known = self.flag(logic.right), out.block, known
        out.jump(after)
        out.block = after
        incoming = f"[{int(not logic.is_and)}, %{first[0]}], [{right}, %{second[0]}]"
        return Operand(BOOL, out.get(f"phi i1 {incoming}"))

    def operation(self, operation: ir.Operation, is_used: bool) -> Operand:
        """The template is translated if it can be, and is otherwise left to Python."""
        write, library = self._write, self._write.library
        given = list(map(self.value, operation.operands))
        form = operation.template, len(given), is_used

        def translate(inner: Writer, inputs: Sequence[Operand]) -> Operand:
            names = dict(zip(_operand_names(len(inputs)), inputs, strict=True))
            if "target" in operation.template:
                names["target"] = inner.field("target")
            if "thread" in operation.template:
                names["thread"] = inner.field("thread")._replace(about=Thread)
            return Statements(inner, names, _GLOBALS).result_of(_parsed(*form))

        try:
            if any(map(_is_undeclared_list, operation.operands)):
                raise UnsupportedError("its list is not declared")
            found = write.reuse(form, translate, given)
            return self._typed(found, operation.type) if is_used else NOTHING
        except UnsupportedError as error:
            self.left_to_python[operation.template] = str(error)
        parameters = ", ".join(("target", "thread", *_operand_names(len(given))))
        code = _compiled(f"def operation({parameters}): {_source(*form)}")
        place = library.table.place(form, partial(_defined, "operation", code), OBJECT)
        found = self._in_python(objects.from_table(write, place, object), given, is_used)
        for operand, value in zip(operation.operands, given, strict=True):
            # It holds its target, which may be a clone that is about to be deleted.
            if isinstance(operand, ir.Lambda):
                write.call(heap.let_go, value)
        return self._typed(found, operation.type) if is_used else NOTHING

    def _in_python(self, function: Operand, given: Sequence[Operand], is_used: bool) -> Operand:
        if len(given) > memory.MOST_LOCALS:
            raise UnsupportedError(f"an operation has over {memory.MOST_LOCALS} operands")
        write = self._write
        passed = [
            each if each.kind is POINTER else Operand(VALUE, write.text(each, VALUE))
            for each in given
        ]
        return write.call(calling.evaluate if is_used else calling.perform, function, *passed)

    def _closure(self, closure: ir.Lambda) -> Operand:
        """Python makes it, in a function that takes the locals that it sees."""
        locals_ = (each for each in parts_of(closure) if isinstance(each, ir.Local))
        seen = sorted({each for each in locals_ if each.is_fixed}, key=str)
        name = f"closure{len(self._table.entries)}"
        parameters = tuple(each.name for each in seen)
        code = _compiled(emit(ir.Function(name, parameters, (ir.Return(closure),), False)).text)
        place = self._table.place(name, partial(_defined, name, code), OBJECT)
        function = objects.from_table(self._write, place, object, "program_table")
        return self._in_python(function, list(map(self.value, seen)), is_used=True)


def _is_undeclared_list(expr: Expr) -> bool:
    """Such a list is made in mid-run, and is a Python object like any other."""
    return isinstance(expr, ir.Operation) and "list_or_new" in expr.template
