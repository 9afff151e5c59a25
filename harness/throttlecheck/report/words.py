"""The reports in words, for the terminal and for pages. They read the rows that `--json` prints."""

import json
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

_JOINERS = "\u200c\u200d"
_LONGEST_VALUE = 80
_VERDICTS = {
    "sensing": "the engine is right given the editor's answers, but its own sensing differs",
    "numeric": "this browser's maths differs from Python's in the last digit",
    "gate": "a fault in the engine's redraw gate",
    "semantics": "a fault in what the engine's blocks do",
}
_CAUSES = {
    "throttle": "Muting gives the same end, so this is the throttle.",
    "hiding": "Muting does not move it, so this is no throttle: a hidden sprite loses its touches.",
    "both": "Muting moves it another way, so this is the throttle and lost touches together.",
}
GRADE_MARKS = {
    "pass": ".",
    "fail": "F",
    "rate-sensitive": "R",
    "skip": "s",
    "error": "E",
    "unsupported": "U",
}


def printable(line: str) -> str:
    """A project's text must not be able to steer the terminal, or start a line of its own."""
    return "".join(each if _is_harmless(each) else ascii(each)[1:-1] for each in line)


def _is_harmless(letter: str) -> bool:
    """Names in many scripts hold wide spaces and joiners, which Python calls unprintable."""
    return letter.isprintable() or letter in _JOINERS or unicodedata.category(letter) == "Zs"


def _typeable(command: str) -> str:
    """A command that still means the same once `printable` has been over it."""

    def quoted(word: str) -> str:
        if printable(word) == word:
            return shlex.quote(word)
        encoded = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", word).encode(errors="surrogateescape")
        return "$'" + "".join(f"\\x{byte:02x}" for byte in encoded) + "'"

    return " ".join(map(quoted, shlex.split(command)))


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    names = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else names
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def end_values(line: Row) -> Iterator[str]:
    """The variables and lists in the last line of a trace."""
    for target in line["targets"]:
        data = [f"{name} = {shown(value)}" for name, value in target["variables"].items()]
        data += [
            f"{name} has {counted(len(items), 'item')}" for name, items in target["lists"].items()
        ]
        if data and not target["clone"]:
            yield f"{target['name']}: {', '.join(data)}"


def change_words(change: Row) -> str:
    owner = ("a clone of " if change["clone"] else "") + change["sprite"]
    return (
        f"{owner}'s {change['field']} is {shown(change['knob'])}, not {shown(change['reference'])}"
    )


def place_words(difference: Row, sides: Sequence[str] = ("editor", "engine")) -> str:
    parts = [f"frame {difference['frame']}"]
    if difference["round"]:
        parts.append(f"round {difference['round']}")
    if difference["sprite"] is not None:
        parts.append(("a clone of " if difference["clone"] else "") + difference["sprite"])
    if difference["block"]:
        parts.append(f"block {difference['opcode']} ({difference['block']})")
    values = f"{sides[0]} {shown(difference['editor'])}, {sides[1]} {shown(difference['engine'])}"
    return f"{', '.join(parts)}: {difference['field']}: {values}"


def how_much_ran(row: Row) -> Iterator[str]:
    exits = ", ".join(f"{name} {count}" for name, count in row["exits"].items())
    share = f"{row['coverage']:.0%} of blocks ran ({row['blocks_run']:,} of {row['blocks']:,})"
    yield f"{share}; frames ended by {exits}"
    yield from caveat_words(row)


def caveat_words(row: Row) -> Iterator[str]:
    if reached := row["unknown_reached"]:
        yield f"the run reached blocks that we cannot run: {', '.join(reached)}"
    if others := [opcode for opcode in row["unknown_opcodes"] if opcode not in reached]:
        yield f"unknown blocks, which do nothing: {', '.join(others)}"
    yield from (f"note: {note}" for note in row["notes"])


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def under_project(row: Row, lines: Iterable[str]) -> Iterator[str]:
    """The first line follows the project's name, and the rest hang below it."""
    headline, *details = lines
    yield f"{row['project']}: {headline}"
    yield from indented(details)


def diff_words(row: Row) -> Iterator[str]:
    if row["verdict"] == "match":
        yield f"match in all {counted(sum(row['exits'].values()), 'frame')}"
    else:
        yield f"{row['verdict']} ({_VERDICTS[row['verdict']]})"
        if row["question"]:
            yield f"the answer that caused it: {place_words(row['question'])}"
        yield f"first difference: {place_words(row['difference'])}"
    yield from how_much_ran(row)


def against_words(row: Row) -> Iterator[str]:
    if row["difference"]:
        yield f"differs: {place_words(row['difference'], ('editor', 'trace'))}"
    else:
        yield f"match in {counted(row['frames'], 'frame')}, on {', '.join(row['fields'])}"


