"""One tiny project for each row of the gate and each exit."""

from throttlecheck.authoring import blocks
from throttlecheck.authoring.blocks import Node, as_clone, block, change, flag, forever
from throttlecheck.authoring.projects import Actor, box, disc, project, sprite
from throttlecheck.releases.probes.probe import Probe, probe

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


def _gate_actors(kind: str) -> list[Actor]:
    """A visible and a hidden sprite make the request, beside a counter that shows the rounds."""
    twins = [
        sprite(name, *GATE_PROBES[kind], costumes=[box(), disc()], visible=name == "Probe")
        for name in ("Probe", "Hidden")
    ]
    return [*twins, _COUNTER]


def gate_probe(kind: str) -> bytes:
    return project(*_gate_actors(kind))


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


def gate_probes() -> dict[str, Probe]:
    layers = flag(forever(block("looks_gotofrontback", FRONT_BACK="back")))
    others = {
        "gate: hide asks for no redraw": [
            sprite("Probe", flag(forever(block("looks_hide")))),
            _COUNTER,
        ],
        "gate: layers ask for no redraw": [sprite("Probe", layers), _COUNTER],
        **{f"exit: {name}": actors for name, actors in _exit_probes().items()},
    }
    return {
        **{f"gate: {kind}": probe(*_gate_actors(kind)) for kind in GATE_PROBES},
        **{rule: probe(*actors) for rule, actors in others.items()},
        "exit: none by redraw in turbo mode": probe(*_gate_actors("direction"), turbo=True),
    }
