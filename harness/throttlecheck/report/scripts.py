"""A script in the notation of scratchblocks, which a page then draws as blocks."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from throttlecheck.compiler.wording import script_words
from throttlecheck.project.model import Project, Sprite

_CONVERTER = Path(__file__).parent / "libraries/parse-sb3-blocks/parse-sb3-blocks.browser.js"


@cache
def _converter() -> Any:
    """It is 1.7 MB, so it runs here and stays out of the page."""
    import quickjs

    context = quickjs.Context()
    context.eval(f"var window = globalThis, self = globalThis; {_CONVERTER.read_text('utf-8')}")
    return context.eval(
        "(top, blocks) => { try { return parseSB3Blocks.toScratchblocks(top, JSON.parse(blocks), "
        "'en', {variableStyle: 'as-needed'}); } catch { return null; } }"
    )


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


def script_holding(
    project: Project, sprite_name: str | None, block_id: str | None
) -> dict[str, Any] | None:
    """`text` is None if it cannot be drawn, and `path` leads to the block."""
    numbered = sorted(enumerate(project.sprites), key=lambda each: each[1].name != sprite_name)
    for index, sprite in numbered if block_id else ():
        for top in sprite.scripts:
            ids = [block.id for block in sprite.walk(top.id)]
            if block_id and block_id in ids:
                saved = project.archive.document()["targets"][index]["blocks"]
                blocks = json.dumps({each: saved[each] for each in ids if each in saved})
                return {
                    "sprite": sprite.name,
                    "hat": script_words(sprite, top),
                    "text": _converter()(top.id.encode("utf-8", "replace").decode(), blocks),
                    "path": _path_to(sprite, top.id, block_id),
                }
    return None
