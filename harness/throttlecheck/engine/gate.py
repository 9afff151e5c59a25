"""The redraw gate: one request is enough to end a frame."""

from collections import defaultdict

from throttlecheck.settings import Settings


class Gate:
    def __init__(self, settings: Settings, names: list[str]) -> None:
        self.requests: defaultdict[tuple[str, str], int] = defaultdict(int)
        self._muted = settings.muted if settings.gate else frozenset(names)

    def request(self, sprite: str, kind: str) -> None:
        if sprite not in self._muted or kind == "wait":
            self.requests[sprite, kind] += 1
