"""How the state of a run under a knob differs from the reference's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.diffing.compare import is_plainly_same, target_mismatches
from throttlecheck.experiments.readings import DATA, Reading, shows
from throttlecheck.project.model import Project
from throttlecheck.trace import Frame, TargetState

_KINDS = {"x": "position", "y": "position", "visible": "visibility"}
_DATA_FIELD = re.compile(r"(?:length of |item (\d+) of )?(variable|list) (.*)", re.DOTALL)


def reading_of(sprite: str, field: str) -> Reading:
    """From the `field` of a change."""
    if found := _DATA_FIELD.fullmatch(field):
        return Reading(Part(sprite, found[2], found[3]), 0, int(found[1]) if found[1] else None)
    kind = _KINDS.get(field, field)
    return Reading(Part(sprite, kind, field if kind == "position" else ""))


class Change(NamedTuple):
    part: Part
    field: str
    reference: Any
    turned: Any
    clone: bool
    on_show: bool
    """It belongs to a sprite that is showing, in either run."""
    member: int = 0
    """As in a `Reading`."""

    @property
    def reading(self) -> Reading:
        reading = reading_of(self.part.sprite, self.field)._replace(member=self.member)
        return reading._replace(part=self.part) if self.part.kind in DATA else reading

    def to_json(self) -> dict[str, Any]:
        owner = {"sprite": self.part.sprite, "clone": self.clone, "member": self.member}
        return owner | {"field": self.field, "reference": self.reference, "knob": self.turned}


def _families(frame: Frame, left_out: Collection[str]) -> dict[tuple[str, bool], list[TargetState]]:
    families = defaultdict(list)
    for target in frame.targets:
        # A sprite may be called Stage too.
        if target.name not in left_out or target.serial == 0:
            families[target.name, target.serial == 0].append(target)
    return families


def changes(reference: Frame, turned: Frame, left_out: Collection[str] = ()) -> Iterator[Change]:
    """A sprite's clones are paired in the order that they were made."""
    others = _families(turned, left_out)
    for key, family in _families(reference, left_out).items():
        name, other = key[0], others[key]
        if len(family) != len(other):
            showing = sum(map(shows, family)) != sum(map(shows, other))
            yield Change(
                Part(name, "clones"), "clones", len(family) - 1, len(other) - 1, False, showing
            )
        after_stage = name == reference.targets[0].name and not key[1]
        for member, (a, b) in enumerate(zip(family, other, strict=False), after_stage):
            for found in () if is_plainly_same(a, b) else target_mismatches(a, b, state_only=True):
                kind, _, label = str(found.source and found.source[1]).partition(" ")
                part = Part(name, _KINDS.get(kind, kind), label)
                values = found.field, found.first, found.second
                yield Change(part, *values, a.clone, shows(a) or shows(b), member)


def monitored_parts(project: Project) -> dict[str, Part]:
    """The variable or list that a monitor of each id would show."""
    parts: dict[str, Part] = {}
    for sprite in project.sprites:
        parts |= {each.id: Part(sprite.name, "variable", each.name) for each in sprite.variables}
        parts |= {each.id: Part(sprite.name, "list", each.name) for each in sprite.lists}
    return parts


def can_be_seen(change: Change, monitored: Collection[Part]) -> bool:
    """Whether a player looking at the stage could tell."""
    if change.part.kind not in DATA:
        return change.on_show
    return not change.clone and change.part in monitored
