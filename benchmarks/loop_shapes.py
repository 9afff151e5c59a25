"""Loops to plant in real games: those that borrow their time, and harmless look-alikes.

The `HELD_OUT` shapes were written after the detector, and are not for tuning it.
"""

from typing import NamedTuple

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
    say,
    stop,
    turn,
    until,
    variable,
    wait,
    when,
)

MARK = "AT_FAULT"
N, M = "planted n", "planted m"
COUNT, TIMER = change(N), block("sensing_timer")
ALWAYS, NEVER = (
    operate("lt", variable("planted zero"), 1),
    operate("gt", variable("planted zero"), 1),
)


class Shape(NamedTuple):
    scripts: list
    host: str = "any"
    """`any` target, or a new sprite that is `hidden` or `shown`."""
    own: bool = False
    """The variable belongs to the sprite."""


def culprit(node):
    return node._replace(arguments=node.arguments | {MARK: 1})


def racing(*body):
    return culprit(forever(*body))


def above(name, limit):
    return operate("gt", variable(name), limit)


def below(name, limit):
    return operate("lt", variable(name), limit)


def plus(name, amount):
    return operate("add", variable(name), amount)


def wait_until(condition):
    return block("control_wait_until", CONDITION=condition)


def either(condition, then, otherwise):
    return block("control_if_else", CONDITION=condition, SUBSTACK=then, SUBSTACK2=otherwise)


def one(*blocks, **options):
    return Shape([flag(*blocks)], **options)


