"""Compiles LLVM's text to machine code in this process."""

import ctypes
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from llvmlite import binding as llvm

from throttlecheck import values
from throttlecheck.engine.blocks import lists, operators
from throttlecheck.engine.thread import Thread
from throttlecheck.jit.layout import ASCII_BITS, OFFSETS, slot_offset

MOST_OPERANDS = 6
"""Of one call of Python."""
MOST_LOCALS = 250
STACK = 2048
"""Values. A chain of calls that needs more is suspended, and goes on from an empty stack."""
_FASTCALL = 0x80


def _pack(*frame: object) -> tuple[object, ...]:
    return frame


_OBJECTS = {
    **{"FLOAT": float, "STR": str, "NONE": None, "EMPTY": "", "STAMP": "stamp", "PACK": _pack},
    **{"PARSED": values.parsed, "COMPARABLE": values.comparable, "COMPARE": values.compare},
    **{"TO_TEXT": values.to_text, "JOIN": operators.join, "LETTER": operators.letter},
    **{"MODULO": operators.modulo, "ITEM": lists.item, "REPLACE": lists.replace},
    **{"ADD": lists.add, "POSITION_OF": lists.position_of},
}


def address(held: object) -> str:
    """The object must outlive the code."""
    return f"inttoptr (i64 {id(held)} to ptr)"


def _filled(name: str) -> str:
    numbers = {"ASCII_BITS": ASCII_BITS, "FUEL": slot_offset(Thread, "fuel"), "STACK": STACK}
    numbers |= {"MOST_ITEMS": lists.MOST_ITEMS, "MOST_VALUES": MOST_LOCALS + 2, **OFFSETS}
    text = re.sub(r"(?m)^ *;.*\n", "", Path(__file__).with_name(name).read_text())
    return Template(text).substitute(
        numbers, **{key: address(each) for key, each in _OBJECTS.items()}
    )


def _calling(count: int) -> str:
    """Calls Python with that many values."""
    given = "".join(f", double %d{at}, ptr %p{at}" for at in range(count))
    stores = "".join(
        f"%v{at} = call %Value @pair(double %d{at}, ptr %p{at})\n"
        f"%s{at} = getelementptr %Value, ptr %values, i64 {at}\n"
        f"store %Value %v{at}, ptr %s{at}\n"
        for at in range(count)
    )
    return (
        f"define %Value @call{count}(ptr %run, ptr %kept, ptr %function{given}) {{\n"
        f"%values = alloca %Value, i64 {MOST_OPERANDS}\n{stores}"
        "%result = call %Value @call_with"
        f"(ptr %run, ptr %kept, ptr %function, ptr %values, i64 {count})\n"
        "ret %Value %result\n}\n"
    )


class Machine:
    """Its code lives as long as it does."""

    def __init__(self, optimises: bool = True) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        # No flag allows fused or reordered arithmetic, so every processor gives the same bits.
        host = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
        self._target = llvm.Target.from_default_triple().create_target_machine(
            **host, opt=int(optimises), jit=True
        )
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), self._target)

    def add(self, text: str) -> Callable[[str], int]:
        """Gives the address of each function."""
        module, passes = llvm.parse_assembly(text), llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()
        options = llvm.create_pipeline_tuning_options(speed_level=0)
        passes.run(module, llvm.create_pass_builder(self._target, options))
        self._engine.add_module(module)
        self._engine.finalize_object()
        find: Callable[[str], int] = self._engine.get_function_address
        return find


class _Method(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class Support:
    """The code that all compiled blocks share."""

    def __init__(self) -> None:
        self._machine, inline = Machine(), _filled("inline.ll")
        shared = _filled("shared.ll") + "".join(map(_calling, range(MOST_OPERANDS + 1)))
        for name in re.findall(r"declare .* @(Py\w+)", inline + shared):
            llvm.add_symbol(
                name, ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
            )
        offered = re.findall(r"(?m)^define (\S+) @(\w+)(\(.*\))", shared)
        # Our names must not hide those of the C library.
        self._prefixing = re.compile(rf"@({'|'.join(name for _, name, _ in offered)})\(")
        find = self._machine.add(self.prefixed(inline + shared))
        for _, name, _ in offered:
            llvm.add_symbol(f"throttlecheck.{name}", find(f"throttlecheck.{name}"))
        declared = "".join(f"declare {kind} @{name}{given}\n" for kind, name, given in offered)
        self.header = inline + declared
        self._enter = _Method(b"enter", find("throttlecheck.enter"), _FASTCALL, None)

    def prefixed(self, text: str) -> str:
        return self._prefixing.sub(r"@throttlecheck.\1(", text)

    def entrance(self, objects: list[object]) -> Any:
        kind = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
        )
        return kind(("PyCFunction_NewEx", ctypes.pythonapi))(
            ctypes.addressof(self._enter), objects, None
        )


support = cache(Support)
