"""The list of threads, and the rounds over it that make a frame."""

from collections.abc import Callable, Iterator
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
from throttlecheck.settings import Settings

_FIRST_JUDGED_ROUND, _FIRST_SLICE = 2, 2**14
MOST_FUEL = 2**53
"""No step lasts long enough to spend more."""


class Progress(NamedTuple):
    """How far machine code got. It ran no round that could be the frame's last to its end."""

    rounds: int
    position: int
    """Of the thread that is next in the round after those."""
    any_running: bool
    """Among the threads before it."""
    under_way: Thread | None = None
    """That thread, if its step has begun. It may have been replaced in the list since."""


class Sequencer:
    steps_every_thread = True

    def __init__(self, settings: Settings, gate: Gate) -> None:
        self._settings = settings
        self._gate = gate
        self.threads: list[Thread] = []
        self._woken: list[Thread] = []
        self._warp_spent = False
        self.rounds_run = 0
        """In the latest frame, without those that were skipped."""
        self._budget = settings.rounds
        self._fuel = min(settings.warp_budget, MOST_FUEL)
        """What the next step of a thread starts with."""
        self.slice = _FIRST_SLICE
        """A step gets its fuel in slices, so that a long one can be compiled or stopped midway."""
        self.on_work: Callable[[int], None] = lambda passes: None
        """Hears of many passes of loops, in warp mode or in a long frame. No script is running."""
        self.run_ahead: Callable[[list[Thread], int, int], Progress] | None = None
        """Runs threads that are all in machine code, with that fuel and for at most that many
        rounds."""

    def add(self, thread: Thread) -> None:
        thread.position = len(self.threads)
        self.threads.append(thread)

    def holds(self, thread: Thread) -> bool:
        return thread.position < len(self.threads) and self.threads[thread.position] is thread

    def replace(self, old: Thread, new: Thread) -> None:
        """If `old` is the thread that is running, it still runs on until it yields."""
        new.position = old.position
        self.threads[new.position] = new

    def forget_all(self) -> None:
        """The round under way keeps the old list, so the threads after this one get their turn."""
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
        if len(threads) != len(self.threads):
            self.threads = threads
            for position, thread in enumerate(threads):
                thread.position = position

    def run_frame(
        self, stillness: Stillness, after_round: Callable[[int], None] | None = None
    ) -> tuple[int, str]:
        """Returns how many rounds ran, and the exit."""
        settings, budget = self._settings, self._budget
        self._warp_spent = False
        if self.threads and not budget:
            return 0, "budget"
        rounds, judged = 0, 0 if after_round else _FIRST_JUDGED_ROUND
        while self.threads:
            if rounds + 1 == judged:
                stillness.mark()
            if self.run_ahead and rounds and (most := min(budget, judged - 1) - rounds - 1) > 0:
                threads = self.threads
                done, start, was_running, under_way = self.run_ahead(
                    threads, min(self._fuel, self.slice), most
                )
                rounds += done
                turns = islice(enumerate(threads), start + bool(under_way), None)
                begun = [(start, under_way)] if under_way else []
                any_running = self._finish_round(threads, chain(begun, turns), False, was_running)
            else:
                any_running = self._run_round(first=rounds == 0)
            self.rounds_run = rounds = rounds + 1
            if after_round:
                after_round(rounds)
            if any_running is None:
                return rounds, "error"
            if not any_running or not self.threads:
                break
            if not settings.turbo and self._gate.has_requests():
                return rounds, "redraw"
            if rounds >= budget or (self._warp_spent and settings.warp_ends_frame):
                return rounds, "budget"
            if rounds == judged:
                if stillness.repeats(budget - rounds):
                    return budget, "budget"
                self.on_work(rounds * len(self.threads))
                judged *= 4
        return rounds, "idle"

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
        any_done = False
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
        return any_running
