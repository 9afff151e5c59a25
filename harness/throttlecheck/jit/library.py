"""The engine's rules and the kernels, compiled as scripts need them and shared by all projects."""

from __future__ import annotations

import ctypes
import itertools
import re
import threading
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from sys import intern
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple

from throttlecheck.engine.runtime import Runtime
from throttlecheck.engine.thread import Thread
from throttlecheck.jit import memory
from throttlecheck.jit.kernels import exports
from throttlecheck.jit.machine import MachineCode
from throttlecheck.jit.subset.builder import Fragment, address_text
from throttlecheck.jit.subset.objects import FIXED_NAMES
from throttlecheck.jit.subset.operands import (
    GROUP,
    LLVM_TYPES,
    POINTER,
    VALUE,
    WHOLE,
    Operand,
    leaves,
    shape_of,
    with_leaves,
)
from throttlecheck.jit.subset.writer import Context, Writer

LOCK = threading.RLock()
"""Held while anything is being compiled."""
PARAMETERS = (
    *(Operand(WHOLE, "%number"), Operand(WHOLE, "%frame")),
    *(Operand(VALUE, f"%argument{at}") for at in range(memory.IN_REGISTERS)),
)
"""Of a compiled script, after the run."""
_FAST_CALL = 0x80
_REFERENCE = re.compile(r"@(rule\d+)\(")
_USUAL_REFERENCE = re.compile(r"@(rule\d+)\(.*\)\n")
"""One that is not marked as cold."""


class Table:
    """Says how to make the objects that machine code finds by index. Each run makes its own."""

    def __init__(self) -> None:
        self.makers: list[Callable[[Runtime], object]] = []
        self._places: dict[Hashable, int] = {}

    def place(self, key: Hashable, maker: Callable[[], Callable[[Runtime], object]]) -> int:
        if key not in self._places:
            self.makers.append(maker())
            self._places[key] = len(self.makers) - 1
        return self._places[key]

    def constant(self, text: object) -> int:
        return self.place(("constant", text), lambda: lambda runtime: text)

    def part(self, path: str) -> int:
        return self.place(("part", path), lambda: attrgetter(path) if path else lambda whole: whole)


