"""Joins one run to its project's machine code."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import repeat
from operator import length_hint
from typing import Any
from weakref import WeakSet

from throttlecheck.compiler import ir
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.sequencer import Progress
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import RUNNING, Steps, Thread, ThreadEndedError
from throttlecheck.jit import memory
from throttlecheck.jit.heap import Heap, start_of, zeros
from throttlecheck.jit.kernels import exports
from throttlecheck.jit.kernels.memos import MEMO_WORDS
from throttlecheck.jit.library import Table
from throttlecheck.jit.stores import Frames, Store
from throttlecheck.jit.units import Units
from throttlecheck.project.model import Sprite

_NO_STEPS: Any = iter(())
_SLICE = 2**17
_ENDLESS = 2**62
_MOST_ROUNDS_AHEAD = 2**12


class _Made:
    """A run's own objects for a table, and the same as values."""

    def __init__(self, heap: Heap, table: Table, prefix: str) -> None:
        self._heap, self._table, self._prefix = heap, table, prefix
        self._objects: list[object] = []
        self._values = zeros("d", 0)
        heap.roots.add(self)

    def span(self) -> tuple[int, int]:
        return start_of(self._values), len(self._objects)

    def catch_up(self, runtime: Runtime) -> None:
        heap, known = self._heap, len(self._objects)
        more = [make(runtime) for make in self._table.makers[known:]]
        self._values = heap.widen(f"{self._prefix}_values", "d", known + len(more))
        addresses = heap.widen(f"{self._prefix}_objects", "q", known + len(more))
        for at, each in enumerate(more, known):
            self._values[at], addresses[at] = heap.constant(each), id(each)
        self._objects += more


