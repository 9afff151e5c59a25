"""Collects one function's blocks and instructions."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Sequence
from typing import TypeAlias

from throttlecheck.jit.memory import FIXED_VALUES, QUIET_NAN

Block: TypeAlias = list[str]
"""Its label, then its instructions."""


def number_text(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex() if number == number else handle_text(0)


def handle_text(handle: int) -> str:
    assert handle < len(FIXED_VALUES)
    return f"0x{QUIET_NAN + handle:x}"


def address_text(address: int) -> str:
    return f"inttoptr (i64 {address} to ptr)"


class Builder:
    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._blocks: list[Block] = []
        self._entry = self.new_block()
        self.first = self.block = self.new_block()

    def new_block(self) -> Block:
        self._blocks.append([f"b{next(self._numbers)}"])
        return self._blocks[-1]

    def new_name(self) -> str:
        return f"%v{next(self._numbers)}"

    def do(self, instruction: str) -> None:
        self.block.append(instruction)

    def get(self, instruction: str) -> str:
        name = f"%v{next(self._numbers)}"
        self.block.append(f"{name} = {instruction}")
        return name

    def on_entry(self, instruction: str) -> str:
        self._entry.append(f"{(name := self.new_name())} = {instruction}")
        return name

    def word(self, pointer: str, place: int | str) -> str:
        return self.get(f"getelementptr i64, ptr {pointer}, i64 {place}") if place else pointer

    def jump(self, block: Block) -> None:
        self.do(f"br label %{block[0]}")

    def branch(self, test: str, yes: Block, no: Block, is_usual: bool = False) -> None:
        self.do(f"br i1 {test}, label %{yes[0]}, label %{no[0]}" + ", !prof !0" * is_usual)

    def unless(self, test: str, otherwise: Block) -> None:
        """Goes on in a new block if the test holds, as it nearly always does."""
        self.branch(test, after := self.new_block(), otherwise, is_usual=True)
        self.block = after

    def mark(self) -> tuple[int, Block, int]:
        return len(self._blocks), self.block, len(self.block)

    def undo_since(self, mark: tuple[int, Block, int]) -> None:
        blocks, self.block, lines = mark
        del self._blocks[blocks:], self.block[lines:]

    def definition(self, result: str, name: str, parameters: Sequence[str]) -> str:
        self._entry.append(f"br label %{self.first[0]}")
        body = "".join(
            f"{label}:\n" + "\n".join(lines or ["unreachable"]) + "\n"
            for label, *lines in self._blocks
        )
        return f"define {result} @{name}({', '.join(parameters)}) nounwind {{\n{body}}}\n"
