"""How the state of a run under a knob differs from the reference's."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from throttlecheck.compiler.writes import Part
from throttlecheck.diffing.compare import is_plainly_same, target_mismatches
from throttlecheck.project.model import Project
from throttlecheck.trace import Frame, TargetState

_KINDS = {"x": "position", "y": "position", "visible": "visibility"}


class Change(NamedTuple):
    part: Part
    field: str
    reference: Any
    turned: Any
    clone: bool
    on_show: bool
    """It belongs to a sprite that is showing, in either run."""

    def to_json(self) -> dict[str, Any]:
        values = {"reference": self.reference, "knob": self.turned}
        return {"sprite": self.part.sprite, "clone": self.clone, "field": self.field, **values}


def _families(frame: Frame, left_out: Collection[str]) -> dict[tuple[str, bool], list[TargetState]]:
    families = defaultdict(list)
    for target in frame.targets:
        # A sprite may be called Stage too.
        if target.name not in left_out or target.serial == 0:
            families[target.name, target.serial == 0].append(target)
    return families


def _shows(target: TargetState) -> bool:
    return target.visible and target.effects[-1] < 100


def changes(reference: Frame, turned: Frame, left_out: Collection[str] = ()) -> Iterator[Change]:
    """A sprite's clones are paired in the order that they were made."""
    others = _families(turned, left_out)
    for key, family in _families(reference, left_out).items():
        name, other = key[0], others[key]
        if len(family) != len(other):
            showing = sum(map(_shows, family)) != sum(map(_shows, other))
            yield Change(
                Part(name, "clones"), "clones", len(family) - 1, len(other) - 1, False, showing
            )
        for a, b in zip(family, other, strict=False):
            for found in () if is_plainly_same(a, b) else target_mismatches(a, b, state_only=True):
                kind, _, label = str(found.source and found.source[1]).partition(" ")
                part = Part(name, _KINDS.get(kind, kind), label)
                yield Change(
                    part, found.field, found.first, found.second, a.clone, _shows(a) or _shows(b)
                )


def can_be_seen(project: Project, change: Change, monitors: Collection[str]) -> bool:
    """Whether a player looking at the stage could tell. `monitors` are the ids on show."""
    if change.part.kind not in ("variable", "list"):
        return change.on_show
    return not change.clone and any(
        declared.name == change.part.name and declared.id in monitors
        for sprite in project.sprites
        if sprite.name == change.part.sprite
        for declared in (sprite.variables if change.part.kind == "variable" else sprite.lists)
    )
