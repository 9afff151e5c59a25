"""Reporters that sit in more than one input.

When a block first runs, the editor points each reporter in it at its input there. A reporter can
point at one input only, so the one that was linked last gets every value from then on, and the
others keep what they last got.
"""

from collections.abc import Sequence

from throttlecheck.compiler.sharing import held_by
from throttlecheck.project.model import Sprite
from throttlecheck.values import Value


class SharedReporters:
    def __init__(self, sprites: Sequence[Sprite]) -> None:
        self._sprites = sprites
        self._linked: set[tuple[float, str]] = set()
        self._destinations: dict[tuple[float, str], tuple[float, str, str]] = {}
        self._values: dict[tuple[float, str, str], Value] = {}

    def link(self, sprite: float, block_id: str) -> None:
        """`sprite` is an index. Clones share their sprite's links."""
        owner = self._sprites[int(sprite)]
        # Depth first and without recursion, since blocks can nest thousands deep.
        pending: list[tuple[str, tuple[float, str, str] | None]] = [(block_id, None)]
        while pending:
            current, destination = pending.pop()
            if destination:
                self._destinations[sprite, current] = destination
            elif (sprite, current) not in self._linked:
                self._linked.add((sprite, current))
                for name, held in reversed(list(held_by(owner, owner.blocks[current]))):
                    pending += (held.id, (sprite, current, name)), (held.id, None)

    def report(self, sprite: float, reporter: str, value: Value) -> None:
        self._values[self._destinations[sprite, reporter]] = value

    def read(self, sprite: float, block_id: str, name: str, default: Value) -> Value:
        return self._values.get((sprite, block_id, name), default)
