"""The tape: every question that the VM asked the renderer or the audio engine, with its answer."""

from sys import intern
from typing import Any, NamedTuple

type Entry = list[Any]
"""The parts of a `Question`, the answer, and the id of the block that asked.

A tape can hold millions, so entries stay as the page sent them. A fence that changed nothing has
the answer None.
"""


_WINDOW = 2**13
_LONGEST_REPEAT = 2**26


class Question(NamedTuple):
    kind: str
    """The name of a `Sensing` method, or `math`."""
    asker: int | None
    """The serial of the target that it is about."""
    arguments: list[Any]


def same(a: Any, b: Any) -> bool:
    """Equality under which NaN equals itself, and a list equals a tuple."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b, strict=True))
    return bool(a == b or (a != a and b != b))


def _interned(entry: Entry) -> Entry:
    """Its kind and the name of a function are then quick to compare."""
    if type(entry[0]) is str:
        entry[0] = intern(entry[0])
    if entry[0] == "math" and type(entry[2][0]) is str:
        entry[2][0] = intern(entry[2][0])
    return entry


class TapeDecoder:
    """Loops ask the same things again and again, so the page sends an entry or a repeat.

    A repeat is `[distance, length]`, and may overlap what it adds, as in LZ77.
    """

    def __init__(self) -> None:
        self._recent: list[Entry] = []

    def decode(self, tokens: list[Any]) -> list[Entry]:
        entries, start = self._recent, len(self._recent)
        for token in tokens:
            if len(token) != 2:
                entries.append(_interned(token))
                continue
            distance, length = map(int, token)
            if not 0 < distance <= len(entries) or length > _LONGEST_REPEAT:
                raise ValueError("the tape repeats what it does not hold")
            pattern = entries[-distance : length - distance if length < distance else None]
            entries += pattern * (length // distance)
            entries += pattern[: length % distance]
        self._recent = entries[-_WINDOW:]
        del entries[:start]
        return entries
