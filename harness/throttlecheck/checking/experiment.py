"""Runs a project under several settings beside its reference run."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field

from throttlecheck.experiments.changes import Change, changes
from throttlecheck.experiments.comparisons import States
from throttlecheck.experiments.knobs import chosen_sprites
from throttlecheck.experiments.paces import Pace, could_matter
from throttlecheck.inputs import InputScript
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Run, Runner
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame


@dataclass
class Outcome:
    """A run under other settings, against the reference."""

    settings: Settings
    left_out: frozenset[str]
    is_reordered: bool = False
    frame: int | None = None
    """The first whose state differs."""
    first: list[Change] = field(default_factory=list)
    random_frame: int | None = None
    """The first by whose end the runs had drawn different amounts of random numbers."""
    last: Frame | None = None
    """None if the settings could not matter, so that nothing was run."""
    end: list[Change] = field(default_factory=list)
    blocks_run: Mapping[tuple[str, str], int] = field(default_factory=dict)
    rounds: int = 0
    """In all frames together."""
    at_first: tuple[Frame, Frame] | None = None
    """The reference and this run, at `frame`."""
    at_other_pace: tuple[Frame, Frame] | None = None
    """The same for the last frame up to that one in which they had different numbers of rounds."""

    def compare(self, reference: Frame, turned: Frame) -> None:
        """Takes each frame until the runs part."""
        if reference.rounds != turned.rounds:
            self.at_other_pace = reference, turned
        self.first = list(changes(reference, turned, self.left_out))
        if self.first:
            self.frame, self.at_first = reference.number, (reference, turned)

    @property
    def verdict(self) -> str:
        if self.end:
            return "order-sensitive" if self.is_reordered else "rate-sensitive"
        return "unmoved" if self.frame is None else "reconverged"


class Experiment:
    def __init__(
        self, loaded: LoadedProject, settings: Settings, script: InputScript, runner: Runner
    ) -> None:
        self.loaded = loaded
        self.settings = settings
        self.trial = Trial(loaded, settings, script, runner)
        self.states = States(self.trial)
        self.paces: set[Pace] = set()
        self.rounds = 0
        self.ever_shown: set[str] = set()
        self.exits: Counter[str] = Counter()
        self.blocks_run: Mapping[tuple[str, str], int] = {}
        self.last: Frame
        self.notes: Collection[str] = ()

    def start(self, settings: Settings) -> AbstractContextManager[Run]:
        return self.trial.under(settings).start(counts=True)

    def run(self, variants: Iterable[Settings]) -> dict[Settings, Outcome]:
        """A variant starts at the first frame where it could matter, and is compared frame by
        frame only until it parts from the reference. So no frames are kept."""
        outcomes = {
            each: Outcome(
                each, chosen_sprites(self.settings, each), each.order != self.settings.order
            )
            for each in variants
        }
        runs: dict[Settings, Run] = {}
        draws = [0]
        with self.start(self.settings) as reference, ExitStack() as stack:
            for frame in reference.frames(self.settings.frames):
                pace = Pace.of(frame)
                self.paces.add(pace)
                self.exits[frame.exit] += 1
                self.rounds += frame.rounds
                self.ever_shown.update(target.name for target in frame.targets if target.visible)
                draws.append(frame.random_draws)
                for settings, outcome in outcomes.items():
                    if settings not in runs and could_matter([pace], self.settings, settings):
                        runs[settings] = stack.enter_context(self.start(settings))
                    if settings in runs and outcome.frame is None:
                        turned = self._advance(runs[settings], frame.number, outcome, draws)
                        outcome.compare(frame, turned)
            self.last, self.blocks_run = frame, reference.blocks_run()
            self.notes = reference.notes()
            for settings in outcomes.keys() - runs.keys():
                outcomes[settings].rounds = self.rounds
            for settings, run in runs.items():
                outcome = outcomes[settings]
                turned = self._advance(run, frame.number, outcome, draws)
                outcome.end = list(changes(frame, turned, outcome.left_out))
                outcome.blocks_run = run.blocks_run()
                for pair in filter(None, (outcome.at_first, (frame, turned))):
                    self.states.keep(self.settings, pair[0])
                    self.states.keep(settings, pair[1])
        return outcomes

    def _advance(self, run: Run, last: int, outcome: Outcome, draws: list[int]) -> Frame:
        for frame in run.frames(last, every_state=False):
            outcome.last = frame
            outcome.rounds += frame.rounds
            if outcome.random_frame is None and frame.random_draws != draws[frame.number]:
                outcome.random_frame = frame.number
        assert outcome.last is not None
        return outcome.last

    def can_matter(self, turned: Settings) -> bool:
        """If not, the run under those settings is the reference."""
        return could_matter(self.paces, self.settings, turned)
