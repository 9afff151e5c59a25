"""The options that the commands share."""

import argparse
import dataclasses
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.behaviours import NEWEST
from throttlecheck.cli.wildcards import ExpandedPaths
from throttlecheck.errors import SettingsError
from throttlecheck.inputs import SeededScript, read_script
from throttlecheck.limits import Limits
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.settings import CLOCKS, COUNTED_BUDGET, PROFILES, SENSINGS, Settings

if TYPE_CHECKING:
    from throttlecheck.experiments.commands import RunCommands

_USUAL = Limits()
_SECONDS_PER_FRAME = 2
_GROWING = f"{_SECONDS_PER_FRAME} for each frame, and at least {_USUAL.seconds}"
_TAKE_SETS = ("run", "diff", "check", "lint", "sweep", "report")
RUN_OPTIONS = (
    *("frames", "seed", "rounds", "turbo", "input", "save_input", "hide", "mute", "no_gate"),
    *("profile", "clock", "sensing", "player", "warp_budget", "warp_ends_frame", "sounds_wait"),
    *("computer", "computer_speed"),
)
_CHOOSE_THEIR_BUDGETS = ("lint", "report", "search", "compare")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def add_editor_options(parser: argparse.ArgumentParser, release: bool = True) -> None:
    add = parser.add_argument_group("the editor").add_argument
    if release:
        help_text = f"a pinned Scratch version, or the path of a pin (default: {NEWEST})"
        add("--release", metavar="NAME", help=help_text)
    add("--gui", action="store_true", help="host the whole Scratch editor, not its bare bundles")


def add_page_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="write a page that shows the runs"
    )


def add_limit_options(
    parser: argparse.ArgumentParser, unit: str = "project", usual: object = _GROWING
) -> None:
    """`usual` is the default of `--time-limit`: seconds, or how the command works them out."""
    add = parser.add_argument_group(f"limits on each {unit}").add_argument
    seconds = None if isinstance(usual, str) else usual
    add("--time-limit", type=count, default=seconds, metavar="SECONDS", help=f"default: {usual}")
    mebibytes = _USUAL.mebibytes
    add("--memory-limit", type=count, default=mebibytes, metavar="MIB", help="default: %(default)s")


def add_batch_options(
    parser: argparse.ArgumentParser, paths: str = "+", real_clock: bool = False
) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs=paths,
        action=ExpandedPaths,
        metavar="PATH",
        help="a project, or a folder of them",
    )
    add("--json", action="store_true", help="print one line of JSON per project")
    jobs, note = (
        (1, "1, to keep the clock true") if real_clock else (os.cpu_count() or 1, "one per core")
    )
    add("--jobs", type=count, metavar="N", help=f"default: {note}")
    parser.set_defaults(usual_jobs=jobs)


def add_computer_options(add: Callable[..., object], purpose: str) -> None:
    add("--computer", metavar="NAME", help=f"{purpose}: typical, slow, or a calibrated FILE")
    add("--computer-speed", type=float, metavar="X", help="make that computer X times as fast")


def add_run_options(
    parser: argparse.ArgumentParser, paths: str = "+", real_clock: bool = False
) -> None:
    add_batch_options(parser, paths, real_clock)
    add = parser.add_argument_group("the run").add_argument
    either_way = argparse.BooleanOptionalAction
    if not real_clock:
        add("--frames", type=count, metavar="N", help="30 make a second (default: 300)")
    add("--seed", type=int, metavar="N", help="for random numbers and the player (default: 1)")
    add("--rounds", type=count, metavar="N", help="the budget of a frame (default: 24)")
    add_computer_options(add, "budget a frame's work in place of its rounds")
    add("--turbo", action="store_true", default=None, help="redraw requests do not end a frame")
    add(
        "--input",
        type=Path,
        metavar="PATH",
        help="an input script, a folder of them or a recording",
    )
    add("--save-input", type=Path, metavar="FILE", help="write the input script that is used")
    add("--hide", action="append", metavar="SPRITE", help="hide it before the flag")
    add("--mute", action="append", metavar="SPRITE", help="drop its redraw requests")
    add("--no-gate", action="store_true", default=None, help="only `wait` asks for a redraw")
    add = parser.add_argument_group("the profile, and the settings that it chooses").add_argument
    add("--profile", choices=PROFILES, help="default: editor")
    add("--sensing", choices=SENSINGS, help="how the engine answers for the renderer")
    add("--player", metavar="NAME", help="idle, keys, explore, search, or FILE.py:FUNCTION")
    add("--clock", choices=CLOCKS, help="frames of 33 ms as in a browser, or of 1/30 s")
    add("--warp-budget", type=count, metavar="N", help="timer reads before warp mode yields")
    add("--warp-ends-frame", action=either_way, help="a spent warp budget ends the frame")
    add("--sounds-wait", action=either_way, help="`play sound until done` takes the sound's length")


