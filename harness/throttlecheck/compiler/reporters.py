"""Lowers reporters, and fills the opcode table's templates with a block's inputs."""

import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from string import Formatter
from typing import NamedTuple

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import (
    Const,
    Expr,
    Operation,
    Type,
    cast,
    is_noticeable,
    operation,
    type_of,
)
from throttlecheck.compiler.opcodes import HATS, MATH_FUNCTIONS, OPS, Op
from throttlecheck.compiler.sharing import held_by
from throttlecheck.project.model import Block, Field, Project, Sprite
from throttlecheck.project.scope import find
from throttlecheck.values import (
    Value,
    from_units,
    lower,
    to_number,
    to_text,
    to_units,
    upper,
)

_BLOCKS_PER_EXPRESSION = 12
_ARITHMETIC = {
    "operator_add": "+",
    "operator_subtract": "-",
    "operator_multiply": "*",
    "operator_divide": "/",
}
_COMPARISONS = {"operator_lt": "<", "operator_equals": "==", "operator_gt": ">"}
_LOGIC = ("operator_and", "operator_or")
_UNDEFINED = Const(None)


@cache
def _holes(template: str) -> tuple[tuple[str, str | None, str], ...]:
    return tuple((text, name, spec or "") for text, name, spec, _ in Formatter().parse(template))


class Inputs(NamedTuple):
    """A block's inputs, lowered."""

    values: Mapping[str, Expr]
    first: tuple[Expr, ...]
    """To be evaluated before any of `values`, where the order matters."""

    def get(self, name: str, wanted: Type = Type.ANY) -> Expr:
        return cast(self.values.get(name, _UNDEFINED), wanted)

    def before(self, result: Expr) -> Expr:
        return ir.After(self.first, result) if self.first else result


