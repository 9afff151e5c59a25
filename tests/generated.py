"""Random projects over every block in the opcode table, and a long run of them as a script.

python tests/generated.py FIRST_SEED LAST_SEED
"""

import sys
from random import Random
from string import Formatter

import throttlecheck
from throttlecheck import Editor, Settings
from throttlecheck.authoring.blocks import block, call, define
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.compiler.opcodes import HATS, MATH_FUNCTIONS, OPS
from throttlecheck.loading import Loaded
from throttlecheck.project.load import parse_project
from throttlecheck.trace import EFFECTS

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
    **dict.fromkeys(("COSTUME", "BACKDROP"), ("costume2", "next costume", "random backdrop", 1)),
    "TOUCHINGOBJECTMENU": [*PLACES, "_edge_"],
    "CLONE_OPTION": ["_myself_", "B"],
    "OBJECT": ["A", "B", "_stage_"],
    "BROADCAST_INPUT": MENUS["BROADCAST_OPTION"],
    "KEY_OPTION": ["space", "a", "any"],
    "SOUND_MENU": ["beep", "2"],
    "COLOR_PARAM": ["color", "saturation", "brightness", "transparency"],
    "INDEX": [1, 2, "last", "random", "all"],
    "TIMES": [0, 2, 3],
}
VALUES = [0, 1, 2, -1, 0.5, 7, 50, -130, 400, "", " ", "a", "ping", "true", "1e2", "Infinity"]
OWN_ARGUMENTS = {
    **{f"operator_{name}": ("NUM1", "NUM2") for name in ("add", "subtract", "multiply", "divide")},
    **{
        f"operator_{name}": ("OPERAND1", "OPERAND2") for name in ("lt", "gt", "equals", "and", "or")
    },
    **{f"control_{name}": ("CONDITION", "SUBSTACK") for name in ("if", "while", "repeat_until")},
    **{f"control_{name}": ("SUBSTACK",) for name in ("forever", "all_at_once")},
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


def holes(template):
    names = (name for _, name, _, _ in Formatter().parse(template or ""))
    return [name for name in dict.fromkeys(names) if name and name.isupper()]


class Generator:
    def __init__(self, seed):
        self.chance = Random(seed)

    def value(self, name, depth):
        pick = self.chance.choice
        if name in MENUS:
            return pick(MENUS[name])
        if name.startswith("SUBSTACK"):
            return self.stack(depth + 1)
        if depth < 4 and self.chance.random() < (0.9 if name == "CONDITION" else 0.3):
            return self.node(pick(REPORTERS), depth + 1)
        return pick(USUAL.get(name, VALUES))

    def node(self, opcode, depth):
        if opcode == "procedures_call":
            return call(self.chance.choice("pqr"), k=self.value("k", depth))
        if opcode.startswith("argument_"):
            return block(opcode, VALUE="k")
        names = OWN_ARGUMENTS.get(opcode) or holes(OPS[opcode].code)
        names = self.chance.sample(names, len(names))
        return block(opcode, **{name: self.value(name, depth) for name in names})

    def stack(self, depth=0):
        length = self.chance.randint(0, max(0, 7 - 3 * depth))
        return [self.node(self.chance.choice(STATEMENTS), depth) for _ in range(length)]

    def hat(self):
        opcode = self.chance.choice(
            [
                *HATS,
                *["event_whenflagclicked", "event_whenbroadcastreceived", "control_start_as_clone"]
                * 5,
            ]
        )
        names = [HATS[opcode].option] if HATS[opcode].option else holes(HATS[opcode].test)
        return block(opcode, **{name: self.value(name, depth=9) for name in names})

    def actor(self, name):
        scripts = [[self.hat(), *self.stack()] for _ in range(6)]
        scripts += [
            define(each, *self.stack(), parameters=["k"], warp=self.chance.random() < 0.4)
            for each in "pqr"
        ]
        looks = {"costumes": [box(), disc(31)], "sounds": {"beep": 0.1, "boop": 0.2}}
        shown = {} if name == "Stage" else {"visible": self.chance.random() < 0.7}
        return sprite(name, *scripts, own={"own": 0, "items": [1, "b"]}, **looks, **shown)


def generated(seed):
    return project(*map(Generator(seed).actor, ("Stage", "A", "B")))


def compare(seed, editor):
    profile = "paper" if seed % 4 == 0 else "editor"
    settings = Settings.of(
        profile, frames=20, rounds=5, warp_budget=20, sensing="pixels", player="explore"
    )
    return throttlecheck.diff(Loaded(parse_project(generated(seed))), settings, editor=editor)


if __name__ == "__main__":
    with Editor() as browser:
        for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
            try:
                result = compare(number, browser)
                print(
                    number,
                    result.verdict,
                    *filter(None, (result.question, result.difference)),
                    flush=True,
                )
            except throttlecheck.ThrottleCheckError as error:
                print(number, "error", error, flush=True)
