"""Fills a template. Pictures and scripts go inside the page, so that it needs no other file."""

import base64
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from throttlecheck import __version__
from throttlecheck.system.files import write_whole

_HERE = Path(__file__).parent


def _script(name: str, *licences: str) -> Markup:
    """One of ours, or a library that the wheel holds, with its licence."""
    notices = "".join(f"/*\n{(_HERE / each).read_text('utf-8')}*/\n" for each in licences)
    return Markup(f"<script>{notices}{(_HERE / name).read_text('utf-8')}</script>")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    environment.globals.update(script=_script, version=__version__)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode("utf-8", "replace")


def write_page(path: Path, template: str, **values: Any) -> None:
    write_whole(path, render(template, **values))
