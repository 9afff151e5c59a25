"""Measures what the editor's work costs on this machine.

Each probe is a loop that adds one kind of cost to those that earlier probes have measured. The
editor says how long a round of it takes, and the engine how often a round pays for each kind.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import median

from throttlecheck import __version__
from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block
from throttlecheck.authoring.projects import box, disc, drawing, project, sprite
from throttlecheck.computers import Computer, Costs, dump_computer
from throttlecheck.editor.browser import Editor
from throttlecheck.errors import SetupError
from throttlecheck.inputs import Button, Input, SetVariable
from throttlecheck.native.run import run_natively
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.settings import Settings, frames_in

SECONDS = 30
_FRAMES_PER_PROBE, _FRAMES_TO_SETTLE = 8, 2
_MANY, _PASSES = 8, 3
_ROUNDS_TO_SETTLE = 60
_UNUSED_COLOR = "#123456"
_SETTINGS = Settings(turbo=True, player="idle")
"""In turbo mode a probe that draws still uses up its frames."""

_N = b.variable("n")
_ARITHMETIC = b.operate("mod", b.operate("add", _N, b.operate("multiply", b.random(1, 9), 3)), 7)
_TEST = b.operate(
    "or",
    b.operate("equals", b.variable("word"), "over"),
    b.operate("and", b.operate("lt", block("motion_yposition"), -9), b.operate("gt", _N, 9)),
)


def _forever(*body: Node) -> list[Node]:
    return [b.forever(*body * _MANY)]


def _resized(percent: int) -> Node:
    return block("looks_setsizeto", SIZE=percent)


_PROBES: dict[str, list[Node]] = {
    "round": [b.forever()],
    "turn": [b.broadcast("spin"), b.forever()],
    "block": _forever(b.change("n"), b.put("n", "0"), b.when(b.variable("no"))),
    "reporter": _forever(b.put("n", _ARITHMETIC), b.when(_TEST)),
    "call": _forever(b.call("step", by=1)),
    "warp_pass": [b.forever(b.call("spin"))],
    "move": _forever(b.move(1), block("motion_changexby", DX=-1), b.go_to(0, 0)),
    "look": _forever(
        b.turn(90), block("looks_nextcostume"), b.effect("GHOST", 10), block("looks_hide")
    ),
    "broadcast": _forever(b.broadcast("nothing")),
    "sound": [b.forever(block("sound_play", SOUND_MENU="beep"))],
    "bounds": _forever(b.bounce(), b.when(b.touching("_edge_"))),
    "mouse": _forever(b.when(b.touching("_mouse_"))),
    "touch": _forever(b.when(b.touching("Far"))),
    "body": [b.repeat(40, b.clone("Far")), *_forever(b.when(b.touching("Far")))],
    "touch_pixel": [b.forever(b.when(b.touching("Ring")))],
    "color": [_resized(1), *_forever(b.when(b.touching_color(_UNUSED_COLOR)))],
    "color_pixel": [b.forever(b.when(b.touching_color(_UNUSED_COLOR)))],
    "color_readback": [_resized(400), b.forever(b.when(b.touching_color(_UNUSED_COLOR)))],
}
"""By the cost that each measures, in the order of `Costs`."""


def probe_project() -> bytes:
    """All are in one project, since the VM is quicker than in any game if it sees few blocks."""
    start = block("looks_show"), _resized(100), block("motion_pointindirection", DIRECTION=90)
    chosen = (
        b.when(b.operate("equals", b.variable("probe"), name), *start, *body)
        for name, body in _PROBES.items()
    )
    waiting = [b.on_message("spin", b.wait(60)), b.on_message("spin", b.forever())] * _MANY
    ring = '<circle cx="100" cy="100" r="95" fill="none" stroke="#00f" stroke-width="5"/>'
    return project(
        sprite("Stage", *waiting, own={"no": False, "word": "playing"}),
        sprite("Ring", costumes=[drawing(200, 200, ring)]),
        sprite("Far", x=200, y=140),
        sprite(
            "Probe",
            b.flag(*chosen),
            b.define("step", b.change("n", b.argument("by")), parameters=["by"]),
            b.define("spin", b.repeat(100), warp=True),
            costumes=[disc(50), box(50, 50)],
            sounds={"beep": 0.5},
        ),
    )


def _starting(frame: int, probe: str) -> list[Input]:
    return [SetVariable(frame, "probe", probe), Button(frame, "flag")]


def _real_rounds(loaded: LoadedProject, editor: Editor, cpu_slowdown: float) -> dict[str, float]:
    """The nanoseconds of each probe's round. They take turns, so a busy moment spoils none."""
    names, starts = list(_PROBES), range(0, frames_in(SECONDS), _FRAMES_PER_PROBE)
    turns = {start + 1: names[at % len(names)] for at, start in enumerate(starts)}
    script = [entry for frame, name in turns.items() for entry in _starting(frame, name)]
    run = run_natively(editor, loaded.project, _SETTINGS, script, SECONDS, cpu_slowdown)
    times: defaultdict[str, list[float]] = defaultdict(list)
    for frame, milliseconds in zip(run.frames, run.work_milliseconds, strict=True):
        since_start = (frame.number - 1) % _FRAMES_PER_PROBE
        name = turns.get(frame.number - since_start)
        if name and since_start >= _FRAMES_TO_SETTLE and frame.exit == "budget":
            times[name].append(1e6 * milliseconds / frame.rounds)
    if times.keys() != _PROBES.keys():
        rate = f"{run.frame_rate:.1f} frames a second"
        raise SetupError(f"at {rate} not every probe ran; try again when the machine is idle")
    return {name: median(each) for name, each in times.items()}


def round_cost(loaded: LoadedProject, probe: str, costs: Sequence[int]) -> float:
    """What the engine charges for one round of a probe, once that is set up."""
    computer = Computer(probe, Costs(*costs))
    settings = replace(_SETTINGS, computer=computer, computer_speed=1000)
    spent: list[float] = []

    class EnoughError(Exception):
        pass

    def after_round(done: int) -> None:
        assert run.runtime.work
        spent.append(run.runtime.work.spent)
        if done == _ROUNDS_TO_SETTLE:
            raise EnoughError

    with ENGINE.start(loaded, settings, _starting(1, probe)) as run, suppress(EnoughError):
        run.runtime.step(after_round)
    return (spent[-1] - spent[-1 - _MANY]) / _MANY


def costs_from(loaded: LoadedProject, real_rounds: dict[str, float]) -> Costs:
    """A round's charge rises in a straight line with each cost, so two points give that cost."""
    costs = [1] * len(_PROBES)
    # A probe can pay a little of a later one's cost, as the first does for its one turn.
    for at, name in [*enumerate(Costs._fields)] * _PASSES:
        costs[at] = 1
        low = round_cost(loaded, name, costs)
        high = round_cost(loaded, name, [*costs[:at], 2, *costs[at + 1 :]])
        costs[at] = max(1, round(1 + (real_rounds[name] - low) / (high - low)))
    return Costs(*costs)


def calibrate(editor: Editor, cpu_slowdown: float = 1) -> bytes:
    """The content of a file for `--computer`."""
    loaded = load(probe_project(), editor)
    costs = costs_from(loaded, _real_rounds(loaded, editor, cpu_slowdown))
    measured = {
        "tool": __version__,
        "scratch": editor.release.name,
        "browser": editor.browser_version,
        "cpu_slowdown": cpu_slowdown,
    }
    return dump_computer(costs, measured)
