"""One project of the conformance suite, with how to run it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from throttlecheck.authoring.projects import Actor, project
from throttlecheck.inputs import InputScript
from throttlecheck.settings import Settings

INPUT = "input"
"""A sprite's own variable that holds the value that it is trying."""


class Probe(NamedTuple):
    content: bytes
    settings: Settings
    script: InputScript = ()
    cases: Mapping[str, Sequence[str]] = {}
    """For a list of results, what each item is the result of."""


def probe(*actors: Actor, frames: int = 4, script: InputScript = (), **settings: Any) -> Probe:
    chosen = replace(Settings(frames, warp_budget=1000, player="idle"), **settings)
    return Probe(project(*actors), chosen, sorted(script, key=lambda entry: entry.frame))
