"""The tape: every question that the VM asked the renderer, with its answer."""

from typing import Any, NamedTuple, TypeAlias

Entry: TypeAlias = list[Any]
"""The parts of a `Question`, the answer, and the id of the block that asked.

A tape can hold millions, so entries stay as the page sent them. A fence that changed nothing has
the answer None.
"""


class Question(NamedTuple):
    kind: str
    """The name of a `Sensing` method, or `math`."""
    asker: int | None
    """The serial of the target that it is about."""
    arguments: list[Any]


def same(a: Any, b: Any) -> bool:
    """Equality under which NaN equals itself, and a list equals a tuple."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b or (a != a and b != b))
