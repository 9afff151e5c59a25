"""Writes a sweep's index, and beside it a page for each row."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from throttlecheck import api
from throttlecheck.batch.manifest import note_written, remove_written
from throttlecheck.batch.submissions import Submission
from throttlecheck.batch.tasks import Failure, Row
from throttlecheck.cli.jobs import Call, outcomes_of, task_for
from throttlecheck.cli.options import commands_for
from throttlecheck.diffing.lockstep import Lockstep
from throttlecheck.experiments.commands import RunCommands
from throttlecheck.linting.confirm import confirmed_findings
from throttlecheck.linting.rows import commands_by_play
from throttlecheck.report import pages, sweep_index
from throttlecheck.report.playback import Link
from throttlecheck.report.rendering import link_to, link_up
from throttlecheck.runners.choice import runner_for
from throttlecheck.runners.loading import load
from throttlecheck.searching.sets import read_set
from throttlecheck.searching.trials import trials_for
from throttlecheck.sweep.recipes import Recipe
from throttlecheck.sweep.results import read_rows
from throttlecheck.system.files import write_whole

MOST_PLAYBACKS = 100
"""Each means running the project again."""
_NO_PLAYBACK = "To watch it, run `throttlecheck check` or `diff` on this project with --html."


def page_paths(call: Call, recipes: Sequence[Recipe]) -> list[Path]:
    """One for each row, in a folder named after the index."""
    index: Path = call.options.html
    endings = [f"-{number}" for number in range(1, len(recipes) + 1)] if recipes[1:] else [""]
    folder = index.with_name(f"{index.stem}-pages")
    return [folder / f"{name}{ending}.html" for name, ending in product(call.names, endings)]


def _playback(
    recipe: Recipe,
    files: list[Path] | None,
    commands: RunCommands,
    links: Sequence[Link],
    worst: str | None,
    content: bytes,
) -> Row:
    """Of a set of input scripts, `check` and `diff` play the one called `worst`."""
    editor, settings = recipe.editor.shared() if recipe.editor else None, recipe.settings
    loaded = load(content, editor, settings.release)
    scripts = None if files is None else read_set(files, settings)
    trials = trials_for(loaded, settings, recipe.script, scripts, runner_for(editor))
    trial, row = trials[worst], {"project": commands.project}
    if recipe.command == "check":
        checked = api.check(*trial[:3], knobs=recipe.knobs, editor=editor)
        own = commands.playing(trial, worst)
        return {"page": pages.check_page(row | checked.to_json(), checked, trial, own, links)}
    if recipe.command == "diff":
        assert editor
        result, reference = api.diff(*trial[:3], editor=editor), Lockstep(*trial[:3], editor)
        return {"page": pages.diff_page(row | result.to_json(), result, reference, links)}
    loops, summary = confirmed_findings(*trials.values())
    confirmed = [each for each in loops if each.confirmed]
    given = confirmed, list(trials.values()), commands_by_play(confirmed, trials, commands)
    page = pages.findings_page(pages.title_of(commands.project), *given, summary.coverage)
    return {"page": page.render(links)}


def write_sweep_pages(call: Call, recipes: Sequence[Recipe]) -> None:
    options, paths = call.options, page_paths(call, recipes)
    folder = options.html.with_name(f"{options.html.stem}-pages")
    entries, written = [], []
    to_play: list[tuple[Path, Submission, Callable[[bytes], Row]]] = []
    sets = call.script_files() if options.has_sets else [None] * len(call.paths)
    work = product(zip(call.submissions, sets, strict=True), recipes)
    rows = zip(read_rows(options.out), work, paths, strict=True)
    try:
        for row, ((submission, files), recipe), path in rows:
            entries.append(sweep_index.index_entry(row))
            has_runs = recipe.command not in ("lint", "native", "grade") or recipe.confirm
            can_play = has_runs and sweep_index.has_difference(row)
            note = _NO_PLAYBACK if can_play else ""
            back = Link("Back to the sweep", link_up(path, options.html))
            title = pages.title_of(row["project"])
            write_whole(path, sweep_index.plain_page(title, row, note, [back]))
            written.append(path)
            if can_play and len(to_play) < MOST_PLAYBACKS:
                commands = commands_for(row["project"], options)._replace(profile=recipe.profile)
                given = recipe, files, commands, [back], row["result"].get("input")
                to_play.append((path, submission, partial(_playback, *given)))
        links = [link_to(path, options.html.parent) for path in paths]
        write_whole(options.html, sweep_index.index_page(entries, links, read_rows(options.out)))
        if to_play:
            tasks = (task_for(submission, work, options) for _, submission, work in to_play)
            with outcomes_of(tasks, len(to_play), options.jobs, may_inline=False) as outcomes:
                for (path, *_), outcome in zip(to_play, outcomes, strict=True):
                    if not isinstance(outcome, Failure):
                        write_whole(path, outcome["page"])
        remove_written(folder, spared=written)
    finally:
        note_written(folder, written)
