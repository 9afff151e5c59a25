"""List, pin, validate and compare Scratch releases."""

import argparse
import json
import sys
from pathlib import Path

from throttlecheck.cli import batch
from throttlecheck.cli.batch import Row
from throttlecheck.cli.jobs import Job, jobs_for, refuse_inputs
from throttlecheck.cli.options import (
    add_editor_options,
    add_run_options,
    check_run_options,
    script_for,
)
from throttlecheck.errors import EditorError, HookError
from throttlecheck.loading import Loaded, load, shared_editor

_STATUS = {
    "unchanged": batch.NOTHING_FOUND,
    "changed": batch.FOUND,
    "unusable": batch.UNUSABLE,
    "hook": batch.HOOKS_DO_NOT_FIT,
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
    for action in (validate, compare):
        action.add_argument(
            "--markdown", type=Path, metavar="FILE", help="also write the report here"
        )
        action.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML")
        add_editor_options(action, release=False)
        add_run_options(action, paths="*")
        action.set_defaults(action=_try_release)


def _list(options: argparse.Namespace) -> int:
    from throttlecheck.editor.pins import DEFAULT_RELEASE, known_pins, pinned_release

    for name in known_pins():
        release = pinned_release(name)
        packages = ", ".join(f"{each.name} {each.version}" for each in release.packages)
        marks = " (default)" * (name == DEFAULT_RELEASE) + " (with GUI)" * bool(release.gui)
        print(f"{name}{marks}: {packages}")
    return batch.NOTHING_FOUND


def _pin(options: argparse.Namespace) -> int:
    from throttlecheck.editor.pins import own_pins_folder, resolve_release, write_pin

    print(write_pin(resolve_release(options.version), options.dir or own_pins_folder()))
    return batch.NOTHING_FOUND


def work(job: Job) -> Row:
    try:
        return _try_probe(job) if job.is_probe else _try_project(job)
    except HookError as error:
        return {"outcome": "hook", "hook": error.hook, "release": error.release}


def _try_probe(job: Job) -> Row:
    from throttlecheck.analysis import releases
    from throttlecheck.authoring.probes import all_probes
    from throttlecheck.project.load import parse_project

    options = job.options
    loaded = Loaded(parse_project(all_probes()[job.name]))
    new = shared_editor(options.new, options.gui)
    try:
        if options.old is None:
            return releases.validate_probe(loaded, new)
        return releases.compare(
            loaded, releases.PROBE_SETTINGS, [], shared_editor(options.old, options.gui), new
        )
    except EditorError as error:
        raise HookError(new.release.name, f"something that the probe uses ({error})") from error


def _try_project(job: Job) -> Row:
    from throttlecheck.analysis import releases

    options = job.options
    loaded = load(job.path, shared_editor())
    given = (
        loaded,
        options.settings,
        script_for(loaded, options, job.output(options.save_input, ".json")),
    )
    new = shared_editor(options.new, options.gui)
    if options.old is None:
        return releases.validate_project(*given, new, reference=shared_editor())
    return releases.compare(*given, shared_editor(options.old, options.gui), new)


def _try_release(options: argparse.Namespace) -> int:
    from throttlecheck.authoring.probes import all_probes
    from throttlecheck.cli.release_report import junit_of, markdown
    from throttlecheck.editor.browser import Editor
    from throttlecheck.files import write_whole

    check_run_options(options)
    names = [Editor(each, options.gui).release.name for each in (options.old, options.new) if each]
    projects = jobs_for(options)
    probes = [Job(Path(rule), options, rule, is_probe=True) for rule in all_probes()]
    outputs = options.markdown, options.junit
    for output in outputs:
        refuse_inputs(output, [each.path for each in projects])
    rows: list[Row] = []
    with batch.results_of(work, probes + projects, options.jobs) as results:
        for row in results:
            rows.append({"outcome": "unusable", "probe": len(rows) < len(probes), **row})
            if row.get("outcome") == "hook":
                break
    title = f"Scratch {' against '.join(names)}"
    report = markdown(title, rows)
    sys.stdout.write("".join(json.dumps(row) + "\n" for row in rows) if options.json else report)
    for path, content in zip(outputs, (report.encode(), junit_of(title, rows)), strict=True):
        if path:
            write_whole(path, content)
    return max(_STATUS[row["outcome"]] for row in rows)


def main(options: argparse.Namespace) -> int:
    return int(options.action(options))
