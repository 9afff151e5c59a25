"""The conformance suite: projects of our own that try each block, rule and limit of Scratch."""

from functools import cache

from throttlecheck.authoring.generated import generated
from throttlecheck.behaviours import OLDEST, behaviour_of
from throttlecheck.releases.probes import outside, state, threads
from throttlecheck.releases.probes.gate import gate_probes
from throttlecheck.releases.probes.opcodes import opcode_probes
from throttlecheck.releases.probes.probe import Probe
from throttlecheck.releases.probes.renderer import renderer_probes

_PROGRAMS = 20


def all_probes(*releases: str) -> dict[str, Probe]:
    """By the rule that each one tries. Those that one of `releases` would refuse are left out."""
    has_faces = all(behaviour_of(release).senses_faces for release in releases)
    return {
        rule: each for rule, each in _probes().items() if has_faces or "faceSensing" not in rule
    }


@cache
def _probes() -> dict[str, Probe]:
    programs = {
        f"program: {number}": Probe(*generated(f"probe {number}", OLDEST))
        for number in range(1, _PROGRAMS + 1)
    }
    scenarios = {
        name: build() for each in (threads, outside, state) for name, build in each.scenario.items()
    }
    return gate_probes() | opcode_probes() | scenarios | renderer_probes() | programs
