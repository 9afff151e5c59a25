"""Scratch's values, which are JavaScript's.

A number is always a `float`, never an `int`. Text holds UTF-16 code units, one per Python
character, so that lengths, indices and ordering are JavaScript's. `None` is `undefined`.
"""

import math
import re
from decimal import ROUND_HALF_UP, Decimal

from throttlecheck.rules import compilable

type Value = float | str | bool | None

NAN = math.nan
INFINITY = math.inf

_WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_DECIMAL = re.compile(r"[+-]?(?:Infinity|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)")
_PREFIXED = re.compile(r"0(?:[xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")
_LEADING_INTEGER = re.compile(r"[+-]?[0-9]+")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LONGEST_CACHED_TEXT = 64
_MOST_CACHED_TEXTS = 2**17


def _surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def to_units(text: str) -> str:
    """Ordinary Python text as UTF-16 code units."""
    if type(text) is not str:
        # Such as NumPy's. The engine tells values apart by their exact class.
        text = str.__str__(text)
    return text if text.isascii() else _ASTRAL.sub(_surrogates, text)


def from_units(text: str) -> str:
    """The reverse of `to_units`. Half of a pair stays as it is."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def lower(text: str) -> str:
    return text.lower() if text.isascii() else to_units(from_units(text).lower())


def upper(text: str) -> str:
    return text.upper() if text.isascii() else to_units(from_units(text).upper())


def is_blank(text: str) -> bool:
    return not text.strip(_WHITESPACE)


def _parse_unblank(text: str) -> float:
    """The number that `text` spells, with NaN for blank text as well as for words."""
    text = text.strip(_WHITESPACE)
    if _DECIMAL.fullmatch(text):
        return float(text)
    if _PREFIXED.fullmatch(text):
        whole = int(text, 0)
        return float(whole) if whole.bit_length() < 1024 else INFINITY
    return NAN


class _Parsed(dict[str | bool | None, float]):
    def __missing__(self, text: str | bool | None) -> float:
        if not isinstance(text, str):
            return NAN if text is None else float(text)
        number = _parse_unblank(text)
        if len(text) <= _LONGEST_CACHED_TEXT:
            if len(self) > _MOST_CACHED_TEXTS:
                self.clear()
            self[text] = number
        return number


parsed = _Parsed()
"""`comparable` for anything but a number, without the cost of a call."""


def comparable(value: Value) -> float:
    """The number that a comparison sees in `value`, or NaN if it compares as text."""
    return value if isinstance(value, float) else parsed[value]


def js_number(value: Value) -> float:
    """JavaScript's `Number(value)`."""
    return 0.0 if type(value) is str and is_blank(value) else comparable(value)


def to_number(value: Value) -> float:
    """What a number input makes of `value`: never NaN."""
    number = value if isinstance(value, float) else parsed[value]
    return number if number == number else 0.0


def leading_integer(value: Value) -> float:
    """JavaScript's `parseInt(value, 10)`."""
    match = _LEADING_INTEGER.match(to_text(value).lstrip(_WHITESPACE))
    return float(match[0]) if match else NAN


def to_boolean(value: Value) -> bool:
    if type(value) is str:
        return value not in ("", "0") and value.lower() != "false"
    return bool(value) and value == value


def to_text(value: Value) -> str:
    if type(value) is str:
        return value
    if type(value) is float:
        return _number_text(value)
    if value is None:
        return "undefined"
    return "true" if value else "false"


def _number_text(number: float) -> str:
    if number.is_integer() and -1e15 < number < 1e15:
        return str(int(number))
    if not math.isfinite(number):
        return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"
    # Both languages print the shortest digits that read back; they switch to exponents elsewhere.
    shortest = repr(number)
    mantissa, _, exponent = shortest.partition("e")
    if not exponent:
        return shortest.removesuffix(".0")
    if -7 < int(exponent) < 21:
        return format(Decimal(shortest), "f")
    return f"{mantissa}e{int(exponent):+d}"


def to_fixed(number: float, places: int) -> str:
    """JavaScript's `toFixed` for a finite number below 1e18, where ties round away from zero."""
    return format(Decimal(number).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP), "f")


def compare(left: Value, right: Value) -> int:
    """-1, 0 or 1: as numbers if both read as one, else as text in lower case."""
    a = left if isinstance(left, float) else parsed[left]
    b = right if isinstance(right, float) else parsed[right]
    if a < b:
        return -1
    if a > b:
        return 1
    if a == b:
        return 0
    first, second = lower(to_text(left)), lower(to_text(right))
    return -1 if first < second else 1 if first > second else 0


def floor(number: float) -> float:
    result = number // 1.0
    return result if result == result else number


@compilable
def ceil(number: float) -> float:
    return -floor(-number)


def js_round(number: float) -> float:
    """Halves go up, and the sign of a zero is kept."""
    result = number // 1.0
    if number - result >= 0.5:
        return result + 1.0 or -0.0
    return result if result == result else number


def divide(dividend: float, divisor: float) -> float:
    if divisor:
        return dividend / divisor
    return dividend * math.copysign(INFINITY, divisor)


def remainder(dividend: float, divisor: float) -> float:
    """JavaScript's `%`."""
    try:
        return math.fmod(dividend, divisor)
    except ValueError:
        return NAN


@compilable
def clamp(number: float, low: float, high: float) -> float:
    """NaN stays NaN, and `high` wins if the limits cross."""
    if number <= low:
        number = low
    return high if number > high else number


@compilable
def wrap(number: float, low: float, high: float) -> float:
    """Wrap into the span from `low` up to, but not including, `high + 1`."""
    span = high - low + 1.0
    return number - floor((number - low) / span) * span


@compilable
def to_int32(number: float) -> int:
    """The 32 bits that JavaScript's bit operators see, unsigned."""
    return int(math.fmod(number, 2.0**32)) & 0xFFFFFFFF if math.isfinite(number) else 0
