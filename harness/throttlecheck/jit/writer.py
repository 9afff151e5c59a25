"""Writes the instructions of one function, and converts between its kinds of value."""

from __future__ import annotations

import itertools
import struct
from typing import NamedTuple, TypeAlias

from throttlecheck.jit.machine import MOST_OPERANDS, address
from throttlecheck.values import comparable


class UnsupportedError(Exception):
    """The block stays in Python."""


class Number(NamedTuple):
    d: str


class Flag(NamedTuple):
    b: str


class Dynamic(NamedTuple):
    """As `inline.ll` describes a value."""

    d: str
    p: str


Operand: TypeAlias = Number | Flag | Dynamic


class Objects:
    """What a project's code needs of each run: Python's source for each, by its place."""

    FIRST = 3
    """After the scratch place, the address of the compiled blocks, and the namespace."""
    MOST = 2**16

    def __init__(self) -> None:
        self.sources: list[str] = []
        self._places: dict[str, int] = {}
        self.constants: list[object] = []
        """The same in every run, and so named by their addresses."""

    def new(self, source: str) -> int:
        if self.FIRST + len(self.sources) == self.MOST:
            raise UnsupportedError
        self.sources.append(source)
        return self.FIRST + len(self.sources) - 1

    def place_of(self, source: str) -> int:
        return self._places.get(source) or self._places.setdefault(source, self.new(source))


class Writer:
    def __init__(self, objects: Objects) -> None:
        self.lines: list[str] = []
        self.block = "body"
        self._objects = objects
        self._numbers = itertools.count()
        self._texts: dict[Operand, str] = {}

    def do(self, instruction: str) -> None:
        self.lines.append(instruction)

    def get(self, instruction: str) -> str:
        name = f"%t{next(self._numbers)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def label(self) -> str:
        return f"b{next(self._numbers)}"

    def start(self, label: str) -> None:
        self.block = label
        self.lines.append(f"{label}:")

    def go_to(self, label: str, then: str | None = None) -> None:
        """What is written next goes under `then`, or where nothing can reach it."""
        self.do(f"br label %{label}")
        self.start(then or self.label())

    def branch(self, test: str, if_true: str, otherwise: str, then: str) -> None:
        self.do(f"br i1 {test}, label %{if_true}, label %{otherwise}")
        self.start(then)

    def leave_if(self, test: str, label: str) -> None:
        self.branch(test, label, after := self.label(), after)

    def constant(self, value: object) -> Operand:
        if type(value) is float:
            return Number(f"0x{struct.pack('>d', value).hex()}")
        if type(value) is bool:
            return Flag(str(value).lower())
        self._objects.constants.append(value)
        held = Dynamic("0.0", address(value))
        if type(value) is str:
            self._texts[held] = value
        return held

    def _slot(self, place: int) -> str:
        return self.get(f"getelementptr ptr, ptr %objects, i64 {place}")

    def object(self, source: str) -> str:
        return self.get(f"load ptr, ptr {self._slot(self._objects.place_of(source))}")

    def kept(self) -> str:
        """The first two arguments of whatever may call Python."""
        return f"ptr %run, ptr {self._slot(self._objects.new('None'))}"

    def unpacked(self, instruction: str) -> Dynamic:
        value = self.get(instruction)
        return Dynamic(*(self.get(f"extractvalue %Value {value}, {at}") for at in (0, 1)))

    def dynamic(self, operand: Operand) -> Dynamic:
        if isinstance(operand, Flag):
            return Dynamic(
                "0.0", self.get(f"select i1 {operand.b}, ptr {address(True)}, ptr {address(False)}")
            )
        return Dynamic(operand.d, "null") if isinstance(operand, Number) else operand

    def passed(self, *operands: Operand) -> str:
        return "".join(f", double {d}, ptr {p}" for d, p in map(self.dynamic, operands))

    def number(self, operand: Operand) -> str:
        """Of what is known to be a float, an int or a bool."""
        if isinstance(operand, Number):
            return operand.d
        d, p = self.dynamic(operand)
        return self.get(f"call double @as_number(double {d}, ptr {p})")

    def comparable(self, operand: Operand) -> str:
        if isinstance(operand, Number):
            return operand.d
        if operand in self._texts:
            return self.number(self.constant(comparable(self._texts[operand])))
        return self.get(f"call double @comparable(ptr %run{self.passed(operand)})")

    def with_number(self, operand: Operand) -> str:
        """As `passed`, after what a comparison sees in it."""
        return f", double {self.comparable(operand)}{self.passed(operand)}"

    def truth(self, operand: Operand) -> str:
        if isinstance(operand, Flag):
            return operand.b
        return self.get(f"call i1 @truth({self.passed(operand)[2:]})")

    def call(self, function: str, *operands: Operand) -> Dynamic:
        if len(operands) > MOST_OPERANDS:
            raise UnsupportedError
        given = f"{self.kept()}, ptr {function}{self.passed(*operands)}"
        return self.unpacked(f"call %Value @call{len(operands)}({given})")
