"""The decorators and the built-in functions that only kernels have."""

from collections.abc import Callable
from typing import Any

from throttlecheck.values import Value


def _marking[T](*marks: str) -> Callable[[T], T]:
    def mark(function: T) -> T:
        vars(function).update(dict.fromkeys(marks, True))
        return function

    return mark


noinline = _marking("is_noinline")
"""A kernel that is compiled once and called, not written out at each use."""
cold = _marking("is_noinline", "is_cold")
"""The same, and its callers are laid out as if they never called it."""
optimised = _marking("is_noinline", "is_optimised")
"""A kernel that is optimised even for a script that is not. It must call no other."""
inline = _marking("is_inline")
"""A kernel that an optimised script has a copy of at each use, with copies of what it calls."""
in_python = _marking("is_in_python")
"""A function among the kernels that is not one: they call it in Python."""


def _intrinsic() -> Any:
    """Only a name. `subset/primitives.py` has what it does."""
    return lambda *given: NotImplemented


address: Callable[[object], int] = _intrinsic()
at: Callable[[Any, int], Any] = _intrinsic()
"""Takes the class of a struct or an array, or `object`; and an address."""
on_stack: Callable[[Any, int], Any] = _intrinsic()
"""Room for that many words."""
as_object: Callable[[object], Any] = _intrinsic()
"""A constant as the Python object that it is, or a struct's owner."""
bits: Callable[[Value], int] = _intrinsic()
from_bits: Callable[[int], float] = _intrinsic()
as_number: Callable[[Value], float] = _intrinsic()
"""The same bits, so NaN for anything but a number."""
as_value: Callable[[float], Value] = _intrinsic()
is_below: Callable[[int, int], bool] = _intrinsic()
"""`0 <= index < length`."""
is_ordered: Callable[[float, float], bool] = _intrinsic()
"""Neither is NaN."""
is_pointer: Callable[[object], bool] = _intrinsic()
quotient: Callable[[int, int], int] = _intrinsic()
"""Towards zero. The divisor must be positive."""
likely: Callable[[bool], bool] = _intrinsic()
call_function: Callable[..., bool] = _intrinsic()
"""Takes its number, the end of its saved frame or 0, and its first arguments. Returns whether it
has yet to end."""