def knob_words(name: str, knob: Row) -> Iterator[str]:
    if knob["frame"] is None:
        return
    if knob["sprites"]:
        how = name if name in ("hidden", "muted") else "hidden or muted"
        yield f"{how.capitalize()} for this run: {listed(knob['sprites'])}."
    writer = knob["writer"]
    first = writer["wrote"] if writer else knob["first"][0]
    yield f"In frame {knob['frame']}, {change_words(first)}."
    if writer:
        passes = writer["passes"]
        rate = f"{counted(passes['knob'], 'time')} in that frame, against {passes['reference']:,}"
        yield f'{writer["sprite"]}\'s script "{writer["hat"]}" wrote it {rate}.'
    if knob["end"]:
        others = knob["changed_at_end"] - 1
        more = f" ({counted(others, 'more value')} moved)" if others else ""
        seen = "a player could see it" if knob["visible"] else "nothing that moved is on show"
        yield f"At the end, {change_words(knob['end'][0])}{more}."
        yield f"What moved: {listed(knob['kinds'])}; {seen}."
    if knob["random_frame"]:
        yield f"The random numbers shifted too, from frame {knob['random_frame']}."
    if knob["pacers"]:
        yield f"Muting {listed(knob['pacers']['sprites'])} is enough: that is what set the pace."
    if knob["cause"]:
        yield _CAUSES[knob["cause"]]
    yield f"To see it: {_typeable(knob['reproduce']['knob'])}"


def check_words(row: Row, explained: bool = False) -> Iterator[str]:
    for name, knob in row["knobs"].items():
        if knob["verdict"] == "unmoved":
            yield f"{name}: unmoved, with {row['coverage']:.0%} of blocks run"
        elif knob["verdict"] == "reconverged":
            parted = f"In frame {knob['frame']}, {change_words(knob['first'][0])}"
            yield f"{name}: reconverged. {parted}, but the end is the same."
        else:
            yield f"{name}: rate-sensitive"
            yield from indented(knob_words(name, knob) if explained else ())
    yield from how_much_ran(row)


def _run_words(run: Row) -> Iterator[str]:
    rounds = run["rounds"]
    yield f"{counted(run['frames'], 'frame')} at {run['frame_rate']} a second"
    yield "rounds per frame: " + ", ".join(f"{name} {rounds[name]:,.0f}" for name in rounds)
    yield "frames ended by " + ", ".join(
        f"{name} {frames}" for name, frames in run["exits"].items()
    )
    if enders := [
        f"{each['sprite']} ({each['kind']}, {each['frames']})" for each in run["ended_by"]
    ]:
        yield f"redraws asked by {listed(enders)}"


def _names(moved: list[Row]) -> str:
    return listed([f"{each['sprite']}'s {each['field']}" for each in moved]) or "nothing"


def native_knob_words(knob: Row) -> Iterator[str]:
    yield from _run_words(knob)
    yield from map(change_words, knob["moved"][:5])
    yield f"the engine predicts a move in {_names(knob['predicted']['moved'])}"


def native_words(row: Row, explained: bool = False) -> Iterator[str]:
    first, predicted = row["references"][0], row["predicted"]
    yield from _run_words(first)
    yield from end_values(row["end"])
    throttled = (
        f"{predicted['exits']['redraw']} throttled frames against {first['exits']['redraw']}"
    )
    agreement = f"same exit in {predicted['same_exit']:.0%}"
    yield f"the engine at {predicted['rounds']} rounds: {throttled}; {agreement}"
    for name, knob in row["knobs"].items():
        references = counted(len(row["references"]), "reference run")
        yield f"{name}: {knob['verdict']}, against {references}"
        yield from indented(native_knob_words(knob) if explained else ())
    yield from caveat_words(row)
    runs = *row["references"], *row["knobs"].values()
    if slow := [run["frame_rate"] for run in runs if not run["held_30"]]:
        yield f"warning: this machine could not hold 30 frames a second (as few as {min(slow)})"


def grade_words(rule: Row) -> str:
    def verdict(outcome: str, message: str) -> str:
        return f"{outcome} ({message})" if message else outcome

    saved, witness = verdict(rule["as_saved"], rule["message"]), rule["witness"]
    if rule["outcome"] == "unsupported":
        return f"unsupported. With its unknown blocks doing nothing, {saved}"
    if not witness:
        return saved
    turned = f"under {witness['knob']}, {verdict(witness['outcome'], witness['message'])}"
    places = (f" In frame {witness['frame']}, {change_words(each)}." for each in witness["first"])
    return f"rate-sensitive. As saved, {saved}; {turned}.{next(places, '')}"
