"""Finds the block that made a value differ, from how often blocks ran in the two runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from throttlecheck.checking.experiment import Experiment, Outcome
from throttlecheck.compiler.wording import block_words, script_words
from throttlecheck.compiler.writes import RELATIVE, values_written
from throttlecheck.experiments.changes import Change
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.runners.trial import Trial

_GLIDES = ("motion_glidesecstoxy", "motion_glideto")
type Key = tuple[str, str]
type Counts = Sequence[Mapping[Key, int]]
"""In the reference, and under the knob."""


class _Suspect(NamedTuple):
    sprite: Sprite
    top: Block
    block: Block

    @property
    def key(self) -> Key:
        return self.sprite.name, self.block.id

    def passes(self, counts: Counts) -> list[int]:
        """A glide writes for as long as it lasts, so its number of starts says little."""
        passes = [each.get(self.key, 0) for each in counts]
        return [min(each, 1) for each in passes] if self.block.opcode in _GLIDES else passes

    def is_constant(self) -> bool:
        """It writes the same value whenever it runs."""
        held = (self.sprite.input(self.block, name) for name in self.block.inputs)
        is_typed = all(each is None or each.shadow for each in held)
        aims = self.block.opcode in (*_GLIDES, "motion_goto", "motion_pointtowards")
        return is_typed and not aims and self.block.opcode not in RELATIVE

    def rank(self, counts: Counts) -> tuple[Any, ...]:
        """A block that ran more often in one run is to blame before one that only passed a
        difference on. But to write one constant again changes nothing."""
        a, b = self.passes(counts)
        varies = not self.is_constant()
        gap = abs(a - b) if varies else int(bool(a) != bool(b))
        acts = self.block.opcode != "motion_ifonedgebounce"
        return bool(gap) and acts, bool(a or b) and varies, gap, bool(a or b), max(a, b)


def _suspects(project: Project, change: Change, totals: Counts) -> Iterator[_Suspect]:
    for sprite in project.sprites:
        for top in sprite.scripts:
            for block in sprite.walk(top.id):
                has_run = any((sprite.name, block.id) in each for each in totals)
                if has_run and change.reading.part in values_written(project, sprite, block):
                    yield _Suspect(sprite, top, block)


def _counts_in(trial: Trial, number: int, glides: list[Key]) -> Counter[Key]:
    """As `blocks_run_in`. The last of the glides to have run counts too, being under way."""
    if not glides:
        return trial.blocks_run_in(number)
    before, counts, latest = Counter[Key](), Counter[Key](), list[Key]()
    with trial.start(counts=True) as run:
        for frame in range(1, number + 1):
            run.run_to(frame)
            now = Counter(run.blocks_run())
            counts, before = now - before, now
            latest = [key for key in glides if counts[key]] or latest
    return counts | Counter(latest)


def _to_json(suspect: _Suspect, change: Change, counts: Counts) -> dict[str, Any]:
    sprite, top, block = suspect
    return {
        "sprite": sprite.name,
        "script": top.id,
        "hat": script_words(sprite, top),
        "block": block.id,
        "opcode": block.opcode,
        "words": block_words(sprite, block),
        "wrote": change.to_json(),
        "passes": dict(zip(("reference", "knob"), suspect.passes(counts), strict=True)),
    }


def writer(
    experiment: Experiment, outcome: Outcome, change: Change | None = None
) -> dict[str, Any] | None:
    """Of one of the values that differ first, with its passes in that frame."""
    if outcome.frame is None:
        return None
    change, totals = change or outcome.first[0], (experiment.blocks_run, outcome.blocks_run)
    if not (suspects := list(_suspects(experiment.loaded.project, change, totals))):
        return None
    glides = [each.key for each in suspects if each.block.opcode in _GLIDES]
    trials = experiment.trial, experiment.trial.under(outcome.settings)
    counts = [_counts_in(each, outcome.frame, glides) for each in trials]
    # No block need have run in that frame: a new clone takes its values from its parent.
    ran = [each for each in suspects if any(each.passes(counts))]
    return _to_json(max(ran, key=lambda each: each.rank(counts)), change, counts) if ran else None


def end_writer(experiment: Experiment, outcome: Outcome, change: Change) -> dict[str, Any] | None:
    """Of a value that differs at the end, with its passes in the whole run."""
    totals = experiment.blocks_run, outcome.blocks_run
    suspects = _suspects(experiment.loaded.project, change, totals)
    found = max(suspects, key=lambda each: each.rank(totals), default=None)
    return found and _to_json(found, change, totals)
