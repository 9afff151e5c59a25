"""The redraw gate: one request is enough to end a frame."""

from array import array
from itertools import compress, product

from throttlecheck.settings import Settings
from throttlecheck.structs import Ints
from throttlecheck.trace import REQUEST_KINDS

PLACE_OF_KIND = {kind: place for place, kind in enumerate(REQUEST_KINDS)}
"""In a sprite's row of counts."""


class Gate:
    """Each sprite counts its requests in a row of one table, with no call."""

    def __init__(self, settings: Settings, names: list[str]) -> None:
        names, width = list(dict.fromkeys(names)), len(REQUEST_KINDS)
        self._keys = list(product(names, REQUEST_KINDS))
        self._bytes, self._zeros = bytearray(8 * len(self._keys)), bytes(8 * len(self._keys))
        self.heard = memoryview(self._bytes).cast("q")
        self._heard: dict[str, Ints] = {
            name: self.heard[row * width : (row + 1) * width] for row, name in enumerate(names)
        }
        self._latest: tuple[bytes, dict[tuple[str, str], int]] = self._zeros, {}
        muted = settings.muted if settings.gate else names
        self._own = self._heard | {name: array("q", [0] * width) for name in muted}

    def requests_of(self, sprite: str) -> Ints:
        """Nothing reads a muted sprite's."""
        return self._own[sprite]

    def request_for_wait(self, sprite: str) -> None:
        self._heard[sprite][PLACE_OF_KIND["wait"]] += 1

    def has_requests(self) -> bool:
        return self._bytes != self._zeros

    def count(self) -> int:
        return sum(self.heard) if self._bytes != self._zeros else 0

    def requests(self) -> dict[tuple[str, str], int]:
        """Most frames have the same as the one before."""
        if self._bytes != self._latest[0]:
            counts = self.heard.tolist()
            found = zip(compress(self._keys, counts), filter(None, counts), strict=True)
            self._latest = bytes(self._bytes), dict(found)
        return self._latest[1].copy()

    def clear(self) -> None:
        self._bytes[:] = self._zeros
