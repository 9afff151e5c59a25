"""Differences to plant in real games, each of a cause that is known from how it is built.

The planted scripts share nothing with the game but the gate and the random stream. The `HELD_OUT`
shapes are not for tuning.
"""

from typing import NamedTuple

from loop_shapes import COUNT, TIMER, M, N, X, above, culprit, either, plus, wait_until, walk
from throttlecheck.authoring.blocks import (
    argument,
    as_clone,
    block,
    bounce,
    broadcast,
    call,
    change,
    clone,
    define,
    flag,
    forever,
    go_to,
    log,
    move,
    on_message,
    operate,
    put,
    random,
    repeat,
    touching,
    touching_color,
    turn,
    until,
    variable,
    wait,
    when,
)
from throttlecheck.authoring.projects import box, disc, sprite

LIST, PACE = "planted list", "planted pace"
PICK = random(1, 10**6)
WALL = touching("Planted wall")
COLOR = "#13f7a1"


class Shape(NamedTuple):
    cause: str
    knobs: tuple[str, ...]
    actors: list
    """The block that writes the value is marked."""
    field: str = f"variable {N}"
    """Of the stage if it names a variable or a list, and else of the sprite Planted."""


def quiet(*scripts, **saved):
    """Hidden as saved, so no knob hides or mutes it."""
    return sprite("Planted", *scripts, costumes=[disc(8), disc(10)], visible=False, **saved)


def shown(*scripts):
    """With no motion or looks block, no knob hides or mutes it either."""
    return sprite("Planted", *scripts, costumes=[disc(8)])


def mover(*scripts):
    return sprite("Planted mover", *scripts, costumes=[disc(8)])


def wall(*scripts):
    return sprite("Planted wall", flag(go_to(0, 0)), *scripts, costumes=[box(60, 60, COLOR)])


SPINNER = mover(flag(forever(turn(1))))
DICE = sprite("Planted dice", flag(forever(when(operate("equals", PICK, 0), put(M, 1)))))
PACING, ALL = ("hidden", "muted", "no-gate"), ("hidden", "muted", "no-gate", "budget", "paced")
WRITE = culprit(COUNT)


def racing(*scripts, **options):
    return Shape("throttle", PACING, [quiet(*scripts), SPINNER], **options)


def unpaced(*scripts, **options):
    return Shape("throttle", ("budget", "paced"), [quiet(*scripts)], **options)


def picking(*scripts, **options):
    return Shape("chance", ALL, [quiet(*scripts), DICE, SPINNER], **options)


def feeling(*scripts, cause="hiding", **options):
    return Shape(cause, ("hidden",), [shown(*scripts), wall(), SPINNER], **options)


def moving(*actors):
    return Shape("motion", ("muted",), list(actors))


