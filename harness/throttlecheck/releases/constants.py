"""The three times that lockstep replaces with counts, and so cannot see change."""

import json
from functools import lru_cache
from typing import NamedTuple

from throttlecheck.authoring.blocks import block, call, define, flag, forever, on_key
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.editor.browser import Editor


class Constant(NamedTuple):
    rule: str
    milliseconds: float


CONSTANTS = {
    "period": Constant("the frame's period", 33.3),
    "work": Constant("the work time of a frame", 25.0),
    "warp": Constant("the warp time", 500.0),
}


@lru_cache(maxsize=2)
def measure_constants(editor: Editor) -> dict[str, float]:
    """In milliseconds, to one decimal place. The machine's speed plays no part."""
    loop = forever(block("control_incr_counter"))
    content = project(
        sprite("A", flag(loop), on_key("a", call("go")), define("go", loop, warp=True))
    )
    with editor.page(content) as page:
        measured = json.loads(page.start("constants", {}), parse_int=float)
    return {name: round(each, 1) for name, each in measured}
