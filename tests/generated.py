"""Projects that Hypothesis builds from every block in the opcode table, and a long run of them.

python tests/generated.py COUNT FOLDER

The long run saves each project that fails on the tape in FOLDER, with what went wrong.
The folder's name is the seed.
"""

import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, given
from hypothesis import strategies as st

import throttlecheck
from throttlecheck import Answer, Editor, Key, Mouse, Settings
from throttlecheck.authoring.blocks import block, call, define
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.compiler.opcodes import HATS, MATH_FUNCTIONS, OPS
from throttlecheck.errors import EditorError, LimitError
from throttlecheck.inputs import to_json
from throttlecheck.limits import Limits
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import load
from throttlecheck.shrinking.shrink import size_in_blocks
from throttlecheck.trace import EFFECTS

FRAMES = 20
LIMITS = Limits(seconds=15, mebibytes=4096)
PLACES = ["A", "B", "_mouse_", "_random_", "nobody"]
MENUS = {
    "VARIABLE": ["n", "m", "own"],
    "LIST": ["log", "items"],
    "BROADCAST_OPTION": ["ping", "pong"],
    "STOP_OPTION": ["this script"] * 6 + ["other scripts in sprite"] * 3 + ["all"],
    "EFFECT": [*EFFECTS, "PITCH", "PAN"],
    "STYLE": ["left-right", "don't rotate", "all around"],
    "OPERATOR": list(MATH_FUNCTIONS),
    "FRONT_BACK": ["front", "back"],
    "FORWARD_BACKWARD": ["forward", "backward"],
    "NUMBER_NAME": ["number", "name"],
    "PROPERTY": ["x position", "costume #", "backdrop name", "size", "volume", "own", "n"],
    "CURRENTMENU": ["YEAR", "SECOND"],
    "LANGUAGE": ["de"],
    "DRAG_MODE": ["draggable", "not draggable"],
    "WHENGREATERTHANMENU": ["TIMER", "LOUDNESS"],
}
USUAL = {
    **dict.fromkeys(("TO", "TOWARDS", "DISTANCETOMENU"), PLACES),
    **dict.fromkeys(("SECS", "DURATION", "BEATS"), (0, 0.03, 0.1)),
    **dict.fromkeys(("COLOR", "COLOR2"), ("#ff8800", "#dd2222", "#ffffff", "#0000ff")),
    **dict.fromkeys(
        ("COSTUME", "BACKDROP"), ("costume2", "next costume", "random backdrop", 1, "costume1")
    ),
    "TOUCHINGOBJECTMENU": [*PLACES, "_edge_"],
    "CLONE_OPTION": ["_myself_", "B"],
    "OBJECT": ["A", "B", "_stage_"],
    "BROADCAST_INPUT": MENUS["BROADCAST_OPTION"],
    "KEY_OPTION": ["space", "a", "any"],
    "SOUND_MENU": ["beep", "2"],
    "COLOR_PARAM": ["color", "saturation", "brightness", "transparency"],
    "INDEX": [1, 2, "last", "random", "all"],
    "TIMES": [0, 2, 3],
    "SEQUENCE": ["a a", "a SPACE"],
    "KEY": ["SPACE", "a"],
}
VALUES = [0, 1, 2, -1, 0.5, 7, 50, -130, 400, "", " ", "a", "ping", "true", "1e2", "Infinity"]
VALUES += ["-0", "NaN", "-Infinity", "0x1F", " 3 ", "1e21", "A", "false", "last", "É", "😀", 2.5]
OWN_ARGUMENTS = {
    **{f"operator_{name}": ("NUM1", "NUM2") for name in ("add", "subtract", "multiply", "divide")},
    **{
        f"operator_{name}": ("OPERAND1", "OPERAND2") for name in ("lt", "gt", "equals", "and", "or")
    },
    **{f"control_{name}": ("CONDITION", "SUBSTACK") for name in ("if", "while", "repeat_until")},
    **{f"control_{name}": ("SUBSTACK",) for name in ("forever", "all_at_once")},
    "data_variable": ("VARIABLE",),
    "operator_mathop": ("OPERATOR", "NUM"),
    "control_if_else": ("CONDITION", "SUBSTACK", "SUBSTACK2"),
    "control_repeat": ("TIMES", "SUBSTACK"),
    "control_for_each": ("VARIABLE", "VALUE", "SUBSTACK"),
    "control_wait_until": ("CONDITION",),
    "control_stop": ("STOP_OPTION",),
    "motion_glideto": ("SECS", "TO"),
    "translate_getTranslate": ("WORDS", "LANGUAGE"),
    "text2speech_setLanguage": ("LANGUAGE",),
}
FAVOURITES = [
    *("procedures_call", "control_repeat", "control_if", "data_addtolist", "data_changevariableby"),
    *("event_broadcast", "event_broadcastandwait", "control_create_clone_of", "control_stop"),
    *("sound_setvolumeto", "control_delete_this_clone", "control_forever", "looks_say"),
]
STATEMENTS = [opcode for opcode, op in OPS.items() if op.returns is None] + FAVOURITES * 6
REPORTERS = [opcode for opcode, op in OPS.items() if op.returns] + ["operator_random"] * 6


