"""The seeded random stream, mulberry32."""

from collections.abc import Callable
from typing import Any

_MASK = 0xFFFFFFFF
_STRIDE = 0x6D2B79F5
_FEW, _MANY = 16, 8192
_WORTH_NUMPY = 100_000
"""By this many draws, a run has spent on them about what importing NumPy costs."""


def _mixed(state: Any) -> Any:
    """For a whole number, or an array of them."""
    bits = state & _MASK
    bits = (bits ^ bits >> 15) * (bits | 1) & _MASK
    bits ^= (bits + (bits ^ bits >> 7) * (bits | 61)) & _MASK
    return (bits ^ bits >> 14) / 4294967296


class Chance:
    def __init__(self, seed: int) -> None:
        self._state = seed
        self._made = 0
        self._ahead: list[float] = []

    @property
    def draws(self) -> int:
        return self._made - len(self._ahead)

    def draw(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return (self._ahead or self._refill()).pop()

    def _refill(self) -> list[float]:
        count = _FEW if self._made < _WORTH_NUMPY else _MANY
        last = self._state + count * _STRIDE
        if count == _FEW:
            self._ahead = list(map(_mixed, range(last, self._state, -_STRIDE)))
        else:
            import numpy as np

            steps = np.arange(count, 0, -1, dtype=np.uint64)
            self._ahead = _mixed(self._state + steps * _STRIDE).tolist()
        self._state, self._made = last & _MASK, self._made + count
        return self._ahead


class BorrowedChance(Chance):
    """Draws from a stream that belongs to someone else."""

    def __init__(self, draw: Callable[[], float]) -> None:
        super().__init__(0)
        self._draw = draw

    def draw(self) -> float:
        self._made += 1
        return self._draw()
