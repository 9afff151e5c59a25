"""The runs that a call asks for on one project: one, or one for each script of a set."""

from throttlecheck.inputs import InputScript
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.players import SEARCH, script_for
from throttlecheck.runners.protocol import Runner
from throttlecheck.runners.trial import Trial
from throttlecheck.searching.search import search
from throttlecheck.searching.sets import ScriptSet, named
from throttlecheck.settings import Settings


def trials_for(
    loaded: LoadedProject,
    settings: Settings,
    script: InputScript | None,
    scripts: ScriptSet | None,
    runner: Runner,
) -> dict[str | None, Trial]:
    """By the script's name, which is None where there is no set."""
    if scripts is None and settings.player == SEARCH:
        scripts = named(search(loaded, settings).scripts)
    if scripts is None:
        return {None: Trial(loaded, settings, script_for(loaded, settings, script), runner)}
    return {
        name: Trial(loaded, each.applied_to(settings), each.inputs, runner)
        for name, each in scripts.items()
    }
