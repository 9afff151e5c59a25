"""The seeded random stream, mulberry32."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from throttlecheck.rules import IN_MACHINE_CODE, compilable
from throttlecheck.structs import Struct, struct

_MASK = 0xFFFFFFFF
_STRIDE = 0x6D2B79F5
_FEW, _MANY = 16, 8192
_WORTH_NUMPY = 100_000
"""By this many draws, a run has spent on them about what importing NumPy costs."""


@compilable
def _mixed(state: Any) -> Any:
    """For a whole number, or an array of them."""
    bits = state & _MASK
    bits = (bits ^ bits >> 15) * (bits | 1) & _MASK
    bits ^= (bits + (bits ^ bits >> 7) * (bits | 61)) & _MASK
    return (bits ^ bits >> 14) / 4294967296


@struct
class Chance(Struct):
    _seed: int
    draws: int
    __slots__ = (*__annotations__, "_ahead", "_first", "_origin")

    def __init__(self, seed: int) -> None:
        self._origin = self._seed = seed & _MASK
        self.draws = 0
        self._ahead: list[float] = []
        self._first = 0
        """How many draws come before those."""

    @compilable
    def draw(self) -> float:
        """A number from 0 up to, but not including, 1."""
        before = self.draws
        self.draws = before + 1
        if IN_MACHINE_CODE:
            number: float = _mixed(self._seed + (before + 1) * _STRIDE)
            return number
        try:
            return self._ahead[before - self._first]
        except IndexError:
            self._first, self._ahead = before, self._after(before)
            return self._ahead[0]

    def seek(self, position: int) -> None:
        """The next number is the one that the stream has after that many. `draws` counts on."""
        seed = (self._origin + (position - self.draws) * _STRIDE) & _MASK
        if seed != self._seed:
            self._seed, self._ahead = seed, []

    def _after(self, draws: int) -> list[float]:
        first = (self._seed + (draws + 1) * _STRIDE) & _MASK
        if draws < _WORTH_NUMPY or draws > self._first + len(self._ahead):
            return list(map(_mixed, range(first, first + _FEW * _STRIDE, _STRIDE)))
        import numpy as np

        numbers: list[float] = _mixed(first + np.arange(_MANY, dtype=np.uint64) * _STRIDE).tolist()
        return numbers


class BorrowedChance(Chance):
    """Draws from a stream that belongs to someone else."""

    def __init__(self, draw: Callable[[], float]) -> None:
        super().__init__(0)
        self._draw = draw

    def draw(self) -> float:
        self.draws += 1
        return self._draw()
