"""What takes more than one block: threads, clones, custom blocks, input, time and the limits."""

from collections.abc import Callable
from typing import Any

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block, change, flag, forever, log, repeat, wait
from throttlecheck.authoring.projects import assemble, box, disc, pack, sprite
from throttlecheck.authoring.vocabulary import MENUS
from throttlecheck.inputs import NAMED_KEYS, Answer, Button, Input, Key, Mouse, Slider, Wheel
from throttlecheck.releases.probes.probe import Probe, probe

_DELETE = block("control_delete_this_clone")
_TIMER = block("sensing_timer")
_CLICKED = block("event_whenthisspriteclicked")
_N = b.variable("n")
_SCENARIOS: dict[str, Callable[[], Probe]] = {}


def _scenario(name: str) -> Callable[[Callable[[], Probe]], Callable[[], Probe]]:
    return lambda build: _SCENARIOS.setdefault(name, build)


def _after(frames: int, *body: Node) -> list[Node]:
    return flag(wait(frames / 30 - 0.01), *body)


def _until_done(sound: Any) -> Node:
    return block("sound_playuntildone", SOUND_MENU=sound)


def _ask(question: Any) -> tuple[Node, Node]:
    return block("sensing_askandwait", QUESTION=question), log(block("sensing_answer"))


def _say_for(kind: str, message: Any, seconds: float) -> Node:
    return block(f"looks_{kind}forsecs", MESSAGE=message, SECS=seconds)


@_scenario("rule: loops and branches")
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
            block("control_for_each", VARIABLE="n", VALUE=n, SUBSTACK=[log(_N)])
            for n in (2.5, 0, "2")
        ),
        b.until(b.operate("gt", _N, 4), change("n")),
        block("control_while", CONDITION=b.operate("gt", _N, 2), SUBSTACK=[change("n", -1)]),
        block("control_all_at_once", SUBSTACK=[repeat(2, log("at once"))]),
        *(repeat(2), b.when(conditions[0]), repeat(2, repeat(2, log("inner")), log("outer"))),
        block("control_wait_until", CONDITION=b.operate("gt", _TIMER, 0.5)),
        forever(block("control_incr_counter"), log(block("control_get_counter"))),
    )
    return probe(sprite("A", script), frames=17, rounds=3)


@_scenario("rule: broadcasts")
def _broadcasts() -> Probe:
    sender = flag(
        *(b.broadcast("slow"), wait(0), b.broadcast("slow"), log("sent")),
        *(b.broadcast(name, True) for name in ("slow", "quick", "nobody", "parked", "mixed")),
        b.broadcast(b.operate("join", "QUI", "ck"), True),
        b.broadcast(b.operate("join", "no such", " message"), True),
        *(log(_TIMER), b.broadcast("self")),
    )
    receivers = [
        b.on_message("slow", repeat(3, log("slow"), wait(0))),
        b.on_message("Quick", log("quick")),
        b.on_message("parked", _say_for("say", "hm", 0.1), log("woke")),
        b.on_message("mixed", _say_for("think", "hm", 0.1)),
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


@_scenario("rule: backdrops")
def _backdrops() -> Probe:
    def hat(name: str, *body: Node) -> list[Node]:
        return [block("event_whenbackdropswitchesto", BACKDROP=name), *body]

    names = "costume2", "costume1", "costume3"
    script = flag(
        *(block("looks_switchbackdropto", BACKDROP="costume2"), wait(0)),
        *(block("looks_switchbackdropto", BACKDROP=2), block("looks_nextbackdrop"), wait(0.1)),
        *(block("looks_switchbackdroptoandwait", BACKDROP=name) for name in names),
        log(_TIMER),
    )
    return probe(
        sprite("Stage", script, costumes=[box(), disc(), box(9, 9)]),
        sprite("A", hat("costume2", repeat(3, log("two"), wait(0)))),
        sprite("B", hat("costume3", _say_for("say", 3, 0.1)), hat("costume3", repeat(9, log(3)))),
        frames=22,
        rounds=4,
    )


@_scenario("rule: clones")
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
        *(wait(0.1), _DELETE, log("deleted")),
    )
    again = b.clone(), block("looks_hide"), b.clone(), block("pen_penUp"), b.clone(), _DELETE
    return probe(
        sprite("Stage", flag(b.clone(), b.clone("Stage"), b.clone("nobody"), b.clone("B"))),
        sprite(
            "A",
            flag(*changes, *again, log("the original stays"), b.broadcast("all")),
            cloned,
            b.as_clone(forever(change("n"))),
            b.on_message("all", log(b.variable("own"))),
            [_CLICKED, log("clicked")],
            costumes=[box(), disc()],
            sounds={"hum": 0.1},
            own={"own": 0, "items": [1]},
        ),
        sprite(
            "B", b.as_clone(b.turn(5), log(block("sensing_of", PROPERTY="direction", OBJECT="B")))
        ),
        frames=14,
        script=[Mouse(4, (38, 27), True), Mouse(5, (38, 27), False)],
    )


