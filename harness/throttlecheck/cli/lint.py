"""Find the loops whose speed depends on what else is drawing, and repair them."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.batch.tasks import Row
from throttlecheck.cli.jobs import Call, Job
from throttlecheck.cli.options import (
    RUN_OPTIONS,
    add_editor_options,
    add_limit_options,
    add_run_options,
    asks_for_editor,
    commands_for,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import run_batch
from throttlecheck.errors import SettingsError
from throttlecheck.phrases import counted
from throttlecheck.report.words.run import caveat_words, share_run_words
from throttlecheck.report.words.terminal import indented, typeable

if TYPE_CHECKING:
    from throttlecheck.runners.loading import LoadedProject
    from throttlecheck.runners.trial import Trial


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        dest="copy",
        type=Path,
        metavar="COPY",
        help="write a copy with a comment at each finding, or with the repairs of --fix",
    )
    add("--all", action="store_true", help="also list the loops that finish, mirror or poll")
    add("--confirm", action="store_true", help="find the loops by running, with the options below")
    add("--fix", action="store_true", help="confirm, and repair the loops in the copy")
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add_editor_options(parser)
    add_run_options(parser)
    add_limit_options(parser)


def _trials(job: Job, loaded: LoadedProject) -> dict[str | None, Trial]:
    from throttlecheck.runners.choice import runner_for
    from throttlecheck.runners.trial import Trial

    settings, runner = job.options.settings, runner_for(job.editor)
    if scripts := vars(job.options).get("set"):
        from throttlecheck.searching.trials import trials_for

        return trials_for(loaded, settings, None, scripts, runner)
    return {None: Trial(loaded, settings, job.script(loaded), runner)}


def work(job: Job) -> Row:
    from throttlecheck.batch.copies import refuse_to_replace, write_copy
    from throttlecheck.linting.lint import lint
    from throttlecheck.runners.summary import caveats_of

    options, loaded, copy = job.options, job.load(), job.outputs.get("-o")
    if copy:
        refuse_to_replace(copy)
    trials: dict[str | None, Trial] = {}
    if options.confirm:
        from throttlecheck.linting.confirm import confirmed_findings

        trials = _trials(job, loaded)
        findings, summary = confirmed_findings(*trials.values(), everything=options.all)
        about_run = summary.to_json()
    else:
        findings, about_run = lint(loaded.project, options.all), caveats_of(loaded.project)
    if copy and options.fix:
        from throttlecheck.comparing.repairs import proved_repair

        (content, findings), about_run["compared"] = proved_repair(findings, *trials.values())
        write_copy(copy, content)
    elif copy:
        from throttlecheck.linting.remarks import with_remarks

        write_copy(copy, with_remarks(loaded.project, findings))
    if options.confirm:
        from throttlecheck.linting.rows import about_set, finding_rows

        rows = finding_rows(findings, trials, commands_for(job.project, options))
        about_run |= about_set(findings, trials)
    else:
        rows = [finding.to_json() for finding in findings]
    return {"findings": rows, "copy": copy and str(copy), **about_run}


def _standing(row: Row) -> list[Row]:
    """After a run, only the confirmed findings."""
    return [finding for finding in row["findings"] if finding["confirmed"] is not False]


def _finding_lines(finding: Row) -> Iterator[str]:
    from throttlecheck.linting.edits import ADDED

    label = finding["effect"] or finding["status"]
    yield f'{f"{label}, " if label else ""}in "{finding["script"]}": {finding["sentence"]}'
    if commands := finding["reproduce"]:
        yield f"  To see it: {typeable(commands['released'])}"
    if finding["repair"] in ADDED:
        yield f"  Repaired with {ADDED[finding['repair']]}."
    elif finding["repair"]:
        yield "  No repair passed its tests, so this loop is left alone."


def _outcome_of_run(row: Row) -> str:
    from throttlecheck.linting.findings import UNCHECKED, UNTRIED

    count, statuses = len(_standing(row)), [each["status"] for each in row["findings"]]
    parts = [f"{counted(count, 'loop') if count else 'nothing'} confirmed"]
    parts += [f"{statuses.count(UNTRIED)} might depend"] if UNTRIED in statuses else []
    parts += [UNCHECKED] if UNCHECKED in statuses or row["unknown_reached"] else []
    return f"{', '.join(parts)}, {share_run_words(row)}"


def describe(row: Row) -> Iterator[str]:
    if "coverage" in row:
        outcome = _outcome_of_run(row)
    else:
        count = len(_standing(row))
        outcome = f"{counted(count, 'loop')} with no steady speed" if count else "nothing found"
    yield f"{row['project']}: {outcome}"
    for finding in row["findings"]:
        yield from indented(_finding_lines(finding))
    yield from indented(caveat_words(row))
    if compared := row.get("compared"):
        yield (
            f"  The repairs also held on {counted(compared['plays'], 'searched input')}, "
            f"with {compared['coverage']:.0%} of blocks run."
        )
    if row["copy"]:
        yield f"  wrote {row['copy']}"


def summarise(rows: list[Row]) -> Iterator[str]:
    counts = [len(_standing(row)) for row in rows]
    noun = "confirmed finding" if "coverage" in rows[0] else "finding"
    projects = f"{sum(map(bool, counts))} of {counted(len(rows), 'project')}"
    yield f"{counted(sum(counts), noun)} in {projects}."
    if repairs := [each["repair"] for row in rows for each in row["findings"] if each["repair"]]:
        yield f"{len(repairs) - repairs.count('none')} of {len(repairs)} repaired."


def main(options: argparse.Namespace) -> int:
    if options.fix and not options.copy:
        raise SettingsError("--fix never touches the original; name a copy with -o COPY")
    options.confirm |= options.fix
    if not options.confirm:
        refuse(options, RUN_OPTIONS, "without --confirm")
        if asks_for_editor(options):
            raise SettingsError("the editor has nothing to do without --confirm; leave it out")
    settle_options(options)
    call = Call(options)
    with call.writing_copies(options.copy):
        return run_batch(call, work, describe, summarise, lambda row: bool(_standing(row)))
