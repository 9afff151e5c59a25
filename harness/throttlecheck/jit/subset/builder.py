"""Collects one function's blocks and instructions."""

from __future__ import annotations

import itertools
import re
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from throttlecheck.jit.memory import FIXED_VALUES, QUIET_NAN

type Block = list[str]
"""Its label, then its instructions."""


_OWN, _START = "$", "$start"
_INPUT = re.compile(r"<(\d+)>")


def number_text(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex() if number == number else handle_text(0)


def handle_text(handle: int) -> str:
    assert handle < len(FIXED_VALUES)
    return f"0x{QUIET_NAN + handle:x}"


class Fragment(NamedTuple):
    """Instructions that can be written many times. Each name in them starts with `_OWN`, and
    their inputs are `input_name`s."""

    entry: str
    """What belongs at the start of the function, such as room on the stack."""
    first: str
    rest: str
    """The blocks after the first, but for the last."""
    last: Block | None
    size: int


def input_name(index: int) -> str:
    return f"<{index}>"


class Builder:
    def __init__(self, is_fragment: bool = False) -> None:
        self._prefix = _OWN if is_fragment else ""
        self._numbers = itertools.count()
        self._blocks: list[Block] = []
        self._entry = self.new_block()
        self.first = self.block = self.new_block()
        if is_fragment:
            self.first[0] = _START

    def new_block(self) -> Block:
        self._blocks.append([f"{self._prefix}b{next(self._numbers)}"])
        return self._blocks[-1]

    def new_name(self) -> str:
        return f"%{self._prefix}v{next(self._numbers)}"

    def do(self, instruction: str) -> None:
        self.block.append(instruction)

    def get(self, instruction: str) -> str:
        name = f"%{self._prefix}v{next(self._numbers)}"
        self.block.append(f"{name} = {instruction}")
        return name

    def on_entry(self, instruction: str) -> str:
        self._entry.append(f"{(name := self.new_name())} = {instruction}")
        return name

    def word(self, pointer: str, place: int | str) -> str:
        return self.get(f"getelementptr i64, ptr {pointer}, i64 {place}") if place else pointer

    def jump(self, block: Block) -> None:
        self.do(f"br label %{block[0]}")

    def branch(self, test: str, yes: Block, no: Block, is_likely: bool = False) -> None:
        self.do(f"br i1 {test}, label %{yes[0]}, label %{no[0]}" + ", !prof !0" * is_likely)

    def unless(self, test: str, otherwise: Block) -> None:
        """Goes on in a new block if the test holds, as it nearly always does."""
        self.branch(test, after := self.new_block(), otherwise, is_likely=True)
        self.block = after

    def fragment(self) -> Fragment:
        """All that has been written. What follows it goes on in the present block."""
        others = [each for each in self._blocks[2:] if each is not self.block]
        last = None if self.block is self.first else self.block
        texts = "\n".join(self._entry[1:]), "\n".join(self.first[1:]), _text(others)
        return Fragment(*texts, last, "\n".join((*texts[1:], *(last or ()))).count("\n"))

    def splice(self, fragment: Fragment, inputs: Sequence[str]) -> Callable[[str], str]:
        """Returns what turns a name in the fragment into the name that it has here."""
        # A phi in the fragment may name its first block, which here is part of the present one.
        start, own = self.block[0], f"{self._prefix}f{next(self._numbers)}."

        def renamed(text: str) -> str:
            text = text.replace(_START, "<>").replace(_OWN, own).replace("<>", start)
            return _INPUT.sub(lambda found: inputs[int(found[1])], text)

        if fragment.entry:
            self._entry.append(renamed(fragment.entry))
        if fragment.first:
            self.do(renamed(f"{fragment.first}\n{fragment.rest}"))
        if fragment.last:
            self._blocks.append([renamed(fragment.last[0]), renamed("\n".join(fragment.last[1:]))])
            self.block = self._blocks[-1]
        return renamed

    def definition(self, result: str, name: str, parameters: Sequence[str]) -> str:
        self._entry.append(f"br label %{self.first[0]}")
        head = f"define {result} @{name}({', '.join(parameters)}) nounwind"
        return f"{head} {{\n{_text(self._blocks)}}}\n"


def _text(blocks: Sequence[Block]) -> str:
    return "".join(
        f"{label}:\n" + "\n".join(lines or ["unreachable"]) + "\n" for label, *lines in blocks
    )
