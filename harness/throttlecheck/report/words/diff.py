"""The words of `diff`."""

from collections.abc import Iterator, Sequence

from throttlecheck.phrases import counted
from throttlecheck.report.words.run import how_much_ran, shown
from throttlecheck.report.words.terminal import Row

_VERDICTS = {
    "sensing": "the engine is right given the editor's answers, but its own sensing differs",
    "numeric": "this browser's maths differs from Python's in the last digit",
    "gate": "a fault in the engine's redraw gate",
    "semantics": "a fault in what the engine's blocks do",
}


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
