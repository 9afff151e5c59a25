"""What the rules for the four tasks of se2p/artifact-ase2020 share."""

import random
from collections.abc import Callable

from throttlecheck import Game

SECONDS = 300
KEYS = ("space", "left arrow", "right arrow", "up arrow", "down arrow")


def anywhere() -> tuple[int, int]:
    return random.randint(-240, 240), random.randint(-180, 180)


def keeps_happening(
    game: Game, frames: int, happened: Callable[[], object], what: str, fidget_every: int = 5
) -> None:
    """Fails once that many frames pass without it, while a player fidgets."""
    last, key = game.frame, KEYS[0]
    for _ in range(30 * SECONDS):
        if game.frame % fidget_every == 0:
            game.release(key)
            game.press(key := random.choice(KEYS))
        game.step()
        last = game.frame if happened() else last
        assert game.frame - last < frames, f"for {frames} frames, {what}"


def changes(read: Callable[[], object]) -> Callable[[], bool]:
    """Whether `read` gives something other than it did at the last call."""
    seen = [read()]

    def changed() -> bool:
        seen.append(read())
        return seen.pop(0) != seen[0]

    return changed