@_scenario("rule: stopping")
def _stopping() -> Probe:
    busy = flag(b.clone(), b.say("hi"), b.effect("ghost", 20), forever(change("n")))
    waiting = [flag(each, log("went on")) for each in (_until_done("hum"), _ask("q")[0], wait(9))]
    pitch = block("sound_seteffectto", EFFECT="PITCH", VALUE=30)
    return probe(
        sprite("Stage", _after(2, b.stop("other scripts in stage")), flag(forever(change("s")))),
        sprite(
            "A",
            *waiting,
            flag(repeat(2, b.when(b.operate("lt", 1, 2), b.stop("this script"))), log("no")),
            _after(3, b.stop("other scripts in sprite"), log("spared"), wait(0.1), b.stop("all")),
            sounds={"hum": 9},
        ),
        sprite(
            "B",
            busy,
            flag(pitch, *_ask("second")),
            flag(_until_done("hum"), log("no")),
            b.as_clone(b.say("clone"), forever(change("m"))),
            b.on_key("a", block("sound_play", SOUND_MENU="hum"), *_ask("again"), b.clone()),
            sounds={"hum": 9},
        ),
        frames=14,
        rounds=3,
        script=[Key(10, "a", True), Answer(11, "yes")],
    )


@_scenario("rule: stopping in the middle")
def _stopping_midway() -> Probe:
    def once(*body: Node) -> Node:
        return b.when(b.operate("lt", _N, 3), *body)

    again = b.on_message("again", change("n"), once(b.broadcast("again"), b.stop("all")), log(_N))
    return probe(
        sprite(
            "A", flag(b.broadcast("again")), again, b.on_key("a", repeat(2, b.stop("all")), log("no"))
        ),
        sprite(
            "Asker",
            b.on_key("b", *_ask("alone")),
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
            b.on_message("sleep", _until_done("hum")),
            b.on_key("f", repeat(2), b.stop("other scripts in sprite")),
            sounds={"hum": 9},
        ),
        frames=10,
        script=[
            *(Key(frame, key, True) for frame, key in enumerate("abc de f", 2)),
            Answer(5, "x"),
        ],
    )


@_scenario("rule: custom blocks")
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


@_scenario("rule: time")
def _time() -> Probe:
    dates = block("sensing_dayssince2000"), block("sensing_current", CURRENTMENU="SECOND"), _TIMER
    slow = (
        block("motion_glidesecstoxy", SECS=0.1, X=b.random(-99, 99), Y=9),
        block("music_playDrumForBeats", DRUM=1, BEATS=0.1),
        block("text2speech_speakAndWait", WORDS="a"),
        _say_for("say", "hm", 0.099),
        wait(0.1),
    )
    actors = (sprite(each.opcode, flag(repeat(3, each, *map(log, dates)))) for each in slow)
    return probe(*actors, frames=20)


@_scenario("rule: dragging, sliders and the wheel")
def _dragging() -> Probe:
    moves = [Mouse(frame, (20 * frame - 40, 0)) for frame in (3, 4, 5)]
    script: list[Input] = [Mouse(2, (0, 0), True), *moves, Mouse(6, (60, 0), False)]
    script += Mouse(7, (40, 0), True), Mouse(21, (41, 1)), Mouse(22, (41, 1), False)
    script += Wheel(3, -1), Wheel(4, 0), Wheel(5, 2), Key(1, "b", True, repeat=True)
    script += Slider(4, "n", 7.4), Mouse(23, (-150, 148), True), Mouse(24, (-200, 0), False)
    script += Button(25, "stop"), Button(26, "flag")
    stays = flag(block("pen_penDown"), forever(block("motion_changeyby", DY=-0.5)))
    keys = (b.on_key(key, log(key)) for key in ("up arrow", "down arrow", "any"))
    monitor: dict[str, Any] = {
        "id": "VARIABLE n",
        "opcode": "data_variable",
        "params": {"VARIABLE": "n"},
    }
    monitor |= {"mode": "slider", "visible": True, "x": 5, "y": 5, "value": 0, "spriteName": None}
    document, assets = assemble(
        sprite("A", stays, [_CLICKED, log("clicked")], draggable=True),
        sprite("B", flag(forever(log(b.touching("A")), log(_N))), *keys, costumes=[box(200, 9)]),
        monitors=[monitor],
    )
    return probe(frames=28, script=script)._replace(content=pack(document, assets))


