"""A page on which pairs of runs play side by side."""

import base64
import gzip
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.diffing.compare import is_plainly_same, target_mismatches
from throttlecheck.diffing.difference import Difference
from throttlecheck.experiments.readings import Reading
from throttlecheck.report.charts import rounds_chart
from throttlecheck.report.conclusions import answer_words, stated_words
from throttlecheck.report.focus import Moment, point_of, to_edge
from throttlecheck.report.readouts import Member, in_step, readouts
from throttlecheck.report.reel import Reel
from throttlecheck.report.rendering import render
from throttlecheck.report.scenery import Scenery, short
from throttlecheck.report.scripts import Scripts
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.sensing.protocol import Point
from throttlecheck.trace import Frame

_MOST_REQUESTERS = 12
_ONE_PIXEL = 1.0


class Fault(NamedTuple):
    """What a pair of runs is about."""

    frame: int | None = None
    """Of the first difference."""
    sprite: str | None = None
    """The one to mark on the stage."""
    script: tuple[str | None, str | None] = (None, None)
    """The block to mark, with its sprite."""
    quoted: Sequence[Reading] = ()
    """The values that the text speaks of."""
    quoted_frame: int | None = None
    """Where to open, if not at the first difference."""
    question: tuple[Difference, Moment] | None = None
    stated: Sequence[Difference] = ()
    """What the text quotes from one moment alone, such as a sensing's answer."""
    other_scripts: Sequence[tuple[str | None, str | None]] = ()
    """More to draw, each as `script`. They are in the second run's project."""


class Link(NamedTuple):
    label: str
    address: str
    is_download: bool = False


class RunsPage(NamedTuple):
    """All but the links, which may not be known until later."""

    values: dict[str, Any]

    def render(self, links: Sequence[Link] = ()) -> bytes:
        return render("runs.html", links=links, **self.values)


def _subject(name: str, frames: tuple[Frame, Frame]) -> Member:
    """Of a sprite and its clones: the first that differs, or else the first that shows."""
    a, b = ([each for each in frame.targets if each.name == name] for frame in frames)
    differs = (
        not is_plainly_same(*pair) and any(target_mismatches(*pair, state_only=True))
        for pair in zip(a, b, strict=False)
    )
    places = (at for tests in (differs, (t.visible for t in a)) for at, x in enumerate(tests) if x)
    return Member(name, next(places, 0))


def _requesters(reels: Iterable[Reel]) -> list[tuple[str, str, list[int]]]:
    counts = [Counter(each for frame in reel.frames for each in frame.requests) for reel in reels]
    busiest = sum(counts, Counter[tuple[str, str]]()).most_common(_MOST_REQUESTERS)
    return [(*source, [count[source] for count in counts]) for source, _ in busiest]


def _stated_row(place: Difference, numbers: Sequence[int]) -> list[Any]:
    cells = [*stated_words(vars(place)), True]
    name = f"{place.sprite}: {place.field}" if place.sprite else place.field
    return [name, [cells if each == place.frame else ["", "", False] for each in numbers]]


