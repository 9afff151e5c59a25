"""Phrases that the commands share."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

_LONGEST_VALUE = 80


def printable(line: str) -> str:
    """A project's text must not be able to steer the terminal, or start a line of its own."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    names = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else names
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def end_values(line: dict[str, Any]) -> Iterator[str]:
    """The variables and lists in the last line of a trace."""
    for target in line["targets"]:
        data = [f"{name} = {shown(value)}" for name, value in target["variables"].items()]
        data += [
            f"{name} has {counted(len(items), 'item')}" for name, items in target["lists"].items()
        ]
        if data and not target["clone"]:
            yield f"  {target['name']}: {', '.join(data)}"


def change_words(change: dict[str, Any]) -> str:
    owner = ("a clone of " if change["clone"] else "") + change["sprite"]
    return (
        f"{owner}'s {change['field']} is {shown(change['knob'])}, not {shown(change['reference'])}"
    )


def place_words(difference: dict[str, Any], sides: Sequence[str] = ("editor", "engine")) -> str:
    parts = [f"frame {difference['frame']}"]
    if difference["round"]:
        parts.append(f"round {difference['round']}")
    if difference["sprite"] is not None:
        parts.append(("a clone of " if difference["clone"] else "") + difference["sprite"])
    if difference["block"]:
        parts.append(f"block {difference['opcode']} ({difference['block']})")
    values = f"{sides[0]} {shown(difference['editor'])}, {sides[1]} {shown(difference['engine'])}"
    return f"{', '.join(parts)}: {difference['field']}: {values}"


def how_much_ran(row: dict[str, Any]) -> Iterator[str]:
    exits = ", ".join(f"{name} {count}" for name, count in row["exits"].items())
    share = f"{row['coverage']:.0%} of blocks ran ({row['blocks_run']:,} of {row['blocks']:,})"
    yield f"  {share}; frames ended by {exits}"
    if row["unknown_opcodes"]:
        yield f"  unknown blocks, which do nothing: {', '.join(row['unknown_opcodes'])}"
    yield from (f"  note: {note}" for note in row["notes"])
