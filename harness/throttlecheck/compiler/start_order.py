"""The order in which one event starts its scripts, and the two settings that change it.

The editor goes through the sprites from the front layer to the back, and ends with the stage.
`Settings.order` changes that list before the flag, as other layers would, and blocks that change a
layer then act on it as usual. `Settings.overtakes` is finer than any edit, and serves only to tell
which two scripts race. `instrumentation/order.js` does both in the editor.
"""

from collections.abc import Callable, Collection, Sequence

from throttlecheck.compiler.opcodes import HATS
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import listed
from throttlecheck.project.model import Project

type ScriptKey = tuple[str, str]
"""A sprite's name and a hat's id."""
_MOST_NAMES_LISTED = 20


def start_order(project: Project, order: Sequence[str] = ()) -> list[str]:
    """The sprites, from the first to start. Those in `order` trade places to come in that order."""
    by_layer = sorted(project.sprites[1:], key=lambda sprite: sprite.layer)
    named = iter(order)
    return [next(named) if each.name in order else each.name for each in reversed(by_layer)]


def script_names(project: Project) -> dict[ScriptKey, str]:
    """Such as `Cat:2`, for a sprite's second script with a hat."""
    return {
        (sprite.name, top.id): f"{sprite.name}:{number}"
        for sprite in project.sprites[1:]
        for number, top in enumerate((each for each in sprite.scripts if each.opcode in HATS), 1)
    }


def overtaking_pairs(project: Project, texts: Collection[str]) -> set[tuple[ScriptKey, ScriptKey]]:
    """Reads each `Dog:1>Cat:2`. A sprite's name may hold a `>` too."""
    keys = {name: key for key, name in script_names(project).items()} if texts else {}

    def pair(text: str) -> tuple[ScriptKey, ScriptKey]:
        for name, key in keys.items():
            if text.startswith(f"{name}>") and (passed := keys.get(text[len(name) + 1 :])):
                return key, passed
        known = listed(list(keys), _MOST_NAMES_LISTED) or "none"
        raise SettingsError(f"{text} is not two scripts, as in Dog:1>Cat:2; there are: {known}")

    return set(map(pair, sorted(texts)))


def overtake[T](starts: list[T], passes: Callable[[T, T], bool]) -> None:
    """Moves each item forward for as long as it `passes` the one just before it."""
    for place in range(1, len(starts)):
        at = place
        while at and passes(starts[at], starts[at - 1]):
            starts[at - 1], starts[at] = starts[at], starts[at - 1]
            at -= 1
