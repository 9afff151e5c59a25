"""One page for a class's projects: a picture, a sentence and an annotated copy for each."""

import argparse
import json
from pathlib import Path

from throttlecheck.cli import batch
from throttlecheck.cli.jobs import distinct_names, find_projects, refuse_inputs
from throttlecheck.cli.options import add_batch_options, add_limit_options, limits_from
from throttlecheck.errors import SettingsError
from throttlecheck.words import counted, printable


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        default=Path("throttlecheck-report"),
        metavar="DIR",
        help="default: %(default)s",
    )
    add_batch_options(parser)
    add_limit_options(parser)


def main(options: argparse.Namespace) -> int:
    from throttlecheck.report.teacher import COPIES, publish
    from throttlecheck.settings import Settings
    from throttlecheck.sweep.schedule import passing_sweep
    from throttlecheck.sweep.tasks import Recipe

    # An earlier report may lie inside the class's folder.
    copies = (options.out / COPIES).resolve()
    paths = [path for path in find_projects(options.paths) if path.resolve().parent != copies]
    if not paths:
        raise SettingsError(
            f"the only projects are the report's own copies in {copies}; choose another --out"
        )
    page = options.out / "index.html"
    refuse_inputs(page, paths)
    recipe = Recipe("report", "editor", Settings())
    with passing_sweep(paths, [recipe], limits_from(options), options.jobs) as rows:
        lines = publish(page, zip(distinct_names(paths), rows, strict=True))
    outcomes = [line["outcome"] for line in lines]
    if options.json:
        for line in lines:
            print(
                json.dumps(
                    {name: value for name, value in line.items() if name != "thumbnail" and value}
                )
            )
    else:
        found = f"speed changes {outcomes.count('depends')}"
        print(printable(f"{counted(len(lines), 'project')}; {found}. Open {page}"))
    return (
        batch.UNUSABLE
        if "unusable" in outcomes
        else batch.FOUND
        if "depends" in outcomes
        else batch.NOTHING_FOUND
    )