# Custom blocks are compiled with shortcuts for these, so some projects use little else.
COMPUTING = ("data_", "operator_", "argument_", "procedures_", "control_if", "control_repeat")
SUMS = [opcode for opcode in STATEMENTS if opcode.startswith(COMPUTING)]
SUMS += ["data_setvariableto", "data_replaceitemoflist"] * 4
TERMS = [opcode for opcode in REPORTERS if opcode.startswith(COMPUTING)]
TERMS += ["data_variable", "data_itemoflist", "argument_reporter_string_number"] * 6
STARTS = ["event_whenflagclicked"] * 12 + [
    "event_whenbroadcastreceived",
    "control_start_as_clone",
] * 4
ENTRIES = st.one_of(
    st.builds(
        Key, st.integers(1, FRAMES), st.sampled_from(["space", "a", "up arrow"]), st.booleans()
    ),
    st.builds(
        Mouse,
        st.integers(1, FRAMES),
        st.tuples(*[st.sampled_from([0, 9, -60, 300])] * 2),
        st.booleans(),
    ),
    st.builds(Answer, st.integers(1, FRAMES), st.sampled_from(VALUES).map(str)),
)


def holes(template):
    names = (name for _, name, _, _ in Formatter().parse(template or ""))
    return [name for name in dict.fromkeys(names) if name and name.isupper()]


@cache
def below(count):
    return st.integers(0, count - 1)


class Builder:
    def __init__(self, draw):
        self.draw = draw
        self.statements, self.reporters = self.pick([(STATEMENTS, REPORTERS)] * 3 + [(SUMS, TERMS)])

    def pick(self, options):
        return options[self.draw(below(len(options)))]

    def value(self, name, depth):
        if name in MENUS:
            return self.pick(MENUS[name])
        if name.startswith("SUBSTACK"):
            return self.stack(depth + 1)
        reporters_in_ten = 9 if name == "CONDITION" else 5 if self.reporters is TERMS else 3
        if depth < 4 and self.pick(range(10, 0, -1)) <= reporters_in_ten:
            return self.node(self.pick(self.reporters), depth + 1)
        found = self.pick(self.pick([USUAL.get(name, VALUES)] * 7 + [VALUES]))
        return str(found) if name == "BROADCAST_INPUT" else found

    def node(self, opcode, depth):
        if opcode == "procedures_call":
            return call(self.pick("pq"), k=self.value("k", depth))
        if opcode.startswith("argument_"):
            return block(opcode, VALUE="k")
        names = OWN_ARGUMENTS.get(opcode) or holes(OPS[opcode].code)
        # The editor evaluates inputs in the order that they were saved.
        names = names[:: self.pick((1, -1))] if len(names) > 1 else names
        return block(opcode, **{name: self.value(name, depth) for name in names})

    def stack(self, depth=0):
        length = self.pick((range(2, 7), range(4), range(2), [0])[min(depth, 3)])
        return [self.node(self.pick(self.statements), depth) for _ in range(length)]

    def hat(self):
        opcode = self.pick([*STARTS, *HATS])
        names = [HATS[opcode].option] if HATS[opcode].option else holes(HATS[opcode].test)
        return block(opcode, **{name: self.value(name, depth=9) for name in names})

    def actor(self, name):
        scripts = [[self.hat(), *self.stack()] for _ in range(self.pick(range(2, 5)))]
        scripts += [
            define(each, *self.stack(), parameters=["k"], warp=self.pick((False, True)))
            for each in "pq"
        ]
        looks = {"costumes": [box(), disc(31)], "sounds": {"beep": 0.1, "boop": 0.2}}
        shown = {} if name == "Stage" else {"visible": self.pick((True, True, False))}
        return sprite(name, *scripts, own={"own": 0, "items": [1, "b", "2"]}, **looks, **shown)


