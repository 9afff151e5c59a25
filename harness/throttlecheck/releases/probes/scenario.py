"""What the probes of more than one block share."""

from collections.abc import Callable
from typing import Any

from throttlecheck.authoring import blocks as b
from throttlecheck.authoring.blocks import Node, block, flag, log, wait
from throttlecheck.releases.probes.probe import Probe

DELETE = block("control_delete_this_clone")
TIMER = block("sensing_timer")
CLICKED = block("event_whenthisspriteclicked")
N = b.variable("n")


class Scenarios(dict[str, Callable[[], Probe]]):
    """As a decorator, it files a function under the rule that its probe tries."""

    def __call__(self, rule: str) -> Callable[[Callable[[], Probe]], Callable[[], Probe]]:
        return lambda build: self.setdefault(rule, build)


def after(frames: int, *body: Node) -> list[Node]:
    return flag(wait(frames / 30 - 0.01), *body)


def until_done(sound: Any) -> Node:
    return block("sound_playuntildone", SOUND_MENU=sound)


def ask(question: Any) -> tuple[Node, Node]:
    return block("sensing_askandwait", QUESTION=question), log(block("sensing_answer"))


def say_for(kind: str, message: Any, seconds: float) -> Node:
    return block(f"looks_{kind}forsecs", MESSAGE=message, SECS=seconds)
