"""A program's compiled functions, which its runs share, in any thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from throttlecheck.compiler.program import COMPILING, room_to_nest
from throttlecheck.engine.runtime import Runtime
from throttlecheck.jit import dump
from throttlecheck.jit.functions import FunctionWriter, Written
from throttlecheck.jit.kernels import entries, threads
from throttlecheck.jit.library import Library
from throttlecheck.jit.library_cache import LibraryCache
from throttlecheck.jit.machine import MachineCode
from throttlecheck.jit.subset.declarations import specialisation_of
from throttlecheck.jit.subset.operands import UnsupportedError
from throttlecheck.jit.table import Table
from throttlecheck.jit.worth import Worth
from throttlecheck.system.garbage import collecting_rarely

_LIBRARIES = LibraryCache()
_ALWAYS_NEEDED = entries.step, entries.box, entries.unbox, entries.box_all, entries.unbox_all


class Compiled(NamedTuple):
    address: int
    quick: Collection[int]
    """The segments that are optimised."""
    saved: list[str]
    sites: dict[int, int]


def _uninterrupted(work: Callable[[], None]) -> None:
    """Ctrl-C or a limit can raise between any two lines. In llvmlite that could free a module
    twice, and here it could leave a library half changed. Neither is raised in a thread of our
    own, so that does the work, and finishes it even if the caller stops waiting."""
    done, errors = threading.Lock(), list[BaseException]()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)
        finally:
            done.release()

    done.acquire()
    try:
        threading.Thread(target=run, name="throttlecheck compiler", daemon=False).start()
    except RuntimeError:
        # The system has no more threads, or the interpreter has begun to exit.
        run()
    # Not `join`: if that is interrupted, the interpreter no longer waits for the thread at exit.
    done.acquire()
    if errors:
        raise errors.pop()


class ProgramCode:
    """For one specialisation. A function is listed only once all that it needs is in place."""

    def __init__(self, library: Library, worth: Worth) -> None:
        self.library, self.table, self._worth = library, Table(), worth
        self.compiled: dict[str, Compiled | None] = {}
        """None for a function that stays in Python."""
        self.fallback = 0
        """The address that stands for any function that is not compiled."""
        self.batches: list[MachineCode] = []
        self.version = 0
        """Goes up when `compiled` has changed."""

    @staticmethod
    def of(runtime: Runtime, worth: Worth) -> ProgramCode:
        if (key := specialisation_of(runtime)) not in worth.codes:
            with COMPILING:
                worth.codes.setdefault(key, ProgramCode(_LIBRARIES[key], worth))
        return worth.codes[key]

    def can_improve(self, name: str, optimises: bool) -> bool:
        """A function is optimised again when other parts of it become hot."""
        return name not in self.compiled or (optimises and self.compiled[name] is not None)

    def quick_segments(self, name: str) -> Collection[int]:
        return found.quick if (found := self.compiled.get(name)) else ()

    def _compiling(self, runtime: Runtime, work: Callable[[], None]) -> None:
        def locked() -> None:
            with COMPILING, room_to_nest(), collecting_rarely():
                self.library.sample = runtime
                try:
                    work()
                finally:
                    self.library.sample = None
                _LIBRARIES.save(self.library)

        _uninterrupted(locked)

    def entry_point(self, runtime: Runtime, kernel: Any, optimises: bool) -> int:
        library = self.library

        def compile_it() -> None:
            name = library.entry_point(kernel)
            library.compile([name] * optimises, [name] * (not optimises))
            library.entry_points[kernel, optimises] = library.address_of(name)

        if (kernel, optimises) not in library.entry_points:
            self._compiling(runtime, compile_it)
        return library.entry_points[kernel, optimises]

    def compile(self, runtime: Runtime, names: Collection[str], optimises: bool) -> None:
        self._compiling(runtime, lambda: self._compile(runtime, names, optimises))

    def _compile(self, runtime: Runtime, names: Collection[str], optimises: bool) -> None:
        program, library = runtime.program, self.library
        # Another thread may have got there first.
        names = [each for each in names if self.can_improve(each, optimises)]
        quick = {name: self._worth.optimising(name) if optimises else set() for name in names}
        written: dict[str, Written] = {}
        for name in names:
            program.number(name)
            given = library, self.table, program.routines[name], program.number, quick[name]
            try:
                written[name] = FunctionWriter(*given).written()
            except UnsupportedError as error:
                dump.note(f"{program.describe(name)} stays in Python: {error}")
        fallback = library.like_a_script(threads.fall_back)
        needed = {kernel: library.entry_point(kernel) for kernel in _ALWAYS_NEEDED}
        text = "".join(each.text for each in written.values())
        code, file = library.linked(text, optimises, (fallback, *needed.values()))
        for kernel, name in needed.items():
            library.entry_points[kernel, False] = library.address_of(name)
        self.fallback = library.address_of(fallback)
        self.batches.append(code)
        self.compiled |= dict.fromkeys(set(names) - written.keys())
        for name, (_, saved, sites, left_to_python) in written.items():
            self.compiled[name] = Compiled(code.address_of(name), quick[name], saved, sites)
            title = program.describe(name)
            dump.note(f"{title} is {'optimised' if optimises else 'compiled'}, in {file}")
            for template, reason in left_to_python.items():
                dump.note(f"{title} calls Python for `{template}`: {reason}")
        self.version += 1
