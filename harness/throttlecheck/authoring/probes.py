"""One tiny project for each row of the gate, and for each exit."""

from throttlecheck.authoring import blocks
from throttlecheck.authoring.blocks import Node, as_clone, block, change, flag, forever
from throttlecheck.authoring.projects import box, disc, project, sprite

_COUNTER = sprite("Counter", flag(forever(change("n"))), visible=False)
_DELETE = block("control_delete_this_clone")

GATE_PROBES: dict[str, list[list[Node]]] = {
    "position": [flag(forever(block("motion_changexby", DX=100)))],
    "direction": [flag(forever(blocks.turn(5)))],
    "size": [flag(forever(block("looks_changesizeby", CHANGE=500)))],
    "costume": [flag(forever(block("looks_nextcostume")))],
    "rotation-style": [flag(forever(block("motion_setrotationstyle", STYLE="left-right")))],
    "effect": [flag(forever(blocks.effect("ghost", 10)))],
    "clear-effects": [flag(forever(block("looks_cleargraphiceffects")))],
    "visibility": [flag(forever(block("looks_show")))],
    "clone-created": [flag(forever(blocks.clone()))],
    "clone-deleted": [flag(blocks.clone()), as_clone(blocks.repeat(30), _DELETE)],
    "bubble": [flag(forever(blocks.say("hello")))],
    "pen": [flag(forever(block("pen_clear")))],
    "wait": [flag(forever(blocks.wait(0)))],
}
"""Scripts that make one kind of request, by that kind."""


def gate_probe(kind: str, visible: bool = True) -> bytes:
    """Beside a counter, so that the state shows when the frames ended."""
    probe = sprite("Probe", *GATE_PROBES[kind], costumes=[box(), disc()], visible=visible)
    return project(probe, _COUNTER)
