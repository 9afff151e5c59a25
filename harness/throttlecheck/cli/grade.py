"""Grade projects by rules in Python or by a Whisker suite, and flag verdicts that the throttle
decides."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import islice
from pathlib import Path

from throttlecheck.cli import batch
from throttlecheck.cli.batch import Row
from throttlecheck.cli.jobs import Job, distinct_names, find_projects, refuse_inputs
from throttlecheck.cli.options import (
    add_batch_options,
    add_editor_options,
    add_limit_options,
    count,
    limits_from,
)
from throttlecheck.files import write_whole
from throttlecheck.settings import PROFILES, SENSINGS, Settings
from throttlecheck.words import GRADE_MARKS, grade_words, printable


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", type=Path, metavar="RULES", help="rules in Python (.py) or a Whisker suite (.js)")
    add("--strict", action="store_true", help="flag any state that a knob changes, flip or not")
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add_batch_options(parser)
    for name, what in (("csv", "CSV"), ("junit", "JUnit XML"), ("html", "a page")):
        add(f"--{name}", type=Path, metavar="FILE", help=f"write the class's grades as {what}")
    add(
        "--tap", type=Path, metavar="FILE", help="write TAP; for several projects, into this folder"
    )
    add = parser.add_argument_group("the run").add_argument
    add("--rounds", type=count, metavar="N", help="default: 99, or 1 for a Whisker suite")
    add("--frames", type=count, metavar="N", help="the most that a rule may run (default: 18,000)")
    add("--seed", type=int, metavar="N", help="default: 1, or a Whisker test's own")
    add("--profile", choices=PROFILES, default="editor", help="default: editor")
    add("--sensing", choices=SENSINGS, help="how the engine answers for the renderer")
    add_editor_options(parser)
    add_limit_options(parser, "rule")


def _merged(names: Sequence[str], rows: Sequence[Row]) -> Row:
    """One project's row, from those of its rules."""
    from throttlecheck.grading.judge import Grade
    from throttlecheck.grading.rules import Verdict

    common = {name: rows[0][name] for name in ("project", "rounds", "seed", "profile")}
    results = [row["result"] for row in rows if not row["error"]]
    if not results:
        return common | {"error": rows[0]["error"]}
    rules = [
        Grade(name, "error", Verdict("error", row["error"])).to_json()
        if row["error"]
        else row["result"]["rule"]
        for name, row in zip(names, rows, strict=True)
    ]
    ran = sum(
        weight for *_, weight in {tuple(each) for result in results for each in result["ran"]}
    )
    blocks = results[0]["blocks"]
    return common | {
        "knobs": ["muted", "budget"] if common["rounds"] > 1 else ["budget"],
        "rules": rules,
        "coverage": round(ran / blocks, 4) if blocks else 1.0,
        "blocks_run": ran,
        "blocks": blocks,
    }


def _graded(
    options: argparse.Namespace, paths: list[Path], names: list[str], settings: Settings
) -> list[Row]:
    """Each rule is a task of its own, so one that hangs costs no other its verdict."""
    from throttlecheck.sweep.schedule import passing_sweep
    from throttlecheck.sweep.tasks import Recipe, RuleChoice

    release = None
    if batch.asks_for_editor(options):
        from throttlecheck.editor.pins import pinned_release

        release = pinned_release(options.release, options.gui)
    file, seed_is_given = str(options.rules.resolve()), options.seed is not None
    common = Recipe("grade", options.profile, settings, release=release, gui=options.gui)
    recipes = [
        common._replace(rule=RuleChoice(file, place, seed_is_given, options.strict))
        for place in range(len(names))
    ]
    with passing_sweep(paths, recipes, limits_from(options), options.jobs) as rows:
        return [_merged(names, list(islice(rows, len(names)))) for _ in paths]


def _settings_words(settings: Settings, profile: str) -> str:
    words = f"Budget {settings.rounds}, seed {settings.seed}, profile {profile}."
    return words + " Muting did not apply: at one round it can change nothing." * (
        settings.rounds == 1
    )


def _describe(rows: Sequence[Row]) -> Iterator[str]:
    from tabulate import tabulate

    usable = [row for row in rows if "error" not in row]
    for row in usable:
        if missed := [rule for rule in row["rules"] if rule["outcome"] != "pass"]:
            yield f"{row['project']}:"
            yield from (f"  {rule['name']}: {grade_words(rule)}" for rule in missed)
    table = []
    for row in usable:
        outcomes = [rule["outcome"] for rule in row["rules"]]
        marks = "".join(GRADE_MARKS[each] for each in outcomes)
        table.append([printable(row["project"]), marks, *map(outcomes.count, GRADE_MARKS)])
    headings = ["project", "rules", *(f"{name} {mark}" for name, mark in GRADE_MARKS.items())]
    yield from ("", *tabulate(table, headings, disable_numparse=True).splitlines(), "")


def _write_files(options: argparse.Namespace, names: list[str], rows: list[Row], note: str) -> None:
    from throttlecheck.grading import sheets

    if options.csv:
        sheets.write_sheet(options.csv, names, rows, options.rules.read_bytes())
    if options.junit:
        write_whole(options.junit, sheets.junit_of(rows))
    if options.html:
        from throttlecheck.report.rendering import write_page

        values = {"names": names, "rows": rows, "note": note, "words": grade_words}
        write_page(options.html, "grades.html", title=f"Grades by {options.rules.name}", **values)


def main(options: argparse.Namespace) -> int:
    from throttlecheck.grading.rules import rules_in, usual_settings
    from throttlecheck.grading.sheets import tap_of

    with redirect_stdout(sys.stderr):
        rules = rules_in(options.rules)
    names, paths = [rule.name for rule in rules], find_projects(options.paths)
    inputs, alone = [*paths, options.rules], len(paths) == 1 and paths == options.paths
    for output in (options.csv, options.junit, options.html):
        refuse_inputs(output, inputs)
    taps = [
        Job(path, options, name, alone, inputs).output(options.tap, ".tap")
        for path, name in zip(paths, distinct_names(paths), strict=True)
    ]
    given = {name: vars(options)[name] for name in ("rounds", "frames", "seed", "sensing")}
    settings = replace(
        usual_settings(type(rules[0]), options.profile),
        **{name: value for name, value in given.items() if value is not None},
    )
    rows, note = (
        _graded(options, paths, names, settings),
        _settings_words(settings, options.profile),
    )
    lines = map(json.dumps, rows) if options.json else [*_describe(rows), note]
    print(*map(printable, lines), sep="\n")
    _write_files(options, names, rows, note)
    for row, tap in zip(rows, taps, strict=True):
        if tap:
            write_whole(tap, tap_of(row))
        if "error" in row:
            print(printable(f"{row['project']}: {row['error']}"), file=sys.stderr)
    if any("error" in row for row in rows):
        return batch.UNUSABLE
    outcomes = {rule["outcome"] for row in rows for rule in row["rules"]}
    return batch.NOTHING_FOUND if outcomes == {"pass"} else batch.FOUND
