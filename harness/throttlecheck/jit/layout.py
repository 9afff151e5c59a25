"""Where CPython keeps what machine code reads. Each place is checked before it is trusted."""

import ctypes
import platform
import sys

from throttlecheck.engine.variables import Cell

OFFSETS = {"TYPE": 8, "NUMBER": 16, "LENGTH": 16, "ITEMS": 24, "STATE": 32, "CELL": 16}
OFFSETS["LETTERS"] = sys.getsizeof("") - 1
ASCII_BITS = 0x60


def _word(at: object, name: str) -> int:
    return ctypes.c_size_t.from_address(id(at) + OFFSETS[name]).value


def is_as_expected() -> bool:
    # Code that is wrong for a system would crash it, so it runs only where it has been tested.
    system = platform.python_implementation(), sys.platform, platform.machine(), sys.maxsize
    if system != ("CPython", "linux", "x86_64", 2**63 - 1):
        return False
    number, text = float("1.5"), "".join(["a", "b"])
    items, cell = [number], Cell(text)
    return (
        sys.getsizeof(number) == OFFSETS["NUMBER"] + 8
        and _word(number, "TYPE") == id(float)
        and ctypes.c_double.from_address(id(number) + OFFSETS["NUMBER"]).value == number
        and (_word(items, "LENGTH"), _word(text, "LENGTH"), _word(cell, "CELL")) == (1, 2, id(text))
        and ctypes.c_size_t.from_address(_word(items, "ITEMS")).value == id(number)
        and ctypes.string_at(id(text) + OFFSETS["LETTERS"], 2) == b"ab"
        and [_word(each, "STATE") & ASCII_BITS == ASCII_BITS for each in (text, "\xe9a")]
        == [True, False]
    )


def slot_offset(kind: type, name: str) -> int:
    """Of a name in `__slots__`."""
    probe: object = object.__new__(kind)
    setattr(probe, name, kind)
    words = (ctypes.c_size_t * (kind.__basicsize__ // 8)).from_address(id(probe))
    return 8 * list(words).index(id(kind), 2)
