"""Races to plant in real games, and scripts that look like races and are none.

Each is a list of sprites from the back, so the last starts first. The hats of the scripts that race
are marked.
"""

from loop_shapes import HIDE, M, N, above, below, culprit, plus, wait_until
from throttlecheck.authoring.blocks import (
    as_clone,
    block,
    broadcast,
    change,
    clone,
    flag,
    forever,
    go_to,
    log,
    move,
    on_key,
    on_message,
    operate,
    put,
    random,
    repeat,
    touching,
    variable,
    wait,
    when,
)
from throttlecheck.authoring.projects import disc, sprite

K, LIST, GO, NEXT = "planted k", "planted list", "planted go", "planted next"
PICK = random(1, 10**6)
TO_FRONT = block("looks_gotofrontback", FRONT_BACK="front")
HOSTED = "in a game's sprite"
"""In a name, it says that the first sprite's scripts go there."""


def sprites(*scripts_of_each):
    return [
        sprite(f"Planted {letter}", *scripts, costumes=[disc(8)], visible=False)
        for letter, scripts in zip("ABCD", scripts_of_each, strict=False)
    ]


def racer(script):
    return [culprit(script[0]), *script[1:]]


def pair(first, second, *others):
    return sprites([racer(first)], [racer(second)], *others)


def equals(name, value):
    return operate("equals", variable(name), value)


def on_timer(*body):
    return [block("event_whengreaterthan", WHENGREATERTHANMENU="TIMER", VALUE=0.2), *body]


def x_of(letter):
    return block("sensing_of", PROPERTY="x position", OBJECT=f"Planted {letter}")


SENDER = [flag(wait(0.2), broadcast(GO))]
RACES = {
    "two writes": pair(flag(put(N, 1)), flag(put(N, 2))),
    f"two writes, {HOSTED}": pair(flag(put(N, 1)), flag(put(N, 2))),
    f"a read before the first write, {HOSTED}": pair(flag(put(N, 5)), flag(put(M, variable(N)))),
    f"a reset loses a count, {HOSTED}": pair(flag(put(N, 0)), flag(repeat(5, change(N)))),
    "a test of a stale flag": pair(flag(when(below(N, 1), change(M))), flag(put(N, 1))),
    "adding and doubling": pair(flag(change(N, 3)), flag(put(N, plus(N, variable(N))))),
    "two items": pair(flag(log("a", LIST)), flag(log("b", LIST))),
    "a list is emptied": pair(flag(block("data_deletealloflist", LIST=LIST)), flag(log(1, LIST))),
    "two picks for one variable": pair(flag(put(N, PICK)), flag(put(N, PICK))),
    "after equal waits": pair(flag(wait(0.3), put(N, 1)), flag(wait(0.3), put(N, 2))),
    "two receivers": pair(on_message(GO, put(N, 1)), on_message(GO, put(N, 2)), SENDER),
    "two senders": pair(
        flag(broadcast(GO)),
        flag(broadcast(NEXT)),
        [on_message(GO, put(N, 1)), on_message(NEXT, put(N, 2))],
    ),
    "two keys' hats": pair(on_key("q", put(N, 1)), on_key("q", put(N, 2))),
    "two timers": pair(on_timer(put(N, 1)), on_timer(put(N, 2))),
    "a sprite is not placed yet": pair(flag(go_to(90, 0)), flag(go_to(x_of("A"), 40))),
    "a follower lags": pair(flag(forever(move(0.01))), flag(forever(put(M, x_of("A"))))),
    "a clone of a sprite that is not placed yet": pair(
        flag(go_to(90, 0)), flag(clone("Planted A"))
    ),
    "two clones' scripts": sprites(
        [racer(flag(clone())), as_clone(put(N, 1))], [racer(flag(clone())), as_clone(put(N, 2))]
    ),
    "among harmless scripts": sprites(
        [flag(change(M)), racer(flag(put(N, 1))), flag(put(K, PICK)), on_message(GO, change(M))],
        [flag(wait(0.1), broadcast(GO)), flag(change(M)), racer(flag(put(N, 2))), flag(HIDE)],
    ),
    # Neither the saved order nor its reverse shows this one.
    "a chain of three": sprites(
        [racer(flag(when(equals(N, 1), put(N, 2))))],
        [racer(flag(when(equals(N, 2), put(M, 1))))],
        [racer(flag(put(K, 1), put(N, 1)))],
        [flag(wait(0.3), put(N, 0))],
    ),
}
LOOK_ALIKES = {
    "two counts": sprites([flag(repeat(5, change(N)))], [flag(repeat(3, change(N, 2)))]),
    f"two counts, {HOSTED}": sprites([flag(change(N))], [flag(change(N, 2))]),
    f"one value twice, {HOSTED}": sprites([flag(put(N, 7))], [flag(put(N, 7))]),
    f"a wait comes first, {HOSTED}": sprites([flag(put(N, 1))], [flag(wait(0.1), put(N, 2))]),
    "only readers": sprites([flag(put(M, plus(N, 1)))], [flag(put(K, plus(N, 2)))]),
    "a message comes after the write": sprites(
        [flag(put(N, 5), broadcast(GO))], [on_message(GO, put(M, variable(N)))]
    ),
    "a message comes before the write": sprites(
        [flag(broadcast(GO)), on_message(GO, put(M, variable(N)))], [flag(put(N, 5))]
    ),
    "one message waits for another": sprites(
        [on_message(GO, put(N, 1))],
        [on_message(NEXT, put(N, 2))],
        [flag(broadcast(GO, and_wait=True), broadcast(NEXT))],
    ),
    "a handshake": sprites([flag(put(N, 1))], [flag(wait_until(above(N, 0)), put(N, 2))]),
    "a race that is overwritten": sprites(
        [flag(put(N, 1), wait(0.3), put(N, 3))], [flag(put(N, 2))]
    ),
    "the larger of two": sprites(*([flag(when(below(N, at), put(N, at)))] for at in (3, 8))),
    "two scripts of one sprite": sprites([flag(put(N, 1)), flag(put(N, 2))], [flag(change(M))]),
    "variables of their own": [
        sprite(f"Planted {letter}", flag(put(N, letter)), own={N: 0}, visible=False)
        for letter in "AB"
    ],
    "a pick each": sprites([flag(put(N, PICK))], [flag(put(M, PICK))]),
    "picks in loops": sprites([flag(forever(put(N, PICK)))], [flag(repeat(9, change(M, PICK)))]),
    "clones that pick": sprites(
        *[[flag(repeat(3, clone())), as_clone(go_to(random(0, 99), 0))]] * 2
    ),
    "the layer is set first": sprites(
        [flag(TO_FRONT), on_message(GO, put(N, 1))], [on_message(GO, put(N, 2))], SENDER
    ),
    "other items of one list": sprites(
        *(
            [on_message(GO, block("data_replaceitemoflist", LIST=LIST, INDEX=at, ITEM=at))]
            for at in (1, 2)
        ),
        [flag(log(0, LIST), log(0, LIST), broadcast(GO))],
    ),
    "a touch after both are placed": sprites(
        [flag(go_to(0, 0))], [flag(go_to(0, 0), wait(0.1), when(touching("Planted A"), change(N)))]
    ),
    "a follower of a sprite that stops": sprites(
        [flag(repeat(5, move(3)))], [flag(forever(put(M, x_of("A"))))]
    ),
}
