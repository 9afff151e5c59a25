"""What comes from outside the project: time, input and the ends of sounds."""

from typing import Any

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block, change, flag, forever, log, repeat, wait
from throttlecheck.authoring.projects import assemble, box, pack, sprite
from throttlecheck.inputs import NAMED_KEYS, Answer, Button, Input, Key, Mouse, Slider, Wheel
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


@scenario("rule: time")
def _time() -> Probe:
    dates = block("sensing_dayssince2000"), block("sensing_current", CURRENTMENU="SECOND"), TIMER
    slow = (
        block("motion_glidesecstoxy", SECS=0.1, X=b.random(-99, 99), Y=9),
        block("music_playDrumForBeats", DRUM=1, BEATS=0.1),
        block("text2speech_speakAndWait", WORDS="a"),
        say_for("say", "hm", 0.099),
        wait(0.1),
    )
    actors = (sprite(each.opcode, flag(repeat(3, each, *map(log, dates)))) for each in slow)
    drawn = sprite("Drawn", flag(repeat(3, wait(b.random(0.05, 0.15)), log(TIMER))))
    return probe(*actors, drawn, frames=20)


@scenario("rule: dragging, sliders and the wheel")
def _dragging() -> Probe:
    moves = [Mouse(frame, (20 * frame - 40, 0)) for frame in (3, 4, 5)]
    script: list[Input] = [Mouse(2, (0, 0), True), *moves, Mouse(6, (60, 0), False)]
    script += Mouse(7, (40, 0), True), Mouse(21, (41, 1)), Mouse(22, (41, 1), False)
    script += Wheel(3, -1), Wheel(4, 0), Wheel(5, 2), Key(1, "b", True, repeat=True)
    script += Slider(4, "n", 7.4), Mouse(23, (-150, 148), True), Mouse(24, (-200, 0), False)
    script += Button(25, "stop"), Button(26, "flag")
    stays = flag(log(TIMER), block("pen_penDown"), forever(block("motion_changeyby", DY=-0.5)))
    keys = (b.on_key(key, log(key)) for key in ("up arrow", "down arrow", "any"))
    monitor: dict[str, Any] = {
        "id": "VARIABLE n",
        "opcode": "data_variable",
        "params": {"VARIABLE": "n"},
    }
    monitor |= {"mode": "slider", "visible": True, "x": 5, "y": 5, "value": 0, "spriteName": None}
    document, assets = assemble(
        sprite("A", stays, [CLICKED, log("clicked")], draggable=True),
        sprite("B", flag(forever(log(b.touching("A")), log(N))), *keys, costumes=[box(200, 9)]),
        monitors=[monitor],
    )
    return probe(frames=28, script=script)._replace(content=pack(document, assets))


@scenario("rule: questions")
def _questions() -> Probe:
    return probe(
        sprite("Stage", flag(*ask("stage"))),
        sprite("Hidden", flag(*ask("hidden")), visible=False),
        sprite("Stopped", flag(*ask("never")), after(2, b.stop("other scripts in sprite"))),
        sprite("A", flag(log(block("sensing_answer")), *ask(1.5), *ask("two"), b.clone())),
        sprite("B", after(9, b.clone()), b.as_clone(*ask("gone")), b.as_clone(wait(0.1), DELETE)),
        frames=16,
        script=[Answer(frame, f"a{frame}") for frame in (3, 4, 6, 7, 15)],
    )


@scenario("rule: keys and clicks")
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
        sprite("A", [CLICKED, log("A"), slowly], x=-100),
        sprite("Draggable", [CLICKED, log(block("sensing_mousedown")), drag_mode], draggable=True),
        sprite("Ghost", flag(b.effect("ghost", 100)), [CLICKED, log("ghost")], x=100),
        frames=18,
        script=script,
    )


@scenario("rule: hats that test")
def _edge_hats() -> Probe:
    def over(menu: str, value: Any, *body: Node) -> list[Node]:
        return [block("event_whengreaterthan", WHENGREATERTHANMENU=menu, VALUE=value), *body]

    touched = [block("event_whentouchingobject", TOUCHINGOBJECTMENU="B"), log("touched"), b.clone()]
    makey = [block("makeymakey_whenMakeyKeyPressed", KEY="SPACE"), log("makey")]
    code = [block("makeymakey_whenCodePressed", SEQUENCE="a SPACE"), log("code")]
    return probe(
        sprite(
            "Stage",
            over("TIMER", 0.099, log(TIMER), block("sensing_resettimer")),
            over("TIMER", 0, log("at once"), wait(0.3), log("not restarted")),
            *(over("LOUDNESS", value, log(value)) for value in (-2, -1)),
            *([block("videoSensing_whenMotionGreaterThan", REFERENCE=n), log(n)] for n in (-2, -1)),
            [block("makeymakey_whenCodePressed", SEQUENCE="a"), log("too short")],
            makey,
            code,
        ),
        sprite("A", touched),
        sprite("B", flag(forever(b.go_to(0, 0), wait(0.1), b.go_to(99, 0), wait(0.1)))),
        frames=20,
        script=[
            *(Key(2, "a", True), Key(3, "space", True), Key(9, "space", False)),
            *(Key(12, "a", True), Key(13, "space", True)),
        ],
    )


@scenario("rule: sounds that are waited for")
def _sounds() -> Probe:
    sounds = {"short": 0.15, "long": 9}
    pitch = block("sound_seteffectto", EFFECT="PITCH", VALUE=-120)
    done = log(TIMER)
    return probe(
        sprite("A", flag(until_done(1), done, pitch, until_done("short"), done), sounds=sounds),
        sprite(
            "B",
            flag(repeat(3, until_done("long"), done)),
            after(3, block("sound_play", SOUND_MENU="long"), wait(0.1), b.clone()),
            b.as_clone(until_done("long"), log("clone")),
            after(18, block("sound_stopallsounds")),
            sounds=sounds,
        ),
        sprite(
            "C",
            flag(b.clone(), wait(0.1), until_done("none"), done),
            b.as_clone(until_done("long")),
            b.as_clone(wait(0.1), DELETE),
            flag(pitch, block("sound_cleareffects"), until_done("short"), done),
            sounds=sounds,
        ),
        sprite(
            "Restarted",
            flag(repeat(3, until_done("short"), done)),
            after(2, block("sound_play", SOUND_MENU="short")),
            sounds=sounds,
        ),
        sprite("Silent", flag(until_done(1), done)),
        frames=21,
    )


@scenario("rule: waits in turbo mode")
def _turbo_waits() -> Probe:
    actors = (sprite(f"A{n}", flag(forever(wait(n), log(n)))) for n in (0, -1, 0.001, 0.05))
    return probe(*actors, turbo=True, rounds=6)
