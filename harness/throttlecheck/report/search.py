"""What a search found, in lines and as a page."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from throttlecheck.phrases import counted
from throttlecheck.project.model import Project
from throttlecheck.report.words.run import caveat_words, coverage_words
from throttlecheck.report.words.terminal import typeable

Row = dict[str, Any]

CAUSES = {
    "not reached": "The search did not reach",
    "cannot start": "Nothing can start",
    "in part": "Only a part ran of",
}
_MOST_LISTED = 12


def headline(row: Row) -> str:
    frames = sum(each["frames"] for each in row["scripts"])
    scripts = f"{counted(len(row['scripts']), 'input script')} of {counted(frames, 'frame')} in all"
    return f"{coverage_words(row)}, with {scripts}"


def search_words(row: Row) -> Iterator[str]:
    yield headline(row)
    for cause, words in CAUSES.items():
        if scripts := [each for each in row["unrun"] if each["cause"] == cause]:
            yield f"{words} {counted(len(scripts), 'script')}:"
        for each in scripts[:_MOST_LISTED]:
            why = each["reason"] or f"{counted(len(each['blocks']), 'block')} never ran"
            yield f'  {each["sprite"]}, "{each["script"]}": {why}'
        if len(scripts) > _MOST_LISTED:
            yield f"  and {len(scripts) - _MOST_LISTED} more, which --json and --html list"
    yield from caveat_words(row)


def write_search_page(path: Path, row: Row, project: Project, options: Sequence[str] = ()) -> None:
    """`options` are those of the call that decide what it finds."""
    from throttlecheck.report.rendering import write_page
    from throttlecheck.report.scripts import Scripts

    scripts = Scripts(project)

    def drawn(unrun: Row) -> Row:
        return unrun | {"drawing": scripts.holding(unrun["sprite"], *unrun["blocks"])}

    groups = {
        words: [drawn(each) for each in row["unrun"] if each["cause"] == cause]
        for cause, words in CAUSES.items()
    }
    command = typeable(shlex.join(["throttlecheck", "search", row["project"], *options]))
    title = f"What never ran in {Path(row['project']).name}"
    write_page(
        path, "search.html", title=title, headline=headline(row), groups=groups, command=command
    )
