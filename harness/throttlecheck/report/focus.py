"""Where a page should look: at a question that got two answers, or at a sprite's edge."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from throttlecheck.diffing.reference import Reference
from throttlecheck.report.scenery import Scenery
from throttlecheck.runners.engine import EngineRun
from throttlecheck.sensing.geometry import RIGHT, TOP, stage_point
from throttlecheck.sensing.pixels.look import STAGE, Effects, Look, Silhouette
from throttlecheck.sensing.pixels.painting import Canvas, Pixels
from throttlecheck.sensing.pixels.sampling import Mask
from throttlecheck.sensing.protocol import Point, Sensing
from throttlecheck.sensing.relay import Corrected
from throttlecheck.sensing.tape import Question
from throttlecheck.trace import Frame, TargetState

_FURTHEST = 40
"""Pixels to look around the sprite that asks."""
_COLOR_TOLERANCE = 24


class Moment(NamedTuple):
    state: Frame
    """In mid-frame, as the question was put."""
    question: Question


class _Witness(Corrected):
    run: EngineRun
    moment: Moment | None = None

    def __init__(self, own: Sensing, maths: Collection[str], answers: Mapping[int, Any]) -> None:
        super().__init__(own, maths, answers)
        self._wanted = max(answers)

    def _answer(self, kind: str, asker: int | None, noted: list[Any], *given: Any) -> Any:
        if self._asked == self._wanted and hasattr(self, "run"):
            self.moment = Moment(self.run.state(), Question(kind, asker, noted))
        return super()._answer(kind, asker, noted, *given)


def moment_of(reference: Reference, frame: int, answers: Mapping[int, Any]) -> Moment | None:
    """`answers` are the editor's where the engine's differ, by number. The last is the question."""
    own = reference.loaded.sensing(reference.settings.sensing)
    witness = _Witness(own, reference.maths, answers)
    witness.run = reference.engine_run(witness)
    witness.run.run_to(frame)
    return witness.moment


def _drawn(scenery: Scenery, targets: Iterable[TargetState]) -> Pixels:
    canvas = Canvas(STAGE, 0)
    with np.errstate(all="ignore"):
        for target in sorted(targets, key=lambda each: each.layer):
            skin = scenery.skin(target)
            silhouette = Silhouette(skin, skin.raster_scale(target.size), Effects())
            canvas.draw(Look(silhouette, scenery.pose(target)))
    return canvas.pixels


def _grown(mask: Mask) -> Mask:
    padded = np.pad(mask, 1)
    return mask | padded[2:, 1:-1] | padded[:-2, 1:-1] | padded[1:-1, 2:] | padded[1:-1, :-2]


def _middle_of(mask: Mask) -> Point:
    """Its pixel that is nearest to its centre."""
    pixels = np.argwhere(mask)
    row, column = pixels[np.abs(pixels - pixels.mean(axis=0)).sum(axis=1).argmin()]
    return float(column) + 0.5 - RIGHT, TOP - float(row) - 0.5


def to_edge(scenery: Scenery, target: TargetState) -> Point:
    """From a sprite's position to a point on its outline, where a small shift can be seen."""
    own = _drawn(scenery, [target])[..., 3] > 0
    if not (edge := own & _grown(~own)).any():
        return 0, 0
    x, y = _middle_of(edge)
    return x - target.x, y - target.y


def _nearest(own: Mask, other: Mask) -> Point | None:
    """Grows one mask until it meets the other, and gives a point where it does."""
    for _ in range(_FURTHEST):
        if (own & other).any():
            return _middle_of(own & other)
        own = _grown(own)
    return None


def point_of(moment: Moment, scenery: Scenery) -> Point | None:
    """Where the click or the move was aimed, or where two things touch or all but touch."""
    (kind, serial, given), targets = moment.question, moment.state.targets
    if kind in ("pick", "touching_point"):
        return stage_point((given[0], given[1]))
    if kind == "fence":
        return given[0], given[1]
    asker = next((each for each in targets if each.serial == serial), None)
    if asker is None:
        return None
    others = [each for each in targets if each.visible and each is not asker]
    if kind == "touching":
        name = next((each.name for each in targets if each.serial == given[0]), None)
        other = _drawn(scenery, (each for each in others if each.name == name))[..., 3] > 0
    elif kind == "touching_color":
        behind = _drawn(scenery, others)[..., :3].astype(int)
        other = np.abs(behind - given[:3]).max(axis=2) <= _COLOR_TOLERANCE
    else:
        return None
    return _nearest(_drawn(scenery, [asker])[..., 3] > 0, other) or (asker.x, asker.y)
