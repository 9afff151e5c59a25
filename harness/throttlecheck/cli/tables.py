"""Print the paper's tables for finished sweeps."""

import argparse
from pathlib import Path

from throttlecheck.batch.outputs import Outputs
from throttlecheck.cli.status import NOTHING_FOUND
from throttlecheck.cli.wildcards import ExpandedPaths
from throttlecheck.report.words.terminal import printable


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", action=ExpandedPaths, metavar="DIR", help="a sweep's --out"
    )
    parser.add_argument(
        "--projects",
        type=Path,
        metavar="FILE",
        help="a CSV file that gives each project's sha256, and its group or repository",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write each table as CSV")


def main(options: argparse.Namespace) -> int:
    from throttlecheck.sweep.results import read_rows
    from throttlecheck.sweep.tables import read_project_list, tables, without_constants
    from throttlecheck.system.spreadsheets import write_csv

    listed = options.projects and read_project_list(options.projects)
    found = tables((row for folder in options.folders for row in read_rows(folder)), listed)
    outputs = Outputs([options.projects] if options.projects else [])
    for table in found if options.out else ():
        outputs.claim(options.out / f"{table.name}.csv", "--out")
    for table in found:
        rows, constants = without_constants(table.rows)
        print(f"{table.caption} ({printable(constants)})")
        print(
            rows.map(lambda cell: printable(cell) if isinstance(cell, str) else cell).to_string(
                index=False
            ),
            end="\n\n",
        )
        if options.out:
            records = table.rows.astype(object).where(table.rows.notna(), None).to_dict("records")
            write_csv(options.out / f"{table.name}.csv", table.rows.columns, records)  # type: ignore[arg-type]
    return NOTHING_FOUND
