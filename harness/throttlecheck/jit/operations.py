"""Writes the IR's expressions as LLVM's text."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from throttlecheck.compiler import ir
from throttlecheck.compiler.emit import emit
from throttlecheck.compiler.ir import Const, Expr, Type, type_of
from throttlecheck.engine.namespace import SHARED_NAMES
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.thread import Thread
from throttlecheck.jit import memory
from throttlecheck.jit.kernels import calling, texts
from throttlecheck.jit.kernels.lists import Items
from throttlecheck.jit.library import Table
from throttlecheck.jit.stores import place_in_store
from throttlecheck.jit.subset import objects
from throttlecheck.jit.subset.builder import number_text
from throttlecheck.jit.subset.operands import (
    FLAG,
    NOTHING,
    NUMBER,
    OBJECT,
    POINTER,
    STATIC,
    VALUE,
    Operand,
    Sample,
    UnsupportedError,
    static,
)
from throttlecheck.jit.subset.statements import Statements
from throttlecheck.jit.subset.writer import Writer, fixed_value
from throttlecheck.project.model import Sprite
from throttlecheck.values import comparable

_KINDS = {Type.NUMBER: NUMBER, Type.NUMBER_OR_NAN: NUMBER, Type.BOOLEAN: FLAG}
_CASTS: dict[Type, Any] = {
    Type.NUMBER: texts.to_number,
    Type.NUMBER_OR_NAN: texts.comparable,
    Type.BOOLEAN: texts.to_boolean,
    Type.TEXT: texts.to_text,
}
_ORDERS = {"<": "olt", "==": "oeq", ">": "ogt"}
_PARTS = ("chance", "clock", "maths", "keyboard", "mouse", "stage")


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


def _maker(name: str, source: str) -> Callable[[Runtime], object]:
    code = compile(source, f"<{name}>", "exec")

    def make(runtime: Runtime) -> object:
        exec(code, runtime.namespace)
        return runtime.namespace.pop(name)

    return make


class Operations:
    def __init__(self, write: Writer, table: Table, sprite: Sprite) -> None:
        runtime = write.library.sample
        assert runtime
        self._write, self._out, self._table = write, write.out, table
        self._owners = {False: sprite, True: runtime.project.stage}
        self._globals = SHARED_NAMES | {
            name: Sample(getattr(runtime, name), name) for name in _PARTS
        }
        self._globals["runtime"] = Sample(runtime, "")
        self._samples = {"target": runtime.stage, "thread": Thread(runtime.stage)}
        self._fields: dict[str, str] = {}
        self.slots: dict[str, str] = {}
        """Of the locals."""
        self.read: set[str] = set()
        self.places: set[ir.Place] = set()
        self.copies: dict[Expr, str] = {}
        """Slots that follow variables, or their casts, and that can be registers."""
        self.known: dict[Expr, Operand] = {}
        """The same for what has been worked out on every way to here."""

    def field(self, name: str) -> str:
        """One of the run's pointers that stay the same until the function returns."""
        if name not in self._fields:
            place = self._out.on_entry(
                f"getelementptr i64, ptr %run, i64 {memory.fields_of(memory.Run)[name][0]}"
            )
            self._fields[name] = self._out.on_entry(f"load ptr, ptr {place}")
        return self._fields[name]

    def slot(self, local: str) -> str:
        if local not in self.slots:
            self.slots[local] = self._out.on_entry("alloca double")
        return self.slots[local]

    def address(self, place: ir.Place) -> str:
        self.places.add(place)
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
        found, as_number = self.value(value), ir.Cast(place, Type.NUMBER)
        boxed = Operand(VALUE, self._write.text(found, VALUE))
        self.forget(place)
        new: dict[Expr, Operand] = {place: found if found.kind is NUMBER else boxed}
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
        return self._write.text(self.value(expr), FLAG)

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
                return Operand(FLAG, str(int(flag)))
            case Const(constant):
                if text := fixed_value(constant):
                    return Operand(NUMBER if isinstance(constant, float) else VALUE, text)
                return self._load(
                    self._out.word(self.field("unit_values"), self._table.constant(constant))
                )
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
                self._out.do(
                    f"store double {self._write.text(found, VALUE)}, ptr {self.slot(local.name)}"
                )
                return found
            case ir.After(first, result):
                for each in first:
                    self.value(each)
                return self.value(result)
            case ir.Apart(operand):
                return self.value(operand)
            case ir.Lambda():
                return self._closure(expr)

    def _cast(self, operand: Expr, wanted: Type) -> Operand:
        found = self.value(operand)
        if wanted is Type.NUMBER and found.kind is NUMBER:
            if self._write.context.optimises:
                return self._write.call(texts.without_nan, found)
            is_number = self._out.get(f"fcmp ord {found.typed}, 0.0")
            return Operand(
                NUMBER, self._out.get(f"select i1 {is_number}, {found.typed}, double 0.0")
            )
        return self._write.call(_CASTS[wanted], Operand(VALUE, self._write.text(found, VALUE)))

    def _comparison(self, comparison: ir.Comparison) -> Operand:
        write, symbol, sides = self._write, comparison.operator, comparison[1:]
        values = [Operand(VALUE, self.boxed(side)) for side in sides]
        has_word = any(map(ir.is_word, sides))
        if has_word and symbol == "==":
            return write.call(texts.is_word, *values[:: 1 if ir.is_word(sides[1]) else -1])
        numbers = [
            Operand(
                NUMBER,
                number_text(comparable(side.value)) if isinstance(side, Const) else value.text,
            )
            for side, value in zip(sides, values, strict=True)
        ]
        are_plain = [
            not ir.is_word(side) and (isinstance(side, Const) or type_of(side) is Type.NUMBER)
            for side in sides
        ]
        if all(are_plain):
            return Operand(
                FLAG, self._out.get(f"fcmp {_ORDERS[symbol]} {numbers[0].typed}, {numbers[1].text}")
            )
        order = -1 if symbol == ">" else 1
        given = (each[::order] for each in (values, numbers, list(map(static, are_plain))))
        return write.call(
            texts.is_equal if symbol == "==" else texts.is_less, *itertools.chain(*given)
        )

    def _logic(self, logic: ir.Logic) -> Operand:
        out, left = self._out, self.flag(logic.left)
        if not logic.is_lazy:
            return Operand(
                FLAG,
                out.get(f"{'and' if logic.is_and else 'or'} i1 {left}, {self.flag(logic.right)}"),
            )
        first, second, after = out.block, out.new_block(), out.new_block()
        out.branch(left, *((second, after) if logic.is_and else (after, second)))
        out.block, known = second, self.known.copy()
        right, second, self.known = self.flag(logic.right), out.block, known
        out.jump(after)
        out.block = after
        return Operand(
            FLAG, out.get(f"phi i1 [{int(not logic.is_and)}, %{first[0]}], [{right}, %{second[0]}]")
        )

    def operation(self, operation: ir.Operation, is_used: bool) -> Operand:
        """The template is translated if it can be, and is otherwise left to Python."""
        write, library = self._write, self._write.library
        given = list(map(self.value, operation.operands))
        form = operation.template, len(given), is_used

        def translate(inner: Writer, inputs: Sequence[Operand]) -> Operand:
            names = dict(zip(_operand_names(len(inputs)), inputs, strict=True))
            for name, sample in self._samples.items():
                if name in operation.template:
                    names[name] = Operand(OBJECT, inner.field(name).text, Sample(sample))
            return Statements(inner, names, self._globals).result_of(_parsed(*form))

        with suppress(UnsupportedError):
            found = write.reuse(form, translate, given)
            return self._typed(found, operation.type) if is_used else NOTHING
        parameters = ", ".join(("target", "thread", *_operand_names(len(given))))
        source = f"def operation({parameters}): {_source(*form)}"
        place = library.table.place(form, lambda: _maker("operation", source))
        function = objects.item(write, write.field("rule_objects"), static(place))
        given = [
            each if each.kind is POINTER else Operand(VALUE, write.text(each, VALUE))
            for each in given
        ]
        if not is_used:
            write.call(calling.perform, function, *given)
            return Operand(STATIC, about=calling.perform)
        return self._typed(write.call(calling.evaluate, function, *given), operation.type)

    def _closure(self, closure: ir.Lambda) -> Operand:
        seen = sorted(
            {each for each in parts_of(closure) if isinstance(each, ir.Local) and each.is_fixed},
            key=str,
        )
        name = f"closure{len(self._table.makers)}"
        function = ir.Function(
            name, tuple(each.name for each in seen), (ir.Return(closure),), False
        )
        place = self._table.place(name, lambda: _maker(name, emit(function).text))
        made = objects.item(self._write, self._write.field("unit_objects"), static(place))
        return self._write.call(
            calling.evaluate, made, *(Operand(VALUE, self.boxed(each)) for each in seen)
        )
