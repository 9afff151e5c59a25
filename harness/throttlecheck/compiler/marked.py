"""A program that tells `watch`, a name in its namespace, about each pass of each loop."""

from collections.abc import Iterator

from throttlecheck.compiler import ir
from throttlecheck.compiler.ir import Body, Const, Do, Statement, operation
from throttlecheck.compiler.lower import Lowering
from throttlecheck.compiler.opcodes import OPS
from throttlecheck.compiler.procedures import Procedure
from throttlecheck.compiler.program import Program
from throttlecheck.project.model import Block


class _MarkingLowering(Lowering):
    _enclosing: tuple[Block, ...] = ()

    def _tell(self, event: str, block: Block) -> Body:
        if self._procedure and self._procedure.warp:
            return ()
        return (Do(operation(f"watch.{event}(thread, {{0}})", Const(block.id))),)

    def script(self, name: str, hat: Block) -> ir.Function:
        function = super().script(name, hat)
        return function._replace(body=(*self._tell("passing", hat), *function.body))

    def procedure(self, name: str, procedure: Procedure) -> ir.Function:
        function = super().procedure(name, procedure)
        mark = self._tell("passing", procedure.definition) if procedure.is_recursive else ()
        return function._replace(body=(*mark, *function.body))

    def _branch(self, block: Block, name: str = "SUBSTACK") -> Body:
        mark = self._tell("passing", block) if OPS[block.opcode].loops else ()
        return (*mark, *super()._branch(block, name))

    def _loop(self, block: Block) -> Iterator[Statement]:
        self._enclosing += (block,)
        yield from super()._loop(block)
        self._enclosing = self._enclosing[:-1]
        yield from self._tell("left", block)

    def _stop(self, block: Block) -> Iterator[Statement]:
        # In a custom block this returns, so the thread lives on outside these loops.
        if self._sprite.constant(block, "STOP_OPTION") == "this script":
            for loop in self._enclosing:
                yield from self._tell("left", loop)
        yield from super()._stop(block)


class MarkedProgram(Program):
    lowering_type = _MarkingLowering
