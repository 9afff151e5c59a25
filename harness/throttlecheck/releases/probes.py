"""One tiny project for each row of the gate, each exit and each kind of sensing."""

from collections.abc import Sequence
from functools import cache

from throttlecheck.authoring import blocks
from throttlecheck.authoring.blocks import Node, as_clone, block, change, flag, forever
from throttlecheck.authoring.projects import Actor, box, disc, project, sprite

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


def gate_probe(kind: str) -> bytes:
    """A visible and a hidden sprite make the request, beside a counter that shows the rounds."""
    twins = [
        sprite(name, *GATE_PROBES[kind], costumes=[box(), disc()], visible=name == "Probe")
        for name in ("Probe", "Hidden")
    ]
    return project(*twins, _COUNTER)


def _exit_probes() -> dict[str, list[Actor]]:
    endless = blocks.define("spin", forever(change("spins")), warp=True)
    return {
        "idle": [sprite("Probe", flag(blocks.repeat(30, change("n"))))],
        "redraw": [sprite("Probe", flag(forever(blocks.turn(1)))), _COUNTER],
        "budget": [_COUNTER],
        "budget, by a spent warp budget": [
            sprite("Probe", flag(blocks.call("spin")), endless),
            _COUNTER,
        ],
    }


def _renderer_probes() -> dict[str, list[Actor]]:
    def probing(*steps: Node, helper: Sequence[Node] = ()) -> list[Actor]:
        scripts = filter(None, (flag(*steps), helper))
        return [
            sprite("Other", costumes=[disc(50)], x=60),
            sprite("Probe", *scripts, costumes=[disc(90, "#0000ff")]),
        ]

    def scanning(question: Node) -> list[Actor]:
        scan = blocks.repeat(160, block("motion_changexby", DX=1), blocks.log(question))
        return probing(
            blocks.go_to(-30, 55),
            blocks.call("scan"),
            helper=blocks.define("scan", scan, warp=True),
        )

    return {
        "fence": probing(blocks.go_to(1000, -1000)),
        "size limits": probing(
            block("looks_setsizeto", SIZE=9999), blocks.wait(0), block("looks_setsizeto", SIZE=0)
        ),
        "bounce": probing(blocks.turn(40), forever(blocks.move(170), blocks.bounce())),
        "touching a sprite": scanning(blocks.touching("Other")),
        "touching a colour": scanning(blocks.touching_color("#dd2222")),
    }


@cache
def all_probes() -> dict[str, bytes]:
    """By the rule that each one tries."""
    layers = flag(forever(block("looks_gotofrontback", FRONT_BACK="back")))
    others = {
        "gate: hide asks for no redraw": [
            sprite("Probe", flag(forever(block("looks_hide")))),
            _COUNTER,
        ],
        "gate: layers ask for no redraw": [sprite("Probe", layers), _COUNTER],
        **{f"exit: {name}": actors for name, actors in _exit_probes().items()},
        **{f"renderer: {name}": actors for name, actors in _renderer_probes().items()},
    }
    return {f"gate: {kind}": gate_probe(kind) for kind in GATE_PROBES} | {
        rule: project(*actors) for rule, actors in others.items()
    }
