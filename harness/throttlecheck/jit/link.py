"""Joins one run to its program's machine code."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Callable
from itertools import repeat
from operator import length_hint
from typing import Any

from throttlecheck.engine.namespace import stage_names
from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.sequencer import Progress
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import RUNNING, Steps, Thread, ThreadEndedError
from throttlecheck.jit import machine, memory
from throttlecheck.jit.code import Compiled, ProgramCode
from throttlecheck.jit.heap import Heap, start_of, zeros
from throttlecheck.jit.kernels import entries
from throttlecheck.jit.kernels.memos import MEMO_WORDS
from throttlecheck.jit.stores import SavedStack, StoredVariables
from throttlecheck.jit.subset.declarations import fixed_parts
from throttlecheck.jit.subset.operands import OBJECT, POINTER
from throttlecheck.jit.table import Table
from throttlecheck.structs import Struct, address_of, share, shared

_NO_STEPS: Any = iter(())
_SLICE = 2**17
_ENDLESS = 2**62
_MOST_ROUNDS_AHEAD = 2**12


def _hand_over(runtime: Runtime, heap: Heap) -> None:
    """Moves all the state that machine code can reach into buffers, between two steps.

    This happens once in a run, and nothing moves again. From here on Python reads and writes those
    same buffers, and a clone is born in them.
    """
    for part in fixed_parts(runtime):
        if isinstance(part, Struct):
            share(part)
    # A deleted clone's thread can still be on the list.
    for target in {*runtime.targets, *(thread.target for thread in runtime.sequencer.threads)}:
        share(target).variables = StoredVariables.moved(heap, target.sprite, target.variables)
    runtime.layers.drawn.share()
    for original in runtime.targets[: len(runtime.project.sprites)]:
        original.family.members.share()
    runtime.target_type = shared(Target)
    runtime.namespace |= stage_names(runtime.stage.variables)
    run, requests = heap.run, runtime.gate.heard
    run.stage = runtime.stage.variables.buffer  # type: ignore[attr-defined]
    run.requests, run.request_bytes = requests, 0 if runtime.settings.turbo else requests.nbytes


class _RunTable:
    """A run's own objects for a table. To the collector, a pointer is just a very small number."""

    def __init__(self, heap: Heap, table: Table, field: str) -> None:
        self._heap, self._table, self._field = heap, table, field
        self._objects: list[object] = []
        self._words = zeros("d", 0)
        self._unboxed: list[int] = []
        heap.add_root(self)

    def spans(self) -> tuple[int, int]:
        return start_of(self._words), len(self._words)

    def add_objects(self, runtime: Runtime) -> None:
        more = self._table.entries[(known := len(self._objects)) :]
        self._words = self._heap.widen(self._field, "d", known + len(more))
        pointers = memoryview(self._words).cast("B").cast("q")
        for at, (make, kind) in enumerate(more, known):
            self._objects.append(made := make(runtime))
            if kind in (OBJECT, POINTER):
                pointers[at] = id(made) if kind is OBJECT else address_of(made)
            else:
                self._unboxed.append(at)

    def add_values(self) -> None:
        """Boxing them takes machine code, which needs the objects."""
        while self._unboxed:
            at = self._unboxed.pop()
            self._words[at] = self._heap.constant(self._objects[at])


