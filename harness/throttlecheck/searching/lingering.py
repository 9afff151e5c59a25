"""Scripts that let the lint try a write which a search has only brushed past.

A write that runs once, as a touch ends, has not run while its loop could race. A person would then
stay in that place and keep the key down, to wait for the next touch. So does this.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from throttlecheck.errors import LimitError
from throttlecheck.inputs import Key, SeededScript
from throttlecheck.linting.findings import Finding, Write
from throttlecheck.linting.probe import unthrottling
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.trial import Trial
from throttlecheck.searching.goals import BlockKey
from throttlecheck.settings import Settings

_STEPS_BACK = (0, 6, 30)
_STAY_FRAMES = 600
_FRAMES_PER_LOOK = 30
_MOST_WRITES = 12


def _staying(script: SeededScript, frame: int, keys: Sequence[str]) -> SeededScript:
    """The script up to that frame, after which just those keys are down."""
    before = [each for each in script.inputs if each.frame < frame]
    is_down = {each.key: each.down for each in before if isinstance(each, Key)}
    changes = [Key(frame, key, False) for key, down in is_down.items() if down and key not in keys]
    changes += (Key(frame, key, True) for key in keys if not is_down.get(key))
    return SeededScript(script.seed, frame + _STAY_FRAMES, [*before, *changes])


class _Start(NamedTuple):
    loop: Finding
    write: Write
    anchor: BlockKey
    """The block at whose first run to stay."""
    reaching: list[SeededScript]
    """The scripts that run it."""


def _start_for(
    loop: Finding,
    write: Write,
    played: Sequence[tuple[SeededScript, frozenset[BlockKey]]],
    keys: Mapping[BlockKey, Sequence[str]],
) -> _Start | None:
    """From the write if it ran. If it did not and asks for keys, from the start of its loop."""
    has_run = any(write[:2] in ran for _, ran in played)
    anchor = write[:2] if has_run else (loop.sprite, loop.block)
    is_worth_it = not write.limits_itself if has_run else bool(keys.get(write[:2]))
    reaching = [script for script, ran in played if anchor in ran]
    return (
        _Start(loop, write, anchor, reaching) if is_worth_it and reaching and write.parts else None
    )


class Lingerer:
    def __init__(self, loaded: LoadedProject, settings: Settings) -> None:
        self._loaded, self._settings = loaded, settings

    def _trial(self, script: SeededScript) -> Trial:
        return Trial(self._loaded, script.applied_to(self._settings), script.inputs, ENGINE)

    def _races_by(self, script: SeededScript, loop: Finding, write: Write) -> int | None:
        """A frame by which the write has run in the extra rounds."""
        places = [at for at, part in enumerate(loop.piles) if part in write.parts]
        trial, seen = self._trial(script), 0
        settings, watch = unthrottling(loop, trial)
        with suppress(LimitError), trial.under(settings).start(loops=watch) as run:
            for frame in (*range(_FRAMES_PER_LOOK, script.frames, _FRAMES_PER_LOOK), script.frames):
                run.run_to(frame)
                visits, seen = run.visits()[seen:], len(run.visits())
                if any(each.extra_changes[at] for each in visits for at in places):
                    return frame
        return None

    def _first_frame(self, script: SeededScript, key: BlockKey) -> int:
        with self._trial(script).start() as run:
            frames = run.frames(script.frames, every_state=False)
            return next((each.number for each in frames if key in run.blocks_run()), script.frames)

    def scripts_for(
        self,
        loops: Sequence[Finding],
        played: Sequence[tuple[SeededScript, frozenset[BlockKey]]],
        keys: Mapping[BlockKey, Sequence[str]],
    ) -> Iterator[SeededScript]:
        """`played` has the blocks that each script runs, and `keys` those that a block asks for."""
        found: list[SeededScript] = []
        writes = ((loop, write) for loop in loops for write in loop.suspects)
        starts = (start for each in writes if (start := _start_for(*each, played, keys)))
        for loop, write, anchor, reaching in islice(starts, _MOST_WRITES):
            known = [*reaching, *found] if anchor == write[:2] else found
            if any(self._races_by(each, loop, write) for each in known):
                continue
            frame = self._first_frame(reaching[0], anchor)
            for since in dict.fromkeys(max(1, frame - back) for back in _STEPS_BACK):
                script = _staying(reaching[0], since, keys.get(write[:2], ()))
                if last := self._races_by(script, loop, write):
                    found.append(script._replace(frames=last + _FRAMES_PER_LOOK))
                    yield found[-1]
                    break
