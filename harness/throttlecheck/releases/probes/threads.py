"""Loops, broadcasts, clones, stopping and custom blocks."""

from typing import Any

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block, change, flag, forever, log, repeat, wait
from throttlecheck.authoring.projects import box, disc, sprite
from throttlecheck.inputs import Answer, Key, Mouse
from throttlecheck.releases.probes.probe import Probe, probe
from throttlecheck.releases.probes.scenario import (
    CLICKED,
    DELETE,
    TIMER,
    N,
    Scenarios,
    after,
    ask,
    say_for,
    until_done,
)

scenario = Scenarios()


@scenario("rule: loops and branches")
def _loops() -> Probe:
    conditions: list[Any] = [b.operate("lt", 1, 2), b.operate("gt", 1, 2), 0, "0", "a", "false", ""]
    branches = [
        block("control_if_else", CONDITION=each, SUBSTACK=[log("then")], SUBSTACK2=[log("else")])
        for each in conditions
    ]
    script = flag(
        *(repeat(times, log(times)) for times in (-1, 0, 0.4, 0.5, 2, 2.5, "a")),
        *branches,
        *(b.when(each, log("if")) for each in conditions),
        *(
            block("control_for_each", VARIABLE="n", VALUE=n, SUBSTACK=[log(N)])
            for n in (2.5, 0, "2")
        ),
        b.until(b.operate("gt", N, 4), change("n")),
        block("control_while", CONDITION=b.operate("gt", N, 2), SUBSTACK=[change("n", -1)]),
        block("control_all_at_once", SUBSTACK=[repeat(2, log("at once"))]),
        *(repeat(2), b.when(conditions[0]), repeat(2, repeat(2, log("inner")), log("outer"))),
        block("control_wait_until", CONDITION=b.operate("gt", TIMER, 0.5)),
        forever(block("control_incr_counter"), log(block("control_get_counter"))),
    )
    return probe(sprite("A", script), frames=17, rounds=3)


@scenario("rule: broadcasts")
def _broadcasts() -> Probe:
    sender = flag(
        *(b.broadcast("slow"), wait(0), b.broadcast("slow"), log("sent")),
        *(b.broadcast(name, True) for name in ("slow", "quick", "nobody", "parked", "mixed")),
        b.broadcast(b.operate("join", "QUI", "ck"), True),
        b.broadcast(b.operate("join", "no such", " message"), True),
        *(log(TIMER), b.broadcast("self")),
    )
    receivers = [
        b.on_message("slow", repeat(3, log("slow"), wait(0))),
        b.on_message("Quick", log("quick")),
        b.on_message("parked", say_for("say", "hm", 0.1), log("woke")),
        b.on_message("mixed", say_for("think", "hm", 0.1)),
        b.on_message("mixed", repeat(9, change("n"))),
    ]
    again = b.on_message("self", change("m"), b.broadcast("self"), log("after"), wait(0), log("no"))
    return probe(
        sprite("Stage", b.on_message("quick", log("stage"))),
        sprite("A", sender, again, b.on_message("quick", log("A"))),
        sprite("B", *receivers),
        frames=28,
        rounds=4,
    )


@scenario("rule: backdrops")
def _backdrops() -> Probe:
    def hat(name: str, *body: Node) -> list[Node]:
        return [block("event_whenbackdropswitchesto", BACKDROP=name), *body]

    names = "costume2", "costume1", "costume3"
    script = flag(
        *(block("looks_switchbackdropto", BACKDROP="costume2"), wait(0)),
        *(block("looks_switchbackdropto", BACKDROP=2), block("looks_nextbackdrop"), wait(0.1)),
        *(block("looks_switchbackdroptoandwait", BACKDROP=name) for name in names),
        log(TIMER),
        block("looks_switchbackdroptoandwait", BACKDROP=b.random(2, 3)),
    )
    return probe(
        sprite("Stage", script, costumes=[box(), disc(), box(9, 9)]),
        sprite("A", hat("costume2", repeat(3, log("two"), wait(0)))),
        sprite("B", hat("costume3", say_for("say", 3, 0.1)), hat("costume3", repeat(9, log(3)))),
        frames=32,
        rounds=4,
    )


@scenario("rule: clones")
def _clones() -> Probe:
    changes = (
        *(b.go_to(20, 30), b.turn(10), block("looks_setsizeto", SIZE=60), b.effect("whirl", 9)),
        *(block("motion_setrotationstyle", STYLE="left-right"), block("looks_nextcostume")),
        *(block("sound_seteffectto", EFFECT="PITCH", VALUE=30), block("pen_penDown")),
        *(block("sound_setvolumeto", VOLUME=40), block("pen_setPenSizeTo", SIZE=5)),
        *(block("sensing_setdragmode", DRAG_MODE="draggable"), b.put("own", 3), b.say("hi")),
    )
    cloned = b.as_clone(
        *(change("own"), log("x", "items"), b.move(9), block("pen_changePenSizeBy", SIZE=2)),
        *(b.move(9), block("sound_play", SOUND_MENU="hum"), b.say(b.variable("own")), wait(0)),
        b.when(b.operate("lt", b.variable("own"), 6), b.clone()),
        *(wait(0.1), DELETE, log("deleted")),
    )
    again = b.clone(), block("looks_hide"), b.clone(), block("pen_penUp"), b.clone(), DELETE
    return probe(
        sprite("Stage", flag(b.clone(), b.clone("Stage"), b.clone("nobody"), b.clone("B"))),
        sprite(
            "A",
            flag(*changes, *again, log("the original stays"), b.broadcast("all")),
            cloned,
            b.as_clone(forever(change("n"))),
            b.on_message("all", log(b.variable("own"))),
            [CLICKED, log("clicked")],
            costumes=[box(), disc()],
            sounds={"hum": 0.1},
            own={"own": 0, "items": [1]},
        ),
        sprite("Late", after(11, b.say("over the clones' bubbles"))),
        sprite(
            "B", b.as_clone(b.turn(5), log(block("sensing_of", PROPERTY="direction", OBJECT="B")))
        ),
        frames=14,
        script=[Mouse(4, (38, 27), True), Mouse(5, (38, 27), False)],
    )


