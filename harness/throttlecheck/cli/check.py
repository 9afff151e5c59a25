"""Find out whether a project's result depends on the throttle, where and why."""

import argparse
import shlex
from collections import Counter
from collections.abc import Iterator

from throttlecheck.cli.batch import Row, editor_if_asked, run_batch
from throttlecheck.cli.jobs import Job
from throttlecheck.cli.options import (
    add_editor_options,
    add_run_options,
    as_arguments,
    check_run_options,
    script_for,
)
from throttlecheck.cli.words import change_words, counted, how_much_ran, listed

_CAUSES = {
    "throttle": "Muting gives the same end, so this is the throttle.",
    "hiding": "Muting does not move it, so this is no throttle: a hidden sprite loses its touches.",
    "both": "Muting moves it another way, so this is the throttle and lost touches together.",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    knobs = "hidden, muted, budget, no-gate, paced (default: all five), or FILE.py:FUNCTION"
    add("--knob", action="append", metavar="NAME", help=knobs)
    add("--editor", action="store_true", help="run in the real editor, in Chromium")
    add(
        "--brief",
        action="store_true",
        help="skip the extra runs that find the script and its pacers",
    )
    add_editor_options(parser)
    add_run_options(parser)


def work(job: Job) -> Row:
    from throttlecheck import api
    from throttlecheck.loading import load

    options = job.options
    editor = editor_if_asked(options)
    loaded = load(job.path, editor)
    script = script_for(loaded, options, job.output(options.save_input, ".json"))
    result = api.check(
        loaded,
        options.settings,
        script,
        knobs=options.knob,
        editor=editor,
        explain=not options.brief,
    )
    row = result.to_json()
    for name, knob in result.knobs.items():
        path = f"./{job.path}" if str(job.path).startswith("-") else str(job.path)
        command = ["throttlecheck", "run", path, *["--editor"] * options.editor]
        command += ["--gui"] * options.gui
        command += [
            f"--{key}={vars(options)[key]}" for key in ("release", "input") if vars(options)[key]
        ]
        row["knobs"][name]["reproduce"] = knob.frame and {
            side: shlex.join([*command, *as_arguments(settings, knob.frame, options.profile)])
            for side, settings in (("reference", options.settings), ("knob", knob.settings))
        }
    return row


def _explain(name: str, knob: Row) -> Iterator[str]:
    if knob["sprites"]:
        how = name if name in ("hidden", "muted") else "hidden or muted"
        yield f"With {listed(knob['sprites'])} {how}:"
    writer = knob["writer"]
    first = writer["wrote"] if writer else knob["first"][0]
    yield f"In frame {knob['frame']}, {change_words(first)}."
    if writer:
        passes = writer["passes"]
        rate = f"{counted(passes['knob'], 'time')} in that frame, against {passes['reference']:,}"
        yield f'{writer["sprite"]}\'s script "{writer["hat"]}" wrote it {rate}.'
    if knob["end"]:
        more = f" ({counted(knob['changed_at_end'] - 1, 'more value')} moved)" * (
            len(knob["end"]) > 1
        )
        seen = "a player could see it" if knob["visible"] else "nothing that moved is on show"
        yield f"At the end, {change_words(knob['end'][0])}{more}."
        yield f"What moved: {listed(knob['kinds'])}; {seen}."
    if knob["random_frame"]:
        yield f"The random numbers shifted too, from frame {knob['random_frame']}."
    if knob["pacers"]:
        yield f"Muting {listed(knob['pacers']['sprites'])} is enough: that is what set the pace."
    if knob["cause"]:
        yield _CAUSES[knob["cause"]]
    yield f"To see it: {knob['reproduce']['knob']}"


def describe(row: Row) -> Iterator[str]:
    yield f"{row['project']}:"
    for name, knob in row["knobs"].items():
        if knob["verdict"] == "unmoved":
            yield f"  {name}: unmoved, with {row['coverage']:.0%} of blocks run"
        elif knob["verdict"] == "reconverged":
            parted = f"In frame {knob['frame']}, {change_words(knob['first'][0])}"
            yield f"  {name}: reconverged. {parted}, but the end is the same."
        else:
            yield f"  {name}: rate-sensitive"
            yield from (f"    {line}" for line in _explain(name, knob))
    yield from how_much_ran(row)


def _moved(row: Row) -> list[str]:
    return [name for name, knob in row["knobs"].items() if knob["verdict"] == "rate-sensitive"]


def summarise(rows: list[Row]) -> Iterator[str]:
    moved = Counter(name for row in rows for name in _moved(row))
    tally = ", ".join(f"{name} {moved[name]}" for name in rows[0]["knobs"])
    yield f"Of {counted(len(rows), 'project')}, rate-sensitive under: {tally}."


def main(options: argparse.Namespace) -> int:
    from throttlecheck.analysis.knobs import knob_named

    check_run_options(options)
    for name in options.knob or ():
        knob_named(name)
    return run_batch(options, work, describe, summarise, lambda row: bool(_moved(row)))
