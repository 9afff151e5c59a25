"""Spares `diff` from comparing a long list item by item in each frame in which it is unchanged."""

from collections.abc import Sequence
from operator import eq
from typing import NamedTuple

from throttlecheck.trace import Frame
from throttlecheck.values import Value

_LONG = 200


class _Agreed(NamedTuple):
    theirs: Sequence[Value]
    """Held, so that no other list takes its id."""
    ours: Sequence[Value]
    doubtful: list[int]
    """Where `==` is not enough, since Python takes `true` for 1 and `false` for 0."""


class LongLists:
    """Of one engine run. The editor's frames keep the same list for as long as it is unchanged."""

    def __init__(self) -> None:
        self._agreed: dict[int, _Agreed] = {}
        self._seen: set[int] = set()

    def share(self, theirs: Frame, ours: Frame) -> None:
        """Where one of our lists is exactly the editor's, it is replaced with that very object."""
        before, self._agreed = self._agreed, {}
        seen, self._seen = self._seen, set()
        for first, second in zip(theirs.targets, ours.targets, strict=False):
            for name, items in first.lists.items():
                if len(items) < _LONG or (own := second.lists.get(name)) is None:
                    continue
                self._seen.add(key := id(items))
                if key not in seen:
                    continue
                agreed = before.get(key) or _Agreed(items, items, _doubtful(items))
                types = (list(map(type, map(x.__getitem__, agreed.doubtful))) for x in (items, own))
                # Our last copy holds the same objects as this one, which `==` sees at once.
                if agreed.ours == own and eq(*types):
                    self._agreed[key] = agreed._replace(ours=own)
                    second.lists[name] = items  # type: ignore[index]


def _doubtful(items: Sequence[Value]) -> list[int]:
    return [at for at, each in enumerate(items) if type(each) is not str and each in (0, 1)]
