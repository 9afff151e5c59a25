"""The tape: every question that the VM asked the renderer, with its answer."""

from typing import Any, NamedTuple


class Question(NamedTuple):
    kind: str
    """The name of a `Sensing` method, or `math`."""
    asker: int | None
    """The serial of the target that it is about."""
    arguments: tuple[Any, ...]


class Entry(NamedTuple):
    question: tuple[str, int | None, tuple[Any, ...]]
    """A `Question` as a plain tuple, since a tape can hold millions."""
    answer: Any
    block: str | None


def same(a: Any, b: Any) -> bool:
    """Equality under which NaN equals itself, in tuples too."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b or (a != a and b != b))
