"""Judges a knob on the real clock. Two real runs differ anyway, so only the knob's side is real,
and the engine plays the side without it on the same frame times and inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from throttlecheck.diffing.compare import first_mismatch
from throttlecheck.engine.paired import Guesses, NotingRuntime, PairedRuntime
from throttlecheck.engine.recorded import Readings, RecordedRuntime
from throttlecheck.engine.runtime import Runtime
from throttlecheck.experiments.changes import Change, changes
from throttlecheck.experiments.knobs import chosen_sprites
from throttlecheck.native.run import NativeRun
from throttlecheck.runners.engine import EngineRun
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

_USUAL_ROUNDS = 1000
"""For a run that never used up a frame's time, and so has no count of its own."""


class Pair(NamedTuple):
    verdict: str
    """`rate-sensitive`, `unmoved` or `inconclusive`."""
    reason: str | None = None
    """Why it is inconclusive."""
    moved: Sequence[Change] = ()
    frame: int | None = None
    """The first in which one of those differs."""
    without_knob: Sequence[Frame] = ()
    """The engine's side, if it was played."""


def _guesses(readings: Sequence[Readings], settings: Settings) -> tuple[Guesses, Guesses]:
    """The likeliest, and ones that are as unlike them as a real computer's could be."""
    counts = [each.reads_in_time for each in readings if each.time_was_up]
    rounds = max(1, int(median(counts))) if counts else _USUAL_ROUNDS
    return (
        Guesses(rounds, 4 * settings.warp_budget, 0, 1000, False),
        Guesses(4 * rounds, settings.warp_budget, 33, 0, True),
    )


def _keys(found: Iterable[Change]) -> set[object]:
    return {(each.part, each.field, each.clone) for each in found}


def paired(loaded: LoadedProject, settings: Settings, turned: Settings, run: NativeRun) -> Pair:
    """`run` is under `turned`, and has a journal."""
    real, readings, left_out = run.frames, run.readings, chosen_sprites(settings, turned)

    def started(kind: Callable[..., Runtime], chosen: Settings, *rest: object) -> EngineRun:
        given = loaded.program(), replace(chosen, sounds_wait=True), loaded.sensing(chosen.sensing)
        return EngineRun(loaded, kind(*given, *rest), media=True)

    def mismatches(engine: EngineRun) -> Iterator[tuple[int, str]]:
        for theirs, ours in zip(real, engine.frames(len(real)), strict=True):
            if found := first_mismatch(theirs, ours):
                yield theirs.number, " of ".join(filter(None, (found.field, found.sprite)))

    replay = started(NotingRuntime, turned, run.flag_time, readings, None)
    if parted := next(mismatches(replay), None):
        reason = "the engine's replay leaves the real run in frame {}, at {}".format(*parted)
        return Pair("inconclusive", reason)

    # If the run without the knob fits all of the readings, there is nothing to guess.
    exact, same = started(RecordedRuntime, settings, run.flag_time, readings, None), []
    for theirs, ours in zip(real, exact.frames(len(real)), strict=True):
        if (theirs.rounds, theirs.exit) != (ours.rounds, ours.exit) or any(changes(theirs, ours)):
            break
        same.append(ours)
    else:
        return Pair("unmoved", without_knob=same)

    likely, unlike = (
        started(PairedRuntime, settings, readings, replay.runtime, each)
        for each in _guesses(readings, settings)
    )
    frames = list(likely.frames(len(real)))
    if not (differing := list(changes(frames[-1], real[-1], left_out))):
        return Pair("unmoved", without_knob=frames)
    still = _keys(changes(unlike.run_to(len(real)), real[-1], left_out))
    if not (moved := [each for each in differing if _keys([each]) <= still]):
        what = f"{differing[0].field} of {differing[0].part.sprite}"
        reason = f"whether {what} differs depends on times that the real run does not show"
        return Pair("inconclusive", reason, without_knob=frames)
    wanted, pairs = _keys(moved), zip(frames, real, strict=True)
    first = next(a.number for a, b in pairs if wanted & _keys(changes(a, b, left_out)))
    return Pair("rate-sensitive", None, moved, first, frames)


def agreed(pairs: Sequence[Pair]) -> Pair:
    """The first, unless a repeat has another verdict."""
    verdicts = [each.verdict for each in pairs]
    if len(set(verdicts)) == 1:
        return pairs[0]
    reason = f"its {len(pairs)} runs gave {', '.join(verdicts)}"
    return Pair("inconclusive", reason, without_knob=pairs[0].without_knob)
