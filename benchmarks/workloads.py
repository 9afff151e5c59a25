"""Projects that each stress one thing. Those in `WARP` leave a figure in the variable `result`."""

from collections.abc import Callable
from typing import Any

from throttlecheck.authoring.blocks import (
    Node,
    argument,
    as_clone,
    block,
    bounce,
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
    operate,
    put,
    random,
    repeat,
    touching,
    touching_color,
    turn,
    until,
    variable,
    when,
)
from throttlecheck.authoring.projects import box, disc, drawing, project, sprite

HERE, NEXT, RESULT = variable("i"), operate("add", variable("i"), 1), variable("result")


def item(position: Any) -> Node:
    return block("data_itemoflist", INDEX=position, LIST="log")


def replace(position: Any, value: Any) -> Node:
    return block("data_replaceitemoflist", INDEX=position, LIST="log", ITEM=value)


def in_warp(*body: Node, beside: tuple[list[Node], ...] = ()) -> bytes:
    return project(sprite("A", flag(call("work")), define("work", *body, warp=True), *beside))


def sorting(length: int = 2500) -> bytes:
    """Bubble sort."""
    swap = put("held", item(HERE)), replace(HERE, item(NEXT)), replace(NEXT, variable("held"))
    return in_warp(
        repeat(length, change("i"), log(operate("mod", operate("multiply", HERE, 7919), 10007))),
        put("left", length),
        repeat(
            length - 1,
            change("left", -1),
            put("i", 1),
            repeat(
                variable("left"), when(operate("gt", item(HERE), item(NEXT)), *swap), change("i")
            ),
        ),
        put("result", item(length // 2)),
    )


def recursion(depth: int = 30) -> bytes:
    """Fibonacci numbers, the slow way."""
    n = argument("n")
    smaller = [call("fibonacci", n=operate("subtract", n, step)) for step in (1, 2)]
    choice = block(
        "control_if_else",
        CONDITION=operate("lt", n, 2),
        SUBSTACK=[change("result", n)],
        SUBSTACK2=smaller,
    )
    fibonacci = define("fibonacci", choice, parameters=["n"], warp=True)
    return in_warp(call("fibonacci", n=depth), beside=(fibonacci,))


def strings(passes: int = 50_000) -> bytes:
    """Reverses a sentence letter by letter, and counts one letter."""
    sentence = "the quick brown fox jumps over the lazy dog"
    letter = block("operator_letter_of", LETTER=HERE, STRING=variable("text"))
    return in_warp(
        put("text", sentence),
        repeat(
            passes,
            put("i", 0),
            put("reversed", ""),
            repeat(
                block("operator_length", STRING=variable("text")),
                change("i"),
                put("reversed", operate("join", letter, variable("reversed"))),
                when(operate("equals", letter, "o"), change("result")),
            ),
            put("text", variable("reversed")),
        ),
    )


def lists(length: int = 100_000, passes: int = 6) -> bytes:
    """The sieve of Eratosthenes."""
    strike = until(
        operate("gt", variable("j"), length), replace(variable("j"), 0), change("j", HERE)
    )
    prime = change("result"), put("j", operate("multiply", HERE, HERE)), strike
    return in_warp(
        repeat(
            passes,
            block("data_deletealloflist", LIST="log"),
            repeat(length, log(1)),
            put("i", 1),
            repeat(length - 1, change("i"), when(operate("equals", item(HERE), 1), *prime)),
        )
    )


WARP: tuple[Callable[[], bytes], ...] = (sorting, recursion, strings, lists)
LONG_WARP = {sorting: (23_000,), recursion: (40,), strings: (1_150_000,), lists: (200_000, 480)}
"""The sizes at which TurboWarp takes about a second."""


def touching_clones() -> bytes:
    """300 balls that each ask, in every frame, whether they touch another."""
    wander = forever(move(3), bounce(), when(touching("Ball"), turn(37), change("touches")))
    place = go_to(random(-220, 220), random(-160, 160)), turn(random(1, 360))
    return project(
        sprite(
            "Ball",
            flag(call("fill")),
            define("fill", repeat(300, clone()), warp=True),
            as_clone(*place, wander),
            costumes=[disc(14)],
        )
    )


def platformer() -> bytes:
    """A runner that finds the ground by its colour, and climbs out of it a pixel at a time."""
    ground = "#227722"
    hills = f'<path d="M0 300 L120 270 L240 310 L360 250 L480 300 V360 H0Z" fill="{ground}"/>'
    sky = '<rect width="480" height="360" fill="#aaddff"/>'

    def step(key: str, across: int) -> Node:
        return when(key_pressed(key), block("motion_changexby", DX=across))

    climb = until(
        block("operator_not", OPERAND=touching_color(ground)), block("motion_changeyby", DY=1)
    )
    land = call("climb"), put("rise", 0), when(key_pressed("space"), put("rise", 12))
    physics = forever(
        change("rise", -1),
        block("motion_changeyby", DY=variable("rise")),
        when(touching_color(ground), *land),
        step("left arrow", -5),
        step("right arrow", 5),
        when(touching_color("#ff0000"), go_to(0, 0)),
    )
    return project(
        sprite("Stage", costumes=[drawing(480, 360, sky + hills)]),
        sprite("Runner", flag(physics), define("climb", climb, warp=True), costumes=[box(24, 36)]),
    )


def long_script(blocks: int) -> bytes:
    return project(sprite("A", flag(*(change(f"v{each % 20}", each) for each in range(blocks)))))
