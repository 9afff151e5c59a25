"""What stands between blocks and Python source.

Templates and names here come from the compiler alone. A project's text is only ever a `Const`.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, TypeAlias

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
    """A declared variable's value, a declared list, or an argument."""

    source: str
    can_change: bool = True


class Code(NamedTuple):
    """Python with holes: `{0}`, `{1}` and so on for operands, and `{temp}` for a fresh name."""

    template: str
    operands: "tuple[Expr, ...]" = ()
    type: Type = Type.ANY
    noticeable: bool = False
    """It, or an operand, draws a random number, asks the renderer, reads the date or
    makes a variable."""
    pure: bool = False
    """Its operands alone decide its value."""
    fast: str | None = None
    """A longer, faster template. `opcodes.py` lists its holes."""


class Cast(NamedTuple):
    operand: "Expr"
    type: Type


class Comparison(NamedTuple):
    operator: str
    left: "Expr"
    right: "Expr"


class Lambda(NamedTuple):
    parameters: tuple[str, ...] | None
    """Its own custom-block arguments, or None to see those around it."""
    body: "Expr"


class Apart(NamedTuple):
    """An expression in a function of its own, since Python limits nesting."""

    operand: "Expr"
    waits: bool


Expr: TypeAlias = Const | Place | Code | Cast | Comparison | Lambda | Apart


class Do(NamedTuple):
    code: Expr
    disturbs: Place | bool = True
    """The list whose length it changes, or whether any variable or list could change."""


class Assign(NamedTuple):
    place: Place
    value: Expr


class If(NamedTuple):
    condition: Expr
    then: "Body"
    otherwise: "Body" = ()


class Loop(NamedTuple):
    header: Expr
    """A `for` or `while` line without its colon."""
    body: "Body"


class GiveWay(NamedTuple):
    """Yields, or in warp mode reads the warp timer and yields only if time is up."""

    loop: int | None = None
    """The number of the loop whose pass it ends, if machine code could go on from there."""


class Return(NamedTuple):
    """`stop this script`."""


class BodyApart(NamedTuple):
    """Statements in a function of their own, since Python limits nesting."""

    body: "Body"


Statement: TypeAlias = Do | Assign | If | Loop | GiveWay | Return | BodyApart
Body: TypeAlias = tuple[Statement, ...]


class Function(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    """After `target` and `thread`."""
    body: Body
    warp: bool | None
    """None if it depends on the variable `warp`."""
    is_generator: bool


def type_of(expr: Expr) -> Type:
    if isinstance(expr, Code | Cast):
        return expr.type
    match expr:
        case Const(bool()) | Comparison():
            return Type.BOOLEAN
        case Const(float(number)):
            return Type.NUMBER if number == number else Type.NUMBER_OR_NAN
        case Const(str()):
            return Type.TEXT
        case Apart(operand):
            return type_of(operand)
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
    match expr:
        case Code():
            return expr.noticeable
        case Cast(operand) | Apart(operand):
            return is_noticeable(operand)
        case Comparison(_, left, right):
            return is_noticeable(left) or is_noticeable(right)
    return False


def code(template: str, *operands: Expr, type: Type = Type.ANY, noticeable: bool = False) -> Code:
    return Code(template, operands, type, noticeable or any(map(is_noticeable, operands)))


def tuple_of(*items: Expr) -> Code:
    return code("(" + "".join(f"{{{index}}}, " for index in range(len(items))) + ")", *items)
