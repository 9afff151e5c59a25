"""Operators, and the functions that are a few instructions."""

from __future__ import annotations

import ast
import math
import operator
from array import array
from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Any

from throttlecheck import values
from throttlecheck.jit import memory
from throttlecheck.jit.kernels import cpython, heap, numbers, texts
from throttlecheck.jit.subset import objects
from throttlecheck.jit.subset.operands import (
    FLAG,
    GROUP,
    LLVM_TYPES,
    NOTHING,
    NUMBER,
    OBJECT,
    POINTER,
    SCALARS,
    STATIC,
    VALUE,
    WHOLE,
    Kind,
    Operand,
    UnsupportedError,
    group,
    kind_of,
    static,
)
from throttlecheck.sensing import geometry

if TYPE_CHECKING:
    from throttlecheck.jit.subset.writer import Writer

_ARITHMETIC: dict[type, tuple[Callable[..., Any], str | None, str | None]] = {
    ast.Add: (operator.add, "add", "fadd"),
    ast.Sub: (operator.sub, "sub", "fsub"),
    ast.Mult: (operator.mul, "mul", "fmul"),
    ast.Div: (operator.truediv, None, "fdiv"),
    ast.FloorDiv: (operator.floordiv, None, None),
    ast.Mod: (operator.mod, None, None),
    ast.Pow: (operator.pow, None, None),
    ast.BitAnd: (operator.and_, "and", None),
    ast.BitOr: (operator.or_, "or", None),
    ast.BitXor: (operator.xor, "xor", None),
    ast.LShift: (operator.lshift, "shl", None),
    ast.RShift: (operator.rshift, "ashr", None),
}
"""In Python, for whole numbers, and for other numbers."""
_ORDERS: dict[type, tuple[Callable[..., Any], str, str]] = {
    ast.Lt: (operator.lt, "slt", "olt"),
    ast.LtE: (operator.le, "sle", "ole"),
    ast.Gt: (operator.gt, "sgt", "ogt"),
    ast.GtE: (operator.ge, "sge", "oge"),
    ast.Eq: (operator.eq, "eq", "oeq"),
}
_OPPOSITES = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


def _are_whole(*operands: Operand) -> bool:
    return all(kind_of(each) in (WHOLE, FLAG) for each in operands)


def _instruction(write: Writer, name: str, kind: Kind, left: Operand, right: Operand) -> str:
    return write.out.get(
        f"{name} {LLVM_TYPES[kind]} {write.text(left, kind)}, {write.text(right, kind)}"
    )


def arithmetic(write: Writer, symbol: type, left: Operand, right: Operand) -> Operand:
    in_python, for_wholes, for_numbers = _ARITHMETIC[symbol]
    if left.kind is right.kind is STATIC:
        return static(in_python(left.about, right.about))
    if for_wholes in ("and", "or") and kind_of(left) is kind_of(right) is FLAG:
        return Operand(FLAG, _instruction(write, for_wholes, FLAG, left, right))
    if for_wholes and _are_whole(left, right):
        return Operand(WHOLE, _instruction(write, for_wholes, WHOLE, left, right))
    if for_numbers:
        return Operand(NUMBER, _instruction(write, for_numbers, NUMBER, left, right))
    if symbol is ast.Mod:
        return write.call(
            numbers.whole_modulo if _are_whole(left, right) else numbers.modulo, left, right
        )
    if symbol is ast.FloorDiv and right.kind is STATIC and right.about == 1.0:
        return write.call(numbers.floor_by_one, left)
    raise UnsupportedError(symbol)


def negative(write: Writer, operand: Operand) -> Operand:
    if operand.kind is STATIC:
        return static(-operand.about)
    if operand.kind is WHOLE:
        return arithmetic(write, ast.Sub, static(0), operand)
    return Operand(NUMBER, write.out.get(f"fneg double {write.text(operand, NUMBER)}"))


def negated(write: Writer, flag: Operand) -> Operand:
    if flag.kind is STATIC:
        return static(not flag.about)
    return Operand(FLAG, write.out.get(f"xor i1 {flag.text}, true"))


def truth(write: Writer, operand: Operand) -> Operand:
    if operand.kind in (STATIC, FLAG):
        return operand if operand.kind is FLAG else static(bool(operand.about))
    if operand.kind is OBJECT:
        if not isinstance(operand.about.value, objects.SIZED):
            return comparison(write, ast.IsNot, operand, NOTHING)
        operand = _length(write, operand)
    return comparison(write, ast.NotEq, operand, static(0))


