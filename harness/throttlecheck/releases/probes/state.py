"""Bubbles, layers, the stage, data and the limits."""

from typing import Any

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block, change, flag, log, repeat, wait
from throttlecheck.authoring.projects import assemble, box, disc, pack, sprite
from throttlecheck.authoring.vocabulary import MENUS
from throttlecheck.inputs import Key
from throttlecheck.releases.probes.probe import Probe, probe
from throttlecheck.releases.probes.scenario import DELETE, TIMER, N, Scenarios, after, say_for

scenario = Scenarios()


@scenario("rule: bubbles and layers")
def _bubbles_and_layers() -> Probe:
    def layers(way: str, count: float) -> Node:
        return block("looks_goforwardbackwardlayers", FORWARD_BACKWARD=way, NUM=count)

    def end(which: str) -> Node:
        return block("looks_gotofrontback", FRONT_BACK=which)

    numbers = (b.say(b.operate("divide", 1, by)) for by in (3, -3, 100, 101, 0, 0.25))
    steps = (
        *(block("looks_hide"), b.say("unseen"), *[block("looks_show")] * 2, b.move(5), b.say("")),
        *(layers("forward", 1), layers("backward", 2), end("front"), end("back"), b.clone()),
        *(layers("forward", 9), layers("backward", 9), b.say("x" * 331), *numbers),
        *(b.effect("WHIRL", 90), block("looks_cleargraphiceffects"), b.turn(9)),
    )
    script = flag(*(each for step in steps for each in (step, b.broadcast("order"), wait(0))))
    timed = flag(*(say_for(kind, kind, 0.1) for kind in ("say", "think") * 2))
    overrides = after(2, b.say("new"), wait(0.15), block("looks_think", MESSAGE="newer"))
    return probe(
        sprite("Stage", flag(b.say("stage"), end("front"), layers("forward", 1))),
        sprite("A", script, b.on_message("order", log("A"))),
        sprite("B", timed, overrides, b.on_message("order", log("B")), x=200),
        sprite("C", b.on_message("order", log("C"))),
        frames=len(steps) + 1,
    )


@scenario("rule: the stage is no sprite")
def _stage() -> Probe:
    script = flag(
        *(b.move(9), b.turn(9), b.go_to(9, 9), block("looks_setsizeto", SIZE=50), b.bounce()),
        *(block("looks_hide"), b.effect("color", 9), block("looks_nextcostume"), wait(0)),
        block("sensing_setdragmode", DRAG_MODE="draggable"),
        *(log(block("sensing_distanceto", DISTANCETOMENU=name)) for name in ("_mouse_", "A")),
        log(block("sensing_of", PROPERTY="x position", OBJECT="Stage")),
    )
    return probe(sprite("Stage", script, costumes=[box(), disc()], volume=70), sprite("A", x=5))


@scenario("rule: variables, lists and monitors")
def _data() -> Probe:
    contents = log(block("data_listcontents", LIST="letters"))
    script = flag(
        *(log("a", "letters"), log("b", "letters"), contents, log(1, "letters"), contents),
        *(log(b.operate("add", 1, 1), "letters"), contents, log("cd", "letters"), contents),
        *(change("undeclared"), log("x", "unlisted"), b.put("by name", 4), change("shadowed")),
        change("shadowed", 5),
        *(block("data_hidevariable", VARIABLE="n"), block("data_showlist", LIST="log"), wait(0)),
        *(block("data_showvariable", VARIABLE="n"), block("data_hidelist", LIST="log"), wait(0)),
        *(b.clone(), block("data_hidevariable", VARIABLE="n")),
    )
    monitors = [
        {"id": f"{kind} {name}", "opcode": opcode, "params": {kind: name}, "visible": name == "n"}
        | {"mode": "default", "spriteName": None, "value": 0, "x": 0, "y": 0}
        for kind, name, opcode in (
            ("VARIABLE", "n", "data_variable"),
            ("LIST", "log", "data_listcontents"),
        )
    ]
    document, assets = assemble(
        sprite("Stage", own={"shadowed": 10}),
        sprite("A", script, b.as_clone(change("undeclared")), own={"shadowed": 20}),
        monitors=monitors,
    )
    stage, actor = document["targets"]
    # Its id names the stage's variable, and its name the sprite's.
    last = [each for each in actor["blocks"].values() if "shadowed" in str(each["fields"])][-1]
    last["fields"]["VARIABLE"][1] = "VARIABLE shadowed"
    del stage["variables"]["VARIABLE undeclared"], stage["lists"]["LIST unlisted"]
    stage["variables"]["another id"] = stage["variables"].pop("VARIABLE by name")
    stage["lists"]["one more id"] = stage["lists"].pop("LIST letters")
    return probe(frames=5)._replace(content=pack(document, assets))


@scenario("limit: 300 clones")
def _clone_limit() -> Probe:
    fill = b.define("fill", repeat(305, b.clone()), warp=True)
    fewer = b.as_clone(change("n"), b.when(b.operate("lt", N, 4), DELETE))
    script = flag(b.call("fill"), wait(0), b.call("fill"), wait(0), b.stop("all"))
    actor = sprite("A", script, fill, fewer, b.on_key("a", b.call("fill")), visible=False)
    return probe(actor, script=[Key(4, "a", True)])


@scenario("limit: 200,000 items in a list")
def _list_limit() -> Probe:
    def insert(position: Any) -> tuple[Node, ...]:
        ends = (log(block("data_itemoflist", INDEX=at, LIST="big")) for at in (1, 199_999, "last"))
        length = log(block("data_lengthoflist", LIST="big"))
        return block("data_insertatlist", ITEM=position, INDEX=position, LIST="big"), length, *ends

    tens = [log(0, "big")] * 10
    fill = repeat(19_999, *tens), *tens[1:], *insert(1), *tens, *insert(1), *insert(200_000)
    body = *fill, *insert(200_001)
    after = log(0, "big"), *insert(1), block("data_deletealloflist", LIST="big")
    actor = sprite("A", flag(b.call("fill"), *after), b.define("fill", *body, warp=True))
    return probe(actor, frames=1, warp_budget=10**6)


@scenario("limit: tempo, beats and a minute of time")
def _music() -> Probe:
    script = flag(
        *(block("music_setTempo", TEMPO=9999), block("music_restForBeats", BEATS=1), log(TIMER)),
        *(block("music_playNoteForBeats", NOTE=60, BEATS=999), log(TIMER)),
    )
    dates = (log(block("sensing_current", CURRENTMENU=part)) for part in MENUS["CURRENTMENU"])
    return probe(sprite("A", script, flag(wait(62), *dates)), frames=1900, rounds=1)
