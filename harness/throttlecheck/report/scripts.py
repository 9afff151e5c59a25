"""A script in the notation of scratchblocks, which a page then draws as blocks."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from throttlecheck.project.model import Project, Sprite

_SHORT_FORMS = {"data_variable": 12, "data_listcontents": 13}
_CONVERTER = Path(__file__).parent / "libraries/parse-sb3-blocks/parse-sb3-blocks.browser.js"


@cache
def _converter() -> Any:
    """It is 1.7 MB, so it runs here and stays out of the page."""
    import quickjs

    context = quickjs.Context()
    context.eval(f"var window = globalThis, self = globalThis; {_CONVERTER.read_text('utf-8')}")
    return context.eval(
        """(given) => {
          try {
            const options = { variableStyle: "as-needed" };
            return parseSB3Blocks.toScratchblocks(...JSON.parse(given), "en", options);
          } catch {
            return null;
          }
        }"""
    )


def _tidied(block: Any, saved: dict[str, Any]) -> Any:
    """The converter fails on an emptied input, and on a variable that is saved as a whole block."""
    if not isinstance(block, dict):
        return block
    inputs = {}
    for name, held in (block.get("inputs") or {}).items():
        inner = held[1] if held[1:] else None
        whole = saved.get(inner) if isinstance(inner, str) else None
        if isinstance(whole, dict) and whole["opcode"] in _SHORT_FORMS and whole.get("fields"):
            inputs[name] = [
                3,
                [_SHORT_FORMS[whole["opcode"]], *next(iter(whole["fields"].values()))],
            ]
        elif whole or isinstance(inner, list):
            inputs[name] = held
    return block | {"inputs": inputs}


def _path_to(sprite: Sprite, first: str | None, wanted: str) -> list[int]:
    """Its place in a stack; or the place of a block that holds it, which branch, and so on."""
    for place, block in enumerate(sprite.stack(first)):
        for branch, name in enumerate(("SUBSTACK", "SUBSTACK2")):
            if any(each.id == wanted for each in sprite.walk(block.inputs.get(name))):
                return [place, branch, *_path_to(sprite, block.inputs[name], wanted)]
        held = (each for first in block.inputs.values() for each in sprite.walk(first))
        if block.id == wanted or any(each.id == wanted for each in held):
            return [place]
    return []


class Scripts:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _saved(self) -> dict[Sprite, dict[str, Any]]:
        targets = self._project.archive.document()["targets"]
        return dict(zip(self._project.sprites, targets, strict=True))

    def holding(self, sprite_name: str | None, block_id: str | None) -> dict[str, Any] | None:
        """`text` is None if it cannot be drawn, and `path` leads to the block."""
        # Ids repeat between sprites, and a script may write another's state.
        for sprite in sorted(self._project.sprites, key=lambda each: each.name != sprite_name):
            for top in sprite.scripts if block_id in sprite.blocks else ():
                ids = [block.id for block in sprite.walk(top.id)]
                if block_id and block_id in ids:
                    saved = self._saved[sprite]["blocks"]
                    blocks = {each: _tidied(saved[each], saved) for each in ids if each in saved}
                    text = _converter()(json.dumps([top.id, blocks]))
                    path = _path_to(sprite, top.id, block_id)
                    return {"sprite": sprite.name, "text": text, "path": path}
        return None