class Link:
    """Machine code never runs a script's Python itself, so it is never on the stack twice."""

    def __init__(self, runtime: Runtime, units: Units) -> None:
        self._runtime, self.units, self._program = runtime, units, runtime.program
        self._heap = heap = Heap(self._entrance)
        self._run = heap.run
        self._tables: tuple[_Made, ...] = ()
        heap.begin()
        self._tables = _Made(heap, units.library.table, "rule"), _Made(heap, units.table, "unit")
        self._places: defaultdict[Sprite, set[ir.Place]] = defaultdict(set)
        self._stores: WeakSet[Store] = WeakSet()
        self._run.stage = self._store_for(runtime.stage).address
        self._step = heap.export(exports.step)
        self._spare = Frames(heap)
        self._batches = 0
        self._used: list[Frames] = []
        self.counts = zeros("q", 0)
        """How often each segment has run here."""
        self.detours: Counter[str] = Counter()
        self.linked: dict[str, int] = {}
        """The address of each function that the run uses."""

    def _entrance(self, function: Any, optimises: bool = False) -> Any:
        """Machine code may be on the stack, so this only adds to what that can be using."""
        address = self.units.entrance(self._runtime, function, optimises)
        self._catch_up_tables()
        return self.units.library.builtin(address, self._heap.run)

    def _catch_up_tables(self) -> None:
        for table in self._tables:
            table.catch_up(self._runtime)
        self._heap.scratch("memos", 8 * self.units.library.memos * MEMO_WORDS)

    def _store_for(self, target: Target) -> Store:
        store = Store(self._heap, target.sprite, target.variables)
        store.take(self._places[target.sprite])
        self._stores.add(store)
        target.variables.store = store
        # The memos of `of` know where an original's variables were.
        self._run.epoch += not target.is_clone
        return store

    def _move_to_stores(self, sprite: Sprite, places: set[ir.Place]) -> None:
        stage, namespace = self._runtime.stage, self._runtime.namespace
        for owner, on_stage in ((stage.sprite, True), (sprite, False)):
            new = {each for each in places if each.on_stage == on_stage} - self._places[owner]
            self._places[owner] |= new
            for store in [each for each in self._stores if each.sprite is owner] if new else ():
                store.take(new)
            for is_list, _, slot in new if on_stage else ():
                found = stage.variables.lists if is_list else stage.variables.cells
                namespace[f"stage_{'list' if is_list else 'cell'}{slot}"] = found[slot]

    @property
    def is_behind(self) -> bool:
        """Another run may have had more compiled."""
        return self._batches != len(self.units.batches)

    def catch_up(self) -> None:
        """Puts what has been compiled in the place of its Python."""
        runtime, heap, units, program = self._runtime, self._heap, self.units, self._program
        self._batches = len(units.batches)
        self._catch_up_tables()
        self.counts = heap.widen("counts", "q", len(program.segments))
        runtime.ran += [0] * (len(program.segments) - len(runtime.ran))
        functions = heap.widen("functions", "q", len(program.names))
        for number in range(self._run.function_count, len(functions)):
            functions[number] = units.detour
        self._run.function_count = len(functions)
        for name, unit in list(units.compiled.items()):
            if unit and self.linked.get(name) != unit.address:
                routine = program.routines[name]
                self._move_to_stores(routine.sprite, unit.places)
                functions[program.number(name)] = self.linked[name] = unit.address
                runtime.namespace[name] = self._starter(name)
        # Some memos know where variables are.
        self._run.epoch += 1
        runtime.sequencer.slice = _SLICE
        if runtime.sequencer.steps_every_thread:
            runtime.sequencer.run_ahead = self.run_ahead

    def _starter(self, name: str) -> Callable[..., Any]:
        number, routine = self._program.number(name), self._program.routines[name]
        is_generator = routine.function.is_generator

        def start(target: Target, thread: Thread, *given: object) -> Any:
            store, frames = target.variables.store or self._store_for(target), self._spare
            try:
                why = self._step(thread, frames, number, target, store.address, *given)
            except BaseException:
                frames.length = 0
                raise
            if not why:
                return _NO_STEPS if is_generator else None
            self._spare = self._used.pop() if self._used else Frames(self._heap)
            steps = self._go_on(thread, frames, why)
            # A function that cannot give way can still pause, or make a detour.
            return steps if is_generator else next(steps, None)

        def script(target: Target, thread: Thread) -> Steps:
            yield from start(target, thread)

        return script if routine.is_script else start

    def _go_on(self, thread: Thread, frames: Frames, why: int) -> Steps:
        heap, run = self._heap, self._run
        while why:
            if why == memory.WAITS:
                yield from heap.unbox(heap.passed[0])
            elif why == memory.DETOURS:
                yield from self._detour(thread)
            elif why == memory.STOPPED_ITSELF:
                raise ThreadEndedError
            elif run.allowance < 0:
                heap.collect_if_due()
            if why == memory.GAVE_WAY:
                thread.frames = frames
                yield
                thread.frames = None
            why = self._step(thread, frames)
        self._used.append(frames)

    def _detour(self, thread: Thread) -> Any:
        """Calls a function in Python. Returns what to yield, so that the thread runs its steps."""
        name = self._program.names[self._run.callee]
        self.detours[name] += 1
        given = self._heap.unbox_all(self._run.passed, self._program.arity(name))
        steps = self._runtime.function(name)(thread.target, thread, *given)
        return (steps,) if hasattr(steps, "__next__") else ()

    def take_over(self, thread: Thread) -> None:
        """Goes on in machine code from where a function has given way in Python."""
        steps: Any = thread.steps
        while steps is not None and getattr(steps, "gi_yieldfrom", None):
            steps = steps.gi_yieldfrom
        frame = getattr(steps, "gi_frame", None)
        name = frame.f_code.co_name if frame and steps.gi_suspended else ""
        if frame is None or name not in self.linked:
            return
        site = self._program.routines[name].source.site_on(frame.f_lineno)
        unit = self.units.compiled[name]
        if site is None or unit is None:
            return
        known, target, frames = frame.f_locals, thread.target, Frames(self._heap)
        saved = [_plain(known.get(each, 0.0)) for each in reversed(unit.saved)]
        frames.saved.extend([*saved, len(saved), unit.sites[site], self._program.number(name)])
        store = target.variables.store or self._store_for(target)
        frames.target, frames.own = id(target), store.address
        # To what called it, the closed generator has returned.
        steps.close()
        thread.call(self._go_on(thread, frames, memory.PAUSED))

    def run_ahead(self, threads: list[Thread], fuel: int, most: int) -> Progress:
        first = next(
            (each for each in threads if each.status == RUNNING and not each.sleeping), None
        )
        if first is None or first.frames is None:
            return Progress(0, 0, False)
        requests = [] if self._runtime.settings.turbo else self._runtime.gate.heard
        stepped, run_rounds = [first], self._heap.export(exports.run_rounds, True)
        try:
            run_rounds(threads, requests, stepped, fuel, min(most, _MOST_ROUNDS_AHEAD))
        except ThreadEndedError:
            # Its own steps must raise that, so the sequencer must come to them.
            assert stepped[0].frames is not None
            stepped[0].status, stepped[0].frames.pending = RUNNING, 1 + memory.STOPPED_ITSELF
        rounds, position, any_running = self._heap.results[:3]
        is_under_way = stepped[0].frames is not None and stepped[0].frames.pending
        return Progress(
            int(rounds), int(position), bool(any_running), stepped[0] if is_under_way else None
        )


def _plain(local: object) -> object:
    """Python counts a loop's passes with an iterator."""
    return float(length_hint(local, _ENDLESS)) if isinstance(local, repeat) else local
