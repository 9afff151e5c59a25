"""A sweep's index, and the page of a row that has no playback."""

from collections.abc import Iterator, Sequence
from typing import Any

from throttlecheck.linting.findings import UNCHECKED, UNTRIED
from throttlecheck.phrases import counted
from throttlecheck.report import conclusions
from throttlecheck.report.playback import Link
from throttlecheck.report.rendering import render, short_names
from throttlecheck.report.words.check import check_words
from throttlecheck.report.words.diff import diff_words
from throttlecheck.report.words.native import native_words
from throttlecheck.report.words.run import caveat_words, end_values, how_much_ran
from throttlecheck.report.words.terminal import Row
from throttlecheck.sweep.results import (
    SETTING_COLUMNS,
    flat,
    is_finding,
    says_finding,
    setting_of,
    state_of,
    verdicts_of,
)
from throttlecheck.sweep.tables import setting_words, tables, without_constants
from throttlecheck.system.sorting import by_name


def has_difference(row: Row) -> bool:
    """Whether there is something to play: a finding, or any parting of the two runners."""
    return state_of(row) == "finding" or row["result"].get("verdict", "match") != "match"


def _account(row: Row) -> Iterator[str]:
    """A conclusion, and then the details."""
    result = row["result"]
    if row["error"]:
        yield f"It could not be run: {row['error']}."
    elif row["command"] == "native":
        yield from (conclusions.native_conclusion(result), *native_words(result, True))
    elif "knobs" in result:
        yield from (conclusions.check_conclusion(result), *check_words(result, True))
    elif "verdict" in result:
        yield from (conclusions.diff_conclusion(result), *diff_words(result))
    elif "rules" in result:
        yield f"It was graded by {counted(len(result['rules']), 'rule')}."
        for rule in result["rules"]:
            turned = (f", {each['outcome']} under {name}" for name, each in rule["knobs"].items())
            yield f"{rule['name']}: {rule['as_saved']} as saved{''.join(turned)}."
    elif "loops" in result:
        findings = [each["sentence"] for each in result["loops"] if is_finding(each)]
        loops = counted(len(result["loops"]), "loop")
        yield f"It has {counted(len(findings), 'finding')} among {loops}."
        open_cases = (e for e in result["loops"] if e.get("status") in (UNCHECKED, UNTRIED))
        yield from (*findings, *(each["sentence"] for each in open_cases), *caveat_words(result))
    else:
        yield f"It ran for {counted(result['frame'], 'frame')}."
        yield from (*end_values(result), *how_much_ran(result))


def plain_page(title: str, row: Row, note: str = "", links: Sequence[Link] = ()) -> bytes:
    conclusion, *details = _account(row)
    details.append(setting_words(setting_of(row)))
    values = {"conclusion": conclusion, "details": [*details, *filter(None, [note])]}
    return render("runs.html", title=title, sections=[], data="", links=links, **values)


def index_entry(row: Row) -> dict[str, Any]:
    """All that the index needs of a row, whose result can be large."""
    columns = flat(row)
    return {
        "project": row["project"],
        "state": state_of(row),
        "verdicts": verdicts_of(row),
        "error": row["error"],
        "settings": setting_of(row),
        "coverage": columns.get("coverage"),
        "can_start": row["result"].get("blocks") != 0,
    }


def index_page(entries: Sequence[Row], links: Sequence[str], rows: Iterator[Row]) -> bytes:
    varying = [
        name for name in SETTING_COLUMNS if len({each["settings"][name] for each in entries}) > 1
    ]
    names = short_names([each["project"] for each in entries])
    states = [each["state"] for each in entries]
    found = f"{states.count('finding'):,} of {counted(len(states), 'row')}"
    verb = "has" if states.count("finding") == 1 else "have"
    failed = f", and {states.count('failed'):,} could not be run" if "failed" in states else ""
    return render(
        "sweep.html",
        title="Sweep",
        conclusion=f"{found} {verb} a finding{failed}.",
        rows=by_name(zip(names, links, entries, strict=True), lambda row: row[0]),
        total=len(entries),
        columns=list(dict.fromkeys(name for each in entries for name in each["verdicts"]))
        or ["verdict"],
        seen=list(
            dict.fromkeys(
                v for each in entries for v in each["verdicts"].values() if not v[0].isdigit()
            )
        ),
        says_finding=says_finding,
        varying=varying,
        fixed=setting_words({k: v for k, v in entries[0]["settings"].items() if k not in varying}),
        tables=[(table.caption, *without_constants(table.rows)) for table in tables(rows)],
    )
