"""The words of `run --print`."""

import json
from collections.abc import Iterator

from throttlecheck.phrases import counted
from throttlecheck.report.words.terminal import Row

_POSE = ("x", "y", "direction", "size")


def _target_words(target: Row) -> str:
    values = {name: target[name] for name in _POSE} | {"costume number": target["costume"] + 1}
    pairs = (*values.items(), *target["variables"].items(), *target["lists"].items())
    words = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in pairs)
    return ", ".join(["showing" if target["visible"] else "hidden", *words])


def printed_values(row: Row) -> Iterator[str]:
    for name in row.get("printed", ()):
        family = [each for each in row["targets"] if each["name"] == name]
        clones = sum(each["clone"] for each in family)
        for member, target in enumerate(family):
            who = f"clone {member} of {name}" if target["clone"] else f"{name} itself"
            yield f"{who}: {_target_words(target)}"
        yield f"{name} has {counted(clones, 'clone')}"
        for field, verb in (("said", "says"), ("sounds", "plays")):
            events = (what for sprite, what, *_ in row[field] if sprite == name)
            yield from (f"{name} {verb} {json.dumps(each, ensure_ascii=False)}" for each in events)
