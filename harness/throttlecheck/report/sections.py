"""What a page shows about two runs of one project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from throttlecheck.inputs import InputScript
from throttlecheck.loading import Loaded
from throttlecheck.project.load import read_document
from throttlecheck.report.charts import rounds_chart
from throttlecheck.runners import start
from throttlecheck.sensing.geometry import RIGHT, TOP, pose_of
from throttlecheck.sensing.protocol import Body
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor

_MOST_REQUESTERS = 12
_MOST_MARKS = 40


class Side(NamedTuple):
    label: str
    frames: list[Frame]
    shown: Frame
    """The frame whose stage is in `picture`."""
    picture: bytes


def record_side(
    label: str,
    loaded: Loaded,
    settings: Settings,
    script: InputScript,
    editor: Editor | None,
    shown: int | None,
) -> Side:
    with start(loaded, settings, script, editor, screenshots=True) as run:
        frames = list(run.frames(shown or settings.frames, every_state=False))
        at_that_frame = frames[-1], run.screenshot()
        return Side(
            label, frames + list(run.frames(settings.frames, every_state=False)), *at_that_frame
        )


def _marks(loaded: Loaded, frame: Frame, names: Collection[str]) -> list[dict[str, Any]]:
    """Boxes in pixels from the top left."""
    sprites = {sprite.name: sprite for sprite in loaded.project.sprites[1:]}
    marks = []
    for target in [each for each in frame.targets[1:] if each.name in names][:_MOST_MARKS]:
        rectangle = loaded.wardrobe.skin(sprites[target.name], target.costume).rectangle
        left, right, bottom, top = pose_of(
            cast(Body, SimpleNamespace(**target._asdict())), rectangle
        ).box()
        box = {"x": left + RIGHT, "y": TOP - top, "width": right - left, "height": top - bottom}
        marks.append(box | {"name": target.name + " (hidden)" * (not target.visible)})
    return marks


def _requesters(sides: list[Side]) -> list[tuple[str, str, list[int]]]:
    counts = [
        Counter(source for frame in side.frames for source in frame.requests) for side in sides
    ]
    busiest = sum(counts, Counter[tuple[str, str]]()).most_common(_MOST_REQUESTERS)
    return [(*source, [count[source] for count in counts]) for source, _ in busiest]


def _script(loaded: Loaded, sprite_name: str | None, block_id: str | None) -> dict[str, Any] | None:
    """The saved blocks of the script that holds a block, for the page to draw."""
    project = loaded.project
    numbered = sorted(enumerate(project.sprites), key=lambda each: each[1].name != sprite_name)
    for index, sprite in numbered if block_id else ():
        for top in sprite.scripts:
            if block_id in {block.id for block in sprite.walk(top.id)}:
                saved = read_document(project.archive)["targets"][index]["blocks"]
                blocks = {
                    block.id: saved[block.id] for block in sprite.walk(top.id) if block.id in saved
                }
                return {"sprite": sprite.name, "top": top.id, "blocks": blocks}
    return None


def section(
    loaded: Loaded,
    heading: str,
    lines: Iterable[str],
    sides: list[Side],
    *,
    first_difference: int | None = None,
    marked: Collection[str] = (),
    guilty: tuple[str | None, str | None] = (None, None),
) -> dict[str, Any]:
    """`guilty` is a sprite's name and the id of one of its blocks."""
    paces = [(side.label, [(frame.rounds, frame.exit) for frame in side.frames]) for side in sides]
    return {
        "heading": heading,
        "lines": list(lines),
        "chart": rounds_chart(paces, first_difference),
        "first_difference": first_difference,
        "stages": [
            {
                "label": side.label,
                "frame": side.shown.number,
                "picture": side.picture,
                "marks": _marks(loaded, side.shown, marked),
            }
            for side in sides
        ],
        "requesters": _requesters(sides),
        "script": _script(loaded, *guilty),
    }
