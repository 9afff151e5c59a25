"""A list of what is on the stage that machine code can walk too."""

from array import array
from typing import Any, TypeVar

from throttlecheck.rules import Fixed
from throttlecheck.structs import address_of

_Item = TypeVar("_Item")
_REFUSED: Any = None


class Roster(list[_Item]):
    __slots__ = ("addresses",)
    addresses: Fixed[Any]
    """Once it is shared: of each item's struct, or 0 for an item that has none."""
    unshared: Any = None
    """As for a struct."""

    def __init__(self, *items: _Item) -> None:
        super().__init__(items)
        self.addresses = array("q")

    def share(self) -> None:
        self.addresses.extend(map(address_of, self))
        self.__class__ = _SharedRoster


class _SharedRoster(Roster[_Item]):
    """Only the methods below change it, so `addresses` is always in step with the list."""

    __slots__ = ()
    unshared = Roster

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

    share = extend = pop = clear = sort = reverse = __setitem__ = __iadd__ = __imul__ = _REFUSED
