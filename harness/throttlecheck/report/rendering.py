"""Fills a template. Pictures and scripts go inside the page, so that it needs no other file."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from throttlecheck import __version__
from throttlecheck.report.excuses import excuse
from throttlecheck.report.glossary import Glossary
from throttlecheck.system.files import write_whole

_HERE = Path(__file__).parent


def _script(name: str, *licences: str) -> Markup:
    """One of ours, or a library that the wheel holds, with its licence."""
    notices = "".join(f"/*\n{(_HERE / each).read_text('utf-8')}*/\n" for each in licences)
    return Markup(f"<script>{notices}{(_HERE / name).read_text('utf-8')}</script>")


def link_to(path: Path, folder: Path) -> str:
    """From a page in `folder`."""
    return quote(path.relative_to(folder).as_posix(), errors="surrogateescape")


def link_up(page: Path, path: Path) -> str:
    """From a page to a file in a folder above it."""
    return "../" * (len(page.relative_to(path.parent).parts) - 1) + link_to(path, path.parent)


def short_names(projects: Sequence[str]) -> list[str]:
    """Without the folders that they all share."""
    paths = [PurePath(each) for each in projects]
    levels = zip(*(each.parent.parts for each in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [PurePath(*each.parts[shared:]).as_posix() for each in paths]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    environment.globals.update(
        script=_script, version=__version__, short_names=short_names, excuse=excuse
    )
    return environment


def render(template: str, **values: Any) -> bytes:
    return (
        _environment()
        .get_template(template)
        .render(values, glossary=Glossary())
        .encode("utf-8", "replace")
    )


def write_page(path: Path, template: str, **values: Any) -> None:
    write_whole(path, render(template, **values))