@scenario("rule: stopping")
def _stopping() -> Probe:
    busy = flag(b.clone(), b.say("hi"), b.effect("ghost", 20), forever(change("n")))
    waiting = [flag(each, log("went on")) for each in (until_done("hum"), ask("q")[0], wait(9))]
    pitch = block("sound_seteffectto", EFFECT="PITCH", VALUE=30)
    return probe(
        sprite("Stage", after(2, b.stop("other scripts in stage")), flag(forever(change("s")))),
        sprite(
            "A",
            *waiting,
            flag(repeat(2, b.when(b.operate("lt", 1, 2), b.stop("this script"))), log("no")),
            after(3, b.stop("other scripts in sprite"), log("spared"), wait(0.1), b.stop("all")),
            sounds={"hum": 9},
        ),
        sprite(
            "B",
            busy,
            flag(pitch, *ask("second")),
            flag(until_done("hum"), log("no")),
            b.as_clone(b.say("clone"), forever(change("m"))),
            b.on_key("a", block("sound_play", SOUND_MENU="hum"), *ask("again"), b.clone()),
            sounds={"hum": 9},
        ),
        frames=14,
        rounds=3,
        script=[Key(10, "a", True), Answer(11, "yes")],
    )


@scenario("rule: stopping in the middle")
def _stopping_midway() -> Probe:
    def once(*body: Node) -> Node:
        return b.when(b.operate("lt", N, 3), *body)

    again = b.on_message("again", change("n"), once(b.broadcast("again"), b.stop("all")), log(N))
    return probe(
        sprite(
            "A",
            flag(b.broadcast("again")),
            again,
            b.on_key("a", repeat(2, b.stop("all")), log("no")),
        ),
        sprite(
            "Asker",
            b.on_key("b", *ask("alone")),
            b.on_key("c", b.stop("other scripts in sprite")),
            b.on_key("d", log(block("sensing_answer"))),
        ),
        sprite(
            "Sleeper",
            b.on_key("e", b.broadcast("sleep", True), log(b.variable("rounds"))),
            b.on_key("e", forever(change("rounds"))),
        ),
        sprite(
            "Waker",
            b.on_message("sleep", until_done("hum")),
            b.on_key("f", repeat(2), b.stop("other scripts in sprite")),
            sounds={"hum": 9},
        ),
        frames=10,
        script=[
            *(Key(frame, key, True) for frame, key in enumerate("abc de f", 2)),
            Answer(5, "x"),
        ],
    )


@scenario("rule: custom blocks")
def _custom_blocks() -> Probe:
    k, boolean = b.argument("k"), block("argument_reporter_boolean", VALUE="k")
    less = b.operate("subtract", k, 1)

    def counting(name: str, callee: str, warp: bool, depth: int = 0) -> list[Node]:
        body = b.call(callee, k=less)
        for _ in range(depth):
            body = b.when(b.operate("lt", 1, 2), body)
        body = b.when(b.operate("gt", k, 0), log(k), body)
        return b.define(name, body, log(boolean), parameters=["k"], warp=warp)

    volume = block("sound_setvolumeto", VOLUME=50)
    definitions = [
        *(counting(f"slow{depth}", f"slow{depth}", False, depth) for depth in (0, 3, 4, 5)),
        counting("quick", "quick", True),
        counting("outer", "slow0", True),
        b.define("stops", repeat(3, log("once"), b.stop("this script")), log("no")),
        b.define("bare", log(k), log(boolean)),
        b.define("nested", b.call("bare"), log(k), parameters=["k"]),
        b.define("long", repeat(30, change("n")), warp=True),
        b.define("waits", wait(0.05), repeat(2, log("after")), warp=True),
        b.define("parks", volume, repeat(2, log("woke")), repeat(2, volume), warp=True),
    ]
    calls = flag(
        *(b.call(name, k=3) for name in ("slow0", "slow3", "slow4", "slow5", "outer", "nested")),
        *(b.call("quick", k=25), log(k), log(boolean)),
        *(b.call(name) for name in ("stops", "missing", "long", "waits", "parks")),
        repeat(2, volume, log("loop")),
        b.when(b.operate("lt", 1, 2), volume),
        log("end"),
    )
    ticks = sprite("B", flag(forever(change("rounds"), log("-"))))
    return probe(sprite("A", calls, *definitions), ticks, frames=22, rounds=5, warp_budget=12)


@scenario("rule: the last turn after stop all")
def _last_turn() -> Probe:
    front = block("looks_gotofrontback", FRONT_BACK="front")
    acts = b.move(9), front, b.say("gone"), b.clone(), block("pen_stamp"), log("ran"), DELETE
    return probe(
        sprite("A", flag(b.clone(), wait(0), wait(0), b.stop("all")), b.as_clone(wait(0), *acts)),
        sprite("B", flag(b.clone(), wait(0), b.stop("all")), b.as_clone(forever(*acts[:-1]))),
        frames=5,
    )
