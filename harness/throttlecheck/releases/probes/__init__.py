"""The conformance suite: projects of our own that try each block, rule and limit of Scratch."""

from functools import cache

from throttlecheck.authoring.generated import generated
from throttlecheck.releases.probes import outside, state, threads
from throttlecheck.releases.probes.gate import gate_probes
from throttlecheck.releases.probes.opcodes import opcode_probes
from throttlecheck.releases.probes.probe import Probe
from throttlecheck.releases.probes.renderer import renderer_probes

_PROGRAMS = 20


@cache
def all_probes() -> dict[str, Probe]:
    """By the rule that each one tries."""
    programs = {
        f"program: {number}": Probe(*generated(f"probe {number}"))
        for number in range(1, _PROGRAMS + 1)
    }
    scenarios = {
        name: build() for each in (threads, outside, state) for name, build in each.scenario.items()
    }
    return gate_probes() | opcode_probes() | scenarios | renderer_probes() | programs
