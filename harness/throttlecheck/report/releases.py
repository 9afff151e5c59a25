"""The outcome of trying a release, as Markdown and as JUnit XML."""

import re
from collections import Counter

from throttlecheck.batch.tasks import Row
from throttlecheck.phrases import counted
from throttlecheck.report.junit import Case, Suite, junit
from throttlecheck.report.words.diff import place_words
from throttlecheck.report.words.terminal import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~@$]|:(?=//)")
_JUNIT_TAGS = {"changed": "failure", "unusable": "error", "hook": "error"}


def _detail(row: Row) -> str:
    if row["outcome"] == "hook":
        return f"the hook on {row['hook']} does not fit {row['release']}"
    if "error" in row:
        return str(row["error"])
    places = [
        place_words(row[part], row["sides"]) for part in ("question", "difference") if row[part]
    ]
    if not places and row.get("verdict") not in (None, "match"):
        return f"the engine differs ({row['verdict']}), as it does from the default release"
    where = "; then ".join(places)
    return f"{row['case']}: {where}" if row.get("case") else where


def _headline(rows: list[Row]) -> str:
    outcomes = Counter(row["outcome"] for row in rows)
    if outcomes["hook"]:
        return "**Our hooks no longer fit**, so nothing more was tried."
    probes = sum(row["probe"] for row in rows)
    tried = f"{counted(probes, 'rule')} and {counted(len(rows) - probes, 'project')}"
    unusable = f" {outcomes['unusable']} could not be used." if outcomes["unusable"] else ""
    if outcomes["changed"]:
        return f"**Scratch's behaviour changed** in {outcomes['changed']} of {tried}.{unusable}"
    return f"**Unchanged**: {tried} tried.{unusable}"


def _cell(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def markdown(title: str, rows: list[Row]) -> str:
    lines = [
        f"## {_cell(title)}",
        "",
        _headline(rows),
        "",
        "| Rule or project | Outcome | Where |",
        "|---|---|---|",
    ]
    for row in sorted(rows, key=lambda row: row["outcome"] == "unchanged"):
        lines.append(f"| {_cell(row['project'])} | {row['outcome']} | {_cell(_detail(row))} |")
    return "\n".join(lines) + "\n"


def junit_of(title: str, rows: list[Row]) -> bytes:
    cases = [
        Case(
            "rules" if row["probe"] else "projects",
            row["project"],
            _JUNIT_TAGS.get(row["outcome"]),
            row["outcome"],
            _detail(row),
        )
        for row in rows
    ]
    return junit([Suite(title, cases, {})])
