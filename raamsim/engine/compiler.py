"""Turning the kernel into machine code that needs neither numba nor Python.

python -m raamsim.engine.compiler LEVEL FILE      writes the object code for one processor
python -m raamsim.engine.compiler --all FOLDER    writes a file for each processor, for the portable build
"""

import gc
import sys
from pathlib import Path

from llvmlite import binding as llvm

from raamsim.engine import machine_code, processor


def optimised(machine: llvm.TargetMachine) -> llvm.ModuleRef:
    from numba import cfunc

    from raamsim.engine.kernel.training import main

    compiled = cfunc("void(int64, int64)", error_model="numpy", _nrt=False)(main)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for value in (*module.functions, *module.global_variables):
        if value.name == compiled.native_name:
            value.name = machine_code.ENTRY
        elif not value.is_declaration:
            value.linkage = "internal"  # So that it can be inlined, or left out.
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.loop_unrolling = False  # The kernel's loops are written as they should run.
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return module


def object_code(level: str) -> bytes:
    processor.LEVEL = level  # The kernel, which is imported later, sizes its tiles by this.
    machine = processor.target_machine(level)
    module = optimised(machine)
    if any(function.name.startswith(("Py", "numba_", "NRT_")) for function in module.functions):
        raise RuntimeError("The kernel may neither raise an exception nor allocate an array.")
    return bytes(machine.emit_object(module))


def write_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for level in processor.LEVELS:
        if level.startswith("x86") == processor.IS_X86:
            (folder / machine_code.shipped_name(level)).write_bytes(machine_code.compile_for(level))


if __name__ == "__main__":
    if sys.argv[1] == "--all":
        write_all(Path(sys.argv[2]))
    else:
        gc.disable()  # The process is short, and collecting would only slow it.
        Path(sys.argv[2]).write_bytes(object_code(sys.argv[1]))