class Link:
    """Machine code never runs a script's Python itself. It returns, and a generator here does. So
    no step is ever on the stack twice, and the sequencer sees a generator like any other."""

    def __init__(self, runtime: Runtime, code: ProgramCode) -> None:
        self._runtime, self.code, self._program = runtime, code, runtime.program
        self._heap = heap = Heap(self._entry_point)
        self._run = heap.run
        self._tables = (
            _RunTable(heap, code.library.table, "library_table"),
            _RunTable(heap, code.table, "program_table"),
        )
        self._tables[0].add_objects(runtime)
        heap.bind(self._bound)
        _hand_over(runtime, heap)
        self._step = self._bound(entries.step)
        self._spare, self._used = self._new_stack(), list[SavedStack]()
        self._version = 0
        self.counts = zeros("q", 0)
        """How often each segment has run here."""
        self.fallbacks: Counter[str] = Counter()
        self.linked: dict[str, Compiled] = {}
        """The functions that the run uses."""

    def _new_stack(self) -> SavedStack:
        return shared(SavedStack)(self._heap)

    def _bound(self, kernel: Any, optimises: bool = False) -> Any:
        address = self.code.entry_point(self._runtime, kernel, optimises)
        return machine.builtin(address, self._run.address, self)

    def _entry_point(self, kernel: Any, optimises: bool) -> Any:
        """One that few runs need, and that may be compiled only now. Machine code may be on the
        stack, so this only adds to what that can be using."""
        bound = self._bound(kernel, optimises)
        self._fill(self._tables[0])
        return bound

    def _fill(self, table: _RunTable) -> None:
        table.add_objects(self._runtime)
        table.add_values()
        self._heap.widen_memos(8 * self.code.library.memos * MEMO_WORDS)

    @property
    def is_behind(self) -> bool:
        """Another run may have had more compiled."""
        return self._version != self.code.version

    def catch_up(self) -> None:
        """Puts what has been compiled in the place of its Python."""
        runtime, heap, program = self._runtime, self._heap, self._program
        # Another thread may be compiling. The tables and counts below only grow, and do so before a
        # function is listed. So if the list is read first, they cover all that is on it.
        self._version, compiled = self.code.version, self.code.compiled.copy()
        for table in self._tables:
            self._fill(table)
        self.counts = heap.widen("counts", "q", len(program.segments))
        runtime.ran += [0] * (len(self.counts) - len(runtime.ran))
        functions = heap.widen("functions", "q", len(program.names))
        for number in range(self._run.function_count, len(functions)):
            functions[number] = self.code.fallback
        self._run.function_count = len(functions)
        for name, found in compiled.items():
            if found and self.linked.get(name) is not found:
                functions[number := program.number(name)], self.linked[name] = found.address, found
                runtime.namespace[name] = self._starter(name, number)
        runtime.sequencer.slice = _SLICE
        if runtime.sequencer.steps_every_thread:
            runtime.sequencer.resume_in_turn = self._resume_in_turn

    def _starter(self, name: str, number: int) -> Callable[..., Any]:
        """What Python calls in the place of that function."""
        routine, run = self._program.routines[name], self._run
        is_generator = routine.function.is_generator

        def start(target: Any, thread: Thread, *given: object) -> Any:
            # Most calls end at once, and so leave the spare stack empty for the next.
            stack, own = self._spare, target.variables.address
            try:
                why = self._step(
                    stack.address, thread, thread.fuel, target.address, own, number, *given
                )
            except BaseException:
                stack.length = 0
                raise
            finally:
                thread.fuel = run.fuel + run.reserve
            if not why:
                return _NO_STEPS if is_generator else None
            self._spare = self._used.pop() if self._used else self._new_stack()
            steps = self._go_on(thread, stack, why)
            # A function that cannot yield can still pause, or fall back.
            return steps if is_generator else next(steps, None)

        def script(target: Target, thread: Thread) -> Steps:
            yield from start(target, thread)

        return script if routine.is_script else start

    def _go_on(self, thread: Thread, stack: SavedStack, why: int) -> Steps:
        """Does what machine code has stopped for and resumes it, until the function ends."""
        heap, run, step = self._heap, self._run, self._step
        frames, target = stack.address, thread.target.address
        own = thread.target.variables.address  # type: ignore[attr-defined]
        while why:
            if why == memory.WAITS:
                yield from heap.unbox(run.passed[0], "and let go")
            elif why == memory.FALLS_BACK:
                yield from self._fall_back(thread)
            elif why == memory.STOPPED_ITSELF:
                raise ThreadEndedError
            elif run.allowance < 0:
                heap.collect_if_due()
            if why == memory.YIELDED:
                thread.stack = stack
                yield
                thread.stack = None
                if stack.pending is not None:
                    why, stack.pending, thread.fuel = stack.pending, None, run.fuel + run.reserve
                    continue
            try:
                why = step(frames, thread, thread.fuel, target, own)
            finally:
                thread.fuel = run.fuel + run.reserve
        self._used.append(stack)

    def _fall_back(self, thread: Thread) -> Any:
        """Calls a function in Python. Returns what to yield, so that the thread runs its steps."""
        name, passed = self._program.names[self._run.callee], self._run.pointer("passed")
        self.fallbacks[name] += 1
        given = self._heap.unbox_all([], passed, self._program.arity(name))
        steps = self._runtime.function(name)(thread.target, thread, *given)
        return (steps,) if hasattr(steps, "__next__") else ()

    def take_over(self, thread: Thread) -> None:
        """Goes on in machine code from where a function has yielded in Python: the generator's line
        gives the site, and its locals become a saved frame."""
        steps: Any = thread.steps
        while steps is not None and getattr(steps, "gi_yieldfrom", None):
            steps = steps.gi_yieldfrom
        frame = getattr(steps, "gi_frame", None)
        name = frame.f_code.co_name if frame and steps.gi_suspended else ""
        if frame is None or name not in self.linked:
            return
        site = self._program.routines[name].source.site_on(frame.f_lineno)
        if site is None:
            return
        known, compiled, stack = frame.f_locals, self.linked[name], self._new_stack()
        saved = [_plain(known.get(each, 0.0)) for each in reversed(compiled.saved)]
        header = len(saved), compiled.sites[site], self._program.number(name)
        stack.fill(self._heap, [*saved, *header])
        # To what called it, the closed generator has returned.
        steps.close()
        thread.call(self._go_on(thread, stack, memory.PAUSED))

    def _resume_in_turn(self, threads: list[Thread], fuel: int, most: int) -> Progress:
        stacks: list[Any] = [thread.stack for thread in threads]
        addresses, run = array("q", [each.address for each in stacks]), self._run
        resume = self._heap.entry_point(entries.resume_in_turn, True)
        try:
            why = resume(addresses, fuel, min(most, _MOST_ROUNDS_AHEAD))
        except ThreadEndedError:
            # Its own steps must raise that, so the sequencer must come to them.
            why, threads[run.turn].status = memory.STOPPED_ITSELF, RUNNING
        if (turn := run.turn) == len(threads):
            return Progress(run.rounds, None)
        stacks[turn].pending = why
        return Progress(run.rounds, threads[turn])


def _plain(local: object) -> object:
    """Python counts a loop's passes with an iterator."""
    return float(length_hint(local, _ENDLESS)) if isinstance(local, repeat) else local
