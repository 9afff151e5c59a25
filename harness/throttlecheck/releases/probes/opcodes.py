"""Every opcode on its edge values. Each has sprites of its own, which are named after it."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from throttlecheck.authoring.blocks import (
    Node,
    block,
    broadcast,
    call,
    change,
    define,
    flag,
    log,
    on_message,
    operate,
    put,
    repeat,
    variable,
)
from throttlecheck.authoring.projects import Actor, box, disc, sprite
from throttlecheck.authoring.vocabulary import DEVICES, MENUS, USUAL, arguments_of
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.inputs import Answer, Input, Key, Mouse
from throttlecheck.releases.probes.probe import INPUT, Probe, probe

# Those that a `change` block would never recover from come last.
_EDGE_VALUES: list[Any] = [
    *(0, 1, 2, 3, -1, 0.5, 1.5, 2.5, -2.5, 0.004, 7.256, 33, 45, 90, -90, 100, 101, 180, -180),
    *(99.5, 100.5, 180.5, -179.5, 5 + 5e-10, 5 + 15e-10),
    *(270, -270, 361, -130, 1300, 0x80336699, True, False, "", " ", "2", "1.0", " 3 ", "-0", "0"),
    *("0x1F", "1e2", "a", "A", "apple", "É", "😀", "true", "false", "FALSE", "NaN", "#f80"),
    *(-1300, 1e21, "Infinity", "-Infinity"),
]
_COMPUTED = {"NaN": (0, 0), "Infinity": (1, 0), "-Infinity": (-1, 0), "-0": (0, -1)}
"""Numbers that a project cannot save, as quotients."""
_TIMED = ("SECS", "DURATION", "BEATS", "TIME")
_DURATIONS = [0, -1, "", "a", 0.03, 0.1, "0.2", False]
_MORE_VALUES: dict[str, list[Any]] = {
    "KEY_OPTION": ["enter", "left arrow", "up arrow", "ab", 32, 37, 38, 39, 40, 47, 48, 65, 90, 91],
    "COSTUME": ["previous costume", "costume3"],
    "BACKDROP": ["next backdrop", "previous backdrop", *["random backdrop"] * 6],
    "INDEX": ["any", "last", "random", 4],
    "SOUND_MENU": ["boop", "3rd"],
    "TO": ["_random_"] * 4,
    "COLOR": ["#123456", "#808080", "#00ff7f", "#12"],
}
_ONLY_IN_SCENARIOS = ("procedures_", "argument_", "control_stop", "control_delete_this_clone")
_SET_UP = {
    "pen": [
        block("pen_setPenColorParamTo", COLOR_PARAM=name, VALUE=30) for name in USUAL["COLOR_PARAM"]
    ],
    "sound": [block("sound_seteffectto", EFFECT=name, VALUE=30) for name in ("PITCH", "PAN")],
    "looks": [block("looks_seteffectto", EFFECT=name, VALUE=30) for name in ("ghost", "whirl")],
}
"""Leaves the defaults, so that it shows when a block puts one back."""
_READ_BACK = {
    "pen": [block("pen_penDown"), block("motion_changexby", DX=1), block("pen_penUp")],
    "sound": [block("sound_play", SOUND_MENU="boop"), put("seen", block("sound_volume"))],
    "music": [put("seen", block("music_getTempo"))],
    "motion": [
        put(name, block(f"motion_{name}")) for name in ("xposition", "yposition", "direction")
    ],
    "looks": [put("seen", block("looks_size"))],
}
"""What shows the state that a category's blocks change, where the frame's record does not."""
_SOUNDS = {"beep": 0.05, "boop": 0.1}
_SCRIPT: list[Input] = [
    *(Key(1, key, True) for key in ("a", "space", "up arrow", "0", "z", "enter")),
    Mouse(1, (30, -41), True),
    *(Answer(frame, f"answer {frame}") for frame in range(1, 70)),
    Key(40, "a", False),
]


def _item(position: str) -> Node:
    return block("data_itemoflist", INDEX=variable(position), LIST="values")


def _variants(opcode: str) -> Iterator[tuple[str, dict[str, Any], list[str]]]:
    """For each choice of its menus: a label, that choice, and the names of its inputs."""
    names = arguments_of(opcode)
    menus = MENUS | {
        "VARIABLE": ["own"],
        "LIST": ["items"],
    }
    menus |= {name: [*MENUS[name], "x"] for name in ("OPERATOR", "STYLE")}
    fields = [name for name in names if name in menus]
    for chosen in product(*(menus[name] for name in fields)):
        label = " ".join((opcode, *chosen))
        yield label, dict(zip(fields, chosen, strict=True)), [n for n in names if n not in menus]


def _steppers(opcode: str) -> Iterator[Actor]:
    """A sprite for each input, which tries one value in each frame."""
    category = opcode.partition("_")[0]
    for label, fields, inputs in _variants(opcode):
        usual = {name: list(USUAL.get(name, [7]))[-1 if name in _TIMED else 0] for name in inputs}
        for name in inputs or [""]:
            values = [*USUAL.get(name, ()), *_MORE_VALUES.get(name, ()), *_EDGE_VALUES]
            values = _DURATIONS if name in _TIMED else values if name else [0] * 3
            tried = block(opcode, **fields | usual | ({name: variable(INPUT)} if name else {}))
            body = [
                change("i"),
                put(INPUT, _item("i")),
                put("result", tried) if OPS[opcode].returns else tried,
                *_READ_BACK.get(category, ()),
            ]
            if "LIST" in fields:
                body.append(log(variable("i"), "items"))
            own = dict.fromkeys(("i", INPUT, "own", "result", "seen", "xposition", "yposition"), 0)
            yield sprite(
                f"{label} {name}".strip(),
                flag(*_SET_UP.get(category, ()), repeat(len(values), *body)),
                costumes=[box(), disc(31), box(9, 70)],
                sounds=_SOUNDS,
                own=own | {"direction": 0, "values": values, "items": [1, "b", "2", "APPLE"]},
                x=11,
                y=-17,
                direction=60,
            )


def _operators() -> Probe:
    """Each on all pairs of values in a custom block, and on some that are typed into a script."""
    shown = [*map(repr, _EDGE_VALUES), *_COMPUTED]
    actors, cases = [], {}
    for opcode in (each for each in OPS if each.startswith("operator_")):
        for label, fields, inputs in _variants(opcode):
            positions = dict(zip(inputs, "ij", strict=False))
            body = [
                log(block(opcode, **fields, **{n: _item(i) for n, i in positions.items()}), label)
            ]
            for position in reversed(positions.values()):
                body = [put(position, 0), repeat(len(shown), change(position), *body)]
            typed = list(zip(_EDGE_VALUES, _EDGE_VALUES[3:], strict=False))[::2]
            typed += [(value, value) for value in _EDGE_VALUES[::5]]
            script = flag(
                *(log(operate("divide", *pair), "values") for pair in _COMPUTED.values()),
                call("try all"),
                *(
                    log(block(opcode, **fields, **dict(zip(inputs, pair, strict=False))), label)
                    for pair in typed
                ),
            )
            own = {"i": 0, "j": 0, "values": _EDGE_VALUES, label: []}
            actors.append(sprite(label, script, define("try all", *body, warp=True), own=own))
            tried = [*product(shown, repeat=len(inputs))]
            tried += [tuple(map(repr, pair[: len(inputs)])) for pair in typed]
            cases[label] = [f"{label} ({', '.join(each)})" for each in tried]
    return probe(*actors, frames=1, warp_budget=10**6)._replace(cases=cases)


def _searches() -> Probe:
    """Each value is looked for in a list of each one alone."""
    asked = block("data_itemnumoflist", ITEM=_item("j"), LIST="one")
    count = len(_EDGE_VALUES) + len(_COMPUTED)
    inner = put("j", 0), repeat(count, change("j"), log(asked))
    fill = block("data_deletealloflist", LIST="one"), log(_item("i"), "one")
    computed = (log(operate("divide", *pair), "values") for pair in _COMPUTED.values())
    body = define("try all", *computed, repeat(count, change("i"), *fill, *inner), warp=True)
    actor = sprite("A", flag(call("try all")), body, own={"values": _EDGE_VALUES})
    return probe(actor, frames=1, warp_budget=10**6)


def _defaults() -> Probe:
    """Each block once, on a sprite that nothing has changed."""
    actors = (
        sprite(label, flag(block(opcode, **fields, **usual), *_READ_BACK[category]), sounds=_SOUNDS)
        for opcode, op in OPS.items()
        if (category := opcode.partition("_")[0]) in ("pen", "sound") and not op.returns
        for label, fields, inputs in _variants(opcode)
        for usual in [{name: next(iter(USUAL.get(name, [-7]))) for name in inputs}]
    )
    return probe(*actors)


def opcode_probes() -> dict[str, Probe]:
    categories: dict[str, list[Actor]] = {}
    for opcode, op in OPS.items():
        is_structure = op.loops or {"SUBSTACK", "CONDITION"} & {*arguments_of(opcode)}
        if not (is_structure or opcode.startswith(("operator_", *_ONLY_IN_SCENARIOS))):
            categories.setdefault(opcode.partition("_")[0], []).extend(_steppers(opcode))
    for opcode in HATS:
        if (category := opcode.partition("_")[0]) in DEVICES:
            scripts = (
                [block(opcode, **dict.fromkeys(arguments_of(opcode), each)), log(opcode)]
                for each in (0, 5, "none")
            )
            near = [block(opcode, OP="<", REFERENCE=5), log(opcode)]
            categories[category].append(sprite(opcode, *scripts, near))
    # The one reporter that waits. It hands its value on by a path of its own.
    late = broadcast(block("translate_getTranslate", WORDS=variable("words"), LANGUAGE="de"))
    script = flag(put("words", "1"), repeat(3, late, put("words", "one")))
    categories["translate"].append(sprite("Late", script, on_message("1", change("heard"))))
    others = [
        sprite("Stage", costumes=[box(480, 360, color) for color in ("#fff", "#eee", "#00f")]),
        sprite("A", x=-70, y=45, direction=-20, size=80, volume=30, own={"own": 5}),
        sprite("B", costumes=[disc(50)], x=30, y=-20),
    ]
    whole = {"operator": _operators(), "searches in lists": _searches(), "defaults": _defaults()}
    return {f"block: {name}": each for name, each in whole.items()} | {
        f"block: {category}": probe(*others, *actors, frames=80, rounds=1, script=_SCRIPT)
        for category, actors in categories.items()
    }
