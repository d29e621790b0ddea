"""Which instructions the kernel is compiled to, and how many floats it handles at once."""

import os

from llvmlite import binding as llvm

# The x86-64 levels, best first: the features that each needs, and the floats that suit its registers.
X86_LEVELS = {
    "x86-64-v4": ("avx512f avx512bw avx512cd avx512dq avx512vl", 16),
    "x86-64-v3": ("avx2 bmi bmi2 f16c fma lzcnt movbe", 8),
    "x86-64": ("", 8),
}
IS_X86: bool = llvm.get_process_triple().startswith("x86_64")


def _choose() -> tuple[str, int]:
    asked = os.environ.get("RAAMSIM_LANES")
    if asked not in (None, "", "8", "16"):
        raise ValueError(f"RAAMSIM_LANES must be 8 or 16, not {asked!r}.")
    if IS_X86:
        features = llvm.get_host_cpu_features()
        for level, (needs, lanes) in X86_LEVELS.items():
            if lanes <= int(asked or lanes) and all(features.get(name) for name in needs.split()):
                return level, int(asked or lanes)
    return "generic", int(asked or 8)


LEVEL, LANES = _choose()


def target_machine(level: str) -> llvm.TargetMachine:
    """For code that is loaded straight into memory, at any address."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=level, opt=3, reloc="static" if IS_X86 else "default", jit=True)
