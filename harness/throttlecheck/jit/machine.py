"""Compiles LLVM's text to machine code in this process."""

from functools import cache
from typing import Any

from llvmlite import binding as llvm

_DECLARATIONS = """
declare double @llvm.floor.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.copysign.f64(double, double)
declare i64 @llvm.x86.sse2.cvttsd2si64(<2 x double>)
!0 = !{!"branch_weights", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 2000}
"""


@cache
def _host() -> tuple[Any, dict[str, str]]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # Its masks make a test of one number slower.
    features = f"{llvm.get_host_cpu_features().flatten()},-avx512f"
    cpu = {"cpu": llvm.get_host_cpu_name(), "features": features}
    return llvm.Target.from_default_triple(), cpu


class MachineCode:
    """It lives as long as this object does."""

    def __init__(self, text: str, optimises: bool) -> None:
        # No flag allows fused or reordered arithmetic, so every processor gives the same bits.
        target, cpu = _host()
        machine = target.create_target_machine(
            **cpu, opt=int(optimises), jit=True, reloc="pic", codemodel="small"
        )
        module = llvm.parse_assembly(text + _DECLARATIONS)
        if optimises:
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
            options = llvm.create_pipeline_tuning_options(speed_level=0)
            passes.run(module, llvm.create_pass_builder(machine, options))
        # The small model needs code and constants side by side, as this memory manager has them.
        self._engine = llvm.create_mcjit_compiler(module, machine, use_lmm=True)
        self._engine.finalize_object()

    def address_of(self, name: str) -> int:
        found: int = self._engine.get_function_address(name)
        return found
