"""List, pin, validate and compare Scratch releases."""

import argparse
import json
import os
import re
import sys
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from throttlecheck.batch.tasks import Failure, Row, Task
from throttlecheck.behaviours import NEWEST
from throttlecheck.cli.jobs import Call, Job, as_row, outcomes_of
from throttlecheck.cli.options import (
    RUN_OPTIONS,
    add_editor_options,
    add_limit_options,
    add_run_options,
    choose_editor,
    count,
    refuse,
    settle_options,
)
from throttlecheck.cli.printing import print_error
from throttlecheck.cli.status import FOUND, HOOKS_DO_NOT_FIT, NOTHING_FOUND, UNUSABLE, exit_status
from throttlecheck.errors import HookError, SettingsError
from throttlecheck.experiments.commands import RunCommands
from throttlecheck.limits import Limits
from throttlecheck.phrases import counted
from throttlecheck.report.words.terminal import printable
from throttlecheck.system.files import write_whole

_STATUS = {
    "unchanged": NOTHING_FOUND,
    "changed": FOUND,
    "unusable": UNUSABLE,
    "hook": HOOKS_DO_NOT_FIT,
}
_RELEASE_HELP = "a pinned version, or the path of a pin"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit status: 0 unchanged, 1 Scratch changed, 2 an unusable file, 3 a hook no longer fits."
    )
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    actions.add_parser("list", help="the pinned releases (the default)")
    pin = actions.add_parser("pin", help="pin a release from npm")
    pin.add_argument("version", help="`latest`, or a version of scratch-vm")
    pin.add_argument("--dir", type=Path, help="where to write it (default: scratch-pins)")
    pin.set_defaults(action=_pin)
    validate = actions.add_parser("validate", help="try a release against the rules and projects")
    validate.add_argument("new", metavar="RELEASE", help=_RELEASE_HELP)
    validate.set_defaults(old=None)
    compare = actions.add_parser("compare", help="which rules and projects run differently now?")
    compare.add_argument("old", metavar="OLD", help=_RELEASE_HELP)
    compare.add_argument("new", metavar="NEW", help=_RELEASE_HELP)
    probes = actions.add_parser("probes", help="write the probes, with the editor's traces")
    probes.add_argument("--out", type=Path, required=True, metavar="DIR")
    probes.add_argument("--jobs", type=count, metavar="N", help="default: one per core")
    probes.set_defaults(action=_write_probes, usual_jobs=os.cpu_count() or 1)
    add_editor_options(probes)
    add_limit_options(probes, "probe", Limits().seconds)
    for action in (validate, compare, probes):
        only = "take only the rules whose name holds this"
        action.add_argument("--only", action="append", metavar="TEXT", help=only)
    for action in (validate, compare):
        action.add_argument(
            "--markdown", type=Path, metavar="FILE", help="also write the report here"
        )
        action.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML")
        add_editor_options(action, release=False)
        add_run_options(action, paths="*")
        add_limit_options(action)
        action.set_defaults(action=_try_release)


def _list(options: argparse.Namespace) -> int:
    from throttlecheck.editor.pins import known_pins, pinned_release

    for name in known_pins():
        release = pinned_release(name)
        packages = ", ".join(f"{each.name} {each.version}" for each in release.packages)
        marks = " (default)" if name == NEWEST else ""
        marks += " (with GUI)" if release.gui else ""
        print(f"{name}{marks}: {packages}")
    return NOTHING_FOUND


def _pin(options: argparse.Namespace) -> int:
    from throttlecheck.editor.pins import own_pins_folder, resolve_release, write_pin

    print(write_pin(resolve_release(options.version), options.dir or own_pins_folder()))
    return NOTHING_FOUND


def _try_project(job: Job) -> Row:
    from throttlecheck.releases import validate

    loaded, (*old, new) = job.load(), (each.shared() for each in job.options.editors)
    given = loaded, job.options.settings, job.script(loaded)
    if old:
        return validate.compare(*given, old[0], new)
    return validate.validate(*given, new, reference=job.options.editors[0].reference().shared())


def _chosen[T](rules: dict[str, T], only: list[str] | None) -> dict[str, T]:
    chosen = {name: rules[name] for name in rules if any(each in name for each in only or [""])}
    if not chosen:
        raise SettingsError(f"no rule's name holds {' or '.join(only or ())}")
    return chosen


def _write_probes(options: argparse.Namespace) -> int:
    from throttlecheck.releases.export import export
    from throttlecheck.releases.probes import all_probes

    settle_options(options, needs_editor=True)
    probes = _chosen(all_probes(options.settings.release), options.only)
    stems = [re.sub(r"\W+", "-", rule) for rule in probes]
    tasks = (
        Task(partial(export, probe, options.chosen_editor, options.out / stem), options.limits)
        for stem, probe in zip(stems, probes.values(), strict=True)
    )
    index = []
    with outcomes_of(tasks, len(probes), options.jobs) as outcomes:
        for rule, stem, outcome in zip(probes, stems, outcomes, strict=True):
            if isinstance(outcome, Failure):
                print_error(as_row(rule, outcome))
                continue
            settings = probes[rule].settings
            settings = replace(settings, player="explore", release=options.settings.release)
            arguments = [f"--frames={settings.frames}", *RunCommands(stem).options(settings)]
            index.append({"rule": rule, "name": stem, "options": arguments, **outcome})
    write_whole(options.out / "probes.json", json.dumps(index, indent=1).encode())
    print(printable(f"Wrote {counted(len(index), 'probe')}; see {options.out / 'probes.json'}"))
    return exit_status(len(index) < len(probes), False)


def _try_release(options: argparse.Namespace) -> int:
    from throttlecheck.releases.suite import suite
    from throttlecheck.report.releases import junit_of, markdown

    if not options.paths:
        refuse(options, RUN_OPTIONS, "without projects")
    if options.old:
        refuse(options, ["sensing"], "between two editors")
    settle_options(options, needs_editor=True)
    options.editors = [choose_editor(options, each) for each in (options.old, options.new) if each]
    *old, new = options.editors
    call, probes = Call(options), _chosen(suite(old[0] if old else None, new), options.only)
    call.claim("--markdown", options.markdown)
    call.claim("--junit", options.junit)
    tasks = chain(
        (Task(work, options.limits) for work in probes.values()),
        call.tasks(_try_project),
    )
    names, rows = [*probes, *call.paths], list[Row]()
    try:
        with outcomes_of(tasks, len(names), options.jobs) as outcomes:
            for name, outcome in zip(names, outcomes, strict=True):
                is_probe = len(rows) < len(probes)
                # A probe ends in a moment, unless this Scratch never finishes it.
                hangs = is_probe and isinstance(outcome, Failure) and outcome.cause == "limits"
                kind = "changed" if hangs else "unusable"
                rows.append({"outcome": kind, "probe": is_probe, **as_row(name, outcome)})
    except HookError as error:
        found = {"outcome": "hook", "hook": error.hook, "release": error.release}
        rows.append({"probe": len(rows) < len(probes), **as_row(names[len(rows)], found)})
    title = f"Scratch {' against '.join(each.release.name for each in options.editors)}"
    report = markdown(title, rows)
    sys.stdout.write("".join(json.dumps(row) + "\n" for row in rows) if options.json else report)
    if options.markdown:
        write_whole(options.markdown, report.encode())
    if options.junit:
        write_whole(options.junit, junit_of(title, rows))
    return max(_STATUS[row["outcome"]] for row in rows)


def main(options: argparse.Namespace) -> int:
    return int(options.action(options))
