"""Typed operations, from which both `emit.py` and `jit/` write their code.

Templates and names here come from the compiler alone. A project's text is only ever a `Const`.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from throttlecheck.values import Value, comparable, to_boolean, to_number, to_text


class Type(Enum):
    """The values are how the opcode table asks for a cast."""

    NUMBER = "number"
    """Never NaN."""
    NUMBER_OR_NAN = "nan"
    """As a cast, the number that a comparison sees."""
    BOOLEAN = "boolean"
    TEXT = "text"
    ANY = ""


class Const(NamedTuple):
    value: Value

    # Python takes 0.0, -0.0 and False for one value.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash(self.value)


class Place(NamedTuple):
    """A declared variable's value, or a declared list."""

    is_list: bool
    on_stage: bool
    slot: int


class Local(NamedTuple):
    name: str
    type: Type = Type.ANY
    is_fixed: bool = False
    """Nothing assigns to it."""


class Operation(NamedTuple):
    """A use of the engine, as Python with holes: `{0}`, `{1}` and so on for its operands.

    It may name `target`, `thread` and what `engine/namespace.py` has.
    """

    template: str
    operands: tuple[Expr, ...] = ()
    type: Type = Type.ANY
    noticeable: bool = False
    """It, or an operand, draws a random number, asks the renderer, reads the date or
    makes a variable."""
    pure: bool = False
    """Its operands alone decide its value."""
    fast: str | None = None
    """A longer, faster template. `opcodes.py` lists its holes."""


class Cast(NamedTuple):
    operand: Expr
    type: Type


class Comparison(NamedTuple):
    operator: str
    left: Expr
    right: Expr


class Logic(NamedTuple):
    """Both sides are booleans."""

    is_and: bool
    is_lazy: bool
    """Scratch always evaluates both sides, so only one that cannot be noticed may be skipped."""
    left: Expr
    right: Expr


class Hold(NamedTuple):
    """A value that is also kept in a local."""

    local: Local
    value: Expr


class After(NamedTuple):
    first: tuple[Expr, ...]
    result: Expr


class Lambda(NamedTuple):
    """A Python function of no arguments, which sees the custom block's."""

    body: Expr


class Outlined(NamedTuple):
    """An expression in a function of its own, since Python limits nesting."""

    operand: Expr
    waits: bool


type Expr = (
    Const | Place | Local | Operation | Cast | Comparison | Logic | Hold | After | Lambda | Outlined
)


class Do(NamedTuple):
    action: Expr
    disturbs: Place | bool = True
    """The list whose length it changes, or whether any variable or list could change."""


class Assign(NamedTuple):
    place: Place | Local
    value: Expr


class Count(NamedTuple):
    """Notes that one of the program's segments runs."""

    segment: int


class If(NamedTuple):
    condition: Expr
    then: Body
    otherwise: Body = ()


class Loop(NamedTuple):
    body: Body


class Repeat(NamedTuple):
    counter: Local
    times: Expr
    body: Body


class Break(NamedTuple):
    pass


class Yield(NamedTuple):
    """Yields, or in warp mode reads the warp timer and yields only if time is up."""

    site: int
    """Its number in the function. Machine code can take over from Python there."""
    warp: Expr


class ReadTimer(NamedTuple):
    """In warp mode, reads the warp timer and yields if time is up."""

    warp: Expr
    otherwise: Body


class Exhaust(NamedTuple):
    """The warp timer's next read will say that time is up."""


class Wait(NamedTuple):
    """Runs one of the engine's generators to its end."""

    steps: Expr


class Nesting(Enum):
    """How Python makes a call. It must not run out of stack."""

    PLAIN = auto()
    """The function never yields."""
    DIRECT = auto()
    STACKED = auto()
    """On the thread's own stack."""
    RECURSIVE = auto()
    """On either, by the local `depth`."""


class Call(NamedTuple):
    function: str | Local
    """Its name, or a local that has its number."""
    arguments: tuple[Expr, ...]
    nesting: Nesting


class Return(NamedTuple):
    value: Expr = Const(True)


class OutlinedBody(NamedTuple):
    """Statements in a function of their own, since Python limits nesting."""

    body: Body


type Statement = (Do | Assign | Count | If | Loop | Repeat | Break | OutlinedBody) | (
    Yield | ReadTimer | Exhaust | Wait | Call | Return
)
type Body = tuple[Statement, ...]

DEPTH = Local("depth", Type.NUMBER, is_fixed=True)
"""How many calls deep a recursion is."""


class Function(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    """After `target` and `thread`."""
    body: Body
    is_generator: bool


def type_of(expr: Expr) -> Type:
    if isinstance(expr, Operation | Cast | Local):
        return expr.type
    match expr:
        case Const(bool()) | Comparison() | Logic():
            return Type.BOOLEAN
        case Const(float(number)):
            return Type.NUMBER if number == number else Type.NUMBER_OR_NAN
        case Const(str()):
            return Type.TEXT
        case Outlined(result) | After(_, result) | Hold(_, result):
            return type_of(result)
    return Type.ANY


_CONSTANT_CASTS: dict[Type, Callable[[Value], Value]] = {
    Type.NUMBER: to_number,
    Type.NUMBER_OR_NAN: comparable,
    Type.BOOLEAN: to_boolean,
    Type.TEXT: to_text,
}


def cast(expr: Expr, wanted: Type) -> Expr:
    known = type_of(expr)
    if wanted in (Type.ANY, known) or (known, wanted) == (Type.NUMBER, Type.NUMBER_OR_NAN):
        return expr
    if isinstance(expr, Const):
        return Const(_CONSTANT_CASTS[wanted](expr.value))
    return Cast(expr, wanted)


def is_noticeable(expr: Expr) -> bool:
    """Whether evaluating it once more, or once less, could change the run."""
    if isinstance(expr, Operation):
        return expr.noticeable
    match expr:
        case Cast(operand) | Outlined(operand) | Hold(_, operand):
            return is_noticeable(operand)
        case Comparison(_, left, right) | Logic(_, _, left, right):
            return is_noticeable(left) or is_noticeable(right)
        case After(first, result):
            return any(map(is_noticeable, (*first, result)))
    return False


def is_word(expr: Expr) -> bool:
    """Whether it is a constant that always compares as text."""
    return isinstance(expr, Const) and (number := comparable(expr.value)) != number


def operation(
    template: str, *operands: Expr, type: Type = Type.ANY, noticeable: bool = False
) -> Operation:
    return Operation(template, operands, type, noticeable or any(map(is_noticeable, operands)))


def holes(count: int) -> str:
    return "".join(f"{{{index}}}, " for index in range(count))


def tuple_of(*items: Expr) -> Operation:
    return operation(f"({holes(len(items))})", *items)
