"""The reports in words, for the terminal and for pages. They read the rows that `--json` prints."""

import json
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from throttlecheck.phrases import counted as counted
from throttlecheck.phrases import for_people, listed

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
    "throttle": "This is the throttle: a script got another number of rounds.",
    "hiding": "This is no throttle: at one round a frame, hiding changes it just the same. "
    "A hidden sprite loses its touches and clicks.",
    "both": "This is the throttle and hiding together: a hidden sprite loses touches and clicks.",
    "motion": "This is only a muted sprite moving faster, which nothing in Scratch can make it do.",
    "chance": "This is only chance: the random numbers came out in another order.",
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
    values = change["knob"], change["reference"]
    other, usual = for_people(*values, is_costume=change["field"] == "costume")
    return f"{owner}'s {change['field']} is {other}, not {usual}"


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
        passes, script = writer["passes"], f'{writer["sprite"]}\'s script "{writer["hat"]}"'
        if passes["knob"] == passes["reference"]:
            yield f"It was written by {script}."
        else:
            rate = f"{counted(passes['knob'], 'time')} in that frame"
            yield f"{script} wrote it {rate}, against {passes['reference']:,}."
    if knob["cause"]:
        yield _CAUSES[knob["cause"]]
    if knob["end"]:
        others = knob["changed_at_end"] - 1
        more = f" ({counted(others, 'more value')} moved)" if others else ""
        seen = "a player could see it" if knob["visible"] else "nothing that moved is on show"
        yield f"At the end, {change_words(knob['end'][0])}{more}."
        yield f"What moved: {listed(knob['kinds'])}; {seen}."
    if knob["random_frame"] and knob["cause"] != "chance":
        yield f"The random numbers shifted too, from frame {knob['random_frame']}."
    if knob["pacers"]:
        pace = ": that is what set the pace" if knob["cause"] == "throttle" else ""
        yield f"Muting {listed(knob['pacers']['sprites'])} is enough{pace}."
    if commands := knob.get("reproduce"):
        yield f"To see it: {_typeable(commands['knob'])}"


def hidden_mover_words(row: Row) -> Iterator[str]:
    if movers := row["hidden_movers"]:
        verbs = (
            "moves but is hidden, so it ends"
            if len(movers) == 1
            else "move but are hidden, so they end"
        )
        frames = counted(row["exits"]["budget"], "frame")
        yield f"{listed(movers)} {verbs} no frame; {frames} ran to the budget"


def _other_views(row: Row) -> Iterator[str]:
    """The paper's two other comparisons, where they give another answer."""
    muted, no_gate = (row["knobs"].get(name) for name in ("muted", "no-gate"))
    if muted and muted["views"]["full_state"] and not muted["end"]:
        yield "muted, with the muted sprites' own state: rate-sensitive"
    if no_gate and no_gate["end"] and not no_gate["views"]["without_drawing_sprites"]:
        yield "no-gate, without the drawing sprites' own state: the same end"


def check_words(row: Row, explained: bool = False) -> Iterator[str]:
    for name, knob in row["knobs"].items():
        if knob["idle"]:
            yield f"{name}: unmoved, with nothing to act on: {knob['idle']}"
        elif knob["verdict"] == "unmoved":
            yield f"{name}: unmoved, with {row['coverage']:.0%} of blocks run"
        elif knob["verdict"] == "reconverged":
            parted = f"In frame {knob['frame']}, {change_words(knob['first'][0])}"
            yield f"{name}: reconverged. {parted}, but the end is the same."
            yield from indented([_CAUSES[knob["cause"]]] if explained and knob["cause"] else ())
        else:
            yield f"{name}: rate-sensitive"
            yield from indented(knob_words(name, knob) if explained else ())
    yield from hidden_mover_words(row)
    means = (f"{name} {knob['mean_rounds']:g}" for name, knob in row["knobs"].items())
    yield f"mean rounds per frame: as saved {row['mean_rounds']:g}, {', '.join(means)}"
    yield from _other_views(row)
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
