"""The teacher's page: for each file a thumbnail, one plain sentence and the annotated copy."""

import base64
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PIL import Image

from throttlecheck import api
from throttlecheck.analysis.changes import Change
from throttlecheck.analysis.remarks import with_remarks
from throttlecheck.files import write_whole
from throttlecheck.loading import Loaded
from throttlecheck.report.rendering import write_page
from throttlecheck.runners import start
from throttlecheck.settings import Settings
from throttlecheck.values import js_number

COPIES = "annotated"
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


def _thumbnail(loaded: Loaded, settings: Settings) -> str:
    with start(loaded, settings, [], screenshots=True) as run:
        list(run.frames(_THUMBNAIL_FRAME, every_state=False))
        picture = Image.open(io.BytesIO(run.screenshot())).resize(_THUMBNAIL_SIZE)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return base64.b64encode(file.getvalue()).decode()


def examine(loaded: Loaded, settings: Settings) -> dict[str, Any]:
    checked = api.check(loaded, settings, knobs=_WHEN, explain=False)
    findings = api.lint(loaded)
    tried = f"a ten-second try that ran {checked.summary.coverage:.0%} of its blocks"
    if moved := [(name, knob.end) for name, knob in checked.knobs.items() if knob.end]:
        name, changes = moved[0]
        change = min(changes, key=lambda each: each.part.kind != "variable")
        outcome, sentence = "depends", f"{_what_changed(change)} {_WHEN[name]}."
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
    copy = with_remarks(loaded.project, findings)
    return {
        "outcome": outcome,
        "sentence": sentence,
        "comments": len(findings),
        "thumbnail": _thumbnail(loaded, settings),
        "copy": base64.b64encode(copy).decode(),
    }


def publish(
    page: Path, named_rows: Iterable[tuple[str, Mapping[str, Any]]]
) -> list[dict[str, Any]]:
    """Writes the page, with the copies in a folder beside it, and returns its lines."""
    lines = []
    for name, row in named_rows:
        line = {"project": row["project"], "error": row["error"], **row["result"]}
        if row["error"]:
            line |= {
                "outcome": "unusable",
                "sentence": f"This file could not be checked: {row['error']}.",
            }
        else:
            write_whole(page.parent / COPIES / f"{name}.sb3", base64.b64decode(line["copy"]))
            line["copy"] = f"{COPIES}/{quote(name, errors='surrogateescape')}.sb3"
        lines.append(line)
    write_page(page, "class.html", title="Does speed change these projects?", lines=lines)
    return lines
