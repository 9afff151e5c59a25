"""What a page shows about two runs of one project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from throttlecheck.inputs import InputScript
from throttlecheck.report.charts import rounds_chart
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Runner
from throttlecheck.sensing.geometry import RIGHT, TOP, pose_of
from throttlecheck.sensing.protocol import Body
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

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
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript,
    runner: Runner,
    shown: int | None,
) -> Side:
    with runner.start(loaded, settings, script, pixels=True) as run:
        frames = list(run.frames(shown or settings.frames, every_state=False))
        at_that_frame = frames[-1], run.screenshot()
        return Side(
            label, frames + list(run.frames(settings.frames, every_state=False)), *at_that_frame
        )


def _marks(loaded: LoadedProject, frame: Frame, names: Collection[str]) -> list[dict[str, Any]]:
    """Boxes in pixels from the top left."""
    sprites = {sprite.name: sprite for sprite in loaded.project.sprites[1:]}
    marks = []
    for target in [each for each in frame.targets[1:] if each.name in names][:_MOST_MARKS]:
        rectangle = loaded.costumes.skin(sprites[target.name], target.costume).rectangle
        left, right, bottom, top = pose_of(
            cast(Body, SimpleNamespace(**target._asdict())), rectangle
        ).box()
        box = {"x": left + RIGHT, "y": TOP - top, "width": right - left, "height": top - bottom}
        marks.append(box | {"name": target.name if target.visible else f"{target.name} (hidden)"})
    return marks


def _requesters(sides: list[Side]) -> list[tuple[str, str, list[int]]]:
    counts = [
        Counter(source for frame in side.frames for source in frame.requests) for side in sides
    ]
    busiest = sum(counts, Counter[tuple[str, str]]()).most_common(_MOST_REQUESTERS)
    return [(*source, [count[source] for count in counts]) for source, _ in busiest]


def _script(
    loaded: LoadedProject, sprite_name: str | None, block_id: str | None
) -> dict[str, Any] | None:
    """The saved blocks of the script that holds a block, for the page to draw."""
    project = loaded.project
    numbered = sorted(enumerate(project.sprites), key=lambda each: each[1].name != sprite_name)
    for index, sprite in numbered if block_id else ():
        for top in sprite.scripts:
            if block_id in {block.id for block in sprite.walk(top.id)}:
                saved = project.archive.document()["targets"][index]["blocks"]
                blocks = {
                    block.id: saved[block.id] for block in sprite.walk(top.id) if block.id in saved
                }
                return {"sprite": sprite.name, "top": top.id, "blocks": blocks}
    return None


def section(
    loaded: LoadedProject,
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
