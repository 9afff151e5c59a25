"""The redraw gate: one request is enough to end a frame."""

from collections import defaultdict

from throttlecheck.settings import Settings


class Gate:
    """Each sprite counts its requests by kind in a dictionary of its own, with no call."""

    def __init__(self, settings: Settings, names: list[str]) -> None:
        muted = settings.muted if settings.gate else names
        self._heard = {name: defaultdict[str, int](int) for name in names}
        self.heard = list(self._heard.values())
        self._own = self._heard | {name: defaultdict[str, int](int) for name in muted}

    def requests_of(self, sprite: str) -> defaultdict[str, int]:
        """Nothing reads a muted sprite's."""
        return self._own[sprite]

    def request_for_wait(self, sprite: str) -> None:
        self._heard[sprite]["wait"] += 1

    def has_requests(self) -> bool:
        return any(self.heard)

    def count(self) -> int:
        return sum(sum(kinds.values()) for kinds in self.heard if kinds)

    def requests(self) -> dict[tuple[str, str], int]:
        asking = ((name, kinds) for name, kinds in self._heard.items() if kinds)
        return {(name, kind): count for name, kinds in asking for kind, count in kinds.items()}

    def clear(self) -> None:
        for kinds in filter(None, self.heard):
            kinds.clear()