class Playback:
    def __init__(self, loaded: LoadedProject, other: LoadedProject | None = None) -> None:
        """`other` is the project of each pair's second run, if that is not the same."""
        self._scenery = Scenery(loaded)
        self._sceneries = self._scenery, Scenery(other, self._scenery) if other else self._scenery
        self._scripts = Scripts(loaded.project), Scripts((other or loaded).project)
        self._reels: list[tuple[Reel, Scenery]] = []
        self._sections: list[dict[str, Any]] = []
        self._players: list[dict[str, Any]] = []

    def _mark(
        self, subject: Member | None, frame: Frame, offset: Point = (0, 0), side: int = 0
    ) -> list[Any] | None:
        """Its box from the top left corner, the exact point to zoom in on, and a label."""
        target = subject and subject.within(frame)
        if not target or not target.serial:
            return None
        left, right, bottom, top = self._sceneries[side].pose(target).box()
        label = target.name + " (clone)" * target.clone + " (hidden)" * (not target.visible)
        box = map(short, (left, top, right - left, top - bottom))
        return [*box, short(target.x + offset[0], 4), short(target.y + offset[1], 4), label]

    def _number_of(self, reel: Reel, scenery: Scenery) -> int:
        """Sections share the run as saved."""
        if not any(each is reel for each, _ in self._reels):
            self._reels.append((reel, scenery))
        return next(at for at, (each, _) in enumerate(self._reels) if each is reel)

    def _question(self, asked: Difference, moment: Moment) -> dict[str, Any]:
        targets, serial = moment.state.targets, moment.question.asker
        asker = next((each for each in targets if each.serial == serial), None)
        family = [each for each in targets if asker and each.name == asker.name]
        point = point_of(moment, self._scenery)
        scene = self._scenery.scene(replace(moment.state, pen=(), monitors=[]))
        mark = self._mark(asker and Member(asker.name, family.index(asker)), moment.state)
        marks, answers = [mark, mark], (asked.editor, asked.engine)
        if mark and moment.question.kind == "bounds":
            # Each side's mark is then its answer.
            boxes = ([short(float(side)) for side in answer] for answer in answers)
            marks = [[x0, y1, x1 - x0, y1 - y0, *mark[4:]] for x0, x1, y0, y1 in boxes]
        return {
            "frame": asked.frame,
            "scene": scene,
            "marks": marks,
            "answers": answer_words(*answers),
            "point": point and list(map(short, point)),
        }

    def add(
        self,
        heading: str,
        lines: Iterable[str],
        reels: tuple[Reel, Reel],
        fault: Fault,
        commands: Mapping[str, str] | None = None,
    ) -> None:
        """A page moves through the kept frames by their place, which counts from 1."""
        pairs = in_step(reels[0].frames, reels[1].frames)
        numbers = [max(a.number, b.number) for a, b in pairs]
        places = {number: place for place, number in enumerate(numbers, 1)}
        difference, quoted = (places.get(each or 0) for each in (fault.frame, fault.quoted_frame))
        opening = quoted or difference or len(pairs)
        at_fault = pairs[opening - 1]
        subject = _subject(fault.sprite, at_fault) if fault.sprite else None
        a, b = (subject and subject.within(frame) for frame in at_fault)
        gap = max(abs(a.x - b.x), abs(a.y - b.y)) if a and b else 0
        offset = to_edge(self._scenery, a) if a and a.serial else (0, 0)
        question = fault.question and self._question(*fault.question)
        if question:
            question["place"] = places[question["frame"]]
        self._players.append(
            {
                "reels": list(map(self._number_of, reels, self._sceneries, strict=True)),
                "length": len(pairs),
                "opening": opening,
                "marks": [
                    [self._mark(subject, each, offset, side) for each in reel.frames]
                    for side, reel in enumerate(reels)
                ],
                "readouts": readouts(reels, subject, fault.quoted)
                + [_stated_row(each, numbers) for each in fault.stated],
                "question": question,
                "zoomed": bool(question and question["point"]) or 0 < gap <= _ONE_PIXEL,
            }
        )
        has_two_projects = self._sceneries[1] is not self._scenery
        scripts = [
            (f"{reels[side].label}'s " * has_two_projects, found)
            for side, blocks in enumerate(([fault.script], fault.other_scripts))
            for each in blocks
            if (found := self._scripts[side].holding(*each))
        ]
        self._sections.append(
            {
                "heading": heading,
                "lines": list(lines),
                "labels": [reel.label for reel in reels],
                "player": self._players[-1],
                "numbers": numbers,
                "difference": difference,
                "quoted": quoted if quoted not in (difference, len(pairs)) else None,
                "commands": commands or {},
                "can_zoom": bool(question) or any(self._players[-1]["marks"][0]),
                "chart": rounds_chart(reels),
                "requesters": _requesters(reels),
                "scripts": scripts,
                "pen_is_thinned": any(reel.pen_is_thinned for reel in reels),
            }
        )

    def page(self, title: str, conclusion: str, details: Iterable[str]) -> RunsPage:
        reels = [
            {
                "scenes": list(map(scenery.scene, reel.frames)),
                "numbers": [frame.number for frame in reel.frames],
                "rounds": [frame.rounds for frame in reel.frames],
            }
            for reel, scenery in self._reels
        ]
        data = {"reels": reels, "players": self._players, "pictures": self._scenery.pictures()}
        packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)
        texts = {"title": title, "conclusion": conclusion, "details": list(details)}
        return RunsPage(
            texts | {"sections": self._sections, "data": base64.b64encode(packed).decode()}
        )
