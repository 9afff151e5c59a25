"""`grade --mutants`: which faults in a model solution do the rules let through?"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from throttlecheck.batch.tasks import Failure, Outcome, Row, Task
from throttlecheck.cli.compare import add_observe_option, command_for
from throttlecheck.cli.jobs import Call, outcomes_of
from throttlecheck.cli.options import count, refuse
from throttlecheck.cli.search import SECONDS_PER_EFFORT, effort_number
from throttlecheck.cli.status import exit_status
from throttlecheck.errors import ProjectError, SettingsError
from throttlecheck.phrases import counted, listed
from throttlecheck.report.words.compare import parting_words
from throttlecheck.report.words.terminal import indented, printable, typeable
from throttlecheck.settings import OBSERVERS, Settings

if TYPE_CHECKING:
    from throttlecheck.comparing.mutants import Mutant
    from throttlecheck.grading.grader import Grader

_MOST_MUTANTS = 100


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("testing the rules")
    add = group.add_argument
    add("--mutants", action="store_true", help="plant faults in PATH, and list those that pass")
    add("--most-mutants", type=count, metavar="N", help=f"default: {_MOST_MUTANTS}")
    add("--effort", type=effort_number, metavar="X", help="of comparing each (default: 1)")
    add_observe_option(group)


def check_options(call: Call) -> None:
    if not call.options.mutants:
        refuse(call.options, ["most_mutants", "observe", "effort"], "without --mutants")
    elif call.is_alone:
        refuse(call.options, ["csv", "junit", "html", "tap"], "with --mutants")
    else:
        raise SettingsError("--mutants takes one project, the model solution")


def _first_to_catch(grader: Grader, places: Sequence[int], content: bytes) -> Row:
    rules = (grader.grade(content, place)["rule"] for place in places)
    catching = (each["name"] for each in rules if each["outcome"] not in ("pass", "skip"))
    return {"rule": next(catching, None)}


def _compared(options: argparse.Namespace, model: bytes, content: bytes) -> Row:
    from throttlecheck.comparing.compare import compare
    from throttlecheck.comparing.pair import Pair
    from throttlecheck.experiments.commands import RunCommands, kept_file, kept_script
    from throttlecheck.report.comparison import worded
    from throttlecheck.report.words.compare import edit_words
    from throttlecheck.runners.loading import load

    usual, settings = Settings.of(options.profile), options.settings
    settings = settings.with_rounds(usual.rounds if settings.computer else settings.rounds)
    settings = replace(settings, frames=usual.frames)
    old, new = (load(each, release=settings.release) for each in (model, content))
    pair = Pair(old, new, settings, options.observe or OBSERVERS[0])
    result = compare(pair, options.effort or 1)
    projects = old.project, pair.renamed.project
    fault = "; ".join(edit_words(each, projects) for each in pair.edits)
    row = {"fault": fault, "comparison": worded(result, pair)}
    if result.input:
        copy, script = str(kept_file(content, ".sb3")), str(kept_script(result.input))
        commands = RunCommands(copy, options.profile, script)
        row["reproduce"] = command_for(str(options.paths[0]), commands, pair, result.input)
    return row


def _done(tasks: Iterator[Task], count: int, jobs: int) -> list[Outcome]:
    # A rule can hang where only killing its process helps.
    with outcomes_of(tasks, count, jobs, False) as outcomes:
        return list(outcomes)


def _tried(
    options: argparse.Namespace, grader: Grader, places: Sequence[int], chosen: Sequence[Mutant]
) -> list[Row]:
    rows: list[Row] = [{"kind": e.kind, "sprite": e.sprite, "block": e.block} for e in chosen]
    limits = options.limits._replace(seconds=options.limits.seconds * len(places))
    tasks = (Task(partial(_first_to_catch, grader, places, e.content()), limits) for e in chosen)
    for row, outcome in zip(rows, _done(tasks, len(chosen), options.jobs), strict=True):
        if isinstance(outcome, Failure):
            # A pupil's project that ran into a limit would not pass either.
            status = "caught" if outcome.cause == "limits" else "error"
            row |= {"status": status, "message": outcome.message}
        elif outcome["rule"] is not None:
            row |= {"status": "caught", **outcome}
    left = [(row, each) for row, each in zip(rows, chosen, strict=True) if "status" not in row]
    limits = limits._replace(seconds=SECONDS_PER_EFFORT * max(1, options.effort or 1))
    tasks = (
        Task(partial(_compared, options, each.project.archive.content, each.content()), limits)
        for _, each in left
    )
    for (row, _), outcome in zip(left, _done(tasks, len(left), options.jobs), strict=True):
        if isinstance(outcome, Failure):
            row |= {"status": "error", "message": outcome.message}
        else:
            row |= {"status": "missed" if "reproduce" in outcome else "same", **outcome}
    return rows


def _describe(row: Row) -> Iterator[str]:
    from throttlecheck.comparing.mutants import KINDS

    mutants, tally = row["mutants"], Counter(each["status"] for each in row["mutants"])
    for each in mutants:
        if each["status"] == "missed":
            yield f"Missed, {KINDS[each['kind']]}: {each['fault']}."
            lines = parting_words(each["comparison"])
            yield from indented([*lines, f"To see it: {typeable(each['reproduce'])}"])
        elif each["status"] == "error":
            yield f"Not judged, {KINDS[each['kind']]} in {each['sprite']}: {each['message']}"
    if row["left_out"]:
        yield f"Left out, since the model does not pass them: {listed(row['left_out'])}."
    share = f", of {row['possible']:,} possible" if row["possible"] > len(mutants) else ""
    judged = f"the rules catch {tally['caught']} and miss {tally['missed']}"
    alike = f" For {tally['same']} more, compare finds no difference." if tally["same"] else ""
    yield f"{counted(len(mutants), 'mutant')}{share}: {judged}.{alike}"


def main(call: Call, grader: Grader, model: Row) -> int:
    """`model` is the model solution's own row."""
    from throttlecheck.comparing.mutants import mutants, sample
    from throttlecheck.runners.loading import load

    options, path = call.options, call.paths[0]
    if "error" in model:
        raise ProjectError(f"{path}: {model['error']}")
    places = [at for at, each in enumerate(model["rules"]) if each["outcome"] == "pass"]
    if not places:
        raise SettingsError(f"{path} passes no rule, so none can catch a fault; grade it first")
    project = load(call.submissions[0].read(), release=options.settings.release).project
    every = mutants(project, options.settings.seed)
    chosen = sample(every, options.most_mutants or _MOST_MUTANTS, options.settings.seed)
    tried = _tried(options, grader, places, chosen)
    statuses = Counter(each["status"] for each in tried)
    told = statuses["caught"] + statuses["missed"]
    row = {
        "project": str(path),
        "score": round(statuses["caught"] / told, 4) if told else None,
        "possible": len(every),
        "left_out": [each["name"] for each in model["rules"] if each["outcome"] != "pass"],
        "mutants": tried,
    }
    print(*map(printable, [json.dumps(row)] if options.json else _describe(row)), sep="\n")
    return exit_status(statuses["error"], statuses["missed"])
