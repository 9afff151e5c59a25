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
from throttlecheck.jit import intrinsics, memory
from throttlecheck.jit.kernels import heap, numbers, python, texts
from throttlecheck.jit.machine import IS_X86
from throttlecheck.jit.subset import objects
from throttlecheck.jit.subset.operands import (
    BOOL,
    FLOAT,
    INT,
    LLVM_TYPES,
    NOTHING,
    OBJECT,
    POINTER,
    SCALARS,
    STATIC,
    TUPLE,
    VALUE,
    Kind,
    Operand,
    UnsupportedError,
    kind_of,
    static,
    tuple_of,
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
"""In Python, for ints, and for floats."""
_ORDERS: dict[type, tuple[Callable[..., Any], str, str]] = {
    ast.Lt: (operator.lt, "slt", "olt"),
    ast.LtE: (operator.le, "sle", "ole"),
    ast.Gt: (operator.gt, "sgt", "ogt"),
    ast.GtE: (operator.ge, "sge", "oge"),
    ast.Eq: (operator.eq, "eq", "oeq"),
}
_OPPOSITES = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


def _are_ints(*operands: Operand) -> bool:
    return all(kind_of(each) in (INT, BOOL) for each in operands)


def _instruction(write: Writer, name: str, kind: Kind, left: Operand, right: Operand) -> str:
    operands = f"{write.text(left, kind)}, {write.text(right, kind)}"
    return write.out.get(f"{name} {LLVM_TYPES[kind]} {operands}")


def arithmetic(write: Writer, symbol: type, left: Operand, right: Operand) -> Operand:
    in_python, for_ints, for_floats = _ARITHMETIC[symbol]
    if left.kind is right.kind is STATIC:
        return static(in_python(left.about, right.about))
    if for_ints in ("and", "or") and kind_of(left) is kind_of(right) is BOOL:
        return Operand(BOOL, _instruction(write, for_ints, BOOL, left, right))
    if for_ints and _are_ints(left, right):
        return Operand(INT, _instruction(write, for_ints, INT, left, right))
    if for_floats:
        return Operand(FLOAT, _instruction(write, for_floats, FLOAT, left, right))
    if symbol is ast.Mod:
        modulo = numbers.int_modulo if _are_ints(left, right) else numbers.modulo
        return write.call(modulo, left, right)
    if symbol is ast.FloorDiv and right.kind is STATIC and right.about == 1.0:
        return write.call(numbers.floor_by_one, left)
    raise UnsupportedError(f"the subset has no {symbol.__name__} of these operands")


def negative(write: Writer, operand: Operand) -> Operand:
    if operand.kind is STATIC:
        return static(-operand.about)
    if operand.kind is INT:
        return arithmetic(write, ast.Sub, static(0), operand)
    return Operand(FLOAT, write.out.get(f"fneg double {write.text(operand, FLOAT)}"))


def negated(write: Writer, flag: Operand) -> Operand:
    if flag.kind is STATIC:
        return static(not flag.about)
    return Operand(BOOL, write.out.get(f"xor i1 {flag.text}, true"))


def truth(write: Writer, operand: Operand) -> Operand:
    if operand.kind in (STATIC, BOOL):
        return operand if operand.kind is BOOL else static(bool(operand.about))
    if operand.kind in (OBJECT, POINTER):
        return comparison(write, ast.IsNot, operand, NOTHING)
    return comparison(write, ast.NotEq, operand, static(0))


def comparison(write: Writer, symbol: type, left: Operand, right: Operand) -> Operand:
    if symbol in _OPPOSITES:
        return negated(write, comparison(write, _OPPOSITES[symbol], left, right))
    if symbol is ast.In and right.kind is TUPLE and right.items:
        found = [comparison(write, ast.Eq, left, each) for each in right.items]
        return reduce(lambda a, b: arithmetic(write, ast.BitOr, a, b), found)
    if symbol is ast.Is:
        return _is_same(write, left, right)
    if symbol not in _ORDERS:
        raise UnsupportedError(f"the subset has no {symbol.__name__} of these operands")
    in_python, for_ints, for_floats = _ORDERS[symbol]
    if left.kind is right.kind is STATIC:
        return static(in_python(left.about, right.about))
    if symbol is ast.Eq and right.kind is STATIC and isinstance(right.about, str):
        if left.kind is OBJECT:
            return write.call(python.is_same_text, left, _as_object(write, right))
        return write.call(texts.spells, left, right)
    if _are_ints(left, right):
        return Operand(BOOL, _instruction(write, f"icmp {for_ints}", INT, left, right))
    return Operand(BOOL, _instruction(write, f"fcmp {for_floats}", FLOAT, left, right))


def _is_same(write: Writer, left: Operand, right: Operand) -> Operand:
    if left.kind is right.kind is STATIC:
        return static(left.about is right.about)
    if left.path is not None and right == NOTHING:
        return static(False)
    if left.kind in (POINTER, OBJECT):
        return Operand(BOOL, _instruction(write, "icmp eq", left.kind, left, right))
    if right.kind is not STATIC or not isinstance(right.about, bool | None):
        raise UnsupportedError("`is` needs a pointer, None, True or False")
    return comparison(write, ast.Eq, _bits(write, left), _bits(write, right))


def is_instance(write: Writer, operand: Operand, kind: Operand) -> Operand:
    """Of exactly that class."""
    if operand.kind is VALUE and kind.about in (float, str):
        return write.call(heap.is_number if kind.about is float else heap.is_text, operand)
    if operand.kind in (POINTER, OBJECT, TUPLE):
        raise UnsupportedError("it asks the type of an object")
    return static(SCALARS.get(kind.about) is kind_of(operand))


def _length(write: Writer, operand: Operand) -> Operand:
    if operand.kind is TUPLE:
        return static(len(operand.items))
    if operand.kind is VALUE:
        return write.call(texts.length, operand)
    if operand.kind is POINTER:
        return objects.attribute(write, operand, "length")
    raise UnsupportedError("it asks the length of a Python object")


def _intrinsic(name: str) -> Callable[..., Operand]:
    def write_call(write: Writer, *given: Operand) -> Operand:
        passed = ", ".join([f"double {write.text(each, FLOAT)}" for each in given])
        return Operand(FLOAT, write.out.get(f"call double @llvm.{name}.f64({passed})"))

    return write_call


def _int(write: Writer, number: Operand) -> Operand:
    """The lowest int for NaN, and for any that is out of range."""
    if _are_ints(number):
        return Operand(INT, write.text(number, INT))
    # LLVM's own `fptosi` leaves those undefined.
    double = write.text(number, FLOAT)
    if not IS_X86:
        fits = comparison(write, ast.Lt, write.call(abs, Operand(FLOAT, double)), static(2.0**63))
        cut = write.out.get(f"fptosi double {double} to i64")
        return Operand(INT, write.out.get(f"select {fits.typed}, i64 {cut}, i64 {-(2**63)}"))
    pair = write.out.get(f"insertelement <2 x double> poison, double {double}, i64 0")
    return Operand(INT, write.out.get(f"call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> {pair})"))


def _extreme(symbol: type) -> Callable[..., Operand]:
    def pick(write: Writer, best: Operand, other: Operand) -> Operand:
        kind = INT if _are_ints(best, other) else FLOAT
        is_better = write.text(comparison(write, symbol, other, best), BOOL)
        choices = (f"{LLVM_TYPES[kind]} {write.text(each, kind)}" for each in (other, best))
        return Operand(kind, write.out.get(f"select i1 {is_better}, {', '.join(choices)}"))

    return lambda write, *given: reduce(lambda best, other: pick(write, best, other), given)


def _single(write: Writer, *given: Operand) -> Operand:
    short = (write.out.get(f"fptrunc double {write.text(each, FLOAT)} to float") for each in given)
    return tuple_of(Operand(FLOAT, write.out.get(f"fpext float {x} to double")) for x in short)


def _bits(write: Writer, value: Operand) -> Operand:
    return Operand(INT, write.out.get(f"bitcast double {write.text(value, VALUE)} to i64"))


def _cast(template: str, given: Kind, result: Kind) -> Callable[..., Operand]:
    return lambda write, operand: Operand(
        result, write.out.get(template.format(write.text(operand, given)))
    )


def _test(name: str, kind: Kind) -> Callable[..., Operand]:
    return lambda write, left, right: Operand(BOOL, _instruction(write, name, kind, left, right))


def passing(write: Writer, number: Operand, frame: Operand, *arguments: Operand) -> str:
    """The operands of a call of a compiled script."""
    texts = [write.text(each, VALUE) for each in arguments]
    texts += ["poison"] * (memory.IN_REGISTERS - len(texts))
    ints = "".join(f", i64 {write.text(each, INT)}" for each in (number, frame))
    return "ptr %run" + ints + "".join(f", double {each}" for each in texts)


def _call_function(write: Writer, number: Operand, *rest: Operand) -> Operand:
    entry = objects.item(write, write.field("functions"), number)
    callee = write.out.get(f"inttoptr i64 {entry.text} to ptr")
    return Operand(BOOL, write.out.get(f"call i1 {callee}({passing(write, number, *rest)})"))


def _at(write: Writer, kind: Operand, address: Operand) -> Operand:
    pointer = write.out.get(f"inttoptr i64 {write.text(address, INT)} to ptr")
    return objects.like(kind.about, pointer)


def _as_object(write: Writer, given: Operand) -> Operand:
    if given.kind is STATIC:
        return objects.from_table(write, write.library.table.constant(given.about, OBJECT), object)
    if given.kind is POINTER:
        return objects.attribute(write, given, "owner")
    return objects.like(object, write.text(given, OBJECT))


def _on_stack(write: Writer, kind: Operand, count: Operand) -> Operand:
    # Windows saves vector registers in a `jmp_buf`, with instructions that need the alignment.
    room = write.out.on_entry(f"alloca i64, i64 {count.about}, align 16")
    return Operand(POINTER, room, kind.about)


PRIMITIVES: dict[Any, Any] = {
    abs: _intrinsic("fabs"),
    math.sqrt: _intrinsic("sqrt"),
    math.copysign: _intrinsic("copysign"),
    values.floor: _intrinsic("floor"),
    round: lambda write, number: _int(write, _intrinsic("rint")(write, number)),
    values.divide: lambda write, *given: arithmetic(write, ast.Div, *map(write.dynamic, given)),
    int: _int,
    bool: truth,
    float: lambda write, number: Operand(FLOAT, write.text(number, FLOAT)),
    len: _length,
    min: _extreme(ast.Lt),
    max: _extreme(ast.Gt),
    enumerate: lambda write, given: tuple_of(
        tuple_of((static(at), each)) for at, each in enumerate(given.items)
    ),
    math.isnan: lambda write, number: _test("fcmp uno", FLOAT)(write, number, number),
    math.isfinite: lambda write, number: comparison(
        write, ast.Lt, write.call(abs, number), static(math.inf)
    ),
    geometry.single: _single,
    array: lambda write, code, given: _single(write, *given.items),
    tuple.__new__: lambda write, kind, given: tuple_of(given.items, kind.about),
    intrinsics.quotient: lambda write, *given: Operand(
        INT, _instruction(write, "sdiv", INT, *given)
    ),
    intrinsics.address: lambda write, held: Operand(
        INT, write.out.get(f"ptrtoint {held.typed} to i64")
    ),
    intrinsics.at: _at,
    intrinsics.on_stack: _on_stack,
    intrinsics.is_pointer: lambda write, given: static(given.kind in (POINTER, OBJECT)),
    intrinsics.as_object: _as_object,
    intrinsics.bits: _bits,
    intrinsics.from_bits: _cast("bitcast i64 {} to double", INT, FLOAT),
    intrinsics.as_number: lambda write, value: Operand(FLOAT, write.text(value, VALUE)),
    intrinsics.as_value: lambda write, number: Operand(VALUE, write.text(number, VALUE)),
    intrinsics.is_below: _test("icmp ult", INT),
    intrinsics.is_ordered: _test("fcmp ord", FLOAT),
    intrinsics.likely: lambda write, flag: (
        flag if flag.kind is STATIC else flag._replace(about=True)
    ),
    intrinsics.call_function: _call_function,
}
"""Each takes the writer, and then the operands."""
