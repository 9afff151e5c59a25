"""An engine that watches loops and can release them, as `loopwatch.py` lays down.

`instrumentation/release.js` does the same in the editor.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from throttlecheck.compiler.program import Program
from throttlecheck.compiler.writes import Part
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.sequencer import Sequencer
from throttlecheck.engine.stillness import Stillness
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import DONE, PARKED, Thread
from throttlecheck.inputs import InputScript
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.settings import Settings


@dataclass(eq=False)
class _Visit:
    site: int
    target: Target
    threads: set[Thread] = field(default_factory=set)
    values: list[object] = field(default_factory=list)
    changed: set[int] = field(default_factory=set)
    is_free: bool = False
    was_held: bool = False
    began_released: bool = False
    passes: list[list[int]] = field(default_factory=list)
    released: list[list[int]] = field(default_factory=list)


def _differs(a: object, b: object) -> bool:
    return a != b and (a == a or b == b)


class _ReleasingSequencer(Sequencer):
    steps_every_thread = False
    _stepping: Thread | None = None

    def follow(self, runtime: ReleasedRuntime, watch: LoopWatch) -> None:
        self._runtime, self._watch = runtime, watch
        self._sites = {site[:2]: number for number, site in enumerate(watch.sites)}
        self._originals = {target.name: target for target in runtime.targets}
        self._visits: list[_Visit] = []
        self._visits_of: dict[Thread, dict[int, _Visit]] = {}
        self._is_releasing = False
        self._requests = 0
        self.records: list[VisitRecord] = []

    def _read(self, own: Target, part: Part) -> object:
        target = own if own.name == part.sprite else self._originals.get(part.sprite, own)
        match part.kind:
            case "variable":
                return (cell := target.variables.named(part.name)) and cell.value
            case "list":
                named = zip(target.variables.list_keys, target.variables.lists, strict=True)
                return next((items.copy() for key, items in named if key[1] == part.name), None)
            case "clones":
                return len(target.family.members)
        return getattr(target, part.name or part.kind)

    def _values(self, visit: _Visit) -> list[object]:
        return [self._read(visit.target, part) for part in self._watch.sites[visit.site].parts]

    def _compare(self, visit: _Visit) -> list[object]:
        """Notes what this step has changed so far, and returns the values."""
        values = self._values(visit)
        for at, old in enumerate(visit.values) if visit.is_free else ():
            if _differs(old, values[at]):
                visit.changed.add(at)
        return values

    def passing(self, thread: Thread, block: str) -> None:
        """A pass begins. Compiled code calls this and `left`."""
        site = self._sites.get((thread.target.name, block))
        if site is None:
            return
        visit = self._visits_of.get(thread, {}).get(site)
        if visit is None:
            self._visits.append(visit := _Visit(site, thread.target))
        values = self._compare(visit)
        if visit.is_free:
            (visit.released if visit.began_released else visit.passes).append(sorted(visit.changed))
        self._disband(visit)
        self._enlist(visit, thread)
        visit.values, visit.changed, visit.is_free = values, set(), True
        visit.began_released = self._is_releasing

    def left(self, thread: Thread, block: str) -> None:
        site = self._sites.get((thread.target.name, block), -1)
        if visit := self._visits_of.get(thread, {}).get(site):
            self._disband(visit)

    def _enlist(self, visit: _Visit, thread: Thread) -> None:
        visit.threads.add(thread)
        self._visits_of.setdefault(thread, {})[visit.site] = visit

    def _disband(self, visit: _Visit) -> None:
        for thread in visit.threads:
            del self._visits_of[thread][visit.site]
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
        for position, thread in enumerate(threads):
            visits = self._visits_of.get(thread, {}).values()
            if self._is_releasing and not any(map(self._takes_part, visits)):
                continue
            for visit in (each for each in visits if each.is_free):
                visit.values = self._values(visit)
            self._stepping = thread
            yield position, thread
            self._stepping = None
            before, self._requests = self._requests, self._gate.count()
            for visit in self._visits_of.get(thread, {}).values():
                if before != self._requests or thread.status == PARKED:
                    visit.is_free, visit.was_held = False, True
                elif visit.is_free:
                    self._compare(visit)

    def _takes_part(self, visit: _Visit) -> bool:
        latest = visit.released[-self._watch.idle_passes :]
        is_idle = len(latest) == self._watch.idle_passes and not any(latest)
        is_spent = is_idle and self._runtime.chance.draws == self._draws
        return visit.is_free and bool(visit.threads) and not is_spent

    def _is_over(self, visit: _Visit) -> bool:
        return not any(each.status != DONE and self.holds(each) for each in visit.threads)

    def run_frame(
        self, stillness: Stillness, after_round: Callable[[int], None] | None = None
    ) -> tuple[int, str]:
        self._requests = 0
        rounds, exit_ = super().run_frame(stillness, after_round)
        was_over = {visit for visit in self._visits if self._is_over(visit)}
        if exit_ == "redraw":
            rounds += self._release(self._watch.rounds_after_redraw - rounds)
        elif exit_ == "budget" and rounds >= self._budget:
            rounds += self._release(self._watch.rounds_after_budget - rounds)
        self._stepping = None
        self._close_frame(was_over)
        return rounds, exit_

    def _release(self, most: int) -> int:
        """Returns how many rounds it ran."""
        self._is_releasing, self._draws, rounds = True, self._runtime.chance.draws, 0
        # A round's own answer would miss a thread that was restarted behind it.
        while rounds < most and any(map(self._takes_part, self._visits)):
            rounds += 1
            if self._run_round(first=False) is None:
                break
        self._is_releasing = False
        return rounds

    def _close_frame(self, was_over: set[_Visit]) -> None:
        visits, self._visits = self._visits, []
        for visit in visits:
            is_over = self._is_over(visit)
            left = is_over and visit not in was_over
            if visit.passes or visit.released or left or (visit.is_free and not is_over):
                frame = self._runtime.frame_number
                self.records.append(
                    VisitRecord(
                        frame, visit.site, visit.passes, visit.released, left, visit.was_held
                    )
                )
                visit.passes, visit.released = [], []
            visit.began_released = False
            if is_over:
                self._disband(visit)
            else:
                self._visits.append(visit)


class ReleasedRuntime(Runtime):
    sequencer_type = _ReleasingSequencer
    sequencer: _ReleasingSequencer

    def __init__(
        self,
        program: Program,
        settings: Settings,
        sensing: Sensing,
        script: InputScript,
        watch: LoopWatch,
    ) -> None:
        """`program` is a `MarkedProgram`."""
        super().__init__(program, settings, sensing, script)
        self.sequencer.follow(self, watch)
        self.namespace["watch"] = self.sequencer
