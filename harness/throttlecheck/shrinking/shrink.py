"""Cuts a project down for as long as it keeps some property."""

import json
from collections.abc import Callable

from throttlecheck.authoring.projects import pack
from throttlecheck.errors import EditorError, ProjectError
from throttlecheck.project.model import Project
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.shrinking.cuts import CUTS, Cut, Place, Saved, tidy


def size_in_blocks(project: Project) -> int:
    return sum(not block.shadow for sprite in project.sprites for block in sprite.blocks.values())


def _options(document: Saved, cut: Cut) -> list[Place]:
    targets = enumerate(document["targets"])
    return [(index, option) for index, target in targets for option in cut.options(target)]


class _Shrinker:
    def __init__(self, original: LoadedProject, holds: Callable[[LoadedProject], bool]) -> None:
        self._archive, self._holds = original.project.archive, holds
        self._document: Saved = self._archive.document()
        self._tried: set[int] = set()
        self.best = original

    def _packed(self, document: Saved) -> bytes:
        names = (
            asset.get("md5ext") or f"{asset.get('assetId')}.{asset.get('dataFormat')}"
            for target in document["targets"]
            for asset in (*target["costumes"], *target.get("sounds", ()))
        )
        return pack(
            document, {name: found for name in names if (found := self._archive.read(name))}
        )

    def _keeps(self, cut: Cut, places: list[Place]) -> bool:
        before = json.dumps(self._document)
        document = json.loads(before)
        for index, option in places:
            cut.make(document["targets"][index], option)
        tidy(document)
        text = json.dumps(document)
        if text == before or hash(text) in self._tried:
            return False
        self._tried.add(hash(text))
        try:
            candidate = load(self._packed(document), release=self.best.project.behaviour.version)
            if not self._holds(candidate):
                return False
        except ProjectError, EditorError:
            return False
        self._document, self.best = document, candidate
        return True

    def apply(self, cut: Cut) -> None:
        """Tries everything at once, then halves, and so on down to single options."""
        options = _options(self._document, cut)
        size = len(options)
        while size:
            start = 0
            while start < len(options):
                if self._keeps(cut, options[start : start + size]):
                    options = _options(self._document, cut)
                else:
                    start += size
            size = min(size // 2, len(options))


def shrink(original: LoadedProject, holds: Callable[[LoadedProject], bool]) -> LoadedProject:
    """A project from which no single cut can be made without losing `holds`."""
    shrinker, before = _Shrinker(original, holds), None
    while shrinker.best is not before:
        before = shrinker.best
        for cut in CUTS:
            shrinker.apply(cut)
    return shrinker.best
