"""The JSON of a lint that has run a project with one input script, or with a set of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from throttlecheck.experiments.commands import RunCommands
from throttlecheck.linting.findings import Finding
from throttlecheck.runners.trial import Trial

Plays = Mapping[str | None, Trial]
"""By the script's name, which is None where there is no set."""


def commands_by_play(
    findings: Sequence[Finding], plays: Plays, commands: RunCommands
) -> dict[int, RunCommands]:
    """Only for the plays that confirmed something, since each may need its script saved."""
    named = list(plays.items())
    used = {each.trial for each in findings if each.confirmed}
    return {at: commands.playing(named[at][1], named[at][0]) for at in sorted(used)}


def finding_rows(
    findings: Sequence[Finding], plays: Plays, commands: RunCommands | None
) -> list[dict[str, Any]]:
    by_play, names = commands_by_play(findings, plays, commands) if commands else {}, list(plays)
    return [
        each.to_json(by_play.get(each.trial))
        | ({"input": names[each.trial]} if each.confirmed and names[each.trial] else {})
        for each in findings
    ]


def about_set(findings: Sequence[Finding], plays: Plays) -> dict[str, Any]:
    """Its `input` is the script that confirmed the most, or else the first."""
    names, confirmed = list(plays), Counter(each.trial for each in findings if each.confirmed)
    worst = max(range(len(names)), key=confirmed.__getitem__, default=None)
    return {"input": names[worst], "inputs": len(names)} if worst is not None and names[0] else {}
