"""Compiles LLVM's text to machine code in this process, and makes entry points callable."""

import ctypes
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from llvmlite import binding as llvm

from throttlecheck.jit import dump

TRIPLE = llvm.get_process_triple()
"""Of this process, which under emulation is not that of the machine."""
IS_X86 = TRIPLE.startswith("x86_64")
_DECLARATIONS = """
declare double @llvm.floor.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.copysign.f64(double, double)
declare i64 @llvm.x86.sse2.cvttsd2si64(<2 x double>)
; Reserves a page of data. A large frame on Windows needs a GOT entry, which LLVM fails to count.
@room = global i64 1
!0 = !{!"branch_weights", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 2000}
"""
_METH_FASTCALL = 0x80
_ON_WINDOWS = {"_setjmp": "__intrinsic_setjmp", "_longjmp": "longjmp"}


@cache
def _host() -> tuple[Any, dict[str, str]]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # Its masks make a test of one number slower.
    features = llvm.get_host_cpu_features().flatten() + ",-avx512f" * IS_X86
    options = {"cpu": llvm.get_host_cpu_name(), "features": features}
    # In Apple's format the small model calls with a branch of 128 MiB, and nothing extends that.
    options["codemodel"] = "large" if "apple" in TRIPLE else "small"
    # LLVM cannot load Windows' own format into a running process.
    return llvm.Target.from_triple(TRIPLE + "-elf" * ("windows" in TRIPLE)), options


def foreign_address(name: str) -> int:
    """Of a function of CPython or of the C library."""
    library: ctypes.CDLL = ctypes.pythonapi
    # Elsewhere that finds the symbols of the whole process.
    if sys.platform == "win32" and not name.startswith("Py"):
        library, name = ctypes.cdll.ucrtbase, _ON_WINDOWS.get(name, name)
    return ctypes.cast(library[name], ctypes.c_void_p).value or 0


def identity() -> tuple[object, ...]:
    """What decides the object code for a text."""
    return TRIPLE, llvm.llvm_version_info, _host()[1]


def _new_machine(optimises: bool) -> Any:
    # No flag allows fused or reordered arithmetic, so every processor gives the same bits.
    target, host = _host()
    return target.create_target_machine(**host, opt=int(optimises), jit=True, reloc="pic")


_compiling_machine = cache(_new_machine)


def object_code(text: str, optimises: bool) -> tuple[bytes, str]:
    """It holds no address, so a later process can load it too. Also names its dump."""
    file = dump.module(text := text + _DECLARATIONS)
    machine, module = _compiling_machine(optimises), llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    if optimises:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        options = llvm.create_pipeline_tuning_options(speed_level=0)
        passes.run(module, llvm.create_pass_builder(machine, options))
    return machine.emit_object(module), file


class MachineCode:
    """Object code, loaded. It lives as long as this object does."""

    def __init__(self, code: bytes, symbols: Mapping[str, int]) -> None:
        """`symbols` has the address of each function that the code only declares."""
        # LLVM has one table of symbols for the process, and reads it only while it loads.
        for name, address in symbols.items():
            llvm.add_symbol(name, address)
        # The small model needs code and constants side by side, as this memory manager has them.
        # It never has a page both writable and executable, which macOS forbids.
        empty = llvm.parse_assembly("")
        self._engine = llvm.create_mcjit_compiler(empty, _new_machine(False), use_lmm=True)
        # An engine cannot be made without a module, and would spend time on compiling this one.
        self._engine.remove_module(empty)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def address_of(self, name: str) -> int:
        found: int = self._engine.get_function_address(name)
        return found


class _PyMethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class _Self(int):
    """An entry point's `self`: the address of the run's struct, which keeps its owner alive."""

    owner: object


_new_builtin = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


@cache
def _definition(code: int) -> int:
    definition = _PyMethodDef(b"machine_code", code, _METH_FASTCALL, None)
    # CPython reads this even as it frees a function, and at exit it frees things in any order. So
    # it gets a reference that nothing ever releases.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))
    return ctypes.addressof(definition)


def builtin(code: int, run: int, owner: object) -> Any:
    """A function that Python calls as quickly as one in C. `owner` has the code and the run."""
    bound = _Self(run)
    bound.owner = owner
    return _new_builtin(_definition(code), bound, None)
