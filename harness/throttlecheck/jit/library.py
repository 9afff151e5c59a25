"""The runtime functions: rules and kernels, compiled as scripts need them. Projects share them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Container, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from throttlecheck.engine.runtime import Runtime
from throttlecheck.jit import machine, memory
from throttlecheck.jit.kernels import python
from throttlecheck.jit.machine import MachineCode
from throttlecheck.jit.subset.builder import Fragment
from throttlecheck.jit.subset.operands import (
    INT,
    LLVM_TYPES,
    POINTER,
    TUPLE,
    VALUE,
    Operand,
    leaves,
    shape_of,
    static,
    with_leaves,
)
from throttlecheck.jit.subset.writer import Context, Writer
from throttlecheck.jit.table import Table

PARAMETERS = (
    *(Operand(INT, "%number"), Operand(INT, "%frame")),
    *(Operand(VALUE, f"%argument{at}") for at in range(memory.IN_REGISTERS)),
)
"""Of a compiled script, after the run."""
_CALLED = re.compile(r"@(\w+\.\w+)\(")
"""Only the names of runtime functions and foreign functions have one dot."""
_OFTEN_CALLED = re.compile(r"@(\w+\.\w+)\(.*\)\n")
"""A call that is not marked as cold."""
_FOREIGN = "c."


class _Function(NamedTuple):
    name: str
    result: Operand


class _Module(NamedTuple):
    code: bytes
    calls: dict[str, int | None]
    """For each function that it only declares, the module that has it, or None if it is foreign."""


class Library:
    """For one specialisation. Only a thread that holds `COMPILING` adds to it.

    All but the last few attributes hold in any process, so `library_cache.py` can keep them.
    """

    def __init__(self) -> None:
        self.table = Table()
        self.memos = 0
        self.fragments: dict[Hashable, tuple[Fragment, Operand] | str] = {}
        """Each translation with its result, or why there is none."""
        self._functions: dict[Hashable, _Function] = {}
        self._always_optimised: set[str] = set()
        self._texts: dict[str, str] = {}
        self._declarations: dict[str, str] = {}
        self._modules: list[_Module] = []
        self._homes: dict[bool, dict[str, int]] = {False: {}, True: {}}
        """The module of each function's plain code, and of its optimised."""

        self.sample: Runtime | None = None
        """While translating, a run that shows what the fixed parts are."""
        self.entry_points: dict[tuple[object, bool], int] = {}
        """Their addresses, by kernel and by whether they are optimised."""
        self._loaded: dict[int, MachineCode] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"sample": None, "entry_points": {}, "_loaded": {}}

    @property
    def size(self) -> int:
        """It grows whenever there is more to keep."""
        return len(self.fragments) + len(self._modules)

    def new_memo(self) -> int:
        self.memos += 1
        return self.memos - 1

    def declare(self, function: str, result: str, parameters: Iterable[str]) -> str:
        """Names a foreign function."""
        if (name := _FOREIGN + function) not in self._declarations:
            self._declare(name, result, parameters, " returns_twice" * (function == "_setjmp"))
        return name

    def _declare(self, name: str, result: str, parameters: Iterable[str], more: str = "") -> None:
        # With `nonlazybind`, a call goes straight through the table of addresses, with no stub.
        head = f"declare {result} @{name}({', '.join(parameters)})"
        self._declarations[name] = f"{head} nounwind nonlazybind{more}\n"

    def function(self, function: Any, given: Sequence[Operand]) -> _Function:
        """Its specialisation to operands like those."""
        key = function, *map(shape_of, given)
        if key not in self._functions:
            write = Writer(self, Context(function))
            names = (f"%given{at}" for at in itertools.count())
            inside = [with_leaves(each, names) for each in given]
            result = write.expand(function, inside)
            parameters = ["ptr %run", *(each.typed for each in leaves(inside))]
            if result.kind is TUPLE and (parts := list(leaves([result]))):
                parameters.append("ptr %result")
                for at, each in enumerate(parts):
                    write.out.do(f"store {each.typed}, ptr {write.out.word('%result', at)}")
            self._functions[key] = self._define(write, parameters, result)
        return self._functions[key]

    def _define(self, write: Writer, parameters: list[str], result: Operand) -> _Function:
        function: Any = write.context.function
        name = f"{function.__name__}.{len(self._texts)}"
        returned = LLVM_TYPES.get(result.kind, "void")
        write.out.do("ret void" if returned == "void" else f"ret {result.typed}")
        self._texts[name] = write.out.definition(returned, name, parameters)
        self._declare(name, returned, parameters)
        if hasattr(function, "is_optimised"):
            self._always_optimised.add(name)
        return _Function(name, result)

    def entry_point(self, kernel: Any) -> str:
        """Names a function that Python can call. Its `self` is the address of the run."""
        if kernel not in self._functions:
            write = Writer(self, Context(kernel))
            # With no run yet there is nowhere to unwind to, but `machine.builtin` made this number.
            to_pointer = self.declare("PyLong_AsVoidPtr", "ptr", ["ptr"])
            write.out.do(f"%run = call ptr @{to_pointer}(ptr %self)")
            given = Operand(POINTER, "%given", memory.Objects), Operand(INT, "%count")
            result = write.expand(python.enter, (static(kernel), *given))
            parameters = ["ptr %self", *(each.typed for each in given)]
            self._functions[kernel] = self._define(write, parameters, result)
        return self._functions[kernel].name

    def like_a_script(self, kernel: Any) -> str:
        """Names a kernel that takes what a compiled script takes."""
        if kernel not in self._functions:
            write = Writer(self, Context(kernel))
            result = write.dynamic(write.call(kernel, *PARAMETERS))
            parameters = ["ptr %run", *(each.typed for each in PARAMETERS)]
            self._functions[kernel] = self._define(write, parameters, result)
        return self._functions[kernel].name

    def compile(self, hot: Iterable[str], others: Iterable[str]) -> None:
        """Optimises the hot functions, and those that they often call."""
        plain, optimised = self._homes[False], self._homes[True]
        best = self._reached(hot, _OFTEN_CALLED, optimised)
        called = {*others, *_CALLED.findall("".join(best.values()))} - best.keys()
        # One that both need is compiled twice, since neither module can wait for the other.
        rest = self._reached(called, _CALLED, plain | optimised)
        first = {name: rest.pop(name) for name in sorted(self._always_optimised.intersection(rest))}
        for texts, optimises in ((first, True), (rest, False), (best, True)):
            if texts:
                self._modules.append(self._compiled("".join(texts.values()), texts, optimises)[0])
                self._homes[optimises] |= dict.fromkeys(texts, len(self._modules) - 1)

    def _reached(
        self, names: Iterable[str], call: re.Pattern[str], known: Container[str]
    ) -> dict[str, str]:
        texts, pending = {}, list(names)
        while pending:
            if (name := pending.pop()) in self._texts and name not in known and name not in texts:
                texts[name] = self._texts[name]
                pending += call.findall(texts[name])
        return texts

    def _home_of(self, name: str) -> int | None:
        if name.startswith(_FOREIGN):
            return None
        return self._homes[name in self._homes[True]][name]

    def _compiled(self, text: str, defined: Container[str], optimises: bool) -> tuple[_Module, str]:
        """What the text calls, and has not `defined`, must have been compiled."""
        called = dict.fromkeys(_CALLED.findall(text))
        calls = {name: self._home_of(name) for name in called if name not in defined}
        text += "".join(map(self._declarations.__getitem__, calls))
        code, file = machine.object_code(text, optimises)
        return _Module(code, calls), file

    def _load(self, module: _Module) -> MachineCode:
        symbols = {name: self._address_in(home, name) for name, home in module.calls.items()}
        return MachineCode(module.code, symbols)

    def _address_in(self, home: int | None, name: str) -> int:
        """A module is loaded when first needed. It calls only earlier ones, so this ends."""
        if home is None:
            return machine.foreign_address(name.removeprefix(_FOREIGN))
        if home not in self._loaded:
            self._loaded[home] = self._load(self._modules[home])
        return self._loaded[home].address_of(name)

    def address_of(self, name: str) -> int:
        """Of the best code that a function has."""
        return self._address_in(self._home_of(name), name)

    def linked(self, text: str, optimises: bool, others: Iterable[str]) -> tuple[MachineCode, str]:
        """Compiles a script's text, what it calls and the `others`. Also names its dump."""
        hot = _OFTEN_CALLED.findall(text) if optimises else []
        self.compile(hot, {*_CALLED.findall(text), *others}.difference(hot))
        module, file = self._compiled(text, (), optimises)
        return self._load(module), file
