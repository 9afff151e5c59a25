"""Finds the script that holds a block, for a page to draw."""

from typing import Any

from throttlecheck.project.model import Project
from throttlecheck.report.notation import Notation


class Scripts:
    def __init__(self, project: Project) -> None:
        self._project = project

    def holding(
        self, sprite_name: str | None, block_id: str | None, *others: str
    ) -> dict[str, Any] | None:
        """That block is marked in it, and so are the `others`."""
        # Ids repeat between sprites, and a script may write another's state.
        for sprite in sorted(self._project.sprites, key=lambda each: each.name != sprite_name):
            for top in sprite.scripts if block_id and block_id in sprite.blocks else ():
                if block_id and any(each.id == block_id for each in sprite.walk(top.id)):
                    written = Notation(sprite, top, {block_id, *others})
                    return {"sprite": sprite.name, "text": written.text, "paths": written.paths}
        return None