BORROWING = {
    "counter": one(put(N, 0), racing(COUNT)),
    "sum": one(racing(put(N, plus(N, 2)))),
    "own variable": one(racing(COUNT), host="shown", own=True),
    "list": one(racing(log(TIMER, "planted list"))),
    "hidden walk": one(racing(move(3), bounce()), host="hidden"),
    "hidden drift to the edge": one(racing(block("motion_changexby", DX=2)), host="hidden"),
    "hidden turn": one(racing(turn(7)), host="hidden"),
    "move never reached": one(racing(COUNT, when(NEVER, move(1))), host="shown"),
    "until the timer": one(culprit(until(operate("gt", TIMER, 6), COUNT))),
    "in a custom block": Shape([flag(racing(call("planted"))), define("planted", COUNT)]),
    "in a clone": Shape([flag(clone()), as_clone(racing(COUNT))], "hidden", own=True),
    "by a receiver": Shape(
        [flag(racing(broadcast("planted", True))), on_message("planted", COUNT)]
    ),
    "round an inner loop": one(racing(repeat(40, COUNT))),
    "by random steps": one(racing(change(N, random(1, 6)))),
    "wrapping": one(racing(COUNT, when(above(N, 478), put(N, 0)))),
    "hidden patrol": one(racing(repeat(50, move(2)), repeat(50, move(-2))), host="hidden"),
}
HARMLESS = {
    "repeat": one(repeat(50, COUNT)),
    "repeat, unfinished": one(repeat(600, COUNT)),
    "until a count": one(put(N, 0), until(above(N, 99), COUNT)),
    "capped": one(forever(when(below(N, 40), COUNT))),
    "wait": one(forever(COUNT, wait(0.1))),
    "wait 0": one(forever(COUNT, wait(0))),
    "mirror": one(forever(put(N, TIMER))),
    "random pick": one(forever(put(N, random(1, 100)))),
    "draws itself": one(forever(COUNT, turn(3)), host="shown"),
    "poll of the timer": one(forever(wait_until(operate("gt", TIMER, variable(N))), COUNT)),
    "flag consumed": Shape(
        [flag(forever(when(above(M, 0), COUNT, put(M, 0)))), flag(forever(wait(0.3), put(M, 1)))]
    ),
    "reset each pass": one(forever(put(N, 0), repeat(7, COUNT))),
    "no refresh": Shape([flag(call("planted")), define("planted", repeat(900, COUNT), warp=True)]),
    "burst, then a wait": one(forever(repeat(5, COUNT), wait(1))),
    "receiver draws": Shape(
        [flag(forever(COUNT, broadcast("planted", True))), on_message("planted", turn(1))], "shown"
    ),
    "hidden follower": one(forever(block("motion_goto", TO="_mouse_")), host="hidden"),
}
HELD_OUT_BORROWING = {
    "compound interest": one(put(N, 1), racing(put(N, operate("multiply", variable(N), 1.001)))),
    "growing text": one(racing(put(N, operate("join", variable(N), "a")))),
    "through a second variable": one(racing(put(M, plus(N, 1)), put(N, variable(M)))),
    "through an argument": Shape(
        [
            flag(racing(call("planted", to=plus(N, 1)))),
            define("planted", put(N, argument("to")), parameters=["to"]),
        ]
    ),
    "circle of messages": Shape(
        [
            flag(broadcast("planted")),
            [culprit(on_message("planted")[0]), COUNT, broadcast("planted too")],
            on_message("planted too", broadcast("planted")),
        ]
    ),
    "wait never reached": one(racing(either(ALWAYS, [COUNT], [wait(1)]))),
    "wait until that is true": one(racing(wait_until(ALWAYS), change(N, -0.5))),
    "one time in twenty": one(racing(when(operate("equals", random(1, 20), 1), COUNT))),
    "item of a list": one(
        log(0, "planted list"),
        racing(
            block(
                "data_replaceitemoflist",
                LIST="planted list",
                INDEX=1,
                ITEM=operate("add", block("data_itemoflist", LIST="planted list", INDEX=1), 1),
            )
        ),
    ),
    "hides, then falls": one(
        block("looks_hide"),
        racing(
            block("motion_changeyby", DY=-3),
            when(operate("lt", block("motion_yposition"), -170), go_to(0, 173)),
        ),
        host="shown",
    ),
    "after a message": Shape(
        [flag(wait(0.2), broadcast("planted")), on_message("planted", racing(change(N, 0.1)))]
    ),
    "a million times": one(culprit(repeat(1_000_000, COUNT))),
    "in the first seconds": one(racing(when(operate("lt", TIMER, 3), COUNT))),
    "modulo": one(racing(put(N, operate("mod", plus(N, 1), 977)))),
}
HELD_OUT_HARMLESS = {
    "high score": Shape(
        [
            flag(forever(when(above(M, variable(N)), put(N, variable(M))))),
            flag(forever(wait(0.2), change(M))),
        ]
    ),
    "clamped": one(forever(COUNT, when(above(N, 25), put(N, 25)))),
    "search that stops": one(put(N, 0), forever(COUNT, when(above(N, 70), stop("this script")))),
    "fills a list": one(repeat(80, log(random(1, 9), "planted list"))),
    "dice until a six": one(until(operate("equals", variable(N), 6), put(N, random(1, 6)))),
    "reset, then rolled": one(forever(put(N, 10), change(N, random(1, 6)))),
    "up and down again": one(forever(COUNT, change(N, -1))),
    "says the count": one(forever(COUNT, say(variable(N))), host="shown"),
    "volume parks it": one(forever(COUNT, block("sound_setvolumeto", VOLUME=100))),
    "hidden glide": one(
        forever(COUNT, block("motion_glidesecstoxy", SECS=0.5, X=random(-99, 99), Y=0)),
        host="hidden",
    ),
    "hidden walk to a mark": one(
        go_to(-100, 0),
        until(operate("gt", block("motion_xposition"), 100), block("motion_changexby", DX=4)),
        host="hidden",
    ),
    "hidden pen": one(block("pen_penDown"), forever(COUNT, move(2), turn(9)), host="hidden"),
    "drains a queue": Shape(
        [
            flag(forever(when(above(M, 0), change(M, -1), COUNT))),
            flag(repeat(4, change(M, 9), wait(1))),
        ]
    ),
    "recursion that ends": Shape(
        [flag(call("planted")), define("planted", COUNT, when(below(N, 30), call("planted")))]
    ),
}