@_scenario("rule: questions")
def _questions() -> Probe:
    return probe(
        sprite("Stage", flag(*_ask("stage"))),
        sprite("Hidden", flag(*_ask("hidden")), visible=False),
        sprite("Stopped", flag(*_ask("never")), _after(2, b.stop("other scripts in sprite"))),
        sprite("A", flag(log(block("sensing_answer")), *_ask(1.5), *_ask("two"), b.clone())),
        sprite(
            "B", _after(9, b.clone()), b.as_clone(*_ask("gone")), b.as_clone(wait(0.1), _DELETE)
        ),
        frames=16,
        script=[Answer(frame, f"a{frame}") for frame in (3, 4, 6, 7, 15)],
    )


@_scenario("rule: keys and clicks")
def _keys_and_clicks() -> Probe:
    keys = (*NAMED_KEYS, "a", "1", "any")
    script: list[Input] = [
        Key(frame + lag, key, not lag) for frame, key in enumerate(keys[:-1], 1) for lag in (0, 2)
    ]
    script += Key(12, "A", True), Key(13, "a", True)
    for frame, x in enumerate((-100, -100, 0, 100, 200, 300, 0), 1):
        script += Mouse(2 * frame, (x, 3), True), Mouse(2 * frame + 1, (x, 3), False)
    mouse = (log(block(f"sensing_mouse{part}")) for part in ("x", "y", "down"))
    slowly = repeat(4, change("n"), wait(0))
    stage_clicked = block("event_whenstageclicked")
    drag_mode = block("sensing_setdragmode", DRAG_MODE="not draggable")
    return probe(
        sprite("Stage", [stage_clicked, log("stage"), slowly], flag(forever(*mouse, wait(0)))),
        sprite("Keys", *(b.on_key(key, log(key), slowly) for key in keys), visible=False),
        sprite("A", [_CLICKED, log("A"), slowly], x=-100),
        sprite("Draggable", [_CLICKED, log(block("sensing_mousedown")), drag_mode], draggable=True),
        sprite("Ghost", flag(b.effect("ghost", 100)), [_CLICKED, log("ghost")], x=100),
        frames=18,
        script=script,
    )


@_scenario("rule: hats that test")
def _edge_hats() -> Probe:
    def over(menu: str, value: Any, *body: Node) -> list[Node]:
        return [block("event_whengreaterthan", WHENGREATERTHANMENU=menu, VALUE=value), *body]

    touched = [block("event_whentouchingobject", TOUCHINGOBJECTMENU="B"), log("touched"), b.clone()]
    makey = [block("makeymakey_whenMakeyKeyPressed", KEY="SPACE"), log("makey")]
    code = [block("makeymakey_whenCodePressed", SEQUENCE="a SPACE"), log("code")]
    return probe(
        sprite(
            "Stage",
            over("TIMER", 0.099, log(_TIMER), block("sensing_resettimer")),
            over("TIMER", 0, log("at once"), wait(0.3), log("not restarted")),
            *(over("LOUDNESS", value, log(value)) for value in (-2, -1)),
            [block("videoSensing_whenMotionGreaterThan", REFERENCE=-2), log("motion")],
            makey,
            code,
        ),
        sprite("A", touched),
        sprite("B", flag(forever(b.go_to(0, 0), wait(0.1), b.go_to(99, 0), wait(0.1)))),
        frames=20,
        script=[Key(2, "a", True), Key(3, "space", True), Key(9, "space", False)],
    )


