"""The sentence with which a project's page begins. They read the rows that `--json` prints."""

from collections.abc import Iterator
from typing import Any

from throttlecheck.phrases import counted, for_people, listed
from throttlecheck.report.words.check import change_words
from throttlecheck.report.words.terminal import Row

_OTHER_CAUSES = {
    "both": "speed and lost touches together",
    "motion": "a muted sprite moving faster",
    "hiding": "touches that a hidden sprite loses",
    "chance": "chance",
}


def _tried(row: Row) -> str:
    frames = counted(sum(row["exits"].values()), "frame")
    if not row["blocks"]:
        return "but no block could start"
    return f"in {frames} that ran {row['coverage']:.0%} of its blocks"


def knobs_by_weight(row: Row) -> list[str]:
    """Those that moved anything, with the one that the conclusion quotes first."""

    def rank(name: str) -> tuple[bool, ...]:
        knob = row["knobs"][name]
        is_proved = knob.get("end_cause") == "throttle" or knob["verdict"] == "order-sensitive"
        return not knob["end"], not is_proved, name == "no-gate"

    return sorted((name for name, knob in row["knobs"].items() if knob["frame"]), key=rank)


def _check_finding(row: Row) -> str:
    moved = [name for name in knobs_by_weight(row) if row["knobs"][name]["end"]]
    if all(knob["idle"] for knob in row["knobs"].values()):
        topic = "order" if list(row["knobs"]) == ["order"] else "speed"
        return (
            f"This says nothing about {topic}, since no knob had anything to act on, {_tried(row)}."
        )
    if not moved:
        return f"No knob that was tried changed how this project ends, {_tried(row)}."
    name, knob = moved[0], row["knobs"][moved[0]]
    cause, example = knob.get("end_cause"), change_words(knob["end"][0])
    if knob["verdict"] == "order-sensitive":
        racers = knob.get("race") and " and ".join(knob["race"]["sprites"])
        return (
            f"The order in which {f'the scripts of {racers}' if racers else 'its scripts'} start "
            f"changes how this project ends. In another order, {example}."
        )
    if cause == "throttle" and name == "no-gate":
        return f"It ends differently in a tool that has no throttle. Under no-gate, {example}."
    if cause == "throttle":
        return f"Speed changes how this project ends. Under {name}, {example}."
    why = f" That comes from {_OTHER_CAUSES[cause]}." if cause in _OTHER_CAUSES else ""
    return f"It ends differently under {listed(moved)}. Under {name}, {example}.{why}"


def check_conclusion(row: Row) -> str:
    """It blames speed only for a value whose other causes were ruled out."""
    doubt = "Not fully checked, since it ran into blocks that we cannot run. "
    return doubt * bool(row["unknown_reached"]) + _check_finding(row)


def diff_conclusion(row: Row) -> str:
    if row["verdict"] == "match":
        return f"The engine and the editor agree, {_tried(row)}."
    parted = f"The engine and the editor part in frame {row['frame']}"
    if question := row["question"]:
        asker = question["sprite"] or "the project"
        return (
            f"{parted}, because they answer one question differently: "
            f'{asker} asks "{question["field"]}" in frame {question["frame"]}.'
        )
    return f"{parted}, which is a fault in ThrottleCheck and not in the project."


def answer_words(editor: Any, engine: Any) -> list[str]:
    """A box or a point is a list of numbers."""
    if isinstance(editor, list) and isinstance(engine, list) and len(editor) == len(engine):
        columns = zip(*map(for_people, editor, engine, strict=False), strict=True)
        return [f"({'; '.join(column)})" for column in columns]
    return for_people(editor, engine)


def stated_words(place: Row) -> list[str]:
    values, is_costume = (place["editor"], place["engine"]), place["field"] == "costume"
    return for_people(*values, is_costume=True) if is_costume else answer_words(*values)


def diff_details(row: Row) -> Iterator[str]:
    for name, opening in (("question", "The question"), ("difference", "The first difference")):
        if place := row[name]:
            editor, engine = stated_words(place)
            owner = f"{'a clone of ' * place['clone']}{place['sprite']}, " * bool(place["sprite"])
            yield (
                f"{opening}, in frame {place['frame']}: {owner}{place['field']} is "
                f"{editor} in the editor and {engine} in the engine."
            )


def native_conclusion(row: Row) -> str:
    if moved := [name for name, knob in row["knobs"].items() if knob["moved"]]:
        example = change_words(row["knobs"][moved[0]]["moved"][0])
        return f"On the real clock it ends differently under {listed(moved)}: {example}."
    for name, knob in row["knobs"].items():
        if knob["reason"]:
            return f"On the real clock, {name} is inconclusive, since {knob['reason']}."
    same = f"{row['predicted']['same_exit']:.0%} of its frames ended as the engine predicts"
    return f"On the real clock, {same}{', and no knob changed its end' * bool(row['knobs'])}."