TUNED = {
    "counter": racing(flag(forever(WRITE))),
    "counter with no pacer": unpaced(flag(put(N, 0), forever(WRITE))),
    "random steps": racing(flag(forever(culprit(change(N, random(1, 6)))))),
    "one time in five": racing(flag(forever(when(operate("equals", random(1, 5), 1), WRITE)))),
    "list": racing(flag(forever(culprit(log(TIMER, LIST)))), field=f"length of list {LIST}"),
    "hidden walk": racing(flag(forever(culprit(move(0.01)), bounce())), field="x"),
    "by a receiver": racing(
        flag(forever(broadcast("planted", True))), on_message("planted", WRITE)
    ),
    "counter beside dice": Shape("throttle", ALL, [quiet(flag(forever(WRITE))), DICE, SPINNER]),
    "one late pick": picking(flag(wait(1), culprit(put(N, PICK)))),
    "a pick in every pass": picking(flag(forever(culprit(put(N, PICK))))),
    "a random place": picking(flag(wait(1), culprit(go_to(random(-200, 200), 0))), field="x"),
    "a glide of random length": picking(
        flag(wait(0.5), culprit(block("motion_glidesecstoxy", SECS=random(9.5, 90), X=200, Y=0))),
        field="x",
    ),
    "one look at a touch": feeling(flag(wait(1), when(WALL, WRITE))),
    "touches counted": feeling(flag(forever(when(WALL, WRITE, wait(0.5))))),
    "touches counted in every pass": feeling(flag(forever(when(WALL, WRITE)))),
    "a count with a bonus for touching": feeling(
        flag(forever(either(WALL, [put(M, 5)], [put(M, 0)]), culprit(change(N, plus(M, 1))))),
        cause="both",
    ),
    "a loop that draws": moving(mover(flag(forever(turn(1), WRITE)))),
    "a position that is read": moving(
        mover(flag(forever(walk(0.01)))),
        quiet(
            flag(
                wait(2),
                culprit(put(N, block("sensing_of", PROPERTY="x position", OBJECT="Planted mover"))),
            )
        ),
    ),
    "a frame gained at each wait": racing(flag(forever(wait(0.1), WRITE))),
    "through an argument": racing(
        flag(forever(call("planted", to=plus(N, 1)))),
        define("planted", culprit(put(N, argument("to"))), parameters=["to"]),
    ),
    "clones that count": racing(flag(repeat(3, clone())), as_clone(forever(WRITE))),
    "a count that is copied later": unpaced(
        flag(forever(change("mine"))), flag(wait(1), culprit(put(N, variable("mine"))))
    ),
    "a branch by a pick": picking(
        flag(wait(1), call("planted")),
        define("planted", repeat(40, when(operate("gt", PICK, 500_000), WRITE)), warp=True),
    ),
    "a wait of random length": picking(
        flag(wait(0.3), wait(random(0.1, 3.5)), culprit(put(N, TIMER)))
    ),
    "waiting for a touch": feeling(flag(wait(0.2), wait_until(WALL), culprit(put(N, 1)))),
    "a colour": feeling(flag(wait(0.5), until(above(N, 5), when(touching_color(COLOR), WRITE)))),
    "laps of a walk": moving(
        mover(flag(forever(walk(20), when(operate("gt", X, 100), go_to(0, 0), WRITE))))
    ),
    "a tick that draws": moving(
        mover(on_message("planted", turn(1))),
        quiet(flag(forever(broadcast("planted"), WRITE))),
    ),
}
HELD_OUT = {
    "doubling": racing(
        flag(put(N, 1), forever(culprit(put(N, operate("multiply", variable(N), 1.001)))))
    ),
    "a circle of messages": racing(
        flag(broadcast("planted")),
        on_message("planted", WRITE, broadcast("planted too")),
        on_message("planted too", broadcast("planted")),
    ),
    "a timed countdown": racing(flag(wait(0.2), repeat(100, change(M)), culprit(put(N, TIMER)))),
    "a hidden turn": unpaced(flag(forever(culprit(turn(0.001)))), field="direction"),
    "a relay of polls": racing(
        flag(forever(wait_until(above(M, 0)), put(M, 0), WRITE)),
        flag(forever(wait_until(operate("equals", variable(M), 0)), put(M, 1))),
    ),
    "a random item": picking(
        flag(
            *(log(each, LIST) for each in range(60)),
            wait(1),
            culprit(put(N, block("data_itemoflist", LIST=LIST, INDEX="random"))),
        )
    ),
    "a walk in a random direction": picking(
        flag(
            wait(1), block("motion_pointindirection", DIRECTION=random(1, 179)), culprit(move(99))
        ),
        field="y",
    ),
    "a pick in a clone": picking(
        flag(wait(0.5), clone()), as_clone(wait(0.5), culprit(change(N, PICK)))
    ),
    "a pick that is passed on": picking(
        flag(wait(1), put("mine", PICK), broadcast("planted")),
        on_message("planted", wait(1), culprit(put(N, operate("add", variable("mine"), 1)))),
    ),
    "a touch that is mirrored": feeling(flag(forever(culprit(put(N, WALL))))),
    "a touch felt by a clone": feeling(
        flag(wait(0.5), clone()), as_clone(wait(0.5), when(WALL, WRITE))
    ),
    "a touch that sends a message": feeling(
        flag(wait(1), when(WALL, broadcast("planted"))), on_message("planted", WRITE)
    ),
    "a size that is mirrored": moving(
        mover(
            flag(
                forever(
                    block("looks_changesizeby", CHANGE=0.01), culprit(put(N, block("looks_size")))
                )
            )
        )
    ),
    "a clone that draws": moving(mover(flag(clone()), as_clone(forever(turn(1), WRITE)))),
}
WITNESS = sprite("Planted witness", flag(forever(change(PACE))), visible=False)
"""Its count differs only if the knob changed the pace at all, which `both` needs."""
