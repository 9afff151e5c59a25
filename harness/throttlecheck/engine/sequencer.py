"""The list of threads, and the rounds over it that make a frame."""

from collections.abc import Callable, Iterator
from inspect import GEN_CREATED, getgeneratorstate
from itertools import chain, islice
from typing import NamedTuple

from throttlecheck.engine.gate import Gate
from throttlecheck.engine.stillness import Stillness
from throttlecheck.engine.thread import (
    DONE,
    RESTING,
    RETURNED,
    RUNNING,
    THREW,
    Thread,
    ThreadEndedError,
)
from throttlecheck.engine.work import WorkTimer
from throttlecheck.settings import Settings

_FIRST_JUDGED_ROUND, _FIRST_SLICE = 2, 2**14
MOST_FUEL = 2**53
"""No step lasts long enough to spend more."""


class Progress(NamedTuple):
    """How far machine code got. It ran no round that could be the frame's last to its end."""

    rounds: int
    under_way: Thread | None
    """In the round after those, the thread whose step has begun. None if all have had a turn."""


class Sequencer:
    steps_every_thread = True
    changes: int = 0
    """Goes up whenever a thread starts or is stopped."""

    def __init__(self, settings: Settings, gate: Gate, work: WorkTimer | None) -> None:
        self._settings = settings
        self._gate, self._work = gate, work
        self.threads: list[Thread] = []
        self._woken: list[Thread] = []
        self._dropped: list[Thread] = []
        """They have left the list, but the round under way may still run them."""
        self._warp_spent = False
        self.rounds_run = 0
        """In the latest frame, without those that were skipped."""
        self.work_done = 0
        """In the latest frame, as its record has it."""
        self._budget = MOST_FUEL if work else settings.rounds
        self._fuel = MOST_FUEL if work else min(settings.warp_budget, MOST_FUEL)
        """What the next step of a thread starts with."""
        self.slice = _FIRST_SLICE
        """The most fuel that a thread gets at once. When that is spent it yields, and is resumed
        at once with more, so a step of any length can be compiled or interrupted midway."""
        self.on_work: Callable[[int], None] = lambda passes: None
        """As `Accelerator.worked`."""
        self.resume_in_turn: Callable[[list[Thread], int, int], Progress] | None = None
        """Takes threads that have yielded in machine code, their fuel and a count. Runs up to that
        many whole rounds over them and one more, and stops when anything else happens."""

    def add(self, thread: Thread) -> None:
        self.changes += 1
        thread.position = len(self.threads)
        self.threads.append(thread)

    def holds(self, thread: Thread) -> bool:
        return thread.position < len(self.threads) and self.threads[thread.position] is thread

    def replace(self, old: Thread, new: Thread) -> None:
        """If `old` is the thread that is running, it still runs on until it yields."""
        self.changes += 1
        new.position = old.position
        self.threads[new.position] = new
        # A loop can restart a script a million times in one round, and those need not pile up.
        if old.steps and getgeneratorstate(old.steps) == GEN_CREATED:
            old.discard()
        else:
            self._dropped.append(old)

    def forget_all(self) -> None:
        """The round under way keeps the old list, so the threads after this one get their turn."""
        self.changes += 1
        self._dropped += self.threads
        self.threads = []

    def wake(self, thread: Thread) -> None:
        """Takes effect at the next `settle`, as a promise would."""
        self._woken.append(thread)

    def settle(self) -> None:
        # The editor marks even a killed thread as running, until `drop_killed` removes it.
        for thread in self._woken:
            thread.status = RUNNING
        self._woken.clear()

    def drop_killed(self) -> None:
        self._keep([thread for thread in self.threads if not thread.killed])

    def _keep(self, threads: list[Thread]) -> None:
        """Between two rounds."""
        if len(threads) != len(self.threads):
            self._dropped += set(self.threads).difference(threads)
            self.threads = threads
            for position, thread in enumerate(threads):
                thread.position = position
        while self._dropped:
            self._dropped.pop().discard()

    def run_frame(
        self, stillness: Stillness, after_round: Callable[[int], None] | None = None
    ) -> tuple[int, str]:
        """Returns how many rounds ran, and the exit."""
        if not (work := self._work):
            return self._run_rounds(stillness, after_round)
        work.spent, stillness.undecided = 0.0, None
        outcome = self._run_rounds(stillness, after_round)
        self.work_done = int(min(work.spent, work.limit))
        return outcome

    def _run_rounds(
        self, stillness: Stillness, after_round: Callable[[int], None] | None
    ) -> tuple[int, str]:
        settings, budget, work = self._settings, self._budget, self._work
        self._warp_spent = False
        if self.threads and not budget:
            return 0, "budget"
        rounds, judged = 0, 0 if after_round else _FIRST_JUDGED_ROUND
        while self.threads:
            if rounds + 1 == judged:
                stillness.mark(closely=bool(work) and rounds >= _FIRST_JUDGED_ROUND)
                marked_at = work.spent if work else 0.0
            if self.resume_in_turn and rounds and (most := min(budget, judged - 1) - rounds) > 1:
                done, any_running = self._run_ahead(most - 1)
                rounds += done
            else:
                any_running = self._run_round(first=rounds == 0)
            self.rounds_run = rounds = rounds + 1
            if after_round:
                after_round(rounds)
            if any_running is None:
                return rounds, "error"
            if not any_running or not self.threads:
                break
            if work:
                work.spent += work.overhead_of(self.threads)
            if not settings.turbo and self._gate.has_requests():
                return rounds, "redraw"
            if rounds >= budget or (self._warp_spent and settings.warp_ends_frame):
                return rounds, "budget"
            if work and work.spent >= work.limit:
                return rounds, "budget"
            if rounds == judged:
                left = work.rounds_left(work.spent - marked_at) if work else budget - rounds
                if stillness.repeats(left):
                    if work:
                        work.spent = work.limit
                    return rounds + left, "budget"
                self.on_work(rounds * len(self.threads))
                judged = rounds + 1 if stillness.undecided is not None else 4 * rounds
        return rounds, "idle"

    def _run_ahead(self, most: int) -> tuple[int, bool | None]:
        """Leaves up to `most` rounds to machine code, and then runs the rest of one more. Returns
        how many came before that one, and what `_run_round` would."""
        assert self.resume_in_turn
        threads, ready = self.threads, []
        for thread in threads:
            is_due = thread.status == RUNNING and not thread.sleeping
            if thread.killed or thread.status in (DONE, THREW) or (is_due and not thread.stack):
                # This one needs Python, so machine code gets only those before it, once.
                most = 0
                break
            if is_due:
                ready.append(thread)
        if not ready:
            return 0, self._finish_round(threads, enumerate(threads), False, False)
        if self._work:
            self._work.overhead = self._work.overhead_of(threads)
        first = next(each.position for each in threads if each.status == RUNNING)
        done, under_way = self.resume_in_turn(ready, min(self._fuel, self.slice), most)
        # A thread whose step is under way may have restarted itself, and so have left the list.
        begun = [(under_way.position, under_way)] if under_way else []
        start = under_way.position if under_way else ready[-1].position + 1
        rest = islice(enumerate(threads), start + len(begun), None)
        return done, self._finish_round(threads, chain(begun, rest), False, first < start)

    def _use_other_slices(self, thread: Thread, given: int) -> int:
        """Goes on with a step in warp mode that has had its first. Returns the fuel left."""
        left = self._fuel
        while True:
            left -= (spent := given - thread.fuel)
            is_paused = thread.fuel < 0 <= left
            self.on_work(spent)
            if not is_paused:
                return left
            thread.fuel = given = min(left, self.slice)
            thread.was_paused = True
            try:
                thread.follow(next(thread.steps, RETURNED))
            except ThreadEndedError:
                thread.status = DONE
            thread.was_paused = False

    def _fuel_after(self, left: int) -> int:
        """Takes what a step in warp mode has left."""
        self._warp_spent |= left < 0
        if left < 0 and self._work:
            # A wait in warp mode skips its spinning, which would have used the time up.
            self._work.spent += self._work.warp_limit
        return self._fuel

    def _turns(self, threads: list[Thread]) -> Iterator[tuple[int, Thread]]:
        """For a subclass that chooses among the threads."""
        return enumerate(threads)

    def _run_round(self, first: bool) -> bool | None:
        """Whether any thread is still running, or None if the round was cut short."""
        return self._finish_round(self.threads, self._turns(self.threads), first, False)

    def _finish_round(
        self,
        threads: list[Thread],
        turns: Iterator[tuple[int, Thread]],
        first: bool,
        any_running: bool,
    ) -> bool | None:
        any_done, work = False, self._work
        fuel = self._fuel if self._fuel < self.slice else self.slice
        for position, thread in turns:
            if first:
                if thread.status == RESTING:
                    thread.status = RUNNING
            elif thread.sleeping and thread.status == RUNNING:
                any_running = True
                continue
            while thread.status == RUNNING:
                thread.fuel = fuel
                if work:
                    work.start_step()
                try:
                    if (signal := next(thread.steps, RETURNED)) is not None:
                        thread.follow(signal)
                except ThreadEndedError:
                    thread.status = DONE
                if thread.fuel != fuel:
                    self._fuel = self._fuel_after(self._use_other_slices(thread, fuel))
                    fuel = min(self._fuel, self.slice)
                if not thread.killed or threads[position] is thread:
                    break
                # The editor looks at a killed thread's place again, and finds its restart there.
                any_done = True
                thread = threads[position]
            if thread.status == RUNNING:
                any_running = True
            elif thread.status == DONE:
                any_done = True
            elif thread.status == THREW:
                thread.status = RUNNING
                return None
        if any_done:
            self._keep([thread for thread in self.threads if thread.status != DONE])
        elif self._dropped:
            self._keep(self.threads)
        return any_running
