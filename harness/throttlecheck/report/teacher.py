"""The teacher's page: for each file a thumbnail, one plain sentence and the annotated copy."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PIL import Image

from throttlecheck import api
from throttlecheck.batch.manifest import note_written, remove_written
from throttlecheck.batch.tasks import Failure, Outcome
from throttlecheck.checking.changes import Change
from throttlecheck.linting.remarks import with_remarks
from throttlecheck.phrases import listed
from throttlecheck.report.rendering import write_page
from throttlecheck.report.words import caveat_words
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.settings import Settings
from throttlecheck.system.files import write_whole
from throttlecheck.values import js_number

_THUMBNAIL_FRAME = 15
_THUMBNAIL_SIZE = 192, 144
_LONGEST_VALUE = 24
_WHEN = {
    "muted": "when the moving sprites no longer hold the other scripts back",
    "budget": "on a faster computer",
}
_ABOUT = {
    "position": "ends up somewhere else",
    "direction": "ends up facing another way",
    "size": "ends at another size",
    "costume": "ends with another look",
    "visibility": "ends shown in one run and hidden in the other",
    "clones": "ends with another number of clones",
}


def _plain(value: Any) -> str:
    number = js_number(value) if isinstance(value, str) and value.strip() else value
    if type(number) in (int, float) and number == number:
        return f"{number:,.2f}".rstrip("0").rstrip(".")
    return f"\u201c{str(value)[:_LONGEST_VALUE]}\u201d"


def _what_changed(change: Change) -> str:
    sprite, kind, name = change.part
    if kind == "list":
        return f"The list {name} ends differently"
    if kind != "variable":
        return f"{sprite} {_ABOUT[kind]}"
    other, usual = _plain(change.turned), _plain(change.reference)
    return f"The variable {name} ends " + (
        "differently" if other == usual else f"as {other}, not {usual},"
    )


def _thumbnail(loaded: LoadedProject, settings: Settings) -> str:
    with ENGINE.start(loaded, settings, pixels=True) as run:
        run.run_to(_THUMBNAIL_FRAME)
        picture = Image.fromarray(run.pixels()).resize(_THUMBNAIL_SIZE)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return base64.b64encode(file.getvalue()).decode()


def examine(content: bytes) -> dict[str, Any]:
    loaded, settings = load(content), Settings()
    checked = api.check(loaded, settings, knobs=_WHEN, explain=False)
    findings = api.lint(loaded)
    tried = f"a ten-second try that ran {checked.summary.coverage:.0%} of its blocks"
    if moved := [(name, knob.end) for name, knob in checked.knobs.items() if knob.end]:
        name, changes = moved[0]
        change = min(changes, key=lambda each: each.part.kind != "variable")
        outcome, sentence = "depends", f"{_what_changed(change)} {_WHEN[name]}."
    elif unknown := checked.summary.unknown_reached:
        outcome, sentence = "unsupported", f"It uses blocks that we cannot run: {listed(unknown)}."
    elif findings:
        loops = (
            "one loop has no steady speed"
            if len(findings) == 1
            else f"{len(findings)} loops have no steady speed"
        )
        outcome, sentence = (
            "might",
            f"It ended the same way at every speed in {tried}, but {loops}.",
        )
    else:
        outcome, sentence = "steady", f"It ended the same way at every speed in {tried}."
    return {
        "outcome": outcome,
        "sentence": sentence,
        **checked.summary.caveats(),
        "comments": len(findings),
        "thumbnail": _thumbnail(loaded, settings),
        "copy": with_remarks(loaded.project, findings),
    }


def publish(page: Path, examined: Iterable[tuple[Path, Path, Outcome]]) -> list[dict[str, Any]]:
    """Takes each project's path, its copy's and its outcome. Returns the page's lines.

    What an earlier report wrote into the folder is removed once this one is complete.
    """
    lines, written = [], []
    try:
        for project, copy, outcome in examined:
            line: dict[str, Any] = {"project": str(project), "error": None}
            if isinstance(outcome, Failure):
                sentence = f"This file could not be checked: {outcome.message}."
                line |= {"error": outcome.message, "outcome": "unusable", "sentence": sentence}
            else:
                write_whole(copy, outcome["copy"])
                written.append(copy)
                link = quote(copy.relative_to(page.parent).as_posix(), errors="surrogateescape")
                line |= outcome | {"copy": link}
            lines.append(line)
        write_page(
            page,
            "class.html",
            title="Does speed change these projects?",
            lines=lines,
            caveats=caveat_words,
        )
        written.append(page)
        remove_written(page.parent, spared=[*written, *(Path(each["project"]) for each in lines)])
    finally:
        note_written(page.parent, written)
    return lines
