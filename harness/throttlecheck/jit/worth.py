"""What compiling a function costs and saves, in nanoseconds of a usual machine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from throttlecheck.compiler.program import COMPILING, Program
from throttlecheck.engine.runtime import Runtime
from throttlecheck.project.model import Block, Field
from throttlecheck.project.scope import find

if TYPE_CHECKING:
    from throttlecheck.jit.code import ProgramCode

FOR_A_BATCH, TO_OPTIMISE_RULES = 10e6, 15e6
_TO_START = 45e6
"""Once in a process: loading LLVM, and the runtime functions from the cache."""
_SHORT_FUNCTION = 40e6
FALLBACK = 1500
"""A call from machine code of a function that is still in Python."""
_DOUBT = 3
"""A project's later runs save less than they seem to: they share answers, and many stop early."""

_TO_COMPILE, _TO_OPTIMISE = 70e3, 350e3
"""A block."""
_BLOCKS_FOR_A_FUNCTION, _LONGEST_FUNCTION = 20, 20_000
_SAVED_BY_OPTIMISING = 2.5
_SHARE = 0.01
"""A segment that runs less often than this, against the hottest, is not worth optimising."""
_STEP, _STEP_AHEAD, _MANY_ROUNDS = -250, 100, 8
"""What a segment of a script saves if Python steps it, and if a frame has so many rounds that
machine code runs most of them."""
_COLOR_QUESTIONS = "sensing_touchingcolor", "sensing_coloristouchingcolor"
_SAVED = {
    **dict.fromkeys(("operator_", "data_", "control_if", "control_repeat", "argument_"), 45),
    **dict.fromkeys(("procedures_call", "motion_xposition", "motion_yposition"), 100),
    **dict.fromkeys(("operator_random", "operator_mathop", "data_itemnumoflist"), 200),
    **dict.fromkeys(("pen_", "motion_turn", "motion_pointin", "sensing_of"), 300),
    **dict.fromkeys(("looks_switchcos", "looks_nextcos", "looks_set", "looks_change"), 400),
    **dict.fromkeys(("motion_gotoxy", "motion_set", "motion_change", "motion_move"), 600),
    **dict.fromkeys(("motion_ifonedgebounce", "sensing_touchingobject"), 500),
    **dict.fromkeys(_COLOR_QUESTIONS, 200),
}
"""By a block's plain machine code, for the longest prefix of its opcode."""
_SAVED_WITH_PIXELS = {"sensing_touchingobject": 2000, **dict.fromkeys(_COLOR_QUESTIONS, 4000)}
_SAVED_IF_NEW = {"sensing_touchingobject": 4000, **dict.fromkeys(_COLOR_QUESTIONS, 40_000)}
_LOST_IN_PYTHON = -60
_AFTER_HANDOVER = 2
"""Python takes about so many times as long over a block once the run's state is in buffers."""
_SEARCHES, _SAVED_FOR_AN_ITEM = ("data_itemnumoflist", "data_listcontainsitem"), 50


class _Size(NamedTuple):
    blocks: int
    saved: int
    saved_with_pixels: int
    saved_if_new: int
    """Besides, if its questions have no answers yet."""
    searches: list[Block]