class Reporters:
    def __init__(
        self,
        project: Project,
        ops: Mapping[str, Op],
        sprite: Sprite,
        shared: Collection[str],
        arguments: Sequence[str],
        can_wait: bool,
    ) -> None:
        """`shared` has the ids of the reporters that sit in more than one input."""
        self._shared = shared
        self._project, self._ops = project, ops
        self._sprite = sprite
        self._arguments = {name: slot for slot, name in enumerate(arguments)}
        self._can_wait = can_wait
        self._depth = 0
        self._waits_seen = 0
        self._held = itertools.count()

    def inputs(
        self, block: Block, used: Sequence[str] = (), defaults: Sequence[Value] = ()
    ) -> Inputs:
        """`used` names the inputs that the caller will evaluate, in the order that it will.

        `defaults` has their values for as long as a shared reporter has given them none.
        """
        values: dict[str, Expr] = {name: Const(field.value) for name, field in block.fields.items()}
        unused, evaluated = [], []
        waits_before = self._waits_seen
        for name in block.inputs:
            held = self._sprite.input(block, name)
            if held is None or name.startswith("SUBSTACK") or held.opcode in HATS:
                continue
            value = self.value(held)
            evaluated.append((name, value))
            if held.opcode in OPS or isinstance(value, Const):
                values[name] = value
            else:
                unused.append(name)
        noticed = [name for name, value in evaluated if is_noticeable(value)]
        in_order = noticed == [name for name in used if name in noticed and name not in unused]
        shares = bool(self._shared) and self._holds_shared(block)
        if in_order and self._waits_seen == waits_before and not shares:
            return Inputs(values, ())
        first: list[Expr] = [self._sharing("link", block.id)] if shares else []
        for name, value in evaluated:
            if block.inputs[name] in self._shared:
                first.append(self._sharing("report", block.inputs[name], value))
                default = Const(dict(zip(used, defaults, strict=False)).get(name))
                values[name] = self._sharing("read", block.id, Const(name), default)
            elif not isinstance(value, Const):
                holder = ir.Local(f"held{next(self._held)}", type_of(value))
                first.append(ir.Hold(holder, value))
                if name not in unused:
                    values[name] = holder
        return Inputs(values, tuple(first))

    def _holds_shared(self, block: Block) -> bool:
        below = (self._sprite.walk(held.id) for _, held in held_by(self._sprite, block))
        return any(inner.id in self._shared for inner in itertools.chain(*below))

    def _sharing(self, method: str, block_id: str, *more: Expr) -> Operation:
        sprite = Const(float(self._project.sprites.index(self._sprite)))
        operands = sprite, Const(block_id), *more
        return operation(f"shared.{method}({ir.holes(len(operands))})", *operands, noticeable=True)

    def once_more(self, block: Block, arguments: Sequence[str] | None = None) -> tuple[Expr, ...]:
        """The block's inputs, to be evaluated for their side effects. Empty if they have none."""
        return self.in_lambda(arguments).inputs(block).first

    def in_lambda(self, arguments: Sequence[str] | None = None, can_wait: bool = True) -> Reporters:
        """A lambda that waits is a generator, which `waits.evaluate` runs."""
        given = self._project, self._ops, self._sprite, self._shared
        other = Reporters(*given, arguments or (), can_wait)
        if arguments is None:
            other._arguments = self._arguments
        other._held = self._held
        return other

    def value(self, block: Block) -> Expr:
        op = self._ops.get(block.opcode)
        if op is None and len(block.fields) == 1 and not block.inputs:
            return Const(next(iter(block.fields.values())).value)
        if block.opcode == "procedures_call":
            return Operation("None")
        self._depth += 1
        waits_before = self._waits_seen
        if op is None or op.returns is None:
            result = self.inputs(block).before(Operation("None"))
        else:
            result = self._reporter(block, op)
        self._depth -= 1
        if isinstance(result, Const) or not self._depth or self._depth % _BLOCKS_PER_EXPRESSION:
            return result
        return ir.Outlined(result, self._waits_seen > waits_before)

    def _reporter(self, block: Block, op: Op) -> Expr:
        opcode = block.opcode
        if op.code is not None:
            inputs, result = self.fill(block, op)
            if opcode == "data_itemoflist" and _may_say_random(inputs.get("INDEX")):
                result = result._replace(noticeable=True)
            return inputs.before(result)
        if opcode == "data_variable":
            inputs = self.inputs(block)
            return inputs.before(self.variable(block, "VARIABLE", "cell"))
        if opcode in _ARITHMETIC:
            return self._binary(block, "NUM", Type.NUMBER, arithmetic)
        if opcode in _COMPARISONS:
            return self._binary(block, "OPERAND", Type.ANY, _comparison)
        if opcode in _LOGIC:
            return self._binary(block, "OPERAND", Type.BOOLEAN, _logic)
        if opcode == "operator_mathop":
            return self._math_function(block)
        if opcode == "translate_getTranslate":
            return self._translation(block)
        field = block.fields.get("VALUE")
        slot = self._arguments.get(to_text(field.value)) if field else None
        return Const(0.0) if slot is None else argument(slot)

    def _binary(
        self, block: Block, stem: str, wanted: Type, build: Callable[[str, Expr, Expr], Expr]
    ) -> Expr:
        left, right = f"{stem}1", f"{stem}2"
        inputs = self.inputs(block, (left, right))
        return inputs.before(
            build(block.opcode, inputs.get(left, wanted), inputs.get(right, wanted))
        )

    def _math_function(self, block: Block) -> Expr:
        name = to_text(self._sprite.constant(block, "OPERATOR")).lower()
        inputs, result = self.fill(block, MATH_FUNCTIONS.get(name, Op("0.0", Type.NUMBER)))
        return inputs.before(result)

    def _translation(self, block: Block) -> Expr:
        inputs = self.inputs(block)
        if not self._can_wait:
            return inputs.before(Const(""))
        self._waits_seen += 1
        waiting = "(yield from senses.translate(thread, {0}))"
        return inputs.before(operation(waiting, inputs.get("WORDS"), noticeable=True))

    def fill(self, block: Block, op: Op, warp: Expr = _UNDEFINED) -> tuple[Inputs, Operation]:
        holes = _holes(op.code or "")
        inputs = self.inputs(block, list(dict.fromkeys(name for _, name, _ in holes if name)))
        template, operands = "", list[Expr]()
        for text, name, spec in holes:
            template += text
            if name == "temp":
                template += "{temp}"
            elif name:
                template += f"{{{len(operands)}}}"
                operands.append(warp if name == "warp" else self._hole(block, inputs, name, spec))
        result = operation(
            template, *operands, type=op.returns or Type.ANY, noticeable=op.noticeable
        )
        return inputs, result._replace(pure=op.pure, fast=op.fast_code)

    def _hole(self, block: Block, inputs: Inputs, name: str, spec: str) -> Expr:
        if name == "again":
            again = self.once_more(block)
            return ir.Lambda(ir.tuple_of(*again)) if again else _UNDEFINED
        if spec in ("cell", "list"):
            return self.variable(block, name, spec)
        if spec == "value":
            return cast(self.variable(block, name, "cell"), Type.NUMBER)
        if spec == "position":
            given = inputs.get(name)
            return (
                given
                if ir.is_word(given) or not isinstance(given, Const)
                else cast(given, Type.NUMBER)
            )
        if spec == "id":
            return Const(block.fields[name].id if name in block.fields else None)
        if spec == "message":
            return self._message(block, inputs, name)
        return inputs.get(name, Type(spec))

    def variable(self, block: Block, field_name: str, kind: str) -> Expr:
        """A `cell`'s value or a `list`. The first can be assigned to."""
        suffix = ".value" if kind == "cell" else ""
        field = block.fields.get(field_name, Field(None))
        name = from_units(to_text(field.value))
        sprite, stage = self._sprite, self._project.stage
        scopes = (
            (sprite.variables, stage.variables) if kind == "cell" else (sprite.lists, stage.lists)
        )
        place = find(field.id, name, *scopes)
        if place is None:
            made = f"target.variables.{kind}_or_new(stage.variables, {{0}}, {{1}}){suffix}"
            return operation(made, Const(field.id), Const(name), noticeable=True)
        return ir.Place(kind == "list", place.on_stage or sprite.is_stage, place.slot)

    def _message(self, block: Block, inputs: Inputs, name: str) -> Expr:
        menu = self._sprite.input(block, name)
        if menu and menu.opcode in OPS:
            return operation("control.message_named(target, {0})", inputs.get(name, Type.TEXT))
        field = (menu or block).fields.get("BROADCAST_OPTION")
        return Const(field and message_of(self._project, field))


