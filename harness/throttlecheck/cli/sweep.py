"""Run a command, such as `check`, over a corpus, within limits. Run it again to resume."""

import argparse
import itertools
import json
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.cli.jobs import Call
from throttlecheck.cli.options import (
    RUN_OPTIONS,
    add_editor_options,
    add_limit_options,
    add_run_options,
    asks_for_editor,
    count,
    refuse,
    settle_options,
)
from throttlecheck.cli.real_clock import REAL_KNOBS
from throttlecheck.cli.status import exit_status
from throttlecheck.errors import SettingsError
from throttlecheck.limits import Limits
from throttlecheck.phrases import counted
from throttlecheck.report.words.terminal import printable
from throttlecheck.settings import Settings
from throttlecheck.system.files import sha256
from throttlecheck.system.plugins import user_sources

if TYPE_CHECKING:
    from throttlecheck.sweep.recipes import Recipe

_COMMANDS_THAT_TAKE = {
    "knob": ("check", "native", "grade"),
    "confirm": ("lint",),
    "explain": ("check",),
    "rules": ("grade",),
}


def _numbers(text: str) -> list[int]:
    return [int(each) for each in text.split(",")]


_numbers.__name__ = "list of whole numbers"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="where the results are kept")
    add(
        "--command",
        action="append",
        choices=("run", "diff", "check", "lint", "native", "grade"),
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
    add(
        "--knob",
        action="append",
        metavar="NAME",
        help="for check, native and grade (default: all but order; for grade, muted and no-gate)",
    )
    add(
        "--confirm", action="store_true", default=None, help="for lint: check every loop by running"
    )
    add("--explain", action="store_true", default=None, help="for check: find the causes too")
    add("--rules", type=Path, metavar="FILE", help="for grade: rules in Python, or a Whisker suite")
    add("--sample", type=count, metavar="N", help="only the N projects with the lowest SHA-256")
    add("--editor", action="store_true", help="for run, check and grade: use the editor")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--parquet", action="store_true", help="also write DIR/results.parquet")
    add("--html", type=Path, metavar="FILE", help="write an index, with a page for each row")
    add_limit_options(parser, usual=Limits().seconds)
    add_editor_options(parser)
    add_run_options(parser)


def _refuse_idle_options(options: argparse.Namespace, commands: set[str]) -> None:
    refuse(options, ["save_input"], "in a sweep, but `run` can save a player's script")
    for one, many in (("seed", "seeds"), ("rounds", "budgets"), ("player", "players")):
        if vars(options)[many]:
            refuse(options, [one], f"with --{many}")
    if options.scheduler:
        refuse(options, ["jobs"], "with --scheduler")
    for name, takers in _COMMANDS_THAT_TAKE.items():
        if commands.isdisjoint(takers):
            refuse(options, [name], f"without --command {' or '.join(takers)}")
    if "native" in commands and (others := set(options.knob or ()) - set(REAL_KNOBS)):
        raise SettingsError(f"native has no knob {min(others)}; use {', '.join(REAL_KNOBS)}")
    if "grade" in commands and (not options.rules or "order" in (options.knob or ())):
        raise SettingsError("--command grade needs --rules, and has no knob order")
    if commands == {"lint"} and not options.confirm:
        refuse(options, [*RUN_OPTIONS, "seeds", "budgets", "players"], "without --confirm")
    if "lint" in commands:
        refuse(options, ["computer"], "in lint")
    if commands == {"lint"} and asks_for_editor(options):
        raise SettingsError(
            "the lint needs no browser; leave --editor, --gui and your own pins out"
        )


def _settle_grading(options: argparse.Namespace, commands: set[str], needs_editor: bool) -> None:
    """A Whisker suite keeps Whisker's step, clock and release, as it does in `grade`."""
    from throttlecheck.grading.rules import check_budget, rules_in, usual_settings
    from throttlecheck.grading.whisker_tests import WhiskerTest

    with redirect_stdout(sys.stderr):
        kind, usual = type(rules_in(options.rules)[0]), None
    if kind is WhiskerTest:
        if commands != {"grade"}:
            raise SettingsError("a Whisker suite has its own settings; give it a sweep of its own")
        usual = replace(usual_settings(kind, options.profile or "editor"), frames=Settings().frames)
    settle_options(options, needs_editor, usual)
    check_budget(kind, options.settings)


def _recipes(options: argparse.Namespace, commands: Iterable[str]) -> list[Recipe]:
    from throttlecheck.experiments.knobs import knob_named
    from throttlecheck.runners.players import SEARCH, player_named
    from throttlecheck.sweep.recipes import Recipe

    base = options.settings
    players, knobs = options.players or [base.player], tuple(options.knob or ())
    for load, names in ((player_named, set(players) - {SEARCH}), (knob_named, knobs)):
        for name in names:
            load(name)
    builds = options.chosen_editor.local_builds() if options.chosen_editor else []
    rules = options.rules and options.rules.resolve()
    sources = *user_sources(), *builds, *filter(None, [rules])
    hashes = tuple(sha256(path.read_bytes()) for path in sources)
    grid = itertools.product(
        players, options.budgets or [base.rounds], options.seeds or [base.seed]
    )
    in_editor = {"diff", "run", "check", "grade"} if asks_for_editor(options) else {"diff"}
    in_editor.add("native")
    knobs_of = {
        "check": knobs,
        "native": knobs or REAL_KNOBS,
        "grade": knobs or ("muted", "no-gate"),
    }
    return [
        Recipe(
            command,
            options.profile,
            replace(base, player=player, rounds=rounds, seed=seed),
            options.script,
            options.chosen_editor if command in in_editor else None,
            knobs_of.get(command, ()),
            command == "lint" and bool(options.confirm),
            hashes,
            explain=command == "check" and bool(options.explain),
            rules=rules if command == "grade" else None,
            seed_is_given=command == "grade" and bool(options.seeds or options.seed is not None),
        )
        for command, (player, rounds, seed) in itertools.product(commands, dict.fromkeys(grid))
    ]


def main(options: argparse.Namespace) -> int:
    from throttlecheck.sweep import results
    from throttlecheck.sweep.store import STORE, Store
    from throttlecheck.sweep.sweep import Sweep

    commands = dict.fromkeys(options.command or ["check"])
    _refuse_idle_options(options, set(commands))
    if "native" in commands:
        # Runs beside one another would take each other's time.
        options.usual_jobs = 1
    needs_editor = bool(commands.keys() & {"diff", "native"})
    if "grade" in commands:
        _settle_grading(options, set(commands), needs_editor)
    else:
        settle_options(options, needs_editor)
    for name in commands.keys() & {"native", "grade"}:
        if options.has_sets or "search" in (options.players or ()):
            raise SettingsError(f"{name} plays one input script; use another player, or one file")
    if options.parquet:
        results.require_parquet()
    recipes = _recipes(options, commands)
    call = Call(options, *filter(None, [options.rules]))
    if options.html:
        from throttlecheck.cli import sweep_pages

        for path in (options.html, *sweep_pages.page_paths(call, recipes)):
            call.claim("--html", path)
    for name in (*results.FILES, STORE):
        call.claim("--out", options.out / name)
    with closing(Store(options.out)) as store:
        sweep = Sweep(
            call.submissions,
            recipes,
            options.limits,
            store,
            call.script_files() if options.has_sets else (),
        )
        sweep.run(options.jobs, options.scheduler)
        results.write_results(options.out, sweep.rows())
    if options.parquet:
        results.write_parquet(options.out)
    if options.html:
        sweep_pages.write_sweep_pages(call, recipes)
    tally: Counter[str] = Counter()
    for row in results.read_rows(options.out):
        tally[results.state_of(row)] += 1
        if options.json:
            present = {
                name: value for name, value in row.items() if value is not None and name != "result"
            }
            print(json.dumps(present | row["result"]))
    if not options.json:
        found = f"{tally['finding']:,} with a finding, {tally['failed']:,} that failed"
        print(
            printable(f"{counted(tally.total(), 'row')} in {options.out / 'results.csv'}: {found}.")
        )
    return exit_status(tally["failed"], tally["finding"])
