"""Blocks as nested Python values, and short names for the common ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Node(NamedTuple):
    """An argument is a plain value, a reporter, or a list of blocks for a branch."""

    opcode: str
    arguments: dict[str, Any]
    procedure: str | None = None
    warp: bool = False


def block(opcode: str, **arguments: Any) -> Node:
    return Node(opcode, arguments)


def flag(*body: Node) -> list[Node]:
    return [block("event_whenflagclicked"), *body]


def on_message(message: str, *body: Node) -> list[Node]:
    return [block("event_whenbroadcastreceived", BROADCAST_OPTION=message), *body]


def on_key(key: str, *body: Node) -> list[Node]:
    return [block("event_whenkeypressed", KEY_OPTION=key), *body]


def as_clone(*body: Node) -> list[Node]:
    return [block("control_start_as_clone"), *body]


def define(
    name: str, *body: Node, parameters: Sequence[str] = (), warp: bool = False
) -> list[Node]:
    return [Node("procedures_definition", dict.fromkeys(parameters), name, warp), *body]


def call(name: str, /, **arguments: Any) -> Node:
    return Node("procedures_call", arguments, name)


def argument(name: str) -> Node:
    return block("argument_reporter_string_number", VALUE=name)


def forever(*body: Node) -> Node:
    return block("control_forever", SUBSTACK=list(body))


def repeat(times: Any, *body: Node) -> Node:
    return block("control_repeat", TIMES=times, SUBSTACK=list(body))


def until(condition: Node, *body: Node) -> Node:
    return block("control_repeat_until", CONDITION=condition, SUBSTACK=list(body))


def when(condition: Node, *body: Node) -> Node:
    return block("control_if", CONDITION=condition, SUBSTACK=list(body))


def wait(seconds: Any) -> Node:
    return block("control_wait", DURATION=seconds)


def stop(what: str) -> Node:
    return block("control_stop", STOP_OPTION=what)


def clone(of: str = "_myself_") -> Node:
    return block("control_create_clone_of", CLONE_OPTION=of)


def broadcast(message: Any, and_wait: bool = False) -> Node:
    return block(
        "event_broadcastandwait" if and_wait else "event_broadcast", BROADCAST_INPUT=message
    )


def variable(name: str) -> Node:
    return block("data_variable", VARIABLE=name)


def put(name: str, value: Any) -> Node:
    return block("data_setvariableto", VARIABLE=name, VALUE=value)


def change(name: str, by: Any = 1) -> Node:
    return block("data_changevariableby", VARIABLE=name, VALUE=by)


def log(value: Any, into: str = "log") -> Node:
    return block("data_addtolist", ITEM=value, LIST=into)


def move(steps: Any) -> Node:
    return block("motion_movesteps", STEPS=steps)


def go_to(x: Any, y: Any) -> Node:
    return block("motion_gotoxy", X=x, Y=y)


def turn(degrees: Any) -> Node:
    return block("motion_turnright", DEGREES=degrees)


def bounce() -> Node:
    return block("motion_ifonedgebounce")


def say(message: Any) -> Node:
    return block("looks_say", MESSAGE=message)


def effect(name: str, amount: Any) -> Node:
    return block("looks_seteffectto", EFFECT=name, VALUE=amount)


def touching(what: str) -> Node:
    return block("sensing_touchingobject", TOUCHINGOBJECTMENU=what)


def touching_color(color: str) -> Node:
    return block("sensing_touchingcolor", COLOR=color)


def key_pressed(key: Any) -> Node:
    return block("sensing_keypressed", KEY_OPTION=key)


def random(low: Any, high: Any) -> Node:
    return block("operator_random", FROM=low, TO=high)


def operate(name: str, left: Any, right: Any) -> Node:
    """`name` is the opcode without `operator_`."""
    stems = dict.fromkeys(("lt", "gt", "equals", "and", "or"), "OPERAND")
    stem = {**stems, "join": "STRING", "contains": "STRING"}.get(name, "NUM")
    return block(f"operator_{name}", **{f"{stem}1": left, f"{stem}2": right})
