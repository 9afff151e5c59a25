"""The options that the commands share."""

from __future__ import annotations

import argparse
import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING

from throttlecheck.errors import SettingsError
from throttlecheck.settings import PROFILES, SENSINGS, Settings
from throttlecheck.watchdog import Limits

if TYPE_CHECKING:
    from throttlecheck.inputs import InputScript
    from throttlecheck.loading import Loaded


_LEAST_SECONDS, _SECONDS_PER_FRAME = 120, 2


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def add_editor_options(parser: argparse.ArgumentParser, release: bool = True) -> None:
    add = parser.add_argument_group("the editor").add_argument
    if release:
        add("--release", metavar="NAME", help="a pinned Scratch version, or the path of a pin")
    add("--gui", action="store_true", help="host the whole Scratch editor, not its bare bundles")


def add_page_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="write a page that shows the runs"
    )


def add_limit_options(
    parser: argparse.ArgumentParser, unit: str = "project", seconds: int | None = _LEAST_SECONDS
) -> None:
    """Without `seconds`, the time allowed grows with the frames."""
    add = parser.add_argument_group(f"limits on each {unit}").add_argument
    usual = seconds or f"{_SECONDS_PER_FRAME} for each frame, and at least {_LEAST_SECONDS}"
    add("--time-limit", type=count, default=seconds, metavar="SECONDS", help=f"default: {usual}")
    add("--memory-limit", type=count, default=4096, metavar="MIB", help="default: %(default)s")


def limits_from(options: argparse.Namespace) -> Limits:
    seconds = options.time_limit or max(
        _LEAST_SECONDS, _SECONDS_PER_FRAME * settings_from(options).frames
    )
    return Limits(seconds, options.memory_limit)


def add_batch_options(
    parser: argparse.ArgumentParser, paths: str = "+", real_clock: bool = False
) -> None:
    add = parser.add_argument
    add("paths", nargs=paths, type=Path, metavar="PATH", help="a project, or a folder of them")
    add("--json", action="store_true", help="print one line of JSON per project")
    jobs, note = (
        (1, "1, to keep the clock true") if real_clock else (os.cpu_count() or 1, "one per core")
    )
    add("--jobs", type=count, default=jobs, metavar="N", help=f"default: {note}")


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
    add("--turbo", action="store_true", help="redraw requests do not end a frame")
    add("--input", type=Path, metavar="FILE", help="an input script, in place of the player")
    add("--save-input", type=Path, metavar="FILE", help="write the input script that is used")
    add("--hide", action="append", default=[], metavar="SPRITE", help="hide it before the flag")
    add("--mute", action="append", default=[], metavar="SPRITE", help="drop its redraw requests")
    add("--no-gate", dest="gate", action="store_false", help="only `wait` asks for a redraw")
    add = parser.add_argument_group("the profile, and the settings that it chooses").add_argument
    add("--profile", choices=PROFILES, default="editor", help="default: editor")
    add("--sensing", choices=SENSINGS, help="how the engine answers for the renderer")
    add("--player", metavar="NAME", help="idle, keys, explore, or your own as FILE.py:FUNCTION")
    add("--warp-budget", type=count, metavar="N", help="timer reads before warp mode yields")
    add("--warp-ends-frame", action=either_way, help="a spent warp budget ends the frame")
    add("--sounds-wait", action=either_way, help="`play sound until done` takes the sound's length")


def settings_from(options: argparse.Namespace) -> Settings:
    given = {
        field.name: getattr(options, field.name, None) for field in dataclasses.fields(Settings)
    }
    given |= {"hidden": frozenset(options.hide), "muted": frozenset(options.mute)}
    return Settings.of(
        options.profile, **{name: value for name, value in given.items() if value is not None}
    )


def as_arguments(settings: Settings, frames: int, profile: str) -> list[str]:
    """The options that `settings_from` turns back into `settings`, for that many frames."""
    usual = PROFILES[profile]
    arguments = [f"--frames={frames}", *[f"--profile={profile}"] * (profile != "editor")]
    for name, value in vars(settings).items():
        option = {"hidden": "hide", "muted": "mute"}.get(name, name.replace("_", "-"))
        if name == "frames" or value == getattr(usual, name):
            continue
        if isinstance(value, frozenset):
            arguments += [f"--{option}={sprite}" for sprite in sorted(value)]
        elif isinstance(value, bool):
            arguments.append(f"--{option}" if value else f"--no-{option}")
        else:
            arguments.append(f"--{option}={value}")
    return arguments


def check_run_options(options: argparse.Namespace) -> None:
    """A mistake in the call is reported once, before any project is opened."""
    from throttlecheck.inputs import read_inputs
    from throttlecheck.players import player_named

    options.settings = settings_from(options)
    options.script = read_inputs(options.input) if options.input else None
    player_named(options.settings.player)
    if getattr(options, "release", None):
        from throttlecheck.editor.pins import pinned_release

        pinned_release(options.release)


def script_for(loaded: Loaded, options: argparse.Namespace, save_to: Path | None) -> InputScript:
    from throttlecheck.files import write_whole
    from throttlecheck.inputs import dump_inputs
    from throttlecheck.players import play

    names = [sprite.name for sprite in loaded.project.sprites[1:]]
    if unknown := sorted({*options.hide, *options.mute} - {*names}):
        raise SettingsError(f"there is no sprite {unknown[0]}; there are: {', '.join(names)}")
    script: InputScript = (
        play(loaded, options.settings) if options.script is None else options.script
    )
    if save_to:
        write_whole(save_to, dump_inputs(script))
    return script
