"""The seeded random stream, mulberry32."""

_MASK = 0xFFFFFFFF
_STRIDE = 0x6D2B79F5


class Chance:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.draws = 0

    def restart(self, seed: int) -> None:
        self._seed = seed - self.draws * _STRIDE

    def draw(self) -> float:
        """A number from 0 up to, but not including, 1."""
        self.draws += 1
        bits = (self._seed + self.draws * _STRIDE) & _MASK
        bits = (bits ^ bits >> 15) * (bits | 1) & _MASK
        bits ^= (bits + (bits ^ bits >> 7) * (bits | 61)) & _MASK
        return (bits ^ bits >> 14) / 4294967296
