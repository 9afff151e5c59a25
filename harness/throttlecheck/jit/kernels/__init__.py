"""What machine code needs beyond the engine's rules. These functions never run as Python:
`subset/` translates them. Each handles the common case, and calls the engine's Python for the rest.
"""

from typing import TypeVar

_Function = TypeVar("_Function")


def in_python(function: _Function) -> _Function:
    """The exception: a kernel calls this one back."""
    vars(function)["is_in_python"] = True
    return function