@_scenario("rule: sounds that are waited for")
def _sounds() -> Probe:
    sounds = {"short": 0.15, "long": 9}
    pitch = block("sound_seteffectto", EFFECT="PITCH", VALUE=-120)
    done = log(_TIMER)
    return probe(
        sprite("A", flag(_until_done(1), done, pitch, _until_done("short"), done), sounds=sounds),
        sprite(
            "B",
            flag(repeat(3, _until_done("long"), done)),
            _after(3, block("sound_play", SOUND_MENU="long"), wait(0.1), b.clone()),
            b.as_clone(_until_done("long"), log("clone")),
            _after(18, block("sound_stopallsounds")),
            sounds=sounds,
        ),
        sprite(
            "C",
            flag(b.clone(), wait(0.1), _until_done("none"), done),
            b.as_clone(_until_done("long")),
            b.as_clone(wait(0.1), _DELETE),
            flag(pitch, block("sound_cleareffects"), _until_done("short"), done),
            sounds=sounds,
        ),
        sprite("Silent", flag(_until_done(1), done)),
        frames=21,
    )


@_scenario("rule: bubbles and layers")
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
    )
    script = flag(*(each for step in steps for each in (step, b.broadcast("order"), wait(0))))
    timed = flag(*(_say_for(kind, kind, 0.1) for kind in ("say", "think") * 2))
    overrides = _after(2, b.say("new"), wait(0.15), block("looks_think", MESSAGE="newer"))
    return probe(
        sprite("Stage", flag(b.say("stage"), end("front"), layers("forward", 1))),
        sprite("A", script, b.on_message("order", log("A"))),
        sprite("B", timed, overrides, b.on_message("order", log("B")), x=200),
        sprite("C", b.on_message("order", log("C"))),
        frames=len(steps) + 1,
    )


@_scenario("rule: the stage is no sprite")
def _stage() -> Probe:
    script = flag(
        *(b.move(9), b.turn(9), b.go_to(9, 9), block("looks_setsizeto", SIZE=50), b.bounce()),
        *(block("looks_hide"), b.effect("color", 9), block("looks_nextcostume"), wait(0)),
        block("sensing_setdragmode", DRAG_MODE="draggable"),
        *(log(block("sensing_distanceto", DISTANCETOMENU=name)) for name in ("_mouse_", "A")),
        log(block("sensing_of", PROPERTY="x position", OBJECT="Stage")),
    )
    return probe(sprite("Stage", script, costumes=[box(), disc()], volume=70), sprite("A", x=5))


@_scenario("rule: variables, lists and monitors")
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


@_scenario("limit: 300 clones")
def _clone_limit() -> Probe:
    fill = b.define("fill", repeat(305, b.clone()), warp=True)
    fewer = b.as_clone(change("n"), b.when(b.operate("lt", _N, 4), _DELETE))
    script = flag(b.call("fill"), wait(0), b.call("fill"), wait(0), b.stop("all"))
    actor = sprite("A", script, fill, fewer, b.on_key("a", b.call("fill")), visible=False)
    return probe(actor, script=[Key(4, "a", True)])


@_scenario("limit: 200,000 items in a list")
def _list_limit() -> Probe:
    def insert(position: Any) -> tuple[Node, ...]:
        ends = (log(block("data_itemoflist", INDEX=at, LIST="big")) for at in (1, 199_999, "last"))
        length = log(block("data_lengthoflist", LIST="big"))
        return block("data_insertatlist", ITEM=position, INDEX=position, LIST="big"), length, *ends

    tens = [log(0, "big")] * 10
    fill = repeat(19_999, *tens), *tens[1:], *insert(1), *tens, *insert(1), *insert(200_000)
    body = *fill, *insert(200_001), block("data_deletealloflist", LIST="big")
    actor = sprite("A", flag(b.call("fill")), b.define("fill", *body, warp=True))
    return probe(actor, frames=1, warp_budget=10**6)


@_scenario("limit: tempo, beats and a minute of time")
def _music() -> Probe:
    script = flag(
        *(block("music_setTempo", TEMPO=9999), block("music_restForBeats", BEATS=1), log(_TIMER)),
        *(block("music_playNoteForBeats", NOTE=60, BEATS=999), log(_TIMER)),
    )
    dates = (log(block("sensing_current", CURRENTMENU=part)) for part in MENUS["CURRENTMENU"])
    return probe(sprite("A", script, flag(wait(62), *dates)), frames=1900, rounds=1)


def scenario_probes() -> dict[str, Probe]:
    return {name: build() for name, build in _SCENARIOS.items()}
