"""An engine that watches loops and can unthrottle them, as `loopwatch.py` lays down.

`instrumentation/unthrottled.js` does the same in the editor.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from throttlecheck.compiler.program import Program
from throttlecheck.engine.picks import Dealer
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.engine.stillness import Stillness
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import DONE, PARKED, RUNNING, Thread
from throttlecheck.inputs import InputScript
from throttlecheck.loopwatch import LoopWatch, Site, VisitRecord
from throttlecheck.picks import PickPlan
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.settings import Settings

_JUDGED_ROUNDS = 2, 3
"""The first extra round may only finish a pass that was under way."""


class _Tally:
    """The fields of a `VisitRecord` that add up during a frame."""

    def __init__(self, parts: int) -> None:
        self.passes = self.idle_passes = 0
        self.changes, self.extra_changes = [0] * parts, [0] * parts
        self.at_rest = [False] * parts
        self.ending = ""

    def count(self, changed: set[int], is_extra: bool) -> None:
        for at in changed:
            (self.extra_changes if is_extra else self.changes)[at] += 1
        if is_extra:
            self.at_rest = [at not in changed for at in range(len(self.at_rest))]
        else:
            self.passes += 1
            self.idle_passes += not changed


@dataclass(eq=False)
class _Visit:
    number: int
    site_number: int
    site: Site
    target: Target
    tally: _Tally
    threads: set[Thread] = field(default_factory=set)
    values: list[object] = field(default_factory=list)
    """Of the site's parts, when the step under way began or last looked."""
    changed: set[int] = field(default_factory=set)
    is_free: bool = False
    is_extra: bool = False
    """The pass under way began in the extra rounds."""

    def takes_part(self) -> bool:
        return self.is_free and self.site.is_unthrottled and bool(self.threads)


def _differs(a: object, b: object) -> bool:
    return a != b and (a == a or b == b)


