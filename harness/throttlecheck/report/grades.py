"""A class's grades as CSV, JUnit XML and TAP. They read the rows that `--json` prints."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from throttlecheck.report.junit import Case, Suite, junit
from throttlecheck.report.words.grade import grade_words, total_words
from throttlecheck.report.words.run import caveat_words
from throttlecheck.report.words.terminal import printable
from throttlecheck.system.spreadsheets import write_csv

Row = Mapping[str, Any]
_COUNT_COLUMNS = {"passed": "pass", "failed": "fail", "error": "error", "skip": "skip"}
_TOTALS = "marks", "out_of", "unsettled"
_JUNIT_TAGS = {
    "partial": "failure",
    "fail": "failure",
    "rate-sensitive": "failure",
    "unsupported": "error",
    "error": "error",
    "skip": "skipped",
}


def _settings_of(row: Row) -> dict[str, Any]:
    names = "rounds", "computer", "seed", "profile"
    return {name: row[name] for name in names if row[name] is not None}


def write_sheet(path: Path, names: Sequence[str], rows: Sequence[Row], source: bytes) -> None:
    """Whisker's columns, then ours. The duration is Scratch's time, which never varies."""
    before = ["projectName", "seed", "assertions", "generationAlgorithm"]
    after = [*_COUNT_COLUMNS, "totalBlocks", "coveredBlocks", "coverage", "duration"]
    after += ["rate-sensitive", "rounds", "profile", "problem", "unsupported", "notes", "computer"]
    after += ["partial", *_TOTALS, "percent"]
    assertions = sum(b"assert" in line for line in source.splitlines())
    headings: list[str] = []
    for name in names:
        while name in (*before, *after, *headings):
            name += " (again)"
        headings.append(name)

    def line(row: Row) -> dict[str, Any]:
        settings = _settings_of(row)
        cells = {"projectName": row["project"], "generationAlgorithm": "None", **settings}
        if "error" in row:
            return cells | {"problem": row["error"]}
        outcomes = [rule["outcome"] for rule in row["rules"]]
        return cells | {
            "assertions": assertions,
            **dict(zip(headings, outcomes, strict=True)),
            **{column: outcomes.count(outcome) for column, outcome in _COUNT_COLUMNS.items()},
            "totalBlocks": row["blocks"],
            "coveredBlocks": row["blocks_run"],
            "coverage": round(row["coverage"], 2),
            "duration": round(sum(rule["frames"] for rule in row["rules"]) / 30, 2),
            "rate-sensitive": outcomes.count("rate-sensitive"),
            "unsupported": outcomes.count("unsupported"),
            "notes": "; ".join(caveat_words(row)),
            "partial": outcomes.count("partial"),
            **{name: row[name] for name in _TOTALS},
            "percent": round(100 * row["marks"] / row["out_of"], 1) if row["out_of"] else None,
        }

    write_csv(path, [*before, *headings, *after], map(line, rows))


def junit_of(rows: Sequence[Row]) -> bytes:
    def cases(row: Row) -> list[Case]:
        if "error" in row:
            return [Case(row["project"], "opens", "error", "unusable", row["error"])]
        return [
            Case(
                row["project"],
                rule["name"],
                _JUNIT_TAGS.get(rule["outcome"]),
                rule["outcome"],
                grade_words(rule),
            )
            for rule in row["rules"]
        ]

    def properties(row: Row) -> dict[str, Any]:
        settings = _settings_of(row)
        notes = "; ".join(caveat_words(row)) if "rules" in row else ""
        return settings | {"notes": notes} if notes else settings

    return junit([Suite(row["project"], cases(row), properties(row)) for row in rows])


def _tap_lines(row: Row) -> Iterator[str]:
    yield "TAP version 13"
    if "error" in row:
        # `Bail out!` would make a harness drop the rest of the class.
        error = json.dumps({"message": row["error"]})
        yield from ("1..1", "not ok 1 - opens", "  ---", "  severity: error")
        yield from (f"  error: {error}", "  ...")
        return
    yield f"1..{len(row['rules'])}"
    for number, rule in enumerate(row["rules"], 1):
        passed = rule["outcome"] in ("pass", "skip")
        name = rule["name"].replace("\\", "\\\\").replace("#", "\\#")
        skipped = f" # SKIP {rule['message']}".rstrip() if rule["outcome"] == "skip" else ""
        yield f"{'ok' if passed else 'not ok'} {number} - {name}{skipped}"
        failure = {
            "severity": rule["outcome"],
            "error": {"message": rule["message"], **rule["details"]},
        }
        flip = {name: rule[name] for name in ("as_saved", "witness") if rule["witness"]}
        notes = ({} if passed else failure) | flip | ({"log": rule["log"]} if rule["log"] else {})
        if notes:
            # JSON is YAML too.
            yield from ("  ---", *(f"  {key}: {json.dumps(notes[key])}" for key in notes), "  ...")
    counts = Counter(rule["outcome"] for rule in row["rules"])
    yield f"# summary: {json.dumps(counts)}"
    yield f"# marks: {total_words(row)}"
    yield f"# coverage: {row['coverage']:.2f} ({row['blocks_run']}/{row['blocks']})"
    yield from (f"# {name}: {value}" for name, value in _settings_of(row).items())
    yield from (f"# {caveat}" for caveat in caveat_words(row))


def tap_of(row: Row) -> bytes:
    return "".join(f"{printable(line)}\n" for line in _tap_lines(row)).encode()
