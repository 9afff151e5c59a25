"""What any run says of itself: its values, how much ran, and its caveats."""

import json
from collections.abc import Iterator
from typing import Any

from throttlecheck.phrases import counted
from throttlecheck.report.words.terminal import Row

_LONGEST_VALUE = 80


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


def coverage_words(row: Row) -> str:
    if not row["blocks"]:
        return "no block could start"
    return f"{row['coverage']:.0%} of blocks ran ({row['blocks_run']:,} of {row['blocks']:,})"


def share_run_words(row: Row) -> str:
    """To follow a verdict."""
    return (
        f"with {row['coverage']:.0%} of blocks run" if row["blocks"] else "but no block could start"
    )


def how_much_ran(row: Row) -> Iterator[str]:
    exits = ", ".join(f"{name} {count}" for name, count in row["exits"].items())
    yield f"{coverage_words(row)}; frames ended by {exits}"
    yield from caveat_words(row)


def caveat_words(row: Row) -> Iterator[str]:
    if reached := row["unknown_reached"]:
        yield f"the run reached blocks that we cannot run: {', '.join(reached)}"
    if others := [opcode for opcode in row["unknown_opcodes"] if opcode not in reached]:
        yield f"unknown blocks, which do nothing: {', '.join(others)}"
    yield from (f"note: {note}" for note in row["notes"])