class Worth:
    """Of one program's functions."""

    unpaid: ClassVar[float] = _TO_START
    """What the process's runs have yet to lose before starting is worth it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._sprites = {sprite.name: sprite for sprite in program.project.sprites}
        self._sizes: dict[int, _Size] = {}
        self._saved_by: dict[str, int] = {}
        self.runs = 0
        self._often: defaultdict[str, set[int]] = defaultdict(set)
        self.so_far: defaultdict[tuple[str, bool], float] = defaultdict(float)
        """By function and tier, what compiling would have saved in all of the runs until now."""
        self.codes: dict[Hashable, ProgramCode] = {}
        """What has been compiled, for each specialisation."""

    @staticmethod
    def of(program: Program) -> Worth:
        if program.machine_code is None:
            with COMPILING:
                program.machine_code = program.machine_code or Worth(program)
        found: Worth = program.machine_code
        return found

    def _saving_of(self, opcode: str) -> int:
        if opcode not in self._saved_by:
            prefix = max(filter(opcode.startswith, _SAVED), key=len, default="")
            self._saved_by[opcode] = _SAVED.get(prefix, _LOST_IN_PYTHON)
        return self._saved_by[opcode]

    def _size(self, segment: int) -> _Size:
        if segment not in self._sizes:
            name, ids = self._program.segments[segment]
            sprite = self._sprites[name]
            stacked = [sprite.blocks[each] for each in ids]
            inputs = chain.from_iterable(each.inputs.items() for each in stacked)
            held = (sprite.walk(first) for key, first in inputs if not key.startswith("SUBSTACK"))
            blocks = [each for each in chain(stacked, *held) if not each.shadow]
            saved = sum(self._saving_of(each.opcode) for each in blocks)
            with_pixels = sum(_SAVED_WITH_PIXELS.get(each.opcode, 0) for each in blocks)
            if_new = sum(_SAVED_IF_NEW.get(each.opcode, 0) for each in blocks)
            searches = [each for each in blocks if each.opcode in _SEARCHES]
            self._sizes[segment] = _Size(len(blocks), saved, with_pixels, if_new, searches)
        return self._sizes[segment]

    def _saved(self, segment: int, runtime: Runtime) -> float:
        _, usual, with_pixels, if_new, searches = self._size(segment)
        saved = float(usual * _AFTER_HANDOVER if usual > 0 and runtime.stage.unshared else usual)
        if with_pixels and runtime.sensing.reads_pixels:
            saved += with_pixels + if_new * runtime.sensing.share_of_new_answers()
        sprites, sprite = runtime.project.sprites, self._sprites[self._program.segments[segment][0]]
        for field in (each.fields.get("LIST", Field(None)) for each in searches):
            if place := find(field.id, str(field.value), sprite.lists, sprites[0].lists):
                owner = runtime.targets[0 if place.on_stage else sprites.index(sprite)]
                saved += len(owner.variables.lists[place.slot]) * _SAVED_FOR_AN_ITEM
        return saved

    def note(
        self, name: str, counts: Sequence[int], runtime: Runtime, quick: Collection[int]
    ) -> tuple[float, float]:
        """Takes how often the segments have run lately. Returns what plain machine code would have
        saved, and what optimising all but the `quick` ones would."""
        routine = self._program.routines[name]
        segments = routine.segments
        run = {at: counts[at] for at in segments if at < len(counts) and counts[at]}
        often = max(run.values(), default=0) * _SHARE
        self._often[name].update(at for at, count in run.items() if count >= often)
        rounds = runtime.sequencer.rounds_run
        step = (_STEP_AHEAD if rounds > _MANY_ROUNDS else _STEP) if routine.is_script else 0
        return (
            sum(count * (self._saved(at, runtime) + step) for at, count in run.items()),
            sum(run[at] * self._size(at).blocks for at in run if at not in quick)
            * _SAVED_BY_OPTIMISING,
        )

    def optimising(self, name: str) -> set[int]:
        """The segments to make quick. The rest of a long function is kept short."""
        segments = self._program.routines[name].segments
        is_short = self.cost(name, optimises=True) < _SHORT_FUNCTION
        self.so_far[name, True] = 0.0
        return set(segments if is_short else self._often[name])

    def cost(self, name: str, optimises: bool) -> float:
        segments = self._program.routines[name].segments
        blocks = _BLOCKS_FOR_A_FUNCTION + sum(self._size(at).blocks for at in segments)
        if blocks > _LONGEST_FUNCTION:
            return float("inf")
        return blocks * (_TO_OPTIMISE if optimises else _TO_COMPILE)

    def why_not(self, name: str) -> str:
        if self.cost(name, optimises=False) == float("inf"):
            return f"it has over {_LONGEST_FUNCTION:,} blocks"
        if self.so_far[name, False] > 0:
            return "it has not run enough to repay compiling"
        return "it has hardly run, or its blocks would be no quicker"

    def to_prepare(self) -> float:
        return FOR_A_BATCH + Worth.unpaid * (_DOUBT if self.runs > 1 else 1)

    @staticmethod
    def pay(amount: float) -> None:
        Worth.unpaid = max(0.0, Worth.unpaid - amount)
