"""A project's scripts, compiled as they are first needed and shared by all of its runs."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from types import CodeType
from typing import TYPE_CHECKING, Any

from throttlecheck import limits
from throttlecheck.compiler import ir
from throttlecheck.compiler.emit import emit
from throttlecheck.compiler.lower import Lowering
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.compiler.procedures import Procedure, Procedures
from throttlecheck.compiler.reporters import messages_by_name
from throttlecheck.compiler.sharing import shared_reporters
from throttlecheck.compiler.stepped import STEPPED_OPS, WATCHED_OPS
from throttlecheck.compiler.tune import tune
from throttlecheck.project.model import Block, Project, Sprite
from throttlecheck.system.garbage import collecting_rarely
from throttlecheck.values import Value, upper

if TYPE_CHECKING:
    from throttlecheck.jit.units import Units

_FRAMES_PER_LEVEL = 12


@dataclass(frozen=True, eq=False)
class Script:
    """Its function takes a target and a thread, and returns the thread's steps."""

    sprite: Sprite
    hat: Block
    name: str
    restarts: bool
    is_edge_triggered: bool

    @property
    def test_name(self) -> str:
        return f"{self.name}_test"


class Program:
    lowering_type: type[Lowering] = Lowering

    def __init__(
        self, project: Project, watched: bool = False, counts: bool = False, stepped: bool = False
    ) -> None:
        """A `watched` run has listeners, which can write a variable between any two blocks.

        Without `counts`, a run notes only which blocks ran, which is quicker than how often.
        A `stepped` one is on Whisker's clock.
        """
        self.project = project
        self.counts = counts
        self.ops = OPS | (WATCHED_OPS if watched else {}) | (STEPPED_OPS if stepped else {})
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
        self.procedures = cache(Procedures)
        self.shared_reporters = cache(shared_reporters)
        self._compiled: dict[str, CodeType] = {}
        self.lowered: dict[str, ir.Function] = {}
        """The custom blocks that have been called, before tuning."""
        self.sizes: dict[str, int] = {}
        self.units: Units | None = None
        """Those that have been turned into machine code."""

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
        return f"procedure{self.project.sprites.index(sprite)}_{procedure.number}"

    def new_segment(self, sprite: Sprite, blocks: list[str]) -> int:
        self.segments.append((sprite.name, blocks))
        return len(self.segments) - 1

    def load(self, script: Script, namespace: dict[str, Any]) -> None:
        """Defines the script in `namespace`. Its custom blocks compile when first called."""

        def define(name: str, procedure: Procedure | None) -> None:
            if name not in self._compiled:
                with collecting_rarely():
                    source = self._source(script, name, procedure)
                    self._compiled[name] = compile(source, f"<{name}>", "exec")
            exec(self._compiled[name], namespace)
            namespace["ran"] += [0] * (len(self.segments) - len(namespace["ran"]))

        def first_call(name: str, procedure: Procedure, *arguments: object) -> object:
            define(name, procedure)
            namespace["defined"] += 1
            namespace["heat"].add(0)
            return namespace[name](*arguments)

        for name, procedure in self._parts(script):
            if procedure is None:
                define(name, None)
            elif name not in namespace:
                namespace[name] = partial(first_call, name, procedure)

    def source(self, script: Script) -> str:
        """The generated Python, for reading."""
        return "\n".join(self._source(script, *part) for part in self._parts(script))

    def _parts(self, script: Script) -> Iterator[tuple[str, Procedure | None]]:
        yield script.name, None
        sprite = script.sprite
        for procedure in self.procedures(sprite).reached_from(sprite.walk(script.hat.next)):
            yield self.procedure_name(sprite, procedure), procedure

    def _source(self, script: Script, name: str, procedure: Procedure | None) -> str:
        with room_to_nest():
            return "\n".join(map(emit, self._lower(script, name, procedure)))

    def _lower(
        self, script: Script, name: str, procedure: Procedure | None
    ) -> Iterator[ir.Function]:
        lowering = self.lowering_type(self, script.sprite, procedure)
        if procedure:
            function = lowering.procedure(name, procedure)
            self.lowered.setdefault(name, function)
            self.sizes[name] = sum(not block.shadow for block in procedure.blocks)
            yield tune(function) if self.is_plain else function
            return
        yield lowering.script(name, script.hat)
        if script.is_edge_triggered:
            yield lowering.hat_test(script.test_name, script.hat)


@contextmanager
def room_to_nest() -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + limits.NESTING * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)
