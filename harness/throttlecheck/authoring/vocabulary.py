"""For each opcode, its inputs and fields, and values that are worth trying in them."""

from string import Formatter
from typing import Any

from throttlecheck.compiler.opcodes import HATS, MATH_FUNCTIONS, OPS
from throttlecheck.trace import EFFECTS

DEVICES = ("faceSensing", "microbit", "ev3", "boost", "wedo2", "gdxfor")
"""The extensions that need a camera or a device."""
PLACES = ["A", "B", "_mouse_", "_random_", "nobody"]
MENUS: dict[str, list[str]] = {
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
    "PROPERTY": [
        *("x position", "y position", "direction", "costume #", "costume name", "size", "volume"),
        *("backdrop #", "background #", "backdrop name", "own", "n"),
    ],
    "CURRENTMENU": ["YEAR", "MONTH", "DATE", "DAYOFWEEK", "HOUR", "MINUTE", "SECOND"],
    "LANGUAGE": ["de"],
    "DRAG_MODE": ["draggable", "not draggable"],
    "WHENGREATERTHANMENU": ["TIMER", "LOUDNESS"],
}
USUAL: dict[str, Any] = {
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
    "TILT_DIRECTION": ["up", "down", "left", "right"],
    "DIRECTION": [90, 0, -45, 200, "front", "left", "right", "x"],
    "MOTOR_REPORTER_ID": ["A", "E"],
    "OP": ["<", ">"],
    "TIME": (0, 0.03, 0.1),
}
VALUES: list[Any] = [
    0,
    1,
    2,
    -1,
    0.5,
    7,
    50,
    -130,
    400,
    "",
    " ",
    "a",
    "ping",
    "true",
    "1e2",
    "Infinity",
]
VALUES += ["-0", "NaN", "-Infinity", "0x1F", " 3 ", "1e21", "A", "false", "last", "É", "😀", 2.5]
_OWN_ARGUMENTS = {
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


def arguments_of(opcode: str) -> list[str]:
    if opcode in _OWN_ARGUMENTS:
        return list(_OWN_ARGUMENTS[opcode])
    if opcode in HATS and (option := HATS[opcode].option):
        return [option]
    template = HATS[opcode].test if opcode in HATS else OPS[opcode].code
    names = (name for _, name, _, _ in Formatter().parse(template or ""))
    return [name for name in dict.fromkeys(names) if name and name.isupper()]
