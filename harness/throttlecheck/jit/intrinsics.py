"""The engine's functions that machine code has a quick way for."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from throttlecheck.engine.blocks.motion import ROUNDING_ERROR
from throttlecheck.jit.writer import Number, Operand

if TYPE_CHECKING:
    from throttlecheck.jit.expressions import Expressions

_ON_ONE_NUMBER = {
    "abs": "llvm.fabs.f64",
    "floor": "llvm.floor.f64",
    "ceil": "llvm.ceil.f64",
    "js_round": "js_round",
}


def intrinsic(compiler: Expressions, name: str, given: list[ast.expr]) -> Operand | None:
    """None, with nothing written, if there is no quick way."""
    write, value = compiler.writer, compiler.value

    def number(node: ast.expr) -> str:
        return write.number(value(node))

    def text(node: ast.expr) -> str:
        return write.dynamic(value(node)).p

    match name, given:
        case _, [one] if name in _ON_ONE_NUMBER:
            return Number(write.get(f"call double @{_ON_ONE_NUMBER[name]}(double {number(one)})"))
        case "comparable", [one]:
            return Number(write.comparable(value(one)))
        case "to_number", [one]:
            return Number(
                write.get(f"call double @without_nan(double {write.comparable(value(one))})")
            )
        case "to_text", [one]:
            operand = write.passed(value(one))
            return write.unpacked(f"call %Value @to_text({write.kept()}{operand})")
        case "divide", [dividend, divisor]:
            return Number(write.get(f"fdiv double {number(dividend)}, {number(divisor)}"))
        case "operators.sqrt", [one]:
            return Number(write.get(f"call double @llvm.sqrt.f64(double {number(one)})"))
        case "operators.modulo", [dividend, divisor]:
            operands = f"double {number(dividend)}, double {number(divisor)}"
            return Number(write.get(f"call double @modulo({write.kept()}, {operands})"))
        case "operators.join", [first, second]:
            operands = f"ptr {text(first)}, ptr {text(second)}"
            return write.unpacked(f"call %Value @join({write.kept()}, {operands})")
        case "operators.letter", [whole, position]:
            operands = f"ptr {text(whole)}{write.passed(value(position))}"
            return write.unpacked(f"call %Value @letter({write.kept()}, {operands})")
        case "float", [ast.Call(ast.Name("len"), [whole])]:
            return Number(write.get(f"call double @count_of(ptr {text(whole)})"))
        case "motion.reported", [one]:
            exact = number(one)
            whole_number = write.get(f"call double @js_round(double {exact})")
            rest = write.get(f"fsub double {exact}, {whole_number}")
            apart = write.get(f"call double @llvm.fabs.f64(double {rest})")
            is_near = write.get(
                f"fcmp olt double {apart}, {write.number(write.constant(ROUNDING_ERROR))}"
            )
            return Number(write.get(f"select i1 {is_near}, double {whole_number}, double {exact}"))
    return _on_a_list(compiler, name, given)


def _on_a_list(compiler: Expressions, name: str, given: list[ast.expr]) -> Operand | None:
    write, by_position = compiler.writer, name in ("lists.item", "lists.replace")
    if not (by_position or name in ("lists.add", "lists.position_of")):
        return None
    if (items := compiler.declared(given[by_position])) is None:
        return None
    first, *others = map(compiler.value, given[by_position + 1 :])
    operands = (write.with_number if by_position else write.passed)(first) + write.passed(*others)
    chance = f", ptr {write.object('chance')}" if by_position else ""
    call = f"@{name.removeprefix('lists.')}({write.kept()}{chance}, ptr {items}{operands})"
    if name == "lists.item":
        return write.unpacked(f"call %Value {call}")
    if name == "lists.position_of":
        return Number(write.get(f"call double {call}"))
    write.do(f"call void {call}")
    return write.constant(None)
