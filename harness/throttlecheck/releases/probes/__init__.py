"""The conformance suite: projects of our own that try each block, rule and limit of Scratch."""

from functools import cache

from throttlecheck.authoring.generated import generated
from throttlecheck.releases.probes.gate import gate_probes
from throttlecheck.releases.probes.opcodes import opcode_probes
from throttlecheck.releases.probes.probe import Probe
from throttlecheck.releases.probes.renderer import renderer_probes
from throttlecheck.releases.probes.scenarios import scenario_probes

_PROGRAMS = 20


@cache
def all_probes() -> dict[str, Probe]:
    """By the rule that each one tries."""
    programs = {
        f"program: {number}": Probe(*generated(f"probe {number}"))
        for number in range(1, _PROGRAMS + 1)
    }
    return gate_probes() | opcode_probes() | scenario_probes() | renderer_probes() | programs
