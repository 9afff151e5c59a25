"""A list of what is on the stage that machine code can walk too."""

from array import array
from collections.abc import Iterable
from typing import Any, TypeVar

from throttlecheck.rules import Fixed
from throttlecheck.structs import address_of

_Item = TypeVar("_Item")
_REFUSED: Any = None


class Roster(list[_Item]):
    """Only the methods below change it, so `addresses` is always in step with the list."""

    __slots__ = ("addresses",)
    addresses: Fixed[Any]
    """Of each item's struct, or 0 for an item that has none."""

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self.addresses = array("q")
        for item in items:
            self.append(item)

    def insert(self, index: Any, item: _Item) -> None:
        list.insert(self, index, item)
        self.addresses.insert(index, address_of(item))

    def __delitem__(self, index: Any) -> None:
        del self.addresses[index]
        list.__delitem__(self, index)

    def append(self, item: _Item) -> None:
        self.insert(len(self), item)

    def remove(self, item: _Item) -> None:
        del self[self.index(item)]

    extend = pop = clear = sort = reverse = __setitem__ = __iadd__ = __imul__ = _REFUSED
