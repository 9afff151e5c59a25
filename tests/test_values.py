"""JavaScript's numbers and text, against the editor's own operators."""

import math
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import sprite
from throttlecheck.compiler.opcodes import MATH_FUNCTIONS
from throttlecheck.values import from_units, js_number, to_text, to_units

ODD = [
    *(
        "",
        " ",
        "0",
        "-0",
        "1",
        "007",
        "1.",
        ".5",
        "1e3",
        "1e",
        "0x1F",
        "-0x1F",
        "0b11",
        "1_0",
        "\u0663",
    ),
    *(
        "Infinity",
        "-Infinity",
        "infinity",
        "NaN",
        "nan",
        "true",
        "False",
        "a",
        "A",
        "\u0130",
        "last",
    ),
    *("\ufeff5\u00a0", "\x1c5", "\U00010400", "\U00010428", True, False),
    *(
        0,
        1,
        -1,
        2.5,
        -2.5,
        0.125,
        0.49999999999999994,
        90,
        -270,
        1e-7,
        1e21,
        1e308,
        2**53 + 2,
        5e-324,
    ),
]
COMPUTED = [
    operate("divide", 0, 0),
    operate("divide", 1, 0),
    operate("divide", -1, 0),
    operate("multiply", -1, 0),
    block("motion_xscroll"),
]
BINARY = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "mod",
    "lt",
    "equals",
    "gt",
    "and",
    "or",
    "join",
    "contains",
]


def item(index):
    return block("data_itemoflist", INDEX=variable(index), LIST="odd")


def for_each_odd(index, *body):
    return block(
        "control_for_each", VARIABLE=index, VALUE=len(ODD) + len(COMPUTED), SUBSTACK=list(body)
    )


def run_over_odd_values(ways, body):
    fill = [log(each, "odd") for each in COMPUTED]
    scripts = flag(*fill, call("all")), define("all", body, warp=True)
    return ways.both(sprite("A", *scripts, own={"odd": ODD}), frames=1)


def test_binary_operators_over_all_pairs(ways):
    pair = item("i"), item("j")
    reporters = [
        *(operate(name, *pair) for name in BINARY),
        # Dividing by a result shows the sign of a zero.
        *(operate("divide", 1, operate(name, *pair)) for name in ("mod", "multiply")),
        random(*pair),
        block("operator_letter_of", LETTER=pair[0], STRING=pair[1]),
    ]
    seen = run_over_odd_values(ways, for_each_odd("i", for_each_odd("j", *map(log, reporters))))
    assert len(seen("log")) == (len(ODD) + len(COMPUTED)) ** 2 * len(reporters)


def test_blocks_of_one_value(ways):
    value = item("i")
    numeric = [block("operator_mathop", OPERATOR=name, NUM=value) for name in MATH_FUNCTIONS]
    numeric.append(block("operator_round", NUM=value))
    reporters = [
        *numeric,
        *(operate("divide", 1, each) for each in numeric),
        block("operator_length", STRING=value),
        block("data_itemnumoflist", ITEM=value, LIST="odd"),
        block("data_listcontainsitem", ITEM=value, LIST="odd"),
        block("data_itemoflist", INDEX=value, LIST="odd"),
        block("data_listcontents", LIST="odd"),
        key_pressed(value),
        *(
            operate(name, value, constant)
            for name in ("lt", "equals")
            for constant in ("", "1", "a")
        ),
    ]
    seen = run_over_odd_values(ways, for_each_odd("i", say(value), *map(log, reporters)))
    assert len(seen("log")) == (len(ODD) + len(COMPUTED)) * len(reporters)


def test_numbers_print_as_in_the_editor(ways):
    chance = Random(1)
    numbers = [chance.uniform(-1, 1) * 10.0 ** chance.randint(-25, 25) for _ in range(2000)]
    numbers += [10.0**power for power in range(-9, 24)]
    text = operate("join", block("data_itemoflist", INDEX=variable("i"), LIST="numbers"), "|")
    loop = block("control_for_each", VARIABLE="i", VALUE=len(numbers), SUBSTACK=[log(text)])
    actor = sprite("A", flag(call("all")), define("all", loop, warp=True), own={"numbers": numbers})
    assert ways.both(actor, frames=1)("log")[-4:-1] == [
        "100000000000000000000|",
        "1e+21|",
        "1e+22|",
    ]


@settings(derandomize=True, deadline=None)
@given(st.floats())
def test_a_numbers_text_reads_back(number):
    read = js_number(to_text(number))
    assert read == number or (math.isnan(read) and math.isnan(number))


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_code_units_are_utf16(text):
    assert len(to_units(text)) * 2 == len(text.encode("utf-16-le"))
    assert from_units(to_units(text)) == text