def comparison(write: Writer, symbol: type, left: Operand, right: Operand) -> Operand:
    if symbol in _OPPOSITES:
        return negated(write, comparison(write, _OPPOSITES[symbol], left, right))
    if symbol is ast.In and right.kind is GROUP and right.items:
        found = [comparison(write, ast.Eq, left, each) for each in right.items]
        return reduce(lambda a, b: arithmetic(write, ast.BitOr, a, b), found)
    if symbol is ast.Is:
        return _is_same(write, left, right)
    if symbol not in _ORDERS:
        raise UnsupportedError(symbol)
    in_python, for_wholes, for_numbers = _ORDERS[symbol]
    if left.kind is right.kind is STATIC:
        return static(in_python(left.about, right.about))
    if symbol is ast.Eq and right.kind is STATIC and isinstance(right.about, str):
        if left.kind is OBJECT:
            word = Operand(OBJECT, write.text(right, OBJECT))
            return write.call(cpython.is_same_text, objects.raw(left), objects.raw(word))
        return write.call(
            texts.spells, Operand(VALUE, write.text(left, VALUE)), write.dynamic(right)
        )
    if _are_whole(left, right):
        return Operand(FLAG, _instruction(write, f"icmp {for_wholes}", WHOLE, left, right))
    return Operand(FLAG, _instruction(write, f"fcmp {for_numbers}", NUMBER, left, right))


def _is_same(write: Writer, left: Operand, right: Operand) -> Operand:
    if left.kind is right.kind is STATIC:
        return static(left.about is right.about)
    if left.kind in (POINTER, OBJECT):
        return Operand(FLAG, _instruction(write, "icmp eq", POINTER, left, right))
    if right.kind is not STATIC or not isinstance(right.about, bool | None):
        raise UnsupportedError("is")
    return comparison(write, ast.Eq, _bits(write, left), _bits(write, right))


def is_instance(write: Writer, operand: Operand, kind: Operand) -> Operand:
    """Of exactly that class."""
    if operand.kind is VALUE and kind.about in (float, str):
        return write.call(heap.is_number if kind.about is float else heap.is_text, operand)
    if operand.kind is POINTER:
        return _is_same(write, objects.attribute(write, operand, "type"), kind)
    if operand.kind in (OBJECT, GROUP):
        raise UnsupportedError("type")
    return static(SCALARS.get(kind.about) is kind_of(operand))


def _length(write: Writer, operand: Operand) -> Operand:
    if operand.kind is GROUP:
        return static(len(operand.items))
    if operand.kind is VALUE:
        return write.call(texts.length, operand)
    if operand.kind is OBJECT and isinstance(operand.about.value, objects.SIZED):
        return objects.attribute(write, objects.raw(operand), "size")
    if operand.kind is POINTER:
        return objects.attribute(write, operand, "length")
    raise UnsupportedError("len")


def _intrinsic(name: str) -> Callable[..., Operand]:
    def write_call(write: Writer, *given: Operand) -> Operand:
        passed = ", ".join([f"double {write.text(each, NUMBER)}" for each in given])
        return Operand(NUMBER, write.out.get(f"call double @llvm.{name}.f64({passed})"))

    return write_call


def _whole(write: Writer, number: Operand) -> Operand:
    """The lowest whole number for NaN, and for any that is out of range."""
    if _are_whole(number):
        return Operand(WHOLE, write.text(number, WHOLE))
    pair = write.out.get(
        f"insertelement <2 x double> poison, double {write.text(number, NUMBER)}, i64 0"
    )
    return Operand(
        WHOLE, write.out.get(f"call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> {pair})")
    )


def _extreme(symbol: type) -> Callable[..., Operand]:
    def pick(write: Writer, best: Operand, other: Operand) -> Operand:
        kind = WHOLE if _are_whole(best, other) else NUMBER
        is_better = write.text(comparison(write, symbol, other, best), FLAG)
        choices = (f"{LLVM_TYPES[kind]} {write.text(each, kind)}" for each in (other, best))
        return Operand(kind, write.out.get(f"select i1 {is_better}, {', '.join(choices)}"))

    return lambda write, *given: reduce(lambda best, other: pick(write, best, other), given)