class _WatchingSequencer(Sequencer):
    steps_every_thread = False
    _stepping: Thread | None = None

    def follow(self, runtime: WatchingRuntime, watch: LoopWatch) -> None:
        self._runtime, self._watch = runtime, watch
        self._sites = {site[:2]: number for number, site in enumerate(watch.sites)}
        self._originals = {target.name: target for target in runtime.targets}
        self._numbers = itertools.count()
        self._visits: list[_Visit] = []
        self._visits_of: dict[Thread, dict[int, _Visit]] = {}
        self._in_extra_rounds = False
        self._watched_sprites = {site.sprite for site in watch.sites}
        self.records: list[VisitRecord] = []

    def _read(self, own: Target, sprite: str, kind: str, name: str) -> object:
        target = own if own.name == sprite else self._originals.get(sprite, own)
        match kind:
            case "variable":
                return (cell := target.variables.named(name)) and cell.value
            case "list":
                named = zip(target.variables.list_keys, target.variables.lists, strict=True)
                return next((items.copy() for key, items in named if key[1] == name), None)
            case "clones":
                return len(target.family.members)
        return getattr(target, name or kind)

    def _values(self, visit: _Visit) -> list[object]:
        return [self._read(visit.target, *part) for part in visit.site.parts]

    def _note_changes(self, visit: _Visit) -> None:
        values = self._values(visit)
        if visit.is_free and values != visit.values:
            pairs = enumerate(zip(visit.values, values, strict=True))
            visit.changed.update(at for at, pair in pairs if _differs(*pair))
        visit.values = values

    def passing(self, thread: Thread, block: str) -> None:
        """A pass begins. Compiled code calls this and `left`."""
        number = self._sites.get((thread.target.name, block))
        if number is None:
            return
        visit = self._visits_of.get(thread, {}).get(number)
        if visit is None:
            site = self._watch.sites[number]
            visit = _Visit(
                next(self._numbers), number, site, thread.target, _Tally(len(site.parts))
            )
            self._visits.append(visit)
        self._note_changes(visit)
        if visit.is_free:
            visit.tally.count(visit.changed, visit.is_extra)
        if len(visit.threads) != 1:
            self._disband(visit)
            self._enlist(visit, thread)
        visit.changed.clear()
        visit.is_free, visit.is_extra = True, self._in_extra_rounds

    def left(self, thread: Thread, block: str) -> None:
        number = self._sites.get((thread.target.name, block), -1)
        if visit := self._visits_of.get(thread, {}).get(number):
            self._disband(visit)

    def _enlist(self, visit: _Visit, thread: Thread) -> None:
        visit.threads.add(thread)
        self._visits_of.setdefault(thread, {})[visit.site_number] = visit

    def _disband(self, visit: _Visit) -> None:
        for thread in visit.threads:
            del self._visits_of[thread][visit.site_number]
            if not self._visits_of[thread]:
                del self._visits_of[thread]
        visit.threads.clear()

    def _adopt(self, thread: Thread) -> None:
        if self._stepping:
            for visit in self._visits_of.get(self._stepping, {}).values():
                self._enlist(visit, thread)

    def add(self, thread: Thread) -> None:
        super().add(thread)
        self._adopt(thread)

    def replace(self, old: Thread, new: Thread) -> None:
        super().replace(old, new)
        self._adopt(new)

    def _turns(self, threads: list[Thread]) -> Iterator[tuple[int, Thread]]:
        turns = self._watched_turns(threads) if self._sites else enumerate(threads)
        return self._runtime.dealer.deal(turns) if self._runtime.dealer else turns

    def _watched_turns(self, threads: list[Thread]) -> Iterator[tuple[int, Thread]]:
        visits_of, requests = self._visits_of, None
        for position, thread in enumerate(threads):
            if thread in visits_of:
                visits = visits_of[thread].values()
                if self._in_extra_rounds and not any(map(_Visit.takes_part, visits)):
                    continue
                # Other scripts may have changed the parts since this thread's last step.
                for visit in (each for each in visits if each.is_free):
                    visit.values = self._values(visit)
            elif self._in_extra_rounds:
                continue
            elif thread.target.name not in self._watched_sprites:
                requests = None
                yield position, thread
                continue
            before = self._gate.count() if requests is None else requests
            self._stepping = thread
            yield position, thread
            self._stepping, requests = None, self._gate.count()
            for visit in visits_of.get(thread, {}).values():
                if before != requests or thread.status == PARKED:
                    if self._in_extra_rounds and visit.is_free:
                        visit.tally.ending = "held"
                    visit.is_free = False
                elif visit.is_free:
                    self._note_changes(visit)

    def _is_over(self, visit: _Visit) -> bool:
        return not any(each.status != DONE and self.holds(each) for each in visit.threads)

    def run_frame(
        self, stillness: Stillness, after_round: Callable[[int], None] | None = None
    ) -> tuple[int, str]:
        rounds, exit_ = super().run_frame(stillness, after_round)
        was_over = {visit for visit in self._visits if self._is_over(visit)}
        if exit_ == "redraw":
            rounds += self._run_extra(self._watch.rounds_after_redraw - rounds)
        elif exit_ == "budget" and rounds >= self._budget:
            rounds += self._run_extra(self._watch.rounds_after_budget - rounds)
        self._stepping = None
        self._close_frame(was_over)
        return rounds, exit_

    def _races(self, thread: Thread) -> bool:
        visits = self._visits_of.get(thread, {}).values()
        return thread.status == RUNNING and any(map(_Visit.takes_part, visits))

    def _run_extra(self, most: int) -> int:
        """Returns how many rounds it ran. If two in a row run the same tests and nothing else, all
        later ones would too, and so they are only counted."""
        runtime, rounds, tests = self._runtime, 0, None
        self._in_extra_rounds, work = True, self._work
        # A round's own answer would miss a thread that was restarted behind it.
        while rounds < most and any(map(self._races, self.threads)):
            if work and work.spent >= work.limit:
                break
            rounds, spent = rounds + 1, work.spent if work else 0.0
            if is_judged := rounds in _JUDGED_ROUNDS:
                counts, draws = runtime.segment_counts(), runtime.chance.draws
                runtime.sensing.mark()
            if self._run_round(first=False) is None:
                break
            if work:
                work.spent += work.overhead_of(self.threads)
            if is_judged and draws == runtime.chance.draws:
                earlier, tests = tests, self._tests_run_since(counts)
                is_still = tests is not None and tests == earlier
                left = max(0, work.rounds_left(work.spent - spent)) if work else most - rounds
                if is_still and runtime.sensing.repeat_since_mark(left):
                    most = rounds = rounds + left
        self._in_extra_rounds = False
        return rounds

    def _tests_run_since(self, counts: list[int]) -> dict[int, int] | None:
        """How often each segment has run, or None if one of them does more than test."""
        pairs = enumerate(
            itertools.zip_longest(self._runtime.segment_counts(), counts, fillvalue=0)
        )
        runs = {at: now - before for at, (now, before) in pairs if now != before}
        return runs if self._runtime.program.quiet.issuperset(runs) else None

    def _close_frame(self, was_over: set[_Visit]) -> None:
        visits, self._visits = self._visits, []
        for visit in visits:
            tally, is_over = visit.tally, self._is_over(visit)
            if is_over and visit not in was_over:
                tally.ending = "left"
            is_under_way = visit.is_free and not is_over
            if tally.passes or tally.ending or is_under_way:
                place = self._runtime.frame_number, visit.site_number, visit.number
                self.records.append(VisitRecord(*place, **vars(tally)))
                visit.tally = _Tally(len(visit.site.parts))
            visit.is_extra = False
            if is_over:
                self._disband(visit)
                continue
            self._visits.append(visit)
            if self._watch.holds_lapse:
                self._free(visit)

    def _free(self, visit: _Visit) -> None:
        """A script's own visit has a single pass, which would keep every thread that it began."""
        living = [each for each in visit.threads if each.status != DONE and self.holds(each)]
        self._disband(visit)
        for thread in living:
            self._enlist(visit, thread)
        visit.is_free = True


class WatchingRuntime(Runtime):
    """Takes each thread's turn in Python, so that it can look between two of them."""

    sequencer_type = _WatchingSequencer
    sequencer: _WatchingSequencer

    def __init__(
        self,
        program: Program,
        settings: Settings,
        sensing: Sensing,
        script: InputScript,
        watch: LoopWatch,
        picks: PickPlan | None,
    ) -> None:
        """If `watch` has sites, `program` is a `MarkedProgram`."""
        super().__init__(program, settings, sensing, script)
        self.dealer = picks and Dealer(self.chance, picks)
        self.sequencer.follow(self, watch)
        self.namespace["watch"] = self.sequencer