def add_steering_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("experiments on single scripts").add_argument
    add(
        "--unthrottle",
        action="append",
        metavar="LOOP",
        help="let a loop such as Cat:1, or all, go on alone after a redraw has ended the frame",
    )
    add(
        "--same-picks",
        type=count,
        metavar="N",
        help="give each script the random numbers that it gets in N frames at the default pace",
    )
    add(
        "--fixed-picks",
        action="store_true",
        default=None,
        help="give each script the same random numbers in every turn",
    )
    add(
        "--order",
        action="append",
        metavar="SPRITE",
        help="give it two or more times: these sprites' scripts start in this order",
    )
    add(
        "--overtake",
        action="append",
        dest="overtakes",
        metavar="PAIR",
        help="with 'Dog:1>Cat:2', Dog's first script starts just before Cat's second, not after it",
    )


def settings_from(options: argparse.Namespace, usual: Settings) -> Settings:
    given = {name: getattr(options, name, None) for name in vars(usual)}
    given |= {"hidden": getattr(options, "hide", None), "muted": getattr(options, "mute", None)}
    given["unthrottled"], given["release"] = getattr(options, "unthrottle", None), None
    given["gate"] = False if getattr(options, "no_gate", None) else None
    if given["computer"] is not None:
        refuse(options, [*COUNTED_BUDGET, "budgets"], "with --computer")
    elif given["rounds"]:
        usual = usual.with_rounds(usual.rounds)
    return dataclasses.replace(usual, **{name: x for name, x in given.items() if x is not None})


def commands_for(project: str, options: argparse.Namespace) -> RunCommands:
    """What writes the `run` commands that repeat this call's runs."""
    from throttlecheck.experiments.commands import RunCommands

    given = vars(options).get
    flags = [f"--{name}" for name in ("editor", "gui") if given(name)]
    flags += [f"--release={options.release}"] if given("release") else []
    path = str(options.input) if options.input else None
    return RunCommands(project, options.profile, path, tuple(flags))


def refuse(options: argparse.Namespace, names: Iterable[str], when: str) -> None:
    """An option that would do nothing is a mistake in the call."""
    for name in names:
        if getattr(options, name, None) is not None:
            raise SettingsError(f"--{name.replace('_', '-')} does nothing {when}; leave it out")


def asks_for_editor(options: argparse.Namespace) -> bool:
    """A pin of the user's own does, since the engine cannot know what is in it."""
    if release := getattr(options, "release", None):
        from throttlecheck.editor.pins import pinned_release, shipped_release

        pinned = pinned_release(release)
        if pinned != shipped_release(pinned.version):
            return True
    return any(getattr(options, name, None) for name in ("editor", "gui"))


def settle_options(
    options: argparse.Namespace, needs_editor: bool = False, usual: Settings | None = None
) -> None:
    """Works out `settings`, `script`, `chosen_editor`, `limits` and `inputs`, the other files read.

    So a mistake in the call is reported once, before any project is opened.
    """
    given = vars(options).get
    if given("input"):
        refuse(options, ["player", "players"], "with --input")
    if asks_for_editor(options) and not needs_editor:
        refuse(options, ["sensing"], "in the editor, which always uses its renderer")
    if options.command_name in _CHOOSE_THEIR_BUDGETS:
        refuse(options, ["computer"], f"in {options.command_name}")
    options.profile = given("profile") or "editor"
    options.jobs = options.jobs or options.usual_jobs
    options.settings = settings_from(options, usual or PROFILES[options.profile])
    _settle_player(options)
    options.inputs.append(given("computer") and Path(options.computer))
    options.chosen_editor = None
    in_editor = needs_editor or asks_for_editor(options)
    if in_editor or given("release"):
        usual_release = None if given("gui") else options.settings.release
        choice = choose_editor(options, given("release") or usual_release)
        options.chosen_editor = choice if in_editor else None
        options.settings = dataclasses.replace(options.settings, release=choice.release.version)
    options.limits = limits_for(options, options.settings.frames)


def _settle_player(options: argparse.Namespace) -> None:
    """`has_sets` says whether a project is run with each of several scripts."""
    path, player = vars(options).get("input"), options.settings.player
    options.script, options.inputs = None, [path]
    options.has_sets = path.is_dir() if path else player == "search"
    takes_sets = options.command_name in _TAKE_SETS and not any(
        map(vars(options).get, ("real_clock", "against"))
    )
    if options.has_sets and takes_sets:
        refuse(options, [] if path else ["frames"], "with --player search")
    elif options.has_sets and path:
        raise SettingsError(f"{path} is a folder, and this takes one input script")
    elif path:
        options.script = read_script(path)
        if isinstance(options.script, SeededScript):
            options.settings = settings_from(options, options.script.applied_to(options.settings))
            options.script = options.script.inputs
    elif vars(options).get("player"):
        from throttlecheck.runners.players import player_named

        player_named(options.player)


def limits_for(options: argparse.Namespace, frames: int) -> Limits:
    seconds = max(_USUAL.seconds, _SECONDS_PER_FRAME * frames)
    return Limits(options.time_limit or seconds, options.memory_limit)


def choose_editor(options: argparse.Namespace, release: str | None) -> EditorChoice:
    from throttlecheck.editor.pins import known_pins

    choice = EditorChoice.of(
        release, bool(vars(options).get("gui")), bool(vars(options).get("headed"))
    )
    options.inputs += [*known_pins().values(), release and Path(release), *choice.local_builds()]
    return choice
