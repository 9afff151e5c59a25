"""Writes the example projects beside this file."""

from pathlib import Path

from throttlecheck.authoring.blocks import (
    block,
    bounce,
    change,
    flag,
    forever,
    go_to,
    key_pressed,
    move,
    operate,
    put,
    random,
    say,
    stop,
    touching,
    turn,
    until,
    variable,
    wait,
    when,
)
from throttlecheck.authoring.projects import box, disc, drawing, project, sprite

CAT = drawing(
    60,
    60,
    '<path d="M6 28 8 2 26 14H34L52 2 54 28A25 25 0 1 1 6 28Z" fill="#f9a825"/>'
    '<circle cx="21" cy="32" r="3"/><circle cx="39" cy="32" r="3"/>',
)
POINT = "motion_pointindirection"


def cat_and_apple(apple_visible=True):
    """Nothing connects the two sprites, yet the apple decides how fast the cat counts."""
    return project(
        sprite("Cat", flag(put("n", 0), forever(change("n"))), costumes=[CAT], y=-80),
        sprite(
            "Apple",
            flag(forever(move(1), bounce())),
            costumes=[disc()],
            y=60,
            visible=apple_visible,
        ),
    )


def pong(left="left arrow"):
    """The score loop draws nothing, so only the ball's motion holds it to one pass a frame."""
    ball = sprite(
        "Ball",
        flag(go_to(0, 100), block(POINT, DIRECTION=170), forever(move(8), bounce())),
        flag(put("score", 0), forever(when(touching("Paddle"), change("score")))),
        costumes=[disc(20)],
    )
    steer = [
        when(key_pressed(key), block("motion_changexby", DX=step))
        for key, step in ((left, -6), ("right arrow", 6))
    ]
    paddle = sprite(
        "Paddle", flag(go_to(0, -140), forever(*steer)), costumes=[box(200, 12, "#2266dd")]
    )
    return project(ball, paddle)


def lava_stopwatch():
    """The pen asks for a redraw even when its sprite is hidden."""
    clock = sprite("Clock", flag(put("ticks", 0), forever(change("ticks"))), costumes=[CAT])
    lava = sprite(
        "Lava",
        flag(
            block("pen_clear"),
            block("pen_setPenColorToColor", COLOR="#ff4400"),
            block("pen_penDown"),
            forever(move(5), turn(4)),
        ),
        visible=False,
    )
    spinner = sprite("Spinner", flag(forever(turn(15))), x=120)
    return project(clock, lava, spinner, extensions=["pen"])


def runner():
    """Lives are lost by touching, so hiding changes them for a reason other than the throttle."""
    out_of_lives = operate("lt", variable("lives"), 1)
    hit = when(touching("Rock"), change("lives", -1), wait(0.5))
    bird = sprite(
        "Bird", flag(put("lives", 3), until(out_of_lives, hit), stop("all")), costumes=[CAT], x=-150
    )
    fly_past = block("motion_glidesecstoxy", SECS=2, X=-230, Y=0)
    rock = sprite(
        "Rock", flag(forever(go_to(230, random(-20, 20)), fly_past)), costumes=[disc(50, "#777777")]
    )
    return project(bird, rock)


def boat_race(clock, steps=2):
    """The boat follows the mouse. A rock sends it back, and the island ends the race."""
    start = go_to(-180, 0)
    sail = when(
        operate("gt", block("sensing_distanceto", DISTANCETOMENU="_mouse_"), 5),
        block("motion_pointtowards", TOWARDS="_mouse_"),
        move(steps),
    )
    crash = when(touching("Rock"), say("Crash!"), wait(0.5), say(""), start)
    land = when(touching("Island"), say("Land!"), stop("this script"))
    return project(
        sprite("Stage", flag(put("Time", 0), forever(*clock))),
        sprite("Rock", costumes=[disc(50, "#777777")], x=-180, y=120),
        sprite("Island", costumes=[disc(90, "#e8c860")], x=170),
        sprite("Boat", flag(start, forever(sail, crash, land)), costumes=[box(36, 16, "#8b4513")]),
    )


STEADY_CLOCK = wait(1), change("Time")
EXAMPLES = {
    "boat-race/class/right.sb3": boat_race(STEADY_CLOCK),
    "boat-race/class/wrong.sb3": boat_race(STEADY_CLOCK, steps=-2),
    # This clock keeps good time only while the boat's motion holds it to one pass a frame.
    "boat-race/class/borrowed-time.sb3": boat_race([change("Time", 0.033)]),
    "cat-and-apple.sb3": cat_and_apple(),
    "cat-and-hidden-apple.sb3": cat_and_apple(apple_visible=False),
    "edits/pong-with-a.sb3": pong(left="a"),
    "lava-stopwatch.sb3": lava_stopwatch(),
    "pong.sb3": pong(),
    "runner.sb3": runner(),
}

if __name__ == "__main__":
    for name, content in EXAMPLES.items():
        Path(__file__).parent.joinpath(name).write_bytes(content)
