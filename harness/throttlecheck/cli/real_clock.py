"""The options of a run on the real clock, which `native` and `diff` share."""

import argparse
from dataclasses import replace

from throttlecheck.cli.options import refuse, settle_options
from throttlecheck.settings import frames_in

REAL_CLOCK_OPTIONS = ("seconds", "cpu_slowdown", "headed")
REAL_KNOBS = ("hidden", "muted", "no-gate")
"""The others set the budget, which on the real clock is the editor's own."""
_USUAL_SECONDS = 10
_SPARE_SECONDS, _SLACK = 120, 4
USUAL_TIME_LIMIT = f"{_SPARE_SECONDS}, and {_SLACK} times the length of its runs and replays"


def add_real_clock_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the real clock").add_argument
    add("--seconds", type=float, metavar="S", help=f"each run's length (default: {_USUAL_SECONDS})")
    add("--cpu-slowdown", type=float, metavar="X", help="stand for a slower machine")
    add("--headed", action="store_true", default=None, help="show the browser's window")


def settle_real_clock(options: argparse.Namespace, runs: int = 1, replays: bool = False) -> None:
    from throttlecheck.native.run import MOST_SECONDS, check_timing
    from throttlecheck.runners.players import HAND

    by_hand = options.player == HAND
    if by_hand:
        refuse(options, ["knob", "input", "save_input", "jobs"], "with --player hand")
        options.gui = options.headed = True
        options.player, options.jobs = None, 1
    usual = MOST_SECONDS if by_hand else _USUAL_SECONDS
    options.seconds = usual if options.seconds is None else options.seconds
    options.cpu_slowdown = 1 if options.cpu_slowdown is None else options.cpu_slowdown
    check_timing(options.seconds, options.cpu_slowdown)
    options.frames = frames_in(options.seconds)
    if not replays:
        options.time_limit = options.time_limit or _SPARE_SECONDS + _SLACK * runs * options.seconds
    settle_options(options, needs_editor=True)
    if by_hand:
        options.settings, options.script = replace(options.settings, player=HAND), []