class _Method(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class _Rule(NamedTuple):
    name: str
    result: Operand


def _fixed_parts(holder: object) -> Iterator[object]:
    for name in FIXED_NAMES:
        part = getattr(holder, name, None)
        if isinstance(part, FunctionType | BuiltinFunctionType):
            yield name, getattr(part, "__code__", part)
        elif part is not None:
            yield name, part if isinstance(part, bool) else type(part)
            yield from () if name == "relay" else _fixed_parts(part)


def flavour_of(runtime: Runtime) -> Hashable:
    """Equal for two runs that can use the same machine code."""
    return tuple(_fixed_parts(runtime))


class Library:
    """Of one flavour of run."""

    def __init__(self) -> None:
        self.table = Table()
        self.memos = 0
        self.fragments: dict[Hashable, tuple[Fragment, Operand] | None] = {}
        """With their results. None for what could not be translated."""
        self.sample: Runtime | None = None
        """While translating, a run whose objects show what they are like."""
        self._rules: dict[Hashable, _Rule] = {}
        self._tight: set[str] = set()
        self._texts: dict[str, str] = {}
        self._names = (f"rule{number}" for number in itertools.count())
        self._addresses: dict[bool, dict[str, int]] = {False: {}, True: {}}
        """Of the plain code, and of the optimised."""
        self._kept: dict[int, object] = {}
        self._methods: dict[int, _Method] = {}

    def address_of(self, held: object) -> int:
        held = intern(held) if type(held) is str else held
        self._kept[id(held)] = held
        return id(held)

    def new_memo(self) -> int:
        self.memos += 1
        return self.memos - 1

    def sample_of(self, kind: type) -> object:
        """None for a struct."""
        assert self.sample
        if issubclass(kind, memory.Struct | memory.Array):
            return None
        if kind is Thread:
            return Thread(self.sample.stage)
        return self.sample.stage if isinstance(self.sample.stage, kind) else kind()

    def function(self, function: Any, given: Sequence[Operand]) -> _Rule:
        key = function, *map(shape_of, given)
        if key not in self._rules:
            write = Writer(self, Context(function))
            names = (f"%given{at}" for at in itertools.count())
            inside = [with_leaves(each, names) for each in given]
            result = write.expand(function, inside)
            parameters = ["ptr %run", *(each.typed for each in leaves(inside))]
            if result.kind is GROUP and (parts := list(leaves([result]))):
                parameters.append("ptr %result")
                for at, each in enumerate(parts):
                    write.out.do(f"store {each.typed}, ptr {write.out.word('%result', at)}")
            self._rules[key] = _Rule(name := self._define(write, parameters, result), result)
            if hasattr(function, "is_tight"):
                self._tight.add(name)
        return self._rules[key]

    def _define(self, write: Writer, parameters: list[str], result: Operand) -> str:
        is_void, name = result.kind not in LLVM_TYPES, next(self._names)
        write.out.do("ret void" if is_void else f"ret {result.typed}")
        self._texts[name] = write.out.definition(
            "void" if is_void else LLVM_TYPES[result.kind], name, parameters
        )
        return name

    def entrance(self, function: Any) -> str:
        """Names a function that Python can call. Its `self` is the run's structure."""
        if function not in self._rules:
            write = Writer(self, Context(function))
            write.out.do(f"%run = load ptr, ptr {write.out.word('%self', 2)}")
            given = Operand(POINTER, "%given", memory.Objects), Operand(WHOLE, "%count")
            result = write.call(exports.finished, write.call(function, *given))
            name = self._define(write, ["ptr %self", "ptr %given", "i64 %count"], result)
            self._rules[function] = _Rule(name, result)
        return self._rules[function].name

    def stand_in(self, function: Any) -> str:
        """Names a kernel that takes what a compiled script takes."""
        if function not in self._rules:
            write = Writer(self, Context(function))
            result = write.dynamic(write.call(function, *PARAMETERS))
            name = self._define(write, ["ptr %run", *(each.typed for each in PARAMETERS)], result)
            self._rules[function] = _Rule(name, result)
        return self._rules[function].name

    def compile(self, hot: Iterable[str], others: Iterable[str]) -> dict[str, int]:
        """Optimises the hot functions, and those that they usually call. Returns every address."""
        plain, optimised = self._addresses[False], self._addresses[True]
        best = self._reached(hot, _USUAL_REFERENCE, optimised)
        called = {*others, *_REFERENCE.findall("".join(best.values()))} - best.keys()
        # One that both need is compiled twice, since neither module can wait for the other.
        rest = self._reached(called, _REFERENCE, plain | optimised)
        tight = {name: rest.pop(name) for name in sorted(self._tight.intersection(rest))}
        for texts, optimises in ((tight, True), (rest, False), (best, True)):
            if texts:
                known = {name: at for name, at in (plain | optimised).items() if name not in texts}
                code = MachineCode(linked("".join(texts.values()), known), optimises)
                self.address_of(code)
                self._addresses[optimises].update({name: code.address_of(name) for name in texts})
        return plain | optimised

    def _reached(
        self, names: Iterable[str], call: re.Pattern[str], known: Container[str]
    ) -> dict[str, str]:
        texts, pending = {}, list(names)
        while pending:
            if (name := pending.pop()) not in known and name not in texts:
                texts[name] = self._texts[name]
                pending += call.findall(texts[name])
        return texts

    def addresses_for(self, text: str, optimises: bool, others: Iterable[str]) -> dict[str, int]:
        """Compiles what a script's text calls."""
        hot = _USUAL_REFERENCE.findall(text) if optimises else []
        return self.compile(hot, {*_REFERENCE.findall(text), *others}.difference(hot))

    def builtin(self, address: int, run: ctypes.Structure) -> Any:
        method = self._methods.setdefault(
            address, _Method(b"machine_code", address, _FAST_CALL, None)
        )
        return _new_builtin(ctypes.addressof(method), run, None)


_new_builtin = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def linked(text: str, addresses: dict[str, int]) -> str:
    def called(found: re.Match[str]) -> str:
        return f"{address_text(addresses[found[1]])}(" if found[1] in addresses else found[0]

    return _REFERENCE.sub(called, text)
