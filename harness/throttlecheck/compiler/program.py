"""A project's scripts, compiled as they are first needed and shared by all of its runs."""

import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from types import CodeType
from typing import Any, NamedTuple

from throttlecheck import limits
from throttlecheck.compiler import ir
from throttlecheck.compiler.emit import Source, emit
from throttlecheck.compiler.lower import Lowering, parameters_of
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.compiler.prices import PRICED_OPS, Prices
from throttlecheck.compiler.procedures import Procedure, Procedures
from throttlecheck.compiler.reporters import messages_by_name
from throttlecheck.compiler.sharing import shared_reporters
from throttlecheck.compiler.stepped import STEPPED_OPS, WATCHED_OPS
from throttlecheck.compiler.tune import tune
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.system.garbage import collecting_rarely
from throttlecheck.values import Value, upper

_FRAMES_PER_LEVEL = 12
COMPILING = threading.RLock()
"""Held while any thread adds to a program, or to its machine code. One lock serves them all, since
compiling also changes the process's limit on recursion."""


@dataclass(frozen=True, eq=False)
class Script:
    """Its function takes a target and a thread, and returns the thread's steps."""

    sprite: Sprite
    hat: Block
    name: str
    restarts: bool
    is_edge_triggered: bool

    @property
    def key(self) -> tuple[str, str]:
        return self.sprite.name, self.hat.id

    @property
    def test_name(self) -> str:
        return f"{self.name}_test"


class Routine(NamedTuple):
    """A script, a custom block, or a helper of either."""

    function: ir.Function
    """Before tuning."""
    segments: range
    sprite: Sprite
    source: Source
    callees: set[str]
    is_script: bool


