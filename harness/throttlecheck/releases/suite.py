"""Every rule that `releases` tries, as work that can be sent to a worker."""

from collections.abc import Callable
from functools import partial

from throttlecheck.batch.tasks import Row
from throttlecheck.releases.constants import CONSTANTS
from throttlecheck.releases.probes import all_probes
from throttlecheck.releases.probes.probe import Probe
from throttlecheck.releases.validate import try_constant, try_probe
from throttlecheck.runners.choice import EditorChoice


def _constant(name: str, old: EditorChoice | None, new: EditorChoice) -> Row:
    return try_constant(name, old.shared() if old else None, new.shared())


def _probe(probe: Probe, old: EditorChoice | None, new: EditorChoice) -> Row:
    return try_probe(probe, old.shared() if old else None, new.shared(), EditorChoice.of().shared())


def suite(old: EditorChoice | None, new: EditorChoice) -> dict[str, Callable[[], Row]]:
    """Without `old`, the new release is held to the rules."""
    return {
        **{
            f"time: {each.rule}": partial(_constant, key, old, new)
            for key, each in CONSTANTS.items()
        },
        **{name: partial(_probe, probe, old, new) for name, probe in all_probes().items()},
    }
