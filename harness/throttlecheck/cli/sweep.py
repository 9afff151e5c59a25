"""Run `run`, `diff`, `check` or `lint` over a corpus, within limits. Run it again to resume."""

from __future__ import annotations

import argparse
import inspect
import itertools
import json
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.cli import batch
from throttlecheck.cli.jobs import find_projects, refuse_inputs
from throttlecheck.cli.options import (
    add_editor_options,
    add_limit_options,
    add_run_options,
    check_run_options,
    limits_from,
)
from throttlecheck.words import counted, printable

if TYPE_CHECKING:
    from throttlecheck.sweep.tasks import Recipe


_PACKAGE = Path(__file__).parents[1]


def _numbers(text: str) -> list[int]:
    return [int(each) for each in text.split(",")]


_numbers.__name__ = "list of whole numbers"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="where the results are kept")
    add(
        "--command",
        action="append",
        choices=("run", "diff", "check", "lint"),
        help="default: check",
    )
    add("--seeds", type=_numbers, metavar="N,N", help="in place of --seed")
    add("--budgets", type=_numbers, metavar="N,N", help="in place of --rounds")
    add(
        "--players",
        type=lambda text: text.split(","),
        metavar="NAME,NAME",
        help="in place of --player",
    )
    add("--knob", action="append", metavar="NAME", help="for check (default: all five)")
    add("--confirm", action="store_true", help="for lint: check every loop by running")
    add("--editor", action="store_true", help="for run and check: use the editor")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--parquet", action="store_true", help="also write DIR/results.parquet")
    add("--html", type=Path, metavar="FILE", help="write a sortable index, with the tables")
    add_limit_options(parser)
    add_editor_options(parser)
    add_run_options(parser)


def _recipes(options: argparse.Namespace) -> list[Recipe]:
    from throttlecheck.analysis.knobs import knob_named
    from throttlecheck.editor.pins import pinned_release
    from throttlecheck.players import player_named
    from throttlecheck.sweep.tasks import Recipe, file_hash

    base = options.settings
    players, knobs = options.players or [base.player], tuple(options.knob or ())
    functions: list[Any] = [*map(player_named, players), *map(knob_named, knobs)]
    sources = [inspect.getsourcefile(each) for each in functions if inspect.isfunction(each)]
    choices = itertools.product(
        players, options.budgets or [base.rounds], options.seeds or [base.seed]
    )
    grid = dict.fromkeys(
        replace(base, player=player, rounds=rounds, seed=seed) for player, rounds, seed in choices
    )
    wants_editor = batch.asks_for_editor(options)
    recipes = []
    for command, settings in itertools.product(dict.fromkeys(options.command or ["check"]), grid):
        recipe = Recipe(command, options.profile, settings, options.script)
        if command == "diff" or (wants_editor and command != "lint"):
            recipe = recipe._replace(
                release=pinned_release(options.release, options.gui), gui=options.gui
            )
        builds = (
            [each.file for each in (*recipe.release.packages, recipe.release.gui) if each]
            if recipe.release
            else []
        )
        files = [
            Path(each)
            for each in (*sources, *builds)
            if each and not Path(each).is_relative_to(_PACKAGE)
        ]
        recipe = recipe._replace(
            own_code=tuple(sorted({file_hash(each.read_bytes()) for each in files}))
        )
        extras = {"check": {"knobs": knobs}, "lint": {"confirm": options.confirm}}
        recipes.append(recipe._replace(**extras.get(command, {})))
    return recipes


def _is_finding(row: batch.Row) -> bool:
    verdicts = {row.get("verdict"), *(row[name] for name in row if f"{name}_kinds" in row)}
    return bool(row.get("findings")) or not verdicts.isdisjoint(
        {"gate", "semantics", "rate-sensitive"}
    )


def main(options: argparse.Namespace) -> int:
    from throttlecheck.sweep import results
    from throttlecheck.sweep.schedule import Sweep

    check_run_options(options)
    if options.parquet:
        results.require_parquet()
    paths = find_projects(options.paths)
    refuse_inputs(options.html, [*paths, options.input])
    limits = limits_from(options)
    with closing(Sweep(paths, _recipes(options), limits, options.out)) as sweep:
        sweep.run(options.jobs, options.scheduler)
        results.write_results(options.out, sweep.rows())
    if options.parquet:
        results.write_parquet(options.out)
    if options.html:
        from throttlecheck.report.pages import write_sweep_page

        write_sweep_page(options.html, options.out)
    tally: Counter[str] = Counter()
    for row in results.read_rows(options.out):
        tally[
            "error" if row["error"] else "finding" if _is_finding(results.flat(row)) else "clear"
        ] += 1
        if options.json:
            present = {
                name: value for name, value in row.items() if value is not None and name != "result"
            }
            print(json.dumps(present | row["result"]))
    if not options.json:
        found = f"{tally['finding']:,} with a finding, {tally['error']:,} that failed"
        print(
            printable(f"{counted(tally.total(), 'row')} in {options.out / 'results.csv'}: {found}.")
        )
    return (
        batch.UNUSABLE
        if tally["error"]
        else batch.FOUND
        if tally["finding"]
        else batch.NOTHING_FOUND
    )