def argument(slot: int) -> ir.Local:
    return ir.Local(f"argument{slot}", is_fixed=True)


def message_of(project: Project, field: Field) -> str | None:
    """The message that a broadcast menu sends, in upper case as hats match it."""
    if field.id:
        name = project.broadcasts.get(field.id)
        return None if name is None else upper(to_units(name))
    return messages_by_name(project).get(lower(to_text(field.value)))


def messages_by_name(project: Project) -> dict[str, str]:
    names = [to_units(name) for name in reversed(list(project.broadcasts.values()))]
    return {lower(name): upper(name) for name in names}


def _may_say_random(index: Expr) -> bool:
    if isinstance(index, Const):
        return index.value in ("random", "any")
    return type_of(index) in (Type.ANY, Type.TEXT)


def arithmetic(opcode: str, left: Expr, right: Expr) -> Expr:
    symbol = _ARITHMETIC[opcode]

    def rules_out_nan(operand: Expr) -> bool:
        if not isinstance(operand, Const):
            return False
        number = to_number(operand.value)
        return math.isfinite(number) and (symbol in "+-" or number != 0)

    result = Type.NUMBER if rules_out_nan(left) or rules_out_nan(right) else Type.NUMBER_OR_NAN
    if symbol == "/" and not rules_out_nan(right):
        return operation("divide({0}, {1})", left, right, type=result)
    return operation(f"({{0}} {symbol} {{1}})", left, right, type=result)._replace(pure=True)


def _comparison(opcode: str, left: Expr, right: Expr) -> Expr:
    return ir.Comparison(_COMPARISONS[opcode], left, right)


def _logic(opcode: str, left: Expr, right: Expr) -> Expr:
    return ir.Logic(opcode == "operator_and", not is_noticeable(right), left, right)
