"""The frames of one run that a page can play."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from throttlecheck.trace import Frame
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
    pen_is_thinned: bool

    def at(self, number: int) -> Frame:
        """The nearest frame that it has."""
        return self.frames[max(0, min(number - self.frames[0].number, len(self.frames) - 1))]


def window(last: int, marked: int | None) -> range:
    """The numbers of the frames to keep from a run: all, or those around the marked one."""
    first = max(1, min((marked or 1) - MOST_FRAMES // 3, last - MOST_FRAMES + 1))
    return range(first, min(last, first + MOST_FRAMES - 1) + 1)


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


def _since_clear(calls: Sequence[Sequence[Value]]) -> list[Sequence[Value]]:
    last = max((at for at, call in enumerate(calls) if call[0] == "clear"), default=0)
    return list(calls[last:])


def reel_of(label: str, frames: Iterable[Frame], kept: range, marked: int | None = None) -> Reel:
    chosen: list[Frame] = []
    pen: list[Sequence[Value]] = []
    for frame in frames:
        # What was drawn before the first kept frame is still on the stage then.
        pen = _since_clear([*pen, *frame.pen])[-2 * _MOST_PEN_CALLS :] if frame.pen else pen
        if frame.number in kept:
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
    return Reel(label, chosen, _thin_pen(chosen, marked))
