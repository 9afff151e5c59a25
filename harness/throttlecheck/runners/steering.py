"""Turns the settings that steer single scripts into what both runners are given."""

from dataclasses import replace

from throttlecheck.compiler.loops import loop_names
from throttlecheck.compiler.opcodes import HATS
from throttlecheck.errors import SettingsError
from throttlecheck.inputs import InputScript
from throttlecheck.loopwatch import LoopWatch, Site
from throttlecheck.picks import PickPlan
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Runner
from throttlecheck.settings import ALL_LOOPS, ORDERING, PACING, Settings

NOTING = PickPlan("note", {})
"""The plan of a run that was started with `notes_picks`."""
_PLAIN = Settings()
_MOST_NAMES_LISTED = 20
_ENDLESS = 2**53


def _plain(settings: Settings) -> Settings:
    return replace(settings, **{name: vars(_PLAIN)[name] for name in (*PACING, *ORDERING)})


def is_plain(settings: Settings) -> bool:
    return settings == _plain(settings)


def extra_budget(settings: Settings) -> int:
    """A budget of a few rounds would leave an unthrottled loop no room to race. On a computer, its
    work ends the frame first."""
    return _ENDLESS if settings.computer else max(settings.rounds, _PLAIN.rounds)


def loops_to_watch(
    loaded: LoadedProject, settings: Settings, loops: LoopWatch | None
) -> LoopWatch | None:
    """`loops`, with those that the settings unthrottle."""
    if not settings.unthrottled:
        return loops
    names = loop_names(loaded.project)
    if unknown := settings.unthrottled - {ALL_LOOPS, *names.values()}:
        known = ", ".join(list(names.values())[:_MOST_NAMES_LISTED]) or "none"
        more = ", ..." * (len(names) > _MOST_NAMES_LISTED)
        raise SettingsError(f"there is no loop {min(unknown)}; there are: {known}{more}")
    loops = loops or LoopWatch(())
    sites = {(site.sprite, site.block): site for site in loops.sites}
    chosen = [key for key, name in names.items() if name in settings.unthrottled]
    if is_all := ALL_LOOPS in settings.unthrottled:
        tops = ((sprite.name, top) for sprite in loaded.project.sprites for top in sprite.scripts)
        chosen = [*names, *((name, top.id) for name, top in tops if top.opcode in HATS)]
    sites |= {key: sites.get(key, Site(*key))._replace(is_unthrottled=True) for key in chosen}
    return LoopWatch(
        tuple(sites.values()), loops.rounds_after_budget, extra_budget(settings), is_all
    )


def pick_plan(
    runner: Runner, loaded: LoadedProject, settings: Settings, script: InputScript
) -> PickPlan | None:
    """For `same_picks`, this makes the plain run, unless it was the last one to be made."""
    if not settings.same_picks:
        return PickPlan("fixed", {}) if settings.fixed_picks else None
    plain = replace(_plain(settings), frames=settings.same_picks, same_picks=0)
    key, known = (type(runner), plain, list(script)), loaded.last_picks
    if known is None or known[0] != key:
        with runner.start(loaded, plain, script, notes_picks=True) as run:
            run.run_to(plain.frames)
            loaded.last_picks = known = key, PickPlan("replay", run.pick_starts())
    return known[1]
