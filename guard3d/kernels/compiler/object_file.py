"""Links a kernel with its helpers and its entry, optimises the whole, and makes machine code."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding as llvm

from guard3d.kernels.compiler.entry import build_entry
from guard3d.kernels.compiler.translate import translate
from guard3d.kernels.loader import ENTRY
from guard3d.kernels.target import Target


def compile_kernel(function: Callable[..., Any], target: Target) -> bytes:
    kernel, machine = translate(function), _machine(target)
    module = llvm.parse_assembly(str(build_entry(function, kernel)))
    for each in kernel.modules:
        module.link_in(each, preserve=True)
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"
        elif value.name == "_hypot":  # what numba calls it on Windows, whatever the target
            value.name = "hypot"
    module.verify()
    # Vector loops make a bake half as fast again. The rest, and level 3, take longer and gain nothing.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization, tuning.loop_interleaving, tuning.slp_vectorization = True, False, False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


@cache
def _machine(target: Target) -> llvm.TargetMachine:
    """The large code model makes every address a whole word, so the code can be loaded anywhere."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu, reloc="default" if target.needs_llvm else "static", codemodel="large", jit=True
    )
