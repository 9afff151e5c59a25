"""A list of what is on the stage that machine code can walk too."""

from array import array
from typing import Any

from throttlecheck.rules import Fixed
from throttlecheck.structs import address_of

_REFUSED: Any = None


class Roster[T](list[T]):
    __slots__ = ("addresses",)
    addresses: Fixed[Any]
    """Once it is shared: of each item's struct, or 0 for an item that has none."""
    unshared: Any = None
    """As for a struct."""

    def __init__(self, *items: T) -> None:
        super().__init__(items)
        self.addresses = array("q")

    def share(self) -> None:
        self.addresses.extend(map(address_of, self))
        self.__class__ = _SharedRoster


class _SharedRoster[T](Roster[T]):
    """Only the methods below change it, so `addresses` is always in step with the list."""

    __slots__ = ()
    unshared = Roster

    def insert(self, index: Any, item: T) -> None:
        list.insert(self, index, item)
        self.addresses.insert(index, address_of(item))

    def __delitem__(self, index: Any) -> None:
        del self.addresses[index]
        list.__delitem__(self, index)

    def append(self, item: T) -> None:
        self.insert(len(self), item)

    def remove(self, item: T) -> None:
        del self[self.index(item)]

    share = extend = pop = clear = sort = reverse = __setitem__ = __iadd__ = __imul__ = _REFUSED
