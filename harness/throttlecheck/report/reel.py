"""The frames of one run that a page can play."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.experiments.readings import Reading
from throttlecheck.trace import Frame, since_clear
from throttlecheck.values import Value

MOST_FRAMES = 900
ITEMS_SHOWN = 10
_MOST_PEN_CALLS = 60_000


class Excerpt(list[Value]):
    """The first items of a list. Whole lists would be too much to keep for every frame."""

    def __init__(self, items: Sequence[Value]) -> None:
        super().__init__(items[:ITEMS_SHOWN])
        self.length = len(items)
        self.digest = hash(tuple(items))


class Reel(NamedTuple):
    label: str
    frames: list[Frame]
    """Of a long run, only some stretches. The last is always the run's last."""
    quoted: dict[Reading, list[Any]]
    """For each of those frames, the values that the page's text speaks of."""
    pen_is_thinned: bool


def window(last: int, *marked: int | None) -> list[int]:
    """The numbers of the frames to keep: all, or stretches round the marked ones and at the end."""
    if last <= MOST_FRAMES:
        return list(range(1, last + 1))
    places = {*filter(None, marked), last}
    places |= {1} if len(places) == 1 else set()
    length = MOST_FRAMES // len(places)
    starts = (max(1, min(each - length // 3, last - length + 1)) for each in places)
    return sorted({number for first in starts for number in range(first, first + length)})


def _thin_pen(frames: list[Frame], marked: int | None) -> bool:
    """A game that draws itself afresh in each frame keeps every few of its pictures. One drawing
    that alone is too large is cut short."""
    total = sum(len(frame.pen) for frame in frames)
    step, room = -(-total // _MOST_PEN_CALLS), 2 * _MOST_PEN_CALLS
    pictures, is_kept = 0, True
    for frame in frames if step > 1 else ():
        if any(call[0] == "clear" for call in frame.pen):
            is_kept = pictures % step == 0 or frame.number == marked
            pictures += 1
        frame.pen = frame.pen[: max(room, 0)] if is_kept else []
        room -= len(frame.pen)
    return step > 1


def reel_of(
    label: str,
    frames: Iterable[Frame],
    kept: Sequence[int],
    marked: int | None = None,
    readings: Iterable[Reading] = (),
) -> Reel:
    chosen: list[Frame] = []
    wanted, quoted = set(kept), {reading: list[Any]() for reading in readings}
    pen: list[Sequence[Value]] = []
    for frame in frames:
        # What was drawn in frames that are left out is still on the stage.
        pen = since_clear([*pen, *frame.pen])[-2 * _MOST_PEN_CALLS :] if frame.pen else pen
        if frame.number in wanted:
            for reading, values in quoted.items():
                values.append(reading.of(frame))
            targets = [
                each._replace(lists={name: Excerpt(items) for name, items in each.lists.items()})
                if each.lists
                else each
                for each in frame.targets
            ]
            chosen.append(replace(frame, targets=targets, pen=pen))
            pen = []
        if frame.number >= kept[-1]:
            break
    return Reel(label, chosen, quoted, _thin_pen(chosen, marked))
