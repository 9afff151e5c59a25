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
    key_pressed,
    log,
    move,
    on_key,
    on_message,
    operate,
    put,
    random,
    repeat,
    say,
    stop,
    touching,
    turn,
    until,
    variable,
    wait,
    when,
)

MARK = "AT_FAULT"
N, M = "planted n", "planted m"
COUNT, TIMER = change(N), block("sensing_timer")
SHOW, HIDE, X = block("looks_show"), block("looks_hide"), block("motion_xposition")
FACE_RIGHT = block("motion_pointindirection", DIRECTION=90)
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


def then_shown(*blocks, host="hidden"):
    """Hidden motion is a fault only if it reaches the player."""
    return Shape([flag(*blocks), flag(wait(1.1), SHOW)], host)


def walk(pixels):
    return block("motion_changexby", DX=pixels)


BORROWING = {
    "counter": one(put(N, 0), racing(COUNT)),
    "sum": one(racing(put(N, plus(N, 2)))),
    "own variable": one(racing(COUNT), host="shown", own=True),
    "list": one(racing(log(TIMER, "planted list"))),
    "hidden walk": then_shown(racing(move(3), bounce())),
    "hidden drift to the edge": then_shown(racing(walk(2))),
    "hidden turn": then_shown(racing(turn(7))),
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
    "hidden patrol": then_shown(racing(repeat(50, move(2)), repeat(50, move(-2)))),
    "hidden walk that is read": Shape(
        [flag(racing(move(3), bounce())), flag(forever(put(M, X)))], "hidden"
    ),
    "late entrance": one(culprit(until(operate("gt", X, 50), walk(0.5))), SHOW, host="hidden"),
    "countdown": one(
        put(N, 90), culprit(until(below(N, 1), change(N, -1))), say("Go"), host="shown"
    ),
    "empty loop as a delay": one(culprit(repeat(100)), SHOW, host="hidden"),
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
    "walk that never shows": one(forever(move(3), bounce()), host="hidden"),
    "turn that never shows": one(forever(turn(7)), host="hidden"),
    "hidden speed": one(forever(change(N, -0.1), walk(variable(N))), host="hidden"),
    "walk put back before it shows": Shape(
        [
            flag(forever(move(3), bounce())),
            flag(wait(1.1), stop("other scripts in sprite"), go_to(0, 0), FACE_RIGHT, SHOW),
        ],
        "hidden",
    ),
    "brief entrance": one(until(operate("gt", X, 50), walk(5)), SHOW, host="hidden"),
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
    "hides, then falls": then_shown(
        HIDE,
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

LEVEL, WALL = operate("equals", variable("planted level"), 7), touching("Planted wall")
BOTH_KEYS = operate("and", key_pressed("7"), key_pressed("8"))
GUARDED = {
    "key": one(racing(when(key_pressed("7"), COUNT))),
    "two keys": one(racing(when(BOTH_KEYS, COUNT))),
    "started by a key": Shape([on_key("7", racing(when(key_pressed("8"), COUNT)))]),
    "touch": one(racing(when(WALL, change(N, -1))), host="shown"),
    "touch and key": one(racing(when(operate("and", WALL, key_pressed("7")), COUNT)), host="shown"),
    "level": one(racing(when(LEVEL, COUNT))),
    "after waiting for a level": one(wait_until(LEVEL), racing(COUNT)),
    "level's message": Shape(
        [flag(wait_until(LEVEL), broadcast("planted")), on_message("planted", racing(COUNT))]
    ),
    "else": one(racing(either(block("operator_not", OPERAND=LEVEL), [put(M, 1)], [COUNT]))),
    "beside a write that runs": one(racing(when(below(M, 5), change(M)), when(LEVEL, COUNT))),
    "beside a write of the same value": one(racing(when(below(N, 5), COUNT), when(LEVEL, COUNT))),
    "beside a move": one(racing(when(key_pressed("7"), move(1)), when(WALL, COUNT)), host="shown"),
    "beside a wait": one(racing(when(key_pressed("7"), wait(1)), when(LEVEL, COUNT))),
    "in a custom block": Shape(
        [flag(racing(call("planted"))), define("planted", when(LEVEL, COUNT))]
    ),
    "in a receiver": Shape(
        [flag(racing(when(LEVEL, broadcast("planted", True)))), on_message("planted", COUNT)]
    ),
    "in a clone": Shape([flag(clone()), as_clone(racing(when(LEVEL, COUNT)))], "hidden", own=True),
    "list": one(racing(when(WALL, log(1, "planted list"))), host="shown"),
    "adds the level": one(racing(change(N, variable("planted level")))),
    "entrance at a level": one(
        wait_until(LEVEL), culprit(until(operate("gt", X, 50), walk(0.5))), SHOW, host="hidden"
    ),
    "patrol that shows at a level": Shape(
        [flag(racing(move(3), bounce())), flag(wait_until(LEVEL), SHOW)], "hidden"
    ),
}
"""Faulty loops whose write needs a key, a touch or a level that a play may never get to."""

NEED_A_PACER = [
    BORROWING[name]
    for name in ("hidden drift to the edge", "late entrance", "countdown", "empty loop as a delay")
]
"""These end at once in a game whose sprites are still, and so borrow nothing there."""
