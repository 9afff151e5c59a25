"""How Scratch's releases differ in what a run can show. The engine asks here, and nowhere else."""

import re
from functools import cache
from typing import NamedTuple

from throttlecheck.errors import SettingsError

OLDEST, NEWEST = "5.0.300", "15.1.1"
_VERSION = re.compile(r"([0-9]+)\.([0-9]+)\.([0-9]+)(?:[-+].*)?")


class Behaviour(NamedTuple):
    version: str
    senses_faces: bool
    sanitises_svg: bool
    knows_if_online: bool
    translates_to_same: bool
    """With no network, `translate` gives its text back, and not empty text."""
    declares_variables: bool
    """Loading makes a global of whatever a block names and no target declares."""
    mends_shadows: bool
    """Loading fills an input whose saved value is missing."""
    moves_clips: bool
    """A group's clip follows the transform that Scratch takes off the group."""

    def lacks(self, opcode: str) -> bool:
        if opcode.startswith("faceSensing_"):
            return not self.senses_faces
        return opcode == "sensing_online" and not self.knows_if_online


# The first release, of those whose source was read, that has each.
_SINCE = {
    "senses_faces": (12, 3, 0),
    "sanitises_svg": (12, 3, 0),
    "knows_if_online": (12, 6, 4),
    "translates_to_same": (12, 7, 0),
    "declares_variables": (14, 1, 0),
    "mends_shadows": (14, 1, 0),
    "moves_clips": (14, 1, 0),
}


def is_version(name: object) -> bool:
    return isinstance(name, str) and _VERSION.fullmatch(name) is not None


@cache
def behaviour_of(version: str) -> Behaviour:
    if not (match := _VERSION.fullmatch(version)):
        raise SettingsError(f"the release must be a version such as {NEWEST}, not {version!r}")
    numbers = tuple(map(int, match.groups()))
    return Behaviour(version, **{name: numbers >= since for name, since in _SINCE.items()})
