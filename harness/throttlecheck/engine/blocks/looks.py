"""Costumes, backdrops, effects and visibility."""

from throttlecheck.engine.blocks import bubbles
from throttlecheck.engine.target import Family, Target
from throttlecheck.engine.thread import Thread
from throttlecheck.rules import compilable, remembered
from throttlecheck.trace import EFFECTS
from throttlecheck.values import Value, clamp, comparable, to_text, upper

_EFFECT_INDICES = {name: index for index, name in enumerate(EFFECTS)}
_GHOST, _BRIGHTNESS = _EFFECT_INDICES["ghost"], _EFFECT_INDICES["brightness"]


def set_visible(target: Target, visible: bool) -> None:
    target.set_visible(visible)
    bubbles.refresh(target)


@remembered
def _costume_named(family: Family, name: Value) -> int:
    return family.costume_indices.get(to_text(name), -1)


@compilable
def _wear(target: Target, wanted: Value, noun: str) -> None:
    """A number counts from 1. Text is a name first, then a word of the menu, then a number."""
    if type(wanted) is float:
        target.wear(wanted - 1)
    elif (index := _costume_named(target.family, wanted)) >= 0:
        target.wear(index)
    elif wanted == f"next {noun}":
        target.wear(target.costume + 1)
    elif wanted == f"previous {noun}":
        target.wear(target.costume - 1)
    elif wanted == "random backdrop" and noun == "backdrop":
        if others := target.costume_count - 1:
            index = int(target.runtime.chance.draw() * others)
            target.wear(index + (index >= target.costume))
    elif (number := comparable(wanted)) == number:
        target.wear(number - 1)


@compilable
def switch_costume(target: Target, wanted: Value) -> None:
    _wear(target, wanted, "costume")


def switch_backdrop(stage: Target, wanted: Value) -> list[Thread]:
    _wear(stage, wanted, "backdrop")
    return stage.runtime.start_hats("event_whenbackdropswitchesto", upper(stage.costume_name))


@remembered
def _costume_name(family: Family, costume: int) -> str:
    return family.costume_names[costume]


@compilable
def costume_report(target: Target, part: Value) -> Value:
    return (
        target.costume + 1.0 if part == "number" else _costume_name(target.family, target.costume)
    )


@remembered
def _effect_named(name: str) -> int:
    return _EFFECT_INDICES.get(name.lower(), -1)


@compilable
def adjust_effect(target: Target, name: str, amount: float, relative: bool) -> None:
    if (index := _effect_named(name)) >= 0:
        if relative:
            amount += target.effects[index]
        if index in (_GHOST, _BRIGHTNESS):
            amount = clamp(amount, 0.0 if index == _GHOST else -100.0, 100.0)
        target.set_effect(index, amount)