class Program:
    lowering_type: type[Lowering] = Lowering

    def __init__(
        self,
        project: Project,
        watched: bool = False,
        stepped: bool = False,
        prices: Prices | None = None,
    ) -> None:
        """A `watched` run has listeners, which can write a variable between any two blocks.
        A `stepped` one is on Whisker's clock. With `prices`, its blocks pay for themselves.
        """
        self.project, self.prices = project, prices
        self.ops = OPS | (WATCHED_OPS if watched else {}) | (STEPPED_OPS if stepped else {})
        self.ops |= PRICED_OPS if prices else {}
        self.waits_in_reporters = "translate_getTranslate" in project.opcodes
        self.is_plain = not (watched or self.waits_in_reporters)
        """Nothing but its own blocks can change a variable between two of them."""
        self.scripts: list[Script] = []
        self.hats = {sprite: self._index_hats(sprite) for sprite in project.sprites}
        """Each sprite's scripts by hat opcode and option."""
        self.hat_keys = {key for hats in self.hats.values() for key in hats}
        self.edge_hats = [
            opcode for opcode, hat in HATS.items() if hat.test and (opcode, None) in self.hat_keys
        ]
        self.messages_by_name = messages_by_name(project)
        self.segments: list[tuple[str, list[str]]] = []
        """Runs of blocks that always execute together: the sprite's name and the block ids."""
        self.quiet: set[int] = set()
        """The segments that only test, and so can change nothing."""
        self.settling: set[int] = set()
        """Those, and the ones whose only effects are on poses, looks, layers and variables."""
        self.procedures = cache(Procedures)
        self.shared_reporters = cache(shared_reporters)
        self.routines: dict[str, Routine] = {}
        """The functions that have been needed so far, by name."""
        self.names = [""]
        """Of the functions, by number. None has the number 0."""
        self._numbers: dict[str, int] = {}
        self._helper_numbers = itertools.count()
        self._compiled: dict[Source, CodeType] = {}
        self._named: dict[str, Script | Procedure] = {each.name: each for each in self.scripts}
        self.machine_code: Any = None
        """What `jit/` keeps for all of the program's runs."""

    def _index_hats(self, sprite: Sprite) -> dict[tuple[str, Value], list[Script]]:
        hats: dict[tuple[str, Value], list[Script]] = {}
        for block in sprite.scripts:
            if hat := HATS.get(block.opcode):
                name = f"script{len(self.scripts)}"
                self.scripts.append(Script(sprite, block, name, hat.restarts, bool(hat.test)))
                option = sprite.constant(block, hat.option) if hat.option else None
                key = block.opcode, upper(option) if isinstance(option, str) else option
                hats.setdefault(key, []).append(self.scripts[-1])
        return hats

    def procedure_name(self, sprite: Sprite, procedure: Procedure) -> str:
        name = f"procedure{self.project.sprites.index(sprite)}_{procedure.number}"
        self._named[name] = procedure
        return name

    def new_segment(self, sprite: Sprite, blocks: list[str]) -> int:
        self.segments.append((sprite.name, blocks))
        return len(self.segments) - 1

    def new_helper_name(self) -> str:
        return f"again{next(self._helper_numbers)}"

    def number(self, name: str) -> int:
        """Only a thread that holds `COMPILING` may ask for a new one."""
        if name not in self._numbers:
            self.names.append(name)
            self._numbers[name] = len(self.names) - 1
        return self._numbers[name]

    def describe(self, name: str) -> str:
        """Where a function comes from, for a developer."""
        owner, sprite = self._named.get(name), self.routines[name].sprite.name
        if isinstance(owner, Procedure):
            return f"{name} ({sprite}, define {owner.signature.code})"
        return f"{name} ({sprite}, {owner.hat.opcode if owner else 'the inputs of a wait'})"

    def arity(self, name: str) -> int:
        """After `target` and `thread`."""
        procedure = self._named.get(name)
        if isinstance(procedure, Procedure):
            return len(parameters_of(procedure))
        return len(self.routines[name].function.parameters)

    def define(self, name: str, namespace: dict[str, Any], tell: Callable[[str], None]) -> None:
        """Puts a function in `namespace`, and tells its name. Callees compile when first called."""

        def first_call(callee: str, *arguments: object) -> object:
            self.define(callee, namespace, tell)
            return namespace[callee](*arguments)

        routine = self._routine(name)
        if routine.source not in self._compiled:
            with COMPILING, collecting_rarely():
                self._compiled[routine.source] = compile(routine.source.text, f"<{name}>", "exec")
        defined: dict[str, Any] = {}
        exec(self._compiled[routine.source], namespace, defined)
        for callee in routine.callees:
            namespace.setdefault(callee, partial(first_call, callee))
        # What is there already may be machine code.
        new = {
            key: each
            for key, each in defined.items()
            if isinstance(namespace.get(key), partial | None)
        }
        namespace |= new
        namespace["ran"] += [0] * (len(self.segments) - len(namespace["ran"]))
        for each in filter(self.routines.__contains__, new):
            tell(each)

    def source(self, script: Script) -> str:
        """The generated Python, for reading."""
        sprite = script.sprite
        reached = self.procedures(sprite).reached_from(sprite.walk(script.hat.next))
        names = script.name, *(self.procedure_name(sprite, each) for each in reached)
        return "\n".join(self._routine(name).source.text for name in names)

    def _routine(self, name: str) -> Routine:
        if name not in self.routines:
            with COMPILING, room_to_nest(), collecting_rarely():
                # Another thread may have got there first.
                if name not in self.routines:
                    self._lower(name)
        return self.routines[name]

    def _lower(self, name: str) -> None:
        owner, first = self._named[name], len(self.segments)
        procedure = owner if isinstance(owner, Procedure) else None
        lowering = self.lowering_type(self, owner.sprite, procedure)
        if isinstance(owner, Procedure):
            function = lowering.procedure(name, owner)
            written = [tune(function) if self.is_plain else function]
        else:
            written = [function := lowering.script(name, owner.hat)]
            if owner.is_edge_triggered:
                written.append(lowering.hat_test(owner.test_name, owner.hat))
        shared = owner.sprite, emit(*written, *lowering.helpers), lowering.callees
        for helper in lowering.helpers:
            self.routines[helper.name] = Routine(helper, range(0), *shared, is_script=False)
        segments = range(first, len(self.segments))
        self.routines[name] = Routine(function, segments, *shared, is_script=procedure is None)


@contextmanager
def room_to_nest() -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + limits.NESTING * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)