def _single(write: Writer, *given: Operand) -> Operand:
    short = (write.out.get(f"fptrunc double {write.text(each, NUMBER)} to float") for each in given)
    return group(Operand(NUMBER, write.out.get(f"fpext float {each} to double")) for each in short)


def _bits(write: Writer, value: Operand) -> Operand:
    return Operand(WHOLE, write.out.get(f"bitcast double {write.text(value, VALUE)} to i64"))


def _cast(template: str, given: Kind, result: Kind) -> Callable[..., Operand]:
    return lambda write, operand: Operand(
        result, write.out.get(template.format(write.text(operand, given)))
    )


def _test(name: str, kind: Kind) -> Callable[..., Operand]:
    return lambda write, left, right: Operand(FLAG, _instruction(write, name, kind, left, right))


def passing(write: Writer, number: Operand, frame: Operand, *arguments: Operand) -> str:
    """The operands of a call of a compiled script."""
    texts = [write.text(each, VALUE) for each in arguments]
    texts += ["poison"] * (memory.IN_REGISTERS - len(texts))
    wholes = "".join(f", i64 {write.text(each, WHOLE)}" for each in (number, frame))
    return "ptr %run" + wholes + "".join(f", double {each}" for each in texts)


def _call_function(write: Writer, number: Operand, *rest: Operand) -> Operand:
    entry = objects.item(write, write.field("functions"), number)
    callee = write.out.get(f"inttoptr i64 {entry.text} to ptr")
    return Operand(FLAG, write.out.get(f"call i1 {callee}({passing(write, number, *rest)})"))


def _at(write: Writer, kind: Operand, address: Operand) -> Operand:
    pointer = write.out.get(f"inttoptr i64 {write.text(address, WHOLE)} to ptr")
    return Operand(POINTER, pointer, kind.about)


def _on_stack(write: Writer, kind: Operand, count: Operand) -> Operand:
    return Operand(POINTER, write.out.on_entry(f"alloca i64, i64 {count.about}"), kind.about)


_TABLE: dict[Any, Any] = {
    abs: _intrinsic("fabs"),
    math.sqrt: _intrinsic("sqrt"),
    math.copysign: _intrinsic("copysign"),
    values.floor: _intrinsic("floor"),
    round: lambda write, number: _whole(write, _intrinsic("rint")(write, number)),
    values.divide: lambda write, *given: arithmetic(write, ast.Div, *map(write.dynamic, given)),
    int: _whole,
    bool: truth,
    float: lambda write, number: Operand(NUMBER, write.text(number, NUMBER)),
    len: _length,
    min: _extreme(ast.Lt),
    max: _extreme(ast.Gt),
    enumerate: lambda write, given: group(
        group((static(at), each)) for at, each in enumerate(given.items)
    ),
    math.isnan: lambda write, number: _test("fcmp uno", NUMBER)(write, number, number),
    math.isfinite: lambda write, number: comparison(
        write, ast.Lt, write.call(abs, number), static(math.inf)
    ),
    geometry.single: _single,
    array: lambda write, code, given: _single(write, *given.items),
    tuple.__new__: lambda write, kind, given: group(given.items, kind.about),
    memory.quotient: lambda write, *given: Operand(
        WHOLE, _instruction(write, "sdiv", WHOLE, *given)
    ),
    memory.address: _cast("ptrtoint ptr {} to i64", POINTER, WHOLE),
    memory.at: _at,
    memory.on_stack: _on_stack,
    memory.is_pointer: lambda write, given: static(given.kind in (POINTER, OBJECT)),
    memory.is_a: lambda write, given, kind: static(
        given.kind is POINTER and issubclass(given.about, kind.about)
    ),
    memory.bits: _bits,
    memory.from_bits: _cast("bitcast i64 {} to double", WHOLE, NUMBER),
    memory.as_number: lambda write, value: Operand(NUMBER, write.text(value, VALUE)),
    memory.as_value: lambda write, number: Operand(VALUE, write.text(number, VALUE)),
    memory.is_below: _test("icmp ult", WHOLE),
    memory.is_ordered: _test("fcmp ord", NUMBER),
    memory.usually: lambda write, flag: flag if flag.kind is STATIC else flag._replace(about=True),
    memory.call_function: _call_function,
}
PRIMITIVES: dict[Any, Callable[..., Operand]] = _TABLE
