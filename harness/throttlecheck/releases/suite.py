"""Every rule that `releases` tries, as work that can be sent to a worker."""

from collections.abc import Callable
from functools import partial

from throttlecheck.batch.tasks import Row
from throttlecheck.releases.constants import CONSTANTS
from throttlecheck.releases.probes import all_probes
from throttlecheck.releases.probes.probe import Probe
from throttlecheck.releases.validate import try_constant, try_probe, try_real_clock
from throttlecheck.runners.choice import EditorChoice

_ON_THE_REAL_CLOCK = (
    "rule: time",
    "rule: sounds that are waited for",
    "exit: budget, by a spent warp budget",
)


def _constant(name: str, old: EditorChoice | None, new: EditorChoice) -> Row:
    return try_constant(name, old.shared() if old else None, new.shared())


def _probe(
    attempt: Callable[..., Row], probe: Probe, old: EditorChoice | None, new: EditorChoice
) -> Row:
    return attempt(probe, old.shared() if old else None, new.shared(), new.reference().shared())


def suite(old: EditorChoice | None, new: EditorChoice) -> dict[str, Callable[[], Row]]:
    """Without `old`, the new release is held to the rules."""
    probes = all_probes(*(each.release.version for each in (old, new) if each))
    return {
        **{
            f"time: {each.rule}": partial(_constant, key, old, new)
            for key, each in CONSTANTS.items()
        },
        **{name: partial(_probe, try_probe, probe, old, new) for name, probe in probes.items()},
        **{
            f"real clock, {name}": partial(_probe, try_real_clock, probes[name], old, new)
            for name in _ON_THE_REAL_CLOCK
        },
    }
