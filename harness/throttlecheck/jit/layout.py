"""Where CPython keeps what machine code reads. Each place is checked before it is trusted."""

import ctypes
import platform
import sys
from array import array
from functools import cache
from types import MemberDescriptorType

NUMBER, DIGIT, TUPLE_ITEMS = 16, 24, tuple.__basicsize__
ASCII_LETTERS, OTHER_LETTERS = sys.getsizeof("") - 1, sys.getsizeof("\xe9" * 99) - 100
ASCII_FLAG, WIDTH_SHIFT = 0x40, 2
LARGEST_SHARED_WHOLE, LARGEST_DIGIT = 256, 2**30 - 1


def _word(holder: object, offset: int) -> int:
    return ctypes.c_size_t.from_address(id(holder) + offset).value


ONE_DIGIT = 1 if sys.version_info < (3, 12) else 8
"""The size of a positive whole number of one digit."""


def _has_letters(text: str, width: int) -> bool:
    flags = _word(text, 32)
    start = ASCII_LETTERS if flags & ASCII_FLAG else OTHER_LETTERS
    return (_word(text, 16), flags >> WIDTH_SHIFT & 7) == (len(text), width) and ctypes.string_at(
        id(text) + start, len(text) * width
    ) == text.encode("latin-1" if width == 1 else "utf-16-le")


@cache
def is_as_expected() -> bool:
    # Code that is wrong for a system would crash it, so it runs only where it has been tested.
    if (sys.implementation.name, sys.platform, sys.maxsize) != ("cpython", "linux", 2**63 - 1):
        return False
    number, whole, buffer = float("1.5"), int("70000"), ctypes.c_int64()
    items, numbers = [number], array("d", (number,) * 3)
    return bool(
        platform.machine() == "x86_64"
        and sys.getsizeof(number) == NUMBER + 8
        and _word(number, 8) == id(float)
        and 0 < (holders := _word(number, 0)) < 9
        and (more := items * 100)
        and _word(number, 0) == holders + len(more)
        and ctypes.c_double.from_address(id(number) + NUMBER).value == number
        and (_word(whole, 16), _word(whole, DIGIT) & 0xFFFFFFFF) == (ONE_DIGIT, whole)
        and ONE_DIGIT not in (_word(0, 16), _word(-whole, 16), _word(LARGEST_DIGIT + 1, 16))
        and (_word(items, 16), _word({1: 2, 3: 4}, 16), _word((number,), TUPLE_ITEMS))
        == (1, 2, id(number))
        and ctypes.c_size_t.from_address(_word(items, 24)).value == id(number)
        and (_word(numbers, 24), _word(numbers, 16)) == numbers.buffer_info()
        and _word(numbers, 32) * 8 == sys.getsizeof(numbers) - sys.getsizeof(array("d"))
        and _word(buffer, 16) == ctypes.addressof(buffer)
        and all(map(_has_letters, ("ab", "\xe9a", "\u4e00a"), (1, 1, 2)))
    )


@cache
def slot_offset(kind: type, name: str) -> int | None:
    """Of a name in `__slots__`."""
    if not isinstance(getattr(kind, name, None), MemberDescriptorType):
        return None
    probe: object = object.__new__(kind)
    setattr(probe, name, kind)
    words = (ctypes.c_size_t * (kind.__basicsize__ // 8)).from_address(id(probe))
    return 8 * list(words).index(id(kind), 2)
