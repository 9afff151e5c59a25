"""A project's compiled blocks, which its runs share, and each run's link to them."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from operator import length_hint
from types import CodeType
from typing import Any

from throttlecheck.compiler.emit import emit
from throttlecheck.compiler.program import Program, room_to_nest
from throttlecheck.engine.target import Target
from throttlecheck.engine.thread import RETURNED, Steps, Thread
from throttlecheck.jit.machine import Machine, support
from throttlecheck.jit.statements import Compiled, Statements
from throttlecheck.jit.writer import Objects, UnsupportedError

_MOST_UNITS = 2**13
_MOST_BLOCKS_TO_OPTIMISE = 100
"""Past that, optimising takes longer than it saves in most runs."""
_ENDLESS = 2**62


class Units:
    def __init__(self, program: Program) -> None:
        self._program, self._machine = program, cache(Machine)
        self.objects = Objects()
        self.makers: list[CodeType] = []
        """Each makes one of the objects, in a run's namespace."""
        self._numbers: dict[str, int] = {}
        self.compiled: dict[str, tuple[int, Compiled] | None] = {}
        """With its address. None for a block that stays in Python."""

    def number(self, name: str) -> int:
        if self._numbers.setdefault(name, len(self._numbers)) >= _MOST_UNITS:
            raise UnsupportedError
        return self._numbers[name]

    def compile(self, name: str) -> tuple[int, Compiled] | None:
        if name not in self.compiled:
            try:
                with room_to_nest():
                    source = emit(self._program.lowered[name])
                    found = Statements(
                        source, self.number(name), self.number, self.objects
                    ).compiled()
            except UnsupportedError:
                self.compiled[name] = None
            else:
                machine = self._machine(self._program.sizes[name] <= _MOST_BLOCKS_TO_OPTIMISE)
                find = machine.add(support().prefixed(support().header + found.text))
                self.compiled[name] = find(f"unit{self.number(name)}"), found._replace(text="")
            sources = self.objects.sources[len(self.makers) :]
            self.makers += (
                _NONE if each == "None" else compile(each, "<jit>", "eval") for each in sources
            )
        return self.compiled[name]


_NONE = compile("None", "<jit>", "eval")


def _continued(steps: Steps, signal: object) -> Steps:
    yield signal
    yield from steps


def begin(steps: Steps) -> Steps | None:
    """Runs steps as far as they go without giving way. Returns what is left of them."""
    signal = next(steps, RETURNED)
    return None if signal is RETURNED else _continued(steps, signal)


class Link:
    def __init__(self, units: Units, namespace: dict[str, Any]) -> None:
        self._units, self._namespace = units, namespace
        self._addresses = (ctypes.c_void_p * _MOST_UNITS)()
        # Machine code points into this list, so it never changes its length.
        self._objects: list[object] = [None] * Objects.MOST
        self._objects[1:3] = ctypes.addressof(self._addresses), namespace
        self._made = 0
        self.run = support().entrance(self._objects)
        self.nesting = 0
        """How often machine code is on the stack now, with Python in between."""
        namespace["begin"] = begin

    def add(self, name: str) -> Compiled | None:
        if (found := self._units.compile(name)) is None:
            return None
        for maker in self._units.makers[self._made :]:
            self._objects[Objects.FIRST + self._made] = eval(maker, self._namespace)
            self._made += 1
        self._addresses[self._units.number(name)] = found[0]
        return found[1]

    def start(self, name: str, site: int, values: Iterable[object]) -> tuple[object, ...]:
        """A frame. Python counts a recursion's depth and a loop's passes in objects of its own."""

        def plain(value: object) -> object:
            if isinstance(value, repeat):
                return float(length_hint(value, _ENDLESS))
            return float(value) if type(value) is int else value

        return float(self._units.number(name)), float(site), *map(plain, values)

    def _enter(self, target: Target, thread: Thread, frame: tuple[object, ...]) -> list[Any] | None:
        self.nesting += 1
        try:
            suspended: list[Any] | None = self.run(target, thread, *frame)
        finally:
            self.nesting -= 1
        return suspended

    def steps(self, target: Target, thread: Thread, frame: tuple[object, ...]) -> Steps:
        frames = [frame]
        while frames:
            if suspended := self._enter(target, thread, frames.pop()):
                frames += suspended[:0:-1]
                yield suspended[0]