class Case(NamedTuple):
    content: bytes
    settings: Settings
    inputs: list

    def __repr__(self):
        return f"<{len(self.content)} bytes, {self.settings}>"


@st.composite
def cases(draw):
    builder = Builder(draw)
    content = project(*map(builder.actor, builder.pick((("A", "B"), ("Stage", "A", "B")))))
    settings = Settings.of(
        builder.pick(["editor"] * 3 + ["paper"]),
        frames=FRAMES,
        rounds=builder.pick((5, 1, 9)),
        warp_budget=builder.pick((20, 3)),
        sensing="pixels",
        gate=builder.pick([True] * 5 + [False]),
    )
    inputs = sorted(draw(st.lists(ENTRIES, max_size=12)), key=lambda entry: entry.frame)
    return Case(content, settings, inputs)


def compare(case, editor):
    return throttlecheck.diff(*case, editor=editor, limits=LIMITS)


def seeded(count, seed):
    """A decorator for a function of `case`. Our own `shrink` is quicker than Hypothesis's here."""
    settings = hypothesis.settings(
        max_examples=count,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: hypothesis.seed(seed)(settings(given(case=cases())(test)))


def opcodes_run(case):
    """The stack blocks that ran, with their reporters and the hats above them."""
    loaded = load(case.content)
    with ENGINE.start(loaded, *case[1:]) as run:
        list(run.frames(FRAMES, every_state=False))
        ran = run.blocks_run()
    for actor in loaded.project.sprites:
        for each in actor.blocks.values():
            if (actor.name, each.id) in ran:
                held = [key for name, key in each.inputs.items() if "SUBSTACK" not in name]
                yield each.opcode
                yield from (inner.opcode for key in held for inner in actor.walk(key))
            elif each.opcode in HATS and (actor.name, each.next) in ran:
                yield each.opcode


def long_run(count, folder, editor):
    """Hypothesis repeats itself, so this goes on until that many different projects have run."""
    tally = Counter(dict.fromkeys(("match", "sensing", "gate", "semantics"), 0))
    opcodes, seen = set(), set()

    def attempt(case):
        if hash(case.content) in seen or len(seen) >= count:
            return
        seen.add(hash(case.content))
        tally["blocks"] += size_in_blocks(load(case.content).project)
        try:
            result = compare(case, editor)
            verdict, cause = result.verdict, result.question or result.difference
            tally["blocks_run"] += result.summary.blocks_run
            opcodes.update(opcodes_run(case))
        except (EditorError, LimitError) as error:
            verdict = "editor_crashed" if isinstance(error, EditorError) else "past_a_limit"
            cause = error
        tally[verdict] += 1
        if verdict != "match":
            path = folder / f"{verdict}-{len(seen)}.sb3"
            path.write_bytes(case.content)
            path.with_suffix(".json").write_text(json.dumps(to_json(case.inputs)))
            path.with_suffix(".txt").write_text(f"{cause}\n{case.settings!r}\n", "utf-8")

    batch = 0
    while len(seen) < count:
        seeded(min(count, 100), f"{folder.name} {(batch := batch + 1)}")(attempt)()
    known = {*OPS, *HATS}
    covered = {"opcodes": len(known), "opcodes_not_run": sorted(known - opcodes)}
    return {"programs": len(seen), **tally, **covered}


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    with Editor() as browser:
        found = long_run(int(sys.argv[1]), Path(sys.argv[2]), browser)
    print(json.dumps(found))
    sys.exit(bool(found["gate"] or found["semantics"]))
