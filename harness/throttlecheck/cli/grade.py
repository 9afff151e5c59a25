"""Grade projects by rules in Python or by a Whisker suite, and flag verdicts that the throttle
decides."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.batch.tasks import Row
from throttlecheck.cli import mutants
from throttlecheck.cli.jobs import Call, as_row, outcomes_of, task_for
from throttlecheck.cli.options import (
    add_batch_options,
    add_computer_options,
    add_editor_options,
    add_limit_options,
    count,
    settle_options,
)
from throttlecheck.cli.printing import print_error
from throttlecheck.cli.status import exit_status
from throttlecheck.limits import Limits
from throttlecheck.report.words.grade import GRADE_MARKS, grade_words, total_words
from throttlecheck.report.words.run import caveat_words
from throttlecheck.report.words.terminal import indented, printable
from throttlecheck.settings import CLOCKS, PROFILES, SENSINGS, Settings
from throttlecheck.system.files import write_whole

if TYPE_CHECKING:
    from throttlecheck.grading.grader import Grader
    from throttlecheck.grading.rules import Rule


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
    add_computer_options(add, "for rules in Python (default: typical)")
    add("--rounds", type=count, metavar="N", help="in place of a computer; 1 for a Whisker suite")
    add("--frames", type=count, metavar="N", help="the most that a rule may run (default: 18,000)")
    add("--seed", type=int, metavar="N", help="default: 1, or a Whisker test's own")
    add("--profile", choices=PROFILES, help="default: editor")
    add("--clock", choices=CLOCKS, help="default: the profile's; ideal is Whisker's for a suite")
    add("--sensing", choices=SENSINGS, help="how the engine answers for the renderer")
    mutants.add_options(parser)
    add_editor_options(parser)
    add_limit_options(parser, "rule", Limits().seconds)


def _grader(options: argparse.Namespace) -> Grader:
    from throttlecheck.grading.grader import Grader

    is_seeded, rules = options.seed is not None, options.rules.resolve()
    return Grader(rules, options.settings, is_seeded, options.strict, options.chosen_editor)


def _graded(call: Call, rules: Sequence[Rule]) -> list[Row]:
    options, settings, grader = call.options, call.options.settings, _grader(call.options)
    tasks = (
        task_for(submission, partial(grader.grade, place=place), options)
        for submission in call.submissions
        for place in range(len(rules))
    )
    common = {
        "rounds": None if settings.computer else settings.rounds,
        "computer": settings.computer_words,
        "seed": settings.seed,
        "profile": options.profile,
    }
    # A rule can hang where only killing its process helps.
    with outcomes_of(tasks, len(call.paths) * len(rules), options.jobs, False) as outcomes:
        return [
            as_row(path, common | grader.merged(rules, list(islice(outcomes, len(rules)))))
            for path in call.paths
        ]


def _settings_words(settings: Settings, profile: str) -> str:
    budget = settings.computer_words
    words = f"Computer {budget}" if budget else f"Budget {settings.rounds}"
    words += f", seed {settings.seed}, profile {profile}."
    if settings.rounds == 1 and not budget:
        words += " Muting did not apply: at one round it can change nothing."
    return words


def _describe(rows: Sequence[Row]) -> Iterator[str]:
    from tabulate import tabulate

    usable = [row for row in rows if "error" not in row]
    for row in usable:
        missed = [rule for rule in row["rules"] if rule["outcome"] != "pass"]
        lines = [*(f"{rule['name']}: {grade_words(rule)}" for rule in missed), *caveat_words(row)]
        if lines:
            yield from (f"{row['project']}:", *indented(lines))
    table = []
    for row in usable:
        outcomes = [rule["outcome"] for rule in row["rules"]]
        marks = "".join(GRADE_MARKS[each] for each in outcomes)
        counts = map(outcomes.count, GRADE_MARKS)
        table.append([printable(row["project"]), marks, total_words(row), *counts])
    headings = [
        "project",
        "rules",
        "marks",
        *(f"{name} {mark}" for name, mark in GRADE_MARKS.items()),
    ]
    yield from ("", *tabulate(table, headings, disable_numparse=True).splitlines(), "")


def _write_files(options: argparse.Namespace, names: list[str], rows: list[Row], note: str) -> None:
    from throttlecheck.report import grades

    if options.csv:
        grades.write_sheet(options.csv, names, rows, options.rules.read_bytes())
    if options.junit:
        write_whole(options.junit, grades.junit_of(rows))
    if options.html:
        from throttlecheck.report.rendering import write_page
        from throttlecheck.system.sorting import by_name

        values = {
            "names": names,
            "rows": by_name(rows, lambda row: row["project"]),
            "note": note,
            "words": grade_words,
            "caveats": caveat_words,
        }
        write_page(options.html, "grades.html", title=f"Grades by {options.rules.name}", **values)


def main(options: argparse.Namespace) -> int:
    from throttlecheck.grading.rules import check_budget, rules_in, usual_settings
    from throttlecheck.report.grades import tap_of

    with redirect_stdout(sys.stderr):
        rules = rules_in(options.rules)
    names = [rule.name for rule in rules]
    settle_options(options, usual=usual_settings(type(rules[0]), options.profile or "editor"))
    check_budget(type(rules[0]), options.settings)
    call = Call(options, options.rules)
    mutants.check_options(call)
    if options.mutants:
        return mutants.main(call, _grader(options), _graded(call, rules)[0])
    for name in ("csv", "junit", "html"):
        call.claim(f"--{name}", vars(options)[name])
    taps = call.claim_each("--tap", options.tap, ".tap")
    rows, note = _graded(call, rules), _settings_words(options.settings, options.profile)
    lines = map(json.dumps, rows) if options.json else [*_describe(rows), note]
    print(*map(printable, lines), sep="\n")
    _write_files(options, names, rows, note)
    for tap, row in zip(taps, rows, strict=False):
        write_whole(tap, tap_of(row))
    unusable = [row for row in rows if "error" in row]
    for row in unusable:
        print_error(row)
    outcomes = {rule["outcome"] for row in rows for rule in row.get("rules", ())}
    return exit_status(unusable, not outcomes <= {"pass", "skip"})
