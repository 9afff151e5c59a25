"""A project's compiled functions, which its runs share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from throttlecheck.compiler import ir
from throttlecheck.compiler.program import room_to_nest
from throttlecheck.engine.runtime import Runtime
from throttlecheck.jit.functions import FunctionWriter
from throttlecheck.jit.kernels import exports, threads
from throttlecheck.jit.library import LOCK, Library, Table, flavour_of, linked
from throttlecheck.jit.machine import MachineCode
from throttlecheck.jit.subset.operands import UnsupportedError
from throttlecheck.system.garbage import collecting_rarely

_LIBRARIES: defaultdict[Hashable, Library] = defaultdict(Library)
_ALWAYS_NEEDED = exports.step, exports.box, exports.unbox, exports.box_all, exports.unbox_all


class Unit(NamedTuple):
    address: int
    quick: Collection[int]
    """The segments that are optimised."""
    saved: list[str]
    sites: dict[int, int]
    places: set[ir.Place]


class Units:
    def __init__(self, library: Library) -> None:
        self.library, self.table = library, Table()
        self.compiled: dict[str, Unit | None] = {}
        """None for a function that stays in Python."""
        self.detour = 0
        self.batches: list[MachineCode] = []

    @staticmethod
    def of(runtime: Runtime) -> Units:
        flavour, kept = flavour_of(runtime), runtime.program.units
        return kept.get(flavour) or kept.setdefault(flavour, Units(_LIBRARIES[flavour]))

    def can_improve(self, name: str, optimises: bool) -> bool:
        """A function is optimised again when other parts of it become hot."""
        return name not in self.compiled or (optimises and self.compiled[name] is not None)

    def quick_segments(self, name: str) -> Collection[int]:
        return unit.quick if (unit := self.compiled.get(name)) else ()

    @contextmanager
    def _compiling(self, runtime: Runtime) -> Iterator[None]:
        with LOCK, room_to_nest(), collecting_rarely():
            outer, self.library.sample = self.library.sample, runtime
            try:
                yield
            finally:
                self.library.sample = outer

    def entrance(self, runtime: Runtime, function: Any, optimises: bool) -> int:
        with self._compiling(runtime):
            name = self.library.entrance(function)
            return self.library.compile([name] * optimises, [name])[name]

    def compile(self, runtime: Runtime, names: Collection[str], optimises: bool) -> None:
        program, library = runtime.program, self.library
        with self._compiling(runtime):
            written = {}
            quick = {name: program.worth.optimising(name) if optimises else set() for name in names}
            for name in names:
                program.number(name)
                with suppress(UnsupportedError):
                    given = library, self.table, program.routines[name], program.number, quick[name]
                    written[name] = FunctionWriter(*given).written()
            detour = library.stand_in(threads.detour)
            text = "".join(each.text for each in written.values())
            needed = detour, *map(library.entrance, _ALWAYS_NEEDED)
            addresses = library.addresses_for(text, optimises, needed)
            self.detour = addresses[detour]
            self.batches.append(code := MachineCode(linked(text, addresses), optimises))
            for name in names:
                found = written.get(name)
                self.compiled[name] = found and Unit(code.address_of(name), quick[name], *found[1:])
