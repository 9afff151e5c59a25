"""The sentence with which a project's page begins. They read the rows that `--json` prints."""

from collections.abc import Iterator
from typing import Any

from throttlecheck.phrases import counted, for_people, listed
from throttlecheck.report.words.check import change_words
from throttlecheck.report.words.terminal import Row

_NOT_THE_THROTTLE = {
    "motion": "a muted sprite moving faster",
    "hiding": "touches that a hidden sprite loses",
    "chance": "chance",
}


def _tried(row: Row) -> str:
    frames = counted(sum(row["exits"].values()), "frame")
    return f"in {frames} that ran {row['coverage']:.0%} of its blocks"


def check_conclusion(row: Row) -> str:
    moved = {name: knob for name, knob in row["knobs"].items() if knob["end"]}
    if not moved:
        return f"No knob that was tried changed how this project ends, {_tried(row)}."
    by_pace = [name for name, knob in moved.items() if knob["cause"] not in _NOT_THE_THROTTLE]
    if not by_pace:
        reasons = dict.fromkeys(_NOT_THE_THROTTLE[knob["cause"]] for knob in moved.values())
        only = listed(list(reasons))
        return f"It ends differently under {listed(list(moved))}, but that starts with {only}."
    example = change_words(moved[by_pace[0]]["end"][0])
    return f"Speed changes how this project ends. Under {by_pace[0]}, {example}."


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
        columns = zip(*map(for_people, editor, engine), strict=True)
        return [f"({'; '.join(column)})" for column in columns]
    return for_people(editor, engine)


def diff_details(row: Row) -> Iterator[str]:
    for name, opening in (("question", "The question"), ("difference", "The first difference")):
        if place := row[name]:
            values = place["editor"], place["engine"]
            is_costume = place["field"] == "costume"
            editor, engine = (
                for_people(*values, is_costume=True) if is_costume else answer_words(*values)
            )
            owner = f"{'a clone of ' * place['clone']}{place['sprite']}, " * bool(place["sprite"])
            yield (
                f"{opening}, in frame {place['frame']}: {owner}{place['field']} is "
                f"{editor} in the editor and {engine} in the engine."
            )


def native_conclusion(row: Row) -> str:
    if moved := [name for name, knob in row["knobs"].items() if knob["moved"]]:
        example = change_words(row["knobs"][moved[0]]["moved"][0])
        return f"On the real clock it ends differently under {listed(moved)}: {example}."
    same = f"{row['predicted']['same_exit']:.0%} of its frames ended as the engine predicts"
    return f"On the real clock, {same}{', and no knob changed its end' * bool(row['knobs'])}."
